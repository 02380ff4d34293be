/* What the stages of one detection share: propose -> refine -> verify -> close the group. */
#pragma once

#include "group/group.h"
#include "shape/cloud.h"

typedef struct e3_search e3_search;
struct e3_alignments;
struct e3_exact;

/* How far the elements of a group move the shape from itself, in the cloud's frame. */
typedef struct {
    double rms, largest, matched;
    double need; /* the least tolerance at which it holds; it does not depend on the one used */
    double rank; /* lower is better: the order in which symmetries are listed */
    double confidence; /* of a partial shape's symmetry; otherwise unused */
} e3_fit;

/* How one kind of shape is compared with itself: whole surfaces, partial ones, or point sets.
 * Threads may verify at once. `effort` is the share of the usual probes to spend; below 1, a
 * refinement starts from a rough guess. */
typedef struct {
    /* Moves the group's pose to fit the shape. Its family and order stay. */
    void (*refine)(const e3_search *search, e3_group *group, double effort);
    e3_fit (*verify)(const e3_search *search, const e3_isometry *moves, int count, double effort);
    /* Where `verify` only samples, this raises the fit of a move that does not hold to its worst
     * place. It may be NULL, and one thread calls it at a time. An effort of 0 is for a move
     * outside the overall group. */
    e3sym_status (*describe)(const e3_search *search, const e3_isometry *move, double effort,
                             e3_fit *fit);
} e3_metric;

struct e3_search {
    const e3sym_cloud *cloud;
    const e3sym_model *model; /* NULL for the built-in weights */
    e3_task *task;
    double tolerance;
    const e3_metric *metric;
    const void *metric_data; /* whatever the metric prepared for this search */
    bool alone;              /* it is one body of a scene, so it has no prop and no ground */
    bool side_by_side;       /* its refinements share no memory, so several may run at once */
    struct e3_exact *exact;  /* the exact verdict, once the shape is known to be a designed mesh */
    e3sym_result *result;
    /* Where a source leaves its spectrum and self-alignments for the caller to read. */
    e3sym_status (*publish)(const e3_search *search, const struct e3_alignments *alignments);
};

/* A search of this cloud at the options' tolerance, or the cloud's own, with no metric yet. */
e3sym_status e3_search_begin(e3_search *search, const e3sym_cloud *cloud, e3_task *task);

/* Whether the exact pass will have the last word, so that probes need only say what is likely. */
static inline bool e3_will_be_exact(const e3_search *search) {
    const e3_surface *surface = search->cloud->surface;
    return surface->mesh && surface->mesh->flat_faced && !surface->marks &&
           search->task->options.refine;
}

#define E3_LEAST_NEAR_REACH 0.03

/* The largest need of a near miss. */
static inline double e3_near_reach(const e3_search *search) {
    return e3_max(E3_LEAST_NEAR_REACH, 2 * search->tolerance);
}

enum {
    E3_MAX_CANDIDATES = 256,
    E3_MAX_FINDINGS = 64,
    E3_MAX_EXCEPTIONS = 32,
    E3_REMEMBERED_JOINS = 8
};

/* Rough guesses at symmetries, most promising first. */
typedef struct {
    int count;
    e3_group groups[E3_MAX_CANDIDATES];
} e3_candidates;

static inline void e3_candidates_add(e3_candidates *candidates, e3_group group) {
    if (candidates->count < E3_MAX_CANDIDATES)
        candidates->groups[candidates->count++] = group;
}

/* A source of candidates: it appends to the list. */
typedef e3sym_status e3_source(const e3_search *search, e3_candidates *candidates);

typedef struct {
    e3_group group;
    e3_fit fit;
} e3_finding;

/* As e3sym_exception, in the cloud's frame. */
typedef struct {
    e3sym_exception_kind kind;
    vec3 center;
    double radius, share, depth;
} e3_exception;

typedef struct {
    e3_group group; /* all that holds */

    /* The object's symmetry, but for the exceptions. Unless it is larger, it is the group. */
    e3_group overall;
    double confidence, asymmetry;
    int exception_count;
    e3_exception exceptions[E3_MAX_EXCEPTIONS]; /* largest first */
    /* Refined candidates that are not in the group. After e3_settle, their need is the tolerance
     * at which they would join it, or infinity, and the closest come first. */
    int miss_count;
    e3_finding misses[E3_MAX_FINDINGS];
    /* Where plane_count is not 0, these are listed as the planes in place of the group's mirrors.
     */
    int plane_count;
    e3_finding planes[E3_MAX_FINDINGS];
    bool incomplete;
    bool toothed; /* it may be a piece of a gear */
    bool fluted;  /* it is nearly round, but for waves that are too steep for any round thing */
    /* The latest joins that were fitted, in a ring: several candidates often lead to the same. */
    int join_count;
    e3_finding joins[E3_REMEMBERED_JOINS];
} e3_findings;

/* Whether a group is one mirror alone, whose normal is then its z. */
static inline bool e3_group_is_mirror(const e3_group *group) {
    return group->family == E3_CNH && group->order == 1;
}

static inline bool e3_group_has_mirror(const e3_group *group) {
    vec3 normals[E3_MAX_AXES];
    return e3_group_mirrors(group, normals) > 0;
}

/* Nothing found yet. */
void e3_findings_init(e3_findings *findings);

/* The metric's verdict on a whole group: that of its worst witness. */
e3_fit e3_measure(const e3_search *search, const e3_group *group, double effort);

/* A full list gives up its smallest. */
void e3_findings_add_exception(e3_findings *findings, e3_exception exception);
