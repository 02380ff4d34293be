#include "train/contrast.h"

static double nearness_of(const e3_samples *candidates, int index, vec3f place) {
    double distance = vec3_distance(vec3_widen(e3_sample(candidates, index)), vec3_widen(place));
    return e3_square(e3_max(1 - e3_square(distance / E3_PLACE_RADIUS), 0));
}

float e3_contrast_reference(float *distances, const e3_samples *candidates, vec3f place) {
    int count = e3_padded(candidates->count);
    double least = INFINITY, least_near = INFINITY, nearest = 0;
    for (int i = 0; i < count; i++) {
        double nearness = isfinite(distances[i]) ? nearness_of(candidates, i, place) : 0;
        least = e3_min(least, distances[i]);
        least_near = nearness > 0 ? e3_min(least_near, distances[i]) : least_near;
        nearest = e3_max(nearest, nearness);
    }
    if (nearest < E3_LEAST_NEARNESS)
        return -1;
    double sum = 0, near_sum = 0;
    for (int i = 0; i < count; i++) {
        sum += exp(least - distances[i]);
        near_sum += nearness_of(candidates, i, place) * exp(e3_min(least_near - distances[i], 0));
    }
    for (int i = 0; i < count; i++) {
        double near = nearness_of(candidates, i, place) * exp(e3_min(least_near - distances[i], 0));
        distances[i] = (float)(near / near_sum - exp(least - distances[i]) / sum);
    }
    return (float)e3_max(log(sum / near_sum) + least_near - least, 0);
}
