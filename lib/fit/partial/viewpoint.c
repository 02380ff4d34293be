#include "fit/partial/viewpoint.h"

#include <string.h>

enum {
    SIDE = 1 << E3_VIEW_BITS,
    LEAST_SAMPLES = 128,
    DIRECTIONS = 120,
    STARTS = 2,
    DESCENTS = 14,
    SPOKES = 4
};

static const float cell_spacings = 0.6F;
/* Two samples in one cell are two layers when this many cells apart, across the surface. */
static const float layer_gap = 1.5F;
static const float empty = 9;
static const double unevenness_weight = 2;
/* A near camera must earn its extra freedom. */
static const double most_nearness = 0.8, nearness_price = 0.01;
static const double deviations_per_nearness = 8, sureness_per_deviation = 0.01;
/* Some samples share a cell even from the true viewpoint, along the outlines of what is in front.
 */
static const double most_hidden = 0.03;
/* A scan is a view for certain when it is this much more even in the picture than on the surface.
 */
static const double certain_gain = 0.005;

typedef struct {
    const e3_scene *scene;
    int count;
    e3_view_samples samples;
    e3_picture picture;
    float depths[SIDE * SIDE];
} studio;

typedef struct {
    e3_viewpoint from;
    double hidden;     /* the share of the samples that share a cell with another layer */
    double unevenness; /* log of the mean area less the mean log area: 0 when all are equal */
} trial;

void e3_take_picture_reference(const e3_view_samples *samples, int count, e3_picture *picture) {
    picture->areas = picture->log_areas = 0;
    for (int i = 0; i < count; i++) {
        float along[3] = {0}, facing = 0;
        for (int k = 0; k < 3; k++) {
            float place = samples->point[k][i];
            for (int axis = 0; axis < 3; axis++)
                along[axis] += picture->axes[axis][k] * place;
            facing += samples->normal[k][i] * (picture->axes[2][k] + picture->nearness * place);
        }
        float shrink = 1 / e3_maxf(1 + picture->nearness * along[2], E3_LEAST_DISTANCE);
        int column = (int)(along[0] * shrink + E3_VIEW_OFFSET) & (SIDE - 1);
        int row = (int)(along[1] * shrink + E3_VIEW_OFFSET) & (SIDE - 1);
        picture->cell[i] = row * SIDE + column;
        picture->depth[i] = along[2];
        facing *= shrink;
        picture->facing[i] = fabsf(facing);
        float area = sqrtf(samples->flat[i] * facing * facing + samples->bulk[i]) * shrink * shrink;
        picture->areas += samples->weight[i] * area;
        picture->log_areas += samples->weight[i] * logf(area);
    }
}

/* The area is that of the shadow of the patch's ellipsoid, shared among its points. */
static void set_sample(studio *s, int i) {
    static const float flattening = 0.5F, least_facing = 0.1F;
    const e3_patch *patch = &s->scene->patches[i];
    float unit = 1 / (s->scene->spacing * sqrtf(patch->weight));
    float length = patch->length * unit, width = patch->width * unit;
    float thickness = flattening * patch->thickness * unit;
    float face = length * length * width * width;
    float side = thickness * thickness * (length * length + width * width) / 2;
    const vec3f point = s->scene->points[i], normal = patch->normal;
    for (int k = 0; k < 3; k++) {
        s->samples.point[k][i] = k == 0 ? point.x : k == 1 ? point.y : point.z;
        s->samples.normal[k][i] = k == 0 ? normal.x : k == 1 ? normal.y : normal.z;
    }
    s->samples.flat[i] = e3_maxf(face - side, 0);
    s->samples.bulk[i] = side + least_facing * least_facing * face + 1e-7F;
    s->samples.weight[i] = 1.001F - e3_unit_clamp(e3_patch_roughness(patch));
}

static double share_hidden(studio *s, int count, float gap) {
    const e3_picture *picture = &s->picture;
    int hidden = 0;
    for (int i = 0; i < count; i++) {
        float other = s->depths[picture->cell[i]];
        hidden += (other < empty) & (fabsf(other - picture->depth[i]) * picture->facing[i] > gap);
        s->depths[picture->cell[i]] = picture->depth[i];
    }
    for (int i = 0; i < count; i++)
        s->depths[picture->cell[i]] = empty;
    return (double)hidden / count;
}

static double unevenness(const studio *s, int count, double areas, double log_areas) {
    float weight = 0;
#pragma omp simd reduction(+ : weight)
    for (int i = 0; i < count; i++)
        weight += s->samples.weight[i];
    return (log(areas / weight) * weight - log_areas) / count;
}

static trial try_viewpoint(studio *s, e3_viewpoint from, int count) {
    double cell = cell_spacings * s->scene->spacing * sqrt((double)s->scene->count / count);
    cell = e3_max(cell, 0.5 / SIDE);
    mat3 frame = mat3_frame(from.ahead, (vec3){1, 0.3, 0.2});
    for (int axis = 0; axis < 3; axis++) {
        vec3f row = vec3_narrow(vec3_scale(frame.row[axis], axis < 2 ? 1 / cell : 1));
        memcpy(s->picture.axes[axis], &row, sizeof row);
    }
    s->picture.nearness = (float)from.nearness;
    E3_KERNEL(s->scene->simd, e3_take_picture)(&s->samples, count, &s->picture);
    return (trial){from, share_hidden(s, count, layer_gap * (float)cell),
                   unevenness(s, count, s->picture.areas, s->picture.log_areas)};
}

static double cost_of(const trial *t) {
    return t->hidden + unevenness_weight * t->unevenness + nearness_price * fabs(t->from.nearness);
}

static bool keep_if_better(studio *s, trial *best, e3_viewpoint from) {
    trial other = try_viewpoint(s, from, s->count);
    bool better = cost_of(&other) < cost_of(best);
    *best = better ? other : *best;
    return better;
}

static trial descend(studio *s, e3_viewpoint start) {
    trial best = try_viewpoint(s, start, s->count);
    double step = 0.13;
    for (int round = 0; round < DESCENTS && step > 0.01; round++) {
        e3_viewpoint from = best.from;
        mat3 frame = mat3_frame(from.ahead, (vec3){1, round, 0.3});
        bool moved = false;
        for (int spoke = 0; spoke < SPOKES; spoke++) {
            from.ahead =
                vec3_unit(vec3_step(frame.row[2], spoke % 2 ? step : -step, frame.row[spoke / 2]));
            moved |= keep_if_better(s, &best, from);
        }
        from = best.from;
        for (int way = -1; way <= 1; way += 2) {
            e3_viewpoint nearer = from;
            nearer.nearness =
                e3_clamp(from.nearness + 2 * way * step, -most_nearness, most_nearness);
            moved |= keep_if_better(s, &best, nearer);
        }
        step *= moved ? 0.85 : 0.55;
    }
    return best;
}

static trial search_directions(studio *s) {
    static const double same_basin = 0.95;
    trial coarse[DIRECTIONS], best = {.hidden = INFINITY};
    for (int i = 0; i < DIRECTIONS; i++)
        coarse[i] = try_viewpoint(s, (e3_viewpoint){.ahead = e3_spiral_direction(i, DIRECTIONS)},
                                  e3_min_int(s->count, E3_VIEW_SAMPLES / 2));
    for (int start = 0; start < STARTS; start++) {
        const trial *lowest = coarse;
        for (int i = 1; i < DIRECTIONS; i++)
            lowest = cost_of(&coarse[i]) < cost_of(lowest) ? &coarse[i] : lowest;
        e3_viewpoint from = lowest->from;
        trial found = descend(s, from);
        best = cost_of(&found) < cost_of(&best) ? found : best;
        for (int i = 0; i < DIRECTIONS; i++)
            if (fabs(vec3_dot(coarse[i].from.ahead, from.ahead)) > same_basin)
                coarse[i].hidden = INFINITY;
    }
    return best;
}

/* A solid bulges toward the camera more than away from it, and the camera is not behind it. */
static void choose_side(const e3_scene *scene, e3_viewpoint *viewpoint) {
    double sum = 0, squares = 1e-12;
    for (int i = 0; i < scene->count; i++) {
        const e3_patch *patch = &scene->patches[i];
        vec3 normal = vec3_widen(patch->normal);
        double bulge = vec3_dot(vec3_widen(patch->shift), normal) / patch->reach;
        sum += vec3_dot(normal, viewpoint->ahead) > 0 ? bulge : -bulge;
        squares += bulge * bulge;
    }
    double deviations = sum / sqrt(squares) + deviations_per_nearness * viewpoint->nearness;
    if (deviations < 0) {
        viewpoint->ahead = vec3_scale(viewpoint->ahead, -1);
        viewpoint->nearness = -viewpoint->nearness;
    }
    viewpoint->sureness = (float)(sureness_per_deviation * fabs(deviations));
}

/* How uneven the samples are over the surface itself. */
static double unevenness_on_surface(const studio *s) {
    double areas = 0, log_areas = 0;
    for (int i = 0; i < s->count; i++) {
        float area = sqrtf(s->samples.flat[i] + s->samples.bulk[i]);
        areas += s->samples.weight[i] * area;
        log_areas += s->samples.weight[i] * logf(area);
    }
    return unevenness(s, s->count, areas, log_areas);
}

e3sym_status e3_find_viewpoint(const e3_scene *scene, e3_viewpoint *viewpoint, bool *found,
                               e3_task *task) {
    *found = false;
    if (scene->dimensions == 2 || scene->count < LEAST_SAMPLES)
        return E3SYM_OK;
    e3_arena mark = task->scratch;
    studio *s = E3_NEW(&task->scratch, studio, 1);
    if (!s)
        return e3_out_of_memory(task->error);
    s->scene = scene;
    s->count = e3_min_int(scene->count / 16 * 16, E3_VIEW_SAMPLES);
    for (int i = 0; i < s->count; i++)
        set_sample(s, i);
    for (int i = 0; i < SIDE * SIDE; i++)
        s->depths[i] = empty;
    trial best = search_directions(s);
    double gain = unevenness_on_surface(s) - best.unevenness;
    *found = best.hidden < most_hidden + e3_max(gain, 0) / 2;
    *viewpoint = best.from;
    viewpoint->certain = gain > certain_gain && !e3_is_flat(scene);
    choose_side(scene, viewpoint);
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}
