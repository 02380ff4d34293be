#include "propose/e3sym/ball_query.h"

#include "propose/e3sym/bit_set.h"

static vec3f offset_to(const e3_samples *samples, int index, vec3f from) {
    return (vec3f){samples->x[index] - from.x, samples->y[index] - from.y,
                   samples->z[index] - from.z};
}

static void append(e3_ball *patch, vec3f offset, float radius) {
    float per_radius = 1 / radius;
    patch->x[patch->count] = offset.x * per_radius;
    patch->y[patch->count] = offset.y * per_radius;
    patch->z[patch->count++] = offset.z * per_radius;
}

void e3_ball_scan_reference(const e3_samples *samples, vec3f center, float radius, e3_ball *patch) {
    patch->count = 0;
    for (int i = 0; i < samples->count && patch->count < E3_MAX_PATCH_SIZE; i++) {
        vec3f offset = offset_to(samples, i, center);
        if (vec3_length(vec3_widen(offset)) < radius)
            append(patch, offset, radius);
    }
}

/* A set of bits puts the tree's answer back in the samples' order. */
void e3_ball_search(const e3_samples *samples, const e3_kdtree *tree, vec3f center, float radius,
                    e3_neighbour found[E3_MAX_SAMPLE_COUNT + E3_LEAF_SIZE], e3_ball *patch) {
    uint64_t inside[E3_MAX_SAMPLE_COUNT / E3_SET_BITS] = {0};
    for (int i = e3_kdtree_within(tree, center, radius, found); i-- > 0;)
        e3_set_add(inside, found[i].index);
    patch->count = 0;
    for (int word = 0; word < e3_set_words(samples->count); word++)
        for (uint64_t bits = inside[word]; bits && patch->count < E3_MAX_PATCH_SIZE;
             bits &= bits - 1)
            append(patch, offset_to(samples, e3_set_lowest(word, bits), center), radius);
}

/* A scan costs the same at any radius, and the tree's cost follows the ball's area. */
bool e3_ball_wants_tree(int sample_count, double radius) {
    return sample_count >= 2048 && radius <= 0.03;
}
