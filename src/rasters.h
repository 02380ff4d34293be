/* What the verbs do with a picture or a volume. */
#pragma once

#include "detection.h"

/* In place of e3sym_file_read, for a path that e3sym_raster_format knows. A depth picture fills the
 * subject's file, and anything else its raster. */
e3sym_status read_raster(subject_file *subject, const e3sym_read_options *reading, batch_job *job);

e3sym_status describe_raster(const subject_file *subject, batch_job *job);
e3sym_status view_raster(subject_file *subject, int width, int height, batch_job *job);
e3sym_status align_raster(subject_file *subject, const e3sym_pose *pose, batch_job *job);

/* A `limit` of 0 measures one. */
e3sym_status measure_raster(subject_file *subject, double limit, batch_job *job);
e3sym_status symmetrize_raster(subject_file *subject, e3sym_blend blend, const double *side,
                               batch_job *job);
