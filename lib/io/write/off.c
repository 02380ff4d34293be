/* Geomview's OFF, as text. */
#include "io/write/writer.h"

static void put_color(e3_writer *writer, const uint8_t *rgb) {
    e3_print(writer, " %d %d %d %d", rgb[0], rgb[1], rgb[2], UINT8_MAX);
}

e3sym_status e3_write_off(e3_writer *writer) {
    const e3_output *output = writer->output;
    bool has_texture =
        e3_take_by_point(writer, &output->texture_coordinates, E3_TEXTURE_COORDINATES);
    bool has_normals = e3_take_by_point(writer, &output->normals, E3_NORMALS);
    bool has_colors = e3_take_feature(writer, E3_COLORS);
    bool has_face_colors = e3_take_feature(writer, E3_FACE_COLORS);
    writer->written |= E3_FACES | E3_POLYGONS | E3_VERTEX_ORDER;
    e3_print(writer, "%s%s%sOFF\n%zu %zu 0\n", has_texture ? "ST" : "", has_colors ? "C" : "",
             has_normals ? "N" : "", output->shape.point_count, output->face_count);
    for (size_t point = 0; point < output->shape.point_count; point++) {
        e3_print_point(writer, "", " ", point, 3);
        if (has_normals)
            e3_print_normal(writer, " ", output->normals.by_point[point]);
        if (has_colors)
            put_color(writer, e3_output_color(output, point));
        if (has_texture)
            e3_print_texture(writer, " ", output->texture_coordinates.by_point[point]);
        e3_put(writer, "\n", 1);
    }
    for (e3_face face = {0}; e3_output_next_face(output, &face);) {
        e3_print(writer, "%zu", face.size);
        for (size_t i = 0; i < face.size; i++)
            e3_print(writer, " %u", face.points[e3_output_corner(output, face.size, i)]);
        if (has_face_colors)
            put_color(writer, face.color);
        e3_put(writer, "\n", 1);
    }
    return E3SYM_OK;
}
