/* Reading a prepared output, a point or a face at a time. */
#include "io/write/output.h"

#include "base/affine.h"
#include "base/matrix.h"
#include "shape/shape.h"

static const uint8_t grey[3] = {E3_GREY, E3_GREY, E3_GREY};

void e3_output_any_point(const e3_output *output, size_t point, double *coordinates) {
    int dimensions = output->shape.dimensions;
    double given[E3SYM_MAX_DIMENSIONS];
    coordinates[2] = 0;
    for (int axis = 0; axis < dimensions; axis++)
        coordinates[axis] = given[axis] = e3_shape_coordinate(&output->shape, point, axis);
    for (int axis = 0; output->transform && axis < dimensions; axis++) {
        const double *row = output->transform + axis * (dimensions + 1);
        coordinates[axis] = row[dimensions];
        for (int i = 0; i < dimensions; i++)
            coordinates[axis] += row[i] * given[i];
    }
}

static e3_isometry isometry_of(const double *matrix, int dimensions) {
    return matrix && dimensions <= 3 ? e3_matrix_load(matrix, dimensions)
                                     : (e3_isometry){mat3_identity(), {0, 0, 0}};
}

e3_isometry e3_output_copy(const e3_output *output, size_t copy) {
    size_t side = (size_t)output->shape.dimensions + 1;
    return isometry_of(copy ? output->repair->matrices + copy * side * side : NULL,
                       output->shape.dimensions);
}

e3_isometry e3_output_motion(const e3_output *output, size_t point) {
    e3_isometry motion = isometry_of(output->transform, output->shape.dimensions);
    if (point == E3_NO_INDEX || !output->repair || !output->repair->copies)
        return motion;
    e3_isometry copy = e3_output_copy(output, output->repair->copies[point]);
    return e3_affine_then(&copy, &motion);
}

const uint8_t *e3_output_color(const e3_output *output, size_t point) {
    if (output->shape.colors)
        return output->shape.colors + 3 * point;
    size_t origin = e3_output_origin(output, point);
    return origin == E3_NO_INDEX ? grey : output->source->shape.colors + 3 * origin;
}

vec3f e3_output_normal(const e3_output *output, size_t index) {
    if (index == E3_NO_INDEX)
        return (vec3f){0};
    const float *given = output->normals.held.values + 3 * index;
    vec3f normal = {given[0], given[1], given[2]};
    return output->transform ? vec3_narrow(mat3_apply(e3_output_motion(output, E3_NO_INDEX).linear,
                                                      vec3_widen(normal)))
                             : normal;
}

const float *e3_output_texture(const e3_output *output, size_t index) {
    static const float none[2] = {0};
    return index == E3_NO_INDEX ? none : output->texture_coordinates.held.values + 2 * index;
}

double e3_output_value(const e3_output *output, const e3_output_property *property, size_t point) {
    size_t at = property->is_sources ? e3_output_origin(output, point) : point;
    if (at == E3_NO_INDEX)
        return property->type >= E3_FLOAT32 ? NAN : 0;
    if (property->vector.quantity == E3_SCALARS)
        return e3_value_at(property->values + at * e3_type_size(property->held_as),
                           property->held_as, false);
    double value[3] = {0};
    for (int axis = 0; axis < output->shape.dimensions; axis++)
        value[axis] = output->source->info.properties[property->vector.columns[axis]].values[at];
    e3_isometry motion = e3_output_motion(output, point);
    return e3_moved_component(&motion, property->vector.quantity,
                              (vec3){value[0], value[1], value[2]}, property->axis);
}

const char *e3_output_label_name(const e3_output *output, size_t point) {
    if (!output->labels || !output->source)
        return NULL;
    double label = e3_output_value(output, output->labels, point);
    return label >= 0 && label < (double)output->source->info.label_count
               ? output->source->info.label_names[(size_t)label]
               : NULL;
}

e3_face e3_output_face(const e3_output *output, size_t number, size_t first) {
    size_t origin = output->face_origins        ? output->face_origins[number]
                    : output->has_sources_faces ? number
                                                : E3_NO_INDEX;
    const uint8_t *colors = origin == E3_NO_INDEX ? NULL : output->source->info.face_colors;
    return (e3_face){.next = number + 1,
                     .size = output->face_sizes ? output->face_sizes[number] : 3,
                     .first = first,
                     .points = output->face_corners + first,
                     .color = colors ? colors + 3 * origin : grey,
                     .origin = origin};
}

bool e3_output_next_face(const e3_output *output, e3_face *face) {
    if (face->next >= output->face_count)
        return false;
    *face = e3_output_face(output, face->next, face->first + face->size);
    return true;
}

/* Faces of no known origin go last. */
static size_t statements_before(const e3_output *output, size_t count, size_t origin) {
    const e3_statement *statements = count ? output->source->statements.items : NULL;
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (statements[middle].face <= origin)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

e3_grouped_face *e3_output_group_faces(const e3_output *output, size_t statement_count,
                                       e3_arena *arena) {
    e3_grouped_face *faces = E3_NEW(arena, e3_grouped_face, output->face_count);
    size_t *starts = E3_ZEROED(arena, size_t, statement_count + 2);
    if (!faces || !starts)
        return NULL;
    for (e3_face face = {0}; e3_output_next_face(output, &face);)
        starts[statements_before(output, statement_count, face.origin) + 1]++;
    for (size_t i = 0; i < statement_count; i++)
        starts[i + 1] += starts[i];
    for (e3_face face = {0}; e3_output_next_face(output, &face);) {
        size_t before = statements_before(output, statement_count, face.origin);
        faces[starts[before]++] =
            (e3_grouped_face){(uint32_t)face.next - 1, (uint32_t)face.first, (uint32_t)before};
    }
    return faces;
}

uint32_t e3_output_index(const e3_output_attribute *attribute, const e3_face *face, size_t corner) {
    if (attribute->held.indices)
        return attribute->held.indices[face->first + corner];
    return attribute->by_point ? attribute->by_point[face->points[corner]] : E3_NO_INDEX;
}
