/* STL, binary or text. Its normals repeat what the corners say, and are not kept. */
#include "io/read/reader.h"
#include "io/weld.h"

enum {
    TITLE_SIZE = 80,
    HEADER_SIZE = 84,
    NORMAL_SIZE = 12,
    CORNERS_SIZE = 36,
    RECORD_SIZE = 50,
    SNIFFED_SIZE = HEADER_SIZE + 4 * RECORD_SIZE
};

/* The two bytes after a triangle are a colour, in one of two conventions that look alike. */
static bool keep_words(e3_reader *reader, const char *records, size_t count, size_t first) {
    e3_list *words = &reader->file->face_words;
    for (size_t i = 0; i < count; i++) {
        const char *word = records + i * RECORD_SIZE + NORMAL_SIZE + CORNERS_SIZE;
        if (!e3_uint16_at(word))
            continue;
        reader->file->unread |= E3_FACE_COLORS;
        if (!e3_list_pad(words, first + i, sizeof(uint16_t), 0) ||
            !e3_list_append(words, word, 1, sizeof(uint16_t)))
            return false;
    }
    return true;
}

static e3sym_status read_triangles(e3_reader *reader, e3_welder *welder, uint32_t *corners) {
    e3sym_file *file = reader->file;
    for (size_t first = 0, taken; first < file->face_count; first += taken) {
        float batch[3 * E3_WELD_BATCH];
        const char *records;
        size_t left = file->face_count - first;
        taken =
            e3_source_take_records(reader->source, RECORD_SIZE,
                                   left < E3_WELD_BATCH / 3 ? left : E3_WELD_BATCH / 3, &records);
        if (!taken)
            return e3_cut_short(reader->source, file->face_count, "triangles");
        for (size_t i = 0; i < taken; i++)
            memcpy(batch + 9 * i, records + i * RECORD_SIZE + NORMAL_SIZE, CORNERS_SIZE);
        for (size_t corner = 3 * first; !welder && corner < 3 * (first + taken); corner++)
            corners[corner] = (uint32_t)corner;
        if (!(welder ? e3_weld_floats(welder, &file->points, batch, 3 * taken, corners + 3 * first)
                     : e3_list_append(&file->points, batch, 9 * taken, sizeof(float))) ||
            (e3_wants_attributes(reader) && !keep_words(reader, records, taken, first)))
            return e3_no_memory(reader->source);
    }
    return E3SYM_OK;
}

static e3sym_status read_binary(e3_reader *reader) {
    e3_source *source = reader->source;
    e3sym_file *file = reader->file;
    const char *header = e3_source_take(source, HEADER_SIZE);
    if (!header)
        return e3_damaged(source, "the file ends inside its header");
    file->title = e3_copy_text(&file->arena, (e3_text){header, header + TITLE_SIZE});
    size_t count = e3_uint32_at(header + TITLE_SIZE);
    if (!count) /* a writer that streams cannot go back to fill it in */
        count = (e3_source_left(source) + RECORD_SIZE - 1) / RECORD_SIZE;
    E3_TRY(e3_source_check_count(source, count, E3SYM_MAX_POINTS / 3, RECORD_SIZE, "triangles"));
    file->shape.scalar = E3SYM_FLOAT32;
    file->face_count = count;
    bool welds = !(reader->options.skip & E3SYM_SKIP_WELDING);
    uint32_t *corners = E3_GROW(&file->corners, uint32_t, 3 * count);
    if (!file->title || !corners ||
        !e3_list_reserve(&file->points, welds ? 2 * count : 9 * count, sizeof(float)))
        return e3_no_memory(source);
    e3_welder welder = {.corner_count = 3 * count};
    e3sym_status status = read_triangles(reader, welds ? &welder : NULL, corners);
    e3_arena_free(&welder.arena);
    return status;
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
                if (e3_is(word, "solid") && e3_wants_attributes(reader) &&
                    !e3_keep_statement(reader->file, line,
                                       reader->file->statements.count ? E3_GROUPS : 0))
                    return e3_no_memory(reader->source);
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
    if (e3_source_is_utf16(source))
        return true;
    for (const char *at = start.at; at < start.end; at++)
        if ((uint8_t)*at < '\t')
            return false;
    return true;
}

e3sym_status e3_read_stl(e3_reader *reader) {
    reader->needs_welding = is_text(reader->source);
    return reader->needs_welding ? read_text(reader) : read_binary(reader);
}
