/* libe3sym: the parts of a scene, their copies, and the patterns within one. The rules at the top
 * of e3sym.h hold here too. Shapes have 3 dimensions. */
#ifndef E3SYM_PARTS_H
#define E3SYM_PARTS_H

#include "e3sym.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ======== Parts, copies and patterns ======== */

/* One part of a scene. Pieces of a mesh that touch, or that lie inside another as its hollow, are
 * one part. */
typedef struct e3sym_body {
    e3sym_shape shape;                /* packed doubles, where they are in the scene */
    const uint32_t *sources;          /* for each of its points, the scene's */
    const uint32_t *triangle_sources; /* the same for its triangles */
    double center[3];                 /* of its surface */
    const e3sym_result *result;       /* that of a copy has no near misses */
    size_t design;                    /* congruent parts share one; they count up from 0 */
    int mirrored;         /* 1 if only a reflection takes the first of its design to this part */
    double transform[16]; /* what does: homogeneous and row-major */
} e3sym_body;

typedef enum e3sym_pattern_kind {
    E3SYM_PATTERN_RING = 0, /* teeth, spokes, a bolt circle */
    E3SYM_PATTERN_ROW = 1,  /* holes, fins, steps */
    E3SYM_PATTERN_SCREW = 2 /* a thread, a spring, a worm */
} e3sym_pattern_kind;

typedef struct e3sym_pattern {
    e3sym_pattern_kind kind;
    size_t part;
    double direction[3]; /* of the axis, or along the row */
    double point[3];     /* the middle of the pattern, on that line */
    int count;           /* of repeats; of a screw, its whole turns */
    double step;   /* a ring's angle in radians, a row's spacing, a screw's advance in a turn */
    int hand;      /* 1 for a right-hand screw and -1 for a left-hand one; otherwise 0 */
    double radius; /* of a ring or a screw */
    double share;  /* of the part's surface */
    size_t member_count;
    const uint32_t *members; /* the scene's triangles that it covers, or else its points */
} e3sym_pattern;

typedef struct e3sym_parts_info {
    size_t part_count, design_count, pattern_count;
    int has_ground;
    double ground[4]; /* its normal, which points up, and its offset */
    size_t point_count;
    const int32_t *labels; /* for each point, its part; -1 for the ground, and -2 for the rest */
} e3sym_parts_info;

typedef struct e3sym_parts e3sym_parts;

/* Takes away the ground, splits the rest, and detects in each part with these options. The caller
 * frees *parts. */
E3SYM_API e3sym_status e3sym_parts_create(const e3sym_shape *shape, const e3sym_options *options,
                                          e3sym_parts **parts, e3sym_error *error);
E3SYM_API void e3sym_parts_free(e3sym_parts *parts);
E3SYM_API const e3sym_parts_info *e3sym_parts_get_info(const e3sym_parts *parts);

/* Each gives NULL for an index past the count. Parts come in the order of their first points.
 * Patterns come largest first: at most 8 for a design, on its first part of each hand. */
E3SYM_API const e3sym_body *e3sym_parts_body(const e3sym_parts *parts, size_t index);
E3SYM_API const e3sym_pattern *e3sym_parts_pattern(const e3sym_parts *parts, size_t index);

/* How many parts there would be, without the cost of detecting in them. */
E3SYM_API e3sym_status e3sym_parts_count(const e3sym_shape *shape, const e3sym_options *options,
                                         size_t *count, e3sym_error *error);

/* Draws the scene as e3sym_render does, with a colour for each design and a darker shade for its
 * mirror image. Patterns are painted, and drawn with their counts. */
E3SYM_API e3sym_status e3sym_parts_render(const e3sym_shape *shape, const e3sym_parts *parts,
                                          int width, int height, const e3sym_options *options,
                                          uint8_t *pixels, e3sym_error *error);

/* The same colours: red, green and blue for each of the scene's points. */
E3SYM_API e3sym_status e3sym_parts_colors(const e3sym_parts *parts, uint8_t *colors,
                                          e3sym_error *error);

typedef enum e3sym_likeness {
    E3SYM_SAME = 0,
    E3SYM_MIRRORED = 1, /* only a reflection takes one to the other */
    E3SYM_DIFFERENT = 2
} e3sym_likeness;

#define E3SYM_MAX_DIFFERENCES 8

typedef struct e3sym_comparison {
    e3sym_likeness likeness;
    int exact;            /* 1 if both are designed meshes, so that every feature counted */
    double transform[16]; /* the best fit of the first shape to the second, which may mirror it */
    double rms, largest;  /* how far each then lies from the other, in the input's units */
    size_t difference_count;
    /* In the second shape's coordinates, deepest first: extra where only the second has surface,
     * and missing where only the first has. */
    e3sym_exception differences[E3SYM_MAX_DIFFERENCES];
} e3sym_comparison;

/* Whether two meshes or scans are congruent, whatever their poses and triangles. It does not scale
 * them, and reads no labels or colours. The caller frees *comparison. */
E3SYM_API e3sym_status e3sym_compare(const e3sym_shape *first, const e3sym_shape *second,
                                     const e3sym_options *options, e3sym_comparison **comparison,
                                     e3sym_error *error);
E3SYM_API void e3sym_comparison_free(e3sym_comparison *comparison);

#ifdef __cplusplus
}
#endif

#endif
