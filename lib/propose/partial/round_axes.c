/* Seen along the axis, two normals cross at it. So each direction is tried with a few pairs. */
#include "base/random.h"
#include "propose/partial/axes.h"

enum {
    DIRECTIONS = 400,
    PAIRS = 2,
    PROBES = 96
};

/* A normal meets the axis while it leans less than this from the plane through both. */
static const float lean_sine = 0.15F;
static const float least_share = 0.35F;
static const double widest_radius = 3, same_cosine = 0.95;

typedef struct {
    vec3 direction, point;
    float share;
} line;

static float meeting_share(const e3_probes *probes, vec3 direction, vec3 point) {
    vec3f a = vec3_narrow(direction), b = vec3_narrow(vec3_cross(point, direction));
    int count = e3_min_int(probes->count, PROBES);
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < count; i++) {
        float x = probes->point[0][i], y = probes->point[1][i], z = probes->point[2][i];
        vec3f velocity = {a.y * z - a.z * y + b.x, a.z * x - a.x * z + b.y,
                          a.x * y - a.y * x + b.z};
        float lean = velocity.x * probes->normal[0][i] + velocity.y * probes->normal[1][i] +
                     velocity.z * probes->normal[2][i];
        float limit = lean_sine * lean_sine *
                      (velocity.x * velocity.x + velocity.y * velocity.y + velocity.z * velocity.z);
        sum += limit / (limit + lean * lean + 1e-12F);
    }
    return sum / (float)count;
}

static line best_along(const e3_scene *scene, vec3 direction, int pairs, e3_random *random) {
    line best = {direction, {0, 0, 0}, 0};
    for (int pair = 0, tries = 0; pair < pairs && tries < 8 * pairs; tries++) {
        uint32_t i = e3_random_below(random, (uint32_t)scene->count);
        uint32_t j = e3_random_below(random, (uint32_t)scene->count);
        vec3 normal = vec3_widen(scene->patches[i].normal), from = vec3_widen(scene->points[i]);
        vec3 across = vec3_cross(direction, vec3_widen(scene->patches[j].normal));
        double sine = vec3_dot(normal, across);
        if (fabs(sine) < 0.2)
            continue;
        pair++;
        double radius = vec3_dot(vec3_sub(vec3_widen(scene->points[j]), from), across) / sine;
        vec3 point = vec3_across(vec3_step(from, radius, normal), direction);
        float share =
            fabs(radius) < widest_radius ? meeting_share(scene->probes, direction, point) : 0;
        best = share > best.share ? (line){direction, point, share} : best;
    }
    return best;
}

int e3_guess_round_axes(const e3_scene *scene, e3_group guesses[E3_ROUND_GUESSES]) {
    enum {
        SURE_PAIRS = 48
    };
    line lines[DIRECTIONS + E3_MAX_DIRECTIONS];
    e3_random random = {1};
    int tried = 0, count = 0;
    for (; tried < e3_axis_direction_count(scene); tried++)
        lines[tried] = best_along(scene, e3_axis_direction(scene, tried), SURE_PAIRS, &random);
    for (int i = 0; scene->dimensions == 3 && i < DIRECTIONS; i++)
        lines[tried++] = best_along(scene, e3_spiral_direction(i, DIRECTIONS), PAIRS, &random);
    while (count < E3_ROUND_GUESSES) {
        line best = {.share = least_share};
        for (int i = 0; i < tried; i++)
            best = lines[i].share > best.share ? lines[i] : best;
        if (best.share == least_share)
            break;
        guesses[count++] = e3_group_of_rotation(best.direction, best.point, 0);
        for (int i = 0; i < tried; i++)
            if (fabs(vec3_dot(lines[i].direction, best.direction)) > same_cosine)
                lines[i].share = 0;
    }
    return count;
}
