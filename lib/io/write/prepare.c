/* Decides what an edited shape can still take from its source file. */
#include "base/motion.h"
#include "io/text.h"
#include "io/write/output.h"
#include "shape/shape.h"

/* The share of a shape's size by which rounding to float32 may move a point. */
static const double unnoticed = 1e-6;

static e3sym_status check_transform(e3_output *output, e3sym_error *error) {
    int side = output->shape.dimensions + 1;
    for (int i = 0; i < side * side; i++)
        if (!isfinite(output->transform[i]))
            return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the transform is not finite");
    output->is_mirrored = output->shape.triangle_count &&
                          mat3_determinant(e3_output_motion(output, E3_NO_INDEX).linear) < 0;
    return E3SYM_OK;
}

static void choose_precision(e3_output *output) {
    vec3 low = {INFINITY, INFINITY, INFINITY}, high = vec3_scale(low, -1);
    double rounding = 0, place[E3SYM_MAX_DIMENSIONS];
    for (size_t point = 0; point < output->shape.point_count; point++) {
        e3_output_point(output, point, place);
        vec3 p = {place[0], place[1], place[2]};
        if ((output->shape.dimensions > 3 || !isfinite(p.x + p.y + p.z)) &&
            !e3_shape_is_finite(&output->shape, point))
            continue;
        low = vec3_least(low, p);
        high = vec3_greatest(high, p);
        rounding = e3_max(rounding, e3_max(fabs(p.x - (float)p.x),
                                           e3_max(fabs(p.y - (float)p.y), fabs(p.z - (float)p.z))));
    }
    vec3_store(low, 3, output->low);
    vec3_store(high, 3, output->high);
    double size = e3_max(high.x - low.x, e3_max(high.y - low.y, high.z - low.z));
    output->fits_single = rounding <= unnoticed * size;
    output->is_single = output->fits_single && output->shape.scalar == E3SYM_FLOAT32;
}

/* A repair's colours are the source's, though it may have blended them. */
static bool has_sources_colors(const e3_output *output, const e3sym_repair *repair) {
    const uint8_t *ours = output->shape.colors, *theirs = output->source->shape.colors;
    if (!ours || (theirs && repair && ours == repair->shape.colors))
        return true;
    bool same = theirs;
    for (size_t point = 0; same && point < output->shape.point_count; point++) {
        size_t origin = e3_output_origin(output, point);
        same = origin != E3_NO_INDEX && !memcmp(ours + 3 * point, theirs + 3 * origin, 3);
    }
    return same;
}

static void note(e3_output *output, unsigned feature, bool had, bool at_hand) {
    output->features |= had ? feature : 0;
    output->at_hand |= had && at_hand ? feature : 0;
}

static bool carry_over(e3_output *output, e3_arena *arena) {
    const e3sym_file *source = output->source;
    const e3sym_file_info *info = &source->info;
    if (!e3_output_carry(output, arena))
        return false;
    note(output, E3_FACES, source->shape.triangle_count, false);
    note(output, E3_VERTEX_ORDER, strcmp(info->format, "STL") != 0, true);
    note(output, E3_COLORS, source->shape.colors, true);
    note(output, E3_NORMALS, info->normals.values, output->normals.held.values);
    note(output, E3_TEXTURE_COORDINATES, info->texture_coordinates.values,
         output->texture_coordinates.held.values);
    note(output, E3_POLYGONS, info->face_sizes, output->knows_faces);
    note(output, E3_FACE_COLORS, info->face_colors, output->knows_faces);
    note(output, E3_LABEL_NAMES, info->label_count, true);
    note(output, E3_SENSOR, info->sensor, false);
    const e3_statement *statements = source->statements.items;
    for (size_t i = 0; i < source->statements.count; i++)
        note(output, statements[i].feature, true,
             output->knows_faces || !info->face_count ||
                 !(statements[i].feature & (E3_MATERIALS | E3_GROUPS)));
    note(output, source->unread, true, false);
    output->at_hand &= ~(source->unread & E3_LINES); /* faces of two corners are not kept */
    return true;
}

static e3_type type_that_holds(const e3_property_list *property) {
    e3_type type = property->type;
    for (size_t i = 0; i < property->values.count; i++)
        type = e3_type_that_holds(type, ((const double *)property->values.items)[i]);
    return type;
}

/* Finds the properties that move with the points. Quaternions and spherical harmonics, as of
 * Gaussian splats, should too, and are reported as lost. False if memory runs out. */
static bool find_vectors(e3_output *output, e3_output_property *properties, int count,
                         e3_arena *arena) {
    const char **names = E3_NEW(arena, const char *, count);
    int dimensions = output->shape.dimensions;
    if (!names || !(output->transform || (output->repair && output->repair->copies)) ||
        dimensions > 3)
        return names;
    for (int i = 0; i < count; i++) {
        names[i] = properties[i].name;
        note(output, E3_OTHER_DATA, e3_is_among(e3_text_of(names[i]), "rot_0 f_rest_0 qw"), false);
    }
    for (int i = 0; i < count; i++) {
        e3_vector_columns vector = e3_find_vector(names, count, i, dimensions);
        for (int axis = 0; vector.quantity != E3_SCALARS && axis < dimensions; axis++) {
            e3_output_property *part = &properties[vector.columns[axis]];
            part->vector = vector;
            part->axis = axis;
            part->type = part->type == E3_FLOAT32 ? part->type : E3_FLOAT64;
        }
    }
    return true;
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
static bool add_property(e3_output *output, e3_arena *arena, e3_output_property property) {
    e3_feature feature = property.feature;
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
    const e3_output_property own[OWN] = {
        {options->property_name, E3_FLOAT32, (const char *)options->property, E3_FLOAT64, false,
         .feature = E3_PROPERTIES},
        {"label", E3_INT32, labels, E3_INT32, !ours->labels, .feature = E3_LABELS},
        {"weight", E3_FLOAT32, weights, E3_FLOAT32, !ours->weights, .feature = E3_WEIGHTS}};
    e3_output_property *all = output->properties = E3_NEW(arena, e3_output_property, count + OWN);
    if (!all)
        return false;
    memcpy(all, own, sizeof own);
    for (size_t i = 0; i < count; i++) {
        const e3_property_list *held =
            (const e3_property_list *)output->source->properties.items + i;
        all[OWN + i] = (e3_output_property){
            held->name, type_that_holds(held), held->values.items,      E3_FLOAT64,
            true,       E3_PROPERTIES,         .given_name = held->name};
    }
    bool done = find_vectors(output, all + OWN, (int)count, arena);
    for (size_t i = 0; done && i < count + OWN; i++) /* each moves forward, if at all */
        done = add_property(output, arena, all[i]);
    return done;
}

static e3sym_status take_repair(e3_output *output, const e3sym_repair *repair, e3sym_error *error) {
    if (repair->shape.point_count != output->shape.point_count ||
        repair->shape.triangle_count != output->shape.triangle_count)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the shape is not the repair's");
    output->repair = repair->only_moved ? NULL : repair;
    output->origins = repair->only_moved ? NULL : repair->sources;
    return E3SYM_OK;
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
    if (options->repair && options->source)
        E3_TRY(take_repair(output, options->repair, error));
    if (output->transform)
        E3_TRY(check_transform(output, error));
    choose_precision(output);
    if (output->low[0] > output->high[0])
        return e3_fail(error, E3SYM_ERROR_SHAPE, "the shape has no finite points");
    output->face_count = output->shape.triangle_count;
    output->face_corners = output->shape.triangles;
    output->has_sources_colors = output->source && has_sources_colors(output, options->repair);
    note(output, E3_FACES, output->face_count, true);
    note(output, E3_COLORS, output->shape.colors, true);
    if ((output->source && !carry_over(output, arena)) || !list_properties(output, options, arena))
        return e3_out_of_memory(error);
    return E3SYM_OK;
}
