#include "io/read/columns.h"

#include <math.h>

/* Neighbouring values of a list, `width` to a point, and the column that each comes from. */
struct e3_route {
    e3_list *list;
    e3_type type;
    int width;
    int columns[E3SYM_MAX_DIMENSIONS];
};

enum {
    NAMED_ROUTES = 6 /* points, weights, labels, colours, normals and texture coordinates */
};

static const char *const axis_names[] = {"x", "y", "z"};
static const char *const normal_names[] = {"nx normal_x normalx", "ny normal_y normaly",
                                           "nz normal_z normalz"};
const char *const e3_color_names[] = {"red r diffuse_red", "green g diffuse_green",
                                      "blue b diffuse_blue"};
const char *const e3_texture_names[] = {"s u texture_u texture_s", "t v texture_v texture_t"};

const char *e3_component_name(e3_reader *reader, e3_text quantity, int index, int count) {
    return e3_format_text(&reader->scratch,
                          count == 1   ? "%.*s"
                          : count == 3 ? "%.*s_%c"
                                       : "%.*s_%d",
                          E3_QUOTED(quantity), count == 3 ? 'x' + index : index);
}

int e3_columns_find(const e3_column_plan *columns, const char *name) {
    if (!name)
        return -1;
    for (int i = 0; i < columns->count; i++)
        if (columns->columns[i].name && e3_is(e3_text_of(name), columns->columns[i].name))
            return i;
    int64_t number;
    bool is_number = e3_is_count(e3_text_of(name), &number) && number <= columns->count;
    return is_number ? (int)number - 1 : -1;
}

void e3_gather_hints(const double *row, int count, e3_column_hint *hints) {
    const double slack = 0.02; /* normals are often rounded to two decimals */
    for (int i = 0; i < count; i++) {
        double square = i + 3 <= count
                            ? row[i] * row[i] + row[i + 1] * row[i + 1] + row[i + 2] * row[i + 2]
                            : NAN;
        hints[i].has_non_bytes |= !(row[i] >= 0 && row[i] <= UINT8_MAX && row[i] == floor(row[i]));
        hints[i].has_non_normals |= !(fabs(square - 1) < slack || square == 0);
    }
}

void e3_guess_attributes(const e3_reader *reader, e3_column_plan *columns,
                         const e3_column_hint *hints, int skipped) {
    static const char *const names[2][3] = {{"red", "green", "blue"}, {"nx", "ny", "nz"}};
    bool is_found[2] = {false, false};
    int weights = e3_columns_find(columns, reader->options.weights);
    int labels = e3_columns_find(columns, reader->options.labels);
    for (int at = columns->axes[2] + 1 + skipped;
         columns->dimensions == 3 && at + 3 <= columns->count; at++) {
        bool is_normal = !hints[at].has_non_normals;
        bool is_color = !hints[at].has_non_bytes && !hints[at + 1].has_non_bytes &&
                        !hints[at + 2].has_non_bytes;
        bool is_asked = (weights >= at && weights < at + 3) || (labels >= at && labels < at + 3);
        if (is_asked || is_found[is_normal] || !(is_normal || is_color))
            continue;
        for (int i = 0; i < 3; i++)
            columns->columns[at + i].name = names[is_normal][i];
        is_found[is_normal] = true;
        at += 2;
    }
}

/* Finds unused columns for as many of the names as it can, in order, and returns how many. */
static int find_all(const e3_column_plan *columns, const char *const *names, int count,
                    int *found) {
    for (int name = 0; name < count; name++) {
        found[name] = -1;
        for (int i = columns->count - 1; i >= 0; i--) {
            const e3_column *column = &columns->columns[i];
            if (column->name && !column->is_used &&
                e3_is_among(e3_text_of(column->name), names[name]))
                found[name] = i;
        }
        if (found[name] < 0)
            return name;
    }
    return count;
}

static bool all_have_type(const e3_column_plan *columns, const int *found, int count,
                          e3_type type) {
    bool same = true;
    for (int i = 0; i < count; i++)
        same &= columns->columns[found[i]].type == type;
    return same;
}

static void add_route(e3_column_plan *columns, e3_list *list, e3_type type, const int *from,
                      int width) {
    e3_route *route = &columns->routes[columns->route_count++];
    *route = (e3_route){list, type, width, {0}};
    for (int i = 0; i < width; i++) {
        route->columns[i] = from[i];
        columns->columns[from[i]].is_used = true;
    }
}

static e3sym_status route_points(e3_reader *reader, e3_column_plan *columns) {
    if (!columns->dimensions)
        columns->dimensions = find_all(columns, axis_names, 3, columns->axes);
    if (columns->dimensions < 2)
        return e3_damaged(reader->source, "the header gives the points no x and y");
    bool single = !columns->is_parsed &&
                  all_have_type(columns, columns->axes, columns->dimensions, E3_FLOAT32);
    e3_type type = single ? E3_FLOAT32 : E3_FLOAT64;
    reader->file->shape.dimensions = columns->dimensions;
    reader->file->shape.scalar = single ? E3SYM_FLOAT32 : E3SYM_FLOAT64;
    add_route(columns, &reader->file->points, type, columns->axes, columns->dimensions);

    size_t size = e3_type_size(type);
    columns->is_bare = !columns->is_big_endian;
    for (int axis = 0; axis < columns->dimensions; axis++) {
        const e3_column *column = &columns->columns[columns->axes[axis]];
        columns->is_bare &= column->type == type && column->offset == (size_t)axis * size &&
                            column->stride == (size_t)columns->dimensions * size;
    }
    return E3SYM_OK;
}

static e3sym_status route_asked(e3_reader *reader, e3_column_plan *columns, const char *name,
                                e3_list *list, e3_type type) {
    int found = e3_columns_find(columns, name);
    if (name && (found < 0 || !columns->columns[found].name))
        return e3_damaged(reader->source, "it has no column or vertex property \"%.40s\"", name);
    if (name)
        add_route(columns, list, type, &found, 1);
    return E3SYM_OK;
}

static void route_colors(e3_reader *reader, e3_column_plan *columns) {
    int found[3];
    if (find_all(columns, e3_color_names, 3, found) < 3)
        return;
    if (all_have_type(columns, found, 3, E3_UINT8))
        add_route(columns, &reader->file->colors, E3_UINT8, found, 3);
    else
        add_route(columns, &reader->color_levels, E3_FLOAT32, found, 3);
    columns->route_count -= !e3_wants_colors(reader); /* and yet they are no plain properties */
}

static e3sym_status route_attributes(e3_reader *reader, e3_column_plan *columns) {
    e3sym_file *file = reader->file;
    int found[3];
    if (find_all(columns, normal_names, 3, found) == 3)
        add_route(columns, &file->normals.values, E3_FLOAT32, found, 3);
    if (find_all(columns, e3_texture_names, 2, found) == 2)
        add_route(columns, &file->texture_coordinates.values, E3_FLOAT32, found, 2);
    /* Routes point into this list, so it must not move. */
    if (!e3_list_reserve(&file->properties, (size_t)columns->count, sizeof(e3_property_list)))
        return e3_no_memory(reader->source);
    for (int i = 0; i < columns->count; i++) {
        const e3_column *column = &columns->columns[i];
        if (column->is_used || !column->name)
            continue;
        const char *name = e3_copy_text(&file->arena, e3_text_of(column->name));
        e3_property_list *property = name ? E3_GROW(&file->properties, e3_property_list, 1) : NULL;
        if (!property)
            return e3_no_memory(reader->source);
        *property = (e3_property_list){.name = name, .type = column->type};
        add_route(columns, &property->values, E3_FLOAT64, &i, 1);
    }
    return E3SYM_OK;
}

e3sym_status e3_columns_plan(e3_reader *reader, e3_column_plan *columns, size_t expected) {
    e3sym_file *file = reader->file;
    const char *labels = reader->options.labels ? reader->options.labels : columns->labels;
    columns->routes = E3_NEW(&reader->scratch, e3_route, columns->count + NAMED_ROUTES);
    if (!columns->routes)
        return e3_no_memory(reader->source);
    E3_TRY(route_points(reader, columns));
    E3_TRY(route_asked(reader, columns, reader->options.weights, &file->weights, E3_FLOAT32));
    E3_TRY(route_asked(reader, columns, labels, &file->labels, E3_INT32));
    route_colors(reader, columns);
    if (e3_wants_attributes(reader))
        E3_TRY(route_attributes(reader, columns));
    for (const e3_route *route = columns->routes; route < columns->routes + columns->route_count;
         route++)
        if (!e3_list_reserve(route->list, expected * (size_t)route->width,
                             e3_type_size(route->type)))
            return e3_no_memory(reader->source);
    return E3SYM_OK;
}

/* `type` is a route's. False if the value does not fit it. */
static inline bool put(void *list, size_t index, e3_type type, double value) {
    if (type == E3_FLOAT64)
        ((double *)list)[index] = value;
    else if (type == E3_FLOAT32)
        ((float *)list)[index] = (float)value;
    else if (type == E3_UINT8 && value >= 0 && value <= UINT8_MAX)
        ((uint8_t *)list)[index] = (uint8_t)value;
    else if (type == E3_INT32 && value >= INT32_MIN && value <= INT32_MAX &&
             value == (int32_t)value)
        ((int32_t *)list)[index] = (int32_t)value;
    else
        return false;
    return true;
}

static e3sym_status misfit(e3_reader *reader, const e3_route *route, double value) {
    return e3_damaged(reader->source, "%g is not %s", value,
                      route->type == E3_UINT8 ? "a colour from 0 to 255"
                                              : "a whole number, as a label must be");
}

e3sym_status e3_columns_add_row(e3_reader *reader, const e3_column_plan *columns,
                                const double *row) {
    for (const e3_route *route = columns->routes; route < columns->routes + columns->route_count;
         route++) {
        void *to = e3_list_grow(route->list, (size_t)route->width, e3_type_size(route->type));
        if (!to)
            return e3_no_memory(reader->source);
        for (int i = 0; i < route->width; i++)
            if (!put(to, (size_t)i, route->type, row[route->columns[i]]))
                return misfit(reader, route, row[route->columns[i]]);
    }
    return E3SYM_OK;
}

static inline void copy_strided(char *to, size_t to_stride, const char *from, size_t from_stride,
                                size_t count, size_t size) {
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * to_stride, from + i * from_stride, size);
}

static e3sym_status copy_column(e3_reader *reader, const e3_route *route, char *to,
                                const e3_column *column, bool big_endian, const char *records,
                                size_t count) {
    const char *from = records + column->offset;
    size_t size = e3_type_size(route->type), width = (size_t)route->width;
    if (column->type != route->type || big_endian) {
        for (size_t i = 0; i < count; i++) {
            double value = e3_value_at(from + i * column->stride, column->type, big_endian);
            if (!put(to, i * width, route->type, value))
                return misfit(reader, route, value);
        }
    } else if (size == sizeof(double)) { /* a constant size makes each copy one instruction */
        copy_strided(to, width * size, from, column->stride, count, sizeof(double));
    } else if (size == sizeof(float)) {
        copy_strided(to, width * size, from, column->stride, count, sizeof(float));
    } else {
        copy_strided(to, width * size, from, column->stride, count, 1);
    }
    return E3SYM_OK;
}

e3sym_status e3_columns_add_records(e3_reader *reader, const e3_column_plan *columns,
                                    const char *records, size_t count) {
    for (const e3_route *route = columns->routes; route < columns->routes + columns->route_count;
         route++) {
        size_t size = e3_type_size(route->type), values = count * (size_t)route->width;
        char *to = e3_list_grow(route->list, values, size);
        if (!to)
            return e3_no_memory(reader->source);
        if (columns->is_bare && route == columns->routes)
            memcpy(to, records, values * size);
        else
            for (int i = 0; i < route->width; i++)
                E3_TRY(copy_column(reader, route, to + (size_t)i * size,
                                   &columns->columns[route->columns[i]], columns->is_big_endian,
                                   records, count));
    }
    return E3SYM_OK;
}

e3sym_status e3_columns_read(e3_reader *reader, const e3_column_plan *columns, size_t size,
                             size_t count) {
    for (size_t done = 0, taken; done < count; done += taken) {
        const char *records;
        taken = e3_source_take_records(reader->source, size, count - done, &records);
        if (!taken)
            return e3_cut_short(reader->source, count, "points");
        E3_TRY(e3_columns_add_records(reader, columns, records, taken));
    }
    return E3SYM_OK;
}
