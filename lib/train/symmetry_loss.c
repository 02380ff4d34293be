#include "train/symmetry_loss.h"

static const float anywhere = 1e3F;

/* A reflection is its own inverse and keeps distances, so the two sums of equation 11 are equal. */
double e3_chamfer_loss(const e3_samples *samples, const e3_kdtree *tree, e3_plane plane,
                       e3_plane *slope) {
    double loss = 0, share = 2.0 / tree->count, squared = vec3_dot(plane.normal, plane.normal);
    *slope = (e3_plane){0};
    for (int i = 0; i < tree->count; i++) {
        vec3 point = vec3_widen(e3_sample(samples, i));
        double height = e3_plane_height(plane, point) / squared;
        vec3 image = vec3_step(point, -2 * height, plane.normal);
        e3_neighbour nearest;
        vec3f query = vec3_narrow(image);
        e3_kdtree_nearest(tree, &query, 1, anywhere, &nearest);
        vec3 miss = vec3_sub(image, vec3_widen(e3_sample(samples, nearest.index)));
        loss += share * vec3_length(miss);

        vec3 pull = vec3_scale(vec3_unit(miss), -2 * share);
        double along = vec3_dot(pull, plane.normal) / squared;
        slope->normal = vec3_step(vec3_step(slope->normal, height, pull), along, image);
        slope->offset += along;
    }
    return loss;
}

vec3 e3_plane_between_slope(vec3 a, vec3 b, e3_plane slope) {
    vec3 normal = e3_plane_between(a, b).normal;
    vec3 by_normal = vec3_step(slope.normal, -slope.offset / 2, vec3_add(a, b));
    vec3 by_turning = vec3_scale(vec3_across(by_normal, normal), -1 / vec3_distance(a, b));
    return vec3_step(by_turning, -slope.offset / 2, normal);
}
