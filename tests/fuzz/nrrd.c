#include "fuzz/raster.h"

FUZZ_RASTER("input.nrrd")
