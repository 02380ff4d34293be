/* The exact verdict: whether a move carries every triangle of a designed mesh onto the mesh, as
 * finely as the faceting there allows. One thread uses it at a time. */
#pragma once

#include "base/table.h"
#include "fit/faceting.h"
#include "fit/landing.h"
#include "fit/search.h"

/* A place on a triangle that a move took off the surface. */
typedef struct {
    vec3f point;
    int32_t triangle;
    float depth;   /* how far off it landed */
    float excess;  /* the same, less what the faceting explains */
    float share;   /* of the surface that it stands for; 0 for a corner */
    bool outside;  /* it lies just past the triangle's rim, and landed on the surface */
    bool past_rim; /* it landed where the surface has ended */
} e3_miss;

/* The triangles about a vertex. */
typedef struct {
    uint64_t directions; /* a bit for each way that one of them faces */
    uint64_t rim;        /* 0 if they go all round it */
} e3_fan;

typedef E3_ARRAY(e3_miss) e3_misses;

enum {
    E3_MOST_COUNTEREXAMPLES = 64,
    E3_REMEMBERED_PASSES = 4
};

/* The share of the surface that features may take up. A mug's handle has about 8%. */
#define E3_FEATURE_SHARE 0.05

/* No search looks farther, and a place that finds nothing counts as this far. */
#define E3_FARTHEST_LANDING 0.25F

/* The side of the cells that a fine mesh is tiled in. */
#define E3_TILE (1.0 / 48)

/* How far off a pose may be for e3_exact_refine: about what the probes leave. */
#define E3_POSE_REACH 0.004

typedef struct e3_exact {
    const e3sym_cloud *cloud;
    const e3_surface *surface;
    e3_task *task;
    struct e3_exact *onto; /* where its probes land: itself, unless two shapes are compared */
    double floor;          /* a step smaller than this is no feature */
    double tolerance;      /* the floor, or the caller's */
    bool rims_unknown;     /* what lands past a rim is missing, and no miss */
    e3_faceting faceting;

    e3_misses misses; /* the features, once they are known */
    /* Where those are absent from a pattern, the misses are their fellows, which this takes there.
     */
    bool absent;
    e3_isometry to_absent;

    e3_miss deepest_allowed; /* the worst of those that the caller's tolerance let pass */

    /* Places that showed some move to be wrong, and are tried first on the next. A ring. */
    int counterexample_count;
    e3_miss counterexamples[E3_MOST_COUNTEREXAMPLES];

    /* The latest moves under which nothing missed. A ring. */
    int passed_count;
    e3_isometry passed[E3_REMEMBERED_PASSES];

    uint64_t *names; /* of the vertices, by the cells that they lie in */
    e3_table vertices, triangles;
    e3_fan *fans; /* of the first vertex in each cell */
    bool open;

    float *tile_shares; /* for the first triangle of each tile, that of the tile; otherwise 0 */

    /* Room for a pass. */
    uint64_t *moved_names;
    int32_t *seen;
    e3_miss *places;
    e3_foot *feet;
} e3_exact;

/* For a cloud with a mesh. It lives in the task's scratch. */
e3sym_status e3_exact_new(const e3_search *search, e3_exact **made);

/* Fails if memory ran out in any call below. */
e3sym_status e3_exact_status(const e3_exact *exact);

/* Whether a mesh was drawn and not measured: a good part of it is flat faces, or nearly all of it
 * matches itself to its faceting under `move`, which may be NULL, or a principal mirror. */
bool e3_is_designed(e3_exact *exact, const e3_isometry *move);

/* Lands `count` places, at most E3_LANDING_BATCH, and sets their depth, excess and past_rim. For
 * one that is no miss, the first two may be up to the floor too high. */
void e3_exact_land(e3_exact *exact, const e3_isometry *move, e3_miss *places, int count);

/* The same, and right for those too. */
void e3_exact_measure(e3_exact *exact, const e3_isometry *move, e3_miss *places, int count);

/* Only their feet, as e3_find_feet gives them. */
void e3_exact_feet(const e3_exact *exact, const e3_isometry *move, const e3_miss *places, int count,
                   double cap, double enough, e3_foot *feet);

/* The distance below which nothing misses. */
double e3_exact_negligible(const e3_exact *exact);

/* Whether one is known to lie within the floor of a point. None is, until a pass has listed them.
 */
bool e3_exact_has_vertex(const e3_exact *exact, vec3 point);

static inline bool e3_is_miss(const e3_exact *exact, const e3_miss *place) {
    return place->excess > exact->tolerance && !(place->past_rim && exact->rims_unknown);
}

/* The surface's sample `index`, which are spread by area, and a triangle's middle. */
e3_miss e3_sample_place(const e3_exact *exact, int index);
e3_miss e3_triangle_place(const e3_exact *exact, int triangle);

/* The counterexamples, then in turn samples by area and triangles by number, which favours detail.
 */
e3_miss e3_telling_place(const e3_exact *exact, int index);

static inline int e3_counterexample_count(const e3_exact *exact) {
    return e3_min_int(exact->counterexample_count, E3_MOST_COUNTEREXAMPLES);
}

/* A place whose circle about the axis of `round` shows where the shape repeats: one of these that
 * lies on `feature`, which may be NULL, or else one of the samples. */
e3_miss e3_exact_anchor(const e3_exact *exact, const e3_group *round, const e3_miss *places,
                        size_t count, const e3_exception *feature);

/* Whether the counterexamples, and a few dozen other places, land within `slack` of where they
 * must. A counterexample gets at most `share` of its own depth. */
bool e3_exact_glance(e3_exact *exact, const e3_isometry *move, double slack, double share);

/* Lands every triangle, and says whether none missed. It keeps some that do as counterexamples, and
 * appends them to the list, which may be NULL. After about `most` it stops, and those stand for the
 * rest. */
bool e3_exact_pass(e3_exact *exact, const e3_isometry *move, e3_misses *misses, int most);

/* Fits the pose to the faces that match; and then to rounding, where vertices land on vertices. */
void e3_exact_refine(e3_exact *exact, e3_group *group);
void e3_exact_polish(e3_exact *exact, e3_group *group);

/* Fits a rough pose to the vertices alone, and says whether they then pair up. Where quads are
 * strongly bent and split unevenly, the faces do not show the pose. */
bool e3_exact_pair_vertices(e3_exact *exact, e3_group *group);

/* Whether the vertices land near vertices, but not on them. */
bool e3_exact_is_short_of_vertices(const e3_exact *exact, const e3_group *group);

/* Puts the search's exact verdict over its metric. That still verifies, at the tolerance that it
 * has now; a refinement at full effort ends in the exact pose, and a move is described by its worst
 * place. */
e3sym_status e3_exact_metric(e3_search *search);
