/* Files of pictures and volumes. The rules at the top of e3sym_io.h hold here too. */
#ifndef E3SYM_RASTER_IO_H
#define E3SYM_RASTER_IO_H

#include "e3sym_io.h"
#include "e3sym_raster.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Pictures and volumes ---- */

typedef struct e3sym_raster_file e3sym_raster_file;

/* "PNG", "JPEG", "NIfTI", "NRRD" or "MRC", as static text; or NULL for a path of any other kind.
 * `format` is an extension in place of the path's, or NULL. */
E3SYM_API const char *e3sym_raster_format(const char *path, const char *format);

/* Reads one of those, also from inside gzip. A picture is turned as its EXIF data says. Of
 * `options`, which may be NULL, it reads format and progress. The caller frees *file. */
E3SYM_API e3sym_status e3sym_raster_read(const char *path, const e3sym_read_options *options,
                                         e3sym_raster_file **file, e3sym_error *error);

/* The same for a file's bytes, which it borrows for the call. `name` stands for the path. */
E3SYM_API e3sym_status e3sym_raster_parse(const void *bytes, size_t count, const char *name,
                                          const e3sym_read_options *options,
                                          e3sym_raster_file **file, e3sym_error *error);
E3SYM_API const e3sym_raster *e3sym_raster_of(const e3sym_raster_file *file);
E3SYM_API void e3sym_raster_file_free(e3sym_raster_file *file);

/* Writes a picture as PNG or JPEG, or a volume as NIfTI, NRRD or MRC, which a last ".gz" packs.
 * `source` is the file that it is an edit of, whose units, space or colour profile it keeps, or
 * NULL. The path may be the source's own only with `replace_source`. With no `raster` it only
 * checks the path. */
E3SYM_API e3sym_status e3sym_raster_write(const char *path, const e3sym_raster *raster,
                                          const e3sym_raster_file *source, int replace_source,
                                          e3sym_error *error);

/* Reads a depth picture, a PNG of 16-bit grey, as a scan whose sensor is at the origin and looks
 * along z. `intrinsics` are fx, fy, cx and cy in pixels, then the length of one step of depth. A
 * depth of 0 or 65535 gives no point. The caller frees *file. */
E3SYM_API e3sym_status e3sym_depth_read(const char *path, const double *intrinsics,
                                        e3sym_file **file, e3sym_error *error);

#ifdef __cplusplus
}
#endif

#endif
