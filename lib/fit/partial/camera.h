/* The space that a depth camera saw to be empty: all that lies before the surface or beside it. */
#pragma once

#include "base/task.h"
#include "shape/patches.h"

enum {
    E3_CAMERA_PIXELS = 128, /* along a side */
    E3_NO_DEPTH = 0x7fff
};

#define E3_DEPTH_STEPS_PER_UNIT 8192.0F

/* The camera stands at -ahead / nearness. A nearness of 0 is a distant one. */
typedef struct {
    vec3 ahead;
    double nearness;
    /* A distant view reads the same from behind. How much better that reading must be to win, as
     * a share of the probes. */
    float sureness;
    bool certain; /* it was given, or the density of the points shows it */
} e3_viewpoint;

typedef struct {
    e3_viewpoint viewpoint;
    /* A point x has the depth z = axes[2] . x and the pixel axes . x / (1 + nearness z) + middle.
     */
    float axes[3][3], middle[2];
    /* The depth of the nearest surface about each pixel, then that of the farthest, negated. */
    int16_t depths[E3_CAMERA_PIXELS * E3_CAMERA_PIXELS][2];
} e3_camera;

/* The least 1 + nearness z of anything that the camera can see. */
#define E3_LEAST_DISTANCE 0.1F

/* Sets *camera, which lives in the task's scratch, to NULL if some points are not in front of it.
 */
e3sym_status e3_camera_new(const e3_viewpoint *viewpoint, const vec3f *points,
                           const e3_patch *patches, int count, const e3_camera **camera,
                           e3_task *task);

/* How far a point lies before the surface, as seen from the front and from behind. More than 1
 * outside the silhouette. */
void e3_camera_clearance(const e3_camera *camera, vec3f point, float clearance[2]);
