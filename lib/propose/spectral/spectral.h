/* Spectral self-alignment as a source of candidates for a surface. */
#pragma once

#include "fit/search.h"

/* Gives mirrors, rotations and rotoreflections, from assignments that the encoder's best matches
 * make. It leaves the spectrum and the alignments in search->result. Unless the shape is
 * partial, the search has the metric of a whole surface. */
e3_source e3_propose_spectral;
