/* Closed surfaces to build solids from. Each call adds to what the solid already has. */
#pragma once

#include "samples/solid.h"

typedef struct {
    double x, y;
} e3_corner;

/* A skin over a series of rings. Add a ring's points to the solid, anticlockwise as seen from the
 * next ring, then end it. Rings have equally many points, but a ring of one point closes an end. */
typedef struct {
    e3_solid *solid;
    uint32_t previous, current; /* the first points of the last two rings */
} e3_loft;

e3_loft e3_loft_begin(e3_solid *solid);
void e3_loft_end_ring(e3_loft *loft);
void e3_loft_tip(e3_loft *loft, vec3 point);

/* Between two opposite corners, low then high, along the axes. */
void e3_add_box(e3_solid *solid, vec3 low, vec3 high);

/* Spins a profile about z. A corner's x is its radius and its y its height. The profile runs
 * anticlockwise, and starts and ends on the axis. */
void e3_add_lathe(e3_solid *solid, const e3_corner *profile, int count, int sides);

/* Extrudes an anticlockwise outline along z. The mean of its corners must see all of them. */
void e3_add_prism(e3_solid *solid, const e3_corner *outline, int count, double low, double high);

#define E3_COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

static inline vec3 e3_polar(double radius, double angle, double z) {
    return (vec3){radius * cos(angle), radius * sin(angle), z};
}
