/* Seeded partial scans of made-up things, for fitting and checking the confidence of a symmetry. */
#pragma once

#include "support/forms.h"

typedef enum {
    DAMAGE_CUT,   /* 10% to 35% is gone: in balls, in bands, or beyond one or two planes */
    DAMAGE_VIEW,  /* one depth camera's view; some have a part blocked, or a real one's noise */
    DAMAGE_EXTRA, /* a prop, clumps of clutter, or the ground */
    DAMAGE_NONE,
    DAMAGES
} damage;

/* Slabs, rods and lumps, put together as in furniture or a vehicle, with 0, 1 or 2 mirrors. Like
 * real things, some have a small part on one side alone. */
e3_solid make_assembly(int mirrors, uint64_t seed);

/* Lumpy, with no edge, and one mirror in x = 0. */
e3_solid make_smooth_body(uint64_t seed);

/* Removes this share of a cloud's points: those farthest along a direction. */
void slice_off(e3_solid *cloud, double share, vec3 direction);

/* A tube that wanders through all three dimensions, about 1 across. */
e3_solid make_vine(e3_random *random);

/* A can, a cup, a bowl or a bottle. Some are oval or have a handle, and some are boxes instead. */
e3_solid make_vessel(e3_random *random);

/* Moves each point by a smooth field of about this wavelength and RMS, as shares of the diagonal.
 */
void warp(e3_solid *solid, double wavelength, double size, e3_random *random);

/* Each adds this share of a cloud's points again. A prop is a vine or a small assembly that touches
 * it. The ground is ragged and rough, and lies below it. */
void add_prop(e3_solid *cloud, double share, e3_random *random);
void add_ground(e3_solid *cloud, double share, vec3 up, e3_random *random);

/* A depth camera's errors along its rays: smooth over several pixels, and a few flying pixels. */
void add_depth_noise(e3_solid *cloud, vec3 sensor, double size, e3_random *random);

/* Turns a mesh into a damaged scan that still stands along z. Some scans are evened out, some noisy
 * and some uneven. Half of the views have their sensor at the origin. */
void damage_randomly(e3_solid *mesh, damage kind, e3_random *random);

/* Assemblies, creatures, vessels, wheels and the library's samples. About a quarter are C1. */
e3_solid make_object(uint64_t seed);

/* Whether a plane takes the points to where one of the whole shape's mirrors does, within an RMS of
 * 2% of the diagonal. */
bool is_right_mirror(const e3_solid *solid, vec3 normal, double offset);

/* Points on a piece of the wall of a pot that stands on the z axis: a sixth of the wall's area,
 * with a ragged outline, and one time in two with both sides of a thick wall. Noise is a share of
 * the whole pot's diagonal. */
e3_solid make_sherd(uint64_t seed, double noise);

/* Points on a closed curve in z = 0, of which half lack an arc: lumpy, mirrored, lobed or round. */
e3_solid make_outline(uint64_t seed);

/* Points on the piece of a wheel about z that lies beyond a straight break: this share of them. */
void break_wheel(e3_solid *mesh, size_t points, double share, e3_random *random);

/* Whether the first axis has the order of the solid's main one, and is within 2 degrees of it. */
bool has_right_axis(const e3_solid *solid, const e3sym_result *result);
