/* The overall symmetry of a mask: the cells of a grid that lie inside a shape.
 *
 * Point to point, a mask has at most the symmetry of its grid. The shape's own is that of the faces
 * between its cells and the empty ones, which are detected as a scan. */
#include "detect/points.h"
#include "detect/result.h"

enum {
    LEAST_CELLS = 129, /* fewer may be the corners of a polyhedron */
    NEIGHBOURS = 48,
    GRID_PROBES = 64
};

/* The shortest steps from the innermost point that span the space. */
static bool find_steps(const e3_point_set *set, vec3 *steps) {
    e3_neighbour near[NEIGHBOURS];
    int middle = set->count - 1, found = 0;
    vec3 spanned[3];
    int count = e3_kdtree_k_nearest(&set->tree, e3_point_shadow(set, e3_point_at(set, middle)),
                                    NEIGHBOURS, 1, near);
    for (int i = 1; i < count && found < set->dimensions; i++) {
        vec3 step = vec3_sub(e3_point_vec3(set, near[i].index), e3_point_vec3(set, middle));
        vec3 rest = step;
        for (int k = 0; k < found; k++)
            rest = vec3_across(rest, spanned[k]);
        if (vec3_length(rest) > 0.75 * vec3_length(step)) {
            spanned[found] = vec3_unit(rest);
            steps[found++] = step;
        }
    }
    return found == set->dimensions;
}

/* Each step has two sides. Gives whether the cell there is empty, and the face towards it. */
static bool is_open(const e3_point_set *set, const vec3 *steps, int cell, int side, vec3 *face) {
    vec3 step = vec3_scale(steps[side / 2], side % 2 ? -1 : 1);
    vec3 next = vec3_add(e3_point_vec3(set, cell), step);
    *face = vec3_step(next, -0.5, step);
    return e3_points_nearest(set, (double[]){next.x, next.y, next.z}, -1, set->spacing / 16).index <
           0;
}

static void take_overall(const e3sym_result *result, e3_findings *findings) {
    const e3sym_overall *overall = e3sym_result_overall(result);
    e3_group found = e3_result_group(result, true), joined;
    if (e3_group_contains(&findings->group, &found, 0.035) ||
        !e3_group_join(&findings->group, &found, 0.035, &joined))
        return;
    findings->overall = joined;
    findings->confidence = overall->confidence;
    findings->asymmetry = overall->asymmetry;
    if (e3sym_result_plane(result, 0))
        findings->asymmetry = e3_max(findings->asymmetry, e3sym_result_plane(result, 0)->fit.rms);
    for (size_t i = 0; i < overall->exception_count; i++) {
        const e3sym_exception *e = e3sym_result_exception(result, i);
        e3_findings_add_exception(findings, (e3_exception){e->kind, vec3_load(e->center, 3),
                                                           e->radius, e->share, e->depth});
    }
}

e3sym_status e3_find_mask_overall(const e3_search *search, e3_findings *findings, bool *is_mask) {
    const e3_point_set *set = search->cloud->points;
    e3_task *task = search->task;
    int sides = 2 * set->dimensions, open = 0;
    vec3 steps[3], face;
    if (set->count < LEAST_CELLS || e3_points_are_labelled(set) || !find_steps(set, steps))
        return E3SYM_OK;
    for (int i = 0; i < GRID_PROBES * sides; i++)
        open += is_open(set, steps, e3_points_probe(set, i / sides, GRID_PROBES), i % sides, &face);
    /* A honeycomb lacks half of its neighbours. */
    *is_mask = 3 * open < GRID_PROBES * sides;
    if (!*is_mask)
        return E3SYM_OK;
    E3_ARRAY(vec3) faces = {0};
    for (int cell = 0; cell < set->count; cell++)
        for (int side = 0; side < sides; side++)
            if (is_open(set, steps, cell, side, &face) && !E3_PUSH(&faces, &task->scratch, face))
                return e3_out_of_memory(task->error);
    e3sym_shape shape;
    e3sym_shape_init(&shape, sizeof shape);
    shape.points = faces.items;
    shape.point_count = faces.count;
    shape.point_stride = sizeof face;
    shape.dimensions = set->dimensions;
    e3sym_options options;
    e3sym_options_init(&options, sizeof options);
    options.kind = E3SYM_KIND_SURFACE;
    options.threads = task->threads;
    /* A face lies within half a step of the true surface, and the two errors seldom add in full. */
    options.within = 0.6 * vec3_length(steps[set->dimensions - 1]);
    e3sym_result *result;
    E3_TRY(e3sym_detect_shape(&shape, &options, &result, task->error));
    take_overall(result, findings);
    e3sym_result_free(result);
    return E3SYM_OK;
}
