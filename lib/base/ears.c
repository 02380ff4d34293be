/* Ear clipping (Meisters, "Polygons have ears", 1975), shortest diagonal first. That makes stout
 * triangles, and keeps short the search for corners within an ear, which are sorted by x. */
#include "base/ears.h"

#include <stdlib.h>

static const double FLAT_HEIGHT = 1e-6;

/* Each is taken only when there is no better one left, as in a polygon that crosses itself. */
typedef enum {
    STOUT,
    EMPTY,
    FLAT, /* it has no area, and may be a kink from rounding that blocks its neighbours */
    CONVEX,
    ANY /* whose diagonal is no edge yet */
} ear_grade;

static int by_x(const void *a, const void *b) {
    double left = ((const e3_sorted_ear *)a)->x, right = ((const e3_sorted_ear *)b)->x;
    return (left > right) - (left < right);
}

static bool is_at(e3_sorted_ear p, const e3_ear *corner) {
    return p.x == corner->x && p.y == corner->y;
}

/* A corner within `margin` of the diagonal counts as inside. One that the ear's own repeat, as at
 * the bridge to a hole, does not. */
static inline bool is_inside(const e3_sorted_ear *p, const e3_ear *a, const e3_ear *b,
                             const e3_ear *c, double margin) {
    return E3_TURN(*c, *a, *p) >= -margin && E3_TURN(*a, *b, *p) >= 0 && E3_TURN(*b, *c, *p) >= 0 &&
           p->corner->after && !is_at(*p, a) && !is_at(*p, b) && !is_at(*p, c);
}

static bool holds_a_corner(e3_polygon *polygon, e3_ear *ear, double margin) {
    const e3_ear a = *ear->before, b = *ear, c = *ear->after;
    if (is_inside(polygon->sorted + ear->blocker, &a, &b, &c, margin))
        return true;
    double low = e3_min(a.x, e3_min(b.x, c.x)), high = e3_max(a.x, e3_max(b.x, c.x));
    const e3_sorted_ear *first = polygon->sorted, *end = first + polygon->count;
    for (int span = polygon->count; span > 1; span -= span / 2)
        first += first[span / 2].x < low ? span / 2 : 0;
    const e3_sorted_ear *p = first;
    while (p < end && p->x <= high && !is_inside(p, &a, &b, &c, margin))
        p++;
    polygon->steps_left -= p - first;
    bool holds = p < end && p->x <= high;
    ear->blocker = holds ? (int32_t)(p - polygon->sorted) : 0;
    return holds;
}

static bool is_ear(e3_polygon *polygon, e3_ear *b, ear_grade grade) {
    const e3_ear *a = b->before, *c = b->after;
    /* A loop that touches itself ends in spikes. */
    if (a->vertex == b->vertex || b->vertex == c->vertex || a->vertex == c->vertex)
        return true;
    if (c->after != a && polygon->is_taken &&
        polygon->is_taken(polygon->context, a->vertex, c->vertex))
        return false;
    double turn = E3_TURN(*a, *b, *c);
    double diagonal = sqrt(e3_square(c->x - a->x) + e3_square(c->y - a->y));
    if (grade == FLAT)
        return fabs(turn) <=
               FLAT_HEIGHT * (diagonal + sqrt(e3_square(b->x - a->x) + e3_square(b->y - a->y)));
    double least_height = grade == STOUT ? 0.01 * diagonal + 1e-7 : 1e-12;
    return grade == ANY ||
           (turn > least_height * diagonal &&
            (grade == CONVEX || !holds_a_corner(polygon, b, least_height * diagonal / 10)));
}

/* Rounds of the loop clip the ears up to a length, which grows once none is left. */
static e3_ear *clip_grade(e3_polygon *polygon, e3_ear *at, int *left, ear_grade grade) {
    for (double limit = 0; *left > 2 && limit < INFINITY;) {
        double next_limit = INFINITY;
        for (int idle = 0; *left > e3_max_int(idle, 2) && --polygon->steps_left > 0; idle++) {
            e3_ear *before = at->before, *after = at->after;
            double length =
                (before->side != after->side ? 1 : 2) * vec3_distance(before->point, after->point);
            if (length > limit) {
                next_limit = e3_min(next_limit, length);
            } else if (is_ear(polygon, at, grade)) {
                polygon->clip(polygon->context, at);
                before->after = after;
                after->before = before;
                at->before = at->after = NULL;
                after = before;
                --*left;
                idle = -1;
            }
            at = after;
        }
        limit = 1.3 * next_limit;
        for (int i = 0, kept = 0; kept < *left; i++)
            if (polygon->sorted[i].corner->after)
                polygon->sorted[kept++] = polygon->sorted[i];
        polygon->count = *left;
    }
    return at;
}

const e3_ear *e3_clip_ears(e3_polygon *polygon, mat3 frame) {
    e3_ear *at = polygon->corners;
    int left = polygon->count;
    for (int i = 0; i < left; i++) {
        at[i].x = vec3_dot(frame.row[0], at[i].point);
        at[i].y = vec3_dot(frame.row[1], at[i].point);
        at[i].blocker = 0;
        at[i].before = &at[(i ? i : left) - 1];
        at[i].before->after = &at[i];
        polygon->sorted[i] = (e3_sorted_ear){at[i].x, at[i].y, &at[i]};
    }
    qsort(polygon->sorted, (size_t)left, sizeof *polygon->sorted, by_x);
    for (int grade = STOUT; grade <= ANY && left > 2;) {
        int before = left;
        at = clip_grade(polygon, at, &left, (ear_grade)grade);
        grade = grade == FLAT && left < before ? STOUT : grade + 1;
    }
    return at;
}
