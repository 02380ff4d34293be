#include "io/gltf/draco.h"

#include "io/gltf/placement.h"
#include "io/import.h"

/* The request and the reply go through the primitives in the same order. */
typedef e3sym_status visit_fn(e3_gltf *gltf, json_t *primitive, json_t *extension, void *context);

static e3sym_status visit_compressed(e3_gltf *gltf, visit_fn *visit, void *context) {
    const json_t *meshes = json_object_get(gltf->json, "meshes");
    for (size_t mesh = 0; mesh < json_array_size(meshes); mesh++) {
        const json_t *primitives = json_object_get(json_array_get(meshes, mesh), "primitives");
        for (size_t i = 0; i < json_array_size(primitives); i++) {
            json_t *primitive = json_array_get(primitives, i),
                   *extension = e3_gltf_extension(primitive, E3_GLTF_DRACO);
            if (extension)
                E3_TRY(visit(gltf, primitive, extension, context));
        }
    }
    return E3SYM_OK;
}

static e3sym_status ask(e3_gltf *gltf, json_t *primitive, json_t *extension, void *request) {
    e3_text bytes = e3_gltf_view(gltf, extension);
    if (!bytes.at || e3_length(bytes) > UINT32_MAX)
        return e3_damaged(gltf->source, "a Draco mesh lies outside its buffer");
    E3_TRY(e3_gltf_spend(gltf, e3_length(bytes), 1));
    json_t *ids = json_object_get(extension, "attributes"), *id;
    e3_draco_request head = {(uint32_t)json_object_size(ids), (uint32_t)e3_length(bytes)};
    bool done = e3_list_append(request, &head, sizeof head, 1);
    const char *name;
    json_object_foreach(ids, name, id) {
        e3_accessor accessor;
        E3_TRY(e3_gltf_describe(gltf, e3_gltf_attribute(primitive, name), &accessor));
        e3_draco_attribute wanted = {(uint32_t)e3_json_index(id), (uint32_t)accessor.stride};
        done = done && e3_list_append(request, &wanted, sizeof wanted, 1);
    }
    return e3_check_memory(gltf->source,
                           done && e3_list_append(request, bytes.at, e3_length(bytes), 1));
}

static e3sym_status take_values(e3_gltf *gltf, e3_text *reply, e3_accessor *accessor,
                                bool is_attribute) {
    size_t size = e3_accessor_size(accessor);
    if (accessor->count > e3_length(*reply) / size)
        return e3_damaged(gltf->source, "a Draco mesh differs from its accessors");
    char *to = e3_gltf_allocate(gltf, accessor, is_attribute);
    for (size_t item = 0; to && item < accessor->count; item++, reply->at += size)
        memcpy(to + item * accessor->stride, reply->at, size);
    return gltf->source->status;
}

static e3sym_status expand(e3_gltf *gltf, json_t *primitive, json_t *extension, void *context) {
    e3_text *reply = context;
    e3_draco_reply head;
    if (e3_length(*reply) < sizeof head)
        return e3_damaged(gltf->source, "a Draco mesh differs from its accessors");
    memcpy(&head, reply->at, sizeof head);
    reply->at += sizeof head;
    e3_accessor accessor = {
        .count = (size_t)3 * head.triangle_count, .width = 1, .type = E3_UINT32};
    E3_TRY(take_values(gltf, reply, &accessor, false));
    if (head.triangle_count) {
        e3_gltf_set_integer(gltf, primitive, "indices",
                            e3_gltf_put_accessor(gltf, &accessor, false, SIZE_MAX, SIZE_MAX));
        e3_gltf_set_integer(gltf, primitive, "mode", E3_GL_TRIANGLES);
    }
    json_t *ids = json_object_get(extension, "attributes"), *id;
    const char *name;
    json_object_foreach(ids, name, id) {
        const json_t *index = e3_gltf_attribute(primitive, name);
        E3_TRY(e3_gltf_describe(gltf, index, &accessor));
        accessor.count = head.point_count;
        E3_TRY(take_values(gltf, reply, &accessor, true));
        e3_gltf_put_accessor(gltf, &accessor, true, e3_json_index(index), SIZE_MAX);
    }
    json_object_del(json_object_get(primitive, "extensions"), E3_GLTF_DRACO);
    return gltf->source->status;
}

e3sym_status e3_gltf_expand_draco(e3_gltf *gltf) {
    e3_list request = {0};
    e3sym_status status = visit_compressed(gltf, ask, &request);
    if (!status && request.count) {
        e3_arena mark = gltf->scratch;
        e3_text bytes = {request.items, (char *)request.items + request.count}, reply;
        e3_verdict verdict;
        status = e3_import(gltf->source, "draco", bytes, &gltf->scratch, &reply, &verdict);
        status = status ? status : visit_compressed(gltf, expand, &reply);
        e3_arena_rewind(&gltf->scratch, mark);
        e3_gltf_drop_extension(gltf, E3_GLTF_DRACO);
    }
    e3_list_free(&request);
    return status;
}
