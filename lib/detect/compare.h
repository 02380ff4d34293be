/* Whether two surfaces, or two point sets, are congruent. */
#pragma once

#include "e3sym.h"
#include "shape/cloud.h"

/* Unless `explain`, it gives only the likeness and, where they are alike, the transform. It leaves
 * the task's scratch as it was. */
e3sym_status e3_compare(const e3sym_cloud *first, const e3sym_cloud *second, bool explain,
                        e3sym_comparison *comparison, e3_task *task);
