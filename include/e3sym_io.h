/* libe3sym-io: reads and writes shape files. The rules at the top of e3sym.h hold here too.
 *
 *     e3sym_file_read("chair.obj", NULL, &file, &error);
 *     e3sym_cloud_create(e3sym_file_shape(file), NULL, &cloud, &error);
 *
 * A path's extension, in any letter case, gives its format. The message of an error about a file
 * starts with its path, then the line where there is one: "chair.obj: line 7: ...". A write that
 * fails leaves the earlier file whole. No call depends on the locale.
 */
#ifndef E3SYM_IO_H
#define E3SYM_IO_H

#include "e3sym.h"

#ifdef __cplusplus
extern "C" {
#endif

#define E3SYM_MAX_LINE_BYTES 67108864 /* of a line of text */
#define E3SYM_MAX_COLUMNS 4096        /* of a table, or properties of a point */
#define E3SYM_MAX_FACE_CORNERS 100000

/* ---- Reading ---- */

typedef struct e3sym_file e3sym_file;

typedef enum e3sym_skip {
    E3SYM_SKIP_COLORS = 1,     /* those of the points, and all that e3sym_file_paint gives */
    E3SYM_SKIP_ATTRIBUTES = 2, /* all in e3sym_file_info from `normals` on */
    E3SYM_SKIP_WELDING = 4,    /* STL, FBX, COLLADA and STEP then keep their repeated vertices */
    E3SYM_SKIP_ALL = 7         /* enough for detection, unless it uses colours */
} e3sym_skip;

typedef struct e3sym_read_options {
    size_t size;
    const char *format; /* an extension such as "ply", in place of the path's; or NULL */
    int dimensions;     /* how many columns of a table are coordinates; 2 also drops the z of any
                           other format. 0, the default, reads 3, or 2 if there are no more. */
    int skip;           /* e3sym_skip flags, to save time and memory; default 0 */

    /* The column or vertex property that gives the shape's weights or labels: its name, or its
     * number counting from 1. NULL for none, but a molecule's labels are then its elements. */
    const char *weights;
    const char *labels;

    e3sym_progress_fn progress; /* may be NULL */
    void *progress_user;
} e3sym_read_options;

/* Sets the defaults. `size` is sizeof *options. */
E3SYM_API void e3sym_read_options_init(e3sym_read_options *options, size_t size);

/* Reads a mesh, scene, scan, table, molecule or landmarks, in any format of docs/formats.md.
 * `options` may be NULL. The caller frees *file. */
E3SYM_API e3sym_status e3sym_file_read(const char *path, const e3sym_read_options *options,
                                       e3sym_file **file, e3sym_error *error);

/* The same for a file's bytes, which it borrows for the call. `name` stands for the path. */
E3SYM_API e3sym_status e3sym_file_parse(const void *bytes, size_t count, const char *name,
                                        const e3sym_read_options *options, e3sym_file **file,
                                        e3sym_error *error);
E3SYM_API void e3sym_file_free(e3sym_file *file);

/* The points in the file's order, packed, with those that are not finite; the faces as triangles;
 * and the colours, labels and weights. Binary float32 coordinates stay float32. */
E3SYM_API const e3sym_shape *e3sym_file_shape(const e3sym_file *file);

/* Normals, of three numbers each, or texture coordinates, of two. */
typedef struct e3sym_attribute {
    size_t count;
    const float *values;     /* NULL if the file has none */
    const uint32_t *indices; /* the value of each face corner, or UINT32_MAX where it has none;
                                NULL if there is one value a point */
} e3sym_attribute;

/* A named number for each point. */
typedef struct e3sym_property {
    const char *name;
    const double *values;
} e3sym_property;

typedef struct e3sym_file_info {
    const char *format;   /* "PLY", "OBJ", "table", "molecule" and so on */
    const double *sensor; /* where a scan was seen from (x, y, z), or NULL if it does not say */
    size_t label_count;   /* 0 unless the labels were text, such as the symbols of elements */
    const char *const *label_names; /* the text of each label */

    e3sym_attribute normals, texture_coordinates;
    size_t face_count;            /* the faces as the file has them, before triangulation */
    const uint32_t *face_sizes;   /* the number of corners of each, or NULL if all have three */
    const uint32_t *face_corners; /* the point at each corner, face after face */
    const uint8_t *face_colors;   /* red, green, blue for each face, or NULL */
    size_t property_count;
    const e3sym_property *properties; /* the other columns or vertex properties */
} e3sym_file_info;

E3SYM_API const e3sym_file_info *e3sym_file_get_info(const e3sym_file *file);

/* The file's textures and the colours of its faces and materials, for e3sym_options.paint; *paint
 * is NULL if it has none. Only this call opens the PNG, JPEG and MTL files that it names, and it
 * fails, naming it, if one is missing or damaged. The caller frees *paint, which may outlive the
 * file. */
E3SYM_API e3sym_status e3sym_file_paint(const e3sym_file *file, e3sym_paint **paint,
                                        e3sym_error *error);
E3SYM_API void e3sym_paint_free(e3sym_paint *paint);

/* ---- Measures ---- */

typedef struct e3sym_measures {
    size_t points;  /* those that are finite */
    size_t skipped; /* those that are not */
    size_t triangles;
    double area;
    double min[E3SYM_MAX_DIMENSIONS]; /* a mesh's bounds cover the vertices that its faces use */
    double max[E3SYM_MAX_DIMENSIONS];
} e3sym_measures;

/* Fails with E3SYM_ERROR_SHAPE if no point is finite. */
E3SYM_API e3sym_status e3sym_measure(const e3sym_shape *shape, e3sym_measures *measures,
                                     e3sym_error *error);

/* Splits polygons, concave ones too, as the readers do. Face i has sizes[i] corners, which follow
 * those of the face before in `corners`, and gives sizes[i] - 2 `triangles` that are wound as it
 * is. The shape gives only the points. */
E3SYM_API e3sym_status e3sym_triangulate(const e3sym_shape *shape, const uint32_t *sizes,
                                         size_t face_count, const uint32_t *corners,
                                         uint32_t *triangles, e3sym_error *error);

/* ---- Writing ---- */

typedef struct e3sym_write_options {
    size_t size;
    const char *format; /* an extension such as "ply", in place of the path's; or NULL */

    /* The file that the shape is an edit of, or NULL. The output gets what it had and the shape
     * lacks: colours, labels, normals, texture coordinates, properties and, if the shape's first
     * triangles are still its own, its polygons and materials. */
    const e3sym_file *source;

    /* For each point of the shape, the source's point that it is a copy of. NULL says that the
     * source's points come first, in order, and that any after them are new. */
    const uint32_t *origins;

    /* An isometry to apply to the points and normals as they are written, or NULL: homogeneous,
     * row-major, (dimensions + 1) squared numbers. If it mirrors, faces keep their outside. */
    const double *transform;

    const char *property_name; /* one more property, or NULL: letters, digits and underscores */
    const double *property;    /* its value for each point */
    int replace_source; /* 1 lets the path be the source's own file, if nothing is lost; default 0
                         */

    /* The operation's result that the shape is, or NULL; it stands in for `origins`. Copied and cut
     * faces then bring their materials and texture coordinates, and copied vectors are turned. */
    const e3sym_repair *repair;
} e3sym_write_options;

/* Sets the defaults. `size` is sizeof *options. */
E3SYM_API void e3sym_write_options_init(e3sym_write_options *options, size_t size);

/* What the shape or its source had and the output lacks, such as "normals, colours"; or "". */
typedef struct e3sym_losses {
    char text[512];
} e3sym_losses;

/* Writes PLY, OBJ, STL, OFF, GLB, glTF, 3MF, PCD or a table. An edit in its source's own format
 * keeps all that the source held. `options` and `losses` may be NULL. */
E3SYM_API e3sym_status e3sym_file_write(const char *path, const e3sym_shape *shape,
                                        const e3sym_write_options *options, e3sym_losses *losses,
                                        e3sym_error *error);

/* Fails as e3sym_file_write would for the path's format, or for its being the source's own file.
 * It writes nothing, so a program can ask before it starts long work. */
E3SYM_API e3sym_status e3sym_file_check_output(const char *path, const e3sym_write_options *options,
                                               e3sym_error *error);

/* One object of a scene: a mesh or points, of 2 or 3 dimensions. */
typedef struct e3sym_part {
    const char *name; /* UTF-8, or NULL */
    const e3sym_shape *shape;
    float color[4]; /* sRGB red, green, blue and opacity, from 0 to 1. Where the shape has colours
                       of its own, they stand in for the first three. */
} e3sym_part;

/* Writes the parts as one GLB scene. */
E3SYM_API e3sym_status e3sym_scene_write(const char *path, const e3sym_part *parts, size_t count,
                                         e3sym_error *error);

/* Writes a PNG from packed rows, top first, of 3 (RGB) or 4 (RGBA) bytes a pixel. */
E3SYM_API e3sym_status e3sym_png_write(const char *path, const uint8_t *pixels, int width,
                                       int height, int channels, e3sym_error *error);

/* Writes bytes as they are, such as a report. */
E3SYM_API e3sym_status e3sym_bytes_write(const char *path, const void *bytes, size_t count,
                                         e3sym_error *error);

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

/* ---- Folders ---- */

typedef struct e3sym_listing e3sym_listing;

/* Lists the shape files in a folder and those below it, sorted by their bytes. It leaves out names
 * that start with a dot, links to folders, and a TXT or CSV file that holds no table of points.
 * The caller frees *listing. */
E3SYM_API e3sym_status e3sym_folder_list(const char *folder, e3sym_listing **listing,
                                         e3sym_error *error);
E3SYM_API void e3sym_listing_free(e3sym_listing *listing);
E3SYM_API size_t e3sym_listing_count(const e3sym_listing *listing);

/* A path that starts with the folder as it was given, or NULL for an index past the count. */
E3SYM_API const char *e3sym_listing_path(const e3sym_listing *listing, size_t index);

#ifdef __cplusplus
}
#endif

#endif
