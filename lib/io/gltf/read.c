/* glTF 2.0 and GLB: the default scene as one mesh, with its materials. */
#include "io/color.h"
#include "io/gltf/draco.h"
#include "io/gltf/placement.h"
#include "io/read/reader.h"

#include <stdlib.h>

typedef struct {
    e3_reader *reader;
    e3_gltf_scene *scene;
    e3_gltf *gltf;
    bool has_colors, has_normals, has_texture; /* some piece has them, and they are wanted */
} scene_reader;

/* ---- Materials ---- */

/* The base colour of a material. */
typedef struct {
    const json_t *texture;
    bool has_factor;
    double factor[3]; /* linear */
} base_color;

static base_color base_color_of(const json_t *material) {
    const json_t *older = e3_gltf_extension(material, "KHR_materials_pbrSpecularGlossiness"),
                 *holder = older ? older : json_object_get(material, "pbrMetallicRoughness");
    const char *factor = older ? "diffuseFactor" : "baseColorFactor";
    base_color base = {json_object_get(holder, older ? "diffuseTexture" : "baseColorTexture"),
                       json_object_get(holder, factor) != NULL,
                       {1, 1, 1}};
    e3_json_numbers(holder, factor, base.factor, 3);
    return base;
}

/* Where a texture has no PNG or JPEG, its other picture at least gives the error a name. */
static const json_t *image_of(const json_t *texture) {
    const json_t *image = json_object_get(texture, "source");
    json_t *extensions = json_object_get(texture, "extensions");
    for (void *at = json_object_iter(extensions); at && !image;
         at = json_object_iter_next(extensions, at))
        image = json_object_get(json_object_iter_value(at), "source");
    return image;
}

static e3_wrap wrap_of(const json_t *sampler, const char *key) {
    enum {
        CLAMP_TO_EDGE = 33071,
        MIRRORED_REPEAT = 33648
    };
    size_t mode = e3_json_index(json_object_get(sampler, key));
    return mode == CLAMP_TO_EDGE     ? E3_WRAP_CLAMP
           : mode == MIRRORED_REPEAT ? E3_WRAP_MIRROR
                                     : E3_WRAP_REPEAT;
}

/* `image` is NULL for the one that stands for all that do not exist. */
static e3sym_status add_image(scene_reader *in, const json_t *image, size_t number) {
    e3_gltf *gltf = in->gltf;
    const char *uri = json_string_value(json_object_get(image, "uri")),
               *name = json_string_value(json_object_get(image, "name"));
    e3_image_source source = {0};
    if (uri && !e3_starts_with(e3_text_of(uri), "data:")) {
        source.name = e3_gltf_file_name(&gltf->arena, uri);
    } else {
        source.name = name && *name ? e3_copy_text(&gltf->arena, e3_text_of(name))
                                    : e3_format_text(&gltf->arena, "image %zu", number);
        if (uri)
            E3_TRY(e3_gltf_decode_data(gltf, uri, &source.bytes));
        else
            source.bytes = e3_gltf_view(gltf, image);
        source.problem = source.bytes.at ? NULL : image ? "is damaged" : "does not exist";
    }
    return e3_check_memory(gltf->source,
                           source.name && E3_APPEND(&in->reader->file->images, source));
}

/* A fault in a material is no error until its colours are asked for. */
static e3sym_status add_materials(scene_reader *in) {
    e3_gltf *gltf = in->gltf;
    const json_t *images = json_object_get(gltf->json, "images"),
                 *materials = json_object_get(gltf->json, "materials");
    size_t image_count = json_array_size(images);
    for (size_t i = 0; json_array_size(materials) && i <= image_count; i++)
        E3_TRY(add_image(in, json_array_get(images, i), i));
    for (size_t i = 0; i < json_array_size(materials); i++) {
        base_color base = base_color_of(json_array_get(materials, i));
        const json_t *texture =
                         e3_gltf_item(gltf, "textures", json_object_get(base.texture, "index")),
                     *sampler = e3_gltf_item(gltf, "samplers", json_object_get(texture, "sampler"));
        size_t image = e3_json_index(image_of(texture));
        e3_material material = {
            .image =
                !base.texture ? E3_NO_INDEX : (uint32_t)(image < image_count ? image : image_count),
            .has_color = json_array_size(materials) > 1 || base.has_factor,
            .wrap = {wrap_of(sampler, "wrapS"), wrap_of(sampler, "wrapT")}};
        for (int channel = 0; channel < 3; channel++)
            material.color[channel] = e3_color_byte(e3_srgb_of(base.factor[channel]));
        if (!E3_APPEND(&in->reader->file->materials, material))
            return e3_no_memory(gltf->source);
    }
    return E3SYM_OK;
}

static base_color base_color_for(const e3_gltf *gltf, const json_t *primitive) {
    return base_color_of(e3_gltf_item(gltf, "materials", json_object_get(primitive, "material")));
}

/* The set that the base colour's texture uses. */
static const json_t *texture_coordinates_of(const json_t *primitive, const base_color *base) {
    const json_t *set =
        json_object_get(e3_gltf_extension(base->texture, "KHR_texture_transform"), "texCoord");
    set = set ? set : json_object_get(base->texture, "texCoord");
    char name[32];
    (void)snprintf(name, sizeof name, "TEXCOORD_%zu", set ? e3_json_index(set) : 0);
    return e3_gltf_attribute(primitive, name);
}

/* ---- Vertices ---- */

static e3sym_status add_points(scene_reader *in, const e3_gltf_piece *piece,
                               const e3_gltf_pose *pose) {
    e3sym_file *file = in->reader->file;
    size_t size = e3_scalar_size(file->shape.scalar), first = piece->first_vertex;
    char *to = e3_list_grow(&file->points, 3 * piece->point_count, size);
    if (!to)
        return e3_no_memory(in->gltf->source);
    const e3_accessor *positions = &pose->positions;
    e3_isometry place = pose->place;
    for (size_t vertex = first; vertex < first + piece->point_count; vertex++, to += 3 * size) {
        if (size == sizeof(float)) {
            memcpy(to, positions->data + vertex * positions->stride, 3 * sizeof(float));
            continue;
        }
        vec3 point = e3_accessor_vector(positions, vertex);
        if (pose->morph_count)
            point = vec3_add(point, e3_gltf_morphing(pose, vertex, false));
        if (pose->set_count)
            place = e3_gltf_placement(pose, vertex, NULL);
        point = e3_move(&place, point);
        memcpy(to, &point, sizeof point);
    }
    return E3SYM_OK;
}

static e3sym_status add_normals(scene_reader *in, const e3_gltf_piece *piece,
                                const e3_gltf_pose *pose) {
    e3_accessor normals;
    E3_TRY(e3_gltf_accessor(in->gltf,
                            e3_gltf_attribute(e3_gltf_primitive(in->gltf, piece), "NORMAL"),
                            pose->positions.count, 3, &normals));
    float *to = E3_GROW(&in->reader->file->normals.values, float, 3 * piece->point_count);
    if (!to)
        return e3_no_memory(in->gltf->source);
    for (size_t i = 0, vertex = piece->first_vertex; i < piece->point_count; i++, vertex++) {
        vec3f normal = {0};
        if (normals.data)
            normal = vec3_narrow(e3_moved_normal(e3_gltf_placement(pose, vertex, NULL).linear,
                                                 vec3_add(e3_accessor_vector(&normals, vertex),
                                                          e3_gltf_morphing(pose, vertex, true))));
        memcpy(to + 3 * i, &normal, sizeof normal);
    }
    return E3SYM_OK;
}

/* The material's colour multiplies the vertex's, in linear light. */
static e3sym_status add_colors(scene_reader *in, const e3_gltf_piece *piece, size_t vertex_count) {
    const json_t *primitive = e3_gltf_primitive(in->gltf, piece);
    base_color base = base_color_for(in->gltf, primitive);
    e3_accessor colors;
    E3_TRY(e3_gltf_accessor(in->gltf, e3_gltf_attribute(primitive, "COLOR_0"), vertex_count, 3,
                            &colors));
    uint8_t *to = E3_GROW(&in->reader->file->colors, uint8_t, 3 * piece->point_count);
    if (!to)
        return e3_no_memory(in->gltf->source);
    for (size_t i = 0; i < piece->point_count; i++)
        for (int channel = 0; channel < 3; channel++)
            *to++ = e3_color_byte(e3_srgb_of(
                base.factor[channel] *
                (colors.data ? e3_accessor_value(&colors, piece->first_vertex + i, channel) : 1)));
    return E3SYM_OK;
}

/* With KHR_texture_transform applied, and v turned to run up. */
static e3sym_status add_texture_coordinates(scene_reader *in, const e3_gltf_piece *piece,
                                            size_t vertex_count) {
    const json_t *primitive = e3_gltf_primitive(in->gltf, piece);
    base_color base = base_color_for(in->gltf, primitive);
    const json_t *transform = e3_gltf_extension(base.texture, "KHR_texture_transform");
    double offset[2] = {0}, scale[2] = {1, 1},
           angle = json_number_value(json_object_get(transform, "rotation")), cosine = cos(angle),
           sine = sin(angle);
    e3_json_numbers(transform, "offset", offset, 2);
    e3_json_numbers(transform, "scale", scale, 2);
    e3_accessor held;
    E3_TRY(e3_gltf_accessor(in->gltf, texture_coordinates_of(primitive, &base), vertex_count, 2,
                            &held));
    float *to =
        E3_GROW(&in->reader->file->texture_coordinates.values, float, 2 * piece->point_count);
    if (!to)
        return e3_no_memory(in->gltf->source);
    for (size_t i = 0, vertex = piece->first_vertex; i < piece->point_count; i++, vertex++) {
        double u = held.data ? scale[0] * e3_accessor_value(&held, vertex, 0) : 0,
               v = held.data ? scale[1] * e3_accessor_value(&held, vertex, 1) : 0;
        *to++ = (float)(offset[0] + cosine * u + sine * v);
        *to++ = (float)(1 - (offset[1] - sine * u + cosine * v));
    }
    return E3SYM_OK;
}

/* ---- Triangles ---- */

/* Without an accessor, the vertices come in order. */
static inline uint32_t index_at(const e3_accessor *indices, size_t place) {
    if (!indices->data)
        return (uint32_t)place;
    const char *at = indices->data + place * indices->stride;
    size_t size = e3_type_size(indices->type);
    return size == 4 ? e3_uint32_at(at) : size == 2 ? e3_uint16_at(at) : (uint8_t)*at;
}

/* Primitives often share their vertices, so each takes only the stretch that it uses. */
static e3sym_status find_range(scene_reader *in, e3_gltf_piece *piece, const e3_accessor *indices,
                               size_t vertex_count) {
    uint32_t low = UINT32_MAX, high = 0;
    for (size_t i = 0; indices->data && i < indices->count; i++) {
        uint32_t index = index_at(indices, i);
        low = index < low ? index : low;
        high = index > high ? index : high;
    }
    if (low <= high && (high >= vertex_count || indices->type > E3_UINT32))
        return e3_damaged(in->gltf->source,
                          "a face index of %u is out of range: there are %zu vertices", high,
                          vertex_count);
    bool is_narrowed =
        low <= high &&
        json_array_size(json_object_get(e3_gltf_mesh(in->gltf, piece->node), "primitives")) > 1;
    piece->first_vertex = is_narrowed ? low : 0;
    piece->point_count = is_narrowed ? (size_t)high - low + 1 : vertex_count;
    return E3SYM_OK;
}

/* A mirrored placement turns a triangle's back to its front. Strips are joined by triangles with a
 * repeated corner. */
static e3sym_status add_triangles(scene_reader *in, e3_gltf_piece *piece,
                                  const e3_accessor *indices, bool is_mirrored) {
    e3sym_file *file = in->reader->file;
    size_t mode = e3_gltf_mode(e3_gltf_primitive(in->gltf, piece));
    if (mode > E3_GL_FAN)
        return e3_damaged(in->gltf->source, "a primitive has an unknown mode");
    file->unread |= mode != E3_GL_POINTS && mode < E3_GL_TRIANGLES ? E3_LINES : 0;
    size_t count = mode < E3_GL_TRIANGLES || indices->count < 3 ? 0
                   : mode == E3_GL_TRIANGLES                    ? indices->count / 3
                                                                : indices->count - 2;
    E3_TRY(e3_gltf_spend(in->gltf, count, 3 * sizeof(uint32_t)));
    if (!e3_list_reserve(&file->corners, 3 * count, sizeof(uint32_t)))
        return e3_no_memory(in->gltf->source);
    uint32_t *start = (uint32_t *)file->corners.items + file->corners.count, *to = start,
             shift = (uint32_t)(piece->first_point - piece->first_vertex);
    for (size_t i = 0; i < count; i++) {
        size_t at = mode == E3_GL_TRIANGLES ? 3 * i : i;
        bool is_turned = is_mirrored != (mode == E3_GL_STRIP && i % 2);
        to[0] = shift + index_at(indices, mode == E3_GL_FAN ? 0 : at);
        to[1 + is_turned] = shift + index_at(indices, at + 1);
        to[2 - is_turned] = shift + index_at(indices, at + 2);
        if (mode != E3_GL_STRIP || (to[0] != to[1] && to[1] != to[2] && to[0] != to[2]))
            to += 3;
    }
    piece->triangle_count = (size_t)(to - start) / 3;
    file->corners.count += 3 * piece->triangle_count;
    file->face_count += piece->triangle_count;
    return E3SYM_OK;
}

static e3sym_status add_piece(scene_reader *in, e3_gltf_piece *piece) {
    e3_gltf *gltf = in->gltf;
    e3sym_file *file = in->reader->file;
    const json_t *primitive = e3_gltf_primitive(gltf, piece);
    e3_gltf_pose pose;
    e3_accessor indices;
    E3_TRY(e3_gltf_find_pose(gltf, in->scene, piece, &pose));
    E3_TRY(e3_gltf_accessor(gltf, json_object_get(primitive, "indices"), 0, 1, &indices));
    size_t vertex_count = pose.positions.count;
    indices.count = indices.data ? indices.count : vertex_count;
    piece->first_point = e3_file_point_count(file);
    piece->first_triangle = file->face_count;
    E3_TRY(e3_gltf_spend(gltf, indices.count, 1));
    E3_TRY(find_range(in, piece, &indices, vertex_count));
    E3_TRY(e3_gltf_spend(gltf, piece->point_count, sizeof(vec3)));
    if (piece->first_point + piece->point_count > E3SYM_MAX_POINTS)
        return e3_too_large(gltf->source, "it is past the limit of %d points", E3SYM_MAX_POINTS);
    if (!piece->point_count)
        return E3SYM_OK;
    E3_TRY(add_points(in, piece, &pose));
    if (in->has_normals)
        E3_TRY(add_normals(in, piece, &pose));
    if (in->has_colors)
        E3_TRY(add_colors(in, piece, vertex_count));
    if (in->has_texture)
        E3_TRY(add_texture_coordinates(in, piece, vertex_count));
    size_t material = e3_json_index(json_object_get(primitive, "material"));
    if (file->materials.count &&
        !e3_use_material(&file->face_materials, file->face_count,
                         material < file->materials.count ? (uint32_t)material : E3_NO_INDEX))
        return e3_no_memory(gltf->source);
    mat3 linear = e3_gltf_placement(&pose, piece->first_vertex, NULL).linear;
    return add_triangles(in, piece, &indices, mat3_determinant(linear) < 0);
}

/* ---- The scene ---- */

static bool stays_as_stored(scene_reader *in, const e3_gltf_piece *piece) {
    const json_t *node = e3_gltf_node(in->gltf, piece->node),
                 *primitive = e3_gltf_primitive(in->gltf, piece);
    e3_isometry place = e3_affine_then(&piece->within_node, &in->scene->places[piece->node]);
    e3_accessor positions;
    return !e3_gltf_describe(in->gltf, e3_gltf_attribute(primitive, "POSITION"), &positions) &&
           positions.type == E3_FLOAT32 && !json_object_get(node, "skin") &&
           !json_object_get(primitive, "targets") && vec3_length(place.shift) == 0 &&
           mat3_is_identity(place.linear);
}

/* Finds what the pieces have among them, and what only the document can hold. */
static void survey(scene_reader *in) {
    static const struct {
        const char *array;
        size_t most; /* that a plain mesh has */
        e3_feature feature;
    } extras[] = {{"materials", 0, E3_MATERIALS},  {"images", 0, E3_MATERIALS},
                  {"animations", 0, E3_ANIMATION}, {"skins", 0, E3_ANIMATION},
                  {"cameras", 0, E3_OTHER_DATA},   {"scenes", 1, E3_OTHER_DATA}};
    e3_reader *reader = in->reader;
    e3sym_file *file = reader->file;
    bool is_single = true;
    const e3_gltf_piece *pieces = in->scene->pieces.items;
    for (size_t i = 0; i < in->scene->pieces.count; i++) {
        const json_t *primitive = e3_gltf_primitive(in->gltf, &pieces[i]);
        base_color base = base_color_for(in->gltf, primitive);
        bool colors = e3_gltf_attribute(primitive, "COLOR_0"),
             normals = e3_gltf_attribute(primitive, "NORMAL"),
             texture = texture_coordinates_of(primitive, &base);
        in->has_colors |= colors && e3_wants_colors(reader);
        in->has_normals |= normals && e3_wants_attributes(reader);
        in->has_texture |= texture && (e3_wants_attributes(reader) || e3_wants_colors(reader));
        if (json_object_size(json_object_get(primitive, "attributes")) >
            1U + colors + normals + texture)
            file->unread |= E3_OTHER_DATA;
        file->unread |=
            (json_object_get(primitive, "targets") ? E3_ANIMATION : 0) | (i ? E3_GROUPS : 0);
        is_single = is_single && stays_as_stored(in, &pieces[i]);
    }
    file->shape.scalar = is_single ? E3SYM_FLOAT32 : E3SYM_FLOAT64;
    for (size_t i = 0; i < sizeof extras / sizeof *extras; i++)
        if (e3_gltf_count(in->gltf, extras[i].array) > extras[i].most)
            file->unread |= extras[i].feature;
}

/* Extensions for materials, textures and lights leave the geometry as it is. */
static e3sym_status check_extensions(e3_gltf *gltf) {
    const json_t *required = json_object_get(gltf->json, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        if (name && !strstr(name, "material") && !strstr(name, "texture") &&
            !strstr(name, "light") &&
            !e3_is_among(e3_text_of(name), "KHR_mesh_quantization " E3_GLTF_INSTANCING
                                           " " E3_GLTF_DRACO " KHR_techniques_webgl CESIUM_RTC"))
            return e3_damaged(gltf->source,
                              "it needs %.60s, which is not supported: export it without", name);
    }
    return E3SYM_OK;
}

static e3sym_status read_scene(scene_reader *in, bool lasts) {
    e3_gltf *gltf = in->gltf;
    E3_TRY(e3_gltf_load(gltf, lasts));
    E3_TRY(check_extensions(gltf));
    E3_TRY(e3_gltf_expand_draco(gltf));
    E3_TRY(e3_gltf_find_pieces(in->scene));
    survey(in);
    if (e3_wants_colors(in->reader))
        E3_TRY(add_materials(in));
    e3_arena mark = gltf->scratch;
    for (size_t i = 0; i < in->scene->pieces.count && !gltf->source->status; i++) {
        E3_TRY(add_piece(in, (e3_gltf_piece *)in->scene->pieces.items + i));
        e3_arena_rewind(&gltf->scratch, mark);
    }
    return gltf->source->status;
}

/* The document stays with the file, for its pictures and for an edit. */
e3sym_status e3_read_gltf(e3_reader *reader) {
    e3_gltf_scene *scene = calloc(1, sizeof *scene);
    if (!scene)
        return e3_no_memory(reader->source);
    bool lasts = e3_wants_attributes(reader) || e3_wants_colors(reader);
    scene->gltf.source = reader->source;
    e3sym_status status =
        read_scene(&(scene_reader){.reader = reader, .scene = scene, .gltf = &scene->gltf}, lasts);
    scene->gltf.source = NULL;
    e3_arena_free(&scene->gltf.scratch);
    if (lasts)
        reader->file->gltf = scene;
    else
        e3_gltf_scene_free(scene);
    return status;
}
