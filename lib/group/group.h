/* The point groups of three dimensions, each as a family, an order and a pose.
 *
 * A value of this type is always a true group: closed, with exact angles, about one centre. A
 * single symmetry is the cyclic group that it generates, so a candidate is a group too. A group of
 * the plane is the Cn or Cnv about z, and its mirror line is a mirror that contains z. */
#pragma once

#include "base/vec3.h"
#include "e3sym.h"

typedef enum {
    E3_CN,  /* order 1 is C1 */
    E3_CNH, /* order 1 is Cs, whose normal is z */
    E3_S2N, /* order n for S2n; order 1 is Ci */
    E3_CNV, /* x is the normal of a mirror; order >= 2 from here on */
    E3_DN,  /* x is a two-fold axis, here and in the next two */
    E3_DNH,
    E3_DND,
    E3_T, /* x, y and z are two-fold or four-fold axes, and (1, 1, 1) is a three-fold one */
    E3_TD,
    E3_TH,
    E3_O,
    E3_OH,
    E3_I,
    E3_IH,
    E3_CINFV,
    E3_DINFH,
    E3_KH
} e3_family;

typedef struct {
    e3_family family;
    int order;  /* of the rotation about z, up to E3SYM_MAX_ORDER; 0 from E3_T on */
    mat3 frame; /* its rows are the group's x, y and z; z is the main axis */
    vec3 center;
} e3_group;

enum {
    E3_MAX_ELEMENTS = 4 * E3SYM_MAX_ORDER,
    E3_MAX_AXES = E3SYM_MAX_ORDER + 1 /* of rotation, and as many mirrors */
};

/* Directions need not have unit length. An order of 0 gives Cinfv. */
e3_group e3_group_trivial(void);
e3_group e3_group_of_mirror(vec3 normal, vec3 point);
e3_group e3_group_of_rotation(vec3 axis, vec3 point, int order);

/* The cyclic group of the lowest order with an element within `slack` radians of `move`. False if
 * there is none, or if `move` is about the identity or shifts along its axis by more than `slack`.
 */
bool e3_group_of_isometry(const e3_isometry *move, double slack, e3_group *group);

/* Of the points that the group leaves in place, the one nearest the origin. */
vec3 e3_group_nearest_center(const e3_group *group);

/* The number of elements, or 0 for a continuous group. */
int e3_group_size(const e3_group *group);

/* The number of connected parts, which for a finite group is its size. */
int e3_group_parts(const e3_group *group);

/* How many of its elements are rotations, as in a molecule's rotational entropy. Of a continuous
 * group, those that turn its axis: 2 for Dinfh, and otherwise 1. */
int e3_group_symmetry_number(const e3_group *group);

/* An element of part `index`, and how many times it is applied to give the identity. Element 0 is
 * the identity. */
e3_isometry e3_group_element(const e3_group *group, int index);
int e3_group_element_order(const e3_group *group, int index);

/* The plainest element of a group that is not trivial: the least turn about its main axis, with a
 * reflection where it needs one. It generates a cyclic group. An *order of 0 stands for any turn.
 */
e3_isometry e3_group_main_element(const e3_group *group, int *order);

bool e3_group_has_inversion(const e3_group *group);

typedef struct {
    vec3 direction;
    int order;          /* 0 for a continuous axis */
    int improper_order; /* m of the highest rotoreflection Sm about it, or 0 if none has m > 2 */
} e3_group_axis;

/* Each returns how many it listed. All pass through the group's centre, and one member stands for
 * a continuous family. The axes come highest order first. */
int e3_group_mirrors(const e3_group *group, vec3 normals[E3_MAX_AXES]);
int e3_group_axes(const e3_group *group, e3_group_axis axes[E3_MAX_AXES]);

/* Up to `most` elements, at least 1 unless the group is trivial, that stand for the whole group
 * when it is fitted or measured: generators first, then others spread over its classes and angles.
 * Never the identity, nor both an element and its inverse. It serves continuous groups too. Three
 * are enough to generate any finite group, and one a cyclic group. */
int e3_group_witnesses(const e3_group *group, int most, e3_isometry *elements);

/* The fewest of those that generate the group, or a dense part of a continuous one. */
int e3_group_generating_moves(const e3_group *group, e3_isometry moves[3]);

/* Of a finite group, the element other than the identity that turns most like `move`. */
e3_isometry e3_group_nearest_element(const e3_group *group, const e3_isometry *move);

/* From `to` to the nearest image of `from`. */
double e3_group_orbit_distance(const e3_group *group, vec3 from, vec3 to);

/* Whether every element of `part` is within `slack` of one of `whole`. The slack is an angle in
 * radians between axes or normals, and also a distance in the cloud's frame between them. */
bool e3_group_contains(const e3_group *whole, const e3_group *part, double slack);

/* The smallest group that contains both within `slack`, posed to keep `a` where it is. False if
 * there is none short of a continuous group that neither is, or if they share no centre. */
bool e3_group_join(const e3_group *a, const e3_group *b, double slack, e3_group *joined);

/* The Schoenflies name. In 2 dimensions it is Cn, Dn or Dinf. */
void e3_group_name(const e3_group *group, int dimensions, char name[32]);
