/* STL: binary, or text where float32 would move the points, as it would survey coordinates. */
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
    e3_put(writer, title, sizeof title);
    e3_put(writer, &count, sizeof count);
    for (size_t triangle = 0; triangle < count; triangle++) {
        facet made = facet_of(writer->output, triangle);
        const vec3f record[] = {made.normal, vec3_narrow(made.places[0]),
                                vec3_narrow(made.places[1]), vec3_narrow(made.places[2])};
        e3_put(writer, record, sizeof record);
        e3_put(writer, &(uint16_t){0}, sizeof(uint16_t));
    }
}

static void put_text(e3_writer *writer) {
    e3_print(writer, "solid e3sym\n");
    for (size_t triangle = 0; triangle < writer->output->shape.triangle_count; triangle++) {
        facet made = facet_of(writer->output, triangle);
        e3_print(writer, "facet normal %g %g %g\n outer loop", made.normal.x, made.normal.y,
                 made.normal.z);
        for (int i = 0; i < 3; i++)
            e3_print_point(writer, "\n  vertex ", " ", made.points[i], 3);
        e3_print(writer, "\n endloop\nendfacet\n");
    }
    e3_print(writer, "endsolid e3sym\n");
}

e3sym_status e3_write_stl(e3_writer *writer) {
    writer->written |= E3_FACES;
    if (writer->output->fits_single)
        put_binary(writer);
    else
        put_text(writer);
    return E3SYM_OK;
}
