/* Spectral self-alignment (Chertok and Keller, "Spectral Symmetry Analysis", 2010).
 *
 * An assignment sends one point to another, and two have a high affinity if they keep the distance
 * between their points. The assignments of one symmetry all agree, so each symmetry lifts an
 * eigenvalue of the affinity matrix. The cost depends on the number of assignments alone. */
#pragma once

#include "base/motion.h"
#include "base/task.h"

enum {
    E3_MAX_ASSIGNMENTS = 2048,
    E3_MAX_EIGENVALUES = 32,
    E3_MAX_ALIGNMENTS = 64
};

typedef struct {
    int32_t from, to;
} e3_assignment;

typedef struct {
    int dimensions;
    const double *points;    /* packed, in a frame in which their diameter is about 1 */
    const vec3f *normals;    /* of either sign, or NULL; assignments then keep their angles too */
    const uint32_t *sources; /* each point's index in the caller's shape, or NULL */
    int count;
    const e3_assignment *assignments;
    double sigma; /* about how far two distances may differ and still agree */
} e3_alignment_problem;

typedef struct {
    e3_motion motion;
    bool is_false; /* no isometry with a fixed point fits the pairs */
    double eigenvalue, rms;
    int pair_count;
    e3_assignment *pairs;
} e3_self_alignment;

typedef struct e3_alignments {
    const e3_alignment_problem *problem;
    int eigenvalue_count, eigengap;
    double eigenvalues[E3_MAX_EIGENVALUES];
    int count;
    e3_self_alignment *alignments; /* strongest first */
} e3_alignments;

/* What it finds lives in the task's scratch memory. */
e3sym_status e3_self_align(const e3_alignment_problem *problem, e3_alignments *found,
                           e3_task *task);
