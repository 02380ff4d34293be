/* Candidates for the symmetry of a whole picture or volume, about its centroid. */
#pragma once

#include "fit/intensity.h"

e3_source e3_propose_raster_sweeps;
