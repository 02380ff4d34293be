/* A body set upright, with its planes, axes and exceptions cut to its size. All is in the body's
 * frame. */
#pragma once

#include "e3sym.h"
#include "shape/body.h"

typedef struct {
    size_t index; /* in the result */
    bool holds;
    uint8_t color[4];
    vec3 direction;  /* a plane's normal, or along an axis */
    vec3 corners[4]; /* a plane's rectangle. The first two are the ends of an axis or a 2D line. */
    int order;
    const char *noun; /* of a pattern, after its count; or NULL */
} e3_figure_mark;

typedef struct {
    const char *kind;
    uint8_t color[4];
    vec3 center;
    double radius;
} e3_figure_spot;

/* It lives in the task's scratch. */
typedef struct {
    e3_body body;
    mat3 upright; /* its rows point right, away and up; in 2D it is the identity */
    int plane_count, axis_count, spot_count;
    e3_figure_mark *planes, *axes;
    e3_figure_spot *spots; /* the result's exceptions, in its order */

    /* The title: what holds and, unless it is NULL, the overall group and a remark on it. */
    const char *group, *overall;
    char remark[48];
    const char *caption; /* or NULL */
    bool doubtful;

    const uint8_t *tints; /* a colour for each of the shape's triangles, or NULL */
} e3_figure;

/* With at most `most` planes and as many axes: chosen to be as unlike as can be. */
e3sym_status e3_figure_create(e3_figure *figure, const e3sym_shape *shape,
                              const e3sym_result *result, size_t most, e3_task *task);

/* With the axes of a label for pose estimation. */
e3sym_status e3_figure_of_bop(e3_figure *figure, const e3sym_shape *shape, const e3sym_bop *bop,
                              size_t most, e3_task *task);

/* With a colour for each design, and the largest patterns as axes. */
e3sym_status e3_figure_of_parts(e3_figure *figure, const e3sym_shape *shape,
                                const e3sym_parts *parts, size_t most, e3_task *task);

/* The least and greatest of direction . site, from a large sample of the sites. */
void e3_figure_span(const e3_figure *figure, vec3 direction, double span[2]);
