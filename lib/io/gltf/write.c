/* A new glTF 2.0 document, with a node for each shape. */
#include "io/gltf/write.h"

#include "io/color.h"
#include "io/gltf/edit.h"
#include "shape/shape.h"

enum {
    NAME_BYTES = 64
};

typedef struct {
    e3_gltf *scene;
    const e3_output *output;
    json_t *attributes;
    vec3 center; /* goes in the node's translation, since positions are float32 */
    const e3_output_property *property;
} mesh;

typedef void values_fn(const mesh *part, size_t point, float *values);

static json_int_t append(e3_gltf *scene, const char *array, json_t *value) {
    return e3_gltf_append(scene, scene->json, array, value);
}

/* glTF has no NaN. A mesh keeps such a vertex's place in the order, and drops its triangles. */
static void add_attribute(mesh *part, const char *name, int width, values_fn *get) {
    const e3sym_shape *shape = &part->output->shape;
    e3_accessor accessor = {.count = shape->point_count, .width = width, .type = E3_FLOAT32};
    float *to = (float *)(void *)e3_gltf_allocate(part->scene, &accessor, true);
    if (!to)
        return;
    for (size_t point = 0; point < shape->point_count; point++) {
        if (!shape->triangle_count && !e3_shape_is_finite(shape, point)) {
            accessor.count--;
            continue;
        }
        get(part, point, to);
        for (int i = 0; i < width; i++, to++)
            *to = isfinite(*to) ? *to : 0;
    }
    e3_gltf_set_integer(part->scene, part->attributes, name,
                        e3_gltf_put_accessor(part->scene, &accessor, true, SIZE_MAX, SIZE_MAX));
}

static void store(vec3 vector, float *values) {
    memcpy(values, (float[]){(float)vector.x, (float)vector.y, (float)vector.z}, 3 * sizeof(float));
}

static void get_position(const mesh *part, size_t point, float *values) {
    double place[3];
    e3_output_point(part->output, point, place);
    const double *at = e3_shape_is_finite(&part->output->shape, point) ? place : part->output->low;
    store(vec3_sub((vec3){at[0], at[1], at[2]}, part->center), values);
}

static void get_normal(const mesh *part, size_t point, float *values) {
    vec3 normal = vec3_widen(e3_output_normal(part->output, part->output->normals.by_point[point]));
    store(vec3_length(normal) > 0 ? vec3_unit(normal) : (vec3){0, 0, 1}, values);
}

/* glTF's textures start at the top. */
static void get_texture(const mesh *part, size_t point, float *values) {
    const float *uv =
        e3_output_texture(part->output, part->output->texture_coordinates.by_point[point]);
    values[0] = uv[0];
    values[1] = 1 - uv[1];
}

static void get_color(const mesh *part, size_t point, float *values) {
    for (int i = 0; i < 3; i++)
        values[i] =
            (float)e3_linear_of(e3_output_color(part->output, point)[i] / (double)UINT8_MAX);
}

static void get_property(const mesh *part, size_t point, float *values) {
    values[0] = (float)e3_output_value(part->output, part->property, point);
}

static void add_attributes(mesh *part, e3_writer *writer) {
    const e3_output *output = part->output;
    add_attribute(part, "POSITION", 3, get_position);
    if (e3_take_by_point(writer, &output->normals, E3_NORMALS))
        add_attribute(part, "NORMAL", 3, get_normal);
    if (e3_take_by_point(writer, &output->texture_coordinates, E3_TEXTURE_COORDINATES))
        add_attribute(part, "TEXCOORD_0", 2, get_texture);
    if (e3_take_feature(writer, E3_COLORS))
        add_attribute(part, "COLOR_0", 3, get_color);
    for (size_t i = 0; i < output->property_count; i++) {
        char name[NAME_BYTES];
        part->property = &output->properties[i];
        (void)snprintf(name, sizeof name, "_%s", part->property->name);
        add_attribute(part, name, 1, get_property);
    }
    writer->written |= E3_FACES | E3_VERTEX_ORDER | E3_LABELS | E3_WEIGHTS | E3_PROPERTIES;
}

static void add_triangles(e3_gltf *scene, const e3_output *output, json_t *primitive) {
    e3_accessor indices = {
        .count = 3 * output->shape.triangle_count, .width = 1, .type = E3_UINT32};
    uint32_t *to = (uint32_t *)(void *)e3_gltf_allocate(scene, &indices, false);
    indices.count = 0;
    for (size_t triangle = 0; to && triangle < output->shape.triangle_count; triangle++) {
        bool is_finite = true;
        for (size_t i = 0; i < 3; i++) {
            to[indices.count + i] =
                output->shape.triangles[3 * triangle + e3_output_corner(output, 3, i)];
            is_finite &= e3_shape_is_finite(&output->shape, to[indices.count + i]);
        }
        indices.count += is_finite ? 3 : 0;
    }
    e3_gltf_set_integer(scene, primitive, "mode", indices.count ? E3_GL_TRIANGLES : E3_GL_POINTS);
    if (indices.count)
        e3_gltf_set_integer(scene, primitive, "indices",
                            e3_gltf_put_accessor(scene, &indices, false, SIZE_MAX, SIZE_MAX));
}

/* Without a material of its own, a mesh would be shown as metal. */
static json_int_t add_material(e3_gltf *scene, const float *color, bool has_colors) {
    double factor[4] = {1, 1, 1, color ? e3_clamp(color[3], 0, 1) : 1};
    for (int i = 0; color && !has_colors && i < 3; i++)
        factor[i] = e3_linear_of(e3_clamp(color[i], 0, 1));
    return append(scene, "materials",
                  json_pack("{s{s[ffff] si} ss sb}", "pbrMetallicRoughness", "baseColorFactor",
                            factor[0], factor[1], factor[2], factor[3], "metallicFactor", 0,
                            "alphaMode", factor[3] < 1 ? "BLEND" : "OPAQUE", "doubleSided", 1));
}

void e3_gltf_begin(e3_gltf *scene) {
    scene->json = json_pack("{s{ss ss} si s[{s[]}]}", "asset", "version", "2.0", "generator",
                            "e3sym " E3SYM_VERSION, "scene", 0, "scenes", "nodes");
    if (!scene->json)
        (void)e3_no_memory(scene->source);
}

/* It is a float32, since many readers hold transforms as that. */
static vec3 center_of(const e3_output *output) {
    const double *low = output->low, *high = output->high;
    vec3 middle = {(low[0] + high[0]) / 2, (low[1] + high[1]) / 2, (low[2] + high[2]) / 2};
    return output->fits_single ? (vec3){0} : vec3_widen(vec3_narrow(middle));
}

void e3_gltf_add(e3_gltf *scene, e3_writer *writer, const char *name, const float *color) {
    const e3_output *output = writer->output;
    mesh part = {
        .scene = scene, .output = output, .attributes = json_object(), .center = center_of(output)};
    json_t *primitive = json_object();
    add_attributes(&part, writer);
    e3_gltf_set(scene, primitive, "attributes", part.attributes);
    add_triangles(scene, output, primitive);
    e3_gltf_set_integer(scene, primitive, "material",
                        add_material(scene, color, output->at_hand & E3_COLORS));
    json_t *object = json_object();
    e3_gltf_append(scene, object, "primitives", primitive);
    json_t *node = json_pack("{sI s[fff]}", "mesh", append(scene, "meshes", object), "translation",
                             part.center.x, part.center.y, part.center.z);
    json_t *text = json_string(name); /* NULL for a name that is not UTF-8 */
    if (text)
        e3_gltf_set(scene, node, "name", text);
    e3_gltf_append(scene, e3_gltf_at(scene, "scenes", 0), "nodes",
                   json_integer(append(scene, "nodes", node)));
}

static e3sym_status write_document(e3_writer *writer, bool as_glb) {
    e3_source errors = {.name = writer->output->path, .error = writer->error};
    e3_gltf gltf = {.source = &errors};
    e3sym_status status = E3SYM_OK;
    if (e3_gltf_can_edit(writer->output)) {
        status = e3_gltf_edit(&gltf, writer, as_glb);
    } else {
        e3_gltf_begin(&gltf);
        e3_gltf_add(&gltf, writer, NULL, NULL);
    }
    status = status ? status : e3_gltf_put(&gltf, writer->stream, as_glb);
    e3_gltf_free(&gltf);
    return status;
}

e3sym_status e3_write_glb(e3_writer *writer) {
    return write_document(writer, true);
}

e3sym_status e3_write_gltf(e3_writer *writer) {
    return write_document(writer, false);
}
