#include "ops/chosen.h"

#include "base/matrix.h"
#include "base/sized.h"

static const double RESULT_SLACK = 1e-5; /* a result's elements are exact but for rounding */
static const double MATRIX_SLACK = 1e-3; /* for one that was printed with four decimals */
static const double DEFAULT_TOLERANCE = 0.01;

enum {
    ROUND_ORDER = 48
};

static const e3sym_symmetry defaults = {.size = sizeof defaults};

void e3sym_symmetry_init(e3sym_symmetry *symmetry, size_t size) {
    e3_sized_init(symmetry, size, &defaults, sizeof defaults);
}

static vec3 own_point(const e3_body *body, const double *point) {
    return e3_body_inward(body, vec3_load(point, body->shape.dimensions));
}

static vec3 axis_direction(const e3_body *body, const double *direction) {
    return body->shape.dimensions == 2 ? (vec3){0, 0, 1} : vec3_load(direction, 3);
}

static e3_isometry own_element(const e3_body *body, const e3sym_element *element) {
    return e3_isometry_about(e3_matrix_load(element->matrix, body->shape.dimensions).linear,
                             own_point(body, element->point));
}

static void choose_group(e3_chosen *chosen, e3_group group) {
    int order;
    chosen->group = group;
    if (e3_group_size(&group) != 1)
        chosen->main = e3_group_main_element(&group, &order);
}

static void choose_move(e3_chosen *chosen, e3_isometry move) {
    chosen->main = move;
    /* The tight slack goes first, since the loose one takes a 99-fold turn for a 98-fold one. */
    chosen->closed = e3_group_of_isometry(&move, RESULT_SLACK, &chosen->group) ||
                     e3_group_of_isometry(&move, MATRIX_SLACK, &chosen->group);
    if (!chosen->closed)
        chosen->group = e3_group_trivial();
}

static e3_group group_of_plane(const e3_body *body, const e3sym_plane *plane) {
    vec3 normal = vec3_load(plane->normal, body->shape.dimensions);
    double offset = (vec3_dot(normal, body->center) + plane->offset) / body->size;
    return e3_group_of_mirror(normal, vec3_scale(normal, -offset));
}

static e3_group group_of_axis(const e3_body *body, const e3sym_axis *axis) {
    return e3_group_of_rotation(axis_direction(body, axis->direction), own_point(body, axis->point),
                                axis->order);
}

static void choose_element(e3_chosen *chosen, const e3sym_element *element) {
    const e3_body *body = &chosen->body;
    if (element->order)
        choose_move(chosen, own_element(body, element));
    else
        choose_group(chosen, e3_group_of_rotation(axis_direction(body, element->direction),
                                                  own_point(body, element->point), 0));
}

static e3_group group_of_result(const e3_body *body, const e3sym_result *result) {
    const e3sym_summary *summary = e3sym_result_summary(result);
    const e3sym_axis *axis = e3sym_result_axis(result, 0);
    if (!strcmp(summary->group, "Kh"))
        return (e3_group){E3_KH, 0, mat3_identity(), own_point(body, summary->center)};
    e3_group group = axis && axis->fit.holds ? group_of_axis(body, axis) : e3_group_trivial();
    for (size_t i = 1; i < summary->element_count; i++) {
        if (summary->order && (size_t)e3_group_size(&group) == summary->order)
            break;
        e3_isometry move = own_element(body, e3sym_result_element(result, i));
        e3_group cyclic, joined;
        if (e3_group_of_isometry(&move, RESULT_SLACK, &cyclic) &&
            e3_group_join(&group, &cyclic, RESULT_SLACK, &joined))
            group = joined;
    }
    return group;
}

static void choose_whole(e3_chosen *chosen, const e3sym_result *result, bool or_nearest) {
    const e3sym_plane *plane = e3sym_result_plane(result, 0);
    const e3sym_near *miss = e3sym_result_near(result, 0);
    choose_group(chosen, group_of_result(&chosen->body, result));
    bool trivial = e3_group_size(&chosen->group) == 1;
    if (plane && (plane->fit.holds || (trivial && or_nearest))) {
        e3_group mirror = group_of_plane(&chosen->body, plane);
        chosen->main = e3_group_element(&mirror, 1);
        chosen->group = trivial ? mirror : chosen->group;
    } else if (miss && trivial && or_nearest) {
        choose_element(chosen, &miss->element);
    }
}

static e3sym_status choose_listed(e3_chosen *chosen, const e3sym_symmetry *asked, e3_task *task) {
    const e3sym_summary *summary = e3sym_result_summary(asked->result);
    const struct {
        const char *name;
        size_t count;
    } lists[] = {{"planes", summary->plane_count},
                 {"axes", summary->axis_count},
                 {"elements", summary->element_count},
                 {"near misses", summary->near_count}};
    size_t index = asked->index, list = (size_t)asked->choice - E3SYM_CHOOSE_PLANE;
    if (index >= lists[list].count)
        return e3_fail(task->error, E3SYM_ERROR_NO_SYMMETRY,
                       "the chosen symmetry is not among the shape's %zu %s", lists[list].count,
                       lists[list].name);
    if (asked->choice == E3SYM_CHOOSE_PLANE)
        choose_group(chosen,
                     group_of_plane(&chosen->body, e3sym_result_plane(asked->result, index)));
    else if (asked->choice == E3SYM_CHOOSE_AXIS)
        choose_group(chosen, group_of_axis(&chosen->body, e3sym_result_axis(asked->result, index)));
    else if (asked->choice == E3SYM_CHOOSE_NEAR)
        choose_element(chosen, &e3sym_result_near(asked->result, index)->element);
    else if (index > 0)
        choose_element(chosen, e3sym_result_element(asked->result, index));
    return E3SYM_OK;
}

static e3sym_status choose_matrix(e3_chosen *chosen, const double *matrix, e3_task *task) {
    const e3_body *body = &chosen->body;
    E3_REQUIRE(task, matrix, "the symmetry's matrix");
    E3_TRY(e3_matrix_require_isometry(matrix, body->shape.dimensions, task->error));
    e3_isometry move = e3_matrix_load(matrix, body->shape.dimensions);
    move.shift = e3_body_inward(body, e3_move(&move, body->center));
    if (!(vec3_length(move.shift) < 1e6))
        return e3_fail(task->error, E3SYM_ERROR_NO_SYMMETRY, "the matrix moves the shape far away");
    choose_move(chosen, move);
    return E3SYM_OK;
}

e3sym_status e3_choose(e3_chosen *chosen, const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                       bool allow_none, e3_task *task) {
    e3sym_symmetry asked = defaults;
    E3_TRY(e3_sized_read(symmetry, &asked, sizeof asked, "e3sym_symmetry", task->error));
    if ((unsigned)asked.choice > E3SYM_CHOOSE_MATRIX)
        return e3_fail(task->error, E3SYM_ERROR_ARGUMENT, "the symmetry's choice is unknown");
    E3_REQUIRE(task, asked.result || asked.choice == E3SYM_CHOOSE_MATRIX, "the symmetry's result");
    *chosen = (e3_chosen){.group = e3_group_trivial(),
                          .main = {mat3_identity(), {0, 0, 0}},
                          .closed = true,
                          .tolerance = DEFAULT_TOLERANCE};
    E3_TRY(e3_body_create(&chosen->body, shape, asked.result, task));
    if (asked.result) {
        const e3sym_summary *summary = e3sym_result_summary(asked.result);
        double share = task->options.tolerance > 0 ? task->options.tolerance : summary->tolerance;
        chosen->tolerance = share * summary->cloud.diameter / chosen->body.size;
    } else if (task->options.tolerance > 0) {
        chosen->tolerance = task->options.tolerance;
    }
    if (asked.choice == E3SYM_CHOOSE_MATRIX)
        return choose_matrix(chosen, asked.matrix, task);
    if (asked.choice > E3SYM_CHOOSE_GROUP)
        E3_TRY(choose_listed(chosen, &asked, task));
    else
        choose_whole(chosen, asked.result, asked.choice == E3SYM_CHOOSE_BEST);
    if (e3_group_size(&chosen->group) == 1 && !allow_none)
        return e3_fail(task->error, E3SYM_ERROR_NO_SYMMETRY,
                       "the shape has no symmetry to work with; a larger tolerance may find one");
    return E3SYM_OK;
}

e3sym_status e3_require_closed(const e3_chosen *chosen, e3_task *task) {
    if (chosen->closed)
        return E3SYM_OK;
    return e3_fail(task->error, E3SYM_ERROR_NO_SYMMETRY,
                   "the matrix is neither a mirror nor a turn by a whole fraction of a circle");
}

e3_group e3_finite_part(const e3_group *group) {
    e3_group part = *group;
    if (group->family == E3_KH) {
        part.family = E3_IH;
    } else if (!e3_group_size(group)) {
        part.family = group->family == E3_CINFV ? E3_CNV : E3_DNH;
        part.order = ROUND_ORDER;
    }
    return part;
}

int e3_chosen_copies(const e3_chosen *chosen, int most, e3_isometry *copies) {
    int size = e3_group_size(&chosen->group);
    if (!chosen->closed) {
        copies[0] = chosen->main;
        return 1;
    }
    if (!size && chosen->group.family != E3_KH) {
        /* Even steps round the axis, so that a mean over them has no bias. */
        vec3 axis = chosen->group.frame.row[2];
        for (int i = 1; i <= most; i++) {
            mat3 turn = mat3_rotation(axis, 2 * E3_PI * i / (most + 1));
            bool flip = chosen->group.family == E3_DINFH && i % 2;
            copies[i - 1] = e3_isometry_about(flip ? mat3_multiply(turn, mat3_mirror(axis)) : turn,
                                              chosen->group.center);
        }
        return most;
    }
    if (!size || size - 1 > most)
        return e3_group_witnesses(&chosen->group, most, copies);
    for (int i = 1; i < size; i++)
        copies[i - 1] = e3_group_element(&chosen->group, i);
    return size - 1;
}
