/* Listing what a group holds: its elements, mirrors, axes and witnesses. */
#include "base/random.h"
#include "group/structure.h"

/* sign * R(axis, 2 pi steps / fold), in the group's own frame. */
typedef struct {
    vec3 axis;
    int fold, steps, sign;
} element;

/* The rotations are numbered axis by axis after the identity. In a centric group their negatives
 * follow. The parts of a continuous group are those with no turn about z. */
static element element_at(const e3_group *group, int index) {
    e3_structure structure = e3_structure_of(group->family, group->order);
    int rotations = e3_group_parts(group) / (structure.centric ? 2 : 1);
    int steps = index % rotations, axis = 0, sign = index < rotations ? 1 : -1;
    if (steps == 0)
        return (element){{0, 0, 1}, 1, 0, sign};
    int fold = e3_max_int(structure.fold, 1);
    if (structure.rotations == E3_DIHEDRAL && steps >= fold) {
        axis = 1 + steps - fold;
        steps = 1;
    }
    e3_turn turn = e3_structure_axis(&structure, axis);
    while (steps >= turn.fold) {
        steps -= turn.fold - 1;
        turn = e3_structure_axis(&structure, ++axis);
    }
    return (element){turn.direction, turn.fold, steps, steps % 2 ? sign * turn.sign : sign};
}

/* Half turns are written without sines, so that a mirror's matrix is exactly symmetric. */
static e3_isometry signed_turn(vec3 axis, double share, int sign, vec3 center) {
    mat3 rotation =
        share == 0.5 ? mat3_scale(mat3_mirror(axis), -1) : mat3_rotation(axis, 2 * E3_PI * share);
    return e3_isometry_about(mat3_scale(rotation, sign), center);
}

static e3_isometry isometry_of(const e3_group *group, element e) {
    return signed_turn(mat3_apply_transposed(group->frame, e.axis), (double)e.steps / e.fold,
                       e.sign, group->center);
}

static int order_of(element e) {
    int order = e.fold / e3_common_divisor(e.fold, e.steps);
    return e.sign < 0 && order % 2 ? 2 * order : order;
}

e3_isometry e3_group_element(const e3_group *group, int index) {
    return isometry_of(group, element_at(group, index));
}

int e3_group_element_order(const e3_group *group, int index) {
    return order_of(element_at(group, index));
}

/* The m of the highest rotoreflection Sm about an axis. S1 is a mirror, and S2 the inversion. */
static int improper_order(const e3_structure *structure, e3_turn axis) {
    if (structure->centric)
        return axis.fold % 2 ? 2 * axis.fold : axis.fold;
    return axis.sign > 0 ? 0 : axis.fold % 4 ? axis.fold / 2 : axis.fold;
}

e3_isometry e3_group_main_element(const e3_group *group, int *order) {
    e3_structure structure = e3_structure_of(group->family, group->order);
    e3_turn axis = e3_structure_axis(&structure, 0);
    int m = improper_order(&structure, axis);
    /* Sm = -R(pi + 2 pi / m). A quarter turn stands for any. */
    element e = m ? (element){axis.direction, 2 * m, (m + 2) % (2 * m), -1}
                  : (element){axis.direction, axis.fold ? axis.fold : 4, 1, 1};
    *order = axis.fold ? order_of(e) : 0;
    return isometry_of(group, e);
}

int e3_group_mirrors(const e3_group *group, vec3 normals[E3_MAX_AXES]) {
    e3_structure structure = e3_structure_of(group->family, group->order);
    int count = 0;
    for (int i = 0; i < e3_structure_axis_count(&structure); i++) {
        e3_turn axis = e3_structure_axis(&structure, i);
        if (structure.centric ? axis.fold % 2 == 0 : axis.sign < 0 && axis.fold % 4 == 2)
            normals[count++] = mat3_apply_transposed(group->frame, axis.direction);
    }
    return count;
}

int e3_group_axes(const e3_group *group, e3_group_axis axes[E3_MAX_AXES]) {
    e3_structure structure = e3_structure_of(group->family, group->order);
    int count = 0;
    for (int i = 0; i < e3_structure_axis_count(&structure); i++) {
        e3_turn axis = e3_structure_axis(&structure, i);
        int order = structure.centric || axis.sign > 0 ? axis.fold : axis.fold / 2;
        int improper = improper_order(&structure, axis), place = count;
        if (order == 1)
            continue;
        /* Only in Td does the order not follow the fold. */
        for (; place > 0 && axes[place - 1].order && axes[place - 1].order < order; place--)
            axes[place] = axes[place - 1];
        axes[place] = (e3_group_axis){mat3_apply_transposed(group->frame, axis.direction), order,
                                      improper > 2 ? improper : 0};
        count++;
    }
    return count;
}

/* Angles are drawn at random, because any regular series nearly fits some gear. */
static int continuous_witnesses(const e3_group *group, int most, e3_isometry *elements) {
    e3_random random = {1};
    for (int i = 0; i < most; i++) {
        double share = 0.1 + 0.38 * e3_random_uniform(&random);
        vec3 axis = {0, 0, 1};
        int sign = group->family != E3_CINFV && i % 4 == 2 ? -1 : 1;
        if (group->family == E3_KH) {
            axis = e3_random_direction(&random);
        } else if (i % 4 == 1) {
            double azimuth = (i - 1) * share;
            axis = (vec3){cos(azimuth), sin(azimuth), 0};
            share = 0.5;
            sign = -1;
        }
        axis = mat3_apply_transposed(group->frame, axis);
        elements[i] = signed_turn(axis, share, sign, group->center);
    }
    return most;
}

/* A generator's power that generates the same, and turns far: a small turn tells little. */
static int long_stride(e3_turn turn) {
    int period = turn.sign < 0 ? 2 * turn.fold : turn.fold;
    int steps = e3_max_int(1, turn.fold * 3 / 8);
    while (e3_common_divisor(period, steps) != 1)
        steps--;
    return steps;
}

static bool is_listed(const e3_isometry *elements, int count, const e3_isometry *move) {
    mat3 inverse = mat3_transposed(move->linear);
    for (int i = 0; i < count; i++) {
        double same = 0, opposite = 0;
        for (int row = 0; row < 3; row++) {
            same += vec3_dot(elements[i].linear.row[row], move->linear.row[row]);
            opposite += vec3_dot(elements[i].linear.row[row], inverse.row[row]);
        }
        if (e3_max(same, opposite) > 3 - 1e-9)
            return true;
    }
    return false;
}

int e3_group_witnesses(const e3_group *group, int most, e3_isometry *elements) {
    int size = e3_group_size(group);
    if (size == 0)
        return continuous_witnesses(group, most, elements);
    e3_turn generators[E3_MAX_GENERATORS];
    int generator_count = e3_min_int(most, e3_group_generators(group, generators));
    for (int i = 0; i < generator_count; i++) {
        e3_turn turn = generators[i];
        elements[i] = signed_turn(turn.direction, (double)long_stride(turn) / turn.fold, turn.sign,
                                  group->center);
    }
    bool seen[E3_MAX_ELEMENTS] = {true};
    e3_random random = {1};
    int count = generator_count;
    for (int left = size - 1; left > 0 && count < most; left--) {
        int index = (int)e3_random_below(&random, (uint32_t)size);
        while (seen[index])
            index = (index + 1) % size;
        seen[index] = true;
        elements[count] = e3_group_element(group, index);
        count += !is_listed(elements, count, &elements[count]);
    }
    return count;
}

int e3_group_generating_moves(const e3_group *group, e3_isometry moves[3]) {
    e3_turn generators[E3_MAX_GENERATORS];
    int count = group->family < E3_CINFV    ? e3_group_generators(group, generators)
                : group->family == E3_CINFV ? 2
                                            : 3;
    /* One turn may happen to be a whole number of fine teeth, and the frame may lie on their
     * mirror. The mirror is therefore taken at another angle. */
    e3_group turned = *group;
    if (group->family >= E3_CINFV)
        turned.frame = mat3_multiply(mat3_rotation((vec3){0, 0, 1}, 0.4567), group->frame);
    return count ? e3_group_witnesses(&turned, count, moves) : 0;
}

double e3_group_orbit_distance(const e3_group *group, vec3 from, vec3 to) {
    vec3 a = mat3_apply(group->frame, vec3_sub(from, group->center)),
         b = mat3_apply(group->frame, vec3_sub(to, group->center));
    if (group->family == E3_KH)
        return fabs(vec3_length(a) - vec3_length(b));
    if (group->family >= E3_CINFV)
        return hypot(hypot(a.x, a.y) - hypot(b.x, b.y),
                     group->family == E3_CINFV ? a.z - b.z : fabs(a.z) - fabs(b.z));
    int size = e3_group_size(group);
    double least = INFINITY;
    for (int i = 0; i < size; i++) {
        e3_isometry move = e3_group_element(group, i);
        least = e3_min(least, vec3_distance(e3_move(&move, from), to));
    }
    return least;
}

e3_isometry e3_group_nearest_element(const e3_group *group, const e3_isometry *move) {
    e3_isometry nearest = *move;
    double best = -INFINITY;
    for (int i = 1; i < e3_group_size(group); i++) {
        e3_isometry each = e3_group_element(group, i);
        double likeness = 0;
        for (int row = 0; row < 3; row++)
            likeness += vec3_dot(each.linear.row[row], move->linear.row[row]);
        if (likeness > best) {
            best = likeness;
            nearest = each;
        }
    }
    return nearest;
}
