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
    E3_MAX_ELEMENTS = 4 * E3SYM_MAX_ORDER
};

/* Directions need not have unit length. An order of 0 gives Cinfv. */
e3_group e3_group_trivial(void);
e3_group e3_group_of_mirror(vec3 normal, vec3 point);
e3_group e3_group_of_rotation(vec3 axis, vec3 point, int order);

/* The cyclic group of the lowest order with an element within `slack` radians of `move`. False if
 * there is none, or if `move` is about the identity or shifts along its axis by more than `slack`.
 */
bool e3_group_of_isometry(const e3_isometry *move, double slack, e3_group *group);

/* The number of elements, or 0 for a continuous group. */
int e3_group_size(const e3_group *group);

/* Element `index`, below e3_group_size. Element 0 is the identity. */
e3_isometry e3_group_element(const e3_group *group, int index);

/* Up to `most` elements, at least 1 unless the group is trivial, that stand for the whole group
 * when it is fitted or measured: generators first, then others spread over its classes and angles.
 * Never the identity, nor both an element and its inverse. It serves continuous groups too. */
int e3_group_witnesses(const e3_group *group, int most, e3_isometry *elements);

/* Whether every element of `part` is within `slack` of one of `whole`. The slack is an angle in
 * radians between axes or normals, and also a distance in the cloud's frame between them. */
bool e3_group_contains(const e3_group *whole, const e3_group *part, double slack);

/* The smallest group that contains both within `slack`, posed to keep `a` where it is. False if
 * there is none short of a continuous group that neither is, or if they share no centre. */
bool e3_group_join(const e3_group *a, const e3_group *b, double slack, e3_group *joined);

/* The Schoenflies name. In 2 dimensions it is Cn, Dn or Dinf. */
void e3_group_name(const e3_group *group, int dimensions, char name[32]);
