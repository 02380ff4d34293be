/* PLY (Turk, 1994): text or binary of either byte order, with elements in any order. */
#include "io/read/columns.h"
#include "io/read/ply_header.h"

typedef enum {
    IGNORED,
    RED,
    GREEN,
    BLUE,
    CORNERS,
    STRIP,
    TEXTURE,
    TEXTURE_NUMBER
} role;

typedef struct {
    e3_reader *reader;
    e3_ply_header header;
    bool is_for_edit;
    e3_ply_element *element; /* the one being read */
    e3_text line;            /* what is left of the latest */
    size_t record_lines;
} ply;

static const char corner_names[] = "vertex_indices vertex_index";

static const char *things_of(const e3_ply_element *element) {
    e3_text name = e3_text_of(element->name);
    return e3_is(name, "vertex") ? "vertices" : e3_is(name, "face") ? "faces" : "records";
}

static e3sym_status cut_short(const ply *in) {
    return e3_cut_short(in->reader->source, in->element->count, things_of(in->element));
}

/* Some writers break a record over several lines. */
static inline e3sym_status take_value(ply *in, e3_type type, double *value) {
    e3_source *source = in->reader->source;
    if (in->header.is_text) {
        bool is_spent = !e3_skip_blanks(&in->line);
        in->record_lines += is_spent;
        if (is_spent && !e3_source_filled_line(source, &in->line))
            return cut_short(in);
        return e3_take_number(&in->line, value) ? E3SYM_OK
                                                : e3_expected(source, in->line, "a number");
    }
    const char *bytes = e3_source_take(source, e3_type_size(type));
    if (!bytes)
        return cut_short(in);
    *value = e3_value_at(bytes, type, in->header.is_big_endian);
    return E3SYM_OK;
}

/* Numbers past those that the header describes are passed over. But a record that took part of a
 * second line was too short, and has shifted. */
static e3sym_status end_record(ply *in) {
    e3_source *source = in->reader->source;
    bool is_shifted = e3_skip_blanks(&in->line) && in->record_lines > 1;
    in->line.at = in->line.end;
    in->record_lines = 0;
    return is_shifted
               ? e3_damaged(source, "a line above has fewer numbers than the header describes")
               : E3SYM_OK;
}

static e3sym_status take_length(ply *in, const e3_ply_property *list, size_t *length) {
    double value;
    E3_TRY(take_value(in, list->count_type, &value));
    if (!(value >= 0 && value <= UINT32_MAX) || value != (uint32_t)value)
        return e3_damaged(in->reader->source, "a list has a length of %g", value);
    *length = (size_t)value;
    return E3SYM_OK;
}

static e3sym_status start_record(ply *in) {
    e3_ply_element *element = in->element;
    return e3_check_memory(in->reader->source,
                           !element->keeps || E3_PUSH(&element->starts, &in->reader->file->arena,
                                                      element->kept.count));
}

static e3sym_status keep_value(ply *in, double value) {
    return e3_check_memory(in->reader->source,
                           E3_PUSH(&in->element->kept, &in->reader->file->arena, value));
}

/* Gives a number, or the last of a list. */
static inline e3sym_status take_property(ply *in, e3_ply_property *property, double *value) {
    size_t length = 1;
    if (property->is_list) {
        E3_TRY(take_length(in, property, &length));
        property->longest = length > property->longest ? length : property->longest;
        if (property->is_kept)
            E3_TRY(keep_value(in, (double)length));
    }
    for (; length; length--) {
        E3_TRY(take_value(in, property->type, value));
        if (property->is_kept) {
            property->kept_type = e3_type_that_holds(property->kept_type, *value);
            E3_TRY(keep_value(in, *value));
        }
    }
    return E3SYM_OK;
}

static void keep_property(ply *in, e3_ply_property *property) {
    if (property && in->is_for_edit)
        in->element->keeps = property->is_kept = true;
}

/* The shape holds colours as bytes. */
static void keep_fine_colors(ply *in) {
    e3_ply_property *found[] = {e3_ply_find(in->element, e3_color_names[0]),
                                e3_ply_find(in->element, e3_color_names[1]),
                                e3_ply_find(in->element, e3_color_names[2])};
    for (int i = 0; found[0] && found[1] && found[2] && found[0]->type != E3_UINT8 && i < 3; i++) {
        found[i]->is_color = true;
        keep_property(in, found[i]);
    }
}

static e3sym_status read_vertex_rows(ply *in, const e3_column_plan *columns) {
    double *row = E3_ZEROED(&in->reader->scratch, double, columns->count);
    if (!row)
        return e3_no_memory(in->reader->source);
    for (uint64_t vertex = 0; vertex < in->element->count; vertex++) {
        double *value = row;
        E3_TRY(start_record(in));
        for (e3_ply_property *at = in->element->properties; at; at = at->next, value++)
            E3_TRY(take_property(in, at, value));
        E3_TRY(end_record(in));
        E3_TRY(e3_columns_add_row(in->reader, columns, row));
    }
    return E3SYM_OK;
}

static const char *name_of(const e3_column_plan *columns, const char *asked) {
    int found = e3_columns_find(columns, asked);
    return found < 0 ? NULL : columns->columns[found].name;
}

static e3sym_status read_vertices(ply *in) {
    e3_reader *reader = in->reader;
    const e3_ply_element *element = in->element;
    for (e3_ply_property *at = element->properties; at; at = at->next)
        keep_property(in, at->is_list ? at : NULL);
    keep_fine_colors(in);
    e3_ply_property *u = e3_ply_find(element, e3_texture_names[0]),
                    *v = e3_ply_find(element, e3_texture_names[1]);
    if (u && v && e3_ply_find(in->header.faces, "texcoord")) { /* which the shape then has */
        keep_property(in, u);
        keep_property(in, v);
    }
    e3_column_plan columns = {
        .columns = E3_NEW(&reader->scratch, e3_column, element->property_count),
        .is_parsed = in->header.is_text || element->has_lists || element->keeps,
        .is_big_endian = in->header.is_big_endian};
    if (!columns.columns)
        return e3_no_memory(reader->source);
    size_t offset = 0;
    for (const e3_ply_property *at = element->properties; at; at = at->next) {
        columns.columns[columns.count++] = (e3_column){.name = at->is_list ? NULL : at->name,
                                                       .type = at->type,
                                                       .offset = offset,
                                                       .stride = element->least_size};
        offset += e3_type_size(at->type);
    }
    reader->file->unread |= element->has_lists ? E3_ELEMENTS : 0;
    in->header.label_name = name_of(&columns, reader->options.labels);
    in->header.weight_name = name_of(&columns, reader->options.weights);
    E3_TRY(e3_columns_plan(reader, &columns, element->count));
    return columns.is_parsed
               ? read_vertex_rows(in, &columns)
               : e3_columns_read(reader, &columns, element->least_size, element->count);
}

static e3sym_status read_corners(ply *in, const e3_ply_property *list) {
    size_t length;
    E3_TRY(take_length(in, list, &length));
    for (double point; length; length--) {
        E3_TRY(take_value(in, list->type, &point));
        E3_TRY(e3_add_corner(in->reader, point, in->header.vertices->count));
    }
    return E3SYM_OK;
}

static e3sym_status add_triangle(ply *in, double a, double b, double c) {
    size_t first = in->reader->file->corners.count;
    if (a == b || b == c || a == c) /* a join between strips */
        return E3SYM_OK;
    E3_TRY(e3_add_corner(in->reader, a, in->header.vertices->count));
    E3_TRY(e3_add_corner(in->reader, b, in->header.vertices->count));
    E3_TRY(e3_add_corner(in->reader, c, in->header.vertices->count));
    return e3_end_face(in->reader, first);
}

/* An index of -1 starts a new strip. Every other triangle is wound backwards. */
static e3sym_status read_strip(ply *in, const e3_ply_property *list) {
    size_t length, run = 0;
    double last[2] = {0}, point;
    E3_TRY(take_length(in, list, &length));
    for (; length; length--) {
        E3_TRY(take_value(in, list->type, &point));
        run = point == -1 || point == UINT32_MAX ? 0 : run + 1;
        if (run >= 3)
            E3_TRY(add_triangle(in, last[1 - run % 2], last[run % 2], point));
        last[0] = last[1];
        last[1] = point;
    }
    return E3SYM_OK;
}

/* MeshLab's list of u and v for each corner of the face that starts at corner `first`. */
static e3sym_status read_texture(ply *in, const e3_ply_property *list, size_t first) {
    e3_attribute_lists *texture = &in->reader->file->texture_coordinates;
    size_t length;
    E3_TRY(take_length(in, list, &length));
    if (!e3_list_pad(&texture->indices, first, sizeof(uint32_t), UINT8_MAX))
        return e3_no_memory(in->reader->source);
    texture->indices.count = first;
    double pair[2];
    for (size_t i = 0; i < length; i++) {
        E3_TRY(take_value(in, list->type, &pair[i % 2]));
        if (i % 2 == 0)
            continue;
        uint32_t index = (uint32_t)(texture->values.count / 2);
        if (!E3_APPEND(&texture->indices, index))
            return e3_no_memory(in->reader->source);
        E3_TRY(e3_add_floats(in->reader, &texture->values, pair, 2));
    }
    return E3SYM_OK;
}

static e3sym_status read_texture_number(ply *in, e3_ply_property *property) {
    e3sym_file *file = in->reader->file;
    double number = 0;
    E3_TRY(take_property(in, property, &number));
    uint32_t material = number >= 0 && number < E3_NO_INDEX ? (uint32_t)number : E3_NO_INDEX;
    return e3_check_memory(in->reader->source,
                           e3_use_material(&file->face_materials, file->face_count, material));
}

static role role_of(const ply *in, const e3_ply_property *property) {
    e3_text element = e3_text_of(in->element->name), name = e3_text_of(property->name);
    bool is_face = e3_is(element, "face");
    if (property->is_list && e3_is_among(name, corner_names))
        return is_face ? CORNERS : e3_is(element, "tristrips") ? STRIP : IGNORED;
    if (!is_face || !(e3_wants_attributes(in->reader) || e3_wants_colors(in->reader)))
        return IGNORED;
    if (property->is_list)
        return e3_is(name, "texcoord") ? TEXTURE : IGNORED;
    return e3_is(name, "texnumber") ? TEXTURE_NUMBER
           : e3_is(name, "red")     ? RED
           : e3_is(name, "green")   ? GREEN
           : e3_is(name, "blue")    ? BLUE
                                    : IGNORED;
}

static e3sym_status read_record(ply *in, const role *roles) {
    e3_reader *reader = in->reader;
    size_t first = reader->file->corners.count;
    size_t face = reader->file->face_count;
    double rgb[3] = {0}, unused;
    bool has_color = false, is_face = false;
    E3_TRY(start_record(in));
    for (e3_ply_property *at = in->element->properties; at; at = at->next, roles++) {
        is_face |= *roles == CORNERS;
        has_color |= *roles == RED;
        E3_TRY(*roles == CORNERS   ? read_corners(in, at)
               : *roles == STRIP   ? read_strip(in, at)
               : *roles == TEXTURE ? read_texture(in, at, first)
               : *roles == TEXTURE_NUMBER
                   ? read_texture_number(in, at)
                   : take_property(in, at, *roles == IGNORED ? &unused : &rgb[*roles - RED]));
    }
    E3_TRY(end_record(in));
    if (!is_face)
        return E3SYM_OK;
    if (has_color)
        E3_TRY(e3_add_color(reader, &reader->face_color_levels, face, rgb));
    E3_TRY(e3_end_face(reader, first));
    in->element->starts.count -= in->element->keeps && reader->file->face_count == face;
    return E3SYM_OK;
}

static bool has_plain_faces(const ply *in, const role *roles) {
    const e3_ply_property *list = in->element->properties;
    return !in->header.is_text && !in->header.is_big_endian && !list->next && *roles == CORNERS &&
           e3_type_size(list->count_type) == 1 &&
           (list->type == E3_INT32 || list->type == E3_UINT32);
}

/* Copies the sound triangles at the start of the source's window, up to `most`, and returns how
 * many. This is nearly all the work in most binary meshes. */
static size_t copy_triangles(ply *in, size_t most) {
    const size_t corners_size = 3 * sizeof(uint32_t), size = 1 + corners_size;
    e3sym_file *file = in->reader->file;
    e3_text *window = &in->reader->source->window;
    size_t count = 0, held = e3_length(*window) / size;
    most = most < held ? most : held;
    if (file->face_sizes.count || !e3_list_reserve(&file->corners, 3 * most, sizeof(uint32_t)))
        return 0;
    uint32_t *to = (uint32_t *)file->corners.items + file->corners.count;
    const uint64_t points = in->header.vertices->count;
    for (const char *at = window->at; count < most && *at == 3; at += size, to += 3, count++) {
        memcpy(to, at + 1, corners_size);
        if (to[0] >= points || to[1] >= points || to[2] >= points)
            break;
    }
    window->at += count * size;
    file->corners.count += 3 * count;
    file->face_count += count;
    return count;
}

static e3sym_status read_records(ply *in) {
    e3_reader *reader = in->reader;
    const e3_ply_element *element = in->element;
    role *roles = E3_ZEROED(&reader->scratch, role, element->property_count), *next = roles;
    if (!roles)
        return e3_no_memory(reader->source);
    const e3_ply_property *corners = e3_ply_find(element, corner_names);
    /* Only the first element of faces is written again with its other properties. */
    bool has_corners = e3_is(e3_text_of(element->name), "face") && corners && corners->is_list;
    bool can_keep = element == in->header.faces
                        ? !reader->file->face_count
                        : !e3_is_among(e3_text_of(element->name), "face tristrips vertex");
    for (e3_ply_property *at = element->properties; at; at = at->next, next++) {
        *next = role_of(in, at);
        if (*next != IGNORED && *next != TEXTURE_NUMBER)
            continue;
        reader->file->unread |= !can_keep ? E3_OTHER_DATA : *next == IGNORED ? E3_ELEMENTS : 0;
        keep_property(in, can_keep ? at : NULL);
    }
    if (can_keep && has_corners)
        keep_fine_colors(in);
    if (!has_corners && e3_is(e3_text_of(element->name), "face"))
        return e3_damaged(reader->source, "the header gives the faces no list of vertex_indices");
    if (has_corners &&
        !e3_list_reserve(&reader->file->corners, 3 * element->count, sizeof(uint32_t)))
        return e3_no_memory(reader->source);
    bool is_plain = has_plain_faces(in, roles);
    for (size_t left = element->count; left; left--) {
        if (is_plain)
            left -= copy_triangles(in, left - 1);
        E3_TRY(read_record(in, roles));
    }
    return E3SYM_OK;
}

/* Finds the vertices, and refuses at once a header that promises too much. */
static e3sym_status check_header(ply *in) {
    for (e3_ply_element *at = in->header.elements; at; at = at->next) {
        size_t least_size = in->header.is_text ? (size_t)at->property_count : at->least_size;
        E3_TRY(e3_source_check_count(in->reader->source, at->count, 4ULL * E3SYM_MAX_POINTS,
                                     least_size, things_of(at)));
        if (!in->header.vertices && e3_is(e3_text_of(at->name), "vertex"))
            in->header.vertices = at;
        if (!in->header.faces && at->count && e3_is(e3_text_of(at->name), "face"))
            in->header.faces = at;
    }
    if (!in->header.vertices)
        return e3_damaged(in->reader->source, "the header has no vertex element");
    return e3_source_check_count(in->reader->source, in->header.vertices->count, E3SYM_MAX_POINTS,
                                 0, "vertices");
}

e3sym_status e3_read_ply(e3_reader *reader) {
    ply in = {.reader = reader, .is_for_edit = e3_wants_attributes(reader), .line = e3_text_of("")};
    E3_TRY(e3_read_ply_header(reader, &in.header));
    if (reader->file->images.count && e3_wants_colors(reader)) /* a texture needs its coordinates */
        reader->options.skip &= ~E3SYM_SKIP_ATTRIBUTES;
    size_t header_lines = reader->source->line;
    reader->source->line = 0;
    E3_TRY(check_header(&in));
    reader->source->line = in.header.is_text ? header_lines : 0;
    for (in.element = in.header.elements; in.element; in.element = in.element->next) {
        if (in.element == in.header.vertices)
            E3_TRY(read_vertices(&in));
        else if (in.element->count && in.element->properties)
            E3_TRY(read_records(&in));
    }
    e3_ply_header *header = E3_NEW(&reader->file->arena, e3_ply_header, 1);
    if (!header)
        return e3_no_memory(reader->source);
    *header = in.header;
    reader->file->ply = header;
    return E3SYM_OK;
}
