/* Wavefront OBJ: vertices and polygons. Material libraries are only named; paint.c opens them. */
#include "io/read/reader.h"

/* A face may use an item that comes later in the file, so the highest is checked at the end. */
typedef struct {
    size_t count;
    int64_t highest;
    size_t highest_line;
    bool is_wanted;
} numbering;

typedef struct {
    e3_reader *reader;
    numbering points, texture_coordinates, normals;
    e3_list joined; /* char: lines that a backslash continues */
} obj;

static bool is_over(e3_text *line) {
    return !e3_skip_blanks(line) || *line->at == '#';
}

/* Offset 0 is an empty one. */
static bool keep_tail(e3sym_file *file, size_t point, e3_text tail) {
    if (!e3_list_pad(&file->tails, 1, 1, 0) ||
        !e3_list_pad(&file->tail_starts, point + 1, sizeof(size_t), 0))
        return false;
    ((size_t *)file->tail_starts.items)[point] = file->tails.count;
    return e3_list_append(&file->tails, tail.at, e3_length(tail), 1) &&
           e3_list_append(&file->tails, "", 1, 1);
}

/* x y z, then a weight that only curves use, or a colour. */
static e3sym_status read_vertex(obj *in, e3_text line) {
    e3_reader *reader = in->reader;
    double values[3], more[4];
    if (e3_take_numbers(&line, values, 3) < 3)
        return e3_expected(reader->source, line, "a coordinate");
    if (line.at < line.end && e3_wants_attributes(reader) &&
        !keep_tail(reader->file, in->points.count, line))
        return e3_no_memory(reader->source);
    int count = e3_wants_colors(reader) ? e3_take_numbers(&line, more, 4) : 0;
    if (count >= 3)
        E3_TRY(e3_add_color(reader, &reader->color_levels, in->points.count, more));
    reader->file->unread |= count && count != 3 && more[count - 1] != 1 ? E3_PROPERTIES : 0;
    in->points.count++;
    return e3_add_point(reader, values);
}

/* Detection needs none of these, so a damaged one is zero and no error. */
static e3sym_status read_attribute(obj *in, e3_text line, numbering *items, e3_list *list,
                                   int width) {
    items->count++;
    if (!items->is_wanted)
        return E3SYM_OK;
    double values[3] = {0};
    e3_take_numbers(&line, values, 3);
    in->reader->file->unread |= width == 2 && values[2] != 0 ? E3_OTHER_DATA : 0;
    return e3_add_floats(in->reader, list, values, (size_t)width);
}

/* Indices count from 1, or back from the latest item. Gives -1 for one that cannot be right. */
static int64_t resolve(const obj *in, numbering *items, int64_t index) {
    if (index > items->highest) {
        items->highest = index;
        items->highest_line = in->reader->source->line;
    }
    index += index < 0 ? (int64_t)items->count : -1;
    return index >= 0 && index < E3_NO_INDEX ? index : -1;
}

/* Reads the "/index" of the latest corner, if there is one. */
static inline bool take_attribute_index(obj *in, e3_text *line, numbering *items,
                                        e3_list *indices) {
    if (line->at == line->end || *line->at != '/')
        return true;
    line->at++;
    int64_t index;
    const char *end = e3_scan_integer(*line, &index);
    line->at = end ? end : line->at;
    if (!end || !items->is_wanted)
        return true;
    size_t corner = in->reader->file->corners.count - 1;
    if (indices->count < corner && !e3_list_pad(indices, corner, sizeof(uint32_t), UINT8_MAX))
        return false;
    uint32_t *added = E3_GROW(indices, uint32_t, 1);
    if (added)
        *added = (uint32_t)resolve(in, items, index);
    return added != NULL;
}

static e3sym_status out_of_range(obj *in, int64_t index) {
    return e3_damaged(in->reader->source,
                      "a face index of %lld is out of range: there are %zu vertices",
                      (long long)index, in->points.count);
}

static e3sym_status read_face(obj *in, e3_text line) {
    e3_source *source = in->reader->source;
    e3sym_file *file = in->reader->file;
    size_t first = file->corners.count;
    while (!is_over(&line)) {
        int64_t index;
        const char *end = e3_scan_integer(line, &index);
        if (!end || (end < line.end && *end != '/' && *end != '#' && !e3_is_blank(*end)))
            return e3_expected(source, line, "a vertex's number");
        line.at = end;
        int64_t point = resolve(in, &in->points, index);
        if (point < 0)
            return out_of_range(in, index);
        uint32_t *corner = E3_GROW(&file->corners, uint32_t, 1);
        if (!corner ||
            !take_attribute_index(in, &line, &in->texture_coordinates,
                                  &file->texture_coordinates.indices) ||
            !take_attribute_index(in, &line, &in->normals, &file->normals.indices))
            return e3_no_memory(source);
        *corner = (uint32_t)point;
    }
    return e3_end_face(in->reader, first);
}

static e3sym_status keep(obj *in, e3_text line, e3_feature feature) {
    e3_reader *reader = in->reader;
    bool is_wanted =
        e3_wants_attributes(reader) || (feature == E3_MATERIALS && e3_wants_colors(reader));
    return e3_check_memory(reader->source,
                           !is_wanted || e3_keep_statement(reader->file, line, feature));
}

static e3sym_status read_other(obj *in, e3_text keyword, e3_text line) {
    if (e3_is_among(keyword, "mtllib usemtl"))
        return keep(in, line, E3_MATERIALS);
    if (e3_is_among(keyword, "o g s"))
        return keep(in, line, E3_GROUPS);
    if (e3_is(keyword, "surf"))
        return e3_damaged(in->reader->source, "it has free-form surfaces: export it as polygons");
    return keep(in, line, e3_is_among(keyword, "l curv") ? E3_LINES : E3_ELEMENTS);
}

static e3sym_status read_statement(obj *in, e3_text line) {
    e3sym_file *file = in->reader->file;
    e3_text rest = line, keyword = e3_take_word(&rest);
    size_t length = e3_length(keyword);
    if (!length)
        return E3SYM_OK;
    if (*keyword.at == '#')
        return keep(in, line, E3_COMMENTS);
    char first = e3_lower(keyword.at[0]), last = e3_lower(keyword.end[-1]);
    if (length == 1 && first == 'v')
        return read_vertex(in, rest);
    if (length == 1 && first == 'f')
        return read_face(in, rest);
    if (length == 2 && first == 'v' && last == 'n')
        return read_attribute(in, rest, &in->normals, &file->normals.values, 3);
    if (length == 2 && first == 'v' && last == 't')
        return read_attribute(in, rest, &in->texture_coordinates, &file->texture_coordinates.values,
                              2);
    return read_other(in, keyword, line);
}

/* A comment or a name that ends in a backslash is a Windows path, and continues nothing. */
static bool continues(const obj *in, e3_text *line) {
    *line = e3_trimmed(*line);
    return line->at < line->end && line->end[-1] == '\\' &&
           (in->joined.count || e3_lower(*line->at) == 'v' || e3_lower(*line->at) == 'f' ||
            e3_lower(*line->at) == 'l');
}

static e3sym_status read_lines(obj *in) {
    e3_source *source = in->reader->source;
    for (e3_text line; e3_source_line(source, &line);) {
        bool is_continued = continues(in, &line);
        if (is_continued || in->joined.count) {
            if (!e3_list_append(&in->joined, line.at, e3_length(line), 1))
                return e3_no_memory(source);
            char *start = in->joined.items;
            if (is_continued) {
                start[in->joined.count - 1] = ' ';
                continue;
            }
            line = (e3_text){start, start + in->joined.count};
            in->joined.count = 0;
        }
        E3_TRY(read_statement(in, line));
    }
    return in->joined.count ? e3_damaged(source, "the file ends in a continued line") : E3SYM_OK;
}

/* Exporters write indices to normals or texture coordinates that they then leave out. */
static void drop_missing(e3_attribute_lists *attribute, const numbering *items) {
    uint32_t *indices = attribute->indices.items;
    for (size_t i = 0; items->highest > (int64_t)items->count && i < attribute->indices.count; i++)
        indices[i] = indices[i] < items->count ? indices[i] : E3_NO_INDEX;
    if (!items->count)
        attribute->indices.count = 0;
}

e3sym_status e3_read_obj(e3_reader *reader) {
    obj in = {.reader = reader,
              .texture_coordinates.is_wanted =
                  e3_wants_attributes(reader) || e3_wants_colors(reader),
              .normals.is_wanted = e3_wants_attributes(reader)};
    E3_TRY(e3_source_start_text(reader->source));
    e3sym_status status = read_lines(&in);
    e3_list_free(&in.joined);
    E3_TRY(status);
    drop_missing(&reader->file->normals, &in.normals);
    drop_missing(&reader->file->texture_coordinates, &in.texture_coordinates);
    reader->source->line = in.points.highest_line;
    return in.points.highest > (int64_t)in.points.count ? out_of_range(&in, in.points.highest)
                                                        : E3SYM_OK;
}
