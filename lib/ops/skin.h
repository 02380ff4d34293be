/* The nearest point of a body's surface, and which way is out there. */
#pragma once

#include "base/parallel.h"
#include "index/triangle_tree.h"
#include "shape/body.h"
#include "shape/patches.h"

/* It lives in the task's scratch. */
typedef struct {
    const e3_body *body;
    e3_triangle_tree *mesh; /* of a mesh */
    e3_kdtree tree;         /* of the others */
    vec3f *normals;         /* at each site of a mesh or scan */
    float *reaches;         /* of a scan: how far each site's neighbours are */
    float winding;          /* -1 for a mesh that is inside out, and otherwise 1 */
} e3_skin;

typedef struct {
    bool found;  /* within the cap; the rest is set only if it is */
    vec3 offset; /* from the surface to the query. A scan's site stands for a small disc. */
    vec3 normal; /* not of unit length; zero for a discrete set */
    int site;    /* the nearest, or for a mesh a corner of the nearest triangle */
} e3_contact;

e3sym_status e3_skin_create(e3_skin *skin, const e3_body *body, e3_task *task);

/* Turns a scan's normals outward. Until then each has either sign. */
e3sym_status e3_skin_orient(e3_skin *skin, e3_task *task);

/* The site at a place in an order in which neighbours are near in space. */
static inline int e3_skin_site(const e3_skin *skin, int place) {
    return skin->mesh ? place : skin->tree.source[place];
}

/* Where `move` takes the sites at up to E3_BLOCK_SIZE places. */
void e3_skin_contacts(const e3_skin *skin, const e3_isometry *move, int first, int count, float cap,
                      e3_contact *contacts);
