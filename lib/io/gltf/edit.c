/* An edit changes as little of the document as it can, and all else stays: scenes, materials,
 * pictures, animation, extensions and extras. A motion of the whole goes into the root nodes. Moved
 * points give new positions to their primitives. Cut or copied triangles rebuild theirs, in
 * rebuild.c. A mesh that several nodes share is copied for each node that changes it. */
#include "io/gltf/edit.h"

#include "io/linked.h"
#include "io/raster/picture.h"
#include "shape/shape.h"

/* The share of a point's distance from the origin by which undoing a motion may leave it off. */
static const double rounding = 1e-12;

bool e3_gltf_can_edit(const e3_output *output) {
    const e3sym_file *source = output->source;
    if (!source || !source->gltf || (source->skipped & E3SYM_SKIP_ATTRIBUTES) ||
        source->shape.dimensions != 3 || output->shape.dimensions != 3 || output->property_count ||
        !output->has_sources_colors)
        return false;
    if (source->shape.triangle_count)
        return output->repair ? output->knows_faces
                              : output->has_sources_faces &&
                                    output->shape.point_count == source->shape.point_count;
    return !output->shape.triangle_count &&
           (output->repair ? !(source->unread & E3_LINES)
                           : output->has_sources_points &&
                                 output->shape.point_count == source->shape.point_count);
}

/* ---- What uses what ---- */

static void count_use(const json_t *index, uint32_t *uses, const json_t *items) {
    if (e3_json_index(index) < json_array_size(items))
        uses[e3_json_index(index)]++;
}

/* jansson bounds the depth. `holds_accessors` is true within a primitive's attributes or targets.
 */
static void count_uses(e3_gltf_editor *edit, json_t *value, bool holds_accessors) {
    for (size_t i = 0; i < json_array_size(value); i++)
        count_uses(edit, json_array_get(value, i), holds_accessors);
    const char *key;
    json_t *member;
    json_object_foreach(value, key, member) {
        if (!json_is_number(member))
            count_uses(edit, member, !strcmp(key, "attributes") || !strcmp(key, "targets"));
        else if (!strcmp(key, "bufferView"))
            count_use(member, edit->view_uses, json_object_get(edit->original.json, "bufferViews"));
        else if (holds_accessors ||
                 e3_is_among(e3_text_of(key), "indices input output inverseBindMatrices"))
            count_use(member, edit->accessor_uses,
                      json_object_get(edit->original.json, "accessors"));
    }
}

/* Gives the item's number if that was its last use, and otherwise SIZE_MAX. */
static size_t release(const e3_gltf_editor *edit, const char *array, uint32_t *uses,
                      const json_t *index) {
    size_t number = e3_json_index(index);
    return e3_gltf_item(&edit->original, array, index) && !--uses[number] ? number : SIZE_MAX;
}

void e3_gltf_replace(e3_gltf_editor *edit, json_t *object, const char *key,
                     const e3_accessor *accessor, bool is_attribute) {
    const json_t *old = json_object_get(object, key);
    size_t slot = release(edit, "accessors", edit->accessor_uses, old), view = SIZE_MAX;
    if (slot != SIZE_MAX)
        view =
            release(edit, "bufferViews", edit->view_uses,
                    json_object_get(e3_gltf_item(&edit->original, "accessors", old), "bufferView"));
    e3_gltf_set_integer(edit->gltf, object, key,
                        e3_gltf_put_accessor(edit->gltf, accessor, is_attribute, slot, view));
}

/* ---- Nodes ---- */

static void set_transform(e3_gltf *gltf, json_t *node, const e3_isometry *place) {
    const vec3 *row = place->linear.row, shift = place->shift;
    json_t *matrix =
        json_pack("[fffi fffi fffi fffi]", row[0].x, row[1].x, row[2].x, 0, row[0].y, row[1].y,
                  row[2].y, 0, row[0].z, row[1].z, row[2].z, 0, shift.x, shift.y, shift.z, 1);
    json_object_del(node, "translation");
    json_object_del(node, "rotation");
    json_object_del(node, "scale");
    e3_gltf_set(gltf, node, "matrix", matrix);
}

/* Animation would undo a change to a root's own transform, so there each gets a parent. */
static void move_roots(e3_gltf_editor *edit, size_t *parents) {
    e3_gltf *gltf = edit->gltf;
    e3_isometry motion = e3_output_motion(edit->output, E3_NO_INDEX);
    size_t count = e3_gltf_count(&edit->original, "nodes");
    bool is_animated = e3_gltf_count(gltf, "animations");
    for (size_t node = 0; node < count; node++) {
        parents[node] = node;
        if (edit->scene->parents[node] != SIZE_MAX)
            continue;
        if (is_animated)
            parents[node] = (size_t)e3_gltf_append(
                gltf, gltf->json, "nodes", json_pack("{s[I]}", "children", (json_int_t)node));
        e3_isometry place =
            is_animated ? motion : e3_affine_then(&edit->scene->places[node], &motion);
        set_transform(gltf, e3_gltf_node(gltf, parents[node]), &place);
    }
    const json_t *scenes = json_object_get(gltf->json, "scenes");
    for (size_t scene = 0; scene < json_array_size(scenes); scene++) {
        const json_t *roots = json_object_get(json_array_get(scenes, scene), "nodes");
        for (size_t i = 0; i < json_array_size(roots); i++) {
            json_t *root = json_array_get(roots, i);
            size_t node = e3_json_index(root);
            if (node < count &&
                json_array_set_new((json_t *)roots, i, json_integer((json_int_t)parents[node])))
                (void)e3_no_memory(gltf->source);
        }
    }
}

/* Each instance becomes a child, since they will no longer be alike. Gives the child. */
static size_t split_instance(e3_gltf_editor *edit, const e3_gltf_piece *piece,
                             uint32_t *mesh_uses) {
    e3_gltf *gltf = edit->gltf;
    const json_t *old = e3_gltf_node(&edit->original, piece->node);
    json_t *node = e3_gltf_node(gltf, piece->node),
           *child = json_pack("{sO sO*}", "mesh", json_object_get(old, "mesh"), "weights",
                              json_object_get(old, "weights"));
    mesh_uses[e3_json_index(json_object_get(old, "mesh"))]++;
    set_transform(gltf, child, &piece->within_node);
    json_int_t number = e3_gltf_append(gltf, gltf->json, "nodes", child);
    e3_gltf_append(gltf, node, "children", json_integer(number));
    json_object_del(node, "mesh");
    json_object_del(node, "weights");
    json_object_del(json_object_get(node, "extensions"), E3_GLTF_INSTANCING);
    return (size_t)number;
}

static void own_mesh(e3_gltf_editor *edit, size_t node, uint32_t *mesh_uses) {
    e3_gltf *gltf = edit->gltf;
    const json_t *index = json_object_get(e3_gltf_node(gltf, node), "mesh");
    if (gltf->source->status || !--mesh_uses[e3_json_index(index)])
        return;
    json_t *copy = json_deep_copy(e3_gltf_item(&edit->original, "meshes", index));
    count_uses(edit, copy, false);
    e3_gltf_set_integer(gltf, e3_gltf_node(gltf, node), "mesh",
                        e3_gltf_append(gltf, gltf->json, "meshes", copy));
}

/* ---- Pieces ---- */

/* The shape's triangles, or without any its points, in the order of the pieces that they are from.
 * It is all zero where points only moved. */
typedef struct {
    uint32_t *items;
    size_t *starts;
} piece_items;

static size_t origin_of(const e3_output *output, size_t item) {
    return output->shape.triangle_count ? e3_output_corner_origin(output, 3 * item).triangle
                                        : e3_output_origin(output, item);
}

static e3sym_status sort_items(e3_gltf_editor *edit, piece_items *sorted) {
    const e3_output *output = edit->output;
    const e3_gltf_piece *pieces = edit->scene->pieces.items;
    const e3sym_shape *theirs = &output->source->shape;
    e3_arena *arena = &edit->gltf->scratch;
    bool is_mesh = theirs->triangle_count;
    size_t count = is_mesh ? output->shape.triangle_count : output->shape.point_count,
           piece_count = edit->scene->pieces.count;
    uint32_t *owners =
        E3_NEW(arena, uint32_t, is_mesh ? theirs->triangle_count : theirs->point_count);
    sorted->items = E3_NEW(arena, uint32_t, count);
    sorted->starts = E3_ZEROED(arena, size_t, piece_count + 2);
    edit->latest_vertex = E3_NEW(arena, uint32_t, output->shape.point_count);
    if (!owners || !sorted->items || !sorted->starts || !edit->latest_vertex)
        return e3_no_memory(edit->gltf->source);
    memset(edit->latest_vertex, UINT8_MAX, output->shape.point_count * sizeof(uint32_t));
    for (size_t piece = 0, at = 0; piece < piece_count; piece++)
        for (size_t left = is_mesh ? pieces[piece].triangle_count : pieces[piece].point_count; left;
             left--)
            owners[at++] = (uint32_t)piece;
    for (size_t item = 0; item < count; item++) {
        if (origin_of(output, item) == E3_NO_INDEX)
            return e3_refuse(edit->gltf->source, E3SYM_ERROR_ARGUMENT,
                             "the repair is not of the source's shape");
        sorted->starts[owners[origin_of(output, item)] + 2]++;
    }
    for (size_t piece = 0; piece < piece_count; piece++)
        sorted->starts[piece + 2] += sorted->starts[piece + 1];
    for (size_t item = 0; item < count; item++)
        sorted->items[sorted->starts[owners[origin_of(output, item)] + 1]++] = (uint32_t)item;
    return E3SYM_OK;
}

static bool has_moved(const e3_output *output, size_t point, size_t origin) {
    vec3 from = e3_shape_point(&output->source->shape, origin);
    double reach = vec3_length(from) + vec3_length(e3_output_motion(output, E3_NO_INDEX).shift);
    return vec3_distance(e3_shape_point(&output->shape, point), from) > rounding * reach;
}

static bool has_changed(const e3_gltf_editor *edit, const piece_items *sorted, size_t number) {
    const e3_output *output = edit->output;
    const e3_gltf_piece *piece = (const e3_gltf_piece *)edit->scene->pieces.items + number;
    bool changed = false, is_mesh = output->shape.triangle_count;
    if (!sorted->starts) {
        for (size_t i = 0; !changed && i < piece->point_count; i++)
            changed = has_moved(output, piece->first_point + i, piece->first_point + i);
        return changed;
    }
    const uint32_t *items = sorted->items + sorted->starts[number];
    size_t count = sorted->starts[number + 1] - sorted->starts[number];
    changed = count != (is_mesh ? piece->triangle_count : piece->point_count);
    for (size_t i = 0; !changed && !is_mesh && i < count; i++)
        changed = has_moved(output, items[i], piece->first_point + i);
    for (size_t i = 0; !changed && is_mesh && i < 3 * count; i++)
        changed = has_moved(output, output->shape.triangles[3 * (size_t)items[i / 3] + i % 3],
                            output->source->shape.triangles[3 * piece->first_triangle + i]);
    return changed;
}

vec3f e3_gltf_unplace(const e3_gltf_editor *edit, size_t point, const e3_isometry *placement,
                      vec3 morphing, vec3 otherwise) {
    vec3 place = vec3_sub(e3_shape_point(&edit->output->shape, point), placement->shift);
    place = vec3_sub(mat3_apply(e3_inverse(placement->linear), place), morphing);
    return vec3_narrow(isfinite(vec3_length(place)) ? place : otherwise);
}

/* For a run of pieces that share their positions, which they go on sharing. */
static e3sym_status move_vertices(e3_gltf_editor *edit, const e3_gltf_piece *pieces, size_t count,
                                  const json_t *primitives) {
    e3_accessor moved = {.width = 3, .type = E3_FLOAT32};
    vec3f *places = NULL;
    for (const e3_gltf_piece *piece = pieces; piece < pieces + count; piece++) {
        e3_gltf_pose pose;
        E3_TRY(e3_gltf_find_pose(&edit->original, edit->scene, piece, &pose));
        if (!places) {
            moved.count = pose.positions.count;
            places = (vec3f *)(void *)e3_gltf_allocate(edit->gltf, &moved, true);
            if (!places)
                return edit->gltf->source->status;
            for (size_t vertex = 0; vertex < moved.count; vertex++)
                places[vertex] = vec3_narrow(e3_accessor_vector(&pose.positions, vertex));
        }
        for (size_t i = 0; i < piece->point_count; i++) {
            size_t vertex = piece->first_vertex + i, point = piece->first_point + i;
            e3_isometry placement = e3_gltf_placement(&pose, vertex, NULL);
            if (has_moved(edit->output, point, point))
                places[vertex] =
                    e3_gltf_unplace(edit, point, &placement, e3_gltf_morphing(&pose, vertex, false),
                                    vec3_widen(places[vertex]));
        }
    }
    json_t *last =
        json_object_get(json_array_get(primitives, pieces[count - 1].primitive), "attributes");
    for (size_t i = 1; i < count; i++)
        release(edit, "accessors", edit->accessor_uses, json_object_get(last, "POSITION"));
    e3_gltf_replace(edit, last, "POSITION", &moved, true);
    for (size_t i = 0; i + 1 < count; i++)
        e3_gltf_set(edit->gltf,
                    json_object_get(json_array_get(primitives, pieces[i].primitive), "attributes"),
                    "POSITION", json_incref(json_object_get(last, "POSITION")));
    return edit->gltf->source->status;
}

static bool share_positions(const e3_gltf *gltf, const e3_gltf_piece *a, const e3_gltf_piece *b) {
    return json_equal(e3_gltf_attribute(e3_gltf_primitive(gltf, a), "POSITION"),
                      e3_gltf_attribute(e3_gltf_primitive(gltf, b), "POSITION"));
}

/* The pieces from `first` up to `end` are those of one copy of a mesh, which `node` now owns. They
 * are taken from the last, so that a primitive with nothing left can go. A mesh must keep one. */
static e3sym_status edit_mesh(e3_gltf_editor *edit, const piece_items *sorted, size_t first,
                              size_t end, size_t node) {
    const e3_gltf_piece *pieces = edit->scene->pieces.items;
    json_t *primitives = json_object_get(e3_gltf_mesh(edit->gltf, node), "primitives");
    for (size_t start; end > first; end = start) {
        start = end - 1;
        bool changed = has_changed(edit, sorted, start);
        while (!sorted->starts && start > first &&
               share_positions(&edit->original, &pieces[start - 1], &pieces[start]))
            changed |= has_changed(edit, sorted, --start);
        const e3_gltf_piece *piece = &pieces[start];
        size_t count = sorted->starts ? sorted->starts[end] - sorted->starts[start] : 0;
        if (changed && !sorted->starts) {
            E3_TRY(move_vertices(edit, piece, end - start, primitives));
        } else if (changed && count) {
            E3_TRY(e3_gltf_rebuild(edit, piece, json_array_get(primitives, piece->primitive),
                                   sorted->items + sorted->starts[start], count));
        } else if (changed && json_array_size(primitives) > 1) {
            json_array_remove(primitives, piece->primitive);
        } else if (changed) {
            json_object_del(e3_gltf_node(edit->gltf, node), "mesh");
            json_object_del(e3_gltf_node(edit->gltf, node), "skin");
            json_object_del(e3_gltf_node(edit->gltf, node), "weights");
        }
        e3_arena_free(&edit->original.scratch);
    }
    return E3SYM_OK;
}

static e3sym_status edit_nodes(e3_gltf_editor *edit, uint32_t *mesh_uses) {
    const e3_gltf_piece *pieces = edit->scene->pieces.items;
    piece_items sorted = {0};
    if (edit->output->repair)
        E3_TRY(sort_items(edit, &sorted));
    for (size_t first = 0, end = 0; first < edit->scene->pieces.count; first = end) {
        bool changed = false;
        for (; end < edit->scene->pieces.count && pieces[end].node == pieces[first].node; end++)
            changed = changed || has_changed(edit, &sorted, end);
        bool is_instanced = e3_gltf_extension(e3_gltf_node(&edit->original, pieces[first].node),
                                              E3_GLTF_INSTANCING);
        for (size_t next = first; changed && first < end; first = next) {
            while (next < end && pieces[next].instance == pieces[first].instance)
                next++;
            size_t node =
                is_instanced ? split_instance(edit, &pieces[first], mesh_uses) : pieces[first].node;
            own_mesh(edit, node, mesh_uses);
            E3_TRY(edit->gltf->source->status);
            E3_TRY(edit_mesh(edit, &sorted, first, next, node));
        }
    }
    return E3SYM_OK;
}

/* ---- Pictures ---- */

static json_t *uri_of(e3_arena *arena, const char *name) {
    char *uri = name ? E3_NEW(arena, char, 3 * strlen(name) + 1) : NULL, *to = uri;
    if (!uri)
        return NULL;
    for (; *name; name++)
        if (e3_is_letter(*name) || e3_is_digit(*name) || strchr("/-._~", *name))
            *to++ = *name;
        else
            to += snprintf(to, sizeof "%20", "%%%02X", (uint8_t)*name);
    return json_stringn(uri, (size_t)(to - uri));
}

/* A GLB takes in the pictures from its source's folder. Any other is named from the new folder. */
static void keep_image(e3_gltf_editor *edit, json_t *image, const char *uri, bool as_glb) {
    e3_gltf *gltf = edit->gltf;
    const char *from = edit->output->source->path, *name = e3_gltf_file_name(&gltf->scratch, uri);
    e3_source linked = {0};
    e3_text bytes = {0};
    const char *format = NULL;
    if (name && as_glb && e3_stays_inside(name) &&
        !e3_read_linked(&linked, &gltf->scratch, from, "texture", name, &bytes))
        format = e3_picture_format(bytes.at, e3_length(bytes));
    if (format && e3_keep_text(&gltf->arena, &bytes)) {
        e3_gltf_set_integer(gltf, image, "bufferView", e3_gltf_put_view(gltf, bytes, SIZE_MAX));
        e3_gltf_set(gltf, image, "mimeType",
                    json_string(strcmp(format, "PNG") ? "image/jpeg" : "image/png"));
        json_object_del(image, "uri");
    } else {
        const char *moved =
            name ? e3_relinked(&gltf->scratch, from, edit->output->path, name) : NULL;
        if (!moved || moved != name)
            e3_gltf_set(gltf, image, "uri", uri_of(&gltf->scratch, moved));
    }
    e3_source_close(&linked);
}

static e3sym_status edit_document(e3_gltf_editor *edit, bool as_glb) {
    e3_gltf *gltf = edit->gltf;
    const json_t *old = edit->original.json, *nodes = json_object_get(old, "nodes"),
                 *meshes = json_object_get(old, "meshes");
    gltf->json = json_deep_copy(old);
    edit->accessor_uses =
        E3_ZEROED(&gltf->scratch, uint32_t, json_array_size(json_object_get(old, "accessors")));
    edit->view_uses = E3_ZEROED(&gltf->scratch, uint32_t, edit->original.views.count);
    uint32_t *mesh_uses = E3_ZEROED(&gltf->scratch, uint32_t, json_array_size(meshes));
    size_t *parents = E3_NEW(&gltf->scratch, size_t, json_array_size(nodes));
    if (!gltf->json || !edit->accessor_uses || !edit->view_uses || !mesh_uses || !parents ||
        !e3_list_append(&gltf->views, edit->original.views.items, edit->original.views.count,
                        sizeof(e3_text)))
        return e3_no_memory(gltf->source);
    count_uses(edit, gltf->json, false);
    for (size_t node = 0; node < json_array_size(nodes); node++)
        count_use(json_object_get(json_array_get(nodes, node), "mesh"), mesh_uses, meshes);
    E3_TRY(edit_nodes(edit, mesh_uses));
    if (edit->output->transform)
        move_roots(edit, parents);
    const json_t *images = json_object_get(gltf->json, "images");
    for (size_t i = 0; edit->output->source->path && i < json_array_size(images); i++) {
        const char *uri = json_string_value(json_object_get(json_array_get(images, i), "uri"));
        if (uri && !strchr(uri, ':')) /* it is no data, and no address */
            keep_image(edit, json_array_get(images, i), uri, as_glb);
    }
    /* Such a view also has plain bytes, and its compressed ones are not copied. */
    for (size_t i = 0; i < gltf->views.count; i++)
        json_object_del(json_object_get(e3_gltf_at(gltf, "bufferViews", i), "extensions"),
                        "EXT_meshopt_compression");
    e3_gltf_drop_extension(gltf, "EXT_meshopt_compression");
    return gltf->source->status;
}

e3sym_status e3_gltf_edit(e3_gltf *gltf, e3_writer *writer, bool as_glb) {
    const e3_gltf_scene *scene = writer->output->source->gltf;
    e3_gltf_editor edit = {.output = writer->output,
                           .scene = scene,
                           .original = {.json = scene->gltf.json,
                                        .views = scene->gltf.views,
                                        .source = gltf->source,
                                        .allowance = UINT64_MAX},
                           .gltf = gltf};
    e3sym_status status = edit_document(&edit, as_glb);
    e3_arena_free(&edit.original.scratch);
    writer->kept = ~0U;
    return status;
}
