/* Reading a prepared output, a point or a face at a time. */
#include "io/write/output.h"

#include "shape/shape.h"

static const uint8_t grey[3] = {E3_GREY, E3_GREY, E3_GREY};

void e3_output_point(const e3_output *output, size_t point, double *coordinates) {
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

/* E3_NO_INDEX for a new point. */
static size_t origin_of(const e3_output *output, size_t point) {
    size_t origin = output->origins ? output->origins[point] : point;
    return origin < output->source->shape.point_count ? origin : E3_NO_INDEX;
}

const uint8_t *e3_output_color(const e3_output *output, size_t point) {
    if (output->shape.colors)
        return output->shape.colors + 3 * point;
    size_t origin = origin_of(output, point);
    return origin == E3_NO_INDEX ? grey : output->source->shape.colors + 3 * origin;
}

vec3f e3_output_normal(const e3_output *output, size_t index) {
    if (index == E3_NO_INDEX)
        return (vec3f){0};
    const float *given = output->normals.held.values + 3 * index;
    float turned[3] = {given[0], given[1], given[2]};
    int dimensions = output->shape.dimensions;
    for (int axis = 0; output->transform && axis < e3_min_int(dimensions, 3); axis++) {
        const double *row = output->transform + axis * (dimensions + 1);
        turned[axis] = (float)(row[0] * given[0] + row[1] * given[1] +
                               (dimensions > 2 ? row[2] * given[2] : 0));
    }
    return (vec3f){turned[0], turned[1], turned[2]};
}

const float *e3_output_texture(const e3_output *output, size_t index) {
    static const float none[2] = {0};
    return index == E3_NO_INDEX ? none : output->texture_coordinates.held.values + 2 * index;
}

double e3_output_value(const e3_output *output, const e3_output_property *property, size_t point) {
    point = property->is_sources ? origin_of(output, point) : point;
    if (point == E3_NO_INDEX)
        return property->type >= E3_FLOAT32 ? NAN : 0;
    return e3_value_at(property->values + point * e3_type_size(property->held_as),
                       property->held_as, false);
}

const char *e3_output_label_name(const e3_output *output, size_t point) {
    if (!output->labels || !output->source)
        return NULL;
    double label = e3_output_value(output, output->labels, point);
    return label >= 0 && label < (double)output->source->info.label_count
               ? output->source->info.label_names[(size_t)label]
               : NULL;
}

bool e3_output_next_face(const e3_output *output, e3_face *face) {
    size_t number = face->next++;
    if (number >= output->face_count)
        return false;
    face->first += face->size;
    face->is_kept = number < output->kept_faces;
    face->size = 3;
    face->color = grey;
    if (!face->is_kept) {
        face->points = output->shape.triangles +
                       3 * (output->shape.triangle_count - (output->face_count - number));
        return true;
    }
    const e3sym_file_info *info = &output->source->info;
    face->size = info->face_sizes ? info->face_sizes[number] : 3;
    face->points = info->face_corners + face->first;
    face->color = info->face_colors ? info->face_colors + 3 * number : grey;
    return true;
}

uint32_t e3_output_index(const e3_output_attribute *attribute, const e3_face *face, size_t corner) {
    if (attribute->held.indices)
        return face->is_kept ? attribute->held.indices[face->first + corner] : E3_NO_INDEX;
    return attribute->by_point ? attribute->by_point[face->points[corner]] : E3_NO_INDEX;
}
