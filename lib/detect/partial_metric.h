/* How a partial surface is compared with itself. */
#pragma once

#include "fit/partial/evidence.h"
#include "propose/partial/wheel.h"

enum {
    E3_GLANCE_SAMPLES = 384
};

/* The metric_data of a partial search. */
typedef struct {
    e3_scene scene;
    e3_wheel wheel;
    /* A group that is taken to hold. An element that carries a fragment clear of itself has no
     * evidence of its own, and takes this confidence. */
    e3_group established;
    double confidence;
    bool complete; /* no fragment has that group by accident, so nothing is left to find */
} e3_partial;

/* As e3_partial_metric, and gives the data. The wheel is established. */
e3sym_status e3_partial_begin(e3_search *search, e3_partial **partial);

/* No tolerance accepts a symmetry that is more likely wrong than right. */
e3_fit e3_fit_of(const e3_evidence *evidence);
