/* How much of a camera's view of a mesh a turn changes. */
#pragma once

#include "shape/body.h"
#include "shape/frame.h"

typedef struct e3_views e3_views;

/* The triangles of a mesh that can be seen from outside, as a shape over the same points. *area is
 * the mean area of its silhouette, in the input's units. All lives in the task's scratch. */
e3sym_status e3_visible_surface(const e3_body *body, e3sym_shape *visible, double *area,
                                e3_task *task);

/* Draws the views, which live in the task's scratch, in a frame that lies along the mesh's
 * principal axes. `area` is from e3_visible_surface. Two surfaces are alike within `reach`, in the
 * input's units, or within the views' own sharpness if that is 0. */
e3sym_status e3_views_create(e3_views **made, const e3_body *body, const e3_frame *frame,
                             double area, double reach, e3_task *task);

/* The moments of what the views see, weighted by its colour if it has any. */
e3_moments e3_views_moments(const e3_views *views);

/* The largest share of the silhouette that a turn moves at all, seen along the principal axes. */
double e3_views_outline_change(const e3_views *views, const e3_isometry *turn);

/* The change in the view that shows it best, as a multiple of the most that a symmetry may make.
 * It stops at the first view past `enough`. An `effort` below 1 uses only so much of the views.
 * One thread at a time may call it. */
double e3_views_change(const e3_views *views, const e3_isometry *turn, double effort, double enough,
                       int threads);
