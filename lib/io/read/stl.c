/* STL, binary or text. Its normals repeat what the corners say, and are not kept. */
#include "io/read/reader.h"

enum {
    TITLE_SIZE = 80,
    HEADER_SIZE = 84,
    NORMAL_SIZE = 12,
    CORNERS_SIZE = 36,
    RECORD_SIZE = 50,
    SNIFFED_SIZE = HEADER_SIZE + 4 * RECORD_SIZE
};

static e3sym_status read_binary(e3_reader *reader) {
    e3_source *source = reader->source;
    e3sym_file *file = reader->file;
    const char *header = e3_source_take(source, HEADER_SIZE);
    if (!header)
        return e3_damaged(source, "the file ends inside its header");
    size_t count = e3_uint32_at(header + TITLE_SIZE);
    if (!count) /* a writer that streams cannot go back to fill it in */
        count = (e3_source_left(source) + RECORD_SIZE - 1) / RECORD_SIZE;
    E3_TRY(e3_source_check_count(source, count, E3SYM_MAX_POINTS / 3, RECORD_SIZE, "triangles"));
    file->shape.scalar = E3SYM_FLOAT32;
    file->face_count = count;
    char *points = e3_list_grow(&file->points, count * CORNERS_SIZE / sizeof(float), sizeof(float));
    uint32_t *corners = points ? E3_GROW(&file->corners, uint32_t, 3 * count) : NULL;
    if (!corners)
        return e3_no_memory(source);
    for (size_t triangle = 0; triangle < count; triangle++) {
        const char *record = e3_source_take(source, RECORD_SIZE);
        if (!record)
            return e3_cut_short(source, count, "triangles");
        memcpy(points + triangle * CORNERS_SIZE, record + NORMAL_SIZE, CORNERS_SIZE);
        if (e3_uint16_at(record + NORMAL_SIZE + CORNERS_SIZE))
            file->unread |= E3_FACE_COLORS;
    }
    for (size_t corner = 0; corner < 3 * count; corner++)
        corners[corner] = (uint32_t)corner;
    return E3SYM_OK;
}

static e3sym_status read_vertex(e3_reader *reader, e3_text *line) {
    double xyz[3];
    if (e3_take_numbers(line, xyz, 3) < 3)
        return e3_expected(reader->source, *line, "a coordinate");
    size_t point = e3_file_point_count(reader->file);
    E3_TRY(e3_add_point(reader, xyz));
    return e3_add_corner(reader, (double)point, E3_NO_INDEX);
}

static e3sym_status read_text(e3_reader *reader) {
    size_t first = 0;
    bool is_closed = false;
    E3_TRY(e3_source_start_text(reader->source));
    for (e3_text line; e3_source_line(reader->source, &line);)
        while (e3_skip_blanks(&line)) {
            e3_text word = e3_take_word(&line);
            if (e3_is(word, "vertex")) {
                E3_TRY(read_vertex(reader, &line));
                is_closed = false;
            } else if (e3_is(word, "endloop") || e3_is(word, "endfacet")) {
                E3_TRY(e3_end_face(reader, first));
                first = reader->file->corners.count;
            } else if (e3_is(word, "solid") || e3_starts_with(word, "endsolid") ||
                       e3_is(word, "end")) {
                is_closed = e3_is(word, "end") ? e3_is(e3_take_word(&line), "solid") || is_closed
                                               : !e3_is(word, "solid");
                break; /* the rest is a name */
            }
        }
    if (!is_closed || first < reader->file->corners.count)
        return e3_damaged(reader->source, "the file ends before \"endsolid\"");
    return E3SYM_OK;
}

/* Many binary files start with "solid" too, but their count and numbers hold control codes. */
static bool is_text(e3_source *source) {
    size_t size = source->size < SNIFFED_SIZE ? (size_t)source->size : SNIFFED_SIZE;
    if (!e3_source_load(source, size))
        return false;
    e3_text start = {source->window.at, source->window.at + size};
    if (size >= HEADER_SIZE &&
        source->size == HEADER_SIZE + (uint64_t)RECORD_SIZE * e3_uint32_at(start.at + TITLE_SIZE))
        return false;
    if (e3_starts_with(start, "\xff\xfe") || e3_starts_with(start, "\xfe\xff"))
        return true;
    for (const char *at = start.at; at < start.end; at++)
        if ((uint8_t)*at < '\t')
            return false;
    return true;
}

e3sym_status e3_read_stl(e3_reader *reader) {
    reader->needs_welding = true;
    return is_text(reader->source) ? read_text(reader) : read_binary(reader);
}
