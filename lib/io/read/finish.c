/* The steps that follow every reader. */
#include "base/vec3.h"
#include "io/linked.h"
#include "io/read/reader.h"
#include "io/triangulate.h"
#include "io/weld.h"

/* Files give levels up to 1, 255 or 65535, and seldom say which. Rounding may pass 1 a little. */
static bool scale_colors(const e3_list *levels, size_t count, e3_list *colors) {
    if (!levels->count)
        return true;
    const float *values = levels->items;
    double highest = 0;
    for (size_t i = 0; i < levels->count; i++)
        highest = e3_max(values[i], highest);
    double scale = highest < 2            ? UINT8_MAX
                   : highest <= UINT8_MAX ? 1
                                          : (double)UINT8_MAX / UINT16_MAX;
    uint8_t *bytes = E3_GROW(colors, uint8_t, 3 * count);
    for (size_t i = 0; bytes && i < 3 * count; i++)
        bytes[i] = i < levels->count && !isnan(values[i])
                       ? (uint8_t)e3_clamp(values[i] * scale + 0.5, 0, UINT8_MAX)
                       : E3_GREY;
    return bytes != NULL;
}

/* An attribute with indices gets one for each corner. One without needs a value for each point. */
static bool settle_attribute(e3sym_file *file, e3_attribute_lists *attribute, size_t width) {
    if (attribute->indices.count)
        return e3_list_pad(&attribute->indices, file->corners.count, sizeof(uint32_t), UINT8_MAX);
    if (attribute->values.count != width * e3_file_point_count(file))
        attribute->values.count = 0;
    return true;
}

static e3sym_status check_counts(e3_reader *reader) {
    const e3sym_file *file = reader->file;
    size_t points = e3_file_point_count(file);
    if (!points)
        return e3_refuse(reader->source, E3SYM_ERROR_SHAPE, "the file holds no points");
    if (points > E3SYM_MAX_POINTS ||
        file->corners.count - 2 * file->face_count > E3SYM_MAX_TRIANGLES)
        return e3_too_large(reader->source,
                            "the file is past the limit of %d points and %d triangles",
                            E3SYM_MAX_POINTS, E3SYM_MAX_TRIANGLES);
    return E3SYM_OK;
}

static e3sym_status check_options_were_met(e3_reader *reader) {
    const e3sym_read_options *options = &reader->options;
    const e3sym_file *file = reader->file;
    if (options->dimensions > file->shape.dimensions)
        return e3_damaged(reader->source, "its points have %d dimensions, not %d",
                          file->shape.dimensions, options->dimensions);
    if ((options->weights && !file->weights.count) || (options->labels && !file->labels.count))
        return e3_damaged(reader->source, "%s files have no columns to take weights or labels from",
                          file->info.format);
    return E3SYM_OK;
}

static e3sym_status triangulate(e3_reader *reader) {
    e3sym_file *file = reader->file;
    size_t count = file->corners.count - 2 * file->face_count;
    uint32_t *triangles = E3_GROW(&file->triangles, uint32_t, 3 * count);
    if (!triangles || !e3_file_publish(file, false))
        return e3_no_memory(reader->source);
    e3sym_status status = e3_triangulate(&file->shape, file->face_sizes.items, file->face_count,
                                         file->corners.items, triangles);
    if (status == E3SYM_ERROR_LIMIT)
        return e3_too_large(reader->source, "its concave faces are too intricate to triangulate");
    return status ? e3_no_memory(reader->source) : E3SYM_OK;
}

static void drop_z(e3sym_file *file) {
    size_t count = e3_file_point_count(file), size = e3_scalar_size(file->shape.scalar);
    char *points = file->points.items;
    for (size_t point = 0; point < count; point++)
        memmove(points + 2 * size * point, points + 3 * size * point, 2 * size);
    file->points.count = 2 * count;
    file->shape.dimensions = 2;
    file->unread |= E3_OTHER_DATA;
}

e3sym_status e3_finish_file(e3_reader *reader) {
    e3sym_file *file = reader->file;
    reader->source->line = 0;
    file->skipped = reader->options.skip;
    file->origin = reader->source->origin;
    file->name = e3_copy_text(&file->arena, e3_text_of(reader->source->name));
    bool has_links = file->origin.kind == E3_PATH_FILE &&
                     (file->statements.count || file->images.count || file->gltf);
    file->path = has_links && file->name ? e3_path_from_root(&file->arena, file->name) : NULL;
    if (!file->name || (has_links && !file->path))
        return e3_no_memory(reader->source);
    E3_TRY(check_counts(reader));
    E3_TRY(check_options_were_met(reader));
    bool welds =
        reader->needs_welding && file->face_count && !(reader->options.skip & E3SYM_SKIP_WELDING);
    if (!scale_colors(&reader->color_levels, e3_file_point_count(file), &file->colors) ||
        !scale_colors(&reader->face_color_levels, file->face_count, &file->face_colors) ||
        !settle_attribute(file, &file->normals, 3) ||
        !settle_attribute(file, &file->texture_coordinates, 2) || (welds && !e3_weld(file)))
        return e3_no_memory(reader->source);
    if (file->face_sizes.count)
        E3_TRY(triangulate(reader));
    if (reader->options.dimensions == 2 && file->shape.dimensions == 3)
        drop_z(file);
    return e3_check_memory(reader->source, e3_file_publish(file, e3_wants_attributes(reader)));
}
