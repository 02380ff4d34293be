#include "io/original.h"

#include "base/affine.h"
#include "io/read/formats.h"
#include "shape/shape.h"

#include <float.h>

enum {
    FIXED_WIDTH = 10,
    TENSOR = 9,
    VOIGT = 6
};

typedef enum {
    COORDINATE,
    COMPONENT,
    COUNT,
    STATUS,
    HEADER_END,
    ROW_END
} role;

typedef struct {
    e3_text text;
    size_t values; /* where a component's quantity starts among the edit's; or the lacking cells */
    uint8_t role, quantity, index, count;
    bool is_quoted;
} mark;

/* ---- Keeping the text ---- */

static bool keep_string(e3_arena *arena, const char **string) {
    return !*string || (*string = e3_copy_text(arena, e3_text_of(*string)));
}

e3sym_status e3_keep_original(e3_reader *reader, e3_read_fn *read, e3_write_fn *rewrite) {
    e3_source *source = reader->source;
    e3_arena *arena = &reader->file->arena;
    if (reader->edit || !e3_wants_attributes(reader))
        return e3_source_start_text(source);
    e3_original *original = E3_NEW(arena, e3_original, 1);
    char *bytes = E3_NEW(arena, char, source->size);
    if (!original || !bytes)
        return e3_no_memory(source);
    *original = (e3_original){
        .bytes = {bytes, bytes},
        .extension = e3_copy_text(arena, e3_input_extension(source->name, reader->options.format)),
        .options = {.dimensions = reader->options.dimensions,
                    .skip = E3SYM_SKIP_ALL,
                    .weights = reader->options.weights,
                    .labels = reader->options.labels},
        .read = read,
        .rewrite = rewrite};
    if (!original->extension || !keep_string(arena, &original->options.weights) ||
        !keep_string(arena, &original->options.labels))
        return e3_no_memory(source);
    const char *piece;
    for (size_t count; (count = e3_source_take_records(source, 1, SIZE_MAX, &piece));
         original->bytes.end += count)
        memcpy(bytes + e3_length(original->bytes), piece, count);
    e3_source_borrow(source, bytes, e3_length(original->bytes));
    reader->file->original = reader->original = original;
    return e3_source_start_text(source);
}

/* ---- Marking its numbers ---- */

static void append(e3_reader *reader, e3_list *list, const void *items, size_t count, size_t size) {
    if (!e3_list_append(list, items, count, size))
        (void)e3_no_memory(reader->source);
}

/* Marks stay in the order of the text. Only those of one line can come out of it. */
static void add_mark(e3_reader *reader, mark added) {
    if (!reader->edit)
        return;
    e3_list *list = &reader->edit->marks;
    added.is_quoted = added.text.end < reader->source->memory.end && *added.text.end == '"';
    append(reader, list, &added, 1, sizeof added);
    mark *marks = list->items;
    for (size_t at = list->count; at > 1 && marks[at - 2].text.at > added.text.at; at--) {
        marks[at - 1] = marks[at - 2];
        marks[at - 2] = added;
    }
}

void e3_mark_point(e3_reader *reader, e3_text line, const e3_text *cells) {
    if (!reader->edit)
        return;
    line.end -= e3_length(line) && line.end[-1] == '\r';
    append(reader, &reader->edit->rows, &line, 1, sizeof line);
    int asked = reader->options.dimensions;
    for (int axis = 0; axis < (asked ? asked : reader->file->shape.dimensions); axis++)
        add_mark(reader, (mark){.text = cells[axis], .role = COORDINATE, .index = (uint8_t)axis});
}

void e3_mark_quantity(e3_reader *reader, e3_quantity quantity, const e3_text *cells, int count) {
    e3_edit *edit = reader->edit;
    if (!edit || quantity == E3_SCALARS)
        return;
    double values[TENSOR];
    bool is_known = quantity == E3_TENSOR ? count == TENSOR || count == VOIGT : count <= 3;
    int numbers = 0;
    for (int i = 0; is_known && i < count; i++)
        numbers += e3_read_number(cells[i], &values[i]) && !isnan(values[i]);
    edit->has_unturned |= !is_known || (numbers && numbers < count);
    if (numbers < count)
        return;
    for (int i = 0; i < count; i++)
        add_mark(reader, (mark){cells[i], edit->values.count, COMPONENT, (uint8_t)quantity,
                                (uint8_t)i, (uint8_t)count, false});
    append(reader, &edit->values, values, (size_t)count, sizeof *values);
}

void e3_mark_count(e3_reader *reader, e3_text cell) {
    add_mark(reader, (mark){.text = cell, .role = COUNT});
}

void e3_mark_end(e3_reader *reader, const char *end, int lacking, bool is_header) {
    add_mark(reader, (mark){{end, end},
                            (size_t)e3_max_int(lacking, 0),
                            .role = is_header ? HEADER_END : ROW_END});
}

void e3_mark_status(e3_reader *reader, e3_text cell) {
    add_mark(reader, (mark){.text = cell, .role = STATUS});
}

/* ---- Writing it again ---- */

typedef struct {
    e3_writer *writer;
    const e3_edit *edit;
    const mark *marks, *marks_end, *last_count;
    size_t uncounted; /* of the output's points */
    double scale;     /* of their digits, if they were moved */
    bool has_lost, has_overflowed;

    size_t point; /* whose row is being written, or E3_NO_INDEX */
    double place[E3SYM_MAX_DIMENSIONS];
} rewriting;

/* A double holds 15 digits of `size`. Past them a move leaves only the dust of its rounding. This
 * gives the power of ten that makes them whole, or 0 if that is not exact. */
static double digit_scale(double size) {
    double scale = pow(10, DBL_DIG - 1 - floor(log10(size)));
    return scale >= 1 && scale <= 1e22 ? scale : 0;
}

static double without_dust(double value, double scale) {
    return scale != 0 ? round(value * scale) / scale : value;
}

static double turned_component(const rewriting *job, const mark *at) {
    static const uint8_t voigt_of[TENSOR] = {0, 5, 4, 5, 1, 3, 4, 3, 2},
                         entry_of[VOIGT] = {0, 4, 8, 5, 2, 1};
    const double *given = (const double *)job->edit->values.items + at->values;
    e3_isometry motion = e3_output_motion(job->writer->output, job->point);
    mat3 turn = motion.linear;
    double shift = at->quantity == E3_PLACE ? vec3_length(motion.shift) : 0;
    double v[TENSOR] = {0}, size = 0;
    for (int i = 0; i < (at->count == VOIGT ? TENSOR : at->count); i++) {
        v[i] = given[at->count == VOIGT ? voigt_of[i] : i];
        size += fabs(v[i]);
    }
    if (mat3_is_identity(turn) && shift == 0)
        return given[at->index];
    if (at->quantity == E3_TENSOR) {
        int entry = at->count == VOIGT ? entry_of[at->index] : at->index;
        mat3 tensor = {{{v[0], v[1], v[2]}, {v[3], v[4], v[5]}, {v[6], v[7], v[8]}}};
        return without_dust(vec3_dot(turn.row[entry / 3], mat3_apply(tensor, turn.row[entry % 3])),
                            digit_scale(size));
    }
    return without_dust(
        e3_moved_component(&motion, at->quantity, (vec3){v[0], v[1], v[2]}, at->index),
        digit_scale(size + shift));
}

static void put_text(rewriting *job, e3_text text) {
    e3_put(job->writer, text.at, e3_length(text));
}

static void put_number(rewriting *job, bool is_quoted, double value, bool is_single) {
    const e3_edit *edit = job->edit;
    char text[E3_NUMBER_BYTES];
    if (edit->is_fixed)
        job->has_overflowed |= snprintf(text, sizeof text, "%10.4f", value) > FIXED_WIDTH;
    else
        e3_format_number(text, value + 0, is_single);
    char *point = edit->has_decimal_comma ? strchr(text, '.') : NULL;
    if (point)
        *point = ',';
    /* A bare comma would split the cell. */
    bool is_bare = point && edit->separator == ',' && !is_quoted;
    e3_put_string(job->writer, is_bare ? "\"" : "");
    e3_put_string(job->writer, text);
    e3_put_string(job->writer, is_bare ? "\"" : "");
}

static void put_coordinate(rewriting *job, const mark *at) {
    const e3_output *output = job->writer->output;
    double now = job->place[at->index],
           was = e3_shape_coordinate(&output->source->shape, e3_output_origin(output, job->point),
                                     at->index);
    bool stays_lost =
        isnan(now) && isnan(was) && !(job->edit->respells_missing && output->transform);
    if (now == was || stays_lost)
        put_text(job, at->text);
    else if (isnan(now) && !job->edit->is_fixed)
        e3_put_string(job->writer,
                      job->edit->separator || job->edit->respells_missing ? "NA" : "nan");
    else
        put_number(job, at->is_quoted, without_dust(now, job->scale), false);
    job->has_lost |= isnan(now) && !isnan(was);
}

/* Where several counts each head a scan, the last takes up the difference. */
static void put_count(rewriting *job, const mark *at) {
    const e3_output *output = job->writer->output;
    int64_t given = 0;
    e3_is_count(at->text, &given);
    size_t count =
        at == job->last_count || (uint64_t)given > job->uncounted ? job->uncounted : (size_t)given;
    job->uncounted -= count;
    if (output->shape.point_count == output->source->shape.point_count)
        put_text(job, at->text);
    else
        e3_print(job->writer, "%zu", count);
}

static bool is_added(const e3_output *output, const e3_output_property *property) {
    return !property->is_sources && property->values != (const char *)output->shape.labels &&
           property->values != (const char *)output->shape.weights;
}

static void put_cell(rewriting *job, size_t *lacking, const char *name, double value) {
    const char between[] = {job->edit->separator, '\0'};
    for (; *lacking; --*lacking)
        e3_put_string(job->writer, *between == ' ' ? " NA" : between);
    e3_put_string(job->writer, between);
    if (job->point == E3_NO_INDEX)
        e3_put_string(job->writer, name);
    else
        put_number(job, false, value, true);
}

static void put_added_columns(rewriting *job, size_t lacking) {
    static const char *const colors[] = {"red", "green", "blue"};
    const e3_output *output = job->writer->output;
    size_t point = job->point == E3_NO_INDEX ? 0 : job->point;
    for (int i = 0; i < 3 && output->shape.colors && !output->source->shape.colors; i++)
        put_cell(job, &lacking, colors[i], e3_output_color(output, point)[i]);
    for (size_t i = 0; i < output->property_count; i++)
        if (is_added(output, &output->properties[i]))
            put_cell(job, &lacking, output->properties[i].name,
                     e3_output_value(output, &output->properties[i], point));
}

static void put_mark(rewriting *job, const mark *at) {
    if (at->role == COORDINATE) {
        put_coordinate(job, at);
    } else if (at->role == COUNT) {
        put_count(job, at);
    } else if (at->role >= HEADER_END) {
        put_added_columns(job, at->values);
    } else if (at->role == STATUS) {
        put_text(job, isnan(job->place[0]) ? at->text : e3_text_of("2"));
    } else {
        double value = turned_component(job, at);
        if (value == ((const double *)job->edit->values.items)[at->values + at->index])
            put_text(job, at->text);
        else
            put_number(job, at->is_quoted, value, false);
    }
}

/* Copies a stretch of the text, as the row of `point` or with E3_NO_INDEX as no row. */
static void put_stretch(rewriting *job, e3_text text, size_t point) {
    job->point = point;
    if (point != E3_NO_INDEX)
        e3_output_point(job->writer->output, point, job->place);
    const mark *at = job->marks;
    for (const mark *end = job->marks_end; at < end;) {
        const mark *middle = at + (end - at) / 2;
        if (middle->text.at < text.at)
            at = middle + 1;
        else
            end = middle;
    }
    /* An empty cell at the very end belongs to the row, and not to what follows or precedes it. */
    for (; at < job->marks_end && at->text.end <= text.end; at++) {
        if (point == E3_NO_INDEX && !e3_length(at->text) && at->role != HEADER_END)
            continue;
        put_text(job, (e3_text){text.at, at->text.at});
        put_mark(job, at);
        text.at = at->text.end;
    }
    put_text(job, text);
}

/* Each of the output's points takes the next row's place, as a copy of its origin's row. */
static void put_rows(rewriting *job, e3_text text, char line_end) {
    const e3_output *output = job->writer->output;
    const e3_text *rows = job->edit->rows.items;
    size_t count = job->edit->rows.count;
    e3_text first = e3_before(text, '\n');
    bool is_crlf = line_end == '\n' && e3_length(first) && first.end[-1] == '\r';
    e3_text ending = e3_text_of(is_crlf ? "\r\n" : line_end == '\r' ? "\r" : "\n");
    for (size_t point = 0; point < count || point < output->shape.point_count; point++) {
        e3_text before = point < count ? (e3_text){text.at, rows[point].at} : ending;
        text.at = point < count ? rows[point].end : text.at;
        if (point >= output->shape.point_count) { /* the row goes, with the line's end before it */
            before.end -= e3_length(before) && before.end[-1] == line_end;
            before.end -= e3_length(before) && before.end[-1] == '\r';
        }
        if (point < count && e3_length(before) > e3_length(ending))
            put_stretch(job, before, E3_NO_INDEX);
        else
            put_text(job, before);
        if (point < output->shape.point_count)
            put_stretch(job, rows[e3_output_origin(output, point)], point);
    }
    put_stretch(job, text, E3_NO_INDEX);
}

bool e3_only_moves(const e3_output *output) {
    bool same = output->shape.point_count == output->source->shape.point_count;
    for (size_t point = 0; same && point < output->shape.point_count; point++)
        same = e3_output_origin(output, point) == point;
    return same;
}

static e3sym_status put_edit(e3_writer *writer, e3_source *source, const e3_edit *edit) {
    const e3_output *output = writer->output;
    source->line = 0;
    if (edit->only_moves && !e3_only_moves(output))
        return e3_damaged(source, "its bonds allow only an edit that moves its atoms: write XYZ");
    rewriting job = {.writer = writer,
                     .edit = edit,
                     .marks = edit->marks.items,
                     .marks_end = (const mark *)edit->marks.items + edit->marks.count,
                     .uncounted = output->shape.point_count};
    double size = 0;
    for (int axis = 0; axis < 3; axis++)
        size = e3_max(size, e3_max(-output->low[axis], output->high[axis]));
    job.scale = output->transform ? digit_scale(size) : 0;
    for (const mark *at = job.marks; at < job.marks_end; at++)
        job.last_count = at->role == COUNT ? at : job.last_count;
    if (source->memory.at != output->source->original->bytes.at &&
        !e3_starts_with(source->memory, E3_UTF8_MARK))
        e3_put_string(job.writer, E3_UTF8_MARK); /* it was UTF-16 */
    put_rows(&job, source->memory, source->line_end);
    if (job.has_overflowed)
        return e3_too_large(source, "a moved coordinate does not fit its columns: write XYZ");
    bool is_whole = !job.has_lost && !(edit->has_unturned && output->transform);
    writer->kept = ~(unsigned)E3_FACES;
    writer->lost = is_whole ? 0 : E3_OTHER_DATA;
    return E3SYM_OK;
}

e3sym_status e3_rewrite_text(e3_writer *writer) {
    const e3sym_file *file = writer->output->source;
    const e3_original *original = file->original;
    e3_source source = {.name = file->name, .error = writer->error};
    e3_edit edit = {0};
    e3_reader reader = {
        .source = &source, .file = e3_file_create(), .options = original->options, .edit = &edit};
    e3_source_borrow(&source, original->bytes.at, e3_length(original->bytes));
    e3sym_status status = reader.file ? original->read(&reader) : e3_no_memory(&source);
    status = status ? status : source.status;
    status = status ? status : put_edit(writer, &source, &edit);
    e3sym_file_free(reader.file);
    e3_end_reading(&reader);
    e3_list_free(&edit.marks);
    e3_list_free(&edit.values);
    e3_list_free(&edit.rows);
    return status;
}

/* Whether each of the output's values, if it has its own, is that of its origin. */
static bool are_origins(const e3_output *output, const void *ours, const void *theirs,
                        size_t size) {
    bool same = !ours || theirs;
    for (size_t point = 0; same && ours && point < output->shape.point_count; point++)
        same = !memcmp((const char *)ours + size * point,
                       (const char *)theirs + size * e3_output_origin(output, point), size);
    return same;
}

bool e3_is_original_format(const e3sym_file *source, e3_text extension) {
    return source && source->original &&
           (e3_is(extension, source->original->extension) ||
            (!strcmp(source->info.format, E3_MOLECULE_FORMAT) &&
             e3_is_among(extension, "xyz extxyz")));
}

bool e3_can_rewrite(const e3_output *output) {
    const e3sym_file *source = output->source;
    const e3sym_shape *ours = &output->shape, *theirs = &source->shape;
    bool takes_columns = source->original->takes_columns;
    bool fits = ours->dimensions == theirs->dimensions;
    for (size_t point = 0; fits && point < ours->point_count; point++)
        fits = e3_output_origin(output, point) < theirs->point_count;
    for (size_t i = 0; fits && i < output->property_count; i++) {
        const e3_output_property *property = &output->properties[i];
        fits = !is_added(output, property) || takes_columns;
        for (size_t k = 0; is_added(output, property) && k < source->info.property_count; k++)
            fits &= !e3_is(e3_text_of(property->name), source->info.properties[k].name);
    }
    return fits && are_origins(output, ours->labels, theirs->labels, sizeof *ours->labels) &&
           are_origins(output, ours->weights, theirs->weights, sizeof *ours->weights) &&
           ((takes_columns && !theirs->colors) ||
            are_origins(output, ours->colors, theirs->colors, 3));
}
