/* Two other kd-trees behind one C interface, as oracles for tests and rivals for benchmarks. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Points are packed x, y, z, and outlive the tree. Distances are squared. */
typedef struct {
    const char *name;
    void *(*build)(const float *points, int count);
    void (*free)(void *tree);
    float (*nearest)(void *tree, const float *query);
    float (*kth_nearest)(void *tree, const float *query, int k); /* NULL if it has none */
    int (*count_within)(void *tree, const float *query, float radius);
} peer_kdtree;

enum {
    PEER_KDTREES = 2,
    PEER_MOST_NEIGHBOURS = 64
};

extern const peer_kdtree peer_kdtrees[PEER_KDTREES];

#ifdef __cplusplus
}
#endif
