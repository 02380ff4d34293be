#include "fit/partial/bite.h"
#include "fit/partial/evidence.h"

#include <string.h>

enum {
    MOST_HOLES = 6,
    MOST_FAR_IMAGES = 24
};

static const float widest_hole = 0.2F;
/* The deepest image is seldom in the very middle of its hole. */
static const float reach_per_depth = 1.6F;
static const float least_seam = 0.4F;

static bool is_stray(const e3_image *image) {
    return image->stray > 0.5F;
}

/* The stray image that is farthest from the samples, or -1. */
static int find_deepest(const e3_scene *scene, const e3_image *images, int count, const bool *done,
                        float *depth) {
    int deepest = -1, far_count = 0;
    *depth = 0;
    for (int i = 0; i < count && far_count < MOST_FAR_IMAGES; i++) {
        if (done[i] || !is_stray(&images[i]))
            continue;
        float distance = images[i].nearest;
        if (distance >= E3_FARTHEST_IMAGE) {
            e3_neighbour found;
            e3_kdtree_nearest(&scene->tree, &images[i].at, 1, widest_hole, &found);
            distance = sqrtf(found.squared_distance);
            far_count++;
        }
        deepest = distance > *depth ? i : deepest;
        *depth = e3_maxf(distance, *depth);
    }
    return deepest;
}

void e3_find_holes(const e3_scene *scene, const e3_image *images, int count, bool *marked) {
    bool done[E3_WEIGHED_SAMPLES];
    memcpy(done, marked, sizeof *done * (size_t)count);
    for (int hole = 0; hole < MOST_HOLES; hole++) {
        float depth, rim = 1, seam = 0;
        int deepest = find_deepest(scene, images, count, done, &depth), inside[E3_WEIGHED_SAMPLES],
            size = 0;
        if (deepest < 0 || depth >= 0.99F * widest_hole)
            return;
        for (int i = 0; i < count; i++) {
            if (done[i] || !is_stray(&images[i]) ||
                vec3_distance(vec3_widen(images[i].at), vec3_widen(images[deepest].at)) >
                    reach_per_depth * depth)
                continue;
            done[inside[size++] = i] = true;
            rim += images[i].nearest < E3_FARTHEST_IMAGE ? images[i].stray : 0;
            seam += images[i].seam;
        }
        for (int i = 0; i < size; i++)
            marked[inside[i]] = seam > least_seam * rim;
    }
}
