/* The public calls that write shapes. */
#include "io/gltf/write.h"
#include "base/replace_file.h"
#include "base/sized.h"
#include "io/write/formats.h"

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
                                            "comments",
                                            "other elements"};

static const e3sym_write_options defaults = {.size = sizeof defaults};

void e3sym_write_options_init(e3sym_write_options *options, size_t size) {
    e3_sized_init(options, size, &defaults, sizeof defaults);
}

static bool is_in_place(const char *path, const e3sym_file *source) {
    return source && source->origin.kind == E3_PATH_FILE &&
           e3_same_file(e3_stat(path), source->origin);
}

static e3sym_status check_path(const char *path, const e3sym_write_options *theirs,
                               e3sym_write_options *options, e3_output_format *format,
                               e3sym_error *error) {
    *options = defaults;
    E3_TRY(e3_sized_read(theirs, options, sizeof *options, "e3sym_write_options", error));
    E3_TRY(e3_find_output_format(path, options->format, options->source, format, error));
    if (!options->replace_source && is_in_place(path, options->source))
        return e3_fail(error, E3SYM_ERROR_FILE, "%.600s: writing it would replace the input", path);
    return E3SYM_OK;
}

e3sym_status e3sym_file_check_output(const char *path, const e3sym_write_options *options,
                                     e3sym_error *error) {
    e3sym_write_options whole;
    e3_output_format format;
    return check_path(path, options, &whole, &format, error);
}

static void list_losses(const e3_writer *writer, e3sym_losses *losses) {
    const e3_output *output = writer->output;
    unsigned lost =
        (output->features & ~(output->at_hand & writer->written) & ~writer->kept) | writer->lost;
    lost &= lost & E3_FACES ? ~(unsigned)E3_POLYGONS : ~0U;
    lost &= lost & E3_LABELS ? ~(unsigned)E3_LABEL_NAMES : ~0U;
    size_t length = 0;
    losses->text[0] = '\0';
    for (size_t bit = 0; bit < sizeof feature_names / sizeof *feature_names; bit++)
        if (lost >> bit & 1)
            length += (size_t)snprintf(losses->text + length, sizeof losses->text - length, "%s%s",
                                       length ? ", " : "", feature_names[bit]);
}

typedef struct {
    const e3_output_format *format;
    e3_writer *writer;
} shape_job;

static e3sym_status put_shape(FILE *stream, const void *context, e3sym_error *error) {
    const shape_job *job = context;
    void *hosts = e3_enter_c_locale();
    if (!hosts)
        return e3_out_of_memory(error);
    job->writer->stream = stream;
    e3sym_status status = e3_write_format(job->format, job->writer);
    e3_flush(job->writer);
    e3_leave_c_locale(hosts);
    const e3_output *output = job->writer->output;
    e3sym_losses losses;
    list_losses(job->writer, &losses);
    /* Only the writer knows what it can keep. Its failure here leaves the input as it was. */
    if (!status && *losses.text && is_in_place(output->path, output->source))
        return e3_fail(
            error, E3SYM_ERROR_FILE,
            "%.400s: it is not replaced, since the edit would lose its %s: write to another file",
            output->path, losses.text);
    return status;
}

e3sym_status e3sym_file_write(const char *path, const e3sym_shape *shape,
                              const e3sym_write_options *options, e3sym_losses *losses,
                              e3sym_error *error) {
    e3sym_write_options whole;
    e3_output_format format;
    if (losses)
        losses->text[0] = '\0';
    E3_TRY(check_path(path, options, &whole, &format, error));
    if (is_in_place(path, whole.source) &&
        whole.source->skipped & (E3SYM_SKIP_COLORS | E3SYM_SKIP_ATTRIBUTES))
        return e3_fail(error, E3SYM_ERROR_ARGUMENT,
                       "%.600s: it is not replaced, since parts of it were skipped in reading",
                       path);
    e3_arena arena = {0};
    e3_output output;
    e3_writer writer = {.output = &output, .error = error};
    e3sym_status status = e3_output_prepare(path, shape, &whole, &arena, &output, error);
    status = status ? status : e3_fit_output_format(path, &output, &format, error);
    status =
        status ? status : e3_replace_file(path, put_shape, &(shape_job){&format, &writer}, error);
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
    e3_output_format format;
    E3_TRY(e3_find_output_format(job->path, "glb", NULL, &format, error));
    e3_source errors = {.name = job->path, .error = error};
    e3_gltf scene = {.source = &errors};
    e3_gltf_begin(&scene);
    e3_output output;
    e3_writer writer = {.output = &output, .stream = stream, .error = error};
    e3sym_status status = E3SYM_OK;
    for (const e3sym_part *part = job->parts; !status && part < job->parts + job->count; part++) {
        e3_arena arena = {0};
        status = e3_output_prepare(job->path, part->shape, &defaults, &arena, &output, error);
        status = status ? status : e3_fit_output_format(job->path, &output, &format, error);
        if (!status)
            e3_gltf_add(&scene, &writer, part->name, part->color);
        e3_arena_free(&arena);
    }
    status = status ? status : e3_gltf_put(&scene, stream, true);
    e3_gltf_free(&scene);
    return status;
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
