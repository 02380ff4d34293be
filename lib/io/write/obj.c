/* Wavefront OBJ, with colours after each vertex's coordinates. An edit of an OBJ file has its other
 * lines where they were: comments, groups, materials, lines and curves. */
#include "io/linked.h"
#include "io/write/writer.h"

typedef struct {
    e3_writer *writer;
    const e3_output *output;
    const e3_statement *statements;
    size_t statement_count;
    size_t statement, point; /* the next of each */
    bool has_tails, has_colors;
    e3_arena arena;
} obj;

static void put_vertices(obj *out, size_t end) {
    const e3_output *output = out->output;
    for (; out->point < end && out->point < output->shape.point_count; out->point++) {
        e3_print_point(out->writer, "v ", " ", out->point, 3);
        size_t origin = out->has_tails ? e3_output_origin(output, out->point) : E3_NO_INDEX;
        if (origin != E3_NO_INDEX) {
            const char *tail = e3_point_tail(output->source, origin);
            e3_put_string(out->writer, tail);
        }
        for (int i = 0; origin == E3_NO_INDEX && out->has_colors && i < 3; i++)
            e3_print(out->writer, " %.4g",
                     e3_output_color(output, out->point)[i] / (double)UINT8_MAX);
        e3_put(out->writer, "\n", 1);
    }
}

/* Without faces to index them, values go with the points in order. */
static void put_attribute(e3_writer *writer, const e3_output_attribute *attribute,
                          const char *keyword, void (*print)(e3_writer *, const char *, size_t)) {
    bool by_point = !writer->output->face_count && attribute->by_point;
    size_t count = by_point ? writer->output->shape.point_count : attribute->held.count;
    for (size_t i = 0; i < count; i++) {
        e3_put_string(writer, keyword);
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
        e3_print_index(writer, " ", (size_t)face->points[corner] + 1);
        if (texture != E3_NO_INDEX)
            e3_print_index(writer, "/", (size_t)texture + 1);
        if (normal != E3_NO_INDEX)
            e3_print_index(writer, texture == E3_NO_INDEX ? "//" : "/", (size_t)normal + 1);
    }
    e3_put(writer, "\n", 1);
}

/* The line has one name with blanks in it, or several names. False if memory runs out. */
static bool put_libraries(obj *out, e3_text names) {
    const char *from = out->output->source->path;
    e3_put_string(out->writer, "mtllib");
    for (bool is_whole = true; e3_skip_blanks(&names); is_whole = false) {
        e3_text rest = names;
        const char *name = e3_copy_text(&out->arena, is_whole ? names : e3_take_word(&rest));
        const char *moved = name ? e3_relinked(&out->arena, from, out->output->path, name) : NULL;
        if (!moved)
            return false;
        if (is_whole && moved == name)
            continue;
        e3_print(out->writer, "%c%s", is_whole ? ' ' : names.at[-1], moved);
        names.at += strlen(name);
    }
    e3_put(out->writer, "\n", 1);
    return true;
}

/* Lines and curves number their vertices from the first, or back from the latest. */
static bool put_statements(obj *out, size_t end) {
    const e3_output *output = out->output;
    for (; out->statement < end; out->statement++) {
        const e3_statement *statement = &out->statements[out->statement];
        e3_text rest = e3_text_of(statement->text);
        put_vertices(out, statement->point);
        if (e3_is(e3_take_word(&rest), "mtllib")) {
            if (!put_libraries(out, rest))
                return false;
        } else if ((statement->feature & (E3_LINES | E3_ELEMENTS)) &&
                   (!output->has_sources_points ||
                    (out->point != statement->point && strchr(statement->text, '-')))) {
            out->writer->lost |= statement->feature;
        } else {
            e3_print(out->writer, "%s\n", statement->text);
        }
    }
    return true;
}

static bool put_contents(obj *out) {
    const e3_output *output = out->output;
    const e3_grouped_face *faces = e3_output_group_faces(output, out->statement_count, &out->arena);
    if (!faces)
        return false;
    for (size_t i = 0; i <= output->face_count; i++) {
        size_t before = i < output->face_count ? faces[i].statements : out->statement_count;
        if (!put_statements(out, before))
            return false;
        put_vertices(out, output->has_sources_faces && before < out->statement_count
                              ? out->statements[before].point
                              : SIZE_MAX);
        if (!i) {
            put_attribute(out->writer, &output->texture_coordinates, "vt", e3_print_texture);
            put_attribute(out->writer, &output->normals, "vn", e3_print_normal);
        }
        if (i < output->face_count) {
            e3_face face = e3_output_face(output, faces[i].number, faces[i].first);
            put_face(out->writer, &face);
        }
    }
    return true;
}

e3sym_status e3_write_obj(e3_writer *writer) {
    const e3_output *output = writer->output;
    obj out = {
        .writer = writer, .output = output, .has_colors = e3_take_feature(writer, E3_COLORS)};
    if (e3_output_is_from(output, "OBJ")) {
        out.statements = output->source->statements.items;
        out.statement_count = output->source->statements.count;
        out.has_tails = output->source->tails.count && output->has_sources_colors;
        writer->written |= E3_MATERIALS | E3_GROUPS | E3_COMMENTS | E3_LINES | E3_ELEMENTS;
        writer->kept |= out.has_tails ? E3_PROPERTIES & ~output->at_hand : 0;
    }
    writer->written |=
        E3_FACES | E3_POLYGONS | E3_VERTEX_ORDER | E3_NORMALS | E3_TEXTURE_COORDINATES;
    bool done = put_contents(&out);
    e3_arena_free(&out.arena);
    return done ? E3SYM_OK : e3_out_of_memory(writer->error);
}
