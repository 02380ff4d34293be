/* The principal axes of a patch: the frames of the paper's equations 5 and 6. The eight frames
 * differ only in their signs, which the encoder applies. */
#pragma once

#include "propose/e3sym/ball_query.h"

enum {
    E3_FRAMES = 8,
    E3_RADIUS_STEPS = 32767 /* the radius, in the units of an aligned patch */
};

typedef struct {
    vec3f axes[3];      /* of unit length and either sign; the widest spread first */
    float variances[3]; /* along them, in square radii */
} e3_ball_frame;

/* The frames of up to E3_BLOCK patches. A point weighs (1 - r^2)^4 in the covariance, so that
 * neither a point that crosses the edge of the ball nor damage out there turns the frame. */
typedef void e3_ball_frames_fn(const e3_ball *patches, int count, e3_ball_frame *frames);
E3_DECLARE_KERNEL(e3_ball_frames_fn, e3_ball_frames);

/* False where two eigenvalues are equal, so that the frames are not determined. */
bool e3_frame_is_determined(const e3_ball_frame *frame);

/* A patch's coordinates along its axes. Each array has room for whole blocks. */
typedef struct {
    int count;
    int16_t *along[3];
} e3_aligned_ball;

/* Fills in the first aligned->count points. */
typedef void e3_align_ball_fn(const e3_ball *patch, const e3_ball_frame *frame,
                              const e3_aligned_ball *aligned);
E3_DECLARE_KERNEL(e3_align_ball_fn, e3_align_ball);
