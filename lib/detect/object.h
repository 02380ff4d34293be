/* The symmetry of an object whose scan is uneven, has extra things in it, or lacks parts. */
#pragma once

#include "fit/evidence.h"
#include "propose/wheel.h"

/* Sets a metric under which a point that lands where the surface is missing is no mismatch. */
e3sym_status e3_object_metric(e3_search *search);

/* Takes the findings of the whole search, and raises their overall group where the object has more.
 * It may replace the search's metric. */
e3sym_status e3_find_object(e3_search *search, e3_findings *findings);

/* The rest is for fitting the odds. */
typedef struct {
    e3_group group; /* in the partial's frame */
    e3_rim rim;
    e3_evidence evidence;
    double odds;
    double exactness; /* of the probes that land near the surface, the share that land on it */
    int samples;      /* that it was weighed with */
} e3_claim;

/* One reading of a scan: with its ground set aside, or all of it. */
typedef struct {
    e3_partial partial;
    bool fragment;     /* as in e3_find_mismatch */
    bool nearly_whole; /* the whole search has already come near its mirrors */
    bool uneven;       /* as in e3_find_mirrors */
    int count;
    e3_claim claims[E3_MAX_FINDINGS]; /* likeliest first */
} e3_object;

/* `ground` and `whole` may be NULL. A claim that is `hopeless` at a glance gets no second look. */
e3sym_status e3_weigh_object(const e3_search *search, const e3_ground *ground,
                             const e3_findings *whole, double hopeless, e3_object *object);

/* Whether the shape is a closed mesh, which lacks nothing unless it has no symmetry. */
bool e3_is_closed(const e3_search *search);
