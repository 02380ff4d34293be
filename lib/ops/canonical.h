/* The one pose of a body that does not depend on the pose that it came in. */
#pragma once

#include "ops/chosen.h"

/* The motion, within the body's frame, that puts its centre at the origin, its main axis on z and
 * its main mirror on x = 0. */
e3sym_status e3_canonical_motion(const e3_chosen *chosen, e3_isometry *motion, e3_task *task);
