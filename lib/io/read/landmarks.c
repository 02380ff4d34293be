/* Landmarks: 3D Slicer's markups, as FCSV and as mrk.json, and the TPS of morphometrics (Rohlf,
 * "The tps series of software", 2015). A landmark that was not placed is a point that is not
 * finite. Their names are no labels, since a landmark and its mirror image differ in name. */
#include "io/original.h"
#include "io/read/cells.h"

#include <jansson.h>

static const double lost[3] = {NAN, NAN, NAN};

/* ---- FCSV ---- */

/* In every version an id or a label comes first, and then x, y and z. Slicer 5 adds a status that
 * its header does not name. */
enum {
    FCSV_ORIENTATION = 4,
    FCSV_STATUS = 14,
    FCSV_WIDTH,
    STATUS_UNDEFINED = 0,
    STATUS_MISSING = 3
};

static e3sym_status read_fiducial(e3_reader *reader, e3_text line) {
    e3_cell cells[FCSV_WIDTH];
    int count = e3_split_cells(line, ',', cells, FCSV_WIDTH);
    if (!e3_filled_width(cells, count))
        return E3SYM_OK;
    if (count < 4)
        return e3_damaged(reader->source, "expected an id, x, y and z between commas");
    for (int i = 1; i < 4; i++)
        if (cells[i].kind != E3_CELL_NUMBER && cells[i].kind != E3_CELL_MISSING)
            return e3_expected(reader->source, cells[i].text, "a coordinate");
    e3_mark_point(reader, line, (e3_text[]){cells[1].text, cells[2].text, cells[3].text});
    double status = count > FCSV_STATUS ? cells[FCSV_STATUS].value : NAN;
    bool is_lost = status == STATUS_UNDEFINED || status == STATUS_MISSING;
    if (is_lost)
        e3_mark_status(reader, cells[FCSV_STATUS].text);
    if (reader->edit && count > FCSV_ORIENTATION + 3) /* it is 0,0,0,1 unless a module sets it */
        reader->edit->has_unturned |=
            fabs(cells[FCSV_ORIENTATION + 1].value) + fabs(cells[FCSV_ORIENTATION + 2].value) > 0;
    return e3_add_point(
        reader, is_lost ? lost : (double[]){cells[1].value, cells[2].value, cells[3].value});
}

e3sym_status e3_read_fcsv(e3_reader *reader) {
    E3_TRY(e3_keep_original(reader, e3_read_fcsv, e3_rewrite_text));
    reader->file->unread |= E3_COMMENTS | E3_OTHER_DATA;
    for (e3_text line; e3_source_line(reader->source, &line);)
        if (!e3_starts_with(e3_trimmed(line), "#") && !e3_starts_with(line, "\"#"))
            E3_TRY(read_fiducial(reader, line));
    return E3SYM_OK;
}

/* ---- TPS ---- */

/* Takes "KEY=" from the start of a line. */
static bool take_key(e3_text *line, const char *key) {
    e3_text given = e3_before(*line, '=');
    if (given.end == line->end || !e3_is(e3_trimmed(given), key))
        return false;
    *line = e3_trimmed((e3_text){given.end + 1, line->end});
    return true;
}

static e3sym_status read_tps_block(e3_reader *reader, e3_text line, bool are_landmarks) {
    e3_source *source = reader->source;
    int dimensions = reader->file->shape.dimensions;
    int64_t count;
    if (!e3_is_count(line, &count))
        return e3_expected(source, line, "a count of points");
    E3_TRY(e3_source_check_count(source, (uint64_t)count, E3SYM_MAX_POINTS, 3, "points"));
    for (int64_t point = 0; point < count; point++) {
        e3_cell cells[4];
        if (!e3_source_filled_line(source, &line))
            return e3_cut_short(source, count, "points");
        int width = e3_split_cells(line, ' ', cells, dimensions + 1);
        if (width != dimensions || e3_count_cells(cells, width, E3_CELL_NUMBER) +
                                           e3_count_cells(cells, width, E3_CELL_MISSING) !=
                                       width)
            return e3_damaged(source, "expected the %d coordinates of a point", dimensions);
        e3_text texts[3];
        for (int axis = 0; axis < dimensions; axis++) {
            texts[axis] = cells[axis].text;
            if (reader->edit)
                reader->edit->has_decimal_comma |= e3_contains(texts[axis], ',');
            if (are_landmarks &&
                !e3_list_append(&reader->file->points, &cells[axis].value, 1, sizeof(double)))
                return e3_no_memory(source);
        }
        if (are_landmarks)
            e3_mark_point(reader, line, texts);
        else
            e3_mark_quantity(reader, E3_PLACE, texts, dimensions);
    }
    return E3SYM_OK;
}

static bool is_all(const double *point, int dimensions, double value) {
    return point[0] == value && point[1] == value && point[dimensions - 1] == value;
}

/* tpsDig puts a lost landmark at -1, which no pixel has, and MorphoJ at 9999. */
static void find_lost_landmarks(e3sym_file *file) {
    const double far_off = 9999;
    int dimensions = file->shape.dimensions;
    double *points = file->points.items;
    bool are_pixels = true;
    for (size_t i = 0; i < file->points.count; i++)
        are_pixels &= !(points[i] < 0) || is_all(points + i - i % dimensions, dimensions, -1);
    for (size_t i = 0; i < file->points.count; i += (size_t)dimensions)
        if ((are_pixels && is_all(points + i, dimensions, -1)) ||
            is_all(points + i, dimensions, far_off) || is_all(points + i, dimensions, -far_off))
            memcpy(points + i, lost, (size_t)dimensions * sizeof *lost);
}

/* The first specimen's landmarks are the shape. An edit moves its curves and outlines too. */
e3sym_status e3_read_tps(e3_reader *reader) {
    E3_TRY(e3_keep_original(reader, e3_read_tps, e3_rewrite_text));
    if (reader->edit)
        reader->edit->respells_missing = true;
    bool has_specimen = false;
    for (e3_text line; e3_source_filled_line(reader->source, &line);) {
        int dimensions = take_key(&line, "lm") ? 2 : take_key(&line, "lm3") ? 3 : 0;
        if (!dimensions || has_specimen)
            reader->file->unread |= E3_OTHER_DATA;
        if (dimensions && has_specimen)
            break;
        double numbers[2];
        if (dimensions) {
            has_specimen = true;
            reader->file->shape.dimensions = dimensions;
            e3_mark_count(reader, line);
            E3_TRY(read_tps_block(reader, line, true));
        } else if (has_specimen && take_key(&line, "points")) {
            E3_TRY(read_tps_block(reader, line, false));
        } else if (has_specimen && e3_take_numbers(&line, numbers, 2) == 2) {
            return e3_damaged(reader->source, "there are more points than their count says");
        }
    }
    reader->source->line = 0;
    find_lost_landmarks(reader->file);
    return has_specimen ? E3SYM_OK : e3_damaged(reader->source, "it has no line LM= or LM3=");
}

/* ---- mrk.json ---- */

static e3sym_status parse_markups(e3_source *source, json_t **root) {
    E3_TRY(e3_source_start_text(source));
    e3_text text;
    E3_TRY(e3_take_all(source, &text));
    json_error_t fault = {0};
    *root = json_loadb(text.at, e3_length(text), 0, &fault);
    if (*root)
        return E3SYM_OK;
    if (!*fault.text || json_error_code(&fault) == json_error_out_of_memory)
        return e3_no_memory(source);
    source->line = (size_t)e3_max_int(fault.line, 0);
    return e3_damaged(source, "its JSON is damaged: %s", fault.text);
}

static bool says(const json_t *object, const char *key, const char *words) {
    const char *value = json_string_value(json_object_get(object, key));
    return value && e3_is_among(e3_text_of(value), words);
}

static bool get_numbers(const json_t *array, double *numbers, size_t count) {
    bool are_numbers = json_array_size(array) == count;
    for (size_t i = 0; are_numbers && i < count; i++) {
        are_numbers = json_is_number(json_array_get(array, i));
        numbers[i] = json_number_value(json_array_get(array, i));
    }
    return are_numbers;
}

static e3sym_status read_control_points(e3_reader *reader, const json_t *markups) {
    if (!json_is_array(markups))
        return e3_damaged(reader->source, "it has no list of \"markups\"");
    for (size_t i = 0; i < json_array_size(markups); i++) {
        const json_t *markup = json_array_get(markups, i),
                     *points = json_object_get(markup, "controlPoints");
        if (says(markup, "coordinateSystem", "RAS") !=
            says(json_array_get(markups, 0), "coordinateSystem", "RAS"))
            return e3_damaged(reader->source, "its markups mix LPS and RAS coordinates");
        for (size_t k = 0; k < json_array_size(points); k++) {
            const json_t *point = json_array_get(points, k);
            double xyz[3];
            bool is_lost = says(point, "positionStatus", "undefined missing");
            if (!is_lost && !get_numbers(json_object_get(point, "position"), xyz, 3))
                return e3_damaged(reader->source, "control point %zu has no position", k + 1);
            E3_TRY(e3_add_point(reader, is_lost ? lost : xyz));
        }
    }
    return E3SYM_OK;
}

static bool set_numbers(json_t *object, const char *key, const double *numbers, int count) {
    json_t *array = json_array();
    bool done = !json_object_set_new(object, key, array);
    for (int i = 0; done && i < count; i++)
        done = !json_array_append_new(array, json_real(numbers[i] + 0));
    return done;
}

/* An orientation is a matrix, row by row, whose columns are the point's axes. */
static bool move_control_point(const e3_output *output, size_t point, json_t *object) {
    double place[E3SYM_MAX_DIMENSIONS], given[3] = {0}, m[9];
    e3_output_point(output, point, place);
    if (get_numbers(json_object_get(object, "position"), given, 3) && output->shape.dimensions == 2)
        place[2] = given[2];
    if (!isfinite(place[0] + place[1] + place[2]))
        return says(object, "positionStatus", "undefined missing") ||
               !json_object_set_new(object, "positionStatus", json_string("missing"));
    if (says(object, "positionStatus", "undefined missing") &&
        json_object_set_new(object, "positionStatus", json_string("defined")))
        return false;
    if (output->transform && get_numbers(json_object_get(object, "orientation"), m, 9)) {
        mat3 axes =
            mat3_multiply(e3_output_motion(output, point).linear,
                          (mat3){{{m[0], m[1], m[2]}, {m[3], m[4], m[5]}, {m[6], m[7], m[8]}}});
        memcpy(m, &axes, sizeof m);
        if (!set_numbers(object, "orientation", m, 9))
            return false;
    }
    return set_numbers(object, "position", place, 3);
}

/* Each markup keeps its number of points, and the last takes up any difference. */
static bool edit_markups(e3_writer *writer, json_t *markups, json_t *sources) {
    const e3_output *output = writer->output;
    size_t count = json_array_size(markups), point = 0;
    bool done = sources != NULL;
    for (size_t i = 0; done && i < count; i++) {
        json_t *points = json_object_get(json_array_get(markups, i), "controlPoints");
        done = !json_array_size(points) || !json_array_extend(sources, points);
        if (says(json_array_get(markups, i), "type", "Plane ROI"))
            writer->lost = E3_OTHER_DATA; /* their frames are not moved */
    }
    for (size_t i = 0, end = 0; done && i < count; i++) {
        json_t *points = json_object_get(json_array_get(markups, i), "controlPoints");
        if (!json_array_size(points))
            continue;
        end += json_array_size(points);
        end = end == json_array_size(sources) ? SIZE_MAX : end;
        json_array_clear(points);
        for (; done && point < end && point < output->shape.point_count; point++) {
            json_t *copy = json_copy(json_array_get(sources, e3_output_origin(output, point)));
            done = !json_array_append_new(points, copy) &&
                   move_control_point(output, point, copy) &&
                   (point < json_array_size(sources) ||
                    !json_object_set_new(copy, "id", json_sprintf("added%zu", point + 1)));
        }
    }
    return done;
}

static int put_json(const char *text, size_t size, void *writer) {
    e3_put(writer, text, size);
    return 0;
}

static e3sym_status rewrite_markups(e3_writer *writer) {
    const e3sym_file *file = writer->output->source;
    e3_source source = {.name = file->name, .error = writer->error};
    e3_source_borrow(&source, file->original->bytes.at, e3_length(file->original->bytes));
    json_t *root = NULL, *sources = json_array();
    e3sym_status status = parse_markups(&source, &root);
    if (!status && (!edit_markups(writer, json_object_get(root, "markups"), sources) ||
                    json_dump_callback(root, put_json, writer, JSON_INDENT(4))))
        status = e3_no_memory(&source);
    e3_put(writer, "\n", 1);
    writer->kept = ~(unsigned)E3_FACES;
    json_decref(root);
    json_decref(sources);
    e3_source_close(&source);
    return status;
}

e3sym_status e3_read_markups(e3_reader *reader) {
    json_t *root;
    E3_TRY(e3_keep_original(reader, e3_read_markups, rewrite_markups));
    E3_TRY(parse_markups(reader->source, &root));
    reader->file->unread |= E3_OTHER_DATA;
    e3sym_status status = read_control_points(reader, json_object_get(root, "markups"));
    json_decref(root);
    return status;
}
