#include "base/eigen3_lanes.h"
#include "propose/e3sym/frame_averaging.h"

#include <float.h>

typedef int16_t vhalf __attribute__((vector_size(2 * LANES)));

/* Lanes past the end of the patch are 0. */
static inline vfloat load_coordinate(const float *coordinates, int first, int count) {
    return (vfloat)((vint)vload(coordinates + first) & (vlanes() + first < count));
}

static void set_covariance(const e3_ball *patch, e3_symmetric_lanes *all, int lane) {
    vfloat total = {0}, sums[3] = {{0}}, squares[3] = {{0}}, products[3] = {{0}};
    for (int i = 0; i < patch->count; i += LANES) {
        vfloat p[3] = {load_coordinate(patch->x, i, patch->count),
                       load_coordinate(patch->y, i, patch->count),
                       load_coordinate(patch->z, i, patch->count)};
        vfloat weight = vmax(1 - p[0] * p[0] - p[1] * p[1] - p[2] * p[2], vsplat(0));
        weight *= weight;
        weight *= weight;
        total += (vfloat)((vint)weight & (vlanes() + i < patch->count));
        for (int axis = 0; axis < 3; axis++) {
            sums[axis] += weight * p[axis];
            squares[axis] += weight * p[axis] * p[axis];
            products[axis] += weight * p[(axis + 1) % 3] * p[(axis + 2) % 3];
        }
    }
    float share = 1 / (vsum(total) + FLT_MIN);
    float mean[3] = {vsum(sums[0]) * share, vsum(sums[1]) * share, vsum(sums[2]) * share};
    vfloat *diagonal[] = {&all->xx, &all->yy, &all->zz}, *off[] = {&all->yz, &all->xz, &all->xy};
    for (int axis = 0; axis < 3; axis++) {
        (*diagonal[axis])[lane] = vsum(squares[axis]) * share - mean[axis] * mean[axis];
        (*off[axis])[lane] =
            vsum(products[axis]) * share - mean[(axis + 1) % 3] * mean[(axis + 2) % 3];
    }
}

void SIMD_NAME(e3_ball_frames)(const e3_ball *patches, int count, e3_ball_frame *frames) {
    for (int first = 0; first < count; first += LANES) {
        int lanes = e3_min_int(LANES, count - first);
        e3_symmetric_lanes all = {0};
        for (int lane = 0; lane < lanes; lane++)
            set_covariance(&patches[first + lane], &all, lane);
        e3_eigen3_lanes eigen = e3_eigen3_of_lanes(&all);
        for (int lane = 0; lane < lanes; lane++)
            for (int axis = 0; axis < 3; axis++) {
                const vpoint *v = &eigen.vectors[axis];
                frames[first + lane].axes[axis] = (vec3f){v->x[lane], v->y[lane], v->z[lane]};
                frames[first + lane].variances[axis] = eigen.values[axis][lane];
            }
    }
}

void SIMD_NAME(e3_align_ball)(const e3_ball *patch, const e3_ball_frame *frame,
                              const e3_aligned_ball *aligned) {
    for (int i = 0, count = aligned->count; i < count; i += LANES) {
        vfloat x = load_coordinate(patch->x, i, count), y = load_coordinate(patch->y, i, count);
        vfloat z = load_coordinate(patch->z, i, count);
        for (int axis = 0; axis < 3; axis++) {
            vec3f a = frame->axes[axis];
            vint steps = vtruncate((x * a.x + y * a.y + z * a.z) * (float)E3_RADIUS_STEPS);
            vhalf along = __builtin_convertvector(steps, vhalf);
            memcpy(aligned->along[axis] + i, &along, sizeof along);
        }
    }
}
