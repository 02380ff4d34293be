/* The Point Cloud Library's PCD, version 0.7, in binary. */
#include "io/original.h"

enum {
    OWN_FIELDS = 9
};

typedef struct {
    const char *name;
    e3_type type;
} field;

static void put_header(e3_writer *writer, const field *own, size_t own_count) {
    const e3_output *output = writer->output;
    static const char *const keywords[] = {"FIELDS", "SIZE", "TYPE", "COUNT"};
    e3_print(writer, "# .PCD v0.7 - Point Cloud Data file format\nVERSION 0.7");
    for (int line = 0; line < 4; line++) {
        e3_print(writer, "\n%s", keywords[line]);
        for (size_t i = 0; i < own_count + output->property_count; i++) {
            field at = i < own_count ? own[i]
                                     : (field){output->properties[i - own_count].name,
                                               output->properties[i - own_count].type};
            if (line == 0)
                e3_print(writer, " %s", at.name);
            else if (line == 2)
                e3_print(writer, " %c", "IUIUIUIUFF"[at.type]);
            else
                e3_print(writer, " %zu", line == 1 ? e3_type_size(at.type) : 1);
        }
    }
    size_t rows = output->source && output->source->grid_rows ? output->source->grid_rows : 1;
    if (rows > 1 && !e3_only_moves(output)) {
        rows = 1;
        writer->lost |= E3_OTHER_DATA;
    }
    e3_print(writer, "\nWIDTH %zu\nHEIGHT %zu\nVIEWPOINT", output->shape.point_count / rows, rows);
    const double *sensor = output->source ? output->source->info.sensor : NULL;
    e3_isometry motion = e3_output_motion(output, E3_NO_INDEX);
    for (int axis = 0; axis < 3; axis++)
        e3_print_number(writer, " ",
                        sensor ? e3_moved_component(&motion, E3_PLACE,
                                                    (vec3){sensor[0], sensor[1], sensor[2]}, axis)
                               : 0,
                        false);
    writer->kept |= E3_SENSOR;
    e3_print(writer, " 1 0 0 0\nPOINTS %zu\nDATA binary\n", output->shape.point_count);
}

/* PCL's point types are float32, so doubles are written only where that would move a point. */
e3sym_status e3_write_pcd(e3_writer *writer) {
    const e3_output *output = writer->output;
    e3_type scalar = output->fits_single ? E3_FLOAT32 : E3_FLOAT64;
    field own[OWN_FIELDS] = {{"x", scalar}, {"y", scalar}, {"z", scalar}};
    size_t count = 3;
    bool has_colors = e3_take_feature(writer, E3_COLORS);
    bool has_normals = e3_take_by_point(writer, &output->normals, E3_NORMALS);
    if (has_colors)
        own[count++] = (field){"rgb", E3_FLOAT32};
    for (int axis = 0; has_normals && axis < 3; axis++)
        own[count++] =
            (field){(const char *[]){"normal_x", "normal_y", "normal_z"}[axis], E3_FLOAT32};
    writer->written |= E3_VERTEX_ORDER | E3_LABELS | E3_WEIGHTS | E3_PROPERTIES;
    put_header(writer, own, count);
    for (size_t point = 0; point < output->shape.point_count; point++) {
        double place[E3SYM_MAX_DIMENSIONS];
        e3_output_point(output, point, place);
        for (int axis = 0; axis < 3; axis++)
            e3_put_value(writer, place[axis], scalar);
        if (has_colors) {
            const uint8_t *rgb = e3_output_color(output, point);
            e3_put(writer, (uint8_t[]){rgb[2], rgb[1], rgb[0], 0}, sizeof(uint32_t));
        }
        if (has_normals) {
            vec3f normal = e3_output_normal(output, output->normals.by_point[point]);
            e3_put(writer, &normal, sizeof normal);
        }
        for (size_t i = 0; i < output->property_count; i++)
            e3_put_value(writer, e3_output_value(output, &output->properties[i], point),
                         output->properties[i].type);
    }
    return E3SYM_OK;
}
