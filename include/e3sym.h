/* libe3sym: the mirror planes, rotation axes and point group of a shape.
 *
 *     e3sym_shape shape;
 *     e3sym_shape_init(&shape, sizeof shape);
 *     shape.points = xyz;
 *     shape.point_count = count;
 *     e3sym_cloud_create(&shape, NULL, &cloud, &error);
 *     e3sym_detect(cloud, NULL, NULL, &result, &error);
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

#if defined(_WIN32) && defined(E3SYM_BUILDING)
#define E3SYM_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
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

/* ---- Options ---- */

typedef enum e3sym_method {
    E3SYM_METHOD_AUTO = 0,    /* every source of candidates that could add something */
    E3SYM_METHOD_E3SYM = 1,   /* the votes of the E3Sym encoder alone */
    E3SYM_METHOD_SPECTRAL = 2 /* spectral self-alignments alone */
} e3sym_method;

typedef enum e3sym_kind {
    E3SYM_KIND_AUTO = 0,
    E3SYM_KIND_SURFACE = 1, /* the points are samples: they match the surface between them */
    E3SYM_KIND_DISCRETE = 2 /* the points are landmarks or atoms: they match point to point */
} e3sym_kind;

typedef enum e3sym_clustering {
    E3SYM_CLUSTER_SYMGROUP = 0,
    E3SYM_CLUSTER_DBSCAN = 1,
    E3SYM_CLUSTER_MEAN_SHIFT = 2
} e3sym_clustering;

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
    int partial;          /* 1 says that part of the shape is missing; default 0 */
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
} e3sym_options;

/* Sets the defaults. `size` is sizeof *options. NULL in place of options means the defaults. */
E3SYM_API void e3sym_options_init(e3sym_options *options, size_t size);

/* ---- A cloud: a shape prepared for detection. It keeps no pointer to the shape's arrays. ---- */

typedef struct e3sym_cloud e3sym_cloud;

typedef struct e3sym_cloud_info {
    int dimensions;
    e3sym_kind kind; /* surface or discrete, never auto */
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
E3SYM_API void e3sym_result_free(e3sym_result *result);

/* How far the moved shape lands from itself. Distances are shares of the diameter. */
typedef struct e3sym_fit {
    double rms;
    double largest;
    double matched;    /* the share of the shape that lands within the tolerance */
    double tolerance;  /* the least tolerance that accepts this symmetry */
    double confidence; /* for a partial shape, from 0 to 1; otherwise 1 if it holds and 0 if not */
    int holds;
} e3sym_fit;

/* Vectors have as many numbers as the input has dimensions; the rest are 0. */
typedef struct e3sym_plane {
    double normal[E3SYM_MAX_DIMENSIONS];
    double offset;
    e3sym_fit fit;
} e3sym_plane;

/* In 2D the direction is 0, and the point is the centre of rotation. */
typedef struct e3sym_axis {
    double direction[3];
    double point[3];
    int order;          /* 0 for a continuous axis */
    int improper_order; /* of the rotoreflection about this axis, or 0 if it has none */
    e3sym_fit fit;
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
    int incomplete;   /* 1 if the shape looks incomplete and options.partial was not set */
    size_t plane_count, axis_count, element_count, near_count, alignment_count;
    size_t eigenvalue_count;   /* 0 unless the spectral method ran */
    const double *eigenvalues; /* of the affinity matrix, largest first */
    size_t eigengap;           /* how many eigenvalues come before the widest gap */
    e3sym_cloud_info cloud;
} e3sym_summary;

E3SYM_API const e3sym_summary *e3sym_result_summary(const e3sym_result *result);

/* Each of these gives NULL for an index past the summary's count.
 *
 * Planes: the mirrors that hold, best first, with one member of a continuous family. Where none
 * holds, the best mirror with fit.holds = 0, if its RMS is within 2% or the shape is discrete or
 * partial. Axes: highest order first. Elements: the whole group, identity first; of a continuous
 * group, one element for each of its connected parts; of one with over 50,000, the identity and
 * generators. Near misses: closest first. */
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

#ifdef __cplusplus
}
#endif

#endif
