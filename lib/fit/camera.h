/* The space that a depth camera saw to be empty: all that lies before the surface or beside it. */
#pragma once

#include "fit/partial.h"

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

struct e3_camera {
    e3_viewpoint viewpoint;
    /* A point x has the depth z = axes[2] . x and the pixel axes . x / (1 + nearness z) + middle.
     */
    float axes[3][3], middle[2];
    /* The depth of the nearest surface about each pixel, then that of the farthest, negated. */
    int16_t depths[E3_CAMERA_PIXELS * E3_CAMERA_PIXELS][2];
};

/* The least 1 + nearness z of anything that the camera can see. */
#define E3_LEAST_DISTANCE 0.1F

/* Sets partial->camera, which lives in the task's scratch, if the surface is a single view.
 * `sensor` is in the partial's frame. Unless it is `believed`, it is only tried: a depth camera's
 * own files have it at their origin. */
e3sym_status e3_find_camera(e3_partial *partial, vec3 sensor, bool believed, e3_task *task);

/* How far a point lies before the surface, as seen from the front and from behind. More than 1
 * outside the silhouette. */
void e3_camera_clearance(const e3_camera *camera, vec3f point, float clearance[2]);

/* ---- For the kernel ---- */

enum {
    E3_VIEW_SAMPLES = 2048,
    E3_VIEW_BITS = 8 /* the picture wraps round after 2 to this power cells */
};

/* Along a ray r, a sample's patch covers the area sqrt(flat (normal . r)^2 + bulk). */
typedef struct {
    float point[3][E3_VIEW_SAMPLES], normal[3][E3_VIEW_SAMPLES];
    float flat[E3_VIEW_SAMPLES], bulk[E3_VIEW_SAMPLES], weight[E3_VIEW_SAMPLES];
} e3_view_samples;

typedef struct {
    float axes[3][3]; /* the first two in cells, and the third ahead */
    float nearness;
    int32_t cell[E3_VIEW_SAMPLES];
    float depth[E3_VIEW_SAMPLES], facing[E3_VIEW_SAMPLES];
    float areas, log_areas; /* weighted sums */
} e3_picture;

/* Fills a picture that has its axes and nearness, from `count` samples, a multiple of 16. */
typedef void e3_take_picture_fn(const e3_view_samples *samples, int count, e3_picture *picture);
E3_DECLARE_KERNEL(e3_take_picture_fn, e3_take_picture);

/* Added to a cell's coordinates, to keep them positive. */
#define E3_VIEW_OFFSET 4096.0F
