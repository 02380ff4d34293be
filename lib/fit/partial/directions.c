#include "fit/partial/scene.h"

enum {
    NORMALS = 384,
    MODES = 3
};

static const float mode_cosine = 0.995F, taken_cosine = 0.94F, same_cosine = 0.998F;
static const float least_mode = 2;

typedef struct {
    int count;
    float x[NORMALS], y[NORMALS], z[NORMALS], weight[NORMALS];
} normals;

static float cosine_of(const normals *all, int i, int j) {
    return all->x[i] * all->x[j] + all->y[i] * all->y[j] + all->z[i] * all->z[j];
}

static float kinship(const normals *all, int i, int j) {
    float excess = (fabsf(cosine_of(all, i, j)) - mode_cosine) / (1 - mode_cosine);
    return all->weight[j] * (excess + fabsf(excess)) / 2;
}

/* Finds the commonest normal, and takes those near it out of the running. */
static bool take_mode(normals *all, vec3 *mode) {
    int best = -1;
    float most = least_mode;
    for (int i = 0; i < all->count / 3; i++) {
        if (all->weight[i] == 0)
            continue;
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int j = 0; j < all->count; j++)
            sum += kinship(all, i, j);
        best = sum > most ? i : best;
        most = sum > most ? sum : most;
    }
    if (best < 0)
        return false;
    vec3 sum = {0, 0, 0};
    for (int j = 0; j < all->count; j++) {
        float cosine = cosine_of(all, best, j);
        sum =
            vec3_step(sum, kinship(all, best, j) * cosine, (vec3){all->x[j], all->y[j], all->z[j]});
        all->weight[j] = fabsf(cosine) > taken_cosine ? 0 : all->weight[j];
    }
    *mode = vec3_unit(sum);
    return true;
}

static int add_direction(vec3 *directions, int count, vec3 direction) {
    for (int i = 0; i < count; i++)
        if (fabs(vec3_dot(directions[i], direction)) > same_cosine)
            return count;
    directions[count] = direction;
    return count + 1;
}

void e3_scene_find_directions(e3_scene *scene) {
    vec3 *directions = scene->directions;
    normals all = {.count = e3_min_int(scene->count, NORMALS)};
    for (int i = 0; i < all.count; i++) {
        all.x[i] = scene->patches[i].normal.x;
        all.y[i] = scene->patches[i].normal.y;
        all.z[i] = scene->patches[i].normal.z;
        all.weight[i] = e3_ramp(e3_patch_roughness(&scene->patches[i]), 0.5F, 0);
    }
    int modes = 0;
    while (modes < MODES && take_mode(&all, &directions[modes]))
        modes++;
    int count = modes;
    for (int i = 0; i < modes; i++)
        for (int j = 0; j < (scene->dimensions == 2 ? 1 : i); j++) {
            vec3 other = scene->dimensions == 2 ? (vec3){0, 0, 1} : directions[j];
            count = add_direction(directions, count, vec3_unit(vec3_cross(directions[i], other)));
        }
    for (int i = 0; i < 3; i++) {
        vec3 axis = scene->surface->moments.vectors.row[i];
        if (scene->dimensions == 3 || fabs(axis.z) < 0.5)
            count = add_direction(directions, count, axis);
    }
    scene->direction_count = count;
}
