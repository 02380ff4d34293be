#pragma once

#include "detection.h"
#include "e3sym.h"

/* Draws a shape with its parts, or if those are NULL with the subject's result, as a PNG at the
 * job's output path. A side of 0 is chosen to suit. */
e3sym_status write_picture(const e3sym_shape *shape, const e3sym_parts *parts,
                           const subject_file *subject, int width, int height, batch_job *job);
