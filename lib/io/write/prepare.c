/* Decides what an edited shape can still take from its source file. */
#include "io/text.h"
#include "io/write/output.h"
#include "shape/shape.h"

/* The share of a shape's size by which rounding to float32 may move a point. */
static const double unnoticed = 1e-6;

static bool transform_mirrors(const double *m, int dimensions) {
    if (dimensions == 2)
        return m[0] * m[4] - m[1] * m[3] < 0;
    return mat3_determinant((mat3){{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}}) <
           0;
}

static e3sym_status check_transform(e3_output *output, e3sym_error *error) {
    int side = output->shape.dimensions + 1;
    for (int i = 0; i < side * side; i++)
        if (!isfinite(output->transform[i]))
            return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the transform is not finite");
    output->is_mirrored =
        output->shape.triangle_count && transform_mirrors(output->transform, side - 1);
    return E3SYM_OK;
}

static void choose_precision(e3_output *output) {
    double rounding = 0, size = 0, place[E3SYM_MAX_DIMENSIONS];
    for (int axis = 0; axis < 3; axis++) {
        output->low[axis] = INFINITY;
        output->high[axis] = -INFINITY;
    }
    for (size_t point = 0; point < output->shape.point_count; point++) {
        if (!e3_shape_is_finite(&output->shape, point))
            continue;
        e3_output_point(output, point, place);
        for (int axis = 0; axis < 3; axis++) {
            output->low[axis] = e3_min(output->low[axis], place[axis]);
            output->high[axis] = e3_max(output->high[axis], place[axis]);
            size = e3_max(size, output->high[axis] - output->low[axis]);
            rounding = e3_max(rounding, fabs(place[axis] - (float)place[axis]));
        }
    }
    output->fits_single = rounding <= unnoticed * size;
    output->is_single = output->fits_single && output->shape.scalar == E3SYM_FLOAT32;
}

static bool starts_with_sources_points(const e3_output *output) {
    size_t count = output->source->shape.point_count;
    bool same = output->shape.point_count >= count;
    for (size_t point = 0; same && output->origins && point < count; point++)
        same = output->origins[point] == point;
    return same;
}

static bool starts_with_sources_faces(const e3_output *output) {
    const e3sym_shape *theirs = &output->source->shape;
    return output->source->info.face_count && starts_with_sources_points(output) &&
           output->shape.triangle_count >= theirs->triangle_count &&
           !memcmp(output->shape.triangles, theirs->triangles,
                   3 * theirs->triangle_count * sizeof(uint32_t));
}

/* The value at each of the source's points. False if two corners of one point disagree. */
static bool gather_by_point(const e3sym_file *source, const e3sym_attribute *held, size_t width,
                            uint32_t *by_point) {
    for (size_t point = 0; point < source->shape.point_count; point++)
        by_point[point] = held->indices ? E3_NO_INDEX : (uint32_t)point;
    for (size_t corner = 0; held->indices && corner < source->corners.count; corner++) {
        uint32_t *known = &by_point[source->info.face_corners[corner]],
                 index = held->indices[corner];
        if (*known != E3_NO_INDEX && index != E3_NO_INDEX &&
            memcmp(held->values + width * *known, held->values + width * index,
                   width * sizeof(float)) != 0)
            return false;
        *known = index == E3_NO_INDEX ? *known : index;
    }
    return true;
}

/* False if memory runs out. */
static bool carry_attribute(e3_output *output, e3sym_attribute held, size_t width, e3_arena *arena,
                            e3_output_attribute *attribute) {
    size_t count = output->source->shape.point_count;
    uint32_t *theirs = E3_NEW(arena, uint32_t, count),
             *ours = E3_NEW(arena, uint32_t, output->shape.point_count);
    if (!theirs || !ours)
        return false;
    if (gather_by_point(output->source, &held, width, theirs)) {
        for (size_t point = 0; point < output->shape.point_count; point++) {
            size_t origin = output->origins ? output->origins[point] : point;
            ours[point] = origin < count ? theirs[origin] : E3_NO_INDEX;
        }
        attribute->by_point = ours;
    }
    /* Added faces have no corners in the source, and do better with their points' values. */
    if (!output->kept_faces || (attribute->by_point && output->face_count > output->kept_faces))
        held.indices = NULL;
    if (attribute->by_point || held.indices)
        attribute->held = held;
    return true;
}

static void note(e3_output *output, unsigned feature, bool had, bool at_hand) {
    output->features |= had ? feature : 0;
    output->at_hand |= had && at_hand ? feature : 0;
}

static bool carry_over(e3_output *output, e3_arena *arena) {
    const e3sym_file *source = output->source;
    const e3sym_file_info *info = &source->info;
    if (starts_with_sources_faces(output)) {
        output->kept_faces = info->face_count;
        output->face_count -= source->shape.triangle_count - info->face_count;
    }
    /* A copy's normal has turned with it, in a way that is not known here. */
    bool normals_hold = starts_with_sources_points(output) &&
                        output->shape.point_count == source->shape.point_count;
    if ((info->normals.values && normals_hold &&
         !carry_attribute(output, info->normals, 3, arena, &output->normals)) ||
        (info->texture_coordinates.values && !carry_attribute(output, info->texture_coordinates, 2,
                                                              arena, &output->texture_coordinates)))
        return false;
    note(output, source->unread, true, false);
    note(output, E3_FACES, source->shape.triangle_count, false);
    note(output, E3_VERTEX_ORDER, strcmp(info->format, "STL") != 0, true);
    note(output, E3_COLORS, source->shape.colors, true);
    note(output, E3_NORMALS, info->normals.values, output->normals.held.values);
    note(output, E3_TEXTURE_COORDINATES, info->texture_coordinates.values,
         output->texture_coordinates.held.values);
    note(output, E3_POLYGONS, info->face_sizes, output->kept_faces);
    note(output, E3_FACE_COLORS, info->face_colors, output->kept_faces);
    note(output, E3_LABEL_NAMES, info->label_count, true);
    note(output, E3_SENSOR, info->sensor, false);
    const e3_statement *statements = source->statements.items;
    for (size_t i = 0; i < source->statements.count; i++)
        note(output, statements[i].feature, true, output->kept_faces);
    return true;
}

/* A text file may break the type that it declares, and PLY has no integers of 64 bits. */
static e3_type type_that_holds(const e3_property_list *property) {
    static const double lowest[] = {INT8_MIN, 0, INT16_MIN, 0, INT32_MIN, 0};
    static const double highest[] = {INT8_MAX,   UINT8_MAX, INT16_MAX,
                                     UINT16_MAX, INT32_MAX, UINT32_MAX};
    e3_type type = property->type;
    if (type > E3_UINT32)
        return type == E3_FLOAT32 ? type : E3_FLOAT64;
    const double *values = property->values.items;
    for (size_t i = 0; i < property->values.count; i++)
        if (!(values[i] >= lowest[type] && values[i] <= highest[type] &&
              values[i] == floor(values[i])))
            return E3_FLOAT64;
    return type;
}

/* A name that the output gives its coordinates gets an underscore. NULL if memory runs out. */
static const char *plain_name(e3_arena *arena, const char *given) {
    size_t length = strlen(given);
    char *name = E3_ZEROED(arena, char, length + 2);
    for (size_t i = 0; name && i < length; i++)
        name[i] = (char)(e3_is_letter(given[i]) || e3_is_digit(given[i]) ? given[i] : '_');
    if (name && (!length || e3_is_among(e3_text_of(given), "x y z")))
        name[length] = '_';
    return name;
}

/* It gives way to an earlier one of its name. False if memory runs out. */
static bool add_property(e3_output *output, e3_arena *arena, e3_feature feature,
                         e3_output_property property) {
    if (!property.values)
        return true;
    property.name = plain_name(arena, property.name);
    if (!property.name)
        return false;
    note(output, feature, true, true);
    for (const e3_output_property *earlier = output->properties;
         earlier < output->properties + output->property_count; earlier++)
        if (e3_is(e3_text_of(property.name), earlier->name)) {
            bool is_updated = property.is_sources && !earlier->is_sources;
            note(output, E3_OTHER_DATA, !is_updated, false);
            return true;
        }
    if (feature == E3_LABELS)
        output->labels = &output->properties[output->property_count];
    output->properties[output->property_count++] = property;
    return true;
}

static bool list_properties(e3_output *output, const e3sym_write_options *options,
                            e3_arena *arena) {
    enum {
        OWN = 3
    };
    const e3sym_shape *ours = &output->shape,
                      *theirs = output->source ? &output->source->shape : ours;
    size_t count = output->source ? output->source->info.property_count : 0;
    const void *labels = ours->labels ? ours->labels : theirs->labels;
    const void *weights = ours->weights ? ours->weights : theirs->weights;
    output->properties = E3_NEW(arena, e3_output_property, count + OWN);
    bool done =
        output->properties &&
        add_property(output, arena, E3_PROPERTIES,
                     (e3_output_property){options->property_name, E3_FLOAT32,
                                          (const char *)options->property, E3_FLOAT64, false}) &&
        add_property(output, arena, E3_LABELS,
                     (e3_output_property){"label", E3_INT32, labels, E3_INT32, !ours->labels}) &&
        add_property(
            output, arena, E3_WEIGHTS,
            (e3_output_property){"weight", E3_FLOAT32, weights, E3_FLOAT32, !ours->weights});
    for (size_t i = 0; done && i < count; i++) {
        const e3_property_list *held =
            (const e3_property_list *)output->source->properties.items + i;
        done = add_property(output, arena, E3_PROPERTIES,
                            (e3_output_property){held->name, type_that_holds(held),
                                                 held->values.items, E3_FLOAT64, true});
    }
    return done;
}

e3sym_status e3_output_prepare(const char *path, const e3sym_shape *shape,
                               const e3sym_write_options *options, e3_arena *arena,
                               e3_output *output, e3sym_error *error) {
    *output = (e3_output){.path = path,
                          .source = options->source,
                          .origins = options->origins,
                          .transform = options->transform};
    E3_TRY(e3_shape_read(shape, &output->shape, error));
    if (options->property && !options->property_name)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the property has no name");
    if (output->transform)
        E3_TRY(check_transform(output, error));
    choose_precision(output);
    if (output->low[0] > output->high[0])
        return e3_fail(error, E3SYM_ERROR_SHAPE, "the shape has no finite points");
    output->face_count = output->shape.triangle_count;
    note(output, E3_FACES, output->face_count, true);
    note(output, E3_COLORS, output->shape.colors, true);
    if ((output->source && !carry_over(output, arena)) || !list_properties(output, options, arena))
        return e3_out_of_memory(error);
    return E3SYM_OK;
}
