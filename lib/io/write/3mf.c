/* 3MF: one object, with the colours of its points or faces as the materials extension has them. */
#include "io/write/writer.h"
#include "io/zip.h"

#include <stdlib.h>

#define XML_START "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
#define PACKAGING "http://schemas.openxmlformats.org/package/2006/"
#define SCHEMAS "http://schemas.microsoft.com/3dmanufacturing/"

static const char content_types[] =
    XML_START "<Types xmlns=\"" PACKAGING "content-types\">\n"
              "<Default Extension=\"rels\" "
              "ContentType=\"application/vnd.openxmlformats-package.relationships+xml\"/>\n"
              "<Default Extension=\"model\" "
              "ContentType=\"application/vnd.ms-package.3dmanufacturing-3dmodel+xml\"/>\n"
              "</Types>\n";
static const char relationships[] =
    XML_START "<Relationships xmlns=\"" PACKAGING "relationships\">\n"
              "<Relationship Id=\"model\" Target=\"/3D/3dmodel.model\" "
              "Type=\"" SCHEMAS "2013/01/3dmodel\"/>\n"
              "</Relationships>\n";

static bool is_finite(const double *place) {
    return isfinite(place[0]) && isfinite(place[1]) && isfinite(place[2]);
}

static void put_color(e3_writer *writer, const uint8_t *rgb) {
    e3_print(writer, "<m:color color=\"#%02X%02X%02X\"/>\n", rgb[0], rgb[1], rgb[2]);
}

/* There is no way to write a point that is not finite. It keeps its number, and loses its faces. */
static bool put_vertices(e3_writer *writer) {
    static const char *const before[] = {"<vertex x=\"", "\" y=\"", "\" z=\""};
    bool are_finite = true;
    for (size_t point = 0; point < writer->output->shape.point_count; point++) {
        double place[E3SYM_MAX_DIMENSIONS];
        e3_output_point(writer->output, point, place);
        are_finite &= is_finite(place);
        for (int axis = 0; axis < 3; axis++)
            e3_print_number(writer, before[axis], is_finite(place) ? place[axis] : 0,
                            writer->output->is_single);
        e3_put(writer, "\"/>\n", 4);
    }
    return are_finite;
}

/* The specification forbids a triangle with two corners at one vertex. */
static bool is_allowed(const e3_output *output, const uint32_t *corners, bool are_finite) {
    bool allowed = true;
    for (int i = 0; i < 3; i++) {
        double place[E3SYM_MAX_DIMENSIONS] = {0};
        if (!are_finite)
            e3_output_point(output, corners[i], place);
        allowed &= corners[i] != corners[(i + 1) % 3] && is_finite(place);
    }
    return allowed;
}

static void put_triangles(e3_writer *writer, bool by_point, bool by_face, bool are_finite) {
    static const char *const vertices[] = {"<triangle v1=\"", "\" v2=\"", "\" v3=\""},
                             *const colors[] = {"\" pid=\"2\" p1=\"", "\" p2=\"", "\" p3=\""};
    const e3_output *output = writer->output;
    const uint32_t *corners = output->shape.triangles;
    for (e3_face face = {0}; e3_output_next_face(output, &face);)
        for (size_t left = face.size - 2; left; left--, corners += 3) {
            if (!is_allowed(output, corners, are_finite)) {
                writer->lost |= E3_OTHER_DATA;
                continue;
            }
            for (size_t i = 0; i < 3; i++)
                e3_print_index(writer, vertices[i], corners[e3_output_corner(output, 3, i)]);
            for (size_t i = 0; i < (by_point ? 3 : by_face); i++)
                e3_print_index(writer, colors[i],
                               by_point ? corners[e3_output_corner(output, 3, i)] : face.next - 1);
            e3_put(writer, "\"/>\n", 4);
        }
}

static e3sym_status put_model(e3_writer *writer) {
    const e3_output *output = writer->output;
    bool by_point = e3_take_feature(writer, E3_COLORS);
    bool by_face = !by_point && e3_take_feature(writer, E3_FACE_COLORS);
    writer->written |= E3_FACES | E3_VERTEX_ORDER;
    e3_print(writer,
             XML_START "<model unit=\"%s\" xmlns=\"" SCHEMAS "core/2015/02\" xmlns:m=\"" SCHEMAS
                       "material/2015/02\">\n<resources>\n",
             output->source && output->source->unit ? output->source->unit : "millimeter");
    if (by_point || by_face) {
        e3_print(writer, "<m:colorgroup id=\"2\">\n");
        for (size_t point = 0; by_point && point < output->shape.point_count; point++)
            put_color(writer, e3_output_color(output, point));
        for (e3_face face = {0}; by_face && e3_output_next_face(output, &face);)
            put_color(writer, face.color);
        e3_print(writer, "</m:colorgroup>\n");
    }
    e3_print(writer, "<object id=\"1\" type=\"model\"%s>\n<mesh>\n<vertices>\n",
             by_point || by_face ? " pid=\"2\" pindex=\"0\"" : "");
    bool are_finite = put_vertices(writer);
    e3_print(writer, "</vertices>\n<triangles>\n");
    put_triangles(writer, by_point, by_face, are_finite);
    e3_print(writer, "</triangles>\n</mesh>\n</object>\n</resources>\n"
                     "<build>\n<item objectid=\"1\"/>\n</build>\n</model>\n");
    return E3SYM_OK;
}

e3sym_status e3_write_3mf(e3_writer *writer) {
    e3_memory_stream model;
    E3_TRY(e3_write_to_memory(put_model, writer, &model));
    const e3_zip_part parts[] = {{"[Content_Types].xml", e3_text_of(content_types)},
                                 {"_rels/.rels", e3_text_of(relationships)},
                                 {"3D/3dmodel.model", {model.text, model.text + model.length}}};
    e3sym_status status =
        e3_zip_write(writer->stream, parts, sizeof parts / sizeof *parts, writer->error);
    free(model.text);
    return status;
}
