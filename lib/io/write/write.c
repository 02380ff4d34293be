/* The public calls that write shapes. */
#include "base/replace_file.h"
#include "base/sized.h"
#include "io/read/formats.h"
#include "io/write/gltf.h"

#include <float.h>
#include <locale.h>

typedef struct {
    const char *extension;
    e3_write_fn *write;
    int most_dimensions;
} output_format;

static const output_format formats[] = {{"ply", e3_write_ply, 3},
                                        {"obj", e3_write_obj, 3},
                                        {"stl", e3_write_stl, 3},
                                        {"off", e3_write_off, 3},
                                        {"glb", e3_write_glb, 3},
                                        {"xyz", e3_write_xyz, E3SYM_MAX_DIMENSIONS},
                                        {"txt", e3_write_txt, E3SYM_MAX_DIMENSIONS},
                                        {"csv", e3_write_csv, E3SYM_MAX_DIMENSIONS}};

/* In the order of the bits of e3_feature. */
static const char *const feature_names[] = {"faces",
                                            "polygons (now triangles)",
                                            "the order of the vertices",
                                            "colours",
                                            "face colours",
                                            "normals",
                                            "texture coordinates",
                                            "materials",
                                            "groups",
                                            "lines",
                                            "labels",
                                            "the names of labels",
                                            "weights",
                                            "vertex properties",
                                            "the sensor's position",
                                            "animation",
                                            "other data",
                                            "comments"};

static const e3sym_write_options defaults = {.size = sizeof defaults};

void e3sym_write_options_init(e3sym_write_options *options, size_t size) {
    e3_sized_init(options, size, &defaults, sizeof defaults);
}

static e3sym_status find_format(const char *path, const char *stated, const output_format **format,
                                e3sym_error *error) {
    if (!path)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the path is NULL");
    e3_text extension = e3_extension(path, stated);
    for (*format = formats; *format < formats + sizeof formats / sizeof *formats; ++*format)
        if (e3_is(extension, (*format)->extension))
            return E3SYM_OK;
    return e3_fail(error, E3SYM_ERROR_FORMAT,
                   "%.600s: unknown format \"%.*s\": those that can be written are ply, obj, stl, "
                   "off, glb, xyz, txt and csv",
                   path, E3_QUOTED(extension));
}

static bool is_sources_file(const char *path, const e3sym_file *source) {
    struct stat about;
    return source && S_ISREG(source->identity.st_mode) && !stat(path, &about) &&
           about.st_dev == source->identity.st_dev && about.st_ino == source->identity.st_ino;
}

static e3sym_status check_path(const char *path, const e3sym_write_options *theirs,
                               e3sym_write_options *options, const output_format **format,
                               e3sym_error *error) {
    *options = defaults;
    E3_TRY(e3_sized_read(theirs, options, sizeof *options, "e3sym_write_options", error));
    E3_TRY(find_format(path, options->format, format, error));
    if (!options->replace_source && is_sources_file(path, options->source))
        return e3_fail(error, E3SYM_ERROR_FILE, "%.600s: writing it would replace the input", path);
    return E3SYM_OK;
}

e3sym_status e3sym_file_check_output(const char *path, const e3sym_write_options *options,
                                     e3sym_error *error) {
    e3sym_write_options whole;
    const output_format *format;
    return check_path(path, options, &whole, &format, error);
}

static e3sym_status check_fit(const char *path, const output_format *format,
                              const e3_output *output, e3sym_error *error) {
    if (output->shape.dimensions > format->most_dimensions)
        return e3_fail(error, E3SYM_ERROR_FORMAT, "%.600s: only a table holds %d dimensions", path,
                       output->shape.dimensions);
    if (format->write == e3_write_stl && !output->shape.triangle_count)
        return e3_fail(error, E3SYM_ERROR_FORMAT,
                       "%.600s: STL holds only triangles, and the shape has none", path);
    for (int axis = 0; format->write == e3_write_glb && axis < 3; axis++)
        if (output->low[axis] < -FLT_MAX || output->high[axis] > FLT_MAX)
            return e3_fail(error, E3SYM_ERROR_LIMIT,
                           "%.600s: the coordinates are too large for GLB", path);
    return E3SYM_OK;
}

typedef struct {
    e3_write_fn *write;
    e3_writer *writer;
} shape_job;

static e3sym_status put_shape(FILE *stream, const void *context, e3sym_error *error) {
    const shape_job *job = context;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return e3_out_of_memory(error);
    locale_t hosts = uselocale(plain); /* on this thread alone */
    job->writer->stream = stream;
    e3sym_status status = job->write(job->writer);
    uselocale(hosts);
    freelocale(plain);
    return status;
}

static void list_losses(const e3_writer *writer, e3sym_losses *losses) {
    const e3_output *output = writer->output;
    unsigned lost = output->features & ~(output->at_hand & writer->written);
    lost &= lost & E3_FACES ? ~(unsigned)E3_POLYGONS : ~0U;
    lost &= lost & E3_LABELS ? ~(unsigned)E3_LABEL_NAMES : ~0U;
    size_t length = 0;
    for (size_t bit = 0; bit < sizeof feature_names / sizeof *feature_names; bit++)
        if (lost >> bit & 1)
            length += (size_t)snprintf(losses->text + length, sizeof losses->text - length, "%s%s",
                                       length ? ", " : "", feature_names[bit]);
}

e3sym_status e3sym_file_write(const char *path, const e3sym_shape *shape,
                              const e3sym_write_options *options, e3sym_losses *losses,
                              e3sym_error *error) {
    e3sym_write_options whole;
    const output_format *format;
    if (losses)
        losses->text[0] = '\0';
    E3_TRY(check_path(path, options, &whole, &format, error));
    e3_arena arena = {0};
    e3_output output;
    e3_writer writer = {.output = &output, .error = error};
    e3sym_status status = e3_output_prepare(shape, &whole, &arena, &output, error);
    status = status ? status : check_fit(path, format, &output, error);
    status = status ? status
                    : e3_replace_file(path, put_shape, &(shape_job){format->write, &writer}, error);
    if (!status && losses)
        list_losses(&writer, losses);
    e3_arena_free(&arena);
    return status;
}

typedef struct {
    const char *path;
    const e3sym_part *parts;
    size_t count;
} scene_job;

static e3sym_status put_scene(FILE *stream, const void *context, e3sym_error *error) {
    const scene_job *job = context;
    const output_format *format;
    E3_TRY(find_format(job->path, "glb", &format, error));
    e3_gltf scene = e3_gltf_begin();
    e3_output output;
    e3_writer writer = {.output = &output, .stream = stream, .error = error};
    e3sym_status status = E3SYM_OK;
    for (const e3sym_part *part = job->parts; !status && part < job->parts + job->count; part++) {
        e3_arena arena = {0};
        status = e3_output_prepare(part->shape, &defaults, &arena, &output, error);
        status = status ? status : check_fit(job->path, format, &output, error);
        if (!status)
            e3_gltf_add(&scene, &writer, part->name, part->color);
        e3_arena_free(&arena);
    }
    return e3_gltf_end(&scene, &writer, status);
}

e3sym_status e3sym_scene_write(const char *path, const e3sym_part *parts, size_t count,
                               e3sym_error *error) {
    if (!parts || !count)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the scene has no parts");
    return e3_replace_file(path, put_scene, &(scene_job){path, parts, count}, error);
}

e3sym_status e3sym_bytes_write(const char *path, const void *bytes, size_t count,
                               e3sym_error *error) {
    return e3_replace_file_with(path, bytes, count, error);
}
