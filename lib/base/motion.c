#include "base/motion.h"

#include <string.h>

double e3_orthonormalize(double *a, int dimensions, double (*basis)[E3SYM_MAX_DIMENSIONS],
                         int count) {
    for (int k = 0; k < count; k++) {
        double along = e3_dot(a, basis[k], dimensions);
        for (int i = 0; i < dimensions; i++)
            a[i] -= along * basis[k][i];
    }
    double length = sqrt(e3_dot(a, a, dimensions));
    for (int i = 0; length > 0 && i < dimensions; i++)
        a[i] /= length;
    return length;
}

void e3_motion_identity(e3_motion *motion, int dimensions) {
    motion->dimensions = dimensions;
    for (int i = 0; i < dimensions; i++) {
        motion->center[i] = motion->slip[i] = 0;
        for (int j = 0; j < dimensions; j++)
            motion->linear[i][j] = i == j;
    }
}

void e3_motion_set(e3_motion *motion, int dimensions, mat3 linear, vec3 center) {
    motion->dimensions = dimensions;
    vec3_store(center, dimensions, motion->center);
    vec3_store((vec3){0, 0, 0}, dimensions, motion->slip);
    for (int i = 0; i < e3_min_int(dimensions, 3); i++)
        vec3_store(linear.row[i], dimensions, motion->linear[i]);
}

e3_isometry e3_motion_isometry(const e3_motion *motion) {
    mat3 linear = mat3_identity();
    for (int i = 0; i < e3_min_int(motion->dimensions, 3); i++)
        linear.row[i] = vec3_load(motion->linear[i], motion->dimensions);
    return e3_isometry_about(linear, vec3_load(motion->center, motion->dimensions));
}

void e3_motion_mirror(e3_motion *motion, int dimensions, const double *normal,
                      const double *point) {
    motion->dimensions = dimensions;
    for (int i = 0; i < dimensions; i++) {
        motion->center[i] = point[i];
        motion->slip[i] = 0;
        for (int j = 0; j < dimensions; j++)
            motion->linear[i][j] = (i == j) - 2 * normal[i] * normal[j];
    }
}

void e3_motion_apply(const e3_motion *motion, const double *point, double *moved) {
    for (int i = 0; i < motion->dimensions; i++) {
        double sum = motion->center[i] + motion->slip[i];
        for (int j = 0; j < motion->dimensions; j++)
            sum += motion->linear[i][j] * (point[j] - motion->center[j]);
        moved[i] = sum;
    }
}

void e3_motion_multiply(const e3_motion *a, const e3_motion *b, e3_motion *product) {
    int n = product->dimensions = a->dimensions;
    for (int i = 0; i < n; i++) {
        product->center[i] = a->center[i];
        product->slip[i] = 0;
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += a->linear[i][k] * b->linear[k][j];
            product->linear[i][j] = sum;
        }
    }
}

int e3_motion_order(const e3_motion *motion, double slack) {
    e3_motion powers[2] = {*motion};
    for (int order = 1; order <= 2 * E3SYM_MAX_ORDER; order++) {
        const e3_motion *power = &powers[(order - 1) % 2];
        double shortfall = 0;
        for (int i = 0; i < motion->dimensions; i++)
            shortfall += 1 - power->linear[i][i];
        if (shortfall <= e3_square(e3_clamp(order * slack, 1e-4, 0.5)))
            return order;
        e3_motion_multiply(power, motion, &powers[order % 2]);
    }
    return 0;
}

/* Elimination by columns, with the largest entry of each row as its pivot. */
double e3_motion_determinant(const e3_motion *motion) {
    int n = motion->dimensions;
    double m[E3SYM_MAX_DIMENSIONS][E3SYM_MAX_DIMENSIONS], determinant = 1;
    memcpy(m, motion->linear, (size_t)n * sizeof *m);
    for (int i = 0; i < n && determinant != 0; i++) {
        int pivot = i;
        for (int j = i + 1; j < n; j++)
            pivot = fabs(m[i][j]) > fabs(m[i][pivot]) ? j : pivot;
        for (int row = i; row < n; row++) {
            double swapped = m[row][i];
            m[row][i] = m[row][pivot];
            m[row][pivot] = swapped;
        }
        determinant *= pivot == i ? m[i][i] : -m[i][i];
        for (int row = i + 1; row < n && determinant != 0; row++)
            for (int j = i + 1; j < n; j++)
                m[row][j] -= m[row][i] / m[i][i] * m[i][j];
    }
    return determinant;
}

/* For a mirror with normal n, row i of 2 I - L - L^T is 4 n_i n. */
static void mirror_normal(const e3_motion *motion, double *normal) {
    int n = motion->dimensions, best = 0;
    for (int i = 1; i < n; i++)
        best = motion->linear[i][i] < motion->linear[best][best] ? i : best;
    for (int i = 0; i < n; i++)
        normal[i] = 2 * (i == best) - motion->linear[best][i] - motion->linear[i][best];
    e3_orthonormalize(normal, n, NULL, 0);
}

/* A turn by a small angle t lowers the trace by t^2. */
e3sym_operation e3_motion_classify(const e3_motion *motion, double slack, double *direction) {
    int n = motion->dimensions;
    double trace = 0, margin = slack * slack;
    for (int i = 0; i < n; i++) {
        trace += motion->linear[i][i];
        direction[i] = 0;
    }
    bool proper = e3_motion_determinant(motion) > 0;
    if (proper && trace >= n - margin)
        return E3SYM_IDENTITY;
    if (n > 2 && trace <= margin - n)
        return E3SYM_INVERSION;
    if (!proper && (n == 2 || trace >= n - 2 - margin)) {
        mirror_normal(motion, direction);
        return E3SYM_MIRROR;
    }
    if (n == 3) {
        vec3 axis;
        e3_rotation_angle(mat3_scale(e3_motion_isometry(motion).linear, proper ? 1 : -1), &axis);
        vec3_store(axis, n, direction);
    }
    return proper ? E3SYM_ROTATION : E3SYM_ROTOREFLECTION;
}

double e3_rotation_angle(mat3 rotation, vec3 *axis) {
    const vec3 *row = rotation.row;
    vec3 twice_sine = {row[2].y - row[1].z, row[0].z - row[2].x, row[1].x - row[0].y};
    double twice_cosine = row[0].x + row[1].y + row[2].z - 1;
    vec3 along = twice_sine;
    if (twice_cosine < 0) {
        /* Near a half turn the sine vanishes, but R + R^T - 2 cos I = 2 (1 - cos) axis axis^T. */
        int i = row[0].x >= e3_max(row[1].y, row[2].z) ? 0 : row[1].y >= row[2].z ? 1 : 2;
        along = vec3_step(vec3_add(row[i], mat3_transposed(rotation).row[i]), -twice_cosine,
                          mat3_identity().row[i]);
        along = vec3_scale(along, vec3_dot(along, twice_sine) < 0 ? -1 : 1);
    }
    *axis = vec3_length(along) > 0 ? vec3_unit(along) : (vec3){0, 0, 1};
    return atan2(vec3_length(twice_sine), twice_cosine);
}
