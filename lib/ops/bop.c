/* An object's entry in the BOP benchmark's models_info.json (Hodan et al., 2020). */
#include "base/matrix.h"
#include "e3sym.h"
#include "ops/lookalike.h"

#include <stdio.h>
#include <stdlib.h>

static const double DEFAULT_DEPTH = 0.01;   /* a share of the diameter */
static const double BORDERLINE_RATIO = 1.2; /* to the limit, either way */

typedef struct {
    e3sym_bop public;
    double continuous[3][6];
    double discrete[][16];
} storage;

void e3sym_bop_free(e3sym_bop *bop) {
    free(bop);
}

static void measure_box(const e3_body *body, e3sym_bop *bop) {
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (int i = 0; i < body->count; i++) {
            double value = e3_shape_coordinate(&body->shape, body->sources[i], axis);
            low = e3_min(low, value);
            high = e3_max(high, value);
        }
        bop->low[axis] = low;
        bop->extent[axis] = high - low;
    }
}

static void add_discrete(storage *made, mat3 turn, vec3 center) {
    e3_isometry move = e3_isometry_about(turn, center);
    e3_matrix_store(&move, 3, made->discrete[made->public.discrete_count++]);
}

static void add_continuous(storage *made, vec3 axis, vec3 center) {
    double *numbers = made->continuous[made->public.continuous_count++];
    vec3_store(axis, 3, numbers);
    vec3_store(center, 3, numbers + 3);
}

static void list_rotations(storage *made, const e3_group *group, vec3 center) {
    const vec3 *axes = group->frame.row;
    int size = e3_group_size(group);
    for (int i = 1; i < size; i++)
        add_discrete(made, e3_group_element(group, i).linear, center);
    if (size) {
        e3_group_name(group, 3, made->public.group);
        return;
    }
    for (int axis = 2; axis >= (group->family == E3_KH ? 0 : 2); axis--)
        add_continuous(made, axes[axis], center);
    if (group->family == E3_DINFH)
        add_discrete(made, mat3_rotation(axes[0], E3_PI), center);
    snprintf(made->public.group, sizeof made->public.group, "%s",
             group->family == E3_KH      ? "K"
             : group->family == E3_DINFH ? "Dinf"
                                         : "Cinf");
}

static e3sym_status label(const e3sym_shape *shape, e3sym_bop **bop, e3_task *task) {
    E3_REQUIRE(task, bop, "the place for the labels");
    e3_body body;
    task->options.kind = E3SYM_KIND_SURFACE;
    E3_TRY(e3_body_create(&body, shape, NULL, task));
    if (body.kind != E3_BODY_MESH || body.shape.dimensions != 3)
        return e3_fail(task->error, E3SYM_ERROR_SHAPE,
                       "only a 3D mesh has a visible surface to label");
    double diameter, depth = task->options.tolerance > 0 ? task->options.tolerance : DEFAULT_DEPTH;
    e3sym_options quiet = task->options;
    quiet.progress = NULL;
    E3_TRY(e3sym_diameter(shape, &quiet, &diameter, task->error));
    e3_lookalikes found;
    E3_TRY(e3_find_lookalikes(&body, depth * diameter / body.size, &found, task));

    storage *made =
        malloc(sizeof *made + (size_t)(e3_group_size(&found.group) + 1) * sizeof *made->discrete);
    if (!made)
        return e3_out_of_memory(task->error);
    made->public = (e3sym_bop){.diameter = diameter,
                               .discrete = made->discrete[0],
                               .continuous = made->continuous[0],
                               .accepted = found.accepted,
                               .refused = found.refused,
                               .limit = E3_CHANGE_LIMIT,
                               .borderline = found.accepted * BORDERLINE_RATIO > E3_CHANGE_LIMIT ||
                                             found.refused < E3_CHANGE_LIMIT * BORDERLINE_RATIO};
    measure_box(&body, &made->public);
    list_rotations(made, &found.group,
                   e3_body_outward(&body, e3_group_nearest_center(&found.group)));
    *bop = &made->public;
    return E3SYM_OK;
}

e3sym_status e3sym_bop_create(const e3sym_shape *shape, const e3sym_options *options,
                              e3sym_bop **bop, e3sym_error *error) {
    if (bop)
        *bop = NULL;
    E3_RUN_TASK(options, error, label(shape, bop, &task));
}
