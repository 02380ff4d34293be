#include "propose/sweep.h"

#include "base/parallel.h"
#include "base/select.h"

enum {
    RING_DIRECTIONS = 90,     /* 2 degrees apart */
    SPHERE_DIRECTIONS = 2048, /* about 3 degrees apart */
    RING_PROBES = 64,
    SPHERE_PROBES = 32,
    SHORTLIST = 64
};

static const double same_low = 0.985; /* the cosine of 10 degrees */

typedef struct {
    vec3 direction;
    double miss;
} trial;

typedef struct {
    const e3_field *field;
    vec3 center;
    double cosine, sine, along; /* the move is cosine I + sine [d]x + along d d^T */
    int count;
    trial best[SHORTLIST]; /* lowest miss first */
} sweep;

static sweep sweep_of(const e3_field *field, e3_group kind, vec3 center) {
    e3_isometry move;
    kind.frame = mat3_identity();
    e3_group_witnesses(&kind, 1, &move);
    const vec3 *row = move.linear.row;
    return (sweep){.field = field,
                   .center = center,
                   .cosine = row[0].x,
                   .sine = row[1].x,
                   .along = row[2].z - row[0].x};
}

static double miss_toward(const sweep *s, vec3 d, int probes) {
    vec3 w = vec3_scale(d, s->sine);
    mat3 linear = {{{s->cosine, -w.z, w.y}, {w.z, s->cosine, -w.x}, {-w.y, w.x, s->cosine}}};
    e3_isometry move =
        e3_isometry_about(mat3_add_outer(linear, vec3_scale(d, s->along), d), s->center);
    return e3_field_miss(s->field, &move, probes);
}

static void shortlist(sweep *s, trial next) {
    E3_INSERT_SORTED(s->best, s->count, SHORTLIST, next, .miss, <);
}

static void take_lows(const e3_search *search, const sweep *s, e3_group kind, int most,
                      e3_candidates *candidates) {
    /* A second look with more probes, since the best of many short looks is mostly luck. */
    sweep again = *s;
    again.count = 0;
    for (int i = 0; i < s->count; i++)
        shortlist(&again, (trial){s->best[i].direction,
                                  miss_toward(s, s->best[i].direction, E3_FIELD_PROBES)});
    for (int i = 0; i < again.count && most > 0; i++) {
        bool is_low = true;
        for (int j = 0; j < i && is_low; j++)
            is_low = fabs(vec3_dot(again.best[i].direction, again.best[j].direction)) < same_low;
        if (!is_low)
            continue;
        kind.frame = mat3_frame(again.best[i].direction, (vec3){0, 0, 1});
        kind.center = s->center;
        e3_polish(search, s->field, &kind);
        e3_candidates_add(candidates, kind);
        most--;
    }
}

void e3_sweep_ring(const e3_search *search, const e3_field *field, e3_group kind, vec3 axis,
                   vec3 center, int most, e3_candidates *candidates) {
    sweep s = sweep_of(field, kind, center);
    mat3 step = mat3_rotation(axis, E3_PI / RING_DIRECTIONS);
    vec3 direction = vec3_any_across(axis);
    for (int i = 0; i < RING_DIRECTIONS; i++, direction = mat3_apply(step, direction))
        shortlist(&s, (trial){direction, miss_toward(&s, direction, RING_PROBES)});
    take_lows(search, &s, kind, most, candidates);
}

typedef struct {
    const sweep *sweep;
    trial *trials;
} spiral;

static void try_spiral(const void *context, int first, int count) {
    const spiral *job = context;
    for (int i = first; i < first + count; i++) {
        vec3 direction = e3_spiral_direction(i, SPHERE_DIRECTIONS);
        job->trials[i] = (trial){direction, miss_toward(job->sweep, direction, SPHERE_PROBES)};
    }
}

void e3_sweep_sphere(const e3_search *search, const e3_field *field, e3_group kind, int most,
                     e3_candidates *candidates) {
    sweep s = sweep_of(field, kind, search->cloud->surface->centroid);
    trial trials[SPHERE_DIRECTIONS];
    e3_parallel(try_spiral, &(spiral){&s, trials}, SPHERE_DIRECTIONS, E3_BLOCK_SIZE,
                search->task->threads);
    for (int i = 0; i < SPHERE_DIRECTIONS; i++)
        shortlist(&s, trials[i]);
    take_lows(search, &s, kind, most, candidates);
}
