/* A choice becomes a group in the body's frame. A group that is asked for by name is placed as a
 * subgroup of one that detection found, at the least tolerance that finds one. */
#include "ops/chosen.h"

#include "base/matrix.h"
#include "base/sized.h"
#include "detect/result.h"

#include <ctype.h>

static const double RESULT_SLACK = 1e-5; /* a result's elements are exact but for rounding */
static const double MATRIX_SLACK = 1e-3; /* for one that was printed with four decimals */
static const double DEFAULT_TOLERANCE = 0.01;
/* A doubtful mirror that misses by more than this is one of many, and changes with the pose. */
static const double ROUGHEST_MIRROR = 0.02;
/* A named group is looked for at tolerances that double from the default up to this. */
static const double LOOSEST_TOLERANCE = 0.16;

enum {
    ROUND_ORDER = 48,
    MOST_DIRECTIONS = 128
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

static e3_group group_of_result(const e3_body *body, const e3sym_result *result, bool overall) {
    e3_group group = e3_result_group(result, overall);
    group.center = e3_body_inward(body, group.center);
    return group;
}

/* A plane that has odds is a fragment's, whose RMS is only that of what lands. */
static bool is_usable(const e3sym_fit *fit) {
    return fit->confidence >= 0.5 ||
           (fit->rms <= ROUGHEST_MIRROR && (fit->confidence == 0 || fit->confidence >= 0.25));
}

static void choose_whole(e3_chosen *chosen, bool overall, bool or_nearest) {
    const e3sym_plane *plane = e3sym_result_plane(chosen->result, 0);
    const e3sym_near *miss = e3sym_result_near(chosen->result, 0);
    choose_group(chosen, group_of_result(&chosen->body, chosen->result, overall));
    bool trivial = e3_group_size(&chosen->group) == 1;
    if (trivial && or_nearest && plane &&
        (is_usable(&plane->fit) || chosen->body.kind == E3_BODY_DISCRETE))
        choose_group(chosen, group_of_plane(&chosen->body, plane));
    else if (trivial && or_nearest && miss)
        choose_element(chosen, &miss->element);
    for (size_t i = 0; !trivial && (plane = e3sym_result_plane(chosen->result, i)); i++) {
        e3_group mirror = group_of_plane(&chosen->body, plane);
        if (e3_group_contains(&chosen->group, &mirror, RESULT_SLACK)) {
            chosen->main = e3_group_element(&mirror, 1);
            return;
        }
    }
}

static bool has_name(const e3_group *group, int dimensions, const char *name) {
    char own[32];
    e3_group_name(group, dimensions, own);
    int i = 0;
    while (own[i] && tolower((unsigned char)name[i]) == tolower(own[i]))
        i++;
    return !own[i] && !name[i];
}

static bool find_name(const char *name, int dimensions, e3_group *group) {
    *group = e3_group_trivial();
    for (int family = E3_CN; family <= E3_KH; family++)
        for (int order = family < E3_CNV ? 1 : 2; order <= E3SYM_MAX_ORDER; order++) {
            group->family = (e3_family)family;
            group->order = family < E3_T ? order : 0;
            bool flat = family == E3_CN || family == E3_CNV || family == E3_CINFV ||
                        (family == E3_CNH && order == 1);
            if ((flat || dimensions == 3) && has_name(group, dimensions, name))
                return true;
        }
    return false;
}

/* Those along which a subgroup's axes may lie: the main axis, then the result's mirrors, which come
 * best first, then all the group's own. */
static int list_directions(const e3_group *whole, const e3sym_result *result, int order,
                           vec3 *directions) {
    e3_group finite = e3_finite_part(whole);
    if (!e3_group_size(whole))
        finite = (e3_group){E3_DNH, 2 * e3_min_int(e3_max_int(order, 1), E3SYM_MAX_ORDER / 2),
                            whole->frame, whole->center};
    int count = 0;
    if (order != 1)
        directions[count++] = whole->frame.row[2];
    for (size_t i = 0; i < 8 && e3sym_result_plane(result, i); i++)
        directions[count++] = vec3_load(e3sym_result_plane(result, i)->normal, 3);
    vec3 normals[E3_MAX_AXES];
    e3_group_axis axes[E3_MAX_AXES];
    int mirrors = e3_group_mirrors(&finite, normals), turns = e3_group_axes(&finite, axes);
    for (int i = 0; i < e3_min_int(mirrors, MOST_DIRECTIONS / 3); i++)
        directions[count++] = normals[i];
    for (int i = 0; i < e3_min_int(turns, MOST_DIRECTIONS / 3); i++)
        directions[count++] = axes[i].direction;
    directions[count++] = whole->frame.row[2];
    return count;
}

static bool place_named(const e3_body *body, const e3sym_result *result, e3_group *named) {
    for (int overall = 0; overall < 2; overall++) {
        e3_group whole = group_of_result(body, result, overall);
        vec3 directions[MOST_DIRECTIONS];
        int count = list_directions(&whole, result, named->order, directions);
        named->center = whole.center;
        for (int z = 0; z < count; z++)
            for (int x = 0; x < count; x++) {
                if (x != z && fabs(vec3_dot(directions[z], directions[x])) > RESULT_SLACK)
                    continue;
                named->frame = mat3_frame(directions[z], directions[x]);
                if (e3_group_contains(&whole, named, RESULT_SLACK))
                    return true;
            }
    }
    return false;
}

static e3sym_status choose_named(e3_chosen *chosen, const char *name, e3_task *task) {
    const e3_body *body = &chosen->body;
    E3_REQUIRE(task, name, "the symmetry's name");
    e3_group named;
    if (!find_name(name, body->shape.dimensions, &named))
        return e3_fail(task->error, E3SYM_ERROR_ARGUMENT,
                       "\"%.40s\" is not the name of a point group of %d dimensions, such as %s",
                       name, body->shape.dimensions, body->shape.dimensions == 2 ? "D3" : "C2v");
    bool placed = place_named(body, chosen->result, &named);
    e3sym_options looser = task->options;
    looser.progress = NULL;
    looser.within = 0;
    for (int doublings = 0; !placed; doublings++) {
        looser.tolerance = ldexp(DEFAULT_TOLERANCE, doublings);
        if (looser.tolerance > LOOSEST_TOLERANCE)
            return e3_fail(task->error, E3SYM_ERROR_NO_SYMMETRY,
                           "the shape is not within %g%% of having the group %s",
                           100 * LOOSEST_TOLERANCE, name);
        e3sym_result *result;
        E3_TRY(e3_task_progress(task, "detect", 0));
        E3_TRY(e3sym_detect_shape(&body->shape, &looser, &result, task->error));
        placed = place_named(body, result, &named);
        e3sym_result_free(result);
    }
    choose_group(chosen, named);
    return E3SYM_OK;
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

static double tolerance_of(const e3_chosen *chosen, const e3sym_options *options) {
    const e3sym_summary *summary = chosen->result ? e3sym_result_summary(chosen->result) : NULL;
    double diameter = summary ? summary->cloud.diameter / chosen->body.size : 1;
    if (options->within > 0)
        return options->within / chosen->body.size;
    return diameter * (options->tolerance > 0 ? options->tolerance
                       : summary              ? summary->tolerance
                                              : DEFAULT_TOLERANCE);
}

/* Copies of a fragment by all of its object's group would be many times the shape, so where nothing
 * holds, that gets its best plane. */
static bool prefers_what_holds(const e3sym_result *result) {
    const e3sym_exception *listed;
    bool missing = false;
    for (size_t i = 0; (listed = e3sym_result_exception(result, i)); i++)
        missing |= listed->kind == E3SYM_EXCEPTION_MISSING;
    return e3sym_result_summary(result)->order != 1 ||
           (missing && e3sym_result_overall(result)->order != 2 && e3sym_result_plane(result, 0));
}

static e3sym_status choose(e3_chosen *chosen, const e3sym_shape *shape,
                           const e3sym_symmetry *symmetry, bool exact, e3_task *task) {
    e3sym_symmetry asked = defaults;
    E3_TRY(e3_sized_read(symmetry, &asked, sizeof asked, "e3sym_symmetry", task->error));
    if ((unsigned)asked.choice > E3SYM_CHOOSE_NAMED)
        return e3_fail(task->error, E3SYM_ERROR_ARGUMENT, "the symmetry's choice is unknown");
    E3_REQUIRE(task, asked.result || asked.choice == E3SYM_CHOOSE_MATRIX, "the symmetry's result");
    *chosen = (e3_chosen){.group = e3_group_trivial(),
                          .main = {mat3_identity(), {0, 0, 0}},
                          .closed = true,
                          .result = asked.result};
    E3_TRY(e3_body_create(&chosen->body, shape, asked.result, task));
    chosen->tolerance = tolerance_of(chosen, &task->options);
    switch (asked.choice) {
    case E3SYM_CHOOSE_MATRIX:
        return choose_matrix(chosen, asked.matrix, task);
    case E3SYM_CHOOSE_NAMED:
        return choose_named(chosen, asked.name, task);
    case E3SYM_CHOOSE_BEST:
        choose_whole(chosen, !exact || !prefers_what_holds(asked.result), true);
        chosen->doubt = 1 - e3sym_result_overall(asked.result)->confidence;
        return E3SYM_OK;
    case E3SYM_CHOOSE_GROUP:
    case E3SYM_CHOOSE_OVERALL:
        choose_whole(chosen, asked.choice == E3SYM_CHOOSE_OVERALL, false);
        return E3SYM_OK;
    default:
        return choose_listed(chosen, &asked, task);
    }
}

static e3sym_status require_some(const e3_chosen *chosen, e3_task *task) {
    if (e3_group_size(&chosen->group) != 1 || !chosen->closed)
        return E3SYM_OK;
    return e3_fail(task->error, E3SYM_ERROR_NO_SYMMETRY,
                   "the shape has no symmetry to work with; a larger tolerance may find one");
}

e3sym_status e3_choose(e3_chosen *chosen, const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                       bool allow_none, e3_task *task) {
    E3_TRY(choose(chosen, shape, symmetry, false, task));
    return allow_none ? E3SYM_OK : require_some(chosen, task);
}

e3sym_status e3_choose_exact(e3_chosen *chosen, const e3sym_shape *shape,
                             const e3sym_symmetry *symmetry, e3_task *task) {
    E3_TRY(choose(chosen, shape, symmetry, true, task));
    E3_TRY(e3_require_closed(chosen, task));
    return require_some(chosen, task);
}

bool e3_is_excepted(const e3_chosen *chosen, e3sym_exception_kind kind, vec3 point) {
    const e3sym_exception *listed;
    vec3 place = e3_body_outward(&chosen->body, point);
    for (size_t i = 0; chosen->result && (listed = e3sym_result_exception(chosen->result, i)); i++)
        if (listed->kind == kind &&
            vec3_distance(vec3_load(listed->center, 3), place) <= listed->radius)
            return true;
    return false;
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
