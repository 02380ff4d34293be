/* Whether one group lies in another, and the smallest that holds two.
 *
 * A join tries each pose that the two groups' axes allow, with each family that could have it, and
 * keeps the smallest group that holds the generators of both. */
#include "group/structure.h"

#include <limits.h>

/* The slack of the group that stays where it is. */
static const double exact = 1e-7;

/* A generator, and the sine of the angle by which its axis may be off. */
typedef struct {
    e3_turn turn;
    double sine;
} demand;

typedef struct {
    int count;
    demand items[2 * E3_MAX_GENERATORS];
} demands;

static void demand_group(demands *list, const e3_group *group, double slack) {
    e3_turn generators[E3_MAX_GENERATORS];
    int count = e3_group_generators(group, generators);
    double sine = sin(e3_clamp(slack, exact, E3_PI / 4));
    for (int i = 0; i < count; i++)
        list->items[list->count++] = (demand){generators[i], sine};
}

static bool is_along(vec3 a, vec3 b, double sine) {
    vec3 cross = vec3_cross(a, b);
    return vec3_dot(cross, cross) <= sine * sine;
}

static bool axis_has(const e3_structure *structure, e3_turn axis, e3_turn turn) {
    if (axis.fold && (turn.fold == 0 || axis.fold % turn.fold))
        return false;
    bool odd_power = axis.fold && axis.fold / turn.fold % 2;
    return structure->centric || turn.sign == (odd_power ? axis.sign : 1);
}

/* The two-fold axes of a dihedral group. If signs alternate, only every other one will do. */
static bool equator_has(const e3_structure *structure, e3_turn turn, double sine) {
    vec3 u = turn.direction;
    bool alternate = structure->z_sign < 0;
    bool first_fits = structure->centric || turn.sign == structure->x_sign;
    if (turn.fold != 2 || fabs(u.z) > sine || !(first_fits || alternate))
        return false;
    if (structure->fold == 0)
        return true;
    double step = E3_PI / structure->fold, period = alternate ? 2 * step : step;
    double azimuth = atan2(u.y, u.x) - (first_fits ? 0 : step);
    double off = sin(azimuth - period * rint(azimuth / period));
    return u.z * u.z + (1 - u.z * u.z) * off * off <= sine * sine;
}

/* `turn` is in the group's own frame. */
static bool structure_has(const e3_structure *structure, e3_turn turn, double sine) {
    if (turn.fold == 1 || structure->rotations == E3_SPHERICAL)
        return structure->centric;
    bool dihedral = structure->rotations == E3_DIHEDRAL;
    int count = dihedral ? 1 : e3_structure_axis_count(structure);
    for (int i = 0; i < count; i++) {
        e3_turn axis = e3_structure_axis(structure, i);
        if (is_along(axis.direction, turn.direction, sine) && axis_has(structure, axis, turn))
            return true;
    }
    return dihedral && equator_has(structure, turn, sine);
}

static bool meets(const e3_group *group, const demands *list) {
    e3_structure structure = e3_structure_of(group->family, group->order);
    for (int i = list->count - 1; i >= 0; i--) {
        e3_turn turn = list->items[i].turn;
        turn.direction = mat3_apply(group->frame, turn.direction);
        if (!structure_has(&structure, turn, list->items[i].sine))
            return false;
    }
    return true;
}

/* From `point` to the nearest point that the group leaves in place. */
static vec3 way_to_center(const e3_group *group, vec3 point) {
    vec3 way = vec3_sub(group->center, point);
    return vec3_sub(way, mat3_apply(e3_group_freedom(group), way));
}

static bool shares_center(const e3_group *whole, const e3_group *part, double slack) {
    return vec3_length(way_to_center(part, e3_group_nearest_center(whole))) <= e3_max(slack, exact);
}

bool e3_group_contains(const e3_group *whole, const e3_group *part, double slack) {
    int size = e3_group_size(whole), part_size = e3_group_size(part);
    if (size && (part_size == 0 || size % part_size))
        return false;
    demands list = {0};
    demand_group(&list, part, slack);
    return meets(whole, &list) && shares_center(whole, part, slack);
}

typedef struct {
    demands demands;
    e3_group best;
    int best_rank; /* INT_MAX while there is none */
} contest;

static int rank_of(const e3_group *group) {
    int size = e3_group_size(group);
    return size ? size : E3_MAX_ELEMENTS + (int)group->family;
}

static void enter(contest *c, e3_family family, int order, mat3 frame) {
    e3_group group = {family, order, frame, {0, 0, 0}};
    int rank = rank_of(&group);
    if (rank < c->best_rank && meets(&group, &c->demands)) {
        c->best = group;
        c->best_rank = rank;
    }
}

/* Every axial family whose z has this fold. `x_sign` is that of the two-fold generator along the
 * frame's x, or 0 if there is none. Where signs alternate, a family's own x is a proper axis, so a
 * mirror's normal is the next one. */
static void enter_fold(contest *c, int fold, int x_sign, mat3 frame) {
    bool dihedral = x_sign != 0;
    int first = dihedral ? E3_CNV : E3_CN, last = dihedral ? E3_DND : E3_S2N;
    for (int family = first; family <= last; family++)
        for (int halved = 0; halved <= 1; halved++) {
            int order = fold >> halved;
            if (order < 1 + dihedral || order > E3SYM_MAX_ORDER ||
                e3_structure_of((e3_family)family, order).fold != fold)
                continue;
            double spin = halved && x_sign < 0 ? E3_PI / fold : 0;
            enter(c, (e3_family)family, order,
                  mat3_multiply(mat3_rotation((vec3){0, 0, 1}, spin), frame));
        }
}

static int common_multiple(int a, int b) {
    int multiple = b ? a : 0;
    while (multiple && multiple % b && multiple <= 2 * E3SYM_MAX_ORDER)
        multiple += a;
    return multiple;
}

static bool divides_azimuths(int fold, const double *azimuths, const double *slacks, int count) {
    for (int i = 1; i < count; i++) {
        double steps = azimuths[i] * fold / E3_PI;
        if (fabs(steps - rint(steps)) * E3_PI > slacks[i] * fold)
            return false;
    }
    return true;
}

/* Each generator must lie along `z`, or be a two-fold axis across it. */
static void enter_axial(contest *c, vec3 z) {
    double azimuths[2 * E3_MAX_GENERATORS], slacks[2 * E3_MAX_GENERATORS];
    int least_fold = 1, across = 0, x_sign = 0;
    if (vec3_length(z) < exact)
        return;
    mat3 frame = mat3_frame(z, (vec3){1, 0, 0});
    for (int i = 0; i < c->demands.count; i++) {
        const demand *d = &c->demands.items[i];
        vec3 u = d->turn.direction;
        if (d->turn.fold == 1 || is_along(u, frame.row[2], d->sine)) {
            least_fold = common_multiple(least_fold, d->turn.fold);
            continue;
        }
        if (d->turn.fold != 2 || fabs(vec3_dot(u, frame.row[2])) > d->sine)
            return;
        if (across == 0) {
            frame = mat3_frame(z, u);
            x_sign = d->turn.sign;
        }
        azimuths[across] = atan2(vec3_dot(u, frame.row[1]), vec3_dot(u, frame.row[0]));
        slacks[across++] = asin(d->sine);
    }
    if (least_fold == 0) {
        enter(c, E3_CINFV, 0, frame);
        enter(c, E3_DINFH, 0, frame);
        return;
    }
    for (int fold = least_fold;
         fold <= 2 * E3SYM_MAX_ORDER && (across ? 2 : 1) * fold < c->best_rank; fold += least_fold)
        if (divides_azimuths(fold, azimuths, slacks, across))
            enter_fold(c, fold, x_sign, frame);
}

/* The axes that could be a group's main one: its z, and in D2, C2v and D2h also its x and y. */
static int main_axis_count(const e3_group *group) {
    e3_structure structure = e3_structure_of(group->family, group->order);
    if (structure.rotations > E3_DIHEDRAL || structure.fold == 1)
        return 0;
    return structure.rotations == E3_DIHEDRAL && structure.fold == 2 ? 3 : 1;
}

static void enter_all_axial(contest *c, const e3_group *a, const e3_group *b) {
    e3_structure of_a = e3_structure_of(a->family, a->order);
    vec3 z = a->frame.row[2];
    for (int i = 0; i < main_axis_count(a); i++)
        enter_axial(c, a->frame.row[2 - i]);
    if (of_a.rotations != E3_CYCLIC || of_a.fold > 2)
        return;
    for (int i = 0; i < main_axis_count(b); i++) {
        vec3 theirs = b->frame.row[2 - i];
        enter_axial(c, of_a.fold == 1 ? theirs : vec3_across(theirs, z));
        if (of_a.fold == 2)
            enter_axial(c, vec3_cross(z, theirs));
    }
}

/* Lays each pair of the solid's axes that fits on the generators u and v. The families from `first`
 * to `last` share those axes. Axes of one fold are alike, so u tries only the first of each. */
static void enter_polyhedral(contest *c, e3_family first, e3_family last, demand u, demand v) {
    e3_structure solid = e3_structure_of(first, 0);
    int count = e3_structure_axis_count(&solid), previous_fold = 0;
    double cosine = vec3_dot(u.turn.direction, v.turn.direction);
    mat3 target = mat3_frame(u.turn.direction, v.turn.direction);
    for (int i = 0; i < count; i++) {
        e3_turn p = e3_structure_axis(&solid, i);
        bool is_new = p.fold != previous_fold;
        previous_fold = p.fold;
        for (int j = 0; is_new && p.fold % u.turn.fold == 0 && j < 2 * count; j++) {
            e3_turn q = e3_structure_axis(&solid, j / 2);
            vec3 end = vec3_scale(q.direction, j % 2 ? -1 : 1);
            if (j / 2 == i || q.fold % v.turn.fold ||
                fabs(vec3_dot(p.direction, end) - cosine) > 1.1 * v.sine)
                continue;
            mat3 frame = mat3_multiply(mat3_transposed(mat3_frame(p.direction, end)), target);
            for (int family = first; family <= (int)last; family++)
                enter(c, (e3_family)family, 0, frame);
        }
    }
}

/* Two generators fix the pose: the first, and of the most exact others the one most across it. */
static void enter_all_polyhedral(contest *c) {
    const demand *u = NULL, *v = NULL;
    double widest = 0;
    for (int i = 0; i < c->demands.count; i++) {
        const demand *d = &c->demands.items[i];
        if (d->turn.fold == 0 || d->turn.fold > 5)
            return;
        if (d->turn.fold == 1)
            continue;
        u = u ? u : d;
        double width = vec3_length(vec3_cross(u->turn.direction, d->turn.direction));
        if (width > e3_max(widest, d->sine) && (!v || d->sine <= v->sine)) {
            v = d;
            widest = width;
        }
    }
    if (v && c->best_rank > 12) {
        enter_polyhedral(c, E3_T, E3_T, *u, *v);
        enter_polyhedral(c, E3_TH, E3_TH, *u, *v);
    }
    if (v && c->best_rank > 24) {
        enter_polyhedral(c, E3_TD, E3_TD, *u, *v);
        enter_polyhedral(c, E3_O, E3_OH, *u, *v);
    }
    if (v && c->best_rank > 60)
        enter_polyhedral(c, E3_I, E3_IH, *u, *v);
}

/* Slides the centre of `a` as near to that of `b` as it can go, along the directions that `a`
 * leaves free and the joined group does not. There are at most two, so conjugate gradients end in
 * two steps. */
static vec3 common_center(const e3_group *a, const e3_group *b, const e3_group *joined) {
    mat3 free_in_a = e3_group_freedom(a), free_in_b = e3_group_freedom(b);
    mat3 still_free = e3_group_freedom(joined);
    vec3 center = e3_group_nearest_center(a), step = {0, 0, 0};
    double previous = 1;
    for (int i = 0; i < 2; i++) {
        vec3 way = way_to_center(b, center);
        vec3 slope = vec3_sub(mat3_apply(free_in_a, way), mat3_apply(still_free, way));
        double squared = vec3_dot(slope, slope);
        step = vec3_step(slope, squared / previous, step);
        vec3 felt = vec3_sub(step, mat3_apply(free_in_b, step));
        if (squared < 1e-28 || vec3_dot(felt, felt) < 1e-8 * vec3_dot(step, step))
            break;
        center = vec3_step(center, squared / vec3_dot(felt, felt), step);
        previous = squared;
    }
    return center;
}

bool e3_group_join(const e3_group *a, const e3_group *b, double slack, e3_group *joined) {
    if (e3_group_size(a) == 1 || e3_group_contains(a, b, slack)) {
        *joined = e3_group_size(a) == 1 ? *b : *a;
        return true;
    }
    contest c = {.best_rank = INT_MAX};
    demand_group(&c.demands, a, 0);
    demand_group(&c.demands, b, slack);
    enter_all_axial(&c, a, b);
    enter_all_polyhedral(&c);
    if (e3_group_size(a) == 0 || e3_group_size(b) == 0)
        enter(&c, E3_KH, 0, a->frame);
    if (c.best_rank == INT_MAX)
        return false;
    c.best.center = common_center(a, b, &c.best);
    if (!shares_center(&c.best, b, slack))
        return false;
    *joined = c.best;
    return true;
}
