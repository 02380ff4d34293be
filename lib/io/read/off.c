/* Geomview's OFF, as text. The letters before "OFF" say what follows each vertex's x, y and z. */
#include "io/read/reader.h"

enum {
    MOST_NUMBERS = 12, /* x y z, a normal, a colour with its opacity, and s t */
    LEAST_VERTEX_SIZE = 5
};

typedef struct {
    bool has_texture, has_colors, has_normals;
    int64_t vertex_count, face_count;
} off_header;

static bool take_prefix(e3_text *line, const char *prefix) {
    bool found = e3_starts_with(*line, prefix);
    line->at += found ? strlen(prefix) : 0;
    return found;
}

/* The keyword is optional, and ModelNet joins it to the counts. */
static e3sym_status read_header(e3_reader *reader, off_header *header) {
    e3_source *source = reader->source;
    e3_text line;
    if (!e3_source_filled_line(source, &line))
        return e3_damaged(source, "the file ends before its header");
    e3_text whole = line;
    header->has_texture = take_prefix(&line, "ST");
    header->has_normals = take_prefix(&line, "N");
    header->has_colors = take_prefix(&line, "C");
    header->has_normals |= take_prefix(&line, "N");
    if (!take_prefix(&line, "OFF") &&
        !e3_take_integer(&(e3_text){whole.at, whole.end}, &(int64_t){0}))
        return e3_expected(source, whole, "OFF, COFF, NOFF or STOFF");
    if (!e3_skip_blanks(&line) && !e3_source_filled_line(source, &line))
        return e3_damaged(source, "the file ends inside its header");
    if (!e3_take_integer(&line, &header->vertex_count) || header->vertex_count < 0 ||
        !e3_take_integer(&line, &header->face_count) || header->face_count < 0)
        return e3_expected(source, line, "the counts of vertices and faces");
    E3_TRY(e3_source_check_count(source, (uint64_t)header->vertex_count, E3SYM_MAX_POINTS,
                                 LEAST_VERTEX_SIZE, "vertices"));
    return e3_source_check_count(source, (uint64_t)header->face_count, E3SYM_MAX_TRIANGLES, 1,
                                 "faces");
}

static e3sym_status read_vertex(e3_reader *reader, const off_header *header, e3_text line) {
    e3sym_file *file = reader->file;
    double values[MOST_NUMBERS];
    int count = e3_take_numbers(&line, values, MOST_NUMBERS);
    int color_start = header->has_normals ? 6 : 3,
        color_end = count - (header->has_texture ? 2 : 0);
    if (color_end < color_start)
        return e3_expected(reader->source, line, "a number");
    if (color_end - color_start >= 3 && header->has_colors && e3_wants_colors(reader))
        E3_TRY(e3_add_color(reader, &reader->color_levels, e3_file_point_count(file),
                            values + color_start));
    if (header->has_normals && e3_wants_attributes(reader))
        E3_TRY(e3_add_floats(reader, &file->normals.values, values + 3, 3));
    if (header->has_texture && e3_wants_attributes(reader))
        E3_TRY(e3_add_floats(reader, &file->texture_coordinates.values, values + color_end, 2));
    return e3_add_point(reader, values);
}

static e3sym_status read_face(e3_reader *reader, const off_header *header, e3_text line) {
    size_t first = reader->file->corners.count;
    int64_t size, point;
    if (!e3_take_integer(&line, &size))
        return e3_expected(reader->source, line, "a face's number of corners");
    for (; size > 0; size--) {
        if (!e3_take_integer(&line, &point))
            return e3_expected(reader->source, line, "a vertex's number");
        E3_TRY(e3_add_corner(reader, (double)point, (uint64_t)header->vertex_count));
    }
    double rgb[3];
    if (e3_wants_colors(reader) && e3_take_numbers(&line, rgb, 3) == 3)
        E3_TRY(e3_add_color(reader, &reader->face_color_levels, reader->file->face_count, rgb));
    return e3_end_face(reader, first);
}

e3sym_status e3_read_off(e3_reader *reader) {
    e3_source *source = reader->source;
    off_header header;
    e3_text line;
    E3_TRY(e3_source_start_text(source));
    E3_TRY(read_header(reader, &header));
    for (int64_t vertex = 0; vertex < header.vertex_count; vertex++)
        E3_TRY(e3_source_filled_line(source, &line)
                   ? read_vertex(reader, &header, line)
                   : e3_cut_short(source, header.vertex_count, "vertices"));
    for (int64_t face = 0; face < header.face_count; face++)
        E3_TRY(e3_source_filled_line(source, &line)
                   ? read_face(reader, &header, line)
                   : e3_cut_short(source, header.face_count, "faces"));
    reader->file->unread |= source->has_comments ? E3_COMMENTS : 0;
    return E3SYM_OK;
}
