/* The part of a picture that has a symmetry, and how far beyond chance it does. */
#pragma once

#include "fit/intensity.h"
#include "shape/cells.h"

enum {
    E3_BEARINGS = 128
};

/* A mirror holds in a rectangle about its line, and a turn in a disc about its centre. */
typedef struct {
    e3_group group;
    vec3 ends[2];       /* of the mirror's line */
    double radius;      /* of the disc, or half the rectangle's width */
    double evidence;    /* how far the cells there agree beyond chance */
    double correlation; /* of the cells there with their images */
} e3_support;

typedef struct {
    const e3_raster *raster;
    e3_cells cells[E3_LEVELS];
    vec3 middle;
    double reach; /* from the middle to a corner */
    e3_cells_along_fn *along;
    e3_steering bearings[E3_BEARINGS]; /* evenly round the circle */
    e3_cell_dots_fn *dots;
} e3_hog_pyramid;

e3sym_status e3_hog_pyramid_create(const e3_raster *raster, e3_hog_pyramid *picture, e3_task *task);

static inline e3_hog e3_cell_at(const e3_hog_pyramid *picture, const e3_cells *cells, vec3 place,
                                const e3_steering *steering) {
    e3_hog cell;
    picture->along(&cells->grid, e3_row_from(cells, place, place, 1), steering, &cell);
    return cell;
}

e3_support e3_support_of_mirror(const e3_hog_pyramid *picture, vec3 normal, vec3 point);

/* Of the order that has the most evidence about this centre. */
e3_support e3_support_of_center(const e3_hog_pyramid *picture, vec3 center);

/* Refines it on the pixels that support it, unless that loses evidence. */
void e3_support_refine(const e3_hog_pyramid *picture, e3_support *support);
