/* How much of the shape each sample of a scan stands for, and which samples test its symmetries. */
#pragma once

#include "shape/patches.h"
#include "shape/surface.h"

/* Multiplies the shares by the area about each sample, so that a densely scanned side counts for no
 * more than another, and sets the moments. `smoothed` says that the patches have one fixed radius.
 * It may overwrite them. */
e3sym_status e3_share_by_area(e3_surface *surface, int dimensions, e3_patch *patches, bool smoothed,
                              e3_task *task);

/* With `all`, a scan that has few enough samples uses each once. */
void e3_choose_probes(e3_surface *surface, bool all);
