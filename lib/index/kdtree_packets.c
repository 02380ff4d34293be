#include "index/kdtree_packets.h"

#include "index/kdtree_kernels.h"

float e3_kdtree_leaf_width(const e3_kdtree *tree) {
    float sum = 0;
    int count = 0;
    for (int leaf = 0; leaf < tree->leaf_count; leaf += tree->leaf_count / 64 + 1, count++) {
        const e3_kdnode *node = &tree->levels[0][leaf / E3_KD_FAN];
        for (int axis = 0; axis < 3; axis++)
            sum += node->high[axis][leaf % E3_KD_FAN] - node->low[axis][leaf % E3_KD_FAN];
    }
    return sum / (float)count;
}

void e3_kd_packets_reference(const e3_kdtree *tree, float leaf_width, const vec3f *queries,
                             int count, float cap, e3_neighbour *found) {
    (void)leaf_width;
    e3_kdtree_nearest(tree, queries, count, cap, found);
}
