/* How the families of point groups are built, for the files of this folder.
 *
 * Each element is a rotation R or its negative; a mirror is the negative of a half turn. Without
 * their signs the elements form a group of rotations. A point group is that group and a rule for
 * the signs, so one piece of code serves every family. */
#pragma once

#include "group/group.h"

typedef enum {
    E3_CYCLIC,
    E3_DIHEDRAL,
    E3_TETRAHEDRAL,
    E3_OCTAHEDRAL,
    E3_ICOSAHEDRAL,
    E3_SPHERICAL
} e3_rotations;

typedef struct {
    e3_rotations rotations;
    int fold;     /* of z in a cyclic or dihedral group; 0 if that is continuous */
    bool centric; /* every rotation comes with both signs */
    int z_sign;   /* otherwise, the sign of the least turn about z */
    int x_sign;   /* and that of the half turn about x */
} e3_structure;

/* An axis, or the element sign * R(direction, 2 pi / fold) that generates what lies on it. */
typedef struct {
    vec3 direction;
    int fold; /* 0 for any turn */
    int sign;
} e3_turn;

enum {
    E3_MAX_GENERATORS = 3
};

e3_structure e3_structure_of(e3_family family, int order);

/* The axes, in the group's own frame and highest fold first. A continuous family has one. */
int e3_structure_axis_count(const e3_structure *structure);
e3_turn e3_structure_axis(const e3_structure *structure, int index);

/* In the cloud's frame. The inversion has a fold of 1, and comes last. */
int e3_group_generators(const e3_group *group, e3_turn generators[E3_MAX_GENERATORS]);

/* Projects onto the directions along which the centre can slide: a mirror's, an axis's or none. */
mat3 e3_group_freedom(const e3_group *group);
