#include "io/write/gltf.h"

#include "io/color.h"
#include "io/glb.h"
#include "shape/shape.h"

/* OpenGL's numbers, which glTF uses. */
enum {
    POINTS = 0,
    TRIANGLES = 4,
    UNSIGNED_INT = 5125,
    FLOAT = 5126,
    VERTEX_BUFFER = 34962,
    INDEX_BUFFER = 34963
};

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

/* These two take over `value`, which is NULL if it could not be made. */
static void set(e3_gltf *scene, json_t *object, const char *key, json_t *value) {
    scene->is_out_of_memory |= json_object_set_new(object, key, value) != 0;
}

static int append(e3_gltf *scene, const char *array, json_t *value) {
    if (!json_object_get(scene->document, array))
        set(scene, scene->document, array, json_array());
    json_t *items = json_object_get(scene->document, array);
    scene->is_out_of_memory |= json_array_append_new(items, value) != 0;
    return (int)json_array_size(items) - 1;
}

/* For the data from `start` on. Every component has four bytes. */
static int add_accessor(e3_gltf *scene, size_t start, int component, int width) {
    static const char *const types[] = {"SCALAR", "VEC2", "VEC3"};
    json_int_t size = (json_int_t)(scene->data.count - start);
    int view = append(scene, "bufferViews",
                      json_pack("{si sI sI si}", "buffer", 0, "byteOffset", (json_int_t)start,
                                "byteLength", size, "target",
                                component == FLOAT ? VERTEX_BUFFER : INDEX_BUFFER));
    return append(scene, "accessors",
                  json_pack("{si si sI ss}", "bufferView", view, "componentType", component,
                            "count", size / 4 / width, "type", types[width - 1]));
}

/* glTF has no NaN. A mesh keeps such a vertex's place in the order, and drops its triangles. */
static int add_attribute(mesh *part, const char *name, int width, values_fn *get) {
    e3_gltf *scene = part->scene;
    const e3sym_shape *shape = &part->output->shape;
    size_t start = scene->data.count;
    for (size_t point = 0; point < shape->point_count && !scene->is_out_of_memory; point++) {
        float values[3] = {0};
        if (!shape->triangle_count && !e3_shape_is_finite(shape, point))
            continue;
        get(part, point, values);
        for (int i = 0; i < width; i++)
            values[i] = isfinite(values[i]) ? values[i] : 0;
        scene->is_out_of_memory |=
            !e3_list_append(&scene->data, values, (size_t)width * sizeof(float), 1);
    }
    int accessor = add_accessor(scene, start, FLOAT, width);
    set(scene, part->attributes, name, json_integer(accessor));
    return accessor;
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

static json_t *corner_of_box(const mesh *part, const double *corner) {
    vec3f at = vec3_narrow(vec3_sub((vec3){corner[0], corner[1], corner[2]}, part->center));
    return json_pack("[fff]", (double)at.x, (double)at.y, (double)at.z);
}

static void add_attributes(mesh *part, e3_writer *writer) {
    const e3_output *output = part->output;
    int position = add_attribute(part, "POSITION", 3, get_position);
    json_t *accessor =
        json_array_get(json_object_get(part->scene->document, "accessors"), (size_t)position);
    set(part->scene, accessor, "min", corner_of_box(part, output->low));
    set(part->scene, accessor, "max", corner_of_box(part, output->high));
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
    size_t start = scene->data.count;
    for (size_t triangle = 0; triangle < output->shape.triangle_count; triangle++) {
        uint32_t corners[3];
        bool is_finite = true;
        for (size_t i = 0; i < 3; i++) {
            corners[i] = output->shape.triangles[3 * triangle + e3_output_corner(output, 3, i)];
            is_finite &= e3_shape_is_finite(&output->shape, corners[i]);
        }
        scene->is_out_of_memory |=
            is_finite && !e3_list_append(&scene->data, corners, sizeof corners, 1);
    }
    bool any = scene->data.count > start;
    set(scene, primitive, "mode", json_integer(any ? TRIANGLES : POINTS));
    if (any)
        set(scene, primitive, "indices", json_integer(add_accessor(scene, start, UNSIGNED_INT, 1)));
}

/* Without a material of its own, a mesh would be shown as metal. */
static int add_material(e3_gltf *scene, const float *color, bool has_colors) {
    double factor[4] = {1, 1, 1, color ? e3_clamp(color[3], 0, 1) : 1};
    for (int i = 0; color && !has_colors && i < 3; i++)
        factor[i] = e3_linear_of(e3_clamp(color[i], 0, 1));
    return append(scene, "materials",
                  json_pack("{s{s[ffff] si} ss sb}", "pbrMetallicRoughness", "baseColorFactor",
                            factor[0], factor[1], factor[2], factor[3], "metallicFactor", 0,
                            "alphaMode", factor[3] < 1 ? "BLEND" : "OPAQUE", "doubleSided", 1));
}

e3_gltf e3_gltf_begin(void) {
    json_t *document = json_pack("{s{ss ss} si s[{s[]}]}", "asset", "version", "2.0", "generator",
                                 "e3sym " E3SYM_VERSION, "scene", 0, "scenes", "nodes");
    return (e3_gltf){.document = document, .is_out_of_memory = !document};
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
    set(scene, primitive, "attributes", part.attributes);
    add_triangles(scene, output, primitive);
    set(scene, primitive, "material",
        json_integer(add_material(scene, color, output->at_hand & E3_COLORS)));
    json_t *primitives = json_array(), *object = json_object();
    scene->is_out_of_memory |= json_array_append_new(primitives, primitive) != 0;
    set(scene, object, "primitives", primitives);
    json_t *node = json_pack("{si s[fff]}", "mesh", append(scene, "meshes", object), "translation",
                             part.center.x, part.center.y, part.center.z);
    json_t *text = json_string(name); /* NULL for a name that is not UTF-8 */
    if (text)
        set(scene, node, "name", text);
    json_t *roots =
        json_object_get(json_array_get(json_object_get(scene->document, "scenes"), 0), "nodes");
    scene->is_out_of_memory |=
        json_array_append_new(roots, json_integer(append(scene, "nodes", node))) != 0;
}

e3sym_status e3_gltf_end(e3_gltf *scene, e3_writer *writer, e3sym_status status) {
    append(scene, "buffers", json_pack("{sI}", "byteLength", (json_int_t)scene->data.count));
    if (!status && scene->data.count > E3_GLB_MOST_DATA)
        status =
            e3_fail(writer->error, E3SYM_ERROR_LIMIT, "the shape is past the 4 GB that GLB holds");
    if (!status && (scene->is_out_of_memory || !e3_put_glb(writer->stream, scene->document,
                                                           scene->data.items, scene->data.count)))
        status = e3_out_of_memory(writer->error);
    json_decref(scene->document);
    e3_list_free(&scene->data);
    return status;
}

e3sym_status e3_write_glb(e3_writer *writer) {
    e3_gltf scene = e3_gltf_begin();
    e3_gltf_add(&scene, writer, NULL, NULL);
    return e3_gltf_end(&scene, writer, E3SYM_OK);
}
