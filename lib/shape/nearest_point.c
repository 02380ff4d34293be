/* The nearest point of a discrete set, in any dimension. */
#include "base/motion.h"
#include "shape/marks.h"
#include "shape/point_set.h"

enum {
    SCAN_ALWAYS = 24, /* so few points are scanned faster than they are searched */
    SCAN_AT_NEED = 4096,
    MOST_NEIGHBOURS = 256,
};

typedef struct {
    const e3_point_set *set;
    const double *place;
    int like; /* -1 takes any point that is not at the place itself */
    int best;
    double squared;
} query;

static inline void consider(query *q, int index) {
    double squared = e3_squared_distance(e3_point_at(q->set, index), q->place, q->set->dimensions);
    if (squared < q->squared &&
        (q->like < 0 ? squared > 0
                     : e3_marks_match(q->set->marks[index], q->set->marks[q->like]))) {
        q->best = index;
        q->squared = squared;
    }
}

/* Looks at ever more of the nearest shadows, until the rest are too far. False if it gave up. */
static bool search_tree(query *q) {
    vec3f shadow = e3_point_shadow(q->set, q->place);
    e3_neighbour found[MOST_NEIGHBOURS];
    int most = q->set->count > SCAN_AT_NEED ? MOST_NEIGHBOURS : 16;
    for (int k = 1; k <= most; k *= 16) {
        float cap = (float)(sqrt(q->squared) + 1e-6);
        int count = e3_kdtree_k_nearest(&q->set->tree, shadow, k, cap, found);
        for (int i = 0; i < count; i++)
            consider(q, found[i].index);
        if (count < k || sqrt((double)found[k - 1].squared_distance) + 2e-7 >= sqrt(q->squared))
            return true;
    }
    return false;
}

e3_partner e3_points_nearest(const e3_point_set *set, const double *place, int like, double cap) {
    query q = {set, place, like, -1, cap * cap};
    if (set->count <= SCAN_ALWAYS || (!search_tree(&q) && set->count <= SCAN_AT_NEED))
        for (int i = 0; i < set->count; i++)
            consider(&q, i);
    return (e3_partner){q.best, q.best < 0 ? cap : sqrt(q.squared)};
}

double e3_points_gap(const e3_point_set *set, int index) {
    return e3_points_nearest(set, e3_point_at(set, index), -1, 1).distance;
}
