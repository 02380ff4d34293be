/* The public calls that read and write pictures and volumes. */
#include "base/replace_file.h"
#include "base/sized.h"
#include "io/gzip.h"
#include "io/raster/picture.h"
#include "io/raster/volume.h"
#include "io/read/formats.h"

#include <stdlib.h>

enum {
    CHUNK = 1 << 14 /* values that are written at a time */
};

static e3sym_status read_picture(e3_source *source, e3sym_raster_file *file) {
    e3_text bytes;
    E3_TRY(e3_take_all(source, &bytes));
    e3_pixels pixels;
    E3_TRY(e3_picture_decode(bytes.at, e3_length(bytes), source->name, E3_DECODE_UPRIGHT, &pixels,
                             source->error));
    e3sym_raster *raster = &file->raster;
    raster->values = pixels.values;
    file->profile = pixels.profile;
    file->profile_size = pixels.profile_size;
    raster->type = pixels.bits == 8 ? E3SYM_VALUE_UINT8 : E3SYM_VALUE_UINT16;
    raster->channels = pixels.channels;
    memcpy(raster->extent, (int[]){pixels.width, pixels.height, 1}, sizeof raster->extent);
    return E3SYM_OK;
}

typedef struct {
    const char *name, *extensions;
    e3_raster_read_fn *read;
    e3_contents_fn *encode; /* of a picture */
    e3_header_fn *header;   /* of a volume */
} raster_format;

static const raster_format formats[] = {
    {"PNG", "png", read_picture, e3_png_encode, NULL},
    {"JPEG", "jpg jpeg jpe jfif", read_picture, e3_jpeg_encode, NULL},
    {"NIfTI", "nii", e3_read_nifti, NULL, e3_nifti_header},
    {"NRRD", "nrrd", e3_read_nrrd, NULL, e3_nrrd_header},
    {"MRC", "mrc map ccp4", e3_read_mrc, NULL, e3_mrc_header}};

static const raster_format *format_of(const char *path, const char *stated) {
    for (size_t i = 0; path && i < sizeof formats / sizeof *formats; i++)
        if (e3_is_among(e3_input_extension(path, stated), formats[i].extensions))
            return &formats[i];
    return NULL;
}

const char *e3sym_raster_format(const char *path, const char *format) {
    const raster_format *known = format_of(path, format);
    return known ? known->name : NULL;
}

static e3sym_status unknown_format(const char *path, e3sym_error *error) {
    return e3_fail(error, E3SYM_ERROR_FORMAT,
                   "%.600s: a picture's name ends in .png or .jpg, and a volume's in .nii, .nrrd, "
                   ".mrc, .map or .ccp4",
                   path);
}

/* ---- Reading ---- */

static e3sym_status read_all(e3_source *source, const char *stated, e3sym_raster_file *file) {
    const raster_format *format = format_of(source->name, stated);
    if (!format)
        return unknown_format(source->name, source->error);
    if (!source->size)
        return e3_damaged(source, "the file is empty");
    file->origin = source->origin;
    if (e3_at_gzip(source))
        E3_TRY(e3_gunzip(source));
    e3sym_raster_init(&file->raster, sizeof file->raster);
    E3_TRY(format->read(source, file));
    e3sym_error cause;
    e3sym_raster checked;
    if (e3_raster_read(&file->raster, &checked, &cause))
        return e3_refuse(source, cause.status, "%s", cause.message);
    file->raster = checked;
    return E3SYM_OK;
}

/* `bytes` is NULL for the file that `source` names. */
static e3sym_status read_from(e3_source *source, const void *bytes, size_t count,
                              const e3sym_read_options *theirs, e3sym_raster_file **file) {
    if (file)
        *file = NULL;
    if (!file || !source->name || (count && !bytes))
        return e3_fail(source->error, E3SYM_ERROR_ARGUMENT,
                       "the path, the bytes or the file handle is NULL");
    e3sym_read_options options;
    e3sym_read_options_init(&options, sizeof options);
    E3_TRY(e3_sized_read(theirs, &options, sizeof options, "e3sym_read_options", source->error));
    source->progress = options.progress;
    source->progress_user = options.progress_user;
    e3sym_raster_file *made = calloc(1, sizeof *made);
    if (!made)
        return e3_no_memory(source);
    if (bytes)
        e3_source_borrow(source, bytes, count);
    e3sym_status status = bytes ? E3SYM_OK : e3_source_open(source);
    status = status ? status : read_all(source, options.format, made);
    e3_source_close(source);
    status = source->status ? source->status : status;
    if (status)
        e3sym_raster_file_free(made);
    else
        *file = made;
    return status;
}

e3sym_status e3sym_raster_read(const char *path, const e3sym_read_options *options,
                               e3sym_raster_file **file, e3sym_error *error) {
    return read_from(&(e3_source){.name = path, .error = error}, NULL, 0, options, file);
}

e3sym_status e3sym_raster_parse(const void *bytes, size_t count, const char *name,
                                const e3sym_read_options *options, e3sym_raster_file **file,
                                e3sym_error *error) {
    return read_from(&(e3_source){.name = name, .error = error}, count ? bytes : "", count, options,
                     file);
}

const e3sym_raster *e3sym_raster_of(const e3sym_raster_file *file) {
    return file ? &file->raster : NULL;
}

void e3sym_raster_file_free(e3sym_raster_file *file) {
    if (file)
        free((void *)file->raster.values);
    free(file);
}

/* ---- Depth pictures ---- */

/* The pinhole model, in OpenCV's frame: x right, y down and z ahead. */
static e3sym_status unproject(const char *path, const e3sym_raster *depths, const double *camera,
                              e3sym_file *file, e3sym_error *error) {
    if (depths->type != E3SYM_VALUE_UINT16 || depths->channels != 1 || depths->dimensions != 2)
        return e3_fail(error, E3SYM_ERROR_FORMAT, "%.600s: a depth picture is of 16-bit grey",
                       path);
    const uint16_t *depth = depths->values;
    for (int y = 0; y < depths->extent[1]; y++)
        for (int x = 0; x < depths->extent[0]; x++, depth++) {
            double z = *depth * camera[4];
            double point[3] = {(x - camera[2]) * z / camera[0], (y - camera[3]) * z / camera[1], z};
            if (*depth && *depth < UINT16_MAX &&
                !e3_list_append(&file->points, point, 3, sizeof *point))
                return e3_out_of_memory(error);
        }
    if (!file->points.count)
        return e3_fail(error, E3SYM_ERROR_SHAPE, "%.600s: no pixel has a depth", path);
    file->info.format = "depth picture";
    file->info.sensor = file->sensor;
    return e3_file_publish(file, true) ? E3SYM_OK : e3_out_of_memory(error);
}

e3sym_status e3sym_depth_read(const char *path, const double *intrinsics, e3sym_file **file,
                              e3sym_error *error) {
    if (file)
        *file = NULL;
    if (!file || !intrinsics)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the intrinsics or the file handle is NULL");
    for (int i = 0; i < 5; i++)
        if (!isfinite(intrinsics[i]) || (i != 2 && i != 3 && intrinsics[i] <= 0))
            return e3_fail(error, E3SYM_ERROR_ARGUMENT,
                           "the intrinsics must be finite, and fx, fy and the step above 0");
    e3sym_raster_file *picture;
    E3_TRY(e3sym_raster_read(path, NULL, &picture, error));
    e3sym_file *made = e3_file_create();
    e3sym_status status =
        made ? unproject(path, &picture->raster, intrinsics, made, error) : e3_out_of_memory(error);
    if (status) {
        e3sym_file_free(made);
    } else {
        made->origin = picture->origin;
        *file = made;
    }
    e3sym_raster_file_free(picture);
    return status;
}

/* ---- Writing ---- */

typedef struct {
    const e3sym_raster *raster;
    e3_volume_header header;
    bool packed; /* the whole file is in gzip */
} volume_file;

/* `packer` may be NULL. */
static void put(FILE *stream, e3_packer *packer, const void *bytes, size_t count) {
    e3_text text = e3_text_at(bytes, count);
    (void)(packer ? e3_pack(packer, text, false) : e3_put_in_stream(stream, text));
}

static void put_values(FILE *stream, e3_packer *packer, const volume_file *file) {
    const e3sym_raster *raster = file->raster;
    size_t total = e3_raster_count(raster), size = e3_value_size(raster->type);
    for (size_t first = 0; first < total; first += CHUNK) {
        size_t count = total - first < CHUNK ? total - first : CHUNK;
        float floats[CHUNK];
        for (size_t i = 0; file->header.as_floats && i < count; i++)
            floats[i] = (float)e3_raster_value(raster, first + i);
        if (file->header.as_floats)
            put(stream, packer, floats, count * sizeof *floats);
        else
            put(stream, packer, (const char *)raster->values + first * size, count * size);
    }
}

static e3sym_status put_volume(FILE *stream, const void *context, e3sym_error *error) {
    const volume_file *file = context;
    e3_packer state, *packer = file->packed || file->header.packed ? &state : NULL;
    if (packer && !e3_pack_begin(packer, true, e3_put_in_stream, stream))
        return e3_out_of_memory(error);
    put(stream, file->packed ? packer : NULL, file->header.bytes, file->header.size);
    put_values(stream, packer, file);
    return packer ? e3_pack(packer, e3_text_of(""), true) : E3SYM_OK;
}

static const char *why_no_picture(const e3sym_raster *raster, const raster_format *format) {
    if (raster->dimensions == 3)
        return "a volume is written as NIfTI, NRRD or MRC";
    if (raster->type != E3SYM_VALUE_UINT8 && raster->type != E3SYM_VALUE_UINT16)
        return "PNG and JPEG hold only unsigned values of 8 or 16 bits";
    if (format->encode == e3_jpeg_encode &&
        (raster->type != E3SYM_VALUE_UINT8 || raster->channels % 2 == 0))
        return "JPEG holds neither alpha nor 16 bits; PNG holds both";
    return NULL;
}

e3sym_status e3sym_raster_write(const char *path, const e3sym_raster *raster,
                                const e3sym_raster_file *source, int replace_source,
                                e3sym_error *error) {
    static const e3sym_raster_file no_source;
    if (!path)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the path is NULL");
    const raster_format *format = format_of(path, NULL);
    e3sym_raster ours;
    volume_file file = {.raster = &ours, .packed = e3_is(e3_extension(path, NULL), "gz")};
    if (!format || (file.packed && (format->encode || format->header == e3_nrrd_header)))
        return unknown_format(path, error);
    if (source && !replace_source && e3_same_file(e3_stat(path), source->origin))
        return e3_fail(error, E3SYM_ERROR_FILE, "%.600s: it is the input, and is left as it is",
                       path);
    if (!raster)
        return E3SYM_OK;
    E3_TRY(e3_raster_read(raster, &ours, error));
    const char *refusal = ours.channels > 1 ? "colours are written as PNG or JPEG" : NULL;
    if (format->encode) {
        refusal = why_no_picture(&ours, format);
    } else if (!refusal) {
        void *locale = e3_enter_c_locale();
        if (!locale)
            return e3_out_of_memory(error);
        refusal = format->header(&ours, source ? source : &no_source, &file.header);
        e3_leave_c_locale(locale);
    }
    if (refusal)
        return e3_fail(error, E3SYM_ERROR_FORMAT, "%.600s: %s", path, refusal);
    if (!format->encode)
        return e3_replace_file(path, put_volume, &file, error);
    /* A profile is of grey or of colours, and suits no picture of the other kind. */
    if (!source || (source->raster.channels > 2) != (ours.channels > 2))
        source = &no_source;
    e3_pixels pixels = {ours.extent[0],      ours.extent[1],
                        ours.channels,       8 * (int)e3_value_size(ours.type),
                        (void *)ours.values, source->profile,
                        source->profile_size};
    return e3_replace_file(path, format->encode, &pixels, error);
}
