/* libe3sym: the mirror planes, rotation axes and point group of a shape.
 *
 *     e3sym_shape shape;
 *     e3sym_shape_init(&shape, sizeof shape);
 *     shape.points = xyz;
 *     shape.point_count = count;
 *     e3sym_detect_shape(&shape, NULL, &result, &error);
 *
 * Rules that hold for every call:
 * - Lengths and positions are in the input's own coordinates and units, unless they are called a
 *   share of the diameter. A plane is normal . x + offset = 0, with a unit normal.
 * - A pointer may be NULL only where this header says so. `error` always may, and so may a handle
 *   given to a _free function. A call that fails sets its output handle to NULL.
 * - A struct that the caller fills starts with its own size and comes from an _init function, so
 *   that it can grow. A struct that the library returns by pointer belongs to the handle it came
 *   from, lives as long as that handle, and may grow at its end, unless another struct embeds it.
 * - Handles are read-only once made, and threads may share them. The library has no mutable global
 *   state, and never prints, exits or aborts.
 */
#ifndef E3SYM_H
#define E3SYM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__) && !defined(_WIN32)
#define E3SYM_API __attribute__((visibility("default")))
#else
#define E3SYM_API
#endif

#define E3SYM_VERSION "0.1.0"

/* The version of the library that is running, as "major.minor.patch". Static text. */
E3SYM_API const char *e3sym_version(void);

/* The kernels in use: "reference", "avx2", "avx512" or "neon". Static text. The environment
 * variable E3SYM_SIMD can name a lower one. */
E3SYM_API const char *e3sym_simd(void);

/* ---- Limits. Input past one is refused with E3SYM_ERROR_LIMIT. ---- */

#define E3SYM_MAX_POINTS 500000000
#define E3SYM_MAX_TRIANGLES 500000000
#define E3SYM_MAX_DIMENSIONS 16
#define E3SYM_MAX_ORDER 256 /* an axis of higher order is reported as continuous */

/* ---- Errors and progress ---- */

typedef enum e3sym_status {
    E3SYM_OK = 0,
    E3SYM_ERROR_ARGUMENT = 1,   /* the call itself is wrong */
    E3SYM_ERROR_MEMORY = 2,     /* an allocation failed */
    E3SYM_ERROR_SHAPE = 3,      /* the shape has no answer, as when all its points are equal */
    E3SYM_ERROR_LIMIT = 4,      /* the input is past a stated limit */
    E3SYM_ERROR_FILE = 5,       /* a file cannot be opened, read or written */
    E3SYM_ERROR_FORMAT = 6,     /* a file is damaged, or of an unknown format */
    E3SYM_ERROR_CANCELLED = 7,  /* the progress callback asked to stop */
    E3SYM_ERROR_NO_SYMMETRY = 8 /* an operation needs a symmetry that the shape lacks */
} e3sym_status;

/* Filled by a call that fails, and left alone by one that succeeds. */
typedef struct e3sym_error {
    e3sym_status status;
    char message[1020]; /* one sentence that names the cause */
} e3sym_error;

/* Called on the caller's thread with the stage's name and the share of the call that is done, from
 * 0 to 1. Returning anything but 0 cancels the call. */
typedef int (*e3sym_progress_fn)(void *user, const char *stage, double done);

/* ---- A shape: the caller's arrays. The library borrows them for the length of a call. ---- */

typedef enum e3sym_scalar {
    E3SYM_FLOAT64 = 0,
    E3SYM_FLOAT32 = 1
} e3sym_scalar;

typedef struct e3sym_shape {
    size_t size;
    const void *points; /* those that are not finite are skipped and counted */
    size_t point_count;
    size_t point_stride;       /* bytes from a point to the next; 0 when they are packed */
    e3sym_scalar scalar;       /* default E3SYM_FLOAT64 */
    int dimensions;            /* 2 to E3SYM_MAX_DIMENSIONS; default 3 */
    const uint32_t *triangles; /* three point indices each, or NULL for points alone */
    size_t triangle_count;
    const int32_t *labels; /* one a point, or NULL. A point matches only its own label. */
    const float *weights;  /* one a point, not negative, or NULL. Zero masks a point out. */
    const uint8_t *colors; /* red, green, blue for each point, or NULL. See use_colors. */
} e3sym_shape;

/* Sets the defaults. `size` is sizeof *shape. */
E3SYM_API void e3sym_shape_init(e3sym_shape *shape, size_t size);

typedef struct e3sym_texture {
    int width, height;
    const uint8_t *pixels; /* red, green and blue, top row first */
} e3sym_texture;

/* The colours of a mesh that are not those of its points. Each array follows the shape's triangles,
 * and may be NULL. A texture goes before a triangle's colour, and that before its points'. */
typedef struct e3sym_paint {
    size_t size;
    const uint8_t *triangle_colors; /* red, green, blue */
    /* u and v at each of the three corners. v runs up from a texture's bottom row; both repeat. */
    const float *triangle_uvs;
    const int32_t *triangle_textures; /* an index, or -1 for none; NULL gives them all the first */
    const e3sym_texture *textures;
    size_t texture_count;
} e3sym_paint;

/* ---- Options ---- */

typedef enum e3sym_method {
    E3SYM_METHOD_AUTO = 0,    /* every source of candidates that could add something */
    E3SYM_METHOD_E3SYM = 1,   /* the votes of the E3Sym encoder alone */
    E3SYM_METHOD_SPECTRAL = 2 /* spectral self-alignments alone */
} e3sym_method;

typedef enum e3sym_kind {
    E3SYM_KIND_AUTO = 0,
    E3SYM_KIND_SURFACE = 1,  /* the points are samples: they match the surface between them */
    E3SYM_KIND_DISCRETE = 2, /* the points are landmarks or atoms: they match point to point */
    E3SYM_KIND_PICTURE = 3,  /* these two describe a cloud, and are not options */
    E3SYM_KIND_VOLUME = 4
} e3sym_kind;

typedef enum e3sym_clustering {
    E3SYM_CLUSTER_SYMGROUP = 0,
    E3SYM_CLUSTER_DBSCAN = 1,
    E3SYM_CLUSTER_MEAN_SHIFT = 2
} e3sym_clustering;

/* A part of space, in the input's coordinates. In 2D, z is not read. */
typedef struct e3sym_region {
    int exclude;            /* 0 keeps only what lies in such regions; 1 leaves this one out */
    double low[3], high[3]; /* the opposite corners of a box; for a ball, both are its centre */
    double radius;          /* of a ball; 0 for a box */
} e3sym_region;

/* A ball from its centre and radius, or a box from two opposite corners: which, the count tells. */
E3SYM_API e3sym_status e3sym_region_from(const double *numbers, size_t count, int dimensions,
                                         int exclude, e3sym_region *region, e3sym_error *error);

typedef struct e3sym_options {
    size_t size;
    int threads;                /* 0, the default, for as many as OpenMP offers */
    e3sym_progress_fn progress; /* may be NULL */
    void *progress_user;

    /* Read when a cloud is made. */
    e3sym_kind kind;
    int use_colors; /* 1 lets the shape's colours break a symmetry; default 0 */

    /* Read by detection. */
    e3sym_method method;
    double tolerance;     /* a share of the diameter; 0, the default, measures one from the cloud */
    int refine;           /* default 1; 0 leaves each candidate as its source gave it */
    int partial;          /* 1 lets the group pass over what is missing; default 0 */
    const double *sensor; /* where a partial scan was seen from (x, y, z), or NULL */

    /* The E3Sym paper's parameters. Its lengths are shares of the bounding box's diagonal. */
    int sample_count;            /* N, the points that vote; default 512 */
    int patch_size;              /* K, the most points in a patch; default 32 */
    double patch_radius[2];      /* r of each encoder; default 0.3 and 0.5 */
    double cluster_distance;     /* tau; default 0.05 */
    int cluster_size;            /* xi; 0, the default, is 7% of the votes */
    e3sym_clustering clustering; /* default SymGroup */
    int frame_averaging;         /* default 1 */
    double error_limit;          /* section 3.3's mean squared distance; default 4e-4 */
    double inlier_ratio;         /* section 3.3's limit for a partial shape; 0 for the default */

    double within;    /* a tolerance as a length, in place of `tolerance`; default 0 */
    const double *up; /* a direction (x, y, z) in which the object stands upright, or NULL */

    /* Read when a cloud is made. What they leave out is unknown: it neither shows nor breaks a
     * symmetry. */
    const e3sym_region *regions;
    size_t region_count;

    const e3sym_paint *paint; /* of the same shape, or NULL. Read wherever its colours are. */
} e3sym_options;

/* Sets the defaults. `size` is sizeof *options. NULL in place of options means the defaults. */
E3SYM_API void e3sym_options_init(e3sym_options *options, size_t size);

/* Fails as any call with these options would, so that a batch can refuse them once. */
E3SYM_API e3sym_status e3sym_options_check(const e3sym_options *options, e3sym_error *error);

/* ---- A cloud: a shape prepared for detection. It keeps no pointer to the shape's arrays. ---- */

typedef struct e3sym_cloud e3sym_cloud;

typedef struct e3sym_cloud_info {
    int dimensions;
    e3sym_kind kind; /* never auto */
    size_t points;   /* those that were used */
    size_t skipped;  /* those that were not finite */
    size_t triangles;
    double diameter; /* the largest distance between two points, stray ones aside */
    double spacing;  /* between neighbouring samples; 0 for a mesh */
    double noise;    /* standard deviation across the surface; 0 for a mesh */
    double strays;   /* the share of the points that lie on no surface */
} e3sym_cloud_info;

/* `options` may be NULL. The caller frees *cloud. */
E3SYM_API e3sym_status e3sym_cloud_create(const e3sym_shape *shape, const e3sym_options *options,
                                          e3sym_cloud **cloud, e3sym_error *error);
E3SYM_API void e3sym_cloud_free(e3sym_cloud *cloud);
E3SYM_API const e3sym_cloud_info *e3sym_cloud_get_info(const e3sym_cloud *cloud);

/* ---- Detection ---- */

typedef struct e3sym_model e3sym_model;
typedef struct e3sym_result e3sym_result;

/* Finds the symmetries of a cloud. `model` may be NULL for the built-in weights, and `options` for
 * the defaults. The caller frees *result, which does not depend on the cloud or the model. */
E3SYM_API e3sym_status e3sym_detect(const e3sym_cloud *cloud, const e3sym_model *model,
                                    const e3sym_options *options, e3sym_result **result,
                                    e3sym_error *error);

/* e3sym_cloud_create and e3sym_detect in one call, with the built-in weights. */
E3SYM_API e3sym_status e3sym_detect_shape(const e3sym_shape *shape, const e3sym_options *options,
                                          e3sym_result **result, e3sym_error *error);
E3SYM_API void e3sym_result_free(e3sym_result *result);

/* How far the moved shape lands from itself. Distances are shares of the diameter. */
typedef struct e3sym_fit {
    double rms;
    double largest;
    double matched;    /* the share of the shape that lands within the tolerance */
    double tolerance;  /* the least tolerance that accepts this symmetry */
    double confidence; /* the chance, from 0 to 1, that the object has this symmetry */
    int holds;         /* 1 if it is in the summary's group */
} e3sym_fit;

/* Vectors have as many numbers as the input has dimensions; the rest are 0. */
typedef struct e3sym_plane {
    double normal[E3SYM_MAX_DIMENSIONS];
    double offset;
    e3sym_fit fit;
    double ends[2][2]; /* in a picture, of the part of the line that the pixels support */
} e3sym_plane;

/* In 2D the direction is 0, and the point is the centre of rotation. */
typedef struct e3sym_axis {
    double direction[3];
    double point[3];
    int order;          /* 0 for a continuous axis */
    int improper_order; /* of the rotoreflection about this axis, or 0 if it has none */
    e3sym_fit fit;
    double radius; /* in a picture, of the disc that the pixels support */
} e3sym_axis;

typedef enum e3sym_operation {
    E3SYM_IDENTITY = 0,
    E3SYM_MIRROR = 1,
    E3SYM_ROTATION = 2,
    E3SYM_ROTOREFLECTION = 3,
    E3SYM_INVERSION = 4
} e3sym_operation;

/* An isometry, with its matrix and its description. */
typedef struct e3sym_element {
    e3sym_operation operation;
    int order;               /* how many times it is applied to give the identity; 0 for any turn */
    const double *matrix;    /* homogeneous, row-major, (dimensions + 1) squared numbers */
    const double *direction; /* a mirror's normal or, in 3D, the axis; otherwise zeros */
    const double *point;     /* one that it leaves in place */
} e3sym_element;

/* A symmetry that almost holds. fit.tolerance would accept it. */
typedef struct e3sym_near {
    e3sym_element element;
    e3sym_fit fit;
} e3sym_near;

/* A self-alignment of the spectral method: pairs of points that one isometry relates. */
typedef struct e3sym_alignment {
    e3sym_element element;
    int is_false; /* 1 if no isometry fits the pairs */
    double eigenvalue;
    size_t pair_count;
    const size_t *pairs; /* indices into the shape's points, two a pair; NULL for a mesh */
    const double *ends;  /* the coordinates of the same points, two points a pair */
} e3sym_alignment;

typedef struct e3sym_summary {
    char group[32]; /* the Schoenflies name of what holds; Cn or Dn in 2D */
    size_t order;   /* the number of its elements, or 0 for a continuous group */
    double center[E3SYM_MAX_DIMENSIONS];
    double tolerance; /* the one that was used, as a share of the diameter */
    int inversion;    /* 1 if the group has a centre of inversion */
    int incomplete;   /* 1 if a part is missing and options.partial was not set */
    size_t plane_count, axis_count, element_count, near_count, alignment_count;
    size_t eigenvalue_count;   /* 0 unless the spectral method ran */
    const double *eigenvalues; /* of the affinity matrix, largest first */
    size_t eigengap;           /* how many eigenvalues come before the widest gap */
    e3sym_cloud_info cloud;
    size_t symmetry_number; /* the rotations of the group; 1 or 2 for a line, and 1 for a point */
} e3sym_summary;

E3SYM_API const e3sym_summary *e3sym_result_summary(const e3sym_result *result);

typedef enum e3sym_exception_kind {
    E3SYM_EXCEPTION_FEATURE = 0, /* a hole, a mark or a swelling */
    E3SYM_EXCEPTION_EXTRA = 1,   /* a prop, or clutter */
    E3SYM_EXCEPTION_GROUND = 2,  /* what the object stands on */
    E3SYM_EXCEPTION_MISSING = 3  /* a part that is gone, or was not seen */
} e3sym_exception_kind;

/* A place where the data lacks the overall symmetry. It is listed once, without its images. */
typedef struct e3sym_exception {
    e3sym_exception_kind kind;
    double center[3];
    double radius;
    double share; /* of the surface, or of the points of a discrete set */
    double depth; /* how far it lies from the symmetric shape */
} e3sym_exception;

/* The symmetry of the object, but for its exceptions and its natural unevenness. It contains the
 * summary's group, which is what holds for all of the data. */
typedef struct e3sym_overall {
    char group[32];
    size_t order; /* 0 for a continuous group */
    double center[E3SYM_MAX_DIMENSIONS];
    double confidence; /* the chance that the object has it, from 0 to 1 */
    double asymmetry;  /* the RMS distance by which the rest misses, as a share of the diameter */
    size_t exception_count;
    size_t symmetry_number;
} e3sym_overall;

E3SYM_API const e3sym_overall *e3sym_result_overall(const e3sym_result *result);

/* Largest first. NULL for an index past the count. */
E3SYM_API const e3sym_exception *e3sym_result_exception(const e3sym_result *result, size_t index);

/* Each of these gives NULL for an index past the summary's count.
 *
 * Planes and axes are those of the overall group. Planes: best first, with one member of a
 * continuous family. Where it has none, the best mirror with fit.holds = 0, if its RMS is within 2%
 * or the shape is discrete or partial. Axes: highest order first. Elements: the whole group,
 * identity first; of a continuous group, one element for each of its connected parts; of one with
 * over 50,000, the identity and generators. Near misses: closest first. */
E3SYM_API const e3sym_plane *e3sym_result_plane(const e3sym_result *result, size_t index);
E3SYM_API const e3sym_axis *e3sym_result_axis(const e3sym_result *result, size_t index);
E3SYM_API const e3sym_element *e3sym_result_element(const e3sym_result *result, size_t index);
E3SYM_API const e3sym_near *e3sym_result_near(const e3sym_result *result, size_t index);
E3SYM_API const e3sym_alignment *e3sym_result_alignment(const e3sym_result *result, size_t index);

/* Scores an isometry that the caller gives, as a homogeneous row-major matrix. Where `refined` is
 * not NULL, the isometry is first fitted to the shape, and its new matrix is written there. */
E3SYM_API e3sym_status e3sym_check(const e3sym_cloud *cloud, const double *matrix,
                                   const e3sym_options *options, double *refined, e3sym_fit *fit,
                                   e3sym_error *error);

/* ======== Operations: align, measure, repair, draw and label ========
 *
 * Each takes the shape itself, of 2 or 3 dimensions, and works at its full resolution. Of
 * `options`, which may be NULL, it reads threads, progress, kind, tolerance and within. A point
 * that is not finite or has no weight takes no part, and stays where it is. */

/* ---- Which symmetry an operation uses ---- */

typedef enum e3sym_choice {
    /* The overall group, or failing that the first plane or near miss. e3sym_symmetrize and
     * e3sym_sector take all that holds, unless that is C1. */
    E3SYM_CHOOSE_BEST = 0,
    E3SYM_CHOOSE_GROUP = 1,   /* all that holds */
    E3SYM_CHOOSE_PLANE = 2,   /* the result's plane `index` */
    E3SYM_CHOOSE_AXIS = 3,    /* every rotation about its axis `index` */
    E3SYM_CHOOSE_ELEMENT = 4, /* its element `index`, and the powers of that */
    E3SYM_CHOOSE_NEAR = 5,    /* its near miss `index`, and the powers of that */
    E3SYM_CHOOSE_MATRIX = 6,  /* `matrix`, and the powers of that */
    E3SYM_CHOOSE_OVERALL = 7, /* the overall group */
    E3SYM_CHOOSE_NAMED = 8    /* the group `name`, in the pose in which it fits the shape best */
} e3sym_choice;

/* An operation fails with E3SYM_ERROR_NO_SYMMETRY if the result lacks what is chosen. */
typedef struct e3sym_symmetry {
    size_t size;
    const e3sym_result *result; /* of the same shape; may be NULL with E3SYM_CHOOSE_MATRIX */
    e3sym_choice choice;
    size_t index;
    const double *matrix; /* an isometry: homogeneous, row-major, (dimensions + 1) squared */
    const char *name;     /* a Schoenflies name, such as "C2v" */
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
    int padding;            /* not read: earlier programs may leave anything here */
    /* 1 gives the least motion that puts the symmetry on the axes, whichever those are. `up` is
     * then read only for `ground`, and `mirror` not at all. Default 0. */
    int nearest;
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
    double rms;           /* over the points that have a distance, in the input's units */
    double largest;       /* the largest magnitude, at a point or inside a triangle */
    size_t largest_point; /* that point, or the nearest corner of that triangle */
    double color_limit;   /* a limit for e3sym_color_ramp that suits these distances */
} e3sym_spread;

/* Each point's signed distance from the symmetric copy: positive where the shape stands out of the
 * copy, and negative in a dent. With several copies it is the median, so that a defect shows only
 * where it is. `distances` has room for point_count numbers, and gets NaN for a point that takes no
 * part, or whose copies all land past a rim or in a missing part. `spread` may be NULL. */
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
    /* For each point, the input's point that it is a copy of, or is near. */
    const uint32_t *sources;
    /* For each triangle, the input's triangle that it is a copy of, or is part of or next to. */
    const uint32_t *triangle_sources;
    int only_moved; /* 1 if the points' number and order and the triangles are the input's */
    size_t
        added_points; /* they come last, as do the added triangles: patches, or a sector's caps */
    size_t added_triangles;
    double largest_move; /* by e3sym_symmetrize: the largest distance between the two surfaces */
    /* For each corner of each triangle, its three barycentric weights in the source triangle, for
     * texture coordinates and the like. NULL if only_moved, or without triangles. */
    const float *corner_weights;
    /* For each point, which of `matrices` took its source there, for normals and forces; or NULL
     * if none was copied. Each matrix is an element of the group, and the first is the identity. */
    const uint16_t *copies;
    const double *matrices; /* homogeneous, row-major, (dimensions + 1) squared numbers each */
    size_t matrix_count;
    char group[32];           /* the name of the group that was used */
    double side[3];           /* the unit direction of the side that was copied or cut out, or 0 */
    size_t removed_triangles; /* by e3sym_complete: the faces of a break */
    size_t filled_points;     /* by e3sym_complete: lost landmarks, each in its own place */
    size_t open_edges;        /* of the new mesh; 0 if it is closed */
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
 * to keep, or NULL for the most complete side. The caller frees *repair. */
E3SYM_API e3sym_status e3sym_symmetrize(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                                        e3sym_blend blend, const double *side,
                                        const e3sym_options *options, e3sym_repair **repair,
                                        e3sym_error *error);

/* Fills what is missing from the symmetric copies, and leaves a whole shape as it is. A patch is
 * bent to meet the rim of its hole, and stitched to it. The input's points come first, in order,
 * and then its triangles, less the faces of a break. The caller frees *repair. */
E3SYM_API e3sym_status e3sym_complete(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                                      const e3sym_options *options, e3sym_repair **repair,
                                      e3sym_error *error);

/* The same for the one defect nearest the point `at`, or for all if that is NULL. With `patch_only`
 * it gives just the new piece, closed by the faces of the break or by a cap. */
E3SYM_API e3sym_status e3sym_complete_at(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                                         const double *at, int patch_only,
                                         const e3sym_options *options, e3sym_repair **repair,
                                         e3sym_error *error);

/* The least piece whose copies by repair->matrices make the shape. That of a closed mesh is closed.
 * `side` is a direction from the centre that lies in the piece, or NULL. The caller frees *repair.
 */
E3SYM_API e3sym_status e3sym_sector(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                                    const double *side, const e3sym_options *options,
                                    e3sym_repair **repair, e3sym_error *error);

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

/* Draws the shape, in its colours or the options' paint, with the result's planes, axes, exceptions
 * and groups. A picture at least twice as wide as high shows a 3D shape from three sides, and any
 * other from one. `pixels` has room for width * height * 3 bytes: red, green and blue, top row
 * first. */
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
    size_t continuous_count;  /* 0 or 1. A ball has one axis, and 800 discrete turns. */
    const double *continuous; /* 6 numbers each: the axis, then a point on it */
    /* How much the least exact of these rotations changes a view, and the same for the closest one
     * that was refused (1 if none was near), on a scale where `limit` is the most that may pass. */
    double accepted, refused, limit;
    int borderline; /* 1 if either is so near the limit that a person should look */
} e3sym_bop;

/* Judges what can be seen of a 3D mesh from outside, with its colours and the options' paint; for a
 * depth camera, give it neither. options.tolerance or within, if not 0, says how far two views may
 * differ. The caller frees *bop. */
E3SYM_API e3sym_status e3sym_bop_create(const e3sym_shape *shape, const e3sym_options *options,
                                        e3sym_bop **bop, e3sym_error *error);
E3SYM_API void e3sym_bop_free(e3sym_bop *bop);

/* A ball round each of the result's exceptions: at most `most`, or all if that is 0. Their
 * operation is E3SYM_IDENTITY, and their index is the exception's. The caller frees *glyphs. */
E3SYM_API e3sym_status e3sym_exception_glyphs_create(const e3sym_shape *shape,
                                                     const e3sym_result *result, size_t most,
                                                     const e3sym_options *options,
                                                     e3sym_glyphs **glyphs, e3sym_error *error);

/* Draws an object with the axes and the group of its label, as e3sym_render does, for a contact
 * sheet. A borderline one has an amber frame. `caption` may be NULL. */
E3SYM_API e3sym_status e3sym_bop_render(const e3sym_shape *shape, const e3sym_bop *bop,
                                        const char *caption, int width, int height,
                                        const e3sym_options *options, uint8_t *pixels,
                                        e3sym_error *error);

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
    E3SYM_PATTERN_SCREW = 2 /* a thread, a spring, a worm, a helix of subunits */
} e3sym_pattern_kind;

typedef struct e3sym_pattern {
    e3sym_pattern_kind kind;
    size_t part;
    double direction[3]; /* of the axis, or along the row */
    double point[3];     /* the middle of the pattern, on that line */
    int count;           /* of repeats; of a smooth screw, its whole turns */
    double step;   /* a ring's angle in radians, a row's spacing, a screw's advance in a turn */
    int hand;      /* 1 for a right-hand screw and -1 for a left-hand one; otherwise 0 */
    double radius; /* of a ring or a screw */
    double share;  /* of the part's surface */
    size_t member_count;
    const uint32_t *members; /* the scene's triangles that it covers, or else its points */
    double twist; /* of a screw of subunits, the angle from one to the next; otherwise 0 */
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
    int exact;            /* 1 for two designed meshes or point sets: every feature counted */
    double transform[16]; /* the best fit of the first shape to the second, which may mirror it */
    double rms, largest;  /* how far each then lies from the other, in the input's units */
    size_t difference_count;
    /* In the second shape's coordinates, deepest first: extra where only the second has surface,
     * and missing where only the first has. */
    e3sym_exception differences[E3SYM_MAX_DIFFERENCES];
} e3sym_comparison;

/* Whether two meshes, scans or point sets are congruent, whatever their poses, their triangles and
 * the order of their points. It does not scale them, and reads no colours. Points of discrete sets
 * match by label, so number the labels of both alike. The caller frees *comparison. */
E3SYM_API e3sym_status e3sym_compare(const e3sym_shape *first, const e3sym_shape *second,
                                     const e3sym_options *options, e3sym_comparison **comparison,
                                     e3sym_error *error);
E3SYM_API void e3sym_comparison_free(e3sym_comparison *comparison);

/* ======== Pictures and volumes ========
 *
 * A picture's coordinates are pixels: x right, y down, and 0 at the centre of the top left pixel.
 * A volume's are those that `to_world` gives. */

#define E3SYM_MAX_PIXELS 268435456
#define E3SYM_MAX_VOXELS 2147483648U

typedef enum e3sym_value_type {
    E3SYM_VALUE_UINT8 = 0,
    E3SYM_VALUE_INT8 = 1,
    E3SYM_VALUE_UINT16 = 2,
    E3SYM_VALUE_INT16 = 3,
    E3SYM_VALUE_UINT32 = 4,
    E3SYM_VALUE_INT32 = 5,
    E3SYM_VALUE_FLOAT32 = 6, /* in a picture, white and opaque are 1 */
    E3SYM_VALUE_FLOAT64 = 7
} e3sym_value_type;

/* What the values of a volume stand for. */
typedef enum e3sym_content {
    E3SYM_CONTENT_AUTO = 0, /* labels, if they are whole numbers in patches on a background of 0 */
    E3SYM_CONTENT_INTENSITIES = 1,
    E3SYM_CONTENT_LABELS = 2, /* the shape is wherever they are not 0 */
    E3SYM_CONTENT_DENSITY = 3 /* of a molecule, which has a hand, and so no mirrors */
} e3sym_content;

/* The caller's array. The library borrows it for the length of a call. */
typedef struct e3sym_raster {
    size_t size;
    /* Packed, as in values[z][y][x][channel]. One that is not finite counts as 0. */
    const void *values;
    e3sym_value_type type; /* default E3SYM_VALUE_UINT8 */
    int dimensions;        /* 2, the default, for a picture; 3 for a volume */
    int extent[3];         /* along x, y and, in a volume, z; at least 2 each */
    int channels; /* 1, the default, for grey or a volume; 2 grey and alpha; 3 RGB; 4 RGBA */
    e3sym_content content;
    double to_world[12]; /* three rows that take a voxel's (x, y, z, 1) to its centre */
} e3sym_raster;

/* Sets the defaults. `size` is sizeof *raster. */
E3SYM_API void e3sym_raster_init(e3sym_raster *raster, size_t size);

/* Prepares a picture or a volume for e3sym_detect and e3sym_check. `options` may be NULL. The
 * caller frees *cloud. */
E3SYM_API e3sym_status e3sym_raster_cloud(const e3sym_raster *raster, const e3sym_options *options,
                                          e3sym_cloud **cloud, e3sym_error *error);

/* Frees a raster that one of the calls below made. */
E3SYM_API void e3sym_raster_free(e3sym_raster *made);

/* The least rigid motion to the pose of e3sym_align, as a homogeneous matrix. A picture's mirror
 * line becomes upright and goes to its middle. `pose` may be NULL; its `ground` is not read. */
E3SYM_API e3sym_status e3sym_raster_align(const e3sym_raster *raster,
                                          const e3sym_symmetry *symmetry, const e3sym_pose *pose,
                                          const e3sym_options *options, double *matrix,
                                          e3sym_error *error);

/* Resamples it as an isometry moves it. A picture keeps its size. A volume gets a grid along the
 * world's axes that holds all of it. What is new takes the value of the background. */
E3SYM_API e3sym_status e3sym_raster_transform(const e3sym_raster *raster, const double *matrix,
                                              const e3sym_options *options, e3sym_raster **made,
                                              e3sym_error *error);

/* Each value less the median of its symmetric copies, as one channel of float32 on the same grid:
 * 0 where no copy is known. Of colours it gives the channel that differs most. Of labels it gives 1
 * where only the shape is, and -1 where only its copies are. `spread` may be NULL. */
E3SYM_API e3sym_status e3sym_raster_deviation(const e3sym_raster *raster,
                                              const e3sym_symmetry *symmetry,
                                              const e3sym_options *options, e3sym_raster **made,
                                              e3sym_spread *spread, e3sym_error *error);

/* The mean of its symmetric copies, on the same grid; or, with E3SYM_BLEND_KEEP_SIDE, copies of the
 * side that `side` points to, which may be NULL. A voxel of labels that stays keeps its label. */
E3SYM_API e3sym_status e3sym_raster_symmetrize(const e3sym_raster *raster,
                                               const e3sym_symmetry *symmetry, e3sym_blend blend,
                                               const double *side, const e3sym_options *options,
                                               e3sym_raster **made, e3sym_error *error);

/* An RGB picture of it with the result's planes and axes: a volume as three slices side by side.
 * `width` or `height` may be 0, for one that suits it. With a `limit` above 0, the values are
 * deviations, in the colours of e3sym_color_ramp. `result` may be NULL. */
E3SYM_API e3sym_status e3sym_raster_render(const e3sym_raster *raster, const e3sym_result *result,
                                           int width, int height, double limit,
                                           const e3sym_options *options, e3sym_raster **made,
                                           e3sym_error *error);

/* ======== The E3Sym encoder: its weights, features and training, and the paper's metrics ========
 */

/* ---- Models: the weights of the two encoders ---- */

/* The built-in weights. They are static: do not free them. */
E3SYM_API const e3sym_model *e3sym_model_default(void);

/* The random weights that training with this seed starts from. The caller frees *model. */
E3SYM_API e3sym_status e3sym_model_initial(uint64_t seed, e3sym_model **model, e3sym_error *error);

/* Reads a model file. A damaged one gives E3SYM_ERROR_FORMAT. The caller frees *model. */
E3SYM_API e3sym_status e3sym_model_load(const char *path, e3sym_model **model, e3sym_error *error);

/* The same, from a file's bytes. */
E3SYM_API e3sym_status e3sym_model_from_bytes(const void *bytes, size_t size, e3sym_model **model,
                                              e3sym_error *error);

/* Replaces the file at `path` in one step, or leaves it as it was. */
E3SYM_API e3sym_status e3sym_model_save(const e3sym_model *model, const char *path,
                                        e3sym_error *error);
E3SYM_API void e3sym_model_free(e3sym_model *model);

/* ---- Features: what the encoders see around a point, whatever the shape's pose ---- */

#define E3SYM_FEATURE_SIZE 128 /* 64 numbers from each encoder */
#define E3SYM_MAX_FEATURE_POINTS 10000000

typedef struct e3sym_features e3sym_features;

typedef struct e3sym_features_info {
    size_t count;
    const double *points; /* x, y, z for each; z is 0 in 2D */
    const float *values;  /* E3SYM_FEATURE_SIZE for each; compare them by the L1 distance */
    /* Red, green, blue for each: the first three principal components, each scaled to 0..255. */
    const uint8_t *colors;
} e3sym_features_info;

/* The features of a cloud of 2 or 3 dimensions at each point of `at`, in order, or at the cloud's
 * own samples where `at` is NULL. A point that is not finite gets the features of empty space.
 * `model` and `options` may be NULL. The caller frees *features. */
E3SYM_API e3sym_status e3sym_features_compute(const e3sym_cloud *cloud, const e3sym_shape *at,
                                              const e3sym_model *model,
                                              const e3sym_options *options,
                                              e3sym_features **features, e3sym_error *error);
E3SYM_API const e3sym_features_info *e3sym_features_get_info(const e3sym_features *features);
E3SYM_API void e3sym_features_free(e3sym_features *features);

/* ---- Training. It needs no labels. ---- */

#define E3SYM_MAX_TRAINING_SHAPES 1000000

/* Shapes to train on. Unlike other handles it grows, so one thread at a time may add to it. */
typedef struct e3sym_corpus e3sym_corpus;

/* An empty corpus. The caller frees *corpus. */
E3SYM_API e3sym_status e3sym_corpus_create(e3sym_corpus **corpus, e3sym_error *error);

/* Keeps 24 KB of samples of a 3D mesh or scan. A failure leaves the corpus as it was. */
E3SYM_API e3sym_status e3sym_corpus_add(e3sym_corpus *corpus, const e3sym_shape *shape,
                                        e3sym_error *error);
E3SYM_API void e3sym_corpus_free(e3sym_corpus *corpus);

typedef enum e3sym_recipe {
    E3SYM_RECIPE_MATCHING = 0, /* match a shape to a resampled, damaged copy of itself */
    E3SYM_RECIPE_PAPER = 1     /* the symmetry distance loss, through SymGroup and top-k */
} e3sym_recipe;

typedef struct e3sym_epoch {
    int epoch, epochs; /* epoch 0 is the initial weights, and has no loss */
    double loss;       /* the mean over the epoch's shapes */
    double validation; /* the share of held-out points that find their place in a damaged copy */
    int resumed;       /* 1 if this epoch was read from the checkpoint */
} e3sym_epoch;

/* Called on the caller's thread. Returning anything but 0 cancels the training. */
typedef int (*e3sym_epoch_fn)(void *user, const e3sym_epoch *epoch);

typedef struct e3sym_training {
    size_t size;
    e3sym_recipe recipe;
    int epochs;           /* -1, the default, for the recipe's own; 0 gives the initial weights */
    int epoch_size;       /* in shapes; 0, the default, for the whole corpus and at least 1024 */
    int batch_size;       /* 0, the default, for the recipe's own */
    double learning_rate; /* 0, the default, for the recipe's own */
    int top_k_draws;      /* of the noise in the paper's top-k; default 1 */
    double top_k_sigma;   /* that noise's deviation; default 1e-4 */
    uint64_t seed;
    /* A file that holds the state of the run, or NULL. Where it exists, training resumes from it
     * and ends with the weights of an unbroken run. That of another run is an error. The caller
     * removes it once the model is saved. */
    const char *checkpoint;
    e3sym_epoch_fn on_epoch; /* may be NULL */
    void *on_epoch_user;
} e3sym_training;

/* Sets the defaults. `size` is sizeof *training. */
E3SYM_API void e3sym_training_init(e3sym_training *training, size_t size);

/* Fails as e3sym_train would on a setting that is out of range. */
E3SYM_API e3sym_status e3sym_training_check(const e3sym_training *training, e3sym_error *error);

/* Trains on a corpus, or on generated shapes where it is NULL. `training` and `options` may be
 * NULL. Of the options it reads threads, progress and the paper's parameters. The weights do not
 * depend on the number of threads. The caller frees *model. */
E3SYM_API e3sym_status e3sym_train(const e3sym_corpus *corpus, const e3sym_training *training,
                                   const e3sym_options *options, e3sym_model **model,
                                   e3sym_error *error);

/* ---- The metrics of the paper's section 4.2 ---- */

#define E3SYM_SCORE_THRESHOLDS 20 /* plane distances of 0.01, 0.02, ... 0.2 */

/* Totals over shapes. Lengths are shares of the diagonal of each shape's bounding box. */
typedef struct e3sym_score {
    size_t size;
    size_t shapes, planes; /* planes are those found, after the 30 degree rule */
    size_t true_positives[E3SYM_SCORE_THRESHOLDS];
    size_t false_positives[E3SYM_SCORE_THRESHOLDS];
    size_t false_negatives[E3SYM_SCORE_THRESHOLDS];
    size_t valid_firsts; /* shapes whose first plane has an error of at most 4e-4 */
    double f_score;      /* the mean over the thresholds */
    double sde;          /* the mean symmetry distance error of the planes found */
} e3sym_score;

/* Sets every total to 0. `size` is sizeof *score. */
E3SYM_API void e3sym_score_init(e3sym_score *score, size_t size);

/* Adds one 3D shape to the totals. `found` and `truth` hold four numbers a plane, the normal and
 * the offset, and may be NULL where their count is 0. `found` is best first: a plane within 30
 * degrees of an earlier one is dropped. */
E3SYM_API e3sym_status e3sym_score_add(e3sym_score *score, const e3sym_shape *shape,
                                       const double *found, size_t found_count, const double *truth,
                                       size_t truth_count, e3sym_error *error);

/* ======== Samples: generated meshes whose symmetry is known ======== */

typedef struct e3sym_sample e3sym_sample;

/* The names of the samples, such as "chair" and "gear", or NULL past the last. Static text. */
E3SYM_API const char *e3sym_sample_name(size_t index);

/* `name` is one of those names, or the Schoenflies name of any point group, such as "D5h". A gear
 * or a propeller may have a count, as in "gear:47". Each seed gives other proportions. The mesh
 * stands along z and is about 1 across. The caller frees *sample. */
E3SYM_API e3sym_status e3sym_sample_create(const char *name, uint64_t seed, e3sym_sample **sample,
                                           e3sym_error *error);
E3SYM_API void e3sym_sample_free(e3sym_sample *sample);

/* The mesh, as packed doubles and triangles that face outward, and the name of its point group. */
E3SYM_API const e3sym_shape *e3sym_sample_shape(const e3sym_sample *sample);
E3SYM_API const char *e3sym_sample_group(const e3sym_sample *sample);

#ifdef __cplusplus
}
#endif

#endif
