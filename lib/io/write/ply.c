/* Binary little-endian PLY, with the property names that MeshLab and Blender read. */
#include "io/write/writer.h"

typedef struct {
    bool normals, point_texture, colors, corner_texture, face_colors;
    e3_type length_type; /* of the faces' lists */
} ply_contents;

static const char *const type_names[E3_TYPE_COUNT] = {
    "char", "uchar", "short", "ushort", "int", "uint", [E3_FLOAT32] = "float", "double"};
static const char color_properties[] =
    "property uchar red\nproperty uchar green\nproperty uchar blue\n";

static ply_contents choose_contents(e3_writer *writer) {
    const e3_output *output = writer->output;
    ply_contents has = {.normals = e3_take_by_point(writer, &output->normals, E3_NORMALS),
                        .point_texture = e3_take_by_point(writer, &output->texture_coordinates,
                                                          E3_TEXTURE_COORDINATES),
                        .colors = e3_take_feature(writer, E3_COLORS),
                        .face_colors = e3_take_feature(writer, E3_FACE_COLORS),
                        .length_type = E3_UINT8};
    has.corner_texture = !has.point_texture && e3_take_feature(writer, E3_TEXTURE_COORDINATES);
    writer->written |=
        E3_FACES | E3_POLYGONS | E3_VERTEX_ORDER | E3_LABELS | E3_WEIGHTS | E3_PROPERTIES;
    for (e3_face face = {0}; e3_output_next_face(output, &face);)
        if (face.size * (has.corner_texture ? 2 : 1) > UINT8_MAX)
            has.length_type = E3_INT32;
    return has;
}

static void put_header(e3_writer *writer, const ply_contents *has) {
    const e3_output *output = writer->output;
    size_t count;
    const e3_statement *statements = e3_take_statements(writer, "PLY", &count);
    e3_print(writer, "ply\nformat binary_little_endian 1.0\n");
    for (size_t i = 0; i < count; i++)
        e3_print(writer, "%s\n", statements[i].text);
    e3_print(writer, "element vertex %zu\n", output->shape.point_count);
    for (const char *axis = "xyz"; *axis; axis++)
        e3_print(writer, "property %s %c\n", output->is_single ? "float" : "double", *axis);
    e3_print(writer, "%s%s%s",
             has->normals ? "property float nx\nproperty float ny\nproperty float nz\n" : "",
             has->point_texture ? "property float s\nproperty float t\n" : "",
             has->colors ? color_properties : "");
    for (size_t i = 0; i < output->property_count; i++)
        e3_print(writer, "property %s %s\n", type_names[output->properties[i].type],
                 output->properties[i].name);
    if (output->face_count)
        e3_print(writer, "element face %zu\nproperty list %s int vertex_indices\n",
                 output->face_count, type_names[has->length_type]);
    if (has->corner_texture)
        e3_print(writer, "property list %s float texcoord\n", type_names[has->length_type]);
    e3_print(writer, "%send_header\n", has->face_colors ? color_properties : "");
}

static void put_vertex(e3_writer *writer, const ply_contents *has, size_t point) {
    const e3_output *output = writer->output;
    double place[3];
    e3_output_point(output, point, place);
    for (int axis = 0; axis < 3; axis++)
        e3_put_value(writer, place[axis], output->is_single ? E3_FLOAT32 : E3_FLOAT64);
    if (has->normals) {
        vec3f normal = e3_output_normal(output, output->normals.by_point[point]);
        e3_put(writer, &normal, sizeof normal);
    }
    if (has->point_texture)
        e3_put(writer, e3_output_texture(output, output->texture_coordinates.by_point[point]),
               2 * sizeof(float));
    if (has->colors)
        e3_put(writer, e3_output_color(output, point), 3);
    for (size_t i = 0; i < output->property_count; i++)
        e3_put_value(writer, e3_output_value(output, &output->properties[i], point),
                     output->properties[i].type);
}

static void put_face(e3_writer *writer, const ply_contents *has, const e3_face *face) {
    const e3_output *output = writer->output;
    e3_put_value(writer, (double)face->size, has->length_type);
    for (size_t i = 0; i < face->size; i++)
        e3_put(writer, &face->points[e3_output_corner(output, face->size, i)], sizeof(uint32_t));
    if (has->corner_texture)
        e3_put_value(writer, 2.0 * (double)face->size, has->length_type);
    for (size_t i = 0; has->corner_texture && i < face->size; i++) {
        uint32_t index = e3_output_index(&output->texture_coordinates, face,
                                         e3_output_corner(output, face->size, i));
        e3_put(writer, e3_output_texture(output, index), 2 * sizeof(float));
    }
    if (has->face_colors)
        e3_put(writer, face->color, 3);
}

e3sym_status e3_write_ply(e3_writer *writer) {
    ply_contents has = choose_contents(writer);
    put_header(writer, &has);
    for (size_t point = 0; point < writer->output->shape.point_count; point++)
        put_vertex(writer, &has, point);
    for (e3_face face = {0}; e3_output_next_face(writer->output, &face);)
        put_face(writer, &has, &face);
    return E3SYM_OK;
}
