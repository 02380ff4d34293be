/* STL: binary, or text where float32 would move the points, as it would survey coordinates.
 * An edit of an STL file keeps its title and colours, or the names of its solids. */
#include "io/write/writer.h"

enum {
    TITLE_SIZE = 80
};

typedef struct {
    uint32_t points[3];
    vec3 places[3];
    vec3f normal;
} facet;

static facet facet_of(const e3_output *output, size_t triangle) {
    facet made;
    for (size_t i = 0; i < 3; i++) {
        double place[3];
        made.points[i] = output->shape.triangles[3 * triangle + e3_output_corner(output, 3, i)];
        e3_output_point(output, made.points[i], place);
        made.places[i] = (vec3){place[0], place[1], place[2]};
    }
    const vec3 *at = made.places;
    made.normal =
        vec3_narrow(vec3_unit(vec3_cross(vec3_sub(at[1], at[0]), vec3_sub(at[2], at[0]))));
    return made;
}

static void put_binary(e3_writer *writer) {
    static const char title[TITLE_SIZE] = "e3sym";
    uint32_t count = (uint32_t)writer->output->shape.triangle_count;
    const e3_output *output = writer->output;
    bool is_edit = e3_output_is_from(output, "STL") && output->source->title;
    const e3_list *words =
        is_edit && output->knows_faces ? &output->source->face_words : &(e3_list){0};
    writer->kept |= words->count ? E3_FACE_COLORS : 0;
    e3_put(writer, is_edit ? output->source->title : title, sizeof title);
    e3_put(writer, &count, sizeof count);
    for (size_t triangle = 0; triangle < count; triangle++) {
        facet made = facet_of(writer->output, triangle);
        const vec3f record[] = {made.normal, vec3_narrow(made.places[0]),
                                vec3_narrow(made.places[1]), vec3_narrow(made.places[2])};
        e3_put(writer, record, sizeof record);
        size_t origin = words->count ? e3_output_face(output, triangle, 3 * triangle).origin : 0;
        e3_put(writer, origin < words->count ? (uint16_t *)words->items + origin : &(uint16_t){0},
               sizeof(uint16_t));
    }
}

/* Each of the statements is the name of a solid. */
static e3sym_status put_text(e3_writer *writer, size_t statement_count) {
    const e3_output *output = writer->output;
    const e3_statement *solids = statement_count ? output->source->statements.items : NULL;
    e3_arena arena = {0};
    const e3_grouped_face *faces =
        solids ? e3_output_group_faces(output, statement_count, &arena) : NULL;
    size_t count = solids && !faces ? 0 : output->shape.triangle_count;
    for (size_t i = 0; i < count; i++) {
        size_t solid = faces ? faces[i].statements : 0;
        const char *name = solid ? solids[solid - 1].text : "e3sym";
        if (!i || (faces && faces[i - 1].statements != solid))
            e3_print(writer, "solid %s\n", name);
        facet made = facet_of(output, faces ? faces[i].number : i);
        e3_print_number(writer, "facet normal ", made.normal.x, true);
        e3_print_number(writer, " ", made.normal.y, true);
        e3_print_number(writer, " ", made.normal.z, true);
        for (int corner = 0; corner < 3; corner++)
            e3_print_point(writer, corner ? "\n  vertex " : "\n outer loop\n  vertex ", " ",
                           made.points[corner], 3);
        e3_print(writer, "\n endloop\nendfacet\n");
        if (i + 1 == count || (faces && faces[i + 1].statements != solid))
            e3_print(writer, "endsolid %s\n", name);
    }
    e3_arena_free(&arena);
    return count ? E3SYM_OK : e3_out_of_memory(writer->error);
}

e3sym_status e3_write_stl(e3_writer *writer) {
    const e3_output *output = writer->output;
    size_t solids =
        e3_output_is_from(output, "STL") && output->face_count == output->shape.triangle_count
            ? output->source->statements.count
            : 0;
    writer->written |= E3_FACES | (solids ? E3_GROUPS : 0);
    if (solids || !output->fits_single)
        return put_text(writer, solids);
    put_binary(writer);
    return E3SYM_OK;
}
