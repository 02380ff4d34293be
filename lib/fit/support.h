/* The part of a picture that has a symmetry, and how far beyond chance it does. */
#pragma once

#include "fit/intensity.h"
#include "shape/cells.h"

/* A mirror holds in a rectangle about its line, and a turn in a disc about its centre. */
typedef struct {
    e3_group group;
    vec3 ends[2];       /* of the mirror's line */
    double radius;      /* of the disc, or half the rectangle's width */
    double evidence;    /* in deviations of what chance gives */
    double correlation; /* of the cells there with their images */
} e3_support;

typedef struct {
    const e3_raster *raster;
    e3_cells cells[E3_LEVELS];
    vec3 middle;
    double reach; /* from the middle to a corner */
    e3_cells_along_fn *along;
    e3_cells_detrend_fn *detrend;
    e3_cell_dots_fn *dots;
} e3_hog_pyramid;

e3sym_status e3_hog_pyramid_create(const e3_raster *raster, e3_hog_pyramid *picture, e3_task *task);

e3_support e3_support_of_mirror(const e3_hog_pyramid *picture, vec3 normal, vec3 point);

/* Of the order that has the most evidence about this centre. */
e3_support e3_support_of_center(const e3_hog_pyramid *picture, vec3 center);

/* The probes of a level that lie in the support. `room` is for `most` of them. */
e3_jet_probes e3_support_probes(const e3_support *support, const e3_level *level,
                                e3_jet_probe *room, int most);

/* Refines it on the pixels that support it, unless that loses evidence. */
void e3_support_refine(const e3_hog_pyramid *picture, e3_support *support);
