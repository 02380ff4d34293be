/* The objects of a 3MF package, as its XML lists them. */
#pragma once

#include "base/vec3.h"
#include "io/read/reader.h"

typedef struct {
    const char *part; /* of the archive, without a leading slash */
    int64_t id;
} e3_3mf_key;

/* An item of the build, or a component of an object. */
typedef struct {
    e3_3mf_key target;
    e3_isometry transform; /* which may also scale and shear */
} e3_3mf_use;

typedef struct {
    size_t first, count;
} e3_span;

/* A part's build is an object too, with the id E3_3MF_BUILD. */
typedef struct {
    e3_3mf_key key;
    e3_span vertices, corners, uses;
    bool is_aid; /* a support or a slicer's modifier, which is no part of the shape */

    int height;   /* of its tree of components, once that is measured; -1 meanwhile */
    double bytes; /* that it takes with all its components in place */
} e3_3mf_object;

#define E3_3MF_BUILD (-1)

typedef struct {
    const char *root; /* the part whose build counts */
    e3_list objects;  /* e3_3mf_object */
    e3_list uses;     /* e3_3mf_use */
    e3_list vertices; /* vec3 */
    e3_list corners;  /* uint32_t, counted from the object's first vertex */
} e3_3mf_package;

/* The caller frees the lists, whatever this returns. */
e3sym_status e3_read_3mf_package(e3_reader *reader, e3_3mf_package *package);
