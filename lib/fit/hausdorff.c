/* The one-sided Hausdorff distance from a moved mesh to the mesh, by sounding and climbing.
 *
 * The worst place is a corner that sticks out, or lies amid a face that lands in a hollow. So the
 * known misses, the vertices and some samples are landed, and a pattern search climbs from the few
 * that are farthest off. The result is that of a real place, so it is never too high. */
#include "fit/hausdorff.h"

#include "base/random.h"
#include "base/select.h"

/* Of 384 mirrors that real parts and ShapeNet meshes break, these leave 5% short by a tenth. Four
 * times the places and summits leave 2%, and add a third to the time of a whole detection. */
enum {
    SUMMITS = 3,
    SOUNDED = 3072,         /* vertices, times the effort */
    MOST_SOUNDED = 1 << 16, /* at full effort */
    MOST_OTHER_PLACES = 8192,
    LOOKS_PER_LANDING = 8 /* in the table of vertices, for the same time */
};

/* A climb seldom doubles its height. */
static const double least_summit = 0.5;

/* A pattern search over the surface for the place that lands farthest off. */
static e3_miss climb(e3_exact *exact, const e3_isometry *move, vec3 start, double step) {
    enum {
        WAYS = 6,
        ROUNDS = 16
    };
    const e3_triangle_tree *own = exact->surface->mesh->tree;
    double best = 0;
    e3_miss top = {0};
    mat3 ways = mat3_identity();
    for (int round = 0; round < ROUNDS && step > best / 100; round++) {
        vec3f near[WAYS];
        e3_miss places[WAYS];
        e3_foot feet[WAYS];
        for (int k = 0; k < WAYS; k++)
            near[k] = vec3_narrow(vec3_step(start, k % 2 ? step : -step, ways.row[k / 2]));
        e3_triangle_tree_nearest(own, near, WAYS, 1, 0, feet);
        for (int k = 0; k < WAYS; k++)
            places[k] = (e3_miss){.point = feet[k].point, .triangle = feet[k].index};
        e3_exact_feet(exact, move, places, WAYS, E3_FARTHEST_LANDING, 0, feet);
        double before = best;
        for (int k = 0; k < WAYS; k++)
            if (sqrtf(feet[k].squared_distance) > best) {
                best = sqrtf(feet[k].squared_distance);
                top = places[k];
                start = vec3_widen(places[k].point);
            }
        /* It gains nearly a whole step on the way into a wide hole. */
        step *= round && best - before > 0.6 * step ? 1.5 : best > 1.2 * before ? 1 : 0.5;
        ways = mat3_multiply(ways, mat3_rotation((vec3){0.6, 0.48, 0.64}, 1)); /* off any ridge */
    }
    if (best > 0)
        e3_exact_measure(exact, move, &top, 1);
    return top;
}

/* A plain face may land deeper in a hole than the hole's own wall lands in that face. */
e3_miss e3_worst_about(e3_exact *exact, const e3_isometry *move, e3_miss place) {
    e3_isometry back = e3_isometry_inverse(move);
    vec3 point = vec3_widen(place.point);
    double step = place.depth;
    for (int k = 0; k < (exact->onto == exact ? 2 : 1); k++) {
        e3_miss top = climb(exact, move, k ? e3_move(&back, point) : point, step);
        if (top.past_rim && exact->rims_unknown)
            continue;
        /* A low wall that has no partner counts for more than its depth. */
        float depth = top.depth > place.depth ? top.depth : place.depth;
        place = top.excess > place.excess ? top : place;
        place.depth = depth;
    }
    return place;
}

/* Gives each of the misses up for the fellow that this move takes to the same absent feature. */
static void aim_at_absent(const e3_exact *exact, const e3_isometry *move, e3_miss *places,
                          int count) {
    e3_isometry across = e3_isometry_after(e3_isometry_inverse(move), exact->to_absent);
    e3_foot feet[E3_LANDING_BATCH];
    e3_exact_feet(exact, &across, places, count, exact->floor + E3_MOST_SAG, 0, feet);
    for (int i = 0; i < count; i++)
        if (feet[i].index >= 0 && !places[i].outside) {
            places[i].point = feet[i].point;
            places[i].triangle = feet[i].index;
        }
}

/* The deepest of some of the misses, under another move. It adds up the share that misses. */
static e3_miss deepest_of(e3_exact *exact, const e3_isometry *move, size_t most, double *share) {
    const e3_misses *misses = &exact->misses;
    e3_miss deepest = exact->deepest_allowed, places[E3_LANDING_BATCH];
    if (deepest.depth > 0)
        e3_exact_measure(exact, move, &deepest, 1);
    size_t stride = misses->count / most + 1;
    for (size_t next = 0, samples = 0; next < misses->count || !samples;) {
        int count = 0;
        for (; count < E3_LANDING_BATCH / 2 && next < misses->count; next += stride)
            places[count++] = misses->items[next];
        if (exact->absent)
            aim_at_absent(exact, move, places, count);
        for (; samples < E3_LANDING_BATCH / 2; samples++)
            places[count++] = e3_sample_place(exact, (int)samples);
        e3_exact_measure(exact, move, places, count);
        for (const e3_miss *place = places; place < places + count; place++) {
            if (place->excess > deepest.excess && !(place->past_rim && exact->rims_unknown))
                deepest = *place;
            *share += e3_is_miss(exact, place) ? (double)stride * place->share : 0;
        }
    }
    return deepest;
}

/* The places that land farthest off, first the worst, and each on a slope of its own. */
typedef struct {
    int count;
    e3_miss places[SUMMITS];
} summits;

static void offer_summit(summits *s, e3_miss place) {
    summits others = {0};
    for (const e3_miss *known = s->places; known < s->places + s->count; known++)
        if (vec3_distance(vec3_widen(place.point), vec3_widen(known->point)) >
            2 * e3_max(place.depth, known->depth))
            others.places[others.count++] = *known;
        else if (known->depth >= place.depth)
            return;
    E3_INSERT_SORTED(others.places, others.count, SUMMITS, place, .depth, >);
    *s = others;
}

/* A search may stop at any point that is too near for a summit. */
static void sound(const e3_exact *exact, const e3_isometry *move, e3_miss *places, int count,
                  summits *s) {
    double least =
        e3_max(e3_exact_negligible(exact), s->count ? least_summit * s->places[0].depth : 0);
    e3_foot feet[E3_LANDING_BATCH];
    e3_exact_feet(exact, move, places, count, E3_FARTHEST_LANDING, least, feet);
    for (int i = 0; i < count; i++) {
        places[i].depth = sqrtf(feet[i].squared_distance);
        if (places[i].depth > least && !places[i].outside)
            offer_summit(s, places[i]);
    }
}

/* The known features are those of other moves, and need not be the worst of this one. So about
 * `most` vertices are landed, beside those that have a partner, and half as many other places. */
static void sound_everywhere(const e3_exact *exact, const e3_isometry *move, int most, summits *s) {
    const e3_mesh *mesh = exact->surface->mesh;
    e3_miss places[E3_LANDING_BATCH];
    for (int first = 0; first < e3_min_int(most / 2, MOST_OTHER_PLACES);
         first += E3_LANDING_BATCH) {
        for (int i = 0; i < E3_LANDING_BATCH; i++)
            places[i] = e3_telling_place(exact, e3_counterexample_count(exact) + first + i);
        sound(exact, move, places, E3_LANDING_BATCH, s);
    }
    int64_t stride = e3_golden_stride(mesh->vertex_count);
    for (int done = 0, landed = 0;
         done < mesh->vertex_count && landed + done / LOOKS_PER_LANDING < most;) {
        int count = 0;
        for (; count < E3_LANDING_BATCH && done < mesh->vertex_count; done++) {
            vec3f vertex = mesh->vertices[done * stride % mesh->vertex_count];
            if (!e3_exact_has_vertex(exact->onto, e3_move(move, vec3_widen(vertex))))
                places[count++] = (e3_miss){.point = vertex};
        }
        sound(exact, move, places, count, s);
        landed += count;
    }
}

static int vertices_to_sound(double effort) {
    if (effort >= 1)
        return MOST_SOUNDED;
    return effort > 0 ? (int)(effort * SOUNDED) : SOUNDED / 3;
}

static e3_miss climb_summit(e3_exact *exact, const e3_isometry *move, e3_miss place) {
    e3_foot own;
    e3_triangle_tree_nearest(exact->surface->mesh->tree, &place.point, 1, 1, 0, &own);
    place.triangle = own.index;
    e3_exact_measure(exact, move, &place, 1);
    return e3_worst_about(exact, move, place);
}

void e3_exact_describe(e3_exact *exact, const e3_isometry *move, double effort, e3_fit *fit) {
    size_t most = effort < 1 ? (size_t)(128 * effort) + 16 : exact->misses.count + 1;
    double share = 0;
    e3_miss known = deepest_of(exact, move, most, &share);
    summits s = {0};
    if (known.excess > e3_exact_negligible(exact))
        s.places[s.count++] = known = e3_worst_about(exact, move, known);
    if (!exact->rims_unknown)
        sound_everywhere(exact, move, vertices_to_sound(effort), &s);
    /* The pass alone says what holds. */
    double most_need = effort < 1 || known.excess > exact->tolerance ? INFINITY : exact->tolerance;
    fit->matched = e3_clamp(1 - share, 0, fit->matched);
    fit->need = e3_max(fit->need, known.excess);
    fit->largest = e3_max(fit->largest, known.depth);
    for (int i = 0; i < s.count && s.places[i].depth > least_summit * fit->largest; i++) {
        if (s.places[i].excess > 0)
            continue; /* the known one, since a sounding gives only depths */
        e3_miss top = climb_summit(exact, move, s.places[i]);
        fit->need = e3_max(fit->need, e3_min(top.excess, most_need));
        fit->largest = e3_max(fit->largest, top.depth);
    }
}
