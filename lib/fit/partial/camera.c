#include "fit/partial/camera.h"

#include "base/select.h"
#include "fit/partial/scene.h"

enum {
    SIDE = E3_CAMERA_PIXELS,
    BORDER = 8, /* in pixels; the outermost stay empty */
    MOST_SPLATS = 8192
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
    const int16_t *depths =
        camera->depths[(int)e3_clamp(at.y, 0, SIDE - 1) * SIDE + (int)e3_clamp(at.x, 0, SIDE - 1)];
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
    double scale = (SIDE - 2 * BORDER) / e3_max(e3_max(high[0] - low[0], high[1] - low[1]), 0.1);
    set_axes(camera, scale);
    for (int k = 0; k < 2; k++)
        camera->middle[k] = (float)(SIDE - scale * (low[k] + high[k])) / 2;
    return scale;
}

static void splat(e3_camera *camera, vec3f at, float radius) {
    int depth = (int)(at.z * E3_DEPTH_STEPS_PER_UNIT);
    for (int y = (int)(at.y - radius + 0.5F); y < (int)(at.y + radius + 0.5F); y++) {
        float up = (float)y + 0.5F - at.y, half = sqrtf(fabsf(radius * radius - up * up));
        for (int x = (int)(at.x - half + 0.5F); x < (int)(at.x + half + 0.5F); x++) {
            int16_t *depths = camera->depths[y * SIDE + x];
            depths[0] = (int16_t)e3_min_int(depths[0], depth);
            depths[1] = (int16_t)e3_min_int(depths[1], -depth);
        }
    }
}

e3sym_status e3_camera_new(const e3_viewpoint *viewpoint, const vec3f *points,
                           const e3_patch *patches, int count, const e3_camera **camera,
                           e3_task *task) {
    *camera = NULL;
    int splats = e3_min_int(count, MOST_SPLATS);
    e3_camera *made = E3_NEW(&task->scratch, e3_camera, 1);
    float *reaches = E3_NEW(&task->scratch, float, splats);
    if (!made || !reaches)
        return e3_out_of_memory(task->error);
    made->viewpoint = *viewpoint;
    made->middle[0] = made->middle[1] = 0;
    double scale = aim(made, points, splats);
    if (scale == 0)
        return E3SYM_OK;
    for (int i = 0; i < splats; i++) {
        double facing = fabs(vec3_dot(viewpoint->ahead, vec3_widen(patches[i].normal)));
        reaches[i] = patches[i].reach * (float)sqrt(facing * count / splats);
    }
    double spacing = E3_SPACING_PER_REACH * e3_quantile(reaches, splats, 0.5);
    float radius = (float)e3_clamp(splat_spacings * spacing * scale, 1, BORDER - 2);
    for (int pixel = 0; pixel < SIDE * SIDE; pixel++)
        made->depths[pixel][0] = made->depths[pixel][1] = E3_NO_DEPTH;
    for (int i = 0; i < splats; i++)
        splat(made, project(made, points[i]), radius);
    *camera = made;
    return E3SYM_OK;
}
