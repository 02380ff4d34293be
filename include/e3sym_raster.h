/* Pictures and volumes. The rules at the top of e3sym.h hold here too. */
#ifndef E3SYM_RASTER_H
#define E3SYM_RASTER_H

#include "e3sym.h"

#ifdef __cplusplus
extern "C" {
#endif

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

#ifdef __cplusplus
}
#endif

#endif
