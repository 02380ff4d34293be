/* The storage of an e3sym_result.
 *
 * Each call takes geometry in the cloud's frame and stores it in the input's coordinates, with the
 * largest coordinate of a normal or direction positive. Items are listed in the order in which they
 * are added. A call fails only when memory runs out. */
#pragma once

#include "base/motion.h"
#include "fit/search.h"

/* An empty result for this cloud, or NULL when memory runs out. */
e3sym_result *e3_result_new(const e3sym_cloud *cloud);

/* For the fields that no call below sets. Its counts are those of the lists as they are now. */
e3sym_summary *e3_result_edit_summary(e3sym_result *result);

/* After the last addition. Where no overall group was set, it is the one that holds. */
void e3_result_finish(e3sym_result *result);

/* ---- Two and three dimensions ---- */

/* What holds, or the overall group, in the input's coordinates. */
e3_group e3_result_group(const e3sym_result *result, bool overall);

void e3_result_set_overall(e3sym_result *result, const e3_group *group, double confidence,
                           double asymmetry);
e3sym_status e3_result_add_exception(e3sym_result *result, const e3_exception *own,
                                     e3sym_error *error);

/* Sets the name, order, centre and inversion, and lists the elements. A centre that may slide along
 * an axis or a mirror goes where it is nearest the origin of the cloud's frame. */
e3sym_status e3_result_set_group(e3sym_result *result, const e3_group *group, e3sym_error *error);

e3sym_status e3_result_add_mirror(e3sym_result *result, vec3 normal, vec3 point, e3sym_fit fit,
                                  e3sym_error *error);
e3sym_status e3_result_add_axis(e3sym_result *result, e3_group_axis axis, vec3 point, e3sym_fit fit,
                                e3sym_error *error);

/* The part of a picture that supports a plane or an axis that was added. */
void e3_result_set_ends(e3sym_result *result, size_t plane, vec3 from, vec3 to);
void e3_result_set_radius(e3sym_result *result, size_t axis, double radius);

/* Lists a cyclic group or Cinfv as a near miss, by its generator. */
e3sym_status e3_result_add_near_group(e3sym_result *result, const e3_group *group, e3sym_fit fit,
                                      e3sym_error *error);

/* ---- Any dimension. An order of 0 stands for any turn. ---- */

void e3_result_set_center(e3sym_result *result, const double *center);
e3sym_status e3_result_add_plane(e3sym_result *result, const double *normal, const double *point,
                                 e3sym_fit fit, e3sym_error *error);
e3sym_status e3_result_add_element(e3sym_result *result, const e3_motion *motion, int order,
                                   e3sym_error *error);
e3sym_status e3_result_add_near(e3sym_result *result, const e3_motion *motion, int order,
                                e3sym_fit fit, e3sym_error *error);

/* Copies the alignment, whose element gives only the order. */
e3sym_status e3_result_add_alignment(e3sym_result *result, const e3_motion *motion,
                                     const e3sym_alignment *alignment, e3sym_error *error);
e3sym_status e3_result_set_spectrum(e3sym_result *result, const double *eigenvalues, size_t count,
                                    size_t eigengap, e3sym_error *error);
