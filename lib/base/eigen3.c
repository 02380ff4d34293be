/* Cyclic Jacobi rotations, which stay accurate where eigenvalues are equal or nearly so. */
#include "base/eigen3.h"

#include "base/affine.h"

enum {
    MOST_SWEEPS = 16
};

/* Zeroes a[p][q]. */
static void rotate(double a[3][3], vec3 vectors[3], int p, int q) {
    if (a[p][q] == 0)
        return;
    double theta = (a[q][q] - a[p][p]) / (2 * a[p][q]);
    double t = copysign(1, theta) / (fabs(theta) + sqrt(theta * theta + 1));
    double c = 1 / sqrt(t * t + 1), s = t * c;
    int r = 3 - p - q;
    double rp = a[r][p], rq = a[r][q];
    a[p][p] -= t * a[p][q];
    a[q][q] += t * a[p][q];
    a[p][q] = a[q][p] = 0;
    a[r][p] = a[p][r] = c * rp - s * rq;
    a[r][q] = a[q][r] = s * rp + c * rq;
    vec3 vp = vectors[p], vq = vectors[q];
    vectors[p] = vec3_step(vec3_scale(vp, c), -s, vq);
    vectors[q] = vec3_step(vec3_scale(vp, s), c, vq);
}

e3_eigen3 e3_eigen3_of(mat3 symmetric) {
    const vec3 *row = symmetric.row;
    double a[3][3] = {{row[0].x, row[0].y, row[0].z},
                      {row[0].y, row[1].y, row[1].z},
                      {row[0].z, row[1].z, row[2].z}};
    mat3 basis = mat3_identity();
    double negligible = 1e-17 * (fabs(a[0][0]) + fabs(a[1][1]) + fabs(a[2][2]));
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        if (fabs(a[0][1]) + fabs(a[0][2]) + fabs(a[1][2]) <= negligible)
            break;
        rotate(a, basis.row, 0, 1);
        rotate(a, basis.row, 0, 2);
        rotate(a, basis.row, 1, 2);
    }
    int first = a[1][1] > a[0][0] ? 1 : 0;
    first = a[2][2] > a[first][first] ? 2 : first;
    int second = (first + 1) % 3, third = (first + 2) % 3;
    if (a[third][third] > a[second][second]) {
        third = second;
        second = 3 - first - third;
    }
    vec3 x = basis.row[first], y = basis.row[second];
    return (e3_eigen3){{a[first][first], a[second][second], a[third][third]},
                       {{x, y, vec3_cross(x, y)}}};
}

/* The last eigenvector of a covariance is the first of its adjugate, which a few squarings bring
 * out at a tenth of the cost of all three. */
vec3 e3_thinnest_direction(mat3 c) {
    mat3 m = e3_cofactors(c);
    double trace = m.row[0].x + m.row[1].y + m.row[2].z;
    if (!(trace > 1e-9 * e3_square(c.row[0].x + c.row[1].y + c.row[2].z)))
        return e3_eigen3_of(c).vectors.row[2];
    m = mat3_scale(m, 1 / trace);
    for (int squaring = 0; squaring < 4; squaring++)
        m = mat3_multiply(m, m);
    return vec3_unit(m.row[m.row[0].x > e3_max(m.row[1].y, m.row[2].z) ? 0
                           : m.row[1].y > m.row[2].z                   ? 1
                                                                       : 2]);
}
