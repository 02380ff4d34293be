#include "base/eigen3_lanes.h"
#include "propose/e3sym/frame_averaging.h"

#include <float.h>

typedef int16_t vhalf __attribute__((vector_size(2 * LANES)));

/* Lanes from `live` on are 0. */
static inline vfloat load_coordinate(const float *coordinates, int live) {
    return (vfloat)((vint)vload(coordinates) & (vlanes() < live));
}

typedef struct {
    vfloat total, sums[3], squares[3], products[3];
} lane_sums;

/* Lanes from `live` on have no weight. */
__attribute__((always_inline)) static inline void add_points(lane_sums *s, const e3_ball *patch,
                                                             int first, int live) {
    vfloat p[3] = {load_coordinate(patch->x + first, live), load_coordinate(patch->y + first, live),
                   load_coordinate(patch->z + first, live)};
    vfloat weight = vmax(1 - p[0] * p[0] - p[1] * p[1] - p[2] * p[2], vsplat(0));
    weight *= weight;
    weight = (vfloat)((vint)(weight * weight) & (vlanes() < live));
    s->total += weight;
    for (int axis = 0; axis < 3; axis++) {
        vfloat weighted = weight * p[axis];
        s->sums[axis] += weighted;
        s->squares[axis] += weighted * p[axis];
        s->products[(axis + 2) % 3] += weighted * p[(axis + 1) % 3];
    }
}

static void set_covariance(const e3_ball *patch, e3_symmetric_lanes *all, int lane) {
    lane_sums s = {0};
    int first = 0;
    for (; first + LANES < patch->count; first += LANES)
        add_points(&s, patch, first, LANES);
    add_points(&s, patch, first, patch->count - first);
    float share = 1 / (vsum(s.total) + FLT_MIN);
    float mean[3] = {vsum(s.sums[0]) * share, vsum(s.sums[1]) * share, vsum(s.sums[2]) * share};
    vfloat *diagonal[] = {&all->xx, &all->yy, &all->zz}, *off[] = {&all->yz, &all->xz, &all->xy};
    for (int axis = 0; axis < 3; axis++) {
        (*diagonal[axis])[lane] = vsum(s.squares[axis]) * share - mean[axis] * mean[axis];
        (*off[axis])[lane] =
            vsum(s.products[axis]) * share - mean[(axis + 1) % 3] * mean[(axis + 2) % 3];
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
        vfloat x = load_coordinate(patch->x + i, count - i),
               y = load_coordinate(patch->y + i, count - i);
        vfloat z = load_coordinate(patch->z + i, count - i);
        for (int axis = 0; axis < 3; axis++) {
            vec3f a = frame->axes[axis];
            vint steps = vtruncate((x * a.x + y * a.y + z * a.z) * (float)E3_RADIUS_STEPS);
            vhalf along = __builtin_convertvector(steps, vhalf);
            memcpy(aligned->along[axis] + i, &along, sizeof along);
        }
    }
}
