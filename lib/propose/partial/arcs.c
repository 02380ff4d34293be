/* An arc is split in two, end to end or into the two sides of a wall, where that shortens the
 * description (Rissanen, 1978). */
#include "propose/partial/arcs.h"

#include "base/solve.h"
#include "base/vec3.h"

enum {
    MOST_DEPTH = 6
};

static const double least_variance = 2e-4 * 2e-4;
/* A shorter arc is not split end to end: its halves could lie across the wall. */
static const float shortest_spread = 0.04F;
/* Of its three terms and its variance, in nats. */
static const double price_of_arc = 8;

static e3_arc fit_arc(const e3_arc_point *points, int first, int count) {
    const e3_arc_point *p = points + first;
    float x = 0, y = 0, xx = 0, xy = 0, yy = 0, share = 1 / (float)count;
#pragma omp simd reduction(+ : x, y, xx, xy, yy)
    for (int i = 0; i < count; i++) {
        float dx = p[i].x - p->x, dy = p[i].y - p->y;
        x += dx;
        y += dy;
        xx += dx * dx;
        xy += dx * dy;
        yy += dy * dy;
    }
    float angle = atan2f(2 * (xy - x * y * share), xx - yy - (x * x - y * y) * share) / 2;
    e3_arc arc = {.first = first,
                  .count = count,
                  .x = p->x + x * share,
                  .y = p->y + y * share,
                  .along_x = cosf(angle),
                  .along_y = sinf(angle)};
    /* The frame leaves u and v with no mean and no correlation. */
    float u2 = 0, u3 = 0, u4 = 0, vu2 = 0, vv = 0;
#pragma omp simd reduction(+ : u2, u3, u4, vu2, vv)
    for (int i = 0; i < count; i++) {
        float u = e3_arc_place(&arc, p + i), v = e3_arc_residual(&arc, p + i);
        u2 += u * u;
        u3 += u * u * u;
        u4 += u * u * u * u;
        vu2 += v * u * u;
        vv += v * v;
    }
    double lhs[3][3] = {{count, 0, u2}, {0, u2 + 1e-9, u3}, {u2, u3, 1.0001 * u4 + 1e-9}};
    double terms[3] = {0, 0, vu2};
    e3_solve_definite(3, &lhs[0][0], terms);
    for (int i = 0; i < 3; i++)
        arc.terms[i] = (float)terms[i];
    arc.variance =
        (float)(e3_max(vv - terms[2] * vu2, 0) / e3_max_int(count - 3, 1) + least_variance);
    arc.spread = sqrtf(u2 * share);
    return arc;
}

static double length_of(const e3_arc *arc) {
    return arc->count * logf(arc->variance) / 2 + price_of_arc;
}

/* False if either half would be too small. */
static bool split(e3_arc_point *points, const e3_arc *arc, bool by_side, e3_arc halves[2]) {
    e3_arc_point *p = points + arc->first;
    int lower = 0;
    for (int i = 0; i < arc->count; i++) {
        e3_arc_point point = p[i];
        p[i] = p[lower];
        p[lower] = point;
        lower += (by_side ? e3_arc_residual(arc, &point) : e3_arc_place(arc, &point)) < 0;
    }
    if (e3_min_int(lower, arc->count - lower) < E3_LEAST_ARC_POINTS)
        return false;
    halves[0] = fit_arc(points, arc->first, lower);
    halves[1] = fit_arc(points, arc->first + lower, arc->count - lower);
    return true;
}

static double describe(e3_arc_point *points, const e3_arc *arc, int depth, e3_arc *arcs,
                       int *count) {
    int before = *count;
    double whole = length_of(arc), by_sides = INFINITY;
    e3_arc halves[2];
    if (split(points, arc, true, halves))
        by_sides = length_of(&halves[0]) + length_of(&halves[1]) + arc->count * log(2);
    if (depth < MOST_DEPTH && arc->spread > shortest_spread && split(points, arc, false, halves)) {
        double by_ends = describe(points, &halves[0], depth + 1, arcs, count);
        by_ends += describe(points, &halves[1], depth + 1, arcs, count);
        if (by_ends < e3_min(whole, by_sides))
            return by_ends;
    }
    if (by_sides < whole && split(points, arc, true, arcs + before)) {
        *count = before + 2;
        return by_sides;
    }
    arcs[before] = *arc;
    *count = before + 1;
    return whole;
}

double e3_fit_arcs(e3_arc_point *points, int count, e3_arc *arcs, int *arc_count) {
    e3_arc all = fit_arc(points, 0, count);
    *arc_count = 0;
    return describe(points, &all, 0, arcs, arc_count);
}
