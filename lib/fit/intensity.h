/* How a picture or a volume is compared with itself. */
#pragma once

#include "fit/search.h"
#include "shape/raster.h"

/* Probes of one level: all of them, or those in a part of a picture. */
typedef struct {
    const e3_level *level;
    const e3_jet_probe *probes;
    int count;
} e3_jet_probes;

static inline e3_jet_probes e3_level_probes(const e3_level *level, int most) {
    return (e3_jet_probes){level, level->probes, e3_min_int(level->probe_count, most)};
}

/* One less the correlation of the probes' jets with those where they land, less what noise
 * explains: 0 for a symmetry, and about 1 by chance, or if most land where nothing is known. */
double e3_mismatch(const e3_jet_probes *probes, const e3_isometry *move);

/* The shift that gives this mismatch at a level, and the reverse. */
double e3_miss_of_mismatch(const e3_level *level, double mismatch);
double e3_mismatch_of_miss(const e3_level *level, double miss);

/* Moves the group's pose to fit one level. */
void e3_refine_on_level(const e3_jet_probes *probes, int dimensions, e3_group *group);

/* The metric_data of e3_intensity_metric. */
typedef struct {
    int level;
    bool every_feature; /* a symmetry needs what its worst places need, and not their mean */
} e3_comparison;

extern const e3_metric e3_intensity_metric;

/* Lists the places whose edges most of their images under the overall group lack. */
void e3_add_unmatched_features(const e3_search *search, e3_findings *findings);
