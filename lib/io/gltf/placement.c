/* Nodes, instances, morph targets and skins: glTF 2.0, sections 3.5 and 3.7, and the extension
 * EXT_mesh_gpu_instancing. Transforms are applied in double precision. */
#include "io/gltf/placement.h"

#include <stdlib.h>

/* ---- Nodes ---- */

static e3_isometry from_columns(const double *m) {
    return (e3_isometry){{{{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}}},
                         {m[12], m[13], m[14]}};
}

/* Scales, turns by the quaternion (x, y, z, w), and then shifts. */
static e3_isometry from_parts(const double *shift, const double *turn, const double *scale) {
    double x = turn[0], y = turn[1], z = turn[2], w = turn[3];
    double square = x * x + y * y + z * z + w * w, s = square > 0 ? 2 / square : 0;
    mat3 turning = {{{1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)},
                     {s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)},
                     {s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)}}};
    mat3 scaling = {{{scale[0], 0, 0}, {0, scale[1], 0}, {0, 0, scale[2]}}};
    return (e3_isometry){mat3_multiply(turning, scaling), {shift[0], shift[1], shift[2]}};
}

static e3_isometry own_transform(const json_t *node) {
    double columns[16] = {[0] = 1, [5] = 1, [10] = 1}, shift[3] = {0}, turn[4] = {0, 0, 0, 1},
           scale[3] = {1, 1, 1};
    e3_json_numbers(node, "matrix", columns, 16);
    e3_json_numbers(node, "translation", shift, 3);
    e3_json_numbers(node, "rotation", turn, 4);
    e3_json_numbers(node, "scale", scale, 3);
    return json_object_get(node, "matrix") ? from_columns(columns) : from_parts(shift, turn, scale);
}

static e3sym_status find_parents(e3_gltf_scene *scene) {
    e3_gltf *gltf = &scene->gltf;
    size_t count = e3_gltf_count(gltf, "nodes");
    memset(scene->parents, UINT8_MAX, count * sizeof *scene->parents);
    for (size_t node = 0; node < count; node++) {
        const json_t *children = json_object_get(e3_gltf_node(gltf, node), "children");
        for (size_t i = 0; i < json_array_size(children); i++) {
            size_t child = e3_json_index(json_array_get(children, i));
            if (child >= count || scene->parents[child] != SIZE_MAX)
                return e3_damaged(gltf->source, "node %zu has a child that %s", node,
                                  child >= count ? "does not exist" : "has another parent");
            scene->parents[child] = node;
        }
    }
    return E3SYM_OK;
}

/* Fills `order` with the nodes, each before its children, and places them. */
static e3sym_status place_nodes(e3_gltf_scene *scene, size_t *order, size_t *stack) {
    e3_gltf *gltf = &scene->gltf;
    size_t count = e3_gltf_count(gltf, "nodes"), placed = 0, waiting = 0;
    for (size_t node = count; node--;)
        if (scene->parents[node] == SIZE_MAX)
            stack[waiting++] = node;
    while (waiting) {
        size_t node = order[placed++] = stack[--waiting], parent = scene->parents[node];
        e3_isometry own = own_transform(e3_gltf_node(gltf, node));
        scene->places[node] =
            parent == SIZE_MAX ? own : e3_affine_then(&own, &scene->places[parent]);
        const json_t *children = json_object_get(e3_gltf_node(gltf, node), "children");
        for (size_t i = json_array_size(children); i--;)
            stack[waiting++] = e3_json_index(json_array_get(children, i));
    }
    return placed == count ? E3SYM_OK : e3_damaged(gltf->source, "its nodes form a cycle");
}

/* The instances' translations, rotations and scales, and how many there are. */
static e3sym_status find_instances(e3_gltf *gltf, size_t node, e3_accessor *parts, size_t *count) {
    static const char *const names[] = {"TRANSLATION", "ROTATION", "SCALE"};
    const json_t *instancing = e3_gltf_extension(e3_gltf_node(gltf, node), E3_GLTF_INSTANCING);
    *count = SIZE_MAX;
    for (int i = 0; i < 3; i++) {
        E3_TRY(e3_gltf_accessor(gltf, e3_gltf_attribute(instancing, names[i]), 0, i == 1 ? 4 : 3,
                                &parts[i]));
        *count = parts[i].data && parts[i].count < *count ? parts[i].count : *count;
    }
    *count = *count == SIZE_MAX ? 1 : *count;
    return E3SYM_OK;
}

static e3sym_status add_pieces(e3_gltf_scene *scene, size_t node) {
    e3_gltf *gltf = &scene->gltf;
    const json_t *primitives = json_object_get(e3_gltf_mesh(gltf, node), "primitives");
    if (!json_object_get(e3_gltf_node(gltf, node), "mesh"))
        return E3SYM_OK;
    if (!e3_gltf_mesh(gltf, node))
        return e3_damaged(gltf->source, "node %zu has a mesh that does not exist", node);
    e3_accessor parts[3];
    size_t count;
    E3_TRY(find_instances(gltf, node, parts, &count));
    E3_TRY(e3_gltf_spend(gltf, count, (1 + json_array_size(primitives)) * sizeof(e3_gltf_piece)));
    for (size_t instance = 0; instance < count; instance++) {
        double values[3][4] = {{0}, {0, 0, 0, 1}, {1, 1, 1}};
        for (int part = 0; part < 3; part++)
            for (int i = 0; i < e3_min_int(parts[part].width, 4); i++)
                values[part][i] = e3_accessor_value(&parts[part], instance, i);
        e3_gltf_piece piece = {.node = node,
                               .instance = instance,
                               .within_node = from_parts(values[0], values[1], values[2])};
        for (; piece.primitive < json_array_size(primitives); piece.primitive++)
            if (e3_gltf_attribute(json_array_get(primitives, piece.primitive), "POSITION") &&
                !E3_APPEND(&scene->pieces, piece))
                return e3_no_memory(gltf->source);
    }
    return E3SYM_OK;
}

/* A file with no scene is a library, and all that it has is shown. */
e3sym_status e3_gltf_find_pieces(e3_gltf_scene *scene) {
    e3_gltf *gltf = &scene->gltf;
    size_t bare = e3_gltf_count(gltf, "nodes") ? 0 : e3_gltf_count(gltf, "meshes");
    for (size_t mesh = 0; mesh < bare; mesh++)
        e3_gltf_append(gltf, gltf->json, "nodes", json_pack("{sI}", "mesh", (json_int_t)mesh));
    size_t count = e3_gltf_count(gltf, "nodes"), *order = E3_NEW(&gltf->scratch, size_t, 2 * count);
    bool *is_shown = E3_ZEROED(&gltf->scratch, bool, count);
    scene->places = E3_NEW(&gltf->arena, e3_isometry, count);
    scene->parents = E3_NEW(&gltf->arena, size_t, count);
    if (!order || !is_shown || !scene->places || !scene->parents || gltf->source->status)
        return e3_no_memory(gltf->source);
    E3_TRY(find_parents(scene));
    E3_TRY(place_nodes(scene, order, order + count));
    const json_t *scenes = json_object_get(gltf->json, "scenes"),
                 *chosen = json_object_get(gltf->json, "scene"),
                 *shown = json_array_get(scenes, chosen ? e3_json_index(chosen) : 0),
                 *roots = json_object_get(shown, "nodes");
    if (!shown && json_array_size(scenes))
        return e3_damaged(gltf->source, "its default scene does not exist");
    for (size_t i = 0; i < json_array_size(roots); i++) {
        size_t root = e3_json_index(json_array_get(roots, i));
        if (root >= count)
            return e3_damaged(gltf->source, "its scene has a node that does not exist");
        is_shown[root] = true;
    }
    for (size_t i = 0; i < count; i++) {
        size_t node = order[i], parent = scene->parents[node];
        is_shown[node] |= !shown || bare || (parent != SIZE_MAX && is_shown[parent]);
        if (is_shown[node])
            E3_TRY(add_pieces(scene, node));
    }
    return E3SYM_OK;
}

void e3_gltf_scene_free(e3_gltf_scene *scene) {
    if (!scene)
        return;
    e3_gltf_free(&scene->gltf);
    e3_list_free(&scene->pieces);
    free(scene);
}

/* ---- Vertices ---- */

/* A node's weights go before its mesh's. */
static e3sym_status find_morphs(e3_gltf *gltf, const e3_gltf_piece *piece, e3_gltf_pose *pose) {
    const json_t *targets = json_object_get(e3_gltf_primitive(gltf, piece), "targets"),
                 *weights = json_object_get(e3_gltf_node(gltf, piece->node), "weights");
    weights = weights ? weights : json_object_get(e3_gltf_mesh(gltf, piece->node), "weights");
    size_t count = weights ? json_array_size(targets) : 0, vertices = pose->positions.count;
    E3_TRY(e3_gltf_spend(gltf, count, sizeof(e3_morph)));
    pose->morphs = E3_NEW(&gltf->scratch, e3_morph, count);
    if (!pose->morphs)
        return e3_no_memory(gltf->source);
    for (size_t i = 0; i < count; i++) {
        const json_t *target = json_array_get(targets, i);
        e3_morph *morph = &pose->morphs[pose->morph_count];
        morph->weight = json_number_value(json_array_get(weights, i));
        if (morph->weight == 0)
            continue;
        E3_TRY(e3_gltf_spend(gltf, vertices, sizeof(float)));
        E3_TRY(e3_gltf_accessor(gltf, json_object_get(target, "POSITION"), vertices, 3,
                                &morph->positions));
        E3_TRY(e3_gltf_accessor(gltf, json_object_get(target, "NORMAL"), vertices, 3,
                                &morph->normals));
        pose->morph_count++;
    }
    return E3SYM_OK;
}

static e3sym_status find_joints(e3_gltf *gltf, const e3_gltf_scene *scene, const json_t *skin,
                                e3_gltf_pose *pose) {
    const json_t *joints = json_object_get(skin, "joints");
    size_t count = pose->joint_count = json_array_size(joints);
    e3_accessor inverses;
    E3_TRY(e3_gltf_spend(gltf, count, sizeof(e3_isometry)));
    E3_TRY(
        e3_gltf_accessor(gltf, json_object_get(skin, "inverseBindMatrices"), count, 16, &inverses));
    pose->joints = E3_NEW(&gltf->scratch, e3_isometry, count);
    pose->joint_origins = E3_NEW(&gltf->scratch, vec3, count);
    if (!pose->joints || !pose->joint_origins)
        return e3_no_memory(gltf->source);
    for (size_t joint = 0; joint < count; joint++) {
        size_t node = e3_json_index(json_array_get(joints, joint));
        if (node >= e3_gltf_count(&scene->gltf, "nodes"))
            return e3_damaged(gltf->source, "a skin has a joint that does not exist");
        double columns[16] = {[0] = 1, [5] = 1, [10] = 1};
        for (int i = 0; inverses.data && i < 16; i++)
            columns[i] = e3_accessor_value(&inverses, joint, i);
        e3_isometry inverse = from_columns(columns);
        pose->joints[joint] = e3_affine_then(&inverse, &scene->places[node]);
        pose->joint_origins[joint] = scene->places[node].shift;
    }
    return E3SYM_OK;
}

e3sym_status e3_gltf_find_pose(e3_gltf *gltf, const e3_gltf_scene *scene,
                               const e3_gltf_piece *piece, e3_gltf_pose *pose) {
    const json_t *primitive = e3_gltf_primitive(gltf, piece),
                 *skin = json_object_get(e3_gltf_node(gltf, piece->node), "skin");
    *pose =
        (e3_gltf_pose){.place = e3_affine_then(&piece->within_node, &scene->places[piece->node])};
    E3_TRY(
        e3_gltf_accessor(gltf, e3_gltf_attribute(primitive, "POSITION"), 0, 3, &pose->positions));
    E3_TRY(find_morphs(gltf, piece, pose));
    skin = e3_gltf_item(gltf, "skins", skin);
    for (size_t set = 0; skin && set < E3_MOST_JOINT_SETS; set = ++pose->set_count) {
        char joints[] = "JOINTS_0", weights[] = "WEIGHTS_0";
        joints[sizeof joints - 2] = weights[sizeof weights - 2] = (char)('0' + set);
        if (!e3_gltf_attribute(primitive, joints) || !e3_gltf_attribute(primitive, weights))
            break;
        E3_TRY(e3_gltf_accessor(gltf, e3_gltf_attribute(primitive, joints), pose->positions.count,
                                4, &pose->joint_sets[set]));
        E3_TRY(e3_gltf_accessor(gltf, e3_gltf_attribute(primitive, weights), pose->positions.count,
                                4, &pose->weight_sets[set]));
    }
    return pose->set_count ? find_joints(gltf, scene, skin, pose) : E3SYM_OK;
}

/* Only its joints place a skinned vertex; its own node does not. Quantized weights do not quite add
 * up to one, so they are scaled. */
e3_isometry e3_gltf_placement(const e3_gltf_pose *pose, size_t vertex, const uint32_t *renumbered) {
    e3_isometry sum = {0};
    double total = 0;
    for (size_t set = 0; set < pose->set_count; set++)
        for (int i = 0; i < 4; i++) {
            double weight = e3_accessor_value(&pose->weight_sets[set], vertex, i),
                   number = e3_accessor_value(&pose->joint_sets[set], vertex, i);
            if (!(weight > 0 && number >= 0 && number < (double)pose->joint_count))
                continue;
            const e3_isometry *joint =
                &pose->joints[renumbered ? renumbered[(size_t)number] : (size_t)number];
            for (int row = 0; row < 3; row++)
                sum.linear.row[row] =
                    vec3_step(sum.linear.row[row], weight, joint->linear.row[row]);
            sum.shift = vec3_step(sum.shift, weight, joint->shift);
            total += weight;
        }
    if (total == 0)
        return pose->place;
    return (e3_isometry){mat3_scale(sum.linear, 1 / total), vec3_scale(sum.shift, 1 / total)};
}

vec3 e3_gltf_morphing(const e3_gltf_pose *pose, size_t vertex, bool of_normal) {
    vec3 sum = {0};
    for (size_t i = 0; i < pose->morph_count; i++) {
        const e3_morph *morph = &pose->morphs[i];
        const e3_accessor *offsets = of_normal ? &morph->normals : &morph->positions;
        if (offsets->data)
            sum = vec3_step(sum, morph->weight, e3_accessor_vector(offsets, vertex));
    }
    return sum;
}
