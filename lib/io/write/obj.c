/* Wavefront OBJ, with colours after each vertex's coordinates. */
#include "io/write/writer.h"

static void put_vertices(e3_writer *writer) {
    const e3_output *output = writer->output;
    bool has_colors = e3_take_feature(writer, E3_COLORS);
    for (size_t point = 0; point < output->shape.point_count; point++) {
        e3_print_point(writer, "v ", " ", point, 3);
        for (int i = 0; has_colors && i < 3; i++)
            e3_print(writer, " %.4g", e3_output_color(output, point)[i] / (double)UINT8_MAX);
        e3_put(writer, "\n", 1);
    }
}

/* Without faces to index them, values go with the points in order. */
static void put_attribute(e3_writer *writer, const e3_output_attribute *attribute,
                          const char *keyword, void (*print)(e3_writer *, const char *, size_t)) {
    bool by_point = !writer->output->face_count && attribute->by_point;
    size_t count = by_point ? writer->output->shape.point_count : attribute->held.count;
    for (size_t i = 0; i < count; i++) {
        e3_put(writer, keyword, strlen(keyword));
        print(writer, " ", by_point ? attribute->by_point[i] : i);
        e3_put(writer, "\n", 1);
    }
}

static void put_face(e3_writer *writer, const e3_face *face) {
    const e3_output *output = writer->output;
    e3_put(writer, "f", 1);
    for (size_t i = 0; i < face->size; i++) {
        size_t corner = e3_output_corner(output, face->size, i);
        uint32_t texture = e3_output_index(&output->texture_coordinates, face, corner);
        uint32_t normal = e3_output_index(&output->normals, face, corner);
        e3_print(writer, " %u", face->points[corner] + 1);
        if (texture != E3_NO_INDEX)
            e3_print(writer, "/%u", texture + 1);
        if (normal != E3_NO_INDEX)
            e3_print(writer, "%s%u", texture == E3_NO_INDEX ? "//" : "/", normal + 1);
    }
    e3_put(writer, "\n", 1);
}

e3sym_status e3_write_obj(e3_writer *writer) {
    const e3_output *output = writer->output;
    size_t count, next = 0;
    const e3_statement *statements = e3_take_statements(writer, "OBJ", &count);
    writer->written |=
        E3_FACES | E3_POLYGONS | E3_VERTEX_ORDER | E3_NORMALS | E3_TEXTURE_COORDINATES;
    put_vertices(writer);
    put_attribute(writer, &output->texture_coordinates, "vt", e3_print_texture);
    put_attribute(writer, &output->normals, "vn", e3_print_normal);
    for (e3_face face = {0}; e3_output_next_face(output, &face);) {
        for (; next < count && statements[next].face < face.next; next++)
            e3_print(writer, "%s\n", statements[next].text);
        put_face(writer, &face);
    }
    return E3SYM_OK;
}
