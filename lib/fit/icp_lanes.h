/* A step of ICP that is summed a match a lane, for *_simd.c files. */
#pragma once

#include "base/lanes.h"
#include "fit/icp.h"

/* The lower triangle of an e3_pose_step. Zero is an empty one. */
typedef struct {
    vfloat lhs[6][6], rhs[6];
} e3_lane_step;

static inline vpoint vturned(const float linear[3][3], vpoint a) {
    return (vpoint){vproject(a, linear[0]), vproject(a, linear[1]), vproject(a, linear[2])};
}

/* As e3_pose_step_add, for points that land at `height` above their planes. */
static inline void e3_lane_step_add(e3_lane_step *step, const float linear[3][3], vpoint point,
                                    vpoint moved, vpoint normal, vfloat height, vfloat weight) {
    vpoint back = {vdot(normal, vsplat_point(&linear[0][0], 3)),
                   vdot(normal, vsplat_point(&linear[0][1], 3)),
                   vdot(normal, vsplat_point(&linear[0][2], 3))};
    vpoint turn = vdifference(vcross(moved, normal), vcross(point, back));
    vpoint shift = vdifference(normal, back);
    const vfloat slope[6] = {turn.x, turn.y, turn.z, shift.x, shift.y, shift.z};
#pragma GCC unroll 6
    for (int i = 0; i < 6; i++) {
        vfloat weighted = weight * slope[i];
        step->rhs[i] -= weighted * height;
#pragma GCC unroll 6
        for (int j = 0; j <= i; j++)
            step->lhs[i][j] += weighted * slope[j];
    }
}

static inline void e3_lane_step_merge(e3_pose_step *step, const e3_lane_step *lanes) {
#pragma GCC unroll 6
    for (int i = 0; i < 6; i++) {
        step->rhs[i] += vsum(lanes->rhs[i]);
#pragma GCC unroll 6
        for (int j = 0; j <= i; j++)
            step->lhs[j][i] = step->lhs[i][j] += vsum(lanes->lhs[i][j]);
    }
}
