/* Detection on the visible points proposes axes, and so do their principal axes. Each is judged by
 * the share of the visible points that its turns take off the mesh. */
#include "ops/lookalike.h"

#include "base/eigen3.h"
#include "base/matrix.h"
#include "base/parallel.h"
#include "index/triangle_tree.h"
#include "ops/visible.h"

enum {
    CLOUD_POINTS = 20000,
    PROBES = 64 * E3_BLOCK_SIZE,
    ROUGH_PROBES = 4 * E3_BLOCK_SIZE,
    FEWEST_POINTS = 64,
    WITNESSES = 6,
    MOST_AXES = 16,
    HIGHEST_GUESS = 8, /* higher orders are tried only where detection finds them */
    MOST_CANDIDATES = MOST_AXES * (HIGHEST_GUESS + 1)
};

/* A part that lands this many depths from the mesh, as a mug's handle does, is no small detail. */
static const double FAR_DEPTHS = 8, FAR_LIMIT = 0.03;

static const double SAME_AXIS = 0.06; /* radians, and shares of the size */

typedef struct {
    e3_group group;
    double change;
} candidate;

typedef struct {
    e3_task *task;
    e3sym_options options;
    double depth;
    vec3f *points;
    int point_count;
    e3_triangle_tree *mesh;
    e3sym_cloud *cloud;
    int axis_count, candidate_count;
    candidate candidates[MOST_CANDIDATES];
} search;

static double change_by_move(const search *s, const e3_isometry *move, int probes) {
    int count = e3_min_int(s->point_count, probes), changed = 0, far = 0;
#pragma omp parallel for reduction(+ : changed, far) num_threads(s->task->threads)
    for (int first = 0; first < count; first += E3_BLOCK_SIZE) {
        int size = e3_min_int(E3_BLOCK_SIZE, count - first);
        vec3f queries[E3_BLOCK_SIZE] = {0};
        e3_foot feet[E3_BLOCK_SIZE];
        for (int i = 0; i < size; i++)
            queries[i] = vec3_narrow(e3_move(move, vec3_widen(s->points[first + i])));
        e3_triangle_tree_nearest(s->mesh, queries, size, (float)(FAR_DEPTHS * s->depth),
                                 (float)s->depth, feet);
        for (int i = 0; i < size; i++) {
            changed += feet[i].squared_distance > e3_square(s->depth);
            far += feet[i].triangle < 0;
        }
    }
    return e3_min(e3_max(changed, far * E3_CHANGE_LIMIT / FAR_LIMIT) / count, 1);
}

/* That of its worst witness. It stops early at one that is far past the limit. */
static double change_by_group(const search *s, const e3_group *group) {
    e3_isometry moves[WITNESSES];
    int count = e3_group_witnesses(group, WITNESSES, moves);
    double worst = 0;
    for (int i = 0; i < count && worst < 2 * E3_CHANGE_LIMIT; i++)
        if (mat3_determinant(moves[i].linear) > 0) {
            double rough = change_by_move(s, &moves[i], ROUGH_PROBES);
            bool close = fabs(rough - E3_CHANGE_LIMIT) < E3_CHANGE_LIMIT / 2;
            worst = e3_max(worst, close ? change_by_move(s, &moves[i], PROBES) : rough);
        }
    return worst;
}

static void add_candidate(search *s, vec3 direction, vec3 point, int order) {
    e3_group group = e3_group_of_rotation(direction, point, order);
    s->candidates[s->candidate_count++] = (candidate){group, change_by_group(s, &group)};
}

/* Fits the axis as one of this order, and tries it with every low order too. */
static e3sym_status try_axis(search *s, vec3 direction, vec3 point, int order) {
    if (s->axis_count++ >= MOST_AXES)
        return E3SYM_OK;
    double guess[16], fitted[16];
    e3_isometry turn =
        e3_isometry_about(mat3_rotation(direction, order % 2 ? 2 * E3_PI / order : E3_PI), point);
    e3_matrix_store(&turn, 3, guess);
    E3_TRY(e3sym_check(s->cloud, guess, &s->options, fitted, &(e3sym_fit){0}, s->task->error));
    e3_group group;
    turn = e3_matrix_load(fitted, 3);
    if (!e3_group_of_isometry(&turn, 1e-4, &group))
        return E3SYM_OK;
    for (int n = 0; n <= HIGHEST_GUESS; n++)
        if (n != 1 || order > HIGHEST_GUESS)
            add_candidate(s, group.frame.row[2], group.center, n == 1 ? order : n);
    return e3_task_progress(s->task, "compare", 0.4 + 0.5 * s->axis_count / MOST_AXES);
}

static e3sym_status try_principal_axes(search *s) {
    vec3 mean = {0, 0, 0};
    mat3 scatter = {0};
    for (int i = 0; i < s->point_count; i++)
        mean = vec3_step(mean, 1.0 / s->point_count, vec3_widen(s->points[i]));
    for (int i = 0; i < s->point_count; i++) {
        vec3 offset = vec3_sub(vec3_widen(s->points[i]), mean);
        scatter = mat3_add_outer(scatter, offset, offset);
    }
    mat3 axes = e3_eigen3_of(scatter).vectors;
    for (int i = 0; i < 3; i++)
        E3_TRY(try_axis(s, axes.row[i], mean, 2));
    return E3SYM_OK;
}

static e3sym_status try_detected_axes(search *s, const e3sym_result *result) {
    const e3sym_summary *summary = e3sym_result_summary(result);
    for (size_t i = 0; i < summary->axis_count && i < MOST_AXES / 2; i++) {
        const e3sym_axis *axis = e3sym_result_axis(
            result, i * summary->axis_count / e3_min_int((int)summary->axis_count, MOST_AXES / 2));
        E3_TRY(try_axis(s, vec3_load(axis->direction, 3), vec3_load(axis->point, 3), axis->order));
    }
    for (size_t i = 0; i < summary->near_count; i++) {
        const e3sym_element *miss = &e3sym_result_near(result, i)->element;
        if (miss->operation == E3SYM_ROTATION)
            E3_TRY(
                try_axis(s, vec3_load(miss->direction, 3), vec3_load(miss->point, 3), miss->order));
    }
    return E3SYM_OK;
}

static e3sym_status propose(search *s) {
    e3sym_shape shape;
    e3sym_shape_init(&shape, sizeof shape);
    shape.points = s->points;
    shape.scalar = E3SYM_FLOAT32;
    shape.point_count = (size_t)e3_min_int(s->point_count, CLOUD_POINTS);
    e3sym_result *result = NULL;
    e3sym_status status = e3sym_cloud_create(&shape, &s->options, &s->cloud, s->task->error);
    if (status == E3SYM_OK)
        status = e3sym_detect(s->cloud, NULL, &s->options, &result, s->task->error);
    if (status == E3SYM_OK)
        status = try_principal_axes(s);
    if (status == E3SYM_OK)
        status = try_detected_axes(s, result);
    e3sym_result_free(result);
    e3sym_cloud_free(s->cloud);
    return status;
}

/* Of those within the limit, continuous axes come first, then high orders, then exact ones. */
static double priority_of(const candidate *c) {
    int size = e3_group_size(&c->group);
    return (c->change > E3_CHANGE_LIMIT ? 0 : size ? size : E3_MAX_ELEMENTS) - c->change;
}

static candidate take_best(search *s) {
    int best = 0;
    for (int i = 1; i < s->candidate_count; i++)
        best = priority_of(&s->candidates[i]) > priority_of(&s->candidates[best]) ? i : best;
    candidate taken = s->candidates[best];
    s->candidates[best] = s->candidates[--s->candidate_count];
    return taken;
}

static e3_lookalikes grow(search *s) {
    e3_lookalikes found = {e3_group_trivial(), 0, 1};
    while (s->candidate_count) {
        candidate next = take_best(s);
        e3_group joined = next.group;
        if (e3_group_contains(&found.group, &next.group, SAME_AXIS))
            continue;
        if (next.change <= E3_CHANGE_LIMIT) {
            if (!e3_group_join(&found.group, &next.group, SAME_AXIS, &joined))
                continue;
            next.change = e3_max(next.change, change_by_group(s, &joined));
        }
        if (next.change <= E3_CHANGE_LIMIT) {
            found.group = joined;
            found.accepted = e3_max(found.accepted, next.change);
        } else {
            found.refused = e3_min(found.refused, next.change);
        }
    }
    return found;
}

e3sym_status e3_find_lookalikes(const e3_body *body, double depth, e3_lookalikes *found,
                                e3_task *task) {
    search *s = E3_ZEROED(&task->scratch, search, 1);
    if (!s)
        return e3_out_of_memory(task->error);
    s->task = task;
    s->depth = depth;
    e3sym_options_init(&s->options, sizeof s->options);
    s->options.threads = task->threads;
    s->options.kind = E3SYM_KIND_SURFACE;
    s->options.tolerance = e3_min(4 * depth, 1);
    E3_TRY(e3_task_progress(task, "look", 0.1));
    E3_TRY(e3_visible_points(body, &s->points, &s->point_count, task));
    if (s->point_count < FEWEST_POINTS)
        return e3_fail(task->error, E3SYM_ERROR_SHAPE, "the mesh is too thin to be seen");
    E3_TRY(e3_triangle_tree_build(&s->mesh, body->points, body->triangles[0], body->triangle_count,
                                  &task->scratch, task));
    E3_TRY(e3_task_progress(task, "detect", 0.3));
    E3_TRY(propose(s));
    *found = grow(s);
    return E3SYM_OK;
}
