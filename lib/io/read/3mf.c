/* The build of a 3MF package as one mesh, by the 3MF Consortium's core specification and its
 * production and materials extensions.
 *
 * The package's relationships name the root model. Its resources are listed first, with those of
 * each other model that they use, and then the build's tree of components is walked. */
#include "base/affine.h"
#include "base/array.h"
#include "io/read/reader.h"
#include "io/read/xml.h"
#include "io/zip.h"

#include <stdlib.h>

enum {
    BUILD_ID = -1,
    MOST_HEIGHT = 64
};

typedef const e3_zip_entry *part;

typedef struct {
    part model;
    int64_t id;
} key;

typedef struct {
    size_t first, count;
} span;

/* An item of the build, or a component of an object. */
typedef struct {
    key target;
    e3_affine transform;
} use;

/* The values that a group of properties gives a triangle's corners. Group 0 is none. */
typedef struct {
    uint32_t group, values[3];
} properties;

typedef enum {
    OBJECT, /* or the build */
    AID,    /* a support or a slicer's modifier, which is no part of the shape */
    COLORS,
    TEXTURE,
    TEXTURE_COORDINATES,
    LAYERS /* only the top one is read */
} resource_kind;

typedef struct {
    key key;
    resource_kind kind;
    span values; /* vertices, colours, texture coordinates, or the top layer's indices */
    span triangles, uses;
    properties defaults; /* an object's; or, as `group`, the texture or the top layer's group */
    int layer_count;
    part image;
    uint32_t material; /* of a texture that is in use; otherwise E3_NO_INDEX */
    bool has_modifiers;

    int height;   /* of its tree of components, once that is measured; -1 meanwhile */
    double bytes; /* that it takes with all its components in place */
} resource;

typedef struct {
    e3_reader *reader;
    e3_zip zip;
    part *models; /* the root is first */
    size_t model_count;
    bool *is_listed; /* among the models, for each entry */
    E3_ARRAY(resource) resources;
    E3_ARRAY(use) uses;
    e3_list values;     /* vec3 */
    e3_list corners;    /* uint32_t, counted from the object's first vertex; or E3_NO_INDEX */
    e3_list properties; /* one a triangle, as far as the last that has its own */

    part model;         /* the one being parsed */
    resource *open;     /* the one whose tag is open, or NULL */
    span volume;        /* the triangles that a slicer's settings now speak of */
    bool has_gradients; /* a triangle's corners differ in colour */
    bool has_seams;     /* the corners at a vertex do */
} package;

/* ---- Listing the resources ---- */

static e3sym_status take_index(package *in, const char **attributes, const char *name,
                               int64_t *index) {
    if (!e3_is_count(e3_xml_text(attributes, name), index) || *index > INT32_MAX)
        return e3_damaged(in->reader->source, "a tag has no index for \"%s\"", name);
    return E3SYM_OK;
}

static uint32_t index_or(const char **attributes, const char *name, uint32_t otherwise) {
    int64_t index;
    return e3_is_count(e3_xml_text(attributes, name), &index) ? (uint32_t)index : otherwise;
}

static e3sym_status list_model(package *in, const char *path, part *model) {
    *model = e3_zip_find(&in->zip, path);
    if (!*model)
        return e3_damaged(in->reader->source, "its part %.100s is missing", path);
    bool *is_listed = &in->is_listed[*model - in->zip.entries];
    if (!*is_listed)
        in->models[in->model_count++] = *model;
    *is_listed = true;
    return E3SYM_OK;
}

static e3sym_status add_value(package *in, const double *value) {
    in->open->values.count++;
    return e3_check_memory(in->reader->source, e3_list_append(&in->values, value, 1, sizeof(vec3)));
}

/* `names` has one letter for each. */
static e3sym_status add_numbers(package *in, const char **attributes, const char *names) {
    double value[3] = {0};
    for (int i = 0; names[i]; i++) {
        const char name[] = {names[i], '\0'};
        e3_text text = e3_xml_text(attributes, name);
        if (!e3_take_number(&text, &value[i]))
            return e3_damaged(in->reader->source, "a tag has no number for \"%s\"", name);
    }
    return add_value(in, value);
}

static e3sym_status add_color(package *in, e3_text text) {
    char *end;
    unsigned long long bits = strtoull(text.at + (*text.at == '#'), &end, 16);
    bits >>= end - text.at == sizeof "#RRGGBBAA" - 1 ? 8 : 0;
    return add_value(in, (double[]){(uint8_t)(bits >> 16), (uint8_t)(bits >> 8), (uint8_t)bits});
}

/* Gives the number of indices in the list, and the one at `place`, or the last if that is 0. */
static int read_list(e3_text list, int place, uint32_t *found) {
    int count = 0;
    *found = 0;
    for (int64_t index; e3_take_integer(&list, &index);)
        *found = ++count == place || !place ? (uint32_t)index : *found;
    return count;
}

static e3sym_status add_triangle(package *in, const char **attributes) {
    static const char *const names[] = {"v1", "v2", "v3"};
    for (int i = 0; i < 3; i++) {
        int64_t index;
        E3_TRY(take_index(in, attributes, names[i], &index));
        E3_TRY(e3_add_index(in->reader, &in->corners, (double)index, in->open->values.count));
    }
    in->open->triangles.count++;
    uint32_t first = attributes[6] ? index_or(attributes, "p1", E3_NO_INDEX) : E3_NO_INDEX;
    if (first == E3_NO_INDEX || !e3_wants_colors(in->reader))
        return E3SYM_OK;
    properties own = {
        index_or(attributes, "pid", in->open->defaults.group),
        {first, index_or(attributes, "p2", first), index_or(attributes, "p3", first)}};
    return e3_check_memory(in->reader->source,
                           e3_list_pad(&in->properties, in->corners.count / 3 - 1, sizeof own, 0) &&
                               E3_APPEND(&in->properties, own));
}

/* A transform lists the images of the three axes, and then of the origin. */
static e3sym_status add_use(package *in, const char **attributes) {
    enum {
        NUMBERS = 12
    };
    e3_text path = e3_xml_text(attributes, "path"), rest = e3_xml_text(attributes, "transform");
    double m[NUMBERS] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    if (e3_skip_blanks(&rest) && e3_take_numbers(&rest, m, NUMBERS) < NUMBERS)
        return e3_damaged(in->reader->source, "a transform has fewer than %d numbers", NUMBERS);
    use added = {
        {in->model, 0},
        {{{{m[0], m[3], m[6]}, {m[1], m[4], m[7]}, {m[2], m[5], m[8]}}}, {m[9], m[10], m[11]}}};
    E3_TRY(take_index(in, attributes, "objectid", &added.target.id));
    if (e3_length(path))
        E3_TRY(list_model(in, path.at, &added.target.model));
    in->open->uses.count++;
    return e3_check_memory(in->reader->source, E3_PUSH(&in->uses, &in->reader->scratch, added));
}

static e3sym_status add_resource(package *in, e3_text tag, const char **attributes) {
    uint32_t index = index_or(attributes, "pindex", 0);
    resource added = {.key = {in->model, BUILD_ID},
                      .values.first = in->values.count,
                      .triangles.first = in->corners.count / 3,
                      .uses.first = in->uses.count,
                      .defaults = {index_or(attributes, "pid", 0), {index, index, index}},
                      .material = E3_NO_INDEX};
    if (e3_is_among(tag, "basematerials colorgroup")) {
        added.kind = COLORS;
    } else if (e3_is(tag, "texture2d")) {
        added.kind = TEXTURE;
        added.image = e3_zip_find(&in->zip, e3_xml_text(attributes, "path").at);
    } else if (e3_is(tag, "texture2dgroup")) {
        added.kind = TEXTURE_COORDINATES;
        added.defaults.group = index_or(attributes, "texid", 0);
    } else if (e3_is(tag, "multiproperties")) {
        added.kind = LAYERS;
        added.layer_count = read_list(e3_xml_text(attributes, "pids"), 0, &added.defaults.group);
    } else if (e3_is_among(e3_xml_text(attributes, "type"), "other support solidsupport")) {
        added.kind = AID;
    }
    if (!e3_is(tag, "build"))
        E3_TRY(take_index(in, attributes, "id", &added.key.id));
    if (!E3_PUSH(&in->resources, &in->reader->scratch, added))
        return e3_no_memory(in->reader->source);
    in->open = &in->resources.items[in->resources.count - 1];
    in->reader->file->unread |= e3_length(e3_xml_text(attributes, "name")) ? E3_GROUPS : 0;
    return E3SYM_OK;
}

/* A consumer must refuse a model that requires an extension that it does not know. */
static e3sym_status begin_model(package *in, const char **attributes) {
    static const char known[] = "http://schemas.microsoft.com/3dmanufacturing/core/2015/02 "
                                "http://schemas.microsoft.com/3dmanufacturing/material/2015/02 "
                                "http://schemas.microsoft.com/3dmanufacturing/production/2015/06 "
                                "http://schemas.microsoft.com/3dmanufacturing/trianglesets/2021/07";
    e3sym_file *file = in->reader->file;
    for (e3_text rest = e3_xml_text(attributes, "requiredextensions"); e3_skip_blanks(&rest);) {
        e3_text prefix = e3_take_word(&rest), space = prefix;
        for (const char **at = attributes; *at; at += 2)
            if (e3_starts_with(e3_text_of(*at), "xmlns:") && e3_is(prefix, *at + strlen("xmlns:")))
                space = e3_text_of(at[1]);
        if (!e3_is_among(space, known))
            return e3_damaged(in->reader->source,
                              "it requires the extension %.*s, which is not supported: export it "
                              "as a plain mesh",
                              e3_min_int((int)e3_length(space), 100), space.at);
    }
    e3_text unit = e3_xml_text(attributes, "unit");
    if (in->model != in->models[0] || !e3_is_among(unit, "micron centimeter inch foot meter"))
        return E3SYM_OK;
    file->unit = e3_copy_text(&file->arena, unit);
    return e3_check_memory(in->reader->source, file->unit);
}

static e3sym_status add_content(package *in, e3_text tag, const char **attributes) {
    if (e3_is_among(tag, "item component"))
        return add_use(in, attributes);
    if (e3_is(tag, "color"))
        return add_color(in, e3_xml_text(attributes, "color"));
    if (e3_is(tag, "tex2coord"))
        return add_numbers(in, attributes, "uv");
    if (e3_is_among(tag, "beamlattice booleanshape displacementmesh levelset"))
        return e3_damaged(in->reader->source, "it has a <%s>: export it as a plain mesh", tag.at);
    if (e3_is_among(tag, "base multi"))
        in->reader->file->unread |= E3_MATERIALS;
    if (e3_is(tag, "base"))
        return add_color(in, e3_xml_text(attributes, "displaycolor"));
    if (!e3_is(tag, "multi"))
        return E3SYM_OK;
    uint32_t index;
    read_list(e3_xml_text(attributes, "pindices"), in->open->layer_count, &index);
    return add_value(in, (double[]){index, 0, 0});
}

static e3sym_status on_model_tag(void *context, const char *name, const char **attributes) {
    package *in = context;
    if (!strcmp(name, "vertex"))
        return in->open && attributes ? add_numbers(in, attributes, "xyz") : E3SYM_OK;
    if (!strcmp(name, "triangle"))
        return in->open && attributes ? add_triangle(in, attributes) : E3SYM_OK;
    e3_text tag = e3_text_of(name);
    if (e3_is_among(tag, "object build basematerials colorgroup texture2d texture2dgroup "
                         "multiproperties")) {
        in->open = NULL;
        return attributes ? add_resource(in, tag, attributes) : E3SYM_OK;
    }
    if (!attributes)
        return E3SYM_OK;
    in->reader->file->unread |= e3_is(tag, "metadata")                       ? E3_COMMENTS
                                : e3_is(tag, "compositematerials")           ? E3_MATERIALS
                                : e3_is_among(tag, "slicestack triangleset") ? E3_OTHER_DATA
                                                                             : 0;
    return e3_is(tag, "model") ? begin_model(in, attributes)
           : in->open          ? add_content(in, tag, attributes)
                               : E3SYM_OK;
}

static e3sym_status on_relationship_tag(void *context, const char *name, const char **attributes) {
    package *in = context;
    if (!attributes || in->model_count || strcmp(name, "Relationship") != 0 ||
        !e3_is(e3_xml_text(attributes, "Type"),
               "http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"))
        return E3SYM_OK;
    return list_model(in, e3_xml_text(attributes, "Target").at, &in->model);
}

static int by_key(const void *a, const void *b) {
    const key *left = a, *right = b;
    return left->model != right->model ? (left->model > right->model ? 1 : -1)
                                       : (left->id > right->id) - (left->id < right->id);
}

static resource *find(const package *in, key wanted) {
    return bsearch(&wanted, in->resources.items, in->resources.count, sizeof(resource), by_key);
}

static e3sym_status leave_out_volume(package *in) {
    if (!in->open || in->volume.first + in->volume.count > in->open->triangles.count)
        return e3_damaged(in->reader->source, "a slicer's modifier is not in the model");
    uint32_t *corners = in->corners.items;
    for (size_t at = 3 * (in->open->triangles.first + in->volume.first);
         in->volume.count && corners[at] != E3_NO_INDEX; at += 3, in->volume.count--)
        corners[at] = E3_NO_INDEX;
    in->open->has_modifiers = true;
    return E3SYM_OK;
}

/* PrusaSlicer joins an object's modifiers to its mesh, and lists their triangles in its settings.
 * Bambu Studio and OrcaSlicer make them objects of the type "other". */
static e3sym_status on_settings_tag(void *context, const char *name, const char **attributes) {
    package *in = context;
    if (!attributes)
        return E3SYM_OK;
    e3_text setting = e3_xml_text(attributes, "key"), value = e3_xml_text(attributes, "value");
    if (!strcmp(name, "object"))
        in->open = find(in, (key){in->models[0], index_or(attributes, "id", 0)});
    if (!strcmp(name, "volume")) {
        in->volume.first = index_or(attributes, "firstid", 0);
        in->volume.count = (uint32_t)(index_or(attributes, "lastid", 0) + 1 - in->volume.first);
    }
    if (e3_is(e3_xml_text(attributes, "subtype"), "negative_part") ||
        (e3_is(setting, "volume_type") && e3_is(value, "NegativeVolume")))
        return e3_damaged(in->reader->source, "a negative volume cuts the part only in the slicer: "
                                              "export it as a plain mesh");
    bool is_aid = e3_is(setting, "volume_type")
                      ? e3_is_among(value, "ParameterModifier SupportEnforcer SupportBlocker")
                      : e3_is(setting, "modifier") && e3_is(value, "1");
    return is_aid ? leave_out_volume(in) : E3SYM_OK;
}

static e3sym_status parse(package *in, part document, e3_tag_fn *on_tag) {
    if (!document)
        return E3SYM_OK;
    e3_xml xml = {.source = in->reader->source,
                  .title = document->name,
                  .on_tag = on_tag,
                  .context = in,
                  .is_bulky = true};
    in->model = document;
    in->open = NULL;
    return e3_xml_end(&xml, e3_zip_unpack(&in->zip, document, e3_xml_feed, &xml));
}

static e3sym_status list_resources(package *in) {
    e3_reader *reader = in->reader;
    E3_TRY(e3_zip_open(reader->source, &reader->scratch, &in->zip));
    in->is_listed = E3_ZEROED(&reader->scratch, bool, in->zip.count);
    in->models = E3_NEW(&reader->scratch, const e3_zip_entry *, in->zip.count);
    if (!in->is_listed || !in->models)
        return e3_no_memory(reader->source);
    E3_TRY(parse(in, e3_zip_find(&in->zip, "_rels/.rels"), on_relationship_tag));
    if (!in->model_count)
        E3_TRY(list_model(in, "3D/3dmodel.model", &in->model));
    for (size_t i = 0; i < in->model_count; i++)
        E3_TRY(parse(in, in->models[i], on_model_tag));
    if (!in->resources.count)
        return e3_damaged(reader->source, "the archive holds no 3MF model");
    qsort(in->resources.items, in->resources.count, sizeof(resource), by_key);
    for (part entry = in->zip.entries; entry < in->zip.entries + in->zip.count; entry++)
        if (entry->size && !in->is_listed[entry - in->zip.entries] &&
            !strstr(entry->name, ".rels") && !e3_is(e3_text_of(entry->name), "[Content_Types].xml"))
            reader->file->unread |= E3_OTHER_DATA;
    E3_TRY(parse(in, e3_zip_find(&in->zip, "Metadata/Slic3r_PE_model.config"), on_settings_tag));
    return parse(in, e3_zip_find(&in->zip, "Metadata/model_settings.config"), on_settings_tag);
}

/* ---- Colours ---- */

static e3sym_status keep_piece(void *context, e3_text piece) {
    char **at = context;
    memcpy(*at, piece.at, e3_length(piece));
    *at += e3_length(piece);
    return E3SYM_OK;
}

static e3sym_status add_material(package *in, resource *texture) {
    e3sym_file *file = in->reader->file;
    if (!texture->image)
        return e3_damaged(in->reader->source, "the picture of texture %lld is missing",
                          (long long)texture->key.id);
    uint64_t size = texture->image->size < in->zip.room ? texture->image->size : in->zip.room;
    char *start = E3_NEW(&file->arena, char, size), *end = start;
    const char *name = e3_copy_text(&file->arena, e3_text_of(texture->image->name));
    if (!start || !name)
        return e3_no_memory(in->reader->source);
    E3_TRY(e3_zip_unpack(&in->zip, texture->image, keep_piece, (void *)&end));
    texture->material = (uint32_t)file->materials.count;
    file->unread |= E3_MATERIALS;
    return e3_check_memory(
        in->reader->source,
        e3_add_texture(file, (e3_image_source){.name = name, .bytes = {start, end}}));
}

static e3sym_status texture_face(package *in, const resource *group, const vec3 *values) {
    e3sym_file *file = in->reader->file;
    e3_attribute_lists *lists = &file->texture_coordinates;
    resource *texture = find(in, (key){group->key.model, group->defaults.group});
    if (!texture)
        return e3_damaged(in->reader->source, "texture %u is missing", group->defaults.group);
    if (texture->material == E3_NO_INDEX)
        E3_TRY(add_material(in, texture));
    if (!e3_use_material(&file->face_materials, file->face_count, texture->material) ||
        !e3_use_material(&file->face_materials, file->face_count + 1, E3_NO_INDEX) ||
        !e3_list_pad(&lists->indices, 3 * file->face_count, sizeof(uint32_t), UINT8_MAX))
        return e3_no_memory(in->reader->source);
    for (int i = 0; i < 3; i++) {
        E3_TRY(
            e3_add_index(in->reader, &lists->indices, (double)lists->values.count / 2, UINT32_MAX));
        E3_TRY(e3_add_floats(in->reader, &lists->values, (double[]){values[i].x, values[i].y}, 2));
    }
    return E3SYM_OK;
}

/* Colours go both to the face and to its points. Only the whole build shows which to keep. */
static e3sym_status color_face(package *in, const uint32_t *points, const vec3 *values) {
    e3_reader *reader = in->reader;
    if (!e3_list_pad(&reader->color_levels, reader->file->points.count, sizeof(float), UINT8_MAX))
        return e3_no_memory(reader->source);
    double mean[3] = {0};
    for (int corner = 0; corner < 3; corner++) {
        const double rgb[] = {values[corner].x, values[corner].y, values[corner].z};
        in->has_gradients |= values[corner].x != values->x || values[corner].y != values->y ||
                             values[corner].z != values->z;
        float *levels = (float *)reader->color_levels.items + 3 * (size_t)points[corner];
        for (int i = 0; i < 3; i++) {
            float level = (float)(rgb[i] / UINT8_MAX);
            in->has_seams |= !isnan(levels[i]) && levels[i] != level;
            levels[i] = level;
            mean[i] += level / 3.0;
        }
    }
    return e3_add_color(reader, &reader->face_color_levels, reader->file->face_count, mean);
}

/* A group that is not known, such as one of mixed materials, leaves the face plain. */
static e3sym_status paint_face(package *in, part model, properties given, const uint32_t *points) {
    const resource *group = find(in, (key){model, given.group});
    for (bool is_layer = false; group && group->kind >= COLORS; is_layer = true) {
        vec3 values[3];
        for (int i = 0; i < 3; i++) {
            if (given.values[i] >= group->values.count)
                return e3_damaged(in->reader->source, "property group %lld has no entry %u",
                                  (long long)group->key.id, given.values[i]);
            values[i] = ((const vec3 *)in->values.items)[group->values.first + given.values[i]];
        }
        if (group->kind != LAYERS)
            return group->kind == COLORS ? color_face(in, points, values)
                                         : texture_face(in, group, values);
        for (int i = 0; i < 3; i++)
            given.values[i] = (uint32_t)e3_clamp(values[i].x, 0, UINT32_MAX);
        group = is_layer ? NULL : find(in, (key){model, group->defaults.group});
    }
    return E3SYM_OK;
}

/* ---- Placing the build ---- */

/* Each object is measured once, so one that doubles at every level is refused at no cost. */
static e3sym_status measure(const package *in, resource *object, int depth) {
    e3_source *source = in->reader->source;
    if (object->height < 0)
        return e3_damaged(source, "object %lld contains itself", (long long)object->key.id);
    if (depth + object->height > MOST_HEIGHT)
        return e3_too_large(source, "its components are nested past %d deep", MOST_HEIGHT);
    if (object->height)
        return E3SYM_OK;
    int height = 1;
    object->height = -1;
    object->bytes = (double)(sizeof *object + object->values.count * sizeof(vec3) +
                             object->triangles.count * 3 * sizeof(uint32_t));
    for (size_t i = 0; i < object->uses.count; i++) {
        key wanted = in->uses.items[object->uses.first + i].target;
        resource *target = find(in, wanted);
        if (!target || target->kind > AID)
            return e3_damaged(source, "object %lld of %.100s is missing", (long long)wanted.id,
                              wanted.model->name);
        E3_TRY(measure(in, target, depth + 1));
        height = e3_max_int(height, target->height + 1);
        object->bytes += target->bytes;
    }
    object->height = height;
    return E3SYM_OK;
}

/* Adds the object's vertices, but for a modifier's, and gives the number that each then has. */
static e3sym_status place_vertices(package *in, const resource *object, const e3_affine *placement,
                                   uint32_t *numbers) {
    for (size_t i = 0; object->has_modifiers && i < 3 * object->triangles.count; i++) {
        const uint32_t *corners = (const uint32_t *)in->corners.items + 3 * object->triangles.first;
        if (corners[i / 3 * 3] != E3_NO_INDEX)
            numbers[corners[i]] = 1;
    }
    for (size_t i = 0; i < object->values.count; i++) {
        if (object->has_modifiers && !numbers[i])
            continue;
        numbers[i] = (uint32_t)(in->reader->file->points.count / 3);
        vec3 point = e3_move(placement, ((const vec3 *)in->values.items)[object->values.first + i]);
        E3_TRY(e3_add_point(in->reader, (double[]){point.x, point.y, point.z}));
    }
    return E3SYM_OK;
}

static e3sym_status place_mesh(package *in, const resource *object, const e3_affine *placement) {
    e3_reader *reader = in->reader;
    e3_arena mark = reader->scratch;
    uint32_t *numbers = E3_ZEROED(&reader->scratch, uint32_t, object->values.count);
    if (!numbers)
        return e3_no_memory(reader->source);
    reader->file->unread |= reader->file->points.count ? E3_GROUPS : 0;
    E3_TRY(place_vertices(in, object, placement, numbers));
    int second = mat3_determinant(placement->linear) < 0 ? 2 : 1, order[] = {0, second, 3 - second};
    for (size_t i = object->triangles.first; i < object->triangles.first + object->triangles.count;
         i++) {
        const uint32_t *corners = (const uint32_t *)in->corners.items + 3 * i;
        if (corners[0] == E3_NO_INDEX)
            continue;
        const properties *own = in->properties.items;
        own = i < in->properties.count && own[i].group ? &own[i] : &object->defaults;
        properties turned = *own;
        uint32_t *points = E3_GROW(&reader->file->corners, uint32_t, 3);
        if (!points)
            return e3_no_memory(reader->source);
        for (int corner = 0; corner < 3; corner++) {
            points[corner] = numbers[corners[order[corner]]];
            turned.values[corner] = own->values[order[corner]];
        }
        if (turned.group && e3_wants_colors(reader))
            E3_TRY(paint_face(in, object->key.model, turned, points));
        reader->file->face_count++;
    }
    e3_arena_rewind(&reader->scratch, mark);
    return E3SYM_OK;
}

static e3sym_status place(package *in, const resource *object, const e3_affine *placement) {
    if (object->kind == AID) {
        in->reader->file->unread |= E3_OTHER_DATA;
        return E3SYM_OK;
    }
    for (size_t i = 0; i < object->uses.count; i++) {
        const use *used = &in->uses.items[object->uses.first + i];
        e3_affine inner = e3_affine_then(&used->transform, placement);
        E3_TRY(place(in, find(in, used->target), &inner));
    }
    return object->values.count ? place_mesh(in, object, placement) : E3SYM_OK;
}

static e3sym_status place_build(package *in) {
    e3_reader *reader = in->reader;
    resource *build = find(in, (key){in->models[0], BUILD_ID});
    if (!build)
        return e3_damaged(reader->source, "%.100s has no build", in->models[0]->name);
    E3_TRY(measure(in, build, 0));
    if (build->bytes > (double)(E3_BASE_MESH_BYTES + E3_MOST_EXPANSION * reader->source->size))
        return e3_too_large(reader->source,
                            "its copies of meshes expand past the limit for its size");
    E3_TRY(place(in, build, &(e3_affine){mat3_identity(), {0, 0, 0}}));
    bool is_by_point = in->has_gradients && !in->has_seams;
    e3_list_free(is_by_point ? &reader->face_color_levels : &reader->color_levels);
    reader->file->unread |= in->has_gradients && in->has_seams ? E3_COLORS : 0;
    return E3SYM_OK;
}

e3sym_status e3_read_3mf(e3_reader *reader) {
    package in = {.reader = reader};
    e3sym_status status = list_resources(&in);
    status = status ? status : place_build(&in);
    e3_list_free(&in.values);
    e3_list_free(&in.corners);
    e3_list_free(&in.properties);
    return status;
}
