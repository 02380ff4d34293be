/* Where a scan was seen from, if it is a single view.
 *
 * From there no point hides another, and the points cover the picture evenly, as pixels do. */
#pragma once

#include "fit/partial/scene.h"

/* Sets *found to false where the scene is no single view. It needs the scene's samples alone. */
e3sym_status e3_find_viewpoint(const e3_scene *scene, e3_viewpoint *viewpoint, bool *found,
                               e3_task *task);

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
