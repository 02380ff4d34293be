#include "io/write/formats.h"

#include "io/gltf/write.h"
#include "io/gzip.h"
#include "io/original.h"
#include "io/read/formats.h"

#include <float.h>
#include <stdlib.h>

static const struct {
    const char *extensions;
    e3_write_fn *write;
    int most_dimensions;
} formats[] = {
    {"ply", e3_write_ply, 3},
    {"obj", e3_write_obj, 3},
    {"stl", e3_write_stl, 3},
    {"off", e3_write_off, 3},
    {"glb", e3_write_glb, 3},
    {"gltf", e3_write_gltf, 3},
    {"3mf", e3_write_3mf, 3},
    {"pcd", e3_write_pcd, 3},
    {"xyz extxyz", e3_write_xyz, E3SYM_MAX_DIMENSIONS},
    {"txt", e3_write_txt, E3SYM_MAX_DIMENSIONS},
    {"csv", e3_write_csv, E3SYM_MAX_DIMENSIONS},
    {"tsv", e3_write_tsv, E3SYM_MAX_DIMENSIONS},
};

e3sym_status e3_find_output_format(const char *path, const char *stated, const e3sym_file *source,
                                   e3_output_format *format, e3sym_error *error) {
    if (!path)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the path is NULL");
    e3_text extension = e3_input_extension(path, stated);
    *format = (e3_output_format){.most_dimensions = E3SYM_MAX_DIMENSIONS,
                                 .extension = extension,
                                 .is_gzipped = e3_is(e3_extension(path, NULL), "gz")};
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (e3_is_among(extension, formats[i].extensions)) {
            format->write = formats[i].write;
            format->most_dimensions = formats[i].most_dimensions;
        }
    if (format->write || e3_is_original_format(source, extension))
        return E3SYM_OK;
    return e3_fail(
        error, E3SYM_ERROR_FORMAT,
        "%.600s: unknown format \"%.*s\": those that can be written are ply, obj, stl, "
        "off, glb, gltf, 3mf, pcd, xyz, txt, csv and tsv, and a table, molecule or landmarks "
        "in the input's own",
        path, E3_QUOTED(extension));
}

e3sym_status e3_fit_output_format(const char *path, const e3_output *output,
                                  e3_output_format *format, e3sym_error *error) {
    if (e3_is_original_format(output->source, format->extension) && e3_can_rewrite(output))
        format->write = output->source->original->rewrite;
    if (!format->write)
        return e3_fail(error, E3SYM_ERROR_FORMAT,
                       "%.600s: it can take only moved points, and no new values: write csv or ply",
                       path);
    if (output->shape.dimensions > format->most_dimensions)
        return e3_fail(error, E3SYM_ERROR_FORMAT, "%.600s: only a table holds %d dimensions", path,
                       output->shape.dimensions);
    if ((format->write == e3_write_stl || format->write == e3_write_3mf) &&
        !output->shape.triangle_count)
        return e3_fail(error, E3SYM_ERROR_FORMAT,
                       "%.600s: %s holds only triangles, and the shape has none", path,
                       format->write == e3_write_stl ? "STL" : "3MF");
    for (int axis = 0;
         (format->write == e3_write_glb || format->write == e3_write_gltf) && axis < 3; axis++)
        if (output->low[axis] < -FLT_MAX || output->high[axis] > FLT_MAX)
            return e3_fail(error, E3SYM_ERROR_LIMIT,
                           "%.600s: the coordinates are too large for GLB", path);
    return E3SYM_OK;
}

e3sym_status e3_write_format(const e3_output_format *format, e3_writer *writer) {
    if (!format->is_gzipped)
        return format->write(writer);
    e3_memory_stream plain;
    E3_TRY(e3_write_to_memory(format->write, writer, &plain));
    e3_packer packer;
    bool done = e3_pack_begin(&packer, true, e3_put_in_stream, writer->stream) &&
                !e3_pack(&packer, e3_text_at(plain.text, plain.length), true);
    free(plain.text);
    return done ? E3SYM_OK : e3_out_of_memory(writer->error);
}
