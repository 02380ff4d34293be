/* Making and naming groups. */
#include "base/motion.h"
#include "group/structure.h"

#include <stdio.h>

static e3_group about(e3_family family, int order, vec3 axis, vec3 point) {
    return (e3_group){family, order, mat3_frame(axis, (vec3){1, 0, 0}), point};
}

e3_group e3_group_trivial(void) {
    return (e3_group){E3_CN, 1, mat3_identity(), {0, 0, 0}};
}

e3_group e3_group_of_mirror(vec3 normal, vec3 point) {
    return about(E3_CNH, 1, normal, point);
}

e3_group e3_group_of_rotation(vec3 axis, vec3 point, int order) {
    bool finite = order > 0 && order <= E3SYM_MAX_ORDER;
    return about(finite ? E3_CN : E3_CINFV, finite ? order : 0, axis, point);
}

static bool is_near_multiple(double angle, int fold, double slack) {
    double step = 2 * E3_PI / fold;
    return fabs(angle - step * rint(angle / step)) <= slack;
}

/* The smallest cyclic group with R or -R in it, for a turn R by about `angle`. */
static bool cyclic_family(double angle, bool proper, double slack, e3_group *group) {
    for (int n = 1; n <= E3SYM_MAX_ORDER; n++) {
        bool odd = n % 2;
        group->order = n;
        group->family = proper ? E3_CN : E3_S2N;
        if ((proper || odd) && is_near_multiple(angle, n, slack))
            return !proper || n > 1;
        group->family = odd ? E3_CNH : E3_S2N;
        if (!proper && is_near_multiple(angle, 2 * n, slack))
            return true;
    }
    return false;
}

bool e3_group_of_isometry(const e3_isometry *move, double slack, e3_group *group) {
    bool proper = mat3_determinant(move->linear) > 0;
    vec3 axis;
    double angle = e3_rotation_angle(mat3_scale(move->linear, proper ? 1 : -1), &axis);
    e3_group found = about(E3_CN, 1, axis, (vec3){0, 0, 0});
    if (!cyclic_family(angle, proper, slack, &found))
        return false;
    /* The centre c solves c - L c = shift. Across the axis, L turns by `angle` or by pi more. */
    vec3 across = vec3_across(move->shift, axis), along = vec3_sub(move->shift, across);
    bool mirror = found.family == E3_CNH && found.order == 1;
    if ((proper && vec3_length(along) > slack) || (mirror && vec3_length(across) > slack))
        return false;
    if (!proper)
        found.center = vec3_scale(along, 0.5);
    if (!mirror) {
        double cotangent = proper ? 1 / tan(angle / 2) : -tan(angle / 2);
        vec3 twice = vec3_step(across, cotangent, vec3_cross(axis, across));
        found.center = vec3_step(found.center, 0.5, twice);
    }
    *group = found;
    return true;
}

vec3 e3_group_nearest_center(const e3_group *group) {
    return vec3_sub(group->center, mat3_apply(e3_group_freedom(group), group->center));
}

int e3_group_size(const e3_group *group) {
    return group->family < E3_CINFV ? e3_group_parts(group) : 0;
}

int e3_group_parts(const e3_group *group) {
    static const int factors[] = {1, 2, 2, 2, 2, 4, 4, 12, 24, 24, 24, 48, 60, 120, 2, 4, 2};
    return factors[group->family] * (group->family < E3_T ? group->order : 1);
}

int e3_group_symmetry_number(const e3_group *group) {
    e3_structure structure = e3_structure_of(group->family, group->order);
    bool improper = structure.centric || structure.z_sign < 0 || structure.x_sign < 0;
    return e3_group_parts(group) / (improper ? 2 : 1);
}

bool e3_group_has_inversion(const e3_group *group) {
    return e3_structure_of(group->family, group->order).centric;
}

void e3_group_name(const e3_group *group, int dimensions, char name[32]) {
    static const char *const suffixes[] = {"", "h", "", "v", "", "h", "d"};
    static const char *const whole[] = {"T", "Td", "Th",    "O",     "Oh",
                                        "I", "Ih", "Cinfv", "Dinfh", "Kh"};
    e3_family family = group->family;
    int order = group->order;
    if (family >= E3_T)
        (void)snprintf(name, 32, "%s", dimensions == 2 ? "Dinf" : whole[family - E3_T]);
    else if (dimensions == 2)
        (void)snprintf(name, 32, "%c%d", family == E3_CN ? 'C' : 'D', order);
    else if (order == 1 && family != E3_CN)
        (void)snprintf(name, 32, "%s", family == E3_CNH ? "Cs" : "Ci");
    else if (family == E3_S2N)
        (void)snprintf(name, 32, "S%d", 2 * order);
    else
        (void)snprintf(name, 32, "%c%d%s", family < E3_DN ? 'C' : 'D', order, suffixes[family]);
}
