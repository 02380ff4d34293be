/* A mesh loses the faces of its breaks and has its holes patched. Points get, one element at a
 * time, the images that land where there is no data. Of a scan those must lie past a rim: an image
 * that lies over the surface, however far, shows natural asymmetry and no hole. */
#include "base/motion.h"
#include "base/sets.h"
#include "ops/holes.h"
#include "ops/partners.h"
#include "ops/stitch.h"

enum {
    NONE = -1,
    MOST_PROBES = 30000,
    LINKS = 8,
    SCREENED = 64, /* sites by one landing */
    FEWEST_IN_A_HOLE = 4,
    MOST_LOST_ROWS = 256
};

static const double LEAST_TOLERANCE = 1e-3;
static const double NARROWEST_GAP = 0.4; /* in units of a scan's reach */

/* ---- Scans and discrete sets ---- */

typedef enum {
    COVERED,
    BESIDE, /* near the data, but past its rim */
    OFF,    /* far from the data */
    PAST,   /* far, and past a rim */
    FILLS
} landing;

typedef struct {
    const e3_completion *job;
    e3_builder added;
    e3_kdtree earlier; /* of what has been added, if anything has */
    const e3_isometry *move;
    int stride;
    uint8_t *landings;       /* of each site */
    e3_kdtree holes;         /* of the sites that fill them */
    int32_t *listed;         /* the sites that a loop is about */
    int32_t (*links)[LINKS]; /* their neighbours in that tree */
    float *depths;           /* from their images to the data */
} point_search;

/* A discrete point claims half the way to its nearest neighbour. */
static double hole_width(const e3_query *query, int site) {
    if (query->reaches)
        return e3_max(query->tolerance, E3_WIDEST_CHANCE_GAP * e3_query_reach(query, site));
    e3_neighbour found[2];
    int count = e3_kdtree_k_nearest(&query->points, query->body->points[site], 2, 2, found);
    return sqrtf(found[count - 1].squared_distance) / 2;
}

static landing landing_near(const e3_query *query, const e3_batch *batch, int i, vec3 nearest) {
    vec3 offset = vec3_sub(vec3_widen(batch->points[i]), nearest);
    if (vec3_length(offset) > hole_width(query, batch->owners[i]))
        return PAST;
    return query->reaches && vec3_length(vec3_across(offset, vec3_widen(batch->normals[i]))) >
                                 NARROWEST_GAP * e3_query_reach(query, batch->owners[i])
               ? BESIDE
               : COVERED;
}

static void move_sites(const point_search *s, const int32_t *sites, int count, e3_batch *batch) {
    const e3_query *query = &s->job->query;
    batch->count = 0;
    for (int i = 0; i < count; i++)
        e3_batch_add(batch, vec3_widen(query->body->points[sites[i]]),
                     e3_query_normal(query, sites[i]), sites[i]);
    e3_batch_move(batch, s->move, batch);
}

static void land_sites(const point_search *s, const int32_t *sites, int count) {
    const e3_query *query = &s->job->query;
    e3_batch batch;
    move_sites(s, sites, count, &batch);
    e3_contact contacts[E3_BLOCK_SIZE];
    e3_query_land(query, &batch, E3_ANY_SIDE, 1e7F, contacts);
    for (int i = 0; i < batch.count; i++) {
        const e3_contact *at = &contacts[i];
        landing here = landing_near(query, &batch, i, vec3_widen(query->body->points[at->index]));
        if (here == PAST && query->reaches && !at->unknown) /* data may be sparser than its copy */
            here = at->distance > query->tolerance ? OFF : BESIDE;
        e3_neighbour found = {NONE, 0};
        if (here != COVERED && s->added.vertices.count)
            e3_kdtree_nearest(&s->earlier, &batch.points[i], 1,
                              (float)hole_width(query, batch.owners[i]), &found);
        if (found.index != NONE)
            here = (landing)e3_min_int(
                (int)here, (int)landing_near(query, &batch, i,
                                             e3_builder_point(&s->added, (uint32_t)found.index)));
        s->landings[batch.owners[i]] = (uint8_t)here;
    }
}

static void land_listed(const void *context, int first, int count) {
    land_sites(context, ((const point_search *)context)->listed + first, count);
}

/* In a scan, the point nearest one image shows that most of the next are not far. Those count as
 * covered, until a hole turns out to be beside them. */
static void screen_sites(const void *context, int first, int count) {
    const point_search *s = context;
    const e3_query *query = &s->job->query;
    const vec3f *points = query->body->points;
    int32_t sites[E3_BLOCK_SIZE], left = 0;
    bool screens = query->reaches && s->stride == 1;
    double within = 0.99 * e3_square(query->tolerance);
    for (int start = first; start < first + count; start += SCREENED) {
        int end = e3_min_int(start + SCREENED, first + count);
        e3_neighbour found = {NONE, 0};
        vec3f image = vec3_narrow(e3_move(s->move, vec3_widen(points[(start + end) / 2])));
        if (screens)
            e3_kdtree_nearest(&query->points, &image, 1, (float)query->tolerance, &found);
        vec3 near = found.index == NONE ? (vec3){INFINITY, 0, 0}
                                        : e3_move_back(s->move, vec3_widen(points[found.index]));
        for (int i = start; i < end; i++) {
            vec3 way = vec3_sub(vec3_widen(points[i]), near);
            sites[left] = i * s->stride;
            left += vec3_dot(way, way) > within;
        }
    }
    if (screens)
        memset(s->landings + first, COVERED, (size_t)count);
    land_sites(s, sites, left);
}

/* Lands every stride-th site, and says whether any is past a rim. */
static e3sym_status land_all(point_search *s, int stride, bool *any, e3_stage stage) {
    int count = s->job->chosen.body.count / stride;
    s->stride = stride;
    E3_TRY(e3_for_blocks(screen_sites, s, count, stage, s->job->task));
    *any = false;
    for (ptrdiff_t i = 0; i < count; i++)
        *any |= s->landings[i * stride] == PAST;
    return E3SYM_OK;
}

/* A tree of the sites that land at least so far, which it lists, or no tree if there are none. */
static e3sym_status index_sites(point_search *s, landing least) {
    const e3_body *body = &s->job->chosen.body;
    e3_task *task = s->job->task;
    int count = 0;
    for (int i = 0; i < body->count; i++)
        count += s->landings[i] >= (uint8_t)least;
    vec3f *points = E3_NEW(&task->scratch, vec3f, count);
    if (!points || !(s->listed = E3_NEW(&task->scratch, int32_t, count)))
        return e3_out_of_memory(task->error);
    const uint8_t *landings = s->landings;
    for (int i = 0, listed = 0; listed < count; i++)
        if (landings[i] >= least) {
            points[listed] = body->points[i];
            s->listed[listed++] = i;
        }
    s->holes.count = 0;
    return count ? e3_kdtree_build(&s->holes, points, count, &task->scratch, task) : E3SYM_OK;
}

typedef struct {
    int32_t count, past;
    float area, depth;
    bool ends; /* the copy ends where it is farthest from the data */
} tally;

static void link_listed(const void *context, int first, int count) {
    const point_search *s = context;
    const e3_query *query = &s->job->query;
    e3_batch batch;
    e3_contact contacts[E3_BLOCK_SIZE];
    move_sites(s, s->listed + first, count, &batch);
    e3_query_land(query, &batch, E3_ANY_SIDE, 1e7F, contacts);
    for (int i = first; i < first + count; i++) {
        e3_neighbour found[LINKS];
        int links = e3_kdtree_k_nearest(&s->holes, query->body->points[s->listed[i]], LINKS,
                                        (float)(2 * e3_query_reach(query, s->listed[i])), found);
        for (int k = 0; k < LINKS; k++)
            s->links[i][k] = k < links ? found[k].index : i;
        s->depths[i] = (float)contacts[i - first].distance;
    }
}

/* Past some depth a cluster is no fringe, and is measured no further. */
static void measure_fringe(const point_search *s, int site, float depth, tally *own) {
    const e3_query *query = &s->job->query;
    own->area += (float)(E3_PI * e3_square(e3_query_reach(query, site)) / LINKS);
    if (depth <= own->depth || !e3_is_fringe(s->job, own->depth, INFINITY))
        return;
    vec3 image = e3_move(s->move, vec3_widen(query->body->points[site]));
    vec3 normal = mat3_apply(s->move->linear, e3_query_normal(query, site));
    e3_contact at = e3_query_land_one(query, image, normal, E3_ANY_SIDE, 1e7F);
    own->depth = depth;
    vec3 beyond = vec3_step(image, 3 * e3_query_reach(query, site),
                            vec3_unit(vec3_across(at.offset, normal)));
    own->ends =
        e3_query_land_one(query, e3_move_back(s->move, beyond), normal, E3_ANY_SIDE, 1e7F).unknown;
}

/* A cluster of far images fills a hole if a quarter of it is past a rim. Deep in a hole, the rest
 * lie over some other part of the surface. */
static e3sym_status find_holes(point_search *s, e3_stage stage) {
    const e3_completion *job = s->job;
    const e3_body *body = &job->chosen.body;
    e3_arena *scratch = &job->task->scratch, mark = *scratch;
    E3_TRY(index_sites(s, OFF));
    const int32_t *sites = s->listed;
    int count = s->holes.count, nearest = NONE;
    bool scan = body->kind == E3_BODY_SCAN;
    int32_t *sets = E3_NEW(scratch, int32_t, count);
    s->links = e3_arena_alloc(scratch, (size_t)count, sizeof *s->links);
    if (!sets || !s->links || !(s->depths = E3_NEW(scratch, float, count)))
        return e3_out_of_memory(job->task->error);
    for (int i = 0; i < count; i++)
        sets[i] = i;
    E3_TRY(e3_for_blocks(link_listed, s, scan ? count : 0, stage, job->task));
    for (int i = 0; scan && i < count; i++)
        for (int k = 0; k < LINKS; k++)
            e3_unite(sets, i, s->links[i][k]);
    e3_arena_release(scratch, s->links);
    tally *tallies = E3_ZEROED(scratch, tally, count);
    if (!tallies)
        return e3_out_of_memory(job->task->error);
    for (int i = 0; i < count; i++) {
        tallies[e3_set_of(sets, i)].count++;
        tallies[e3_set_of(sets, i)].past += s->landings[sites[i]] == PAST;
        if (scan)
            measure_fringe(s, sites[i], s->depths[i], &tallies[e3_set_of(sets, i)]);
    }
    double least = INFINITY;
    for (int i = 0; i < count; i++) {
        tally own = tallies[e3_set_of(sets, i)];
        if (4 * own.past < own.count || (scan && own.count < FEWEST_IN_A_HOLE) ||
            (own.ends && e3_is_fringe(job, own.depth, own.area)))
            continue;
        s->landings[sites[i]] = FILLS;
        double distance =
            job->at ? vec3_distance(e3_move(s->move, vec3_widen(body->points[sites[i]])), *job->at)
                    : INFINITY;
        nearest = distance < least ? e3_set_of(sets, i) : nearest;
        least = e3_min(distance, least);
    }
    for (int i = 0; job->at && i < count; i++)
        if (e3_set_of(sets, i) != nearest)
            s->landings[sites[i]] = OFF;
    e3_arena_rewind(scratch, mark);
    return E3SYM_OK;
}

/* The images beside a hole close it up to its rim, and those that lie over the rim tell how the
 * copy must bend. */
static e3sym_status meet_rims(point_search *s, e3_warp *warp, double *softness, e3_stage stage) {
    const e3_query *query = &s->job->query;
    const e3_body *body = query->body;
    e3_arena *scratch = &s->job->task->scratch, mark = *scratch;
    E3_TRY(index_sites(s, FILLS));
    E3_ARRAY(int32_t) over = {0};
    E3_ARRAY(bool) close = {0};
    vec3 last = {0, 0, 0};
    double clear = 0; /* no hole is nearer than this to the last site that was looked up */
    for (int i = 0; s->holes.count && i < body->count; i++) {
        vec3 point = vec3_widen(body->points[i]);
        double width = hole_width(query, i);
        vec3 way = vec3_sub(point, last);
        if (s->landings[i] > BESIDE || vec3_dot(way, way) < e3_square(e3_max(clear - 3 * width, 0)))
            continue;
        e3_neighbour found;
        e3_kdtree_nearest(&s->holes, &body->points[i], 1, (float)(30 * width), &found);
        last = point;
        if ((clear = sqrtf(found.squared_distance)) >= 3 * width)
            continue;
        *softness = e3_max(*softness, 3 * width);
        if (!E3_PUSH(&over, scratch, i) ||
            !E3_PUSH(&close, scratch, found.squared_distance < e3_square(2 * width)))
            return e3_out_of_memory(s->job->task->error);
    }
    s->listed = over.items;
    E3_TRY(e3_for_blocks(land_listed, s, (int)over.count, stage, s->job->task));
    over.count = 0;
    for (size_t k = 0; k < close.count; k++)
        if (close.items[k] && s->landings[over.items[k]] == BESIDE)
            s->landings[over.items[k]] = FILLS;
        else
            over.items[over.count++] = over.items[k];
    for (size_t k = 0; k < over.count; k += over.count / E3_WARP_SAMPLES + 1) {
        vec3 image = e3_move(s->move, vec3_widen(body->points[over.items[k]]));
        vec3 normal = mat3_apply(s->move->linear, e3_query_normal(query, over.items[k]));
        e3_contact at = e3_query_land_one(query, image, normal, E3_ANY_SIDE, E3_UNEVENNESS);
        if (at.index >= 0 && !at.unknown && fabs(vec3_dot(at.normal, normal)) > 0.95)
            e3_warp_add(warp, image, vec3_scale(at.normal, -vec3_dot(at.offset, at.normal)));
    }
    e3_arena_rewind(scratch, mark);
    return E3SYM_OK;
}

/* A landmark that is merely out of place still has a partner. */
static e3sym_status drop_paired(point_search *s) {
    int32_t *partners;
    E3_TRY(e3_find_partners(&(e3_pairer){.query = s->job->query}, s->move, &partners,
                            &(bool){false}, s->job->task));
    for (int i = 0; i < s->job->chosen.body.count; i++)
        if (partners[i] != NONE && partners[i] != i)
            s->landings[i] = COVERED;
    return E3SYM_OK;
}

static e3sym_status add_images(point_search *s, int element, e3_stage stage) {
    const e3_body *body = &s->job->chosen.body;
    e3_task *task = s->job->task;
    s->move = &s->job->elements[element];
    /* A sample of the sites is enough to tell that there is nothing to add. */
    int stride = body->count / MOST_PROBES + 1;
    bool any;
    E3_TRY(land_all(s, stride, &any, (e3_stage){stage.name, stage.from, stage.from}));
    if (any && stride > 1)
        E3_TRY(land_all(s, 1, &any, stage));
    if (!any)
        return E3SYM_OK;
    e3_warp warp = {0};
    double softness = 0;
    if (body->kind == E3_BODY_DISCRETE)
        E3_TRY(drop_paired(s));
    stage.from = stage.to;
    E3_TRY(find_holes(s, stage));
    if (body->kind == E3_BODY_SCAN)
        E3_TRY(meet_rims(s, &warp, &softness, stage));
    size_t before = s->added.vertices.count;
    vec3 shift = {0, 0, 0};
    for (int i = 0, last = NONE; i < body->count; i++) {
        if (s->landings[i] != FILLS)
            continue;
        vec3 image = e3_move(s->move, e3_body_exact(body, (size_t)i));
        if (i >> s->job->query.shift != last)
            shift = e3_warp_at(&warp, image, softness);
        last = i >> s->job->query.shift;
        e3_add_vertex(&s->added,
                      (e3_vertex){vec3_add(image, shift), body->sources[i], (uint16_t)element});
    }
    if (s->added.vertices.count == before || s->job->size == 2)
        return e3_builder_check(&s->added);
    e3_body all;
    E3_TRY(e3_body_of_builder(&all, &s->added, body));
    return e3_kdtree_build(&s->earlier, all.points, all.count, &task->scratch, task);
}

/* How many pairs of rows are this far apart, or NONE if the lost row cannot be the point's. */
static int support_for(const e3_body *body, const int32_t *partners, uint32_t source, int32_t row) {
    const int32_t *labels = body->shape.labels;
    if (labels && labels[source] != labels[row])
        return NONE;
    int count = 0;
    for (int i = 0; i < body->count; i++)
        count += partners[i] != NONE &&
                 (int64_t)body->sources[partners[i]] - body->sources[i] == (int64_t)row - source;
    return count;
}

/* A row that is not finite is a lost landmark. Of several, a new point takes the one that lies from
 * its source's row as other partners do from theirs. One that stays in doubt goes last. */
static e3sym_status find_rows(const point_search *s, int32_t **rows) {
    const e3_body *body = &s->job->chosen.body;
    e3_task *task = s->job->task;
    int32_t lost[MOST_LOST_ROWS], *partners;
    int lost_count = 0, count = (int)s->added.vertices.count;
    for (size_t i = 0; i < body->shape.point_count && lost_count < MOST_LOST_ROWS; i++)
        if (!e3_shape_is_finite(&body->shape, i))
            lost[lost_count++] = (int32_t)i;
    if (!lost_count || count > MOST_LOST_ROWS)
        return E3SYM_OK;
    if (!(*rows = E3_NEW(&task->scratch, int32_t, count)))
        return e3_out_of_memory(task->error);
    memset(*rows, NONE, (size_t)count * sizeof **rows);
    E3_TRY(e3_find_partners(&(e3_pairer){.query = s->job->query}, &s->job->chosen.main, &partners,
                            &(bool){false}, task));
    for (int before = 0; before != lost_count;) {
        before = lost_count;
        for (int i = 0, left = 0; i < count; i++) {
            int best = NONE, most = NONE, ties = 0;
            left += (*rows)[i] == NONE;
            for (int k = 0; (*rows)[i] == NONE && k < lost_count; k++) {
                int support =
                    support_for(body, partners, s->added.vertices.items[i].source, lost[k]);
                ties = support > most ? 0 : ties + (support == most);
                best = support > most ? k : best;
                most = e3_max_int(support, most);
            }
            if (best != NONE && !ties &&
                (most > 0 || count == 1 || body->shape.labels || (left == 1 && i == count - 1))) {
                (*rows)[i] = lost[best];
                lost[best] = lost[--lost_count];
            }
        }
    }
    return E3SYM_OK;
}

/* The more that is made up, the more a wrong symmetry ruins. */
static e3sym_status require_sure(const e3_completion *job, size_t added, int had) {
    if (job->chosen.doubt <= 0.25 || 2 * added <= (size_t)had)
        return E3SYM_OK;
    return e3_fail(job->task->error, E3SYM_ERROR_NO_SYMMETRY,
                   "it would add %.0f%% to the shape, by a symmetry whose confidence is only %.2f: "
                   "choose that one, or another, to go on",
                   100.0 * (double)added / had, 1 - job->chosen.doubt);
}

static e3sym_status complete_points(const e3_completion *job, e3_outcome outcome,
                                    e3sym_repair **repair) {
    const e3_body *body = &job->chosen.body;
    point_search s = {.job = job,
                      .added = {.task = job->task},
                      .landings = E3_NEW(&job->task->scratch, uint8_t, body->count)};
    if (!s.landings)
        return e3_out_of_memory(job->task->error);
    /* Each element is far from the one before, so that few large patches fill a hole. */
    int step = (int)(0.382 * job->size) + 1;
    while (e3_common_divisor(job->size, step) != 1)
        step++;
    for (int i = 1; i < job->size && !(job->at && s.added.vertices.count); i++)
        E3_TRY(add_images(&s, i * step % job->size,
                          (e3_stage){"fill", 0.3 + 0.7 * (i - 1) / (job->size - 1),
                                     0.3 + 0.7 * i / (job->size - 1)}));
    E3_TRY(require_sure(job, s.added.vertices.count, body->count));
    int32_t *rows = NULL;
    if (body->kind == E3_BODY_DISCRETE && outcome.keeps_input && !body->shape.triangle_count)
        E3_TRY(find_rows(&s, &rows));
    if (!outcome.keeps_input && !s.added.vertices.count)
        return e3_fail(job->task->error, E3SYM_ERROR_SHAPE,
                       "nothing is missing, so there is no patch");
    outcome.built = &s.added;
    outcome.rows = rows;
    e3_query_release_points(&job->query, job->task);
    return e3_repair_create(&outcome, repair, job->task);
}

/* ---- Meshes ---- */

/* What was added, and the faces of the break turned inside out. Any rim that is left gets a cap. */
static e3sym_status close_patch(const e3_completion *job, const bool *removed, size_t first,
                                e3_builder *mesh) {
    const e3_body *body = &job->chosen.body;
    size_t count = mesh->triangles.count - first;
    if (!count)
        return e3_fail(job->task->error, E3SYM_ERROR_SHAPE,
                       "nothing is missing, so there is no patch");
    memmove(mesh->triangles.items, mesh->triangles.items + first,
            count * sizeof *mesh->triangles.items);
    memmove(mesh->origins.items, mesh->origins.items + first, count * sizeof *mesh->origins.items);
    mesh->triangles.count = mesh->origins.count = count;
    for (int i = 0; removed && i < body->triangle_count; i++) {
        const uint32_t *c = body->triangles[i];
        if (removed[i])
            e3_add_triangle(mesh, (e3_corners){{c[0], c[1], c[2]}},
                            e3_whole_triangle(body->triangle_sources[i]), true);
    }
    E3_TRY(e3_builder_compact(mesh));
    e3_rims rims;
    E3_TRY(e3_rims_create(&rims, mesh, false));
    for (size_t i = 0; i < rims.links.count; i++)
        if (!rims.links.items[i].done)
            E3_TRY(e3_fill_loop(&rims, (int)i));
    return E3SYM_OK;
}

/* Whether the new faces enclose more than those that they replace. */
static bool gains_volume(const e3_completion *job, const bool *removed, size_t first,
                         const e3_builder *mesh) {
    const e3_body *body = &job->chosen.body;
    double gain = 0;
    for (size_t i = first; i < mesh->triangles.count; i++)
        gain += vec3_dot(e3_builder_area_vector(mesh, i),
                         e3_builder_point(mesh, mesh->triangles.items[i].of[0]));
    for (int i = 0; i < body->triangle_count; i++)
        gain -= removed[i] ? vec3_dot(e3_body_area_vector(body, i), e3_body_corner(body, i, 0)) : 0;
    return job->query.winding * gain > 0;
}

static e3sym_status complete_mesh(const e3_completion *job, e3_outcome outcome,
                                  e3sym_repair **repair) {
    const e3_body *body = &job->chosen.body;
    bool *removed;
    E3_TRY(e3_find_breaks(job, &removed));
    e3_builder mesh = {.task = job->task};
    if (removed || job->query.rim) {
        E3_TRY(e3_builder_of_body(&mesh, body, NULL, job->task));
        for (int i = 0; i < body->triangle_count; i++)
            if (!removed || !removed[i]) {
                mesh.triangles.items[outcome.first_triangle] = mesh.triangles.items[i];
                mesh.origins.items[outcome.first_triangle++] = mesh.origins.items[i];
            }
        mesh.triangles.count = mesh.origins.count = outcome.first_triangle;
        E3_TRY(e3_fill_holes(job, &mesh, &outcome.open_edges));
    } else {
        E3_TRY(e3_add_lost_pieces(job, &mesh, &outcome.first_triangle));
    }
    if (removed && (outcome.open_edges > (size_t)job->query.rim_count ||
                    !gains_volume(job, removed, outcome.first_triangle, &mesh)))
        return e3_fail(job->task->error, E3SYM_ERROR_NO_SYMMETRY,
                       "the break cannot be mended, since its copy is broken too");
    E3_TRY(require_sure(job, mesh.triangles.count - outcome.first_triangle, body->triangle_count));
    outcome.built = &mesh;
    outcome.removed = removed;
    if (!outcome.keeps_input) {
        E3_TRY(close_patch(job, removed, outcome.first_triangle, &mesh));
        outcome.first_triangle = outcome.open_edges = 0;
        outcome.added_triangles = mesh.triangles.count;
    }
    return e3_repair_create(&outcome, repair, job->task);
}

static e3sym_status complete(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                             const double *at, bool patch_only, e3sym_repair **repair,
                             e3_task *task) {
    E3_REQUIRE(task, repair, "the place for the repair");
    e3_completion job = {.task = task};
    const e3_chosen *chosen = &job.chosen;
    e3_body *body = &job.chosen.body;
    E3_TRY(e3_choose(&job.chosen, shape, symmetry, false, task));
    vec3 place = at ? e3_body_inward(body, vec3_load(at, body->shape.dimensions)) : (vec3){0, 0, 0};
    if (!isfinite(vec3_dot(place, place)))
        return e3_fail(task->error, E3SYM_ERROR_ARGUMENT, "the place of the defect is not finite");
    job.at = at ? &place : NULL;
    E3_TRY(e3_task_progress(task, "index", 0));
    if (body->kind == E3_BODY_DISCRETE)
        E3_TRY(e3_body_weld(body, task));
    E3_TRY(e3_query_create(&job.query, body, e3_max(chosen->tolerance, LEAST_TOLERANCE), task));
    e3_group finite = e3_finite_part(&chosen->group);
    job.size = chosen->closed ? e3_group_size(&finite) : 2;
    if (!(job.elements = E3_NEW(&task->scratch, e3_isometry, job.size)))
        return e3_out_of_memory(task->error);
    for (int i = 0; i < job.size; i++)
        job.elements[i] = i && !chosen->closed ? chosen->main : e3_group_element(&finite, i);
    e3_outcome outcome = {body, &finite, chosen->closed ? NULL : &chosen->main,
                          .keeps_input = !patch_only};
    return (body->kind == E3_BODY_MESH ? complete_mesh : complete_points)(&job, outcome, repair);
}

e3sym_status e3sym_complete_at(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                               const double *at, int patch_only, const e3sym_options *options,
                               e3sym_repair **repair, e3sym_error *error) {
    if (repair)
        *repair = NULL;
    E3_RUN_TASK(options, error, complete(shape, symmetry, at, patch_only, repair, &task));
}

e3sym_status e3sym_complete(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                            const e3sym_options *options, e3sym_repair **repair,
                            e3sym_error *error) {
    return e3sym_complete_at(shape, symmetry, NULL, 0, options, repair, error);
}
