#include "propose/e3sym/frame_averaging.h"
#include "base/eigen3.h"

/* Eigenvalues closer than this share of the largest are equal, as far as floats can tell. */
static const float least_eigengap = 1e-4F;

static vec3 point_of(const e3_ball *patch, int index) {
    return (vec3){patch->x[index], patch->y[index], patch->z[index]};
}

static mat3 covariance(const e3_ball *patch) {
    double total = 0;
    vec3 sum = {0};
    mat3 products = {0};
    for (int i = 0; i < patch->count; i++) {
        vec3 point = point_of(patch, i);
        double weight = e3_square(e3_square(e3_max(1 - vec3_dot(point, point), 0)));
        total += weight;
        sum = vec3_step(sum, weight, point);
        products = mat3_add_outer(products, vec3_scale(point, weight), point);
    }
    double share = total > 0 ? 1 / total : 0;
    return mat3_scale(mat3_add_outer(products, vec3_scale(sum, -share), sum), share);
}

void e3_ball_frames_reference(const e3_ball *patches, int count, e3_ball_frame *frames) {
    for (int i = 0; i < count; i++) {
        e3_eigen3 eigen = e3_eigen3_of(covariance(&patches[i]));
        for (int axis = 0; axis < 3; axis++) {
            frames[i].axes[axis] = vec3_narrow(eigen.vectors.row[axis]);
            frames[i].variances[axis] = (float)eigen.values[axis];
        }
    }
}

bool e3_frame_is_determined(const e3_ball_frame *frame) {
    const float *variances = frame->variances;
    float least = least_eigengap * variances[0];
    return variances[0] - variances[1] > least && variances[1] - variances[2] > least;
}

void e3_align_ball_reference(const e3_ball *patch, const e3_ball_frame *frame,
                             const e3_aligned_ball *aligned) {
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < aligned->count; i++) {
            double along = vec3_dot(point_of(patch, i), vec3_widen(frame->axes[axis]));
            aligned->along[axis][i] = (int16_t)(along * E3_RADIUS_STEPS);
        }
}
