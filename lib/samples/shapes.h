/* Generated meshes with known symmetry. Each stands along z, is about 1 across, and has its true
 * group in its `group`. The seed varies its proportions. The caller checks `failed` and frees it.
 */
#pragma once

#include "samples/solid.h"

e3_solid e3_make_chair(uint64_t seed);     /* Cs, in the plane x = 0 */
e3_solid e3_make_table(uint64_t seed);     /* C2v */
e3_solid e3_make_aeroplane(uint64_t seed); /* Cs, in the plane x = 0 */
e3_solid e3_make_pot(uint64_t seed);       /* Cs, in the plane x = 0: round but for its handle */
e3_solid e3_make_plate(uint64_t seed);     /* D2h, a thin oblong sheet */
e3_solid e3_make_knife(uint64_t seed);     /* Cs, in the plane x = 0, in which it lies flat */
e3_solid e3_make_blob(uint64_t seed);      /* C1 */

/* These have 48 sides, which counts as round. */
e3_solid e3_make_vase(uint64_t seed);     /* Cinfv */
e3_solid e3_make_cylinder(uint64_t seed); /* Dinfh */
e3_solid e3_make_sphere(uint64_t seed);   /* Kh */

/* The count is from 2 to E3SYM_MAX_ORDER. */
e3_solid e3_make_spur_gear(int teeth, uint64_t seed);    /* Dnh */
e3_solid e3_make_helical_gear(int teeth, uint64_t seed); /* Dn */
e3_solid e3_make_bevel_gear(int teeth, uint64_t seed);   /* Cnv */
e3_solid e3_make_propeller(int blades, uint64_t seed);   /* Cn */

/* A shape with this group, in this pose, and no more symmetry. */
e3_solid e3_make_symmetric(const e3_group *group, uint64_t seed);

/* The shape of e3sym_sample_create. It fails on an unknown name, and when memory runs out. */
e3sym_status e3_make_named(const char *name, uint64_t seed, e3_solid *solid, e3sym_error *error);
