#include "io/scene/gltf.h"

#include "io/file.h"
#include "io/glb.h"

/* Empty if the file has no more. */
static e3_text take_chunk(e3_text *rest) {
    if (e3_length(*rest) < E3_GLB_CHUNK_HEADER_SIZE)
        return e3_text_of("");
    size_t size = e3_uint32_at(rest->at);
    const char *start = rest->at + E3_GLB_CHUNK_HEADER_SIZE;
    rest->at = size < (size_t)(rest->end - start) ? start + size : rest->end;
    return (e3_text){start, rest->at};
}

static void check_extensions(const json_t *document, e3_verdict *verdict) {
    const json_t *required = json_object_get(document, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        if (name && (strstr(name, "quantization") || strstr(name, "meshopt")))
            E3_CONDEMN(verdict, E3SYM_ERROR_FORMAT,
                       "it needs %.60s, which is not supported: export it without", name);
    }
    const json_t *used = json_object_get(document, "extensionsUsed");
    for (size_t i = 0; i < json_array_size(used); i++) {
        const char *name = json_string_value(json_array_get(used, i));
        if (name && strstr(name, "gpu_instancing"))
            E3_CONDEMN(verdict, E3SYM_ERROR_FORMAT,
                       "it uses %.60s, which is not supported: export it without", name);
    }
}

static void remove_from_each(json_t *items, const char *key) {
    for (size_t i = 0; i < json_array_size(items); i++)
        json_object_del(json_array_get(items, i), key);
}

static unsigned strip(json_t *document) {
    static const struct {
        const char *key;
        e3_feature feature;
    } unwanted[] = {{"materials", E3_MATERIALS}, {"textures", E3_MATERIALS},
                    {"images", E3_MATERIALS},    {"animations", E3_ANIMATION},
                    {"skins", E3_ANIMATION},     {"cameras", E3_OTHER_DATA}};
    unsigned removed = 0;
    for (size_t i = 0; i < sizeof unwanted / sizeof *unwanted; i++) {
        removed |=
            json_array_size(json_object_get(document, unwanted[i].key)) ? unwanted[i].feature : 0;
        json_object_del(document, unwanted[i].key);
    }
    json_t *nodes = json_object_get(document, "nodes"),
           *meshes = json_object_get(document, "meshes");
    remove_from_each(nodes, "skin");
    remove_from_each(nodes, "camera");
    remove_from_each(nodes, "extensions");
    for (size_t i = 0; i < json_array_size(meshes); i++) {
        json_t *primitives = json_object_get(json_array_get(meshes, i), "primitives");
        remove_from_each(primitives, "material");
        remove_from_each(primitives, "targets");
    }
    if (!json_object_get(document, "scene") && json_array_size(json_object_get(document, "scenes")))
        json_object_set_new(document, "scene", json_integer(0));
    return removed;
}

void e3_strip_gltf(e3_text *bytes, e3_verdict *verdict) {
    bool is_binary = e3_length(*bytes) >= E3_GLB_HEADER_SIZE && e3_starts_with(*bytes, "glTF");
    e3_text rest = {is_binary ? bytes->at + E3_GLB_HEADER_SIZE : bytes->end, bytes->end};
    e3_text text = is_binary ? take_chunk(&rest) : *bytes, data = take_chunk(&rest);
    text.at += e3_starts_with(text, E3_UTF8_MARK) ? strlen(E3_UTF8_MARK) : 0;
    json_error_t fault;
    json_t *document =
        json_loadb(text.at, e3_length(text), JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &fault);
    if (!document)
        E3_CONDEMN(verdict, E3SYM_ERROR_FORMAT, "line %d: its JSON is damaged: %s", fault.line,
                   fault.text);
    else if (!json_object_get(document, "asset"))
        E3_CONDEMN(verdict, E3SYM_ERROR_FORMAT, "its JSON has no \"asset\", as glTF does");
    check_extensions(document, verdict);
    bool is_version_1 = json_is_object(json_object_get(document, "meshes"));
    if (verdict->status || is_version_1)
        return;
    verdict->flags = strip(document);
    char *made = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&made, &size);
    if (!stream ||
        !(is_binary ? e3_put_glb(stream, document, data.at, e3_length(data))
                    : !json_dumpf(document, stream, JSON_COMPACT)) ||
        ferror(stream) || fclose(stream))
        E3_CONDEMN(verdict, E3SYM_ERROR_MEMORY, "out of memory");
    else
        *bytes = (e3_text){made, made + size};
}
