/* The containers and accessors of glTF 2.0 (Khronos, 2021), sections 3.6 and 4. */
#include "io/gltf/document.h"

#include "io/base64.h"
#include "io/linked.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    GLB_HEADER_SIZE = 12,
    CHUNK_HEADER_SIZE = 8,
    VERTEX_BUFFER = 34962,
    INDEX_BUFFER = 34963
};

static const int component_types[E3_TYPE_COUNT] = {
    5120, 5121, 5122, 5123, 5124, 5125, [E3_FLOAT32] = 5126};
static const char *const width_names[] = {
    [1] = "SCALAR", [2] = "VEC2", [3] = "VEC3", [4] = "VEC4", [9] = "MAT3", [16] = "MAT4"};
static const char base64_digits[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/* ---- JSON ---- */

size_t e3_json_index(const json_t *value) {
    double number = json_is_number(value) ? json_number_value(value) : -1;
    return number >= 0 && number < 0x1p48 && number == floor(number) ? (size_t)number : SIZE_MAX;
}

static size_t size_at(const json_t *object, const char *key, size_t otherwise) {
    const json_t *value = json_object_get(object, key);
    return value ? e3_json_index(value) : otherwise;
}

void e3_json_numbers(const json_t *object, const char *key, double *values, size_t count) {
    const json_t *array = json_object_get(object, key);
    for (size_t i = 0; i < count && i < json_array_size(array); i++)
        values[i] = json_number_value(json_array_get(array, i));
}

void e3_gltf_set(e3_gltf *gltf, json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value))
        (void)e3_no_memory(gltf->source);
}

void e3_gltf_set_integer(e3_gltf *gltf, json_t *object, const char *key, json_int_t value) {
    e3_gltf_set(gltf, object, key, json_integer(value));
}

json_int_t e3_gltf_append(e3_gltf *gltf, json_t *object, const char *array, json_t *value) {
    if (!json_is_array(json_object_get(object, array)))
        e3_gltf_set(gltf, object, array, json_array());
    json_t *items = json_object_get(object, array);
    if (json_array_append_new(items, value))
        (void)e3_no_memory(gltf->source);
    return (json_int_t)json_array_size(items) - 1;
}

void e3_gltf_drop_extension(e3_gltf *gltf, const char *name) {
    static const char *const lists[] = {"extensionsUsed", "extensionsRequired"};
    for (int list = 0; list < 2; list++) {
        json_t *names = json_object_get(gltf->json, lists[list]);
        for (size_t i = json_array_size(names); i--;) {
            const char *listed = json_string_value(json_array_get(names, i));
            if (listed && !strcmp(listed, name))
                json_array_remove(names, i);
        }
        if (!json_array_size(names))
            json_object_del(gltf->json, lists[list]);
    }
}

e3sym_status e3_gltf_spend(e3_gltf *gltf, uint64_t count, uint64_t size) {
    if (size && count > gltf->allowance / size)
        return e3_too_large(gltf->source,
                            "its copies of meshes expand past the limit for its size");
    gltf->allowance -= count * size;
    return E3SYM_OK;
}

/* ---- Loading ---- */

e3sym_status e3_gltf_decode_data(e3_gltf *gltf, const char *uri, e3_text *bytes) {
    const char *mark = strstr(uri, ";base64,");
    *bytes = (e3_text){0};
    if (!mark)
        return E3SYM_OK;
    e3_base64 digits = {.rest = e3_before(e3_text_of(mark + strlen(";base64,")), '=')};
    size_t room = e3_length(digits.rest) / 4 * 3 + 3;
    char *start = E3_NEW(&gltf->arena, char, room);
    if (!start)
        return e3_no_memory(gltf->source);
    size_t count = e3_base64_take(&digits, start, room);
    if (!digits.has_strays)
        *bytes = e3_text_at(start, count);
    return E3SYM_OK;
}

const char *e3_gltf_file_name(e3_arena *arena, const char *uri) {
    char *name = E3_ZEROED(arena, char, strlen(uri) + 1);
    for (char *to = name; name && *uri; uri++) {
        bool is_escape = *uri == '%' && isxdigit((uint8_t)uri[1]) && isxdigit((uint8_t)uri[2]);
        *to++ = (char)(is_escape ? strtol((char[]){uri[1], uri[2], 0}, NULL, 16) : *uri);
        uri += is_escape ? 2 : 0;
    }
    return name;
}

/* Any bytes can pass for a buffer, and would reach an output. So it must be in the file's folder.
 */
static e3sym_status load_buffer_file(e3_gltf *gltf, const char *uri, e3_text *bytes) {
    e3_source *source = gltf->source, linked = {.error = source->error};
    const char *name = e3_gltf_file_name(&gltf->scratch, uri);
    const char *path = name ? e3_linked_path(&gltf->scratch, source->name, name) : NULL;
    if (!path)
        return e3_no_memory(source);
    if (source->origin.kind != E3_PATH_FILE || !e3_stays_inside(name) ||
        e3_stat(path).kind != E3_PATH_FILE)
        return e3_refuse(source, E3SYM_ERROR_FILE,
                         "it needs \"%.200s\", which is not a file in its own folder or below",
                         uri);
    e3sym_status status =
        e3_read_linked(&linked, &gltf->scratch, source->name, "buffer", name, bytes);
    status = status ? status : e3_check_memory(source, e3_keep_text(&gltf->arena, bytes));
    e3_source_close(&linked);
    gltf->allowance += status ? 0 : E3_MOST_EXPANSION * linked.size;
    return status;
}

static e3sym_status load_buffers(e3_gltf *gltf, e3_text chunk, e3_text *loaded) {
    const json_t *buffers = json_object_get(gltf->json, "buffers");
    json_t *seen = json_object(); /* so that a file counts once towards the allowance */
    e3sym_status status = E3SYM_OK;
    for (size_t i = 0; !status && i < json_array_size(buffers); i++) {
        const char *uri = json_string_value(json_object_get(json_array_get(buffers, i), "uri"));
        if (!uri) {
            loaded[i] = i ? (e3_text){0} : chunk;
        } else if (e3_starts_with(e3_text_of(uri), "data:")) {
            status = e3_gltf_decode_data(gltf, uri, &loaded[i]);
        } else if (json_object_get(seen, uri)) {
            loaded[i] = loaded[e3_json_index(json_object_get(seen, uri))];
        } else {
            e3_gltf_set_integer(gltf, seen, uri, (json_int_t)i);
            status = load_buffer_file(gltf, uri, &loaded[i]);
        }
    }
    json_decref(seen);
    return status;
}

static e3sym_status load_views(e3_gltf *gltf, e3_text chunk) {
    size_t buffer_count = e3_gltf_count(gltf, "buffers");
    const json_t *views = json_object_get(gltf->json, "bufferViews");
    e3_text *buffers = E3_ZEROED(&gltf->scratch, e3_text, buffer_count);
    e3_text *bytes = E3_GROW(&gltf->views, e3_text, json_array_size(views));
    if (!buffers || !bytes)
        return e3_no_memory(gltf->source);
    E3_TRY(load_buffers(gltf, chunk, buffers));
    for (size_t i = 0; i < gltf->views.count; i++) {
        const json_t *view = json_array_get(views, i);
        size_t buffer = size_at(view, "buffer", SIZE_MAX), start = size_at(view, "byteOffset", 0),
               length = size_at(view, "byteLength", SIZE_MAX);
        e3_text whole = buffer < buffer_count ? buffers[buffer] : (e3_text){0};
        bool fits = whole.at && start <= e3_length(whole) && length <= e3_length(whole) - start;
        bytes[i] = fits ? (e3_text){whole.at + start, whole.at + start + length} : (e3_text){0};
    }
    return gltf->source->status;
}

/* Empty if the file has no more. Some writers leave out the padding. */
static e3_text take_chunk(e3_text *rest) {
    if (e3_length(*rest) < CHUNK_HEADER_SIZE)
        return e3_text_of("");
    size_t size = e3_uint32_at(rest->at);
    const char *start = rest->at + CHUNK_HEADER_SIZE;
    rest->at = size < (size_t)(rest->end - start) ? start + size : rest->end;
    return (e3_text){start, rest->at};
}

e3sym_status e3_gltf_load(e3_gltf *gltf, bool lasts) {
    static const char old[] = "it is glTF 1.0: convert it to glTF 2.0";
    e3_source *source = gltf->source;
    e3_text text, chunk = e3_text_of("");
    E3_TRY(e3_take_all(source, &text));
    gltf->allowance = E3_BASE_MESH_BYTES + E3_MOST_EXPANSION * source->size;
    if (e3_length(text) >= GLB_HEADER_SIZE && e3_starts_with(text, "glTF")) {
        if (e3_uint32_at(text.at + 4) == 1)
            return e3_damaged(source, old);
        if (e3_uint32_at(text.at + 8) > e3_length(text))
            return e3_cut_short(source, e3_uint32_at(text.at + 8), "bytes");
        e3_text rest = {text.at + GLB_HEADER_SIZE, text.end};
        text = take_chunk(&rest);
        chunk = take_chunk(&rest);
    }
    text.at += e3_starts_with(text, E3_UTF8_MARK) ? strlen(E3_UTF8_MARK) : 0;
    json_error_t fault;
    gltf->json =
        json_loadb(text.at, e3_length(text), JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &fault);
    if (!gltf->json)
        return e3_damaged(source, "line %d: its JSON is damaged: %s", fault.line, fault.text);
    if (!json_object_get(gltf->json, "asset"))
        return e3_damaged(source, "its JSON has no \"asset\", as glTF does");
    if (json_is_object(json_object_get(gltf->json, "meshes")))
        return e3_damaged(source, old);
    if (lasts && !e3_keep_text(&gltf->arena, &chunk))
        return e3_no_memory(source);
    return load_views(gltf, chunk);
}

void e3_gltf_free(e3_gltf *gltf) {
    json_decref(gltf->json);
    e3_list_free(&gltf->views);
    e3_arena_free(&gltf->arena);
    e3_arena_free(&gltf->scratch);
}

/* ---- Accessors ---- */

static e3_type type_of(const json_t *object) {
    size_t number = size_at(object, "componentType", SIZE_MAX);
    e3_type type = E3_INT8;
    while (type < E3_TYPE_COUNT && (!number || (size_t)component_types[type] != number))
        type++;
    return type;
}

static e3sym_status bad_accessor(e3_gltf *gltf, const json_t *index, const char *fault) {
    return e3_damaged(gltf->source, "accessor %g %s", json_number_value(index), fault);
}

e3sym_status e3_gltf_describe(e3_gltf *gltf, const json_t *index, e3_accessor *accessor) {
    const json_t *object = e3_gltf_item(gltf, "accessors", index);
    const char *name = json_string_value(json_object_get(object, "type"));
    *accessor = (e3_accessor){.count = size_at(object, "count", SIZE_MAX), .type = type_of(object)};
    accessor->is_normalized =
        json_is_true(json_object_get(object, "normalized")) && accessor->type != E3_FLOAT32;
    for (int width = 1; name && width < (int)(sizeof width_names / sizeof *width_names); width++)
        if (width_names[width] && !strcmp(name, width_names[width]))
            accessor->width = width;
    if (!accessor->width || accessor->type == E3_TYPE_COUNT || accessor->count > UINT32_MAX)
        return bad_accessor(gltf, index, object ? "has a wrong type or count" : "does not exist");
    accessor->stride = e3_accessor_size(accessor);
    return E3SYM_OK;
}

/* Where the items of `size` bytes that `holder` points to start, or NULL if they do not fit. */
static const char *locate(const e3_gltf *gltf, const json_t *holder, size_t count, size_t stride,
                          size_t size) {
    size_t start = size_at(holder, "byteOffset", 0);
    e3_text bytes = e3_gltf_view(gltf, holder);
    if (!bytes.at || start > e3_length(bytes) || !size || stride < size)
        return NULL;
    size_t room = e3_length(bytes) - start;
    return !count || (size <= room && count - 1 <= (room - size) / stride) ? bytes.at + start
                                                                           : NULL;
}

/* Starts from the accessor's own data, or from zeros. */
static e3sym_status fill_sparse(e3_gltf *gltf, const json_t *index, const json_t *sparse,
                                e3_accessor *accessor) {
    size_t size = e3_accessor_size(accessor);
    E3_TRY(e3_gltf_spend(gltf, accessor->count, size));
    char *filled = e3_arena_zeroed(&gltf->scratch, accessor->count, size);
    if (!filled)
        return e3_no_memory(gltf->source);
    for (size_t item = 0; accessor->data && item < accessor->count; item++)
        memcpy(filled + item * size, accessor->data + item * accessor->stride, size);
    accessor->data = filled;
    accessor->stride = size;
    if (!sparse)
        return E3SYM_OK;
    const json_t *holder = json_object_get(sparse, "indices");
    e3_type type = type_of(holder);
    size_t count = size_at(sparse, "count", 0), step = type <= E3_UINT32 ? e3_type_size(type) : 0;
    const char *places = step ? locate(gltf, holder, count, step, step) : NULL,
               *values = locate(gltf, json_object_get(sparse, "values"), count, size, size);
    if (!places || !values || count > accessor->count)
        return bad_accessor(gltf, index, "has sparse values that lie outside its data");
    for (size_t i = 0; i < count; i++) {
        double item = e3_value_at(places + i * step, type, false);
        if (item < 0 || item >= (double)accessor->count)
            return bad_accessor(gltf, index, "has a sparse index that is out of range");
        memcpy(filled + (size_t)item * size, values + i * size, size);
    }
    return E3SYM_OK;
}

e3sym_status e3_gltf_accessor(e3_gltf *gltf, const json_t *index, size_t least_count,
                              int least_width, e3_accessor *accessor) {
    *accessor = (e3_accessor){0};
    if (!index)
        return E3SYM_OK;
    E3_TRY(e3_gltf_describe(gltf, index, accessor));
    if (accessor->count < least_count || accessor->width < least_width)
        return bad_accessor(gltf, index, "has too few values for its use");
    const json_t *object = e3_gltf_item(gltf, "accessors", index),
                 *view = json_object_get(object, "bufferView"),
                 *sparse = json_object_get(object, "sparse");
    if (view) {
        size_t size = accessor->stride,
               stride = size_at(e3_gltf_item(gltf, "bufferViews", view), "byteStride", 0);
        accessor->stride = stride ? stride : size;
        accessor->data = locate(gltf, object, accessor->count, accessor->stride, size);
        if (!accessor->data)
            return bad_accessor(gltf, index, "lies outside its buffer, which may be cut short");
    }
    return view && !sparse ? E3SYM_OK : fill_sparse(gltf, index, sparse, accessor);
}

static size_t padded(size_t size) {
    return (size + 3) / 4 * 4;
}

char *e3_gltf_allocate(e3_gltf *gltf, e3_accessor *accessor, bool is_attribute) {
    size_t size = e3_accessor_size(accessor);
    accessor->stride = is_attribute ? padded(size) : size;
    char *data = e3_arena_zeroed(&gltf->arena, accessor->count, accessor->stride);
    accessor->data = data;
    if (!data)
        (void)e3_no_memory(gltf->source);
    return data;
}

static json_int_t put_item(e3_gltf *gltf, const char *array, json_t *item, size_t slot) {
    if (slot == SIZE_MAX)
        return e3_gltf_append(gltf, gltf->json, array, item);
    json_t *items = json_object_get(gltf->json, array);
    static const char *const users_own[] = {"name", "extras"};
    for (int i = 0; i < 2; i++) {
        json_t *value = json_object_get(json_array_get(items, slot), users_own[i]);
        if (value)
            e3_gltf_set(gltf, item, users_own[i], json_incref(value));
    }
    if (json_array_set_new(items, slot, item))
        (void)e3_no_memory(gltf->source);
    return (json_int_t)slot;
}

json_int_t e3_gltf_put_view(e3_gltf *gltf, e3_text bytes, size_t slot) {
    if (slot < gltf->views.count)
        ((e3_text *)gltf->views.items)[slot] = bytes;
    else if (!E3_APPEND(&gltf->views, bytes))
        (void)e3_no_memory(gltf->source);
    return put_item(gltf, "bufferViews", json_object(), slot);
}

static void set_bounds(e3_gltf *gltf, const e3_accessor *accessor, json_t *object) {
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t item = 0; item < accessor->count; item++) {
            double value = e3_accessor_value(accessor, item, axis);
            low = isfinite(value) ? e3_min(low, value) : low;
            high = isfinite(value) ? e3_max(high, value) : high;
        }
        e3_gltf_append(gltf, object, "min", json_real(low <= high ? low : 0));
        e3_gltf_append(gltf, object, "max", json_real(low <= high ? high : 0));
    }
}

json_int_t e3_gltf_put_accessor(e3_gltf *gltf, const e3_accessor *accessor, bool is_attribute,
                                size_t slot, size_t view_slot) {
    e3_text bytes = {accessor->data, accessor->data + accessor->count * accessor->stride};
    json_int_t number = e3_gltf_put_view(gltf, bytes, view_slot);
    json_t *view = e3_gltf_at(gltf, "bufferViews", (size_t)number);
    e3_gltf_set_integer(gltf, view, "target", is_attribute ? VERTEX_BUFFER : INDEX_BUFFER);
    if (accessor->stride != e3_accessor_size(accessor))
        e3_gltf_set_integer(gltf, view, "byteStride", (json_int_t)accessor->stride);
    json_t *object = json_pack("{sI si sI ss}", "bufferView", number, "componentType",
                               component_types[accessor->type], "count",
                               (json_int_t)accessor->count, "type", width_names[accessor->width]);
    if (accessor->is_normalized)
        e3_gltf_set(gltf, object, "normalized", json_true());
    if (accessor->type == E3_FLOAT32 && accessor->width == 3)
        set_bounds(gltf, accessor, object);
    return put_item(gltf, "accessors", object, slot);
}

/* ---- Writing ---- */

/* Lays the views out one after another, and gives their whole length. */
static uint64_t lay_out(e3_gltf *gltf) {
    const e3_text *views = gltf->views.items;
    uint64_t length = 0;
    for (size_t i = 0; i < gltf->views.count; i++) {
        json_t *view = e3_gltf_at(gltf, "bufferViews", i);
        if (!views[i].at)
            (void)e3_damaged(gltf->source, "the input's buffer view %zu lies outside its buffer",
                             i);
        e3_gltf_set_integer(gltf, view, "buffer", 0);
        e3_gltf_set_integer(gltf, view, "byteOffset", (json_int_t)length);
        e3_gltf_set_integer(gltf, view, "byteLength", (json_int_t)e3_length(views[i]));
        length += padded(e3_length(views[i]));
    }
    json_t *buffers = json_object_get(gltf->json, "buffers"), *first = json_array_get(buffers, 0);
    first = json_is_object(first) ? json_incref(first) : json_object();
    json_object_del(first, "uri");
    e3_gltf_set_integer(gltf, first, "byteLength", (json_int_t)length);
    json_array_clear(buffers);
    e3_gltf_append(gltf, gltf->json, "buffers", first);
    return length;
}

static void embed_buffer(e3_gltf *gltf, size_t length) {
    static const char start[] = "data:application/octet-stream;base64,";
    uint8_t *bytes = E3_ZEROED(&gltf->scratch, uint8_t, length + 2), *at = bytes;
    char *uri = E3_NEW(&gltf->scratch, char, sizeof start + (length + 2) / 3 * 4);
    if (!bytes || !uri) {
        (void)e3_no_memory(gltf->source);
        return;
    }
    const e3_text *views = gltf->views.items;
    for (size_t i = 0; i < gltf->views.count; at += padded(e3_length(views[i++])))
        memcpy(at, views[i].at, e3_length(views[i]));
    char *to = (char *)memcpy(uri, start, sizeof start) + strlen(start);
    for (size_t i = 0; i < length; i += 3) {
        uint32_t bits = (uint32_t)bytes[i] << 16 | (uint32_t)bytes[i + 1] << 8 | bytes[i + 2];
        for (size_t digit = 0; digit < 4; digit++)
            *to++ = (char)(i + digit > length ? '=' : base64_digits[bits >> (18 - 6 * digit) & 63]);
    }
    e3_gltf_set(gltf, e3_gltf_at(gltf, "buffers", 0), "uri",
                json_stringn_nocheck(uri, (size_t)(to - uri)));
}

static void put_padded(FILE *stream, e3_text bytes, const char *padding) {
    (void)fwrite(bytes.at, 1, e3_length(bytes), stream);
    (void)fwrite(padding, 1, padded(e3_length(bytes)) - e3_length(bytes), stream);
}

e3sym_status e3_gltf_put(e3_gltf *gltf, FILE *stream, bool as_glb) {
    static const char too_large[] = "the shape is past the 4 GB that GLB holds";
    E3_TRY(gltf->source->status);
    uint64_t length = lay_out(gltf);
    if (length > UINT32_MAX)
        return e3_too_large(gltf->source, too_large);
    if (!as_glb && !gltf->source->status)
        embed_buffer(gltf, (size_t)length);
    E3_TRY(gltf->source->status);
    size_t flags = as_glb ? JSON_COMPACT : JSON_INDENT(1);
    size_t size = json_dumpb(gltf->json, NULL, 0, flags);
    char *text = size ? E3_NEW(&gltf->scratch, char, size) : NULL;
    if (!text || json_dumpb(gltf->json, text, size, flags) != size)
        return e3_no_memory(gltf->source);
    uint64_t total = GLB_HEADER_SIZE + 2 * CHUNK_HEADER_SIZE + padded(size) + length;
    if (!as_glb) {
        put_padded(stream, (e3_text){text, text + size}, "\n\n\n");
        return E3SYM_OK;
    }
    if (total > UINT32_MAX)
        return e3_too_large(gltf->source, too_large);
    const uint32_t header[] = {e3_uint32_at("glTF"), 2, (uint32_t)total, (uint32_t)padded(size),
                               e3_uint32_at("JSON")};
    (void)fwrite(header, sizeof header, 1, stream);
    put_padded(stream, (e3_text){text, text + size}, "   ");
    (void)fwrite((const uint32_t[]){(uint32_t)length, e3_uint32_at("BIN")}, 4, 2, stream);
    for (size_t i = 0; i < gltf->views.count; i++)
        put_padded(stream, ((const e3_text *)gltf->views.items)[i], "\0\0\0");
    return E3SYM_OK;
}
