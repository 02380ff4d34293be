/* Candidates for the symmetry of a whole picture or volume, about its centroid. */
#pragma once

#include "fit/intensity.h"

e3_source e3_propose_raster_sweeps;

/* The order of the turn about an axis that the probes show, or 1. It is 0 if any turn fits. */
int e3_order_about(const e3_jet_probes *probes, vec3 axis, vec3 center, int most);
