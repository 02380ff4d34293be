/* A rim bounds a hole where the copy of the surface goes on past it. Where the copy ends too, the
 * rim is a border of the object. In each round:
 * 1. The element whose copy covers most of the holes is chosen.
 * 2. The copy is bent to pass through the rims.
 * 3. Its triangles that then lie past a rim are the patches.
 * 4. Each patch is joined to its rim, and the slits between them are filled. */
#include "ops/holes.h"

#include "base/select.h"
#include "base/sets.h"
#include "ops/stitch.h"

enum {
    NONE = -1,
    MOST_ROUNDS = 6, /* each can double what there is */
    MOST_TRIALS = 24,
    BENDING_ROUNDS = 4,
    MOST_CUTS = 3,
    BISECTIONS = 6
};

/* A copied vertex that is this near one of the rim's is that vertex. */
static const double SAME_VERTEX = 2e-5;
/* An edge of the copy that is longer than this is cut where it crosses a rim, a tenth as far into
 * the hole. */
static const double LONG_EDGE = 0.015;
/* A loop is a border of the object if this share of it is. */
static const double BORDER_SHARE = 0.25;

void e3_warp_add(e3_warp *warp, vec3 place, vec3 shift) {
    const double values[6] = {place.x, place.y, place.z, shift.x, shift.y, shift.z};
    for (int axis = 0; axis < 3; axis++) {
        warp->places[axis][warp->count] = (float)values[axis];
        warp->shifts[axis][warp->count] = (float)values[3 + axis];
    }
    warp->count++;
}

vec3 e3_warp_at(const e3_warp *warp, vec3 point, double softness) {
    enum {
        WIDTH = 8 /* separate sums, which the compiler keeps in vectors */
    };
    float sums[4][WIDTH] = {{0}}, floor = (float)(softness * softness) + 1e-12F;
    vec3f p = vec3_narrow(point);
    for (int first = 0; first < warp->count; first += WIDTH)
        for (int k = 0; k < WIDTH; k++) {
            int i = first + k;
            float x = warp->places[0][i] - p.x, y = warp->places[1][i] - p.y,
                  z = warp->places[2][i] - p.z;
            float squared = x * x + y * y + z * z + floor;
            float weight = (float)(i < warp->count) / (squared * squared);
            sums[0][k] += weight * warp->shifts[0][i];
            sums[1][k] += weight * warp->shifts[1][i];
            sums[2][k] += weight * warp->shifts[2][i];
            sums[3][k] += weight;
        }
    vec3 sum = {0, 0, 0};
    double total = 1e-300;
    for (int k = 0; k < WIDTH; k++) {
        sum = vec3_add(sum, (vec3){sums[0][k], sums[1][k], sums[2][k]});
        total += sums[3][k];
    }
    return vec3_scale(sum, 1 / total);
}

typedef enum {
    COVERED,
    ON_RIM,
    MISSING
} cover;

typedef struct {
    const e3_completion *job;
    e3_builder *mesh;
    e3_body body; /* the mesh as the round found it */
    e3_query query;
    e3_rims rims;
    bool solid;  /* every rim is that of a break, and must be closed */
    vec3 center; /* only the rims within this ball are wanted */
    double radius;

    int element;
    const e3_isometry *move;
    e3_warp warp;
    bool exact; /* the copy meets the rims unbent, so the shape has no natural asymmetry */

    e3_builder donor; /* the triangles that patches are picked from, not yet moved */

    vec3 *images, *normals; /* of its vertices, moved */
    uint8_t *covers;
    uint32_t first_vertex;
    int32_t first_triangle;
    bool *fringed;          /* whether the copy has only a fringe past each vertex of the mesh */
    E3_ARRAY(bool) borders; /* whether each new vertex is the copy of one on a rim */
} filling;

/* ---- Which rims bound holes ---- */

static vec3 link_start(const filling *f, const e3_link *link) {
    return e3_builder_point(f->mesh, link->from);
}

static vec3 link_middle(const filling *f, const e3_link *link) {
    return vec3_scale(vec3_add(link_start(f, link), e3_builder_point(f->mesh, link->to)), 0.5);
}

static double link_length(const filling *f, const e3_link *link) {
    return vec3_distance(link_start(f, link), e3_builder_point(f->mesh, link->to));
}

static vec3 link_normal(const filling *f, const e3_link *link) {
    return vec3_unit(e3_builder_area_vector(f->mesh, (size_t)link->triangle));
}

/* At most `cap`. */
static float rim_distance(const filling *f, vec3 point, float cap) {
    e3_foot foot;
    e3_triangle_tree_nearest(f->query.rim, (vec3f[]){vec3_narrow(point)}, 1, cap, 0, &foot);
    return foot.index < 0 ? cap : sqrtf(foot.squared_distance);
}

static bool is_near_rim(const filling *f, vec3 point, double reach) {
    return rim_distance(f, point, (float)reach) < (float)reach;
}

/* Where a link meets the copy. */
typedef struct {
    vec3 shift; /* from the copy to the link */
    bool border, met;
} meeting;

static meeting meet(const filling *f, const e3_link *link, const e3_isometry *move, vec3 guess) {
    vec3 middle = link_middle(f, link);
    vec3 back = e3_move_back(move, vec3_sub(middle, guess));
    e3_contact at = e3_query_land_one(&f->query, back,
                                      mat3_apply_transposed(move->linear, link_normal(f, link)),
                                      E3_SAME_SIDE, 2 * E3_UNEVENNESS);
    if (at.index < 0 || at.unknown || vec3_distance(middle, f->center) > f->radius)
        return (meeting){.border = true};
    bool border = is_near_rim(f, back, at.distance + f->query.tolerance);
    return (meeting){vec3_add(guess, mat3_apply(move->linear, at.offset)), border,
                     at.facing && !border};
}

static int stride_for(size_t count, size_t most) {
    return (int)(count / most) + 1;
}

/* The share of the rims that the copy goes on past, times about how much of it lies in holes. */
static double worth_of(const filling *f, const e3_isometry *move) {
    int met = 0, past = 1;
    for (size_t i = 0; i < f->rims.links.count;
         i += (size_t)stride_for(f->rims.links.count, E3_BLOCK_SIZE))
        met += meet(f, &f->rims.links.items[i], move, (vec3){0, 0, 0}).met;
    e3_contact contacts[E3_BLOCK_SIZE];
    if (met)
        e3_query_land_sample(&f->query, move, 2, contacts);
    for (int i = 0; met && i < E3_BLOCK_SIZE; i++)
        past += contacts[i].unknown;
    return met * sqrt(past);
}

static void choose_element(filling *f) {
    const e3_completion *job = f->job;
    int trials = e3_min_int(job->size - 1, MOST_TRIALS);
    double best = 0;
    f->element = 1;
    for (int i = 0; trials > 1 && i < trials; i++) {
        int element = 1 + i * (job->size - 1) / trials;
        double worth = worth_of(f, &job->elements[element]);
        f->element = worth > best ? element : f->element;
        best = e3_max(worth, best);
    }
    f->move = &job->elements[f->element];
}

/* A link that had to go far further than most has met some other part. Returns how far that
 * is. */
static double drop_strays(const e3_warp *all, e3_warp *kept) {
    float lengths[E3_WARP_SAMPLES];
    vec3 shifts[E3_WARP_SAMPLES];
    for (int i = 0; i < all->count; i++) {
        shifts[i] = (vec3){all->shifts[0][i], all->shifts[1][i], all->shifts[2][i]};
        lengths[i] = (float)vec3_length(shifts[i]);
    }
    double limit = all->count ? 5 * e3_quantile(lengths, all->count, 0.6) + E3_ROUNDING : 0;
    kept->count = 0;
    for (int i = 0; i < all->count; i++)
        if (vec3_length(shifts[i]) <= limit)
            e3_warp_add(kept, (vec3){all->places[0][i], all->places[1][i], all->places[2][i]},
                        shifts[i]);
    return limit;
}

/* The nearest point shows only the part of a displacement that is across the surface, so each round
 * starts from the smoothed one before. */
static void bend(filling *f) {
    f->warp.count = 0;
    for (int round = 0; round < BENDING_ROUNDS; round++) {
        e3_warp next = {0};
        for (size_t i = 0; i < f->rims.links.count;
             i += (size_t)stride_for(f->rims.links.count, E3_WARP_SAMPLES)) {
            const e3_link *link = &f->rims.links.items[i];
            vec3 middle = link_middle(f, link);
            meeting at = meet(f, link, f->move, e3_warp_at(&f->warp, middle, E3_UNEVENNESS));
            if (at.met)
                e3_warp_add(&next, vec3_sub(middle, at.shift), at.shift);
        }
        f->exact = drop_strays(&next, &f->warp) < SAME_VERTEX * 10;
    }
}

/* Returns how many of the mesh's own links are no border. */
static int mark_borders(const filling *f) {
    int count = 0;
    for (size_t i = 0; i < f->rims.links.count; i++) {
        e3_link *link = &f->rims.links.items[i];
        link->side = link->triangle >= f->first_triangle;
        if (link->side) {
            link->open = true;
            for (int k = 0; k < 2; k++) {
                uint32_t end = k ? link->to : link->from;
                link->open &= end < f->first_vertex || f->borders.items[end - f->first_vertex];
            }
            link->open &= link->from >= f->first_vertex || link->to >= f->first_vertex;
        } else {
            link->open =
                f->fringed[link->from] ||
                meet(f, link, f->move, e3_warp_at(&f->warp, link_middle(f, link), E3_UNEVENNESS))
                    .border;
            count += !link->open;
        }
    }
    return count;
}

/* The ball round the hole nearest `at`. It takes in each loop that it touches, as the two rims of a
 * hole through a wall. */
static void focus(filling *f, vec3 at) {
    const e3_link *links = f->rims.links.items;
    int count = (int)f->rims.links.count, nearest = NONE;
    for (int i = 0; i < count; i++)
        if (!links[i].open && links[i].loop != NONE &&
            (nearest == NONE || vec3_distance(link_start(f, &links[i]), at) <
                                    vec3_distance(link_start(f, &links[nearest]), at)))
            nearest = i;
    f->radius = 0;
    if (nearest == NONE)
        return;
    vec3 sum = {0, 0, 0};
    double length = 1e-300;
    for (int i = 0; i < count; i++)
        if (links[i].loop == links[nearest].loop) {
            sum = vec3_step(sum, link_length(f, &links[i]), link_middle(f, &links[i]));
            length += link_length(f, &links[i]);
        }
    f->center = vec3_scale(sum, 1 / length);
    double own = 0;
    for (int i = 0; i < count; i++)
        if (links[i].loop == links[nearest].loop)
            own = e3_max(own, vec3_distance(link_start(f, &links[i]), f->center));
    for (int i = 0; i < count; i++) {
        bool touches = false;
        double farthest = 0;
        for (int at_link = i, first = links[i].loop == i; first || at_link != i;
             at_link = links[at_link].next, first = 0) {
            double distance = vec3_distance(link_start(f, &links[at_link]), f->center);
            touches |= !links[at_link].open && distance < own + E3_UNEVENNESS;
            farthest = e3_max(farthest, distance);
        }
        f->radius = touches ? e3_max(f->radius, farthest + E3_ROUNDING) : f->radius;
    }
}

/* ---- Picking the patches ---- */

/* Where other parts are near, a point deep in a hole may lie over one of them. */
static bool is_uncovered(const filling *f, const e3_contact *contact) {
    return contact->unknown ||
           (f->exact && contact->distance > 10 * SAME_VERTEX + f->query.tolerance);
}

static void find_covers(const filling *f, const e3_batch *batch, uint8_t *covers) {
    e3_contact contacts[E3_BLOCK_SIZE];
    e3_foot feet[E3_BLOCK_SIZE];
    e3_query_land(&f->query, batch, E3_NOT_OPPOSED, 2, contacts);
    e3_triangle_tree_nearest(f->query.rim, batch->points, batch->count, (float)SAME_VERTEX, 0,
                             feet);
    for (int i = 0; i < batch->count; i++)
        covers[i] = feet[i].index >= 0 ? ON_RIM : is_uncovered(f, &contacts[i]) ? MISSING : COVERED;
}

/* Marks the sites that may lie in a hole once they are bent. */
static void screen_sites(const void *context, int first, int count) {
    const filling *f = context;
    e3_batch batch;
    e3_batch_of_sites(&batch, &f->query, first, count);
    e3_batch_move(&batch, f->move, &batch);
    e3_foot rims[E3_BLOCK_SIZE], feet[E3_BLOCK_SIZE];
    e3_triangle_tree_nearest(f->query.rim, batch.points, count, E3_UNEVENNESS, E3_UNEVENNESS, rims);
    /* Most have surface close by that faces their way, which any point of it will show. */
    float close = (float)e3_min(f->query.tolerance, E3_UNEVENNESS / 3);
    e3_triangle_tree_nearest(f->query.triangles, batch.points, count, close, close, feet);
    batch.count = 0;
    for (int i = 0; i < count; i++) {
        vec3 normal = vec3_widen(batch.normals[i]);
        f->covers[batch.owners[i]] = rims[i].index >= 0;
        if (rims[i].index < 0 &&
            (feet[i].index < 0 ||
             vec3_dot(e3_body_area_vector(&f->body, feet[i].index), normal) < 0))
            e3_batch_add(&batch, vec3_widen(batch.points[i]), normal, batch.owners[i]);
    }
    uint8_t covers[E3_BLOCK_SIZE];
    find_covers(f, &batch, covers);
    for (int i = 0; i < batch.count; i++)
        f->covers[batch.owners[i]] = covers[i];
}

static e3sym_status gather_donor(filling *f) {
    e3_task *task = f->job->task;
    uint32_t *numbers = E3_ZEROED(&task->scratch, uint32_t, f->body.count); /* plus 1 */
    if (!numbers || !(f->covers = E3_NEW(&task->scratch, uint8_t, f->body.count)))
        return e3_out_of_memory(task->error);
    E3_TRY(e3_for_blocks(screen_sites, f, f->body.count, (e3_stage){"fill", 0.5, 0.5}, task));
    f->donor = (e3_builder){.task = task};
    for (int i = 0; i < f->body.triangle_count; i++) {
        e3_corners corners = f->mesh->triangles.items[i];
        bool wanted = false;
        for (int k = 0; k < 3; k++) {
            vec3 edge = e3_body_edge(&f->body, 3 * i + k);
            wanted |= f->covers[corners.of[k]] || vec3_dot(edge, edge) > e3_square(E3_UNEVENNESS);
        }
        for (uint32_t *c = corners.of; wanted && c < corners.of + 3; c++) {
            if (!numbers[*c])
                numbers[*c] = 1 + e3_add_vertex(&f->donor, f->mesh->vertices.items[*c]);
            *c = numbers[*c] - 1;
        }
        if (wanted)
            e3_add_triangle(&f->donor, corners, f->mesh->origins.items[i], false);
    }
    return e3_builder_check(&f->donor);
}

static vec3 bent_image(const filling *f, vec3 point) {
    vec3 image = e3_move(f->move, point), shift = e3_warp_at(&f->warp, image, 0);
    return vec3_length(shift) > E3_ROUNDING ? vec3_add(image, shift) : image;
}

static void cover_vertices(const void *context, int first, int count) {
    const filling *f = context;
    e3_batch batch;
    batch.count = 0;
    for (int i = first; i < first + count; i++) {
        f->images[i] = bent_image(f, e3_builder_point(&f->donor, (uint32_t)i));
        f->normals[i] = mat3_apply(f->move->linear, vec3_unit(f->normals[i]));
        e3_batch_add(&batch, f->images[i], f->normals[i], i);
    }
    find_covers(f, &batch, f->covers + first);
}

static e3sym_status cover_donor(filling *f) {
    e3_task *task = f->job->task;
    int count = (int)f->donor.vertices.count;
    vec3 *normals = f->normals = E3_ZEROED(&task->scratch, vec3, count);
    f->images = E3_NEW(&task->scratch, vec3, count);
    f->covers = E3_NEW(&task->scratch, uint8_t, count);
    if (!normals || !f->images || !f->covers)
        return e3_out_of_memory(task->error);
    for (size_t i = 0; i < f->donor.triangles.count; i++) {
        vec3 normal = vec3_unit(e3_builder_area_vector(&f->donor, i));
        for (const uint32_t *c = f->donor.triangles.items[i].of, *end = c + 3; c < end; c++)
            normals[*c] = vec3_add(normals[*c], normal);
    }

    return e3_for_blocks(cover_vertices, f, count, (e3_stage){"fill", 0.7, 0.7}, task);
}

static cover cover_at(const filling *f, vec3 point, vec3 normal) {
    e3_batch batch;
    batch.count = 0;
    uint8_t here;
    e3_batch_add(&batch, point, normal, 0);
    find_covers(f, &batch, &here);
    return (cover)here;
}

/* Whole triangles would leave a slit as wide as they are long, across which a sharp edge is lost.
 */
static double at_the_rim(const void *context, const e3_builder *donor, uint32_t a, uint32_t b) {
    const filling *f = context;
    (void)donor;
    vec3 way = vec3_sub(f->images[b], f->images[a]);
    double length = vec3_length(way), margin = LONG_EDGE / 10 / length;
    if (length < LONG_EDGE)
        return 0;
    int steps = e3_min_int((int)(length / LONG_EDGE) + 1, E3_BLOCK_SIZE - 1);
    vec3 normal = vec3_unit(vec3_add(f->normals[a], f->normals[b]));
    e3_batch batch;
    batch.count = 0;
    uint8_t covers[E3_BLOCK_SIZE];
    for (int i = 0; i <= steps; i++)
        e3_batch_add(&batch, vec3_step(f->images[a], (double)i / steps, way), normal, i);
    find_covers(f, &batch, covers);
    for (int i = 0, last = NONE; i <= steps; last = covers[i] == ON_RIM ? last : i, i++) {
        if (last == NONE || covers[i] == ON_RIM || covers[i] == covers[last])
            continue;
        double covered = (double)(covers[i] == COVERED ? i : last) / steps;
        double missing = (double)(i + last) / steps - covered,
               inward = missing > covered ? margin : -margin;
        for (int k = 0; k < BISECTIONS; k++) {
            double middle = (covered + missing) / 2;
            *(cover_at(f, vec3_step(f->images[a], middle, way), normal) == MISSING ? &missing
                                                                                   : &covered) =
                middle;
        }
        if (e3_min(missing + inward, 1 - missing - inward) > 2 * margin)
            return missing + inward;
    }
    return 0;
}

static bool is_in_hole(const filling *f, size_t triangle) {
    const uint32_t *c = f->donor.triangles.items[triangle].of;
    if (f->covers[c[0]] == COVERED || f->covers[c[1]] == COVERED || f->covers[c[2]] == COVERED)
        return false;
    vec3 a = f->images[c[0]], b = f->images[c[1]], sum = vec3_add(vec3_add(a, b), f->images[c[2]]);
    if (f->covers[c[0]] + f->covers[c[1]] + f->covers[c[2]] == 3 * MISSING &&
        vec3_distance(a, b) + vec3_distance(a, f->images[c[2]]) < 2 * LONG_EDGE)
        return true;
    vec3 normal =
        mat3_apply(f->move->linear, vec3_unit(e3_builder_area_vector(&f->donor, triangle)));
    e3_contact middle =
        e3_query_land_one(&f->query, vec3_scale(sum, 1.0 / 3), normal, E3_NOT_OPPOSED, 2);
    return is_uncovered(f, &middle);
}

/* A connected piece of the donor. */
typedef struct {
    float area, depth;
    bool is_fringe;
    int touches; /* so many of the links of holes */
} patch;

static void find_fringes(const filling *f, int32_t *pieces, patch *patches) {
    for (size_t i = 0; i < f->donor.triangles.count; i++)
        patches[e3_set_of(pieces, (int32_t)f->donor.triangles.items[i].of[0])].area +=
            (float)vec3_length(e3_builder_area_vector(&f->donor, i)) / 2;
    for (uint32_t i = 0; i < f->donor.vertices.count; i++) {
        patch *own = &patches[e3_set_of(pieces, (int32_t)i)];
        float depth = own->area > 0 ? rim_distance(f, f->images[i], 4 * E3_UNEVENNESS) : 0;
        if (depth <= own->depth)
            continue;
        own->depth = depth;
        own->is_fringe = is_near_rim(f, e3_builder_point(&f->donor, i), depth / 4) &&
                         e3_is_fringe(f->job, own->depth, own->area);
    }
}

/* Leaves in the donor only its triangles that lie in holes, and measures the pieces they make. */
static e3sym_status pick_triangles(filling *f, int32_t *pieces, patch *patches) {
    e3_builder *donor = &f->donor;
    e3_task *task = donor->task;
    size_t kept = 0;
    for (size_t i = 0; i < donor->vertices.count; i++)
        pieces[i] = (int32_t)i;
    for (size_t i = 0; i < donor->triangles.count; i++)
        if (is_in_hole(f, i)) {
            const uint32_t *c = donor->triangles.items[i].of;
            e3_unite(pieces, (int32_t)c[0], (int32_t)c[1]);
            e3_unite(pieces, (int32_t)c[0], (int32_t)c[2]);
            donor->triangles.items[kept] = donor->triangles.items[i];
            donor->origins.items[kept++] = donor->origins.items[i];
        }
    donor->triangles.count = donor->origins.count = kept;
    if (!f->solid && !f->exact)
        find_fringes(f, pieces, patches);
    vec3f *points = E3_NEW(&task->scratch, vec3f, donor->vertices.count);
    if (!points)
        return e3_out_of_memory(task->error);
    for (size_t i = 0; i < donor->vertices.count; i++)
        points[i] = vec3_narrow(f->images[i]);
    e3_triangle_tree *tree;
    if (kept)
        E3_TRY(e3_triangle_tree_build(&tree, points, donor->triangles.items->of, (int)kept,
                                      &task->scratch, task));
    for (size_t i = 0; kept && i < f->rims.links.count; i++) {
        const e3_link *link = &f->rims.links.items[i];
        vec3f middle = vec3_narrow(link_middle(f, link));
        e3_foot foot = {.index = NONE};
        if (!link->open)
            e3_triangle_tree_nearest(tree, &middle, 1, E3_UNEVENNESS, 0, &foot);
        if (foot.index < 0)
            continue;
        patch *beside =
            &patches[e3_set_of(pieces, (int32_t)donor->triangles.items[foot.index].of[0])];
        beside->touches += !beside->is_fringe;
        f->fringed[link->from] |= beside->is_fringe;
    }
    return E3SYM_OK;
}

/* The element that does one and then the round's. */
static uint16_t product_with(const filling *f, int first) {
    mat3 product = mat3_multiply(f->move->linear, f->job->elements[first].linear);
    for (int i = 0; first && i < f->job->size; i++)
        if (e3_same_turn(product, f->job->elements[i].linear))
            return (uint16_t)i;
    return (uint16_t)f->element;
}

/* A vertex of the rim that is there already, or a new one. */
static uint32_t add_image(filling *f, uint32_t vertex) {
    e3_vertex image = f->donor.vertices.items[vertex];
    vec3f places[2] = {vec3_narrow(f->images[vertex]), vec3_narrow(image.point)};
    e3_foot feet[2];
    e3_triangle_tree_nearest(f->query.rim, places, 2, (float)SAME_VERTEX, 0, feet);
    for (int k = 0; feet[0].index >= 0 && k < 2; k++) {
        int edge = f->query.rim_edges[feet[0].index];
        uint32_t end = f->mesh->triangles.items[edge / 3].of[(edge + k) % 3];
        if (vec3_distance(e3_builder_point(f->mesh, end), f->images[vertex]) < SAME_VERTEX)
            return end;
    }
    if (!E3_PUSH(&f->borders, &f->job->task->scratch, feet[1].index >= 0))
        f->mesh->failure = E3SYM_ERROR_MEMORY;
    return e3_add_vertex(f->mesh,
                         (e3_vertex){f->images[vertex], image.source, product_with(f, image.copy)});
}

static e3sym_status add_patches(filling *f) {
    e3_task *task = f->job->task;
    E3_TRY(gather_donor(f));
    size_t count = 0;
    for (int round = 0; count < f->donor.vertices.count; round++) {
        count = f->donor.vertices.count;
        E3_TRY(cover_donor(f));
        if (round < MOST_CUTS)
            E3_TRY(e3_builder_split(&f->donor, at_the_rim, f));
    }
    int32_t *pieces = E3_NEW(&task->scratch, int32_t, count);
    patch *patches = E3_ZEROED(&task->scratch, patch, count);
    uint32_t *numbers = E3_ZEROED(&task->scratch, uint32_t, count); /* plus 1 */
    if (!pieces || !patches || !numbers)
        return e3_out_of_memory(task->error);
    E3_TRY(pick_triangles(f, pieces, patches));
    for (size_t i = 0; i < f->donor.triangles.count; i++) {
        e3_corners corners = f->donor.triangles.items[i];
        if (patches[e3_set_of(pieces, (int32_t)corners.of[0])].touches < 2)
            continue;
        for (uint32_t *c = corners.of; c < corners.of + 3; c++) {
            if (!numbers[*c])
                numbers[*c] = 1 + add_image(f, *c);
            *c = numbers[*c] - 1;
        }
        e3_add_triangle(f->mesh, corners, f->donor.origins.items[i], e3_is_improper(f->move));
    }
    return e3_builder_check(f->mesh);
}

/* ---- Closing the slits ---- */

/* A loop that touches no patch is a hole too small for one, if the copy runs right along it and it
 * is not the outline of a loose sheet. Beside a patch, it is the cut end of what the copy lacks. */
static bool should_fill(const filling *f, int first, const e3_kdtree *patches) {
    const e3_link *links = f->rims.links.items;
    double length = 0, border = 0, matched = 0;
    bool patched = false;
    vec3 beside = {0, 0, 0};
    int at = first;
    do {
        length += link_length(f, &links[at]);
        border += links[at].open ? link_length(f, &links[at]) : 0;
        patched |= links[at].side;
    } while ((at = links[at].next) != first);
    if (border > BORDER_SHARE * length || patched)
        return border <= BORDER_SHARE * length;
    do {
        meeting copy = meet(f, &links[at], f->move, (vec3){0, 0, 0});
        e3_neighbour near = {NONE, 0};
        vec3f start = vec3_narrow(link_start(f, &links[at]));
        if (patches)
            e3_kdtree_nearest(patches, &start, 1, 2 * E3_UNEVENNESS, &near);
        if (near.index != NONE)
            return true;
        matched += copy.met && vec3_length(copy.shift) < e3_max(2 * f->query.tolerance, length / 4)
                       ? link_length(f, &links[at])
                       : 0;
        beside = vec3_step(beside, link_length(f, &links[at]), link_normal(f, &links[at]));
    } while ((at = links[at].next) != first);
    return 2 * matched > length &&
           vec3_dot(vec3_unit(e3_loop_area_vector(&f->rims, first)), beside) > -0.9 * length;
}

static e3sym_status close_slits(filling *f) {
    e3_task *task = f->job->task;
    int count = (int)(f->mesh->vertices.count - f->first_vertex);
    vec3f *points = E3_NEW(&task->scratch, vec3f, count);
    if (!points)
        return e3_out_of_memory(task->error);
    for (int i = 0; i < count; i++)
        points[i] = vec3_narrow(e3_builder_point(f->mesh, f->first_vertex + (uint32_t)i));
    e3_kdtree patches;
    if (count)
        E3_TRY(e3_kdtree_build(&patches, points, count, &task->scratch, task));
    E3_TRY(e3_rims_create(&f->rims, f->mesh, false));
    mark_borders(f);
    E3_TRY(e3_rims_join(&f->rims, E3_UNEVENNESS));
    e3_link *links = f->rims.links.items;
    for (int i = 0; i < (int)f->rims.links.count; i++) {
        if (links[i].done || links[i].loop == NONE)
            continue;
        if (f->solid || should_fill(f, i, count ? &patches : NULL))
            E3_TRY(e3_fill_loop(&f->rims, i));
        else
            for (int at = i; links[at].loop != NONE; at = links[at].next)
                links[at].loop = NONE;
    }
    return E3SYM_OK;
}

/* Sets *grew if the mesh got a patch. */
static e3sym_status fill_once(filling *f, bool first, bool *grew) {
    const e3_completion *job = f->job;
    *grew = false;
    f->first_vertex = (uint32_t)f->mesh->vertices.count;
    f->first_triangle = (int32_t)f->mesh->triangles.count;
    f->borders.count = 0;
    E3_TRY(e3_rims_create(&f->rims, f->mesh, false));
    if (!f->rims.links.count)
        return E3SYM_OK;
    if (first && f->first_triangle == job->chosen.body.triangle_count) {
        f->body = job->chosen.body;
        f->query = job->query;
    } else {
        E3_TRY(e3_body_of_builder(&f->body, f->mesh, &job->chosen.body));
        E3_TRY(e3_query_create(&f->query, &f->body, job->query.tolerance, job->task));
        f->query.sided = job->query.sided;
    }
    if (!f->query.rim)
        return E3SYM_OK;
    if (!(f->fringed = E3_ZEROED(&job->task->scratch, bool, f->first_vertex)))
        return e3_out_of_memory(job->task->error);
    choose_element(f);
    f->warp.count = 0;
    if (first && job->at && !f->solid) {
        mark_borders(f);
        focus(f, *job->at);
    }
    bend(f);
    if (!mark_borders(f) && !f->solid)
        return E3SYM_OK;
    E3_TRY(add_patches(f));
    *grew = f->mesh->triangles.count > (size_t)f->first_triangle;
    return close_slits(f);
}

e3sym_status e3_fill_holes(const e3_completion *job, e3_builder *mesh, size_t *open_edges) {
    filling f = {.job = job, .mesh = mesh, .solid = !job->query.rim, .radius = INFINITY};
    bool grew = true;
    for (int round = 0; grew && round < e3_min_int(job->size - 1, MOST_ROUNDS); round++)
        E3_TRY(fill_once(&f, round == 0, &grew));
    *open_edges = 0;
    for (size_t i = 0; i < f.rims.links.count; i++)
        *open_edges += f.rims.links.items[i].loop == NONE &&
                       f.rims.links.items[i].from != f.rims.links.items[i].to;
    return E3SYM_OK;
}
