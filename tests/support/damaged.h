/* Seeded partial scans of made-up things, for fitting and checking the confidence of a mirror. */
#pragma once

#include "support/forms.h"

typedef enum {
    DAMAGE_CUT,  /* 10% to 35% is gone, in 1 to 5 balls or beyond one plane */
    DAMAGE_VIEW, /* one depth camera's view; one in five has a part blocked */
    DAMAGE_NONE
} damage;

/* Slabs, rods and lumps, put together as in furniture or a vehicle, with 0, 1 or 2 mirrors. Like
 * real things, some have a small part on one side alone. */
e3_solid make_assembly(int mirrors, uint64_t seed);

/* Lumpy, with no edge, and one mirror in x = 0. */
e3_solid make_smooth_body(uint64_t seed);

/* Removes this share of a cloud's points: those farthest along a direction. */
void slice_off(e3_solid *cloud, double share, vec3 direction);

/* Damages a mesh, and gives the points a random pose. Some scans are evened out, and some noisy. */
void damage_randomly(e3_solid *mesh, damage kind, e3_random *random);

/* Assemblies, smooth bodies and the library's samples. About a fifth have no mirror. */
e3_solid make_damaged(damage kind, uint64_t seed);

/* Whether a plane takes the points to where one of the whole shape's mirrors does, within an RMS of
 * 2% of the diagonal. The group is finite. */
bool is_right_mirror(const e3_solid *solid, vec3 normal, double offset);

/* Points on a piece of the wall of a pot that stands on the z axis: a sixth of the wall's area,
 * with a ragged outline, and one time in two with both sides of a thick wall. Noise is a share of
 * the whole pot's diagonal. */
e3_solid make_sherd(uint64_t seed, double noise);

/* Points on the piece of a wheel about z that lies beyond a straight break: this share of them. */
void break_wheel(e3_solid *mesh, size_t points, double share, e3_random *random);

/* Whether the first axis has the order of the solid's main one, and is within 2 degrees of it. */
bool has_right_axis(const e3_solid *solid, const e3sym_result *result);
