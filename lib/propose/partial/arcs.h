/* Points of a plane, described as a few arcs of parabolas. */
#pragma once

typedef struct {
    float x, y;
    int source;
} e3_arc_point;

/* In the frame at (x, y) whose first axis is `along`, the curve is v = a0 + a1 u + a2 u^2. */
typedef struct {
    int first, count; /* of its points */
    float x, y, along_x, along_y;
    float terms[3];
    float variance, spread; /* about the curve, and the standard deviation along it */
} e3_arc;

enum {
    E3_LEAST_ARC_POINTS = 16
};

/* Reorders the points so that each arc's are together. `arcs` has room for one more than count /
 * E3_LEAST_ARC_POINTS. Returns the length of the description, in nats: the sum over the points of
 * the log of their arc's standard deviation, and a price for each split. */
double e3_fit_arcs(e3_arc_point *points, int count, e3_arc *arcs, int *arc_count);

static inline float e3_arc_place(const e3_arc *arc, const e3_arc_point *p) {
    return (p->x - arc->x) * arc->along_x + (p->y - arc->y) * arc->along_y;
}

static inline float e3_arc_residual(const e3_arc *arc, const e3_arc_point *p) {
    float u = e3_arc_place(arc, p),
          v = (p->y - arc->y) * arc->along_x - (p->x - arc->x) * arc->along_y;
    return v - (arc->terms[0] + u * (arc->terms[1] + u * arc->terms[2]));
}
