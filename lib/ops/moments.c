#include "ops/moments.h"

/* Fixed, so that sums do not depend on the number of threads. */
enum {
    PARTS = 64,
    FEWEST_FOR_THREADS = 4096,
    MOST_FOR_CUBIC_RULE = 200000 /* triangles; finer ones are as good as points */
};

typedef struct {
    double weight, sums[E3_MOST_SUMS];
} part;

/* Strang and Fix's rule of degree 3: every order of three barycentric coordinates. */
static void add_triangle(const e3_body *body, int triangle, e3_integrand *integrand,
                         const void *context, part *total) {
    static const double shares[] = {0.659027622374092, 0.231933368553031, 0.109039009072877};
    double area = vec3_length(e3_body_area_vector(body, triangle));
    vec3 corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] = e3_body_corner(body, triangle, i);
    total->weight += area;
    if (body->triangle_count > MOST_FOR_CUBIC_RULE) {
        vec3 sum = vec3_add(vec3_add(corners[0], corners[1]), corners[2]);
        integrand(context, vec3_scale(sum, 1.0 / 3), area, total->sums);
        return;
    }
    for (int first = 0; first < 3; first++)
        for (int step = 1; step < 3; step++) {
            vec3 point = vec3_scale(corners[first], shares[0]);
            point = vec3_step(point, shares[1], corners[(first + step) % 3]);
            point = vec3_step(point, shares[2], corners[(first + 2 * step) % 3]);
            integrand(context, point, area / 6, total->sums);
        }
}

static void add_site(const e3_body *body, int site, e3_integrand *integrand, const void *context,
                     part *total) {
    double weight = body->shape.weights ? body->shape.weights[body->sources[site]] : 1;
    total->weight += weight;
    integrand(context, e3_body_exact(body, (size_t)site), weight, total->sums);
}

e3sym_status e3_body_means(const e3_body *body, e3_integrand *integrand, const void *context,
                           double means[E3_MOST_SUMS], e3_task *task) {
    bool mesh = body->kind == E3_BODY_MESH;
    int64_t count = mesh ? body->triangle_count : body->count;
    part parts[PARTS], whole = {0};
#pragma omp parallel for num_threads(task->threads) if (count >= FEWEST_FOR_THREADS)
    for (int p = 0; p < PARTS; p++) {
        part total = {0};
        for (int i = (int)(count * p / PARTS); i < count * (p + 1) / PARTS; i++)
            (mesh ? add_triangle : add_site)(body, i, integrand, context, &total);
        parts[p] = total;
    }
    for (int p = 0; p < PARTS; p++) {
        whole.weight += parts[p].weight;
        for (int k = 0; k < E3_MOST_SUMS; k++)
            whole.sums[k] += parts[p].sums[k];
    }
    if (!(whole.weight > 0))
        return e3_fail(task->error, E3SYM_ERROR_SHAPE, "the shape's triangles have no area");
    for (int k = 0; k < E3_MOST_SUMS; k++)
        means[k] = whole.sums[k] / whole.weight;
    return E3SYM_OK;
}

static void add_low_moments(const void *context, vec3 p, double weight, double *sums) {
    (void)context;
    const double terms[] = {p.x,       p.y,       p.z,       p.x * p.x, p.y * p.y,
                            p.z * p.z, p.x * p.y, p.x * p.z, p.y * p.z};
    for (size_t k = 0; k < sizeof terms / sizeof *terms; k++)
        sums[k] += weight * terms[k];
}

e3sym_status e3_body_spread_of(const e3_body *body, e3_body_spread *spread, e3_task *task) {
    double m[E3_MOST_SUMS];
    E3_TRY(e3_body_means(body, add_low_moments, NULL, m, task));
    vec3 centroid = {m[0], m[1], m[2]};
    mat3 second = {{{m[3], m[6], m[7]}, {m[6], m[4], m[8]}, {m[7], m[8], m[5]}}};
    *spread =
        (e3_body_spread){centroid, mat3_add_outer(second, vec3_scale(centroid, -1), centroid)};
    return E3SYM_OK;
}
