/* Where a glTF file's default scene puts each vertex. */
#pragma once

#include "base/affine.h"
#include "io/gltf/document.h"

#define E3_GLTF_INSTANCING "EXT_mesh_gpu_instancing"

/* One primitive of one copy of a mesh. */
typedef struct {
    size_t node, primitive; /* the second counts within its mesh */
    size_t instance;        /* counts within its node, and is 0 without E3_GLTF_INSTANCING */
    e3_isometry within_node;
    size_t first_vertex; /* in its accessors, which other primitives may share */
    size_t first_point, point_count, first_triangle, triangle_count; /* in the file's shape */
} e3_gltf_piece;

/* A document as it was read. */
typedef struct e3_gltf_scene {
    e3_gltf gltf;
    e3_isometry *places; /* of each node, in the world */
    size_t *parents;     /* SIZE_MAX for a root */
    e3_list pieces;      /* e3_gltf_piece */
} e3_gltf_scene;

/* Finds the nodes' places, and lists the pieces without their ranges. */
e3sym_status e3_gltf_find_pieces(e3_gltf_scene *scene);
void e3_gltf_scene_free(e3_gltf_scene *scene);

static inline json_t *e3_gltf_node(const e3_gltf *gltf, size_t node) {
    return e3_gltf_at(gltf, "nodes", node);
}

static inline json_t *e3_gltf_mesh(const e3_gltf *gltf, size_t node) {
    return e3_gltf_item(gltf, "meshes", json_object_get(e3_gltf_node(gltf, node), "mesh"));
}

static inline json_t *e3_gltf_primitive(const e3_gltf *gltf, const e3_gltf_piece *piece) {
    return json_array_get(json_object_get(e3_gltf_mesh(gltf, piece->node), "primitives"),
                          piece->primitive);
}

static inline json_t *e3_gltf_attribute(const json_t *primitive, const char *name) {
    return json_object_get(json_object_get(primitive, "attributes"), name);
}

/* SIZE_MAX if it is damaged. */
static inline size_t e3_gltf_mode(const json_t *primitive) {
    const json_t *mode = json_object_get(primitive, "mode");
    return mode ? e3_json_index(mode) : E3_GL_TRIANGLES;
}

typedef struct {
    double weight;
    e3_accessor positions, normals; /* either may be absent */
} e3_morph;

enum {
    E3_MOST_JOINT_SETS = 8 /* of four joints each */
};

/* What places one piece's vertices. It points into the document's scratch arena. */
typedef struct {
    e3_accessor positions;
    e3_morph *morphs; /* those whose default weight is not zero */
    size_t morph_count;
    e3_isometry place;   /* unless it is skinned */
    e3_isometry *joints; /* from the mesh's space to the world */
    vec3 *joint_origins; /* in the world */
    size_t joint_count, set_count;
    e3_accessor joint_sets[E3_MOST_JOINT_SETS], weight_sets[E3_MOST_JOINT_SETS];
} e3_gltf_pose;

/* `gltf` is the scene's document, or a copy of it. */
e3sym_status e3_gltf_find_pose(e3_gltf *gltf, const e3_gltf_scene *scene,
                               const e3_gltf_piece *piece, e3_gltf_pose *pose);

/* From the mesh's space to the world. `renumbered`, unless NULL, gives a joint to use for each. */
e3_isometry e3_gltf_placement(const e3_gltf_pose *pose, size_t vertex, const uint32_t *renumbered);

/* What the morph targets add to a vertex's position or normal. */
vec3 e3_gltf_morphing(const e3_gltf_pose *pose, size_t vertex, bool of_normal);
