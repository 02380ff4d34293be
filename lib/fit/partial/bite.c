/* A sphere is a plane in the coordinates (x, y, z, |x|^2), so this is a linear classifier: Newton's
 * method on a squared hinge loss, which lets go of the points that stay far on the wrong side. */
#include "fit/partial/bite.h"

#include "base/solve.h"

enum {
    UNKNOWNS = 5,
    KEPT_SAMPLES = 384,
    ROUNDS = 8
};

static const double ridge = 0.002;

typedef struct {
    double lhs[UNKNOWNS][UNKNOWNS], rhs[UNKNOWNS];
} equations;

static inline void add_point(equations *sums, const e3_bite *bite, vec3f p, float side,
                             float weight, bool letting_go) {
    float shortfall = 1 - side * e3_bite_depth(bite, p);
    if (shortfall <= 0 || weight == 0)
        return;
    if (shortfall > 1)
        weight /= letting_go ? shortfall * shortfall : shortfall;
    const double slope[UNKNOWNS] = {1, p.x, p.y, p.z, p.x * p.x + p.y * p.y + p.z * p.z};
    for (int i = 0; i < UNKNOWNS; i++) {
        sums->rhs[i] += weight * slope[i] * side * shortfall;
        for (int j = 0; j < UNKNOWNS; j++)
            sums->lhs[i][j] += weight * slope[i] * slope[j];
    }
}

e3_bite e3_fit_bite(const e3_scene *scene, const e3_image *images, int count, const bool *chosen) {
    e3_bite bite = {0};
    int kept = e3_min_int(count, KEPT_SAMPLES);
    for (int round = 0; round < ROUNDS; round++) {
        equations sums = {0};
        for (int i = 0; i < UNKNOWNS; i++) {
            sums.lhs[i][i] = ridge;
            sums.rhs[i] = -ridge * bite.weights[i];
        }
        bool letting_go = 2 * round >= ROUNDS;
        for (int i = 0; i < kept; i++)
            add_point(&sums, &bite, scene->points[i], -1, (float)count / (float)kept, letting_go);
        for (int i = 0; i < count; i++)
            add_point(&sums, &bite, images[i].at, 1, !chosen || chosen[i] ? images[i].stray : 0,
                      letting_go);
        e3_solve_definite(UNKNOWNS, &sums.lhs[0][0], sums.rhs);
        for (int i = 0; i < UNKNOWNS; i++)
            bite.weights[i] += (float)sums.rhs[i];
    }
    return bite;
}
