/* What to do with a symmetry: align, measure, repair, draw and label. The rules at the top of
 * e3sym.h hold here too.
 *
 * Each operation takes the shape itself, of 2 or 3 dimensions, and works at its full resolution.
 * Of `options`, which may be NULL, it reads threads, progress, kind and tolerance. A point that is
 * not finite or has no weight takes no part, and stays where it is. */
#ifndef E3SYM_OPS_H
#define E3SYM_OPS_H

#include "e3sym.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Fails as any call with these options would, so that a batch can refuse them once. */
E3SYM_API e3sym_status e3sym_options_check(const e3sym_options *options, e3sym_error *error);

/* ---- Which symmetry an operation uses ---- */

typedef enum e3sym_choice {
    E3SYM_CHOOSE_BEST = 0,    /* the group; if nothing holds, the first plane or near miss */
    E3SYM_CHOOSE_GROUP = 1,   /* all that holds */
    E3SYM_CHOOSE_PLANE = 2,   /* the result's plane `index` */
    E3SYM_CHOOSE_AXIS = 3,    /* every rotation about its axis `index` */
    E3SYM_CHOOSE_ELEMENT = 4, /* its element `index`, and the powers of that */
    E3SYM_CHOOSE_NEAR = 5,    /* its near miss `index`, and the powers of that */
    E3SYM_CHOOSE_MATRIX = 6   /* `matrix`, and the powers of that */
} e3sym_choice;

/* An operation fails with E3SYM_ERROR_NO_SYMMETRY if the result lacks what is chosen. */
typedef struct e3sym_symmetry {
    size_t size;
    const e3sym_result *result; /* of the same shape; may be NULL with E3SYM_CHOOSE_MATRIX */
    e3sym_choice choice;
    size_t index;
    const double *matrix; /* an isometry: homogeneous, row-major, (dimensions + 1) squared */
} e3sym_symmetry;

/* Sets the defaults. `size` is sizeof *symmetry. */
E3SYM_API void e3sym_symmetry_init(e3sym_symmetry *symmetry, size_t size);

/* The matrix of the mirror in normal . x + offset = 0, in any number of dimensions. The normal
 * need not have unit length. */
E3SYM_API e3sym_status e3sym_mirror_matrix(int dimensions, const double *normal, double offset,
                                           double *matrix, e3sym_error *error);

/* The matrix of an anticlockwise turn by `angle` radians about the axis through `point`. In 2
 * dimensions `direction` is not read, and may be NULL. */
E3SYM_API e3sym_status e3sym_rotation_matrix(int dimensions, const double *direction,
                                             const double *point, double angle, double *matrix,
                                             e3sym_error *error);

/* The plane of a mirror's matrix, such as one that e3sym_check refined. */
E3SYM_API e3sym_status e3sym_matrix_plane(int dimensions, const double *matrix, double *normal,
                                          double *offset, e3sym_error *error);

/* Moves every point by any affine matrix. `moved` has room for point_count * dimensions numbers. It
 * may be the shape's own points, if those are packed doubles. */
E3SYM_API e3sym_status e3sym_transform(const e3sym_shape *shape, const double *matrix,
                                       const e3sym_options *options, double *moved,
                                       e3sym_error *error);

/* ---- Align ---- */

typedef enum e3sym_direction {
    E3SYM_X = 0,
    E3SYM_Y = 1,
    E3SYM_Z = 2
} e3sym_direction;

typedef struct e3sym_pose {
    size_t size;
    e3sym_direction up;     /* where the main axis points; default Z. Not read in 2D. */
    e3sym_direction mirror; /* the main mirror's normal; default X */
    int ground;             /* 1 rests the shape's lowest point at 0 along `up`; default 0 */
} e3sym_pose;

/* Sets the defaults. `size` is sizeof *pose. */
E3SYM_API void e3sym_pose_init(e3sym_pose *pose, size_t size);

/* The rigid motion to a canonical pose: the centre at the origin, the main axis on Z, and a mirror
 * that contains that axis on X = 0. The shape's moments settle whatever the symmetry leaves open,
 * so a shape with none is aligned too. `pose` may be NULL. */
E3SYM_API e3sym_status e3sym_align(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                                   const e3sym_pose *pose, const e3sym_options *options,
                                   double *matrix, e3sym_error *error);

/* ---- Measure ---- */

typedef struct e3sym_spread {
    double rms;           /* over the points, in the input's units */
    double largest;       /* the largest magnitude */
    size_t largest_point; /* where that is */
    double color_limit;   /* a limit for e3sym_color_ramp that suits these distances */
} e3sym_spread;

/* Each point's signed distance from the symmetric copy: positive where the shape stands out of the
 * copy, and negative in a dent. With several copies it is the median, so that a defect shows only
 * where it is. `distances` has room for point_count numbers, and gets NaN for a point that takes no
 * part. `spread` may be NULL. */
E3SYM_API e3sym_status e3sym_deviation(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                                       const e3sym_options *options, double *distances,
                                       e3sym_spread *spread, e3sym_error *error);

/* Red, green and blue for each value: blue at -limit, light grey at 0, red at +limit, and dark grey
 * for NaN. */
E3SYM_API void e3sym_color_ramp(const double *values, size_t count, double limit, uint8_t *colors);

/* Each point's partner: the point nearest its image, or -1 if none is within a fifth of the shape's
 * size. The points of a discrete set pair one to one. Of a whole group it takes the first plane, or
 * else the least turn about the first axis. Both arrays have room for point_count numbers.
 * `distances`, from each image to the partner, may be NULL. */
E3SYM_API e3sym_status e3sym_pairs(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                                   const e3sym_options *options, int64_t *partners,
                                   double *distances, e3sym_error *error);

/* The largest distance between two points, exactly. Of a mesh, only those that its triangles use.
 */
E3SYM_API e3sym_status e3sym_diameter(const e3sym_shape *shape, const e3sym_options *options,
                                      double *diameter, e3sym_error *error);

/* ---- Repair ---- */

/* A shape that an operation made. */
typedef struct e3sym_repair {
    e3sym_shape shape; /* packed doubles, with labels, weights and colours if the input has */
    const uint32_t
        *sources; /* for each point, the input's point that it is a copy of, or is near */
    /* For each triangle, the input's triangle that it is a copy of, or is part of or next to. */
    const uint32_t *triangle_sources;
    int only_moved;      /* 1 if the points' number and order and the triangles are the input's */
    size_t added_points; /* by e3sym_complete: they and their triangles come last */
    size_t added_triangles;
    double largest_move; /* by e3sym_symmetrize, in the input's units */
} e3sym_repair;

E3SYM_API void e3sym_repair_free(e3sym_repair *repair);

typedef enum e3sym_blend {
    /* The mean of the shape and its copies. Where the vertices pair up they only move. Otherwise
     * one side of the mean is cut out and copied, since no other way is exact. */
    E3SYM_BLEND_AVERAGE = 0,
    /* One side, or for a larger group one sector, replaces the others. */
    E3SYM_BLEND_KEEP_SIDE = 1,
    /* The mean, by moving vertices and nothing else. It is exact where they pair up, and otherwise
     * as exact as the triangles are fine. */
    E3SYM_BLEND_MOVE_ONLY = 2
} e3sym_blend;

/* Makes a nearly symmetric shape exactly so. `side` is a direction from the centre towards the side
 * to keep, or NULL for the side with the most points. The caller frees *repair. */
E3SYM_API e3sym_status e3sym_symmetrize(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                                        e3sym_blend blend, const double *side,
                                        const e3sym_options *options, e3sym_repair **repair,
                                        e3sym_error *error);

/* Fills what a partial shape lacks from its symmetric copies, and adds nothing where there is data.
 * A hole counts if it is wider than the tolerance and the spacing of the points. The input's points
 * and triangles come first, unchanged. The caller frees *repair. */
E3SYM_API e3sym_status e3sym_complete(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                                      const e3sym_options *options, e3sym_repair **repair,
                                      e3sym_error *error);

/* ---- Draw ---- */

/* A plane or an axis as a small mesh, sized to the shape. A plane is a rectangle of four points, in
 * order round its rim. An axis is a rod. In 2D they are a strip and a disc, at z = 0. */
typedef struct e3sym_glyph {
    char name[32];             /* such as "mirror 1" or "axis 2 (3-fold)" */
    e3sym_operation operation; /* E3SYM_MIRROR or E3SYM_ROTATION */
    size_t index;              /* among the result's planes or axes */
    uint8_t color[4];          /* red, green, blue and opacity */
    double ends[2][3];         /* of an axis, or of a mirror line in 2D */
    e3sym_shape shape;         /* triangles over packed doubles, always in 3 dimensions */
} e3sym_glyph;

typedef struct e3sym_glyphs e3sym_glyphs;

/* The result's planes, then its axes: at most `most` of each, or all if that is 0. The caller frees
 * *glyphs. */
E3SYM_API e3sym_status e3sym_glyphs_create(const e3sym_shape *shape, const e3sym_result *result,
                                           size_t most, const e3sym_options *options,
                                           e3sym_glyphs **glyphs, e3sym_error *error);
E3SYM_API void e3sym_glyphs_free(e3sym_glyphs *glyphs);

/* NULL for an index past the last. */
E3SYM_API const e3sym_glyph *e3sym_glyphs_get(const e3sym_glyphs *glyphs, size_t index);

#define E3SYM_MAX_PICTURE_SIDE 8192

/* Draws the shape, in its colours if it has any, with the result's planes and axes and the group's
 * name. A picture at least twice as wide as high shows a 3D shape from three sides, and any other
 * from one. `pixels` has room for width * height * 3 bytes: red, green and blue, top row first. */
E3SYM_API e3sym_status e3sym_render(const e3sym_shape *shape, const e3sym_result *result, int width,
                                    int height, const e3sym_options *options, uint8_t *pixels,
                                    e3sym_error *error);

/* ---- Labels for 6D pose estimation, as in the BOP benchmark's models_info.json ---- */

typedef struct e3sym_bop {
    double diameter; /* exact */
    double low[3], extent[3];
    char group[32]; /* of the rotations that a camera cannot tell apart */
    size_t discrete_count;
    const double *discrete;   /* 16 numbers each, row-major; never the identity */
    size_t continuous_count;  /* 0, 1, or 3 for a ball */
    const double *continuous; /* 6 numbers each: the axis, then a point on it */
    /* The share of a view that the least exact of these rotations changes, and the same for the
     * closest one that was refused (1 if there was none). A large part that lands far off counts
     * several times. A rotation is accepted up to `limit`. */
    double accepted, refused, limit;
    int borderline; /* 1 if either is so near the limit that a person should look */
} e3sym_bop;

/* Judges the surface of a 3D mesh that can be seen from outside. options.tolerance, if not 0,
 * replaces the depth by which two views may differ, 1% of the diameter. The caller frees *bop. */
E3SYM_API e3sym_status e3sym_bop_create(const e3sym_shape *shape, const e3sym_options *options,
                                        e3sym_bop **bop, e3sym_error *error);
E3SYM_API void e3sym_bop_free(e3sym_bop *bop);

#ifdef __cplusplus
}
#endif

#endif
