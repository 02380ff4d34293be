/* A sector is the set of points that are nearer to one direction than to any of its images (a
 * Dirichlet domain). That direction is chosen so that walls meet only on axes and in mirrors, and
 * each wall is then a mirror, or goes to one other wall, or is folded onto itself.
 *
 * A mesh that was cut to the sector meets its mirror image exactly. Across any other wall it meets
 * a different cut, with other vertices, and a strip of triangles joins the two. */
#include "ops/sector.h"

#include "base/motion.h"
#include "ops/partners.h"
#include "ops/stitch.h"

enum {
    NONE = -1,
    AHEAD = 32,
    MOST_WEIGHINGS = 1 << 23, /* triangles or points, times sectors */
    MOST_POINTS_WEIGHED = 1 << 16
};

/* Points on walls that are this close are one. It is past the rounding of floats. */
static const float WELD_RADIUS = 3e-7F;
/* A rim counts against a side as a strip of this width would count for it, so that a hole a
 * twenty-fifth of the size across outweighs a natural difference of 2% in area. */
static const double RIM_WIDTH = 0.1;

/* ---- The sector ---- */

static vec3 on_equator(double azimuth, double height) {
    return (vec3){cos(azimuth), sin(azimuth), height};
}

/* In the group's frame. Where the group leaves the azimuth free, it is that of `wanted`. */
static vec3 seed_of(const e3_group *group, vec3 wanted) {
    double free = atan2(wanted.y, wanted.x), step = E3_PI / e3_max_int(group->order, 1);
    switch (group->family) {
    case E3_CN:
        return on_equator(free, 0);
    case E3_S2N:
        return group->order == 1 ? wanted : on_equator(free, 0);
    case E3_CNH:
        return group->order == 1 ? (vec3){0, 0, 1} : on_equator(free, 0.5);
    case E3_CNV:
        return on_equator((E3_PI + step) / 2, 0);
    case E3_DN:
        return on_equator(step / 2, 0);
    case E3_DNH:
        return on_equator(step / 2, 0.5);
    case E3_DND:
        return on_equator(step / 4, 0);
    case E3_T:
        return (vec3){0.4, 0.4, 1};
    case E3_TH:
        return (vec3){1, 0.45, 1};
    case E3_O:
    case E3_I:
        return (vec3){0.2, 0, 1};
    default:
        return (vec3){0.08, 0.19, 1};
    }
}

/* A bisector is a wall if the middle between the side and its image is inside all the others. */
static void find_walls(e3_sector *sector, const vec3 *images) {
    vec3 side = images[0];
    for (int g = 1; g < sector->size && sector->wall_count < 3; g++) {
        vec3 middle = vec3_add(side, images[g]), normal = vec3_unit(vec3_sub(side, images[g]));
        bool is_wall = true;
        for (int other = 1; other < sector->size && is_wall; other++)
            is_wall = other == g || vec3_dot(middle, vec3_sub(side, images[other])) > 1e-10;
        if (is_wall)
            sector->walls[sector->wall_count++] =
                (e3_wall){normal, g, e3_same_turn(sector->elements[g].linear, mat3_mirror(normal))};
    }
}

static int sector_at(const e3_sector *sector, const vec3 *images, vec3 point) {
    vec3 way = vec3_sub(point, sector->center);
    int nearest = 0;
    double most = -INFINITY;
    for (int g = 0; g < sector->size; g++) {
        double along = vec3_dot(images[g], way);
        nearest = along > most ? g : nearest;
        most = e3_max(along, most);
    }
    return nearest;
}

/* The share of a triangle that is in the sector. */
static double share_inside(const e3_sector *sector, const vec3 corners[3]) {
    vec3 polygon[2][8] = {{corners[0], corners[1], corners[2]}}, area = {0, 0, 0};
    int count = 3;
    for (int wall = 0; wall < sector->wall_count; wall++) {
        const vec3 *whole = polygon[wall % 2];
        vec3 *part = polygon[1 - wall % 2];
        int kept = 0;
        for (int i = 0; i < count && kept < 7; i++) {
            vec3 a = whole[i], b = whole[(i + 1) % count];
            double from = e3_wall_height(sector, wall, a), to = e3_wall_height(sector, wall, b);
            if (from >= 0)
                part[kept++] = a;
            if (from * to < 0)
                part[kept++] = vec3_step(a, from / (from - to), vec3_sub(b, a));
        }
        count = kept;
    }
    const vec3 *left = polygon[sector->wall_count % 2];
    for (int i = 2; i < count; i++)
        area =
            vec3_add(area, vec3_cross(vec3_sub(left[i - 1], left[0]), vec3_sub(left[i], left[0])));
    vec3 all = vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
    return vec3_length(area) / (vec3_length(all) + 1e-300);
}

/* A closed mesh is weighed by its volume, to which the walls add nothing, and any other by area. */
static void weigh_triangle(const e3_sector *sector, const vec3 *images, const e3_query *query,
                           int triangle, int stride, double *weights) {
    vec3 corners[3], area = e3_body_area_vector(query->body, triangle);
    int homes[3];
    for (int k = 0; k < 3; k++) {
        corners[k] = e3_body_corner(query->body, triangle, k);
        homes[k] = sector_at(sector, images, corners[k]);
    }
    double weight =
        stride * (query->rim || !query->sided
                      ? vec3_length(area) / 2
                      : query->winding * vec3_dot(area, vec3_sub(corners[0], sector->center)) / 6);
    if (homes[0] == homes[1] && homes[0] == homes[2]) {
        weights[homes[0]] += weight;
        return;
    }
    for (int g = 0; g < sector->size; g++) {
        vec3 back[3];
        for (int k = 0; k < 3; k++)
            back[k] = e3_move_back(&sector->elements[g], corners[k]);
        weights[g] += weight * share_inside(sector, back);
    }
}

static void weigh_sectors(const e3_sector *sector, const vec3 *images, const e3_query *query,
                          double *weights) {
    const e3_body *body = query->body;
    int stride = (int)((int64_t)body->triangle_count * sector->size / MOST_WEIGHINGS) + 1;
    for (int i = 0; i < body->triangle_count; i += stride)
        weigh_triangle(sector, images, query, i, stride, weights);
    for (int i = 0; i < query->rim_count; i++) {
        int edge = query->rim_edges[i];
        vec3 from = e3_body_corner(body, edge / 3, edge % 3);
        vec3 way = e3_body_edge(body, edge);
        weights[sector_at(sector, images, vec3_step(from, 0.5, way))] -=
            RIM_WIDTH * vec3_length(way);
    }
    stride = body->count / e3_min_int(MOST_POINTS_WEIGHED, MOST_WEIGHINGS / sector->size) + 1;
    for (int i = 0; !body->triangle_count && i < body->count; i += stride)
        weights[sector_at(sector, images, vec3_widen(body->points[i]))]++;
}

/* One that holds no exception, if there is one. Of equals, it is that towards +x, +y and +z. */
static int most_complete(const e3_sector *sector, const vec3 *images, const e3_chosen *chosen,
                         const e3_query *query) {
    double weights[E3_MAX_ELEMENTS] = {0}, total = 0;
    weigh_sectors(sector, images, query, weights);
    for (int g = 0; g < sector->size; g++)
        total += fabs(weights[g]);
    const e3sym_exception *listed;
    for (size_t i = 0; chosen->result && (listed = e3sym_result_exception(chosen->result, i));
         i++) {
        vec3 center = e3_body_inward(query->body, vec3_load(listed->center, 3));
        for (int g = 0; g < sector->size; g++)
            if (e3_sector_depth(sector, e3_move_back(&sector->elements[g], center)) >
                -0.1 * listed->radius / query->body->size)
                weights[g] -=
                    (listed->kind == E3SYM_EXCEPTION_FEATURE ? 10 : 2) * listed->share * total;
    }
    int best = 0;
    for (int g = 0; g < sector->size; g++) {
        weights[g] += 1e-5 * total / sector->size * vec3_dot(images[g], (vec3){1, 0.9, 0.8});
        best = weights[g] > weights[best] ? g : best;
    }
    return best;
}

static void turn_to(e3_sector *sector, vec3 side, vec3 *images) {
    sector->side = side;
    sector->wall_count = 0;
    for (int g = 0; g < sector->size; g++)
        images[g] = mat3_apply(sector->elements[g].linear, side);
    find_walls(sector, images);
}

e3sym_status e3_sector_create(e3_sector *sector, const e3_chosen *chosen, const e3_query *query,
                              const e3_group *group, const double *side, e3_task *task) {
    /* No vertex is likely to lie on a wall that is free to go anywhere. */
    vec3 wanted = side ? vec3_load(side, chosen->body.shape.dimensions) : (vec3){0.83, 0.47, 0.29};
    if (!isnormal(vec3_dot(wanted, wanted)))
        return e3_fail(task->error, E3SYM_ERROR_ARGUMENT, "the side is zero, or not finite");
    *sector = (e3_sector){.center = e3_group_nearest_center(group), .size = e3_group_size(group)};
    vec3 *images = E3_NEW(&task->scratch, vec3, sector->size);
    if (!images || !(sector->elements = E3_NEW(&task->scratch, e3_isometry, sector->size)))
        return e3_out_of_memory(task->error);
    for (int g = 0; g < sector->size; g++)
        sector->elements[g] = e3_group_element(group, g);
    vec3 seed = seed_of(group, mat3_apply(group->frame, vec3_unit(wanted)));
    turn_to(sector, vec3_unit(mat3_apply_transposed(group->frame, seed)), images);
    int best = side ? sector_at(sector, images, vec3_add(sector->center, vec3_unit(wanted)))
                    : most_complete(sector, images, chosen, query);
    turn_to(sector, images[best], images);
    return E3SYM_OK;
}

/* ---- Cutting ---- */

static bool is_on_wall(const e3_sector *sector, int wall, vec3 point) {
    return fabs(e3_wall_height(sector, wall, point)) <= E3_ROUNDING;
}

/* Moves a point exactly onto the walls that it is on. */
static vec3 snapped(const e3_sector *sector, vec3 point) {
    if (e3_sector_depth(sector, point) > E3_ROUNDING)
        return point;
    mat3 pinned = {0};
    for (int wall = 0; wall < sector->wall_count; wall++)
        if (is_on_wall(sector, wall, point))
            pinned = mat3_add_outer(pinned, sector->walls[wall].normal, sector->walls[wall].normal);
    return vec3_add(sector->center, e3_across_all(pinned, vec3_sub(point, sector->center)));
}

/* A plane through the centre. With a wall, it cuts only the edges in that wall. */
typedef struct {
    const e3_sector *sector;
    vec3 normal;
    int wall;
} knife;

static double crossing(const void *context, const e3_builder *builder, uint32_t lower,
                       uint32_t higher) {
    const knife *cut = context;
    vec3 a = e3_builder_point(builder, lower), b = e3_builder_point(builder, higher);
    double from = vec3_dot(cut->normal, vec3_sub(a, cut->sector->center));
    double to = vec3_dot(cut->normal, vec3_sub(b, cut->sector->center));
    if (e3_min(from, to) >= -E3_ROUNDING || e3_max(from, to) <= E3_ROUNDING ||
        (cut->wall != NONE &&
         !(is_on_wall(cut->sector, cut->wall, a) && is_on_wall(cut->sector, cut->wall, b))))
        return 0;
    return from / (from - to);
}

typedef enum {
    SHEET,  /* it has no inside */
    SOLID,  /* its copies close it */
    CAPPED, /* caps close it */
} piece_kind;

/* A face in a wall belongs to the sector that it faces away from. In a mirror, that of a solid
 * would be inside the whole. */
static bool keeps_face(const e3_builder *piece, const e3_wall *wall, size_t face, piece_kind kind) {
    if (wall->is_mirror || kind == CAPPED)
        return kind == SHEET;
    return vec3_dot(e3_builder_area_vector(piece, face), wall->normal) < 0;
}

static e3sym_status cut_at_wall(e3_builder *piece, const e3_sector *sector, int wall,
                                piece_kind kind) {
    E3_TRY(e3_builder_split(piece, crossing, &(knife){sector, sector->walls[wall].normal, NONE}));
    size_t kept = 0;
    for (size_t i = 0; i < piece->triangles.count; i++) {
        double low = INFINITY, high = -INFINITY;
        for (int k = 0; k < 3; k++) {
            double height = e3_wall_height(
                sector, wall, e3_builder_point(piece, piece->triangles.items[i].of[k]));
            low = e3_min(low, height);
            high = e3_max(high, height);
        }
        if (low < -E3_ROUNDING ||
            (high <= E3_ROUNDING && !keeps_face(piece, &sector->walls[wall], i, kind)))
            continue;
        piece->triangles.items[kept] = piece->triangles.items[i];
        piece->origins.items[kept++] = piece->origins.items[i];
    }
    piece->triangles.count = piece->origins.count = kept;
    return e3_builder_compact(piece);
}

static bool lies_on_wall(const e3_builder *piece, const e3_sector *sector, int wall, e3_link link) {
    return is_on_wall(sector, wall, e3_builder_point(piece, link.from)) &&
           is_on_wall(sector, wall, e3_builder_point(piece, link.to));
}

static e3sym_status cap_wall(e3_builder *piece, const e3_sector *sector, int wall, double winding) {
    e3_rims all;
    E3_TRY(e3_rims_create(&all, piece, true));
    e3_rims rims = {.builder = piece, .taken = all.taken};
    for (size_t i = 0; i < all.links.count; i++)
        if (lies_on_wall(piece, sector, wall, all.links.items[i]))
            e3_rims_add(&rims, all.links.items[i]);
    E3_TRY(e3_rims_trace(&rims));
    return e3_fill_plane(&rims, vec3_scale(sector->walls[wall].normal, -winding));
}

typedef struct {
    const e3_body *body;
    const vec3f *moves;
    const e3_sector *sector;
    bool *inside;
    size_t *starts; /* of each block's vertices */
    e3_vertex *vertices;
} placing;

static void find_inside(const void *context, int first, int count) {
    const placing job = *(const placing *)context;
    const e3_sector sector = *job.sector;
    size_t found = 0;
    for (int i = first; i < first + count; i++) {
        vec3 move = job.moves ? vec3_widen(job.moves[i]) : (vec3){0, 0, 0};
        found += job.inside[i] = e3_sector_depth(&sector, vec3_add(vec3_widen(job.body->points[i]),
                                                                   move)) >= -E3_ROUNDING;
    }
    job.starts[first / E3_LONG_BLOCK + 1] = found;
}

static void place_inside(const void *context, int first, int count) {
    const placing *job = context;
    e3_vertex *start = job->vertices + job->starts[first / E3_LONG_BLOCK], *end = start;
    for (int i = first; i < first + count; i++)
        if (job->inside[i])
            end++->source = (uint32_t)i;
    for (e3_vertex *vertex = start; vertex < end; vertex++) {
        if (end - vertex > AHEAD)
            e3_body_prefetch(job->body, job->body->sources[vertex[AHEAD].source]);
        *vertex = e3_vertex_of_site(job->body, job->moves, vertex->source);
        if (e3_sector_depth(job->sector, vertex->point) <= E3_ROUNDING)
            vertex->point = snapped(job->sector, vertex->point);
    }
}

/* It frees the points of a scan, which has them in its tree too. */
static e3sym_status take_points(e3_builder *piece, const e3_body *body, const vec3f *moves,
                                const e3_sector *sector) {
    e3_task *task = piece->task;
    int blocks = e3_block_count(body->count, E3_LONG_BLOCK);
    placing job = {body, moves, sector, E3_NEW(&task->scratch, bool, body->count),
                   .starts = E3_ZEROED(&task->scratch, size_t, blocks + 1)};
    if (!job.inside || !job.starts)
        return e3_out_of_memory(task->error);
    if (!e3_builder_reserve(piece, (size_t)body->count, 0))
        return e3_builder_check(piece);
    e3_parallel(find_inside, &job, body->count, E3_LONG_BLOCK, task->threads);
    if (body->kind == E3_BODY_SCAN)
        e3_arena_release(&task->scratch, body->points);
    for (int block = 0; block < blocks; block++)
        job.starts[block + 1] += job.starts[block];
    job.vertices = piece->vertices.items;
    piece->vertices.count = job.starts[blocks];
    e3_parallel(place_inside, &job, body->count, E3_LONG_BLOCK, task->threads);
    return E3SYM_OK;
}

static e3sym_status cut_piece(e3_builder *piece, const e3_query *query, const vec3f *moves,
                              const e3_sector *sector, piece_kind kind, e3_task *task) {
    const e3_body *body = query->body;
    E3_TRY(e3_task_progress(task, "cut", 0.7));
    *piece = (e3_builder){.task = task};
    if (body->kind == E3_BODY_MESH)
        E3_TRY(e3_builder_of_body(piece, body, moves, task));
    else
        E3_TRY(take_points(piece, body, moves, sector));
    for (int wall = 0; piece->triangles.count && wall < sector->wall_count; wall++) {
        E3_TRY(cut_at_wall(piece, sector, wall, kind));
        if (kind == CAPPED)
            E3_TRY(cap_wall(piece, sector, wall, query->winding));
    }
    for (size_t i = 0; body->kind == E3_BODY_MESH && i < piece->vertices.count; i++)
        piece->vertices.items[i].point = snapped(sector, e3_builder_point(piece, (uint32_t)i));
    E3_TRY(e3_builder_check(piece));
    if (!piece->vertices.count)
        return e3_fail(task->error, E3SYM_ERROR_SHAPE, "the shape has nothing on the side to keep");
    return E3SYM_OK;
}

/* ---- Seams ---- */

/* An element takes the rim on the near wall up to the rim on the far one. A wall that it folds has
 * the far rim in the half that `half` points to, and the near rim in the other. */
typedef struct {
    const e3_sector *sector;
    int near, far;
    vec3 half;
} seam;

static bool is_in_half(const seam *s, const e3_builder *piece, e3_link link, double sign) {
    vec3 sum = vec3_add(e3_builder_point(piece, link.from), e3_builder_point(piece, link.to));
    return sign * vec3_dot(s->half, vec3_step(sum, -2, s->sector->center)) >= 0;
}

/* `copies` has the copy of each of the piece's own vertices, or 0. */
static void add_rims(const seam *s, const e3_rims *all, uint32_t *copies, e3_rims *rims) {
    e3_builder *piece = rims->builder;
    int element = s->sector->walls[s->far].element;
    const e3_isometry *move = &s->sector->elements[element];
    for (size_t i = 0; i < all->links.count; i++) {
        e3_link link = all->links.items[i];
        if (lies_on_wall(piece, s->sector, s->far, link) && is_in_half(s, piece, link, 1))
            e3_rims_add(rims, link);
        if (!lies_on_wall(piece, s->sector, s->near, link) || !is_in_half(s, piece, link, -1))
            continue;
        uint32_t ends[2] = {link.from, link.to};
        for (int k = 0; k < 2; k++) {
            e3_vertex vertex = piece->vertices.items[ends[k]];
            vertex.point = e3_move(move, vertex.point);
            if (!copies[ends[k]])
                copies[ends[k]] = e3_add_vertex(piece, vertex);
        }
        bool improper = e3_is_improper(move);
        e3_rims_add(rims, (e3_link){copies[ends[improper]], copies[ends[!improper]], link.triangle,
                                    .avoid = NONE, .side = 1});
    }
}

/* A rim ends on an axis, in a mirror or at a border. Each end leads on to the nearest start. */
static e3sym_status link_ends(e3_rims *rims, double reach) {
    e3_builder *piece = rims->builder;
    E3_TRY(e3_rims_trace(rims));
    E3_ARRAY(e3_link) starts = {0};
    size_t count = rims->links.count;
    for (size_t i = 0; i < count; i++)
        if (rims->links.items[i].previous == NONE &&
            !E3_PUSH(&starts, &piece->task->scratch, rims->links.items[i]))
            return e3_out_of_memory(piece->task->error);
    for (size_t i = 0; i < count; i++) {
        e3_link end = rims->links.items[i];
        size_t best = starts.count;
        double least = reach;
        for (size_t k = 0; end.next == NONE && k < starts.count; k++) {
            double gap = vec3_distance(e3_builder_point(piece, end.to),
                                       e3_builder_point(piece, starts.items[k].from));
            gap += starts.items[k].side == end.side ? E3_UNEVENNESS : 0;
            best = gap < least ? k : best;
            least = e3_min(gap, least);
        }
        if (best == starts.count)
            continue;
        e3_rims_add(rims, (e3_link){end.to, starts.items[best].from, end.triangle, .avoid = NONE,
                                    .side = end.side});
        starts.items[best] = starts.items[--starts.count];
    }
    return e3_rims_trace(rims);
}

static e3sym_status close_seam(e3_builder *piece, const seam *s, const e3_rims *all,
                               piece_kind kind) {
    uint32_t *copies = E3_ZEROED(&piece->task->scratch, uint32_t, piece->vertices.count);
    if (!copies)
        return e3_out_of_memory(piece->task->error);
    e3_rims rims = {.builder = piece, .taken = all->taken};
    add_rims(s, all, copies, &rims);
    E3_TRY(link_ends(&rims, kind == SOLID ? INFINITY : 4 * E3_UNEVENNESS));
    E3_TRY(e3_rims_join(&rims, E3_UNEVENNESS));
    for (size_t i = 0; i < rims.links.count; i++)
        if (!rims.links.items[i].done)
            E3_TRY(e3_fill_loop(&rims, (int)i));
    return E3SYM_OK;
}

static e3sym_status close_seams(e3_builder *piece, const e3_sector *sector, piece_kind kind) {
    seam seams[3];
    int count = 0;
    for (int far = 0; far < sector->wall_count; far++)
        for (int near = far; near < sector->wall_count && !sector->walls[far].is_mirror; near++) {
            const e3_isometry *move = &sector->elements[sector->walls[far].element];
            if (!e3_same_turn(mat3_transposed(move->linear),
                              sector->elements[sector->walls[near].element].linear))
                continue;
            seam *s = &seams[count++];
            *s = (seam){sector, near, far, {0, 0, 0}};
            if (near != far)
                continue;
            vec3 axis, normal = sector->walls[far].normal;
            e3_rotation_angle(move->linear, &axis);
            s->half = e3_is_improper(move) ? vec3_any_across(normal) : vec3_cross(normal, axis);
            E3_TRY(e3_builder_split(piece, crossing, &(knife){sector, s->half, far}));
        }
    e3_rims all;
    if (count)
        E3_TRY(e3_rims_create(&all, piece, true));
    for (int i = 0; i < count; i++)
        E3_TRY(close_seam(piece, &seams[i], &all, kind));
    return E3SYM_OK;
}

/* ---- Copying ---- */

/* Gives each copy of each of the piece's vertices, copy by copy, the first that it coincides with.
 * Only those on walls can. */
static e3sym_status find_leaders(const e3_builder *piece, const e3_sector *sector,
                                 uint32_t *leaders) {
    e3_task *task = piece->task;
    size_t count = piece->vertices.count;
    E3_ARRAY(uint32_t) walled = {0};
    for (uint32_t i = 0; i < count; i++)
        if (e3_sector_depth(sector, e3_builder_point(piece, i)) <= E3_ROUNDING &&
            !E3_PUSH(&walled, &task->scratch, i))
            return e3_out_of_memory(task->error);
    int total = (int)walled.count * sector->size;
    vec3f *images = E3_NEW(&task->scratch, vec3f, total);
    uint32_t *slots = E3_NEW(&task->scratch, uint32_t, total);
    e3_neighbour *found = E3_NEW(&task->scratch, e3_neighbour, total + E3_LEAF_SIZE);
    if (!images || !slots || !found)
        return e3_out_of_memory(task->error);
    for (size_t i = 0; i < count * (size_t)sector->size; i++)
        leaders[i] = (uint32_t)i;
    for (size_t i = 0; i < (size_t)total; i++) {
        size_t copy = i / walled.count, vertex = walled.items[i % walled.count];
        images[i] = vec3_narrow(
            e3_move(&sector->elements[copy], e3_builder_point(piece, (uint32_t)vertex)));
        slots[i] = (uint32_t)(copy * count + vertex);
    }
    e3_kdtree tree;
    if (total)
        E3_TRY(e3_kdtree_build(&tree, images, total, &task->scratch, task));
    for (int i = 0; i < total; i++) {
        int near = leaders[slots[i]] == slots[i]
                       ? e3_kdtree_within(&tree, images[i], WELD_RADIUS, found)
                       : 0;
        for (int k = 0; k < near; k++)
            if (found[k].index > i && leaders[slots[found[k].index]] == slots[found[k].index])
                leaders[slots[found[k].index]] = slots[i];
    }
    return E3SYM_OK;
}

/* A triangle that lies in a mirror is its own image. */
static bool lies_in_mirror(const e3_builder *piece, const e3_sector *sector, const uint32_t *c) {
    for (int wall = 0; wall < sector->wall_count; wall++)
        if (sector->walls[wall].is_mirror &&
            is_on_wall(sector, wall, e3_builder_point(piece, c[0])) &&
            is_on_wall(sector, wall, e3_builder_point(piece, c[1])) &&
            is_on_wall(sector, wall, e3_builder_point(piece, c[2])))
            return true;
    return false;
}

static e3sym_status copy_piece(const e3_builder *piece, const e3_sector *sector, piece_kind kind,
                               e3_builder *whole) {
    size_t count = piece->vertices.count, copies = (size_t)sector->size;
    if (!e3_builder_reserve(whole, count * copies, piece->triangles.count * copies))
        return e3_builder_check(whole);
    uint32_t *numbers = E3_NEW(&whole->task->scratch, uint32_t, count * copies);
    if (!numbers)
        return e3_out_of_memory(whole->task->error);
    E3_TRY(find_leaders(piece, sector, numbers));
    for (size_t copy = 0, slot = 0; copy < copies; copy++) {
        for (size_t i = 0; i < count; i++, slot++) {
            const e3_vertex *own = &piece->vertices.items[i];
            e3_vertex image = {e3_move(&sector->elements[copy], own->point), own->source,
                               (uint16_t)copy};
            numbers[slot] =
                numbers[slot] == slot ? e3_add_vertex(whole, image) : numbers[numbers[slot]];
        }
        bool improper = e3_is_improper(&sector->elements[copy]);
        const uint32_t *own = numbers + copy * count;
        for (size_t i = 0; i < piece->triangles.count; i++) {
            const uint32_t *c = piece->triangles.items[i].of;
            if (!improper || kind == SOLID || !lies_in_mirror(piece, sector, c))
                e3_add_triangle(whole, (e3_corners){{own[c[0]], own[c[1]], own[c[2]]}},
                                piece->origins.items[i], improper);
        }
    }
    return e3_builder_check(whole);
}

/* The whole takes over the points that have no copy in their own place. Those on walls stay. */
static e3sym_status repeat_inner_points(e3_builder *piece, const e3_sector *sector,
                                        e3_builder *whole) {
    *whole = *piece;
    *piece = (e3_builder){.task = whole->task};
    for (size_t i = 0; i < whole->vertices.count; i++) {
        e3_vertex vertex = whole->vertices.items[i];
        if (e3_sector_depth(sector, vertex.point) > E3_ROUNDING)
            whole->vertices.items[whole->repeated++] = vertex;
        else
            e3_add_vertex(piece, vertex);
    }
    if (whole->vertices.count * (size_t)sector->size > E3SYM_MAX_POINTS)
        whole->failure = E3SYM_ERROR_LIMIT;
    whole->vertices.count = whole->repeated;
    return e3_builder_check(piece);
}

e3sym_status e3_tile(const e3_query *query, const vec3f *moves, const e3_sector *sector,
                     e3_builder *whole, size_t *open_edges, e3_task *task) {
    piece_kind kind = query->sided && !query->rim ? SOLID : SHEET;
    e3_builder piece;
    E3_TRY(cut_piece(&piece, query, moves, sector, kind, task));
    *whole = (e3_builder){.task = task};
    E3_TRY(piece.triangles.count ? close_seams(&piece, sector, kind)
                                 : repeat_inner_points(&piece, sector, whole));
    E3_TRY(copy_piece(&piece, sector, kind, whole));
    e3_rims rims = {0};
    if (whole->triangles.count)
        E3_TRY(e3_rims_create(&rims, whole, false));
    if (kind == SOLID && rims.links.count) {
        E3_TRY(e3_rims_create(&rims, whole, true));
        /* Where more than two sectors meet, seams may leave a gap. A fan has all its symmetry. */
        for (int i = 0; i < (int)rims.links.count; i++)
            if (rims.links.items[i].loop == i)
                e3_fan_loop(&rims, i);
        E3_TRY(e3_rims_create(&rims, whole, false));
    }
    *open_edges = rims.links.count;
    return e3_builder_check(whole);
}

/* ---- The piece itself ---- */

/* Puts the caps last, and returns how many triangles they have. */
static size_t sort_caps(e3_builder *piece, const e3_sector *sector) {
    size_t count = piece->triangles.count, first = count;
    for (size_t i = count; i-- > 0;) {
        e3_corners corners = piece->triangles.items[i];
        bool is_cap = false;
        for (int wall = 0; wall < sector->wall_count; wall++)
            is_cap |= lies_on_wall(piece, sector, wall,
                                   (e3_link){.from = corners.of[0], .to = corners.of[1]}) &&
                      is_on_wall(sector, wall, e3_builder_point(piece, corners.of[2]));
        if (!is_cap)
            continue;
        e3_origin origin = piece->origins.items[i];
        piece->triangles.items[i] = piece->triangles.items[--first];
        piece->origins.items[i] = piece->origins.items[first];
        piece->triangles.items[first] = corners;
        piece->origins.items[first] = origin;
    }
    return count - first;
}

static e3sym_status sector(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                           const double *side, e3sym_repair **repair, e3_task *task) {
    E3_REQUIRE(task, repair, "the place for the repair");
    e3_chosen chosen;
    E3_TRY(e3_choose_exact(&chosen, shape, symmetry, task));
    E3_TRY(e3_task_progress(task, "index", 0));
    e3_query query = {.body = &chosen.body};
    if (chosen.body.kind == E3_BODY_MESH) {
        E3_TRY(e3_body_weld(&chosen.body, task));
        E3_TRY(e3_query_survey(&query, &chosen.body, chosen.tolerance, task));
    }
    e3_group finite = e3_finite_part(&chosen.group);
    e3_sector wedge;
    E3_TRY(e3_sector_create(&wedge, &chosen, &query, &finite, side, task));
    bool solid = query.sided && query.rim_length < E3_PINHOLES;
    e3_builder piece;
    E3_TRY(cut_piece(&piece, &query, NULL, &wedge, solid ? CAPPED : SHEET, task));
    e3_rims rims;
    E3_TRY(e3_rims_create(&rims, &piece, false));
    if (solid && !query.rim && rims.links.count)
        return e3_fail(task->error, E3SYM_ERROR_SHAPE,
                       "the sector cannot be closed, since the mesh's triangles disagree on which "
                       "side is out");
    return e3_repair_create(&(e3_outcome){.body = &chosen.body,
                                          .group = &finite,
                                          .built = &piece,
                                          .added_triangles = solid ? sort_caps(&piece, &wedge) : 0,
                                          .open_edges = rims.links.count,
                                          .side = wedge.side},
                            repair, task);
}

e3sym_status e3sym_sector(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                          const double *side, const e3sym_options *options, e3sym_repair **repair,
                          e3sym_error *error) {
    if (repair)
        *repair = NULL;
    E3_RUN_TASK(options, error, sector(shape, symmetry, side, repair, &task));
}
