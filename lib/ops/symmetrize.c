/* The first of these that applies is taken:
 * 1. The sites pair up: each orbit moves to its mean, or to the copies of one member.
 * 2. A mesh is as symmetric as its facets allow: it stays as it is.
 * 3. Each site moves to the mean of the surface and its copies. One sector is then cut out and
 *    copied, since no other way is exact. */
#include "base/motion.h"
#include "base/solve.h"
#include "ops/partners.h"
#include "ops/sector.h"

enum {
    MOST_COPIES = 23,
    MOST_LANDINGS = 1 << 22, /* fewer copies are averaged of a larger shape */
    MOST_COUNTED = 1 << 16,
    SIDES = 3,
    ALONE = SIDES + 1,
    SMOOTHING_ROUNDS = 16
};

/* Faces that meet at over 41 degrees are different sides of a vertex. */
static const double CREASE_COSINE = 0.75;
/* A round face has 24 facets or more, which meet at 15 degrees or less. */
static const double ROUND_COSINE = 0.9636;
/* A plane that was fitted to a designed model is this near the true one. */
static const double FITTING_ERROR = 2e-5;
/* A mean that changes the area or the volume by more than this factor has collapsed. */
static const double WIDEST_CHANGE = 1.25;

typedef struct {
    e3_chosen chosen;
    e3_pairer pairer;
    e3_group finite;
    e3_sector sector;
    vec3 *places;
    vec3f *moves;    /* to the mean, or NULL */
    float *sagittas; /* of a mesh: how far each site's facets lie from the face they stand for */
    e3_task *task;
} symmetrizer;

/* ---- Is it exact already? ---- */

/* A facet of width w that meets the next at an angle t lies w t / 8 inside its arc. */
static e3sym_status measure_facets(symmetrizer *job) {
    const e3_body *body = &job->chosen.body;
    const e3_edges *edges = &job->pairer.edges;
    if (!(job->sagittas = E3_ZEROED(&job->task->scratch, float, body->count)))
        return e3_out_of_memory(job->task->error);
    for (int edge = 0; edge < edges->count; edge++) {
        if (edges->twins[edge] < edge)
            continue;
        vec3 own = e3_body_area_vector(body, edge / 3),
             other = e3_body_area_vector(body, edges->twins[edge] / 3);
        double a = vec3_length(own), b = vec3_length(other);
        if (!(vec3_dot(own, other) > ROUND_COSINE * a * b))
            continue;
        uint32_t ends[2] = {e3_edge_from(edges, edge), e3_edge_to(edges, edge)};
        double width = e3_min(a, b) / vec3_length(e3_body_edge(body, edge));
        double sagitta = width * vec3_length(vec3_cross(own, other)) / (8 * a * b);
        for (int k = 0; k < 2; k++)
            job->sagittas[ends[k]] = (float)e3_max(job->sagittas[ends[k]], sagitta);
    }
    return E3SYM_OK;
}

static double sagitta_of(const symmetrizer *job, int triangle) {
    const uint32_t *c = job->chosen.body.triangles[triangle];
    return e3_max(job->sagittas[c[0]], e3_max(job->sagittas[c[1]], job->sagittas[c[2]]));
}

/* Whether all of a batch lands within its facets. It counts those that land exactly. */
static bool lands_on_facets(const symmetrizer *job, const e3_batch *batch, bool of_sites,
                            const e3_isometry *move, int64_t *exact) {
    e3_batch moved;
    e3_contact contacts[E3_BLOCK_SIZE];
    e3_batch_move(batch, move, &moved);
    e3_query_land(&job->pairer.query, &moved, E3_ANY_SIDE, E3_UNEVENNESS, contacts);
    for (int i = 0; i < batch->count; i++) {
        if (contacts[i].index < 0)
            return false;
        double own = of_sites ? job->sagittas[batch->owners[i]] : sagitta_of(job, batch->owners[i]);
        if (contacts[i].distance >
            FITTING_ERROR + 1.5 * e3_max(own, sagitta_of(job, contacts[i].index)))
            return false;
        *exact += contacts[i].distance <= FITTING_ERROR;
    }
    return true;
}

/* Of a finite group, a tenth of the surface must match exactly, as the flat faces of a designed
 * model do. A smooth shape has none, and its vertices are still to be made symmetric. */
static bool is_exact(const symmetrizer *job) {
    const e3_query *query = &job->pairer.query;
    const e3_body *body = query->body;
    e3_isometry moves[4];
    e3_batch batch;
    int64_t probes = 0, exact = 0;
    int count =
        e3_group_witnesses(&job->chosen.group, e3_group_size(&job->chosen.group) ? 3 : 4, moves);
    for (int g = 0; g < count; g++) {
        for (int first = 0; first < body->count; first += E3_BLOCK_SIZE) {
            e3_batch_of_sites(&batch, query, first, e3_min_int(E3_BLOCK_SIZE, body->count - first));
            if (!lands_on_facets(job, &batch, true, &moves[g], &(int64_t){0}))
                return false;
        }
        e3_interiors walk = {query, .end = body->triangle_count};
        for (; e3_next_interiors(&walk, &batch); probes += batch.count)
            if (!lands_on_facets(job, &batch, false, &moves[g], &exact))
                return false;
    }
    return !e3_group_size(&job->chosen.group) || 10 * exact >= probes;
}

/* A large mesh of which next to nothing lands exactly is a scan, and has no facets to measure. */
static bool may_be_exact(const symmetrizer *job) {
    e3_contact contacts[E3_BLOCK_SIZE];
    e3_query_land_sample(&job->pairer.query, &job->chosen.main, (float)FITTING_ERROR, contacts);
    int landed = 0;
    for (int i = 0; i < E3_BLOCK_SIZE; i++)
        landed += contacts[i].index >= 0;
    return !e3_group_size(&job->chosen.group) || job->chosen.body.triangle_count < 50000 ||
           landed > E3_BLOCK_SIZE / 20;
}

/* ---- The mean of the surface and its copies ---- */

typedef struct {
    const symmetrizer *job;
    int copy_count;
    e3_isometry copies[MOST_COPIES];
    vec3f (*sides)[SIDES];   /* of a mesh: the normals of the faces at each site, or zeros */
    const e3_sector *sector; /* if not NULL, only the sites within `margin` of it are wanted */
    double margin;
    vec3f *moves;
    uint8_t *ties; /* how many sides a site has, or ALONE if no copy had its counterpart */
} averaging;

/* Returns the longest edge. */
static double find_sides(const averaging *mean) {
    const e3_body *body = &mean->job->chosen.body;
    double longest = 0;
    for (int i = 0; i < body->triangle_count; i++) {
        vec3 normal = vec3_unit(e3_body_area_vector(body, i));
        for (int k = 0; k < 3; k++) {
            vec3 edge = e3_body_edge(body, 3 * i + k);
            longest = e3_max(longest, vec3_dot(edge, edge));
            for (vec3f *side = mean->sides[body->triangles[i][k]], *end = side + SIDES; side < end;
                 side++) {
                vec3 sum = vec3_widen(*side);
                double along = vec3_dot(sum, normal);
                if (along * fabs(along) >= e3_square(CREASE_COSINE) * vec3_dot(sum, sum)) {
                    *side = vec3_narrow(vec3_add(sum, normal));
                    break;
                }
            }
        }
    }
    return sqrt(longest);
}

static bool is_wanted(const averaging *mean, int site) {
    return !mean->sector ||
           e3_sector_depth(mean->sector, vec3_widen(mean->job->chosen.body.points[site])) >
               -mean->margin;
}

/* Adds how far each of a batch stands out of the copy. The counterpart faces the same way and lies
 * across the surface: one that lies beside it is the edge of a hole or a step. */
static void add_heights(const averaging *mean, const e3_batch *batch, const e3_isometry *copy,
                        double *sums, int *counts) {
    e3_batch moved;
    e3_contact contacts[E3_BLOCK_SIZE];
    e3_batch_move(batch, copy, &moved);
    e3_query_land(&mean->job->pairer.query, &moved, E3_SAME_SIDE, E3_UNEVENNESS, contacts);
    for (int i = 0; i < batch->count; i++) {
        const e3_contact *at = &contacts[i];
        double height = vec3_dot(at->offset, vec3_widen(moved.normals[i]));
        if (at->index >= 0 && at->facing &&
            (2 * fabs(height) >= at->distance || at->distance < E3_ROUNDING)) {
            sums[i] += height;
            counts[i]++;
        }
    }
}

/* The least move that changes each side's height as it asks. Sides that nearly agree or oppose fix
 * little, so the solve is damped, and repeated to undo the damping elsewhere. */
static vec3 move_for(mat3 normals, vec3 wanted) {
    static const double DAMPING = 0.03;
    vec3 move = {0, 0, 0};
    for (int round = 0; round < 2; round++) {
        double lhs[9], rhs[3];
        for (int row = 0; row < 3; row++) {
            vec3_store(normals.row[row], 3, lhs + 3 * row);
            lhs[4 * row] += DAMPING;
        }
        vec3_store(vec3_step(wanted, DAMPING, move), 3, rhs);
        e3_solve_definite(3, lhs, rhs);
        move = vec3_load(rhs, 3);
    }
    return move;
}

static void average_block(const void *context, int first, int count) {
    const averaging *mean = context;
    const e3_query *query = &mean->job->pairer.query;
    mat3 normals[E3_BLOCK_SIZE];
    vec3 wanted[E3_BLOCK_SIZE] = {0};
    int says[E3_BLOCK_SIZE] = {0}, sides[E3_BLOCK_SIZE] = {0};
    for (int side = 0; side < (mean->sides ? SIDES : 1); side++) {
        e3_batch batch;
        batch.count = 0;
        for (int place = 0; place < count; place++) {
            int i = e3_query_site(query, first + place);
            vec3 normal =
                mean->sides ? vec3_widen(mean->sides[i][side]) : e3_query_normal(query, i);
            if (vec3_dot(normal, normal) > 0 && is_wanted(mean, i))
                e3_batch_add(&batch, vec3_widen(query->body->points[i]), vec3_unit(normal), place);
        }
        double sums[E3_BLOCK_SIZE] = {0};
        int counts[E3_BLOCK_SIZE] = {0};
        for (int g = 0; batch.count && g < mean->copy_count; g++)
            add_heights(mean, &batch, &mean->copies[g], sums, counts);
        for (int k = 0; k < batch.count; k++) {
            int i = batch.owners[k];
            vec3 normal = vec3_widen(batch.normals[k]);
            double height = sums[k] / (counts[k] + 1);
            /* Facets lie inside their face, so a mean with them would shrink it. */
            if (mean->job->sagittas &&
                fabs(height) <= mean->job->sagittas[e3_query_site(query, first + i)])
                height = 0;
            normals[i] = mat3_add_outer(sides[i]++ ? normals[i] : (mat3){0}, normal, normal);
            wanted[i] = vec3_step(wanted[i], -height, normal);
            says[i] += counts[k];
        }
    }
    for (int i = 0; i < count; i++) {
        int site = e3_query_site(query, first + i);
        mean->moves[site] = vec3_narrow(sides[i] > 1 ? move_for(normals[i], wanted[i]) : wanted[i]);
        mean->ties[site] = (uint8_t)(sides[i] && !says[i] ? ALONE : sides[i]);
    }
}

/* A vertex with no counterpart follows its neighbours, so that no step opens beside it. One beside
 * a sharp edge slides along with that edge, which would otherwise pass over it. */
static e3sym_status follow_neighbours(const averaging *mean) {
    const e3_edges *edges = &mean->job->pairer.edges;
    e3_task *task = mean->job->task;
    E3_ARRAY(int32_t) followers = {0};
    for (int site = 0; site < mean->job->chosen.body.count; site++) {
        bool follows = mean->ties[site] == ALONE;
        for (int i = edges->firsts[site]; mean->ties[site] == 1 && i < edges->firsts[site + 1]; i++)
            follows |= mean->ties[edges->targets[i]] > 1;
        if (follows && !E3_PUSH(&followers, &task->scratch, site))
            return e3_out_of_memory(task->error);
    }
    for (size_t k = 0; k < SMOOTHING_ROUNDS * followers.count; k++) {
        int site = followers.items[k % followers.count], first = edges->firsts[site],
            end = edges->firsts[site + 1];
        vec3 own = vec3_widen(mean->moves[site]), way = {0, 0, 0};
        for (int i = first; i < end; i++)
            way = vec3_step(way, 1.0 / (end - first),
                            vec3_sub(vec3_widen(mean->moves[edges->targets[i]]), own));
        if (mean->ties[site] == 1)
            way = vec3_across(way, vec3_unit(vec3_widen(mean->sides[site][0])));
        mean->moves[site] = vec3_narrow(vec3_add(own, way));
    }
    return E3SYM_OK;
}

static e3sym_status average_surfaces(symmetrizer *job, bool sector_only) {
    const e3_body *body = &job->chosen.body;
    e3_task *task = job->task;
    job->moves = E3_NEW(&task->scratch, vec3f, body->count);
    e3_arena mark = task->scratch;
    bool mesh = body->kind == E3_BODY_MESH;
    averaging mean = {
        .job = job,
        .sector = sector_only ? &job->sector : NULL,
        .sides =
            mesh ? e3_arena_zeroed(&task->scratch, (size_t)body->count, sizeof *mean.sides) : NULL,
        .moves = job->moves,
        .ties = E3_NEW(&task->scratch, uint8_t, body->count)};
    if ((mesh && !mean.sides) || !mean.moves || !mean.ties)
        return e3_out_of_memory(task->error);
    mean.margin = E3_UNEVENNESS + (mesh ? find_sides(&mean) : 0);
    int wanted = 1, stride = body->count / MOST_COUNTED + 1;
    for (int i = 0; i < body->count; i += stride)
        wanted += stride * is_wanted(&mean, i);
    int most = e3_min_int(e3_max_int(MOST_LANDINGS / wanted, 3), MOST_COPIES);
    mean.copy_count = e3_chosen_copies(&job->chosen, most | 1, mean.copies);
    E3_TRY(e3_for_blocks(average_block, &mean, body->count, (e3_stage){"average", 0.4, 0.7}, task));
    if (mesh)
        E3_TRY(follow_neighbours(&mean));
    for (int i = 0; (mesh || !sector_only) && i < body->count; i++)
        job->places[i] = e3_vertex_of_site(body, job->moves, (size_t)i).point;
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}

/* ---- Checking and measuring ---- */

static bool is_near_ratio(double a, double b) {
    return a * b >= 0 && fabs(a) <= WIDEST_CHANGE * fabs(b) + 1e-12 &&
           fabs(b) <= WIDEST_CHANGE * fabs(a) + 1e-12;
}

/* Whether the moved mesh keeps its area and volume, with next to none of it turned over. */
static bool keeps_form(const symmetrizer *job) {
    const e3_body *body = &job->chosen.body;
    double areas[2] = {0, 0}, volumes[2] = {0, 0}, overturned = 0;
    for (int i = 0; i < body->triangle_count; i++) {
        const uint32_t *c = body->triangles[i];
        vec3 corner = job->places[c[0]], before = e3_body_area_vector(body, i);
        vec3 after =
            vec3_cross(vec3_sub(job->places[c[1]], corner), vec3_sub(job->places[c[2]], corner));
        areas[0] += vec3_length(before);
        areas[1] += vec3_length(after);
        volumes[0] += vec3_dot(before, e3_body_corner(body, i, 0));
        volumes[1] += vec3_dot(after, corner);
        overturned += vec3_dot(before, after) < 0 ? vec3_length(after) : 0;
    }
    const e3_query *query = &job->pairer.query;
    bool solid = query->sided && !query->rim && fabs(volumes[0]) > E3_ROUNDING * areas[0];
    return is_near_ratio(areas[0], areas[1]) && overturned <= (WIDEST_CHANGE - 1) / 4 * areas[0] &&
           (!solid || is_near_ratio(volumes[0], volumes[1]));
}

/* Two orbits of a discrete set may settle in one place on an axis. */
static e3sym_status require_distinct(const symmetrizer *job) {
    e3_body settled = job->chosen.body;
    e3_task *task = job->task;
    vec3f *points = E3_NEW(&task->scratch, vec3f, settled.count);
    if (!points)
        return e3_out_of_memory(task->error);
    for (int i = 0; i < settled.count; i++)
        points[i] = vec3_narrow(job->places[i]);
    e3_kdtree tree;
    E3_TRY(e3_kdtree_build(&tree, points, settled.count, &task->scratch, task));
    for (int i = 0; i < settled.count; i++) {
        e3_neighbour found[2];
        if (e3_kdtree_k_nearest(&tree, points[i], 2, 1e-7F, found) > 1 &&
            vec3_distance(vec3_widen(settled.points[found[0].index]),
                          vec3_widen(settled.points[found[1].index])) > E3_UNEVENNESS)
            return e3_fail(task->error, E3SYM_ERROR_NO_SYMMETRY,
                           "this symmetry would put points %u and %u in one place",
                           settled.sources[found[0].index], settled.sources[found[1].index]);
    }
    return E3SYM_OK;
}

static double largest_move(const symmetrizer *job) {
    const e3_body *body = &job->chosen.body;
    double largest = 0;
    for (int i = 0; i < body->count; i++) {
        vec3 move = job->moves ? vec3_widen(job->moves[i])
                               : vec3_sub(job->places[i], e3_body_exact(body, (size_t)i));
        largest = e3_max(largest, vec3_dot(move, move));
    }
    return sqrt(largest);
}

/* Each surface's farthest point from the other. That of a scan is how far its sites moved, or how
 * far the copies lie from it: the gaps between its points are no change. */
static e3sym_status measure_change(const symmetrizer *job, const e3_builder *whole,
                                   double *change) {
    const e3_query *before = &job->pairer.query;
    e3_body body;
    E3_TRY(e3_body_of_builder(&body, whole, before->body));
    e3_query after = {.body = &body, .area = before->area};
    for (int g = 1; !before->triangles && g < job->sector.size; g++)
        E3_TRY(e3_query_farthest(&after, &job->sector.elements[g], before, change, job->task));
    if (!before->triangles)
        return E3SYM_OK;
    E3_TRY(e3_triangle_tree_build(&after.triangles, body.points, body.triangles[0],
                                  body.triangle_count, &job->task->scratch, job->task));
    *change /= 2;
    E3_TRY(e3_query_farthest(before, NULL, &after, change, job->task));
    return e3_query_farthest(&after, NULL, before, change, job->task);
}

static e3sym_status tile(const symmetrizer *job, e3_outcome outcome, e3sym_repair **repair) {
    const e3_query *query = &job->pairer.query;
    e3_arena *scratch = &job->task->scratch;
    e3_builder whole;
    e3_arena_release(scratch, query->body->site_of); /* none of the input is kept */
    E3_TRY(e3_tile(query, job->moves, &job->sector, &whole, &outcome.open_edges, job->task));
    if (query->triangles && (!whole.triangles.count || (!query->rim && outcome.open_edges)))
        return e3_fail(job->task->error, E3SYM_ERROR_SHAPE,
                       "the copies of the kept side would not make a closed mesh");
    double area = 0;
    for (size_t i = 0; job->moves && !query->rim && i < whole.triangles.count; i++)
        area += vec3_length(e3_builder_area_vector(&whole, i)) / 2;
    if (area > 2 * query->area || (area > 0 && 2 * area < query->area))
        return e3_fail(
            job->task->error, E3SYM_ERROR_NO_SYMMETRY,
            "the shape is too far from this symmetry: its copies would have %.2g times its area",
            area / query->area);
    outcome.largest_move = job->moves ? largest_move(job) : 0;
    e3_arena_release(scratch, job->moves);
    e3_arena mark = *scratch;
    E3_TRY(measure_change(job, &whole, &outcome.largest_move));
    e3_arena_rewind(scratch, mark);
    e3_query_release_points(query, job->task);
    outcome.group = &job->finite;
    outcome.built = &whole;
    outcome.side = job->sector.side;
    return e3_repair_create(&outcome, repair, job->task);
}

static e3sym_status blend_body(symmetrizer *job, e3sym_blend blend, e3sym_repair **repair) {
    const e3_body *body = &job->chosen.body;
    bool keep = blend == E3SYM_BLEND_KEEP_SIDE, round = !e3_group_size(&job->chosen.group),
         paired = false;
    e3_outcome outcome = {body, &job->chosen.group,
                          .open_edges = (size_t)job->pairer.query.rim_count};
    /* No surface is exactly round, so pairs would pull a round one onto its axis. */
    if (!round || body->kind == E3_BODY_DISCRETE)
        E3_TRY(e3_settle_orbits(&job->pairer, &job->finite, keep ? &job->sector.side : NULL,
                                blend == E3SYM_BLEND_MOVE_ONLY, job->places, &paired, job->task));
    if (body->kind == E3_BODY_DISCRETE && !paired)
        return e3_fail(job->task->error, E3SYM_ERROR_NO_SYMMETRY,
                       "the points do not pair up under this symmetry; if some are missing, "
                       "complete the set first");
    if (body->kind == E3_BODY_DISCRETE)
        E3_TRY(require_distinct(job));
    paired = paired && keeps_form(job);
    if (!paired && body->kind == E3_BODY_MESH && may_be_exact(job)) {
        E3_TRY(measure_facets(job));
        if ((!keep || round) && is_exact(job)) {
            outcome.keeps_input = true;
            return e3_repair_create(&outcome, repair, job->task);
        }
    }
    bool tiled = !paired && (keep || (blend == E3SYM_BLEND_AVERAGE && !round));
    if (!paired && !keep) {
        E3_TRY(average_surfaces(job, tiled));
        if (!keeps_form(job))
            return e3_fail(job->task->error, E3SYM_ERROR_NO_SYMMETRY,
                           "the shape is too far from this symmetry: its mean would collapse");
    }
    if (tiled)
        return tile(job, outcome, repair);
    outcome.keeps_input = true;
    outcome.places = job->places;
    outcome.largest_move = largest_move(job);
    outcome.side = keep ? job->sector.side : outcome.side;
    return e3_repair_create(&outcome, repair, job->task);
}

static e3sym_status symmetrize(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                               e3sym_blend blend, const double *side, e3sym_repair **repair,
                               e3_task *task) {
    E3_REQUIRE(task, repair, "the place for the repair");
    if ((unsigned)blend > E3SYM_BLEND_MOVE_ONLY)
        return e3_fail(task->error, E3SYM_ERROR_ARGUMENT, "the way to blend is unknown");
    symmetrizer job = {.task = task};
    E3_TRY(e3_choose_exact(&job.chosen, shape, symmetry, task));
    E3_TRY(e3_task_progress(task, "index", 0));
    E3_TRY(e3_pairer_create(&job.pairer, &job.chosen.body, job.chosen.tolerance, true, task));
    job.finite = e3_finite_part(&job.chosen.group);
    E3_TRY(e3_sector_create(&job.sector, &job.chosen, &job.pairer.query, &job.finite, side, task));
    if (!(job.places = E3_NEW(&task->scratch, vec3, job.chosen.body.count)))
        return e3_out_of_memory(task->error);
    return blend_body(&job, blend, repair);
}

e3sym_status e3sym_symmetrize(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                              e3sym_blend blend, const double *side, const e3sym_options *options,
                              e3sym_repair **repair, e3sym_error *error) {
    if (repair)
        *repair = NULL;
    E3_RUN_TASK(options, error, symmetrize(shape, symmetry, blend, side, repair, &task));
}
