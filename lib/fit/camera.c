/* Whether a scan is a single view, where it was seen from, and the depths that were seen.
 *
 * From the viewpoint no point hides another, and the points cover the picture evenly, as pixels do.
 * Directions on a spiral are scored by those two, and the best are polished by pattern search. */
#include "fit/camera.h"

#include "base/select.h"

#include <string.h>

/* ---- The picture of depths ---- */

enum {
    PIXELS = E3_CAMERA_PIXELS,
    BORDER = 8, /* in pixels; the outermost stay empty */
};

/* Discs of this many spacings leave one hole in 500 among points that fell at random. */
static const float splat_spacings = 1.4F;

/* Gives the pixel's coordinates and the depth. */
static vec3f project(const e3_camera *camera, vec3f point) {
    float along[3];
    for (int i = 0; i < 3; i++)
        along[i] = camera->axes[i][0] * point.x + camera->axes[i][1] * point.y +
                   camera->axes[i][2] * point.z;
    float distance = 1 + (float)camera->viewpoint.nearness * along[2];
    float shrink = 1 / (distance > E3_LEAST_DISTANCE ? distance : E3_LEAST_DISTANCE);
    return (vec3f){along[0] * shrink + camera->middle[0], along[1] * shrink + camera->middle[1],
                   along[2]};
}

void e3_camera_clearance(const e3_camera *camera, vec3f point, float clearance[2]) {
    vec3f at = project(camera, point);
    const int16_t *depths = camera->depths[(int)e3_clamp(at.y, 0, PIXELS - 1) * PIXELS +
                                           (int)e3_clamp(at.x, 0, PIXELS - 1)];
    clearance[0] = (float)depths[0] / E3_DEPTH_STEPS_PER_UNIT - at.z;
    clearance[1] = (float)depths[1] / E3_DEPTH_STEPS_PER_UNIT + at.z;
}

static void set_axes(e3_camera *camera, double scale) {
    mat3 frame = mat3_frame(camera->viewpoint.ahead, (vec3){1, 0, 0});
    for (int i = 0; i < 3; i++) {
        vec3f axis = vec3_narrow(vec3_scale(frame.row[i], i < 2 ? scale : 1));
        camera->axes[i][0] = axis.x;
        camera->axes[i][1] = axis.y;
        camera->axes[i][2] = axis.z;
    }
}

/* Fits the picture to the points. Returns its pixels per unit, or 0 if the points surround it. */
static double aim(e3_camera *camera, const vec3f *points, int count) {
    set_axes(camera, 1);
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (int i = 0; i < count; i++) {
        vec3f at = project(camera, points[i]);
        if (!(1 + camera->viewpoint.nearness * at.z > E3_LEAST_DISTANCE))
            return 0;
        for (int k = 0; k < 2; k++) {
            low[k] = e3_min(low[k], k ? at.y : at.x);
            high[k] = e3_max(high[k], k ? at.y : at.x);
        }
    }
    double scale = (PIXELS - 2 * BORDER) / e3_max(e3_max(high[0] - low[0], high[1] - low[1]), 0.1);
    set_axes(camera, scale);
    for (int k = 0; k < 2; k++)
        camera->middle[k] = (float)(PIXELS - scale * (low[k] + high[k])) / 2;
    return scale;
}

static void splat(e3_camera *camera, vec3f at, float radius) {
    int depth = (int)(at.z * E3_DEPTH_STEPS_PER_UNIT);
    for (int y = (int)(at.y - radius + 0.5F); y < (int)(at.y + radius + 0.5F); y++) {
        float up = (float)y + 0.5F - at.y, half = sqrtf(fabsf(radius * radius - up * up));
        for (int x = (int)(at.x - half + 0.5F); x < (int)(at.x + half + 0.5F); x++) {
            int16_t *depths = camera->depths[y * PIXELS + x];
            depths[0] = (int16_t)e3_min_int(depths[0], depth);
            depths[1] = (int16_t)e3_min_int(depths[1], -depth);
        }
    }
}

/* It leaves no camera if some points are not in front of it. */
static e3sym_status set_camera(e3_partial *partial, const e3_viewpoint *viewpoint, e3_task *task) {
    const vec3f *points = partial->surface->points;
    const e3_patch *patches = partial->surface->patches;
    int count = partial->surface->count;
    e3_camera *made = E3_NEW(&task->scratch, e3_camera, 1);
    float *reaches = E3_NEW(&task->scratch, float, count);
    if (!made || !reaches)
        return e3_out_of_memory(task->error);
    made->viewpoint = *viewpoint;
    made->middle[0] = made->middle[1] = 0;
    double scale = aim(made, points, count);
    if (scale == 0)
        return E3SYM_OK;
    for (int i = 0; i < count; i++) {
        double facing = fabs(vec3_dot(viewpoint->ahead, vec3_widen(patches[i].normal)));
        reaches[i] = patches[i].reach * (float)sqrt(facing);
    }
    double spacing = E3_SPACING_PER_REACH * e3_quantile(reaches, count, 0.5);
    float radius = (float)e3_clamp(splat_spacings * spacing * scale, 1, BORDER - 2);
    for (int pixel = 0; pixel < PIXELS * PIXELS; pixel++)
        made->depths[pixel][0] = made->depths[pixel][1] = E3_NO_DEPTH;
    for (int i = 0; i < count; i++)
        splat(made, project(made, points[i]), radius);
    partial->camera = made;
    return E3SYM_OK;
}

/* ---- The viewpoint ---- */

enum {
    SIDE = 1 << E3_VIEW_BITS,
    LEAST_SAMPLES = 128,
    DIRECTIONS = 120,
    STARTS = 2,
    DESCENTS = 14,
    SPOKES = 4,
    PICTURE_DEPTHS = 1 << 20 /* 16 diameters; a search takes under 500 pictures */
};

static const float cell_spacings = 0.6F;
/* Two samples in one cell are two layers when this many cells apart, across the surface. */
static const float layer_gap = 1.5F;
static const double unevenness_weight = 2;
/* A near camera must earn its extra freedom. */
static const double most_nearness = 0.8, nearness_price = 0.01;
static const double deviations_per_nearness = 8, sureness_per_deviation = 0.01;
/* Some samples share a cell even from the true viewpoint, along the outlines of what is in front.
 */
static const double most_hidden = 0.03, hopelessly_hidden = 0.1;
/* The origin is the sensor unless another place explains the scan this much better. */
static const double origin_credit = 0.015, origin_cosine = 0.9;
/* A scan is a view for certain when it is this much more even in the picture than on the surface.
 */
static const double certain_gain = 0.005;

typedef struct {
    const e3_partial *partial;
    int count;
    e3_view_samples samples;
    e3_picture picture;
    int32_t pictures, depths[SIDE * SIDE];
} view_search;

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
static void set_sample(view_search *s, int i) {
    static const float flattening = 0.5F, least_facing = 0.1F;
    const e3_patch *patch = &s->partial->surface->patches[i];
    float unit = 1 / ((float)s->partial->surface->spacing * sqrtf(patch->weight));
    float length = patch->length * unit, width = patch->width * unit;
    float thickness = flattening * patch->thickness * unit;
    float face = length * length * width * width;
    float side = thickness * thickness * (length * length + width * width) / 2;
    const vec3f point = s->partial->surface->points[i], normal = patch->normal;
    for (int k = 0; k < 3; k++) {
        s->samples.point[k][i] = k == 0 ? point.x : k == 1 ? point.y : point.z;
        s->samples.normal[k][i] = k == 0 ? normal.x : k == 1 ? normal.y : normal.z;
    }
    s->samples.flat[i] = e3_maxf(face - side, 0);
    s->samples.bulk[i] = side + least_facing * least_facing * face + 1e-7F;
    s->samples.weight[i] = 1.001F - e3_unit_clamp(e3_patch_roughness(patch));
}

/* Each picture's depths lie far beyond those of the last, which spares clearing the cells. */
static double share_hidden(view_search *s, int count, float gap) {
    static const float steps_per_unit = 0x1p16F;
    const e3_picture *picture = &s->picture;
    int32_t depths[E3_VIEW_SAMPLES], steps[E3_VIEW_SAMPLES], base = ++s->pictures * PICTURE_DEPTHS,
                                                             hidden = 0;
    for (int i = 0; i < count; i++)
        depths[i] = base + (int32_t)(picture->depth[i] * steps_per_unit);
    for (int i = 0; i < count; i++) {
        steps[i] = depths[i] - s->depths[picture->cell[i]];
        s->depths[picture->cell[i]] = depths[i];
    }
    for (int i = 0; i < count; i++)
        hidden += (steps[i] < PICTURE_DEPTHS / 2) &
                  (fabsf((float)steps[i]) * picture->facing[i] > gap * steps_per_unit);
    return (double)hidden / count;
}

static double unevenness(const view_search *s, int count, double areas, double log_areas) {
    float weight = 0;
#pragma omp simd reduction(+ : weight)
    for (int i = 0; i < count; i++)
        weight += s->samples.weight[i];
    return (log(areas / weight) * weight - log_areas) / count;
}

static trial try_viewpoint(view_search *s, e3_viewpoint from, int count) {
    double cell = cell_spacings * s->partial->surface->spacing *
                  sqrt((double)s->partial->surface->count / count);
    cell = e3_max(cell, 0.5 / SIDE);
    mat3 frame = mat3_frame(from.ahead, (vec3){1, 0.3, 0.2});
    for (int axis = 0; axis < 3; axis++) {
        vec3f row = vec3_narrow(vec3_scale(frame.row[axis], axis < 2 ? 1 / cell : 1));
        memcpy(s->picture.axes[axis], &row, sizeof row);
    }
    s->picture.nearness = (float)from.nearness;
    E3_KERNEL(s->partial->simd, e3_take_picture)(&s->samples, count, &s->picture);
    return (trial){from, share_hidden(s, count, layer_gap * (float)cell),
                   unevenness(s, count, s->picture.areas, s->picture.log_areas)};
}

static double cost_of(const trial *t) {
    return t->hidden + unevenness_weight * t->unevenness + nearness_price * fabs(t->from.nearness);
}

static bool keep_if_better(view_search *s, int count, trial *best, e3_viewpoint from) {
    trial other = try_viewpoint(s, from, count);
    bool better = cost_of(&other) < cost_of(best);
    *best = better ? other : *best;
    return better;
}

static trial descend(view_search *s, e3_viewpoint start, int count, double step, double last_step) {
    trial best = try_viewpoint(s, start, count);
    for (int round = 0; round < DESCENTS && step > last_step; round++) {
        e3_viewpoint from = best.from;
        mat3 frame = mat3_frame(from.ahead, (vec3){1, round, 0.3});
        bool moved = false;
        for (int spoke = 0; spoke < SPOKES; spoke++) {
            from.ahead =
                vec3_unit(vec3_step(frame.row[2], spoke % 2 ? step : -step, frame.row[spoke / 2]));
            moved |= keep_if_better(s, count, &best, from);
        }
        from = best.from;
        for (int way = -1; way <= 1; way += 2) {
            e3_viewpoint nearer = from;
            nearer.nearness =
                e3_clamp(from.nearness + 2 * way * step, -most_nearness, most_nearness);
            moved |= keep_if_better(s, count, &best, nearer);
        }
        step *= moved ? 0.85 : 0.55;
    }
    return best;
}

/* How uneven the samples are over the surface itself. */
static double unevenness_on_surface(const view_search *s) {
    double areas = 0, log_areas = 0;
    for (int i = 0; i < s->count; i++) {
        float area = sqrtf(s->samples.flat[i] + s->samples.bulk[i]);
        areas += s->samples.weight[i] * area;
        log_areas += s->samples.weight[i] * logf(area);
    }
    return unevenness(s, s->count, areas, log_areas);
}

static trial search_directions(view_search *s) {
    static const double same_basin = 0.95;
    int half = e3_min_int(s->count, E3_VIEW_SAMPLES / 2);
    trial coarse[DIRECTIONS], best = {.from.ahead = {0, 0, 1}, .hidden = INFINITY};
    for (int i = 0; i < DIRECTIONS; i++)
        coarse[i] =
            try_viewpoint(s, (e3_viewpoint){.ahead = e3_spiral_direction(i, DIRECTIONS)}, half);
    for (int start = 0; start < STARTS; start++) {
        const trial *lowest = coarse;
        for (int i = 1; i < DIRECTIONS; i++)
            lowest = cost_of(&coarse[i]) < cost_of(lowest) ? &coarse[i] : lowest;
        if (lowest->hidden > hopelessly_hidden)
            break;
        e3_viewpoint from = lowest->from;
        trial found = descend(s, from, half, 0.13, 0.05);
        best = cost_of(&found) < cost_of(&best) ? found : best;

        for (int i = 0; i < DIRECTIONS; i++)
            if (fabs(vec3_dot(coarse[i].from.ahead, from.ahead)) > same_basin)
                coarse[i].hidden = INFINITY;
    }
    return isinf(best.hidden) ? best : descend(s, best.from, s->count, 0.06, 0.015);
}

/* A solid bulges toward the camera more than away from it, and the camera is not behind it. */
static void choose_side(const e3_partial *partial, e3_viewpoint *viewpoint) {
    double sum = 0, squares = 1e-12;
    for (int i = 0; i < partial->surface->count; i++) {
        const e3_patch *patch = &partial->surface->patches[i];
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

static e3_viewpoint seen_from(vec3 sensor) {
    return (e3_viewpoint){vec3_unit(vec3_scale(sensor, -1)), 1 / vec3_length(sensor), 1, true};
}

static bool find_viewpoint(view_search *s, vec3 origin, e3_viewpoint *viewpoint) {
    for (int i = 0; i < s->count; i++)
        set_sample(s, i);
    memset(s->depths, 0, sizeof s->depths);
    s->pictures = 0;
    trial best = search_directions(s);
    double gain = unevenness_on_surface(s) - best.unevenness;
    bool from_origin = false;
    if (vec3_length(origin) > 1 / most_nearness) {
        trial there = try_viewpoint(s, seen_from(origin), s->count);
        from_origin = cost_of(&there) < cost_of(&best) + origin_credit &&
                      fabs(vec3_dot(there.from.ahead, best.from.ahead)) > origin_cosine;
    }
    *viewpoint = from_origin ? seen_from(origin) : best.from;
    if (!from_origin) {
        viewpoint->certain = gain > certain_gain && !e3_is_flat(s->partial->surface);
        choose_side(s->partial, viewpoint);
    }
    return best.hidden < most_hidden + e3_max(gain, 0) / 2;
}

e3sym_status e3_find_camera(e3_partial *partial, vec3 sensor, bool believed, e3_task *task) {
    e3_viewpoint viewpoint;
    if (partial->dimensions == 2)
        return E3SYM_OK;
    if (believed) {
        viewpoint = seen_from(sensor);
        return vec3_length(sensor) > E3_LEAST_DISTANCE ? set_camera(partial, &viewpoint, task)
                                                       : E3SYM_OK;
    }
    if (partial->surface->count < LEAST_SAMPLES)
        return E3SYM_OK;
    e3_arena mark = task->scratch;
    view_search *s = E3_NEW(&task->scratch, view_search, 1);
    if (!s)
        return e3_out_of_memory(task->error);
    s->partial = partial;
    s->count = e3_min_int(partial->surface->count / 16 * 16, E3_VIEW_SAMPLES);
    bool found = find_viewpoint(s, sensor, &viewpoint);
    e3_arena_rewind(&task->scratch, mark);
    return found ? set_camera(partial, &viewpoint, task) : E3SYM_OK;
}
