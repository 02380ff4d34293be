#include "io/scene/flatten.h"

#include "base/vec3.h"
#include "io/color.h"
#include "io/file.h"

typedef struct flattener flattener;
typedef void visit_fn(flattener *work, const struct aiMesh *mesh, const e3_isometry *placement);

struct flattener {
    const struct aiScene *scene;
    const e3_flattening *how;
    FILE *output;
    uint64_t instances, vertices, faces, corners;
    bool has_normals, has_colors, has_texture, is_moved, has_lines, is_damaged;
    uint32_t first_vertex; /* of the mesh whose faces are being written */
};

/* A placement may also scale and shear. */
static e3_isometry compose(const e3_isometry *outer, const struct aiMatrix4x4 *m) {
    mat3 linear = {{{m->a1, m->a2, m->a3}, {m->b1, m->b2, m->b3}, {m->c1, m->c2, m->c3}}};
    return (e3_isometry){mat3_multiply(outer->linear, linear),
                         e3_move(outer, (vec3){m->a4, m->b4, m->c4})};
}

static void walk(flattener *work, const struct aiNode *node, const e3_isometry *outer,
                 visit_fn *visit) {
    bool is_ignored = work->how->ignores_root && node == work->scene->mRootNode;
    e3_isometry placement = is_ignored ? *outer : compose(outer, &node->mTransformation);
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        work->is_damaged |= node->mMeshes[i] >= work->scene->mNumMeshes;
        if (!work->is_damaged)
            visit(work, work->scene->mMeshes[node->mMeshes[i]], &placement);
    }
    for (unsigned i = 0; i < node->mNumChildren; i++)
        walk(work, node->mChildren[i], &placement, visit);
}

static void walk_scene(flattener *work, visit_fn *visit) {
    walk(work, work->scene->mRootNode, &(e3_isometry){mat3_identity(), {0, 0, 0}}, visit);
}

static bool is_too_large(const flattener *work) {
    return work->vertices * sizeof(vec3) + work->corners * sizeof(uint32_t) >
               work->how->most_bytes ||
           work->vertices > E3SYM_MAX_POINTS;
}

static void survey(flattener *work, const struct aiMesh *mesh, const e3_isometry *placement) {
    work->instances++;
    work->vertices += mesh->mNumVertices;
    work->has_colors |= mesh->mColors[0] != NULL;
    work->has_normals |= mesh->mNormals && work->how->wants_attributes;
    work->has_texture |= mesh->mTextureCoords[0] && work->how->wants_attributes;
    work->is_moved |= vec3_length(placement->shift) != 0;
    for (int row = 0; row < 3; row++)
        work->is_moved |= vec3_distance(placement->linear.row[row], mat3_identity().row[row]) != 0;
    for (unsigned i = 0; i < mesh->mNumFaces && !is_too_large(work); i++) {
        const struct aiFace *face = &mesh->mFaces[i];
        work->faces += face->mNumIndices >= 3;
        work->corners += face->mNumIndices;
        work->has_lines |= face->mNumIndices == 2;
        for (unsigned corner = 0; corner < face->mNumIndices; corner++)
            work->is_damaged |= face->mIndices[corner] >= mesh->mNumVertices;
    }
}

static void put(flattener *work, const void *bytes, size_t size) {
    (void)fwrite_unlocked(bytes, 1, size, work->output);
}

static vec3 widen(struct aiVector3D v) {
    return (vec3){v.x, v.y, v.z};
}

/* By the matrix of cofactors, which is the inverse transpose but for its scale. */
static vec3f placed_normal(mat3 m, vec3 normal) {
    mat3 cofactors = {{vec3_cross(m.row[1], m.row[2]), vec3_cross(m.row[2], m.row[0]),
                       vec3_cross(m.row[0], m.row[1])}};
    return vec3_narrow(vec3_unit(vec3_scale(mat3_apply(cofactors, normal), mat3_determinant(m))));
}

static void put_color(flattener *work, const struct aiColor4D *color) {
    const float levels[3] = {color ? color->r : 1, color ? color->g : 1, color ? color->b : 1};
    for (int i = 0; i < 3; i++) {
        double level = work->how->has_linear_colors ? e3_srgb_of(levels[i]) : levels[i];
        put(work, &(uint8_t){(uint8_t)e3_clamp(level * UINT8_MAX + 0.5, 0, UINT8_MAX)}, 1);
    }
}

static void put_vertices(flattener *work, const struct aiMesh *mesh, const e3_isometry *placement) {
    for (unsigned i = 0; i < mesh->mNumVertices; i++) {
        vec3 point = e3_move(placement, widen(mesh->mVertices[i]));
        vec3f single = vec3_narrow(widen(mesh->mVertices[i])), normal = {0}, texture = {0};
        put(work, work->is_moved ? (void *)&point : &single,
            work->is_moved ? sizeof point : sizeof single);
        if (work->has_normals && mesh->mNormals)
            normal = placed_normal(placement->linear, widen(mesh->mNormals[i]));
        if (mesh->mTextureCoords[0])
            texture = vec3_narrow(widen(mesh->mTextureCoords[0][i]));
        put(work, &normal, work->has_normals ? sizeof normal : 0);
        put(work, &texture, work->has_texture ? 2 * sizeof(float) : 0);
        if (work->has_colors)
            put_color(work, mesh->mColors[0] ? &mesh->mColors[0][i] : NULL);
    }
}

static void put_faces(flattener *work, const struct aiMesh *mesh, const e3_isometry *placement) {
    bool is_mirrored = mat3_determinant(placement->linear) < 0;
    for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces; face++) {
        uint32_t size = face->mNumIndices;
        if (size < 3)
            continue;
        put(work, &size, sizeof size);
        for (uint32_t i = 0; i < size; i++)
            put(work,
                &(uint32_t){work->first_vertex + face->mIndices[is_mirrored && i ? size - i : i]},
                sizeof(uint32_t));
    }
    work->first_vertex += mesh->mNumVertices;
}

static void put_header(const flattener *work) {
    const char *scalar = work->is_moved ? "double" : "float";
    (void)fprintf(
        work->output,
        "ply\nformat binary_little_endian 1.0\nelement vertex %llu\n"
        "property %s x\nproperty %s y\nproperty %s z\n%s%s%s"
        "element face %llu\nproperty list uint uint vertex_indices\nend_header\n",
        (unsigned long long)work->vertices, scalar, scalar, scalar,
        work->has_normals ? "property float nx\nproperty float ny\nproperty float nz\n" : "",
        work->has_texture ? "property float s\nproperty float t\n" : "",
        work->has_colors ? "property uchar red\nproperty uchar green\nproperty uchar blue\n" : "",
        (unsigned long long)work->faces);
}

void e3_flatten(const struct aiScene *scene, const e3_flattening *how, FILE *output,
                e3_verdict *verdict) {
    flattener work = {.scene = scene, .how = how, .output = output};
    if (scene->mRootNode)
        walk_scene(&work, survey);
    if (work.is_damaged) {
        E3_CONDEMN(verdict, E3SYM_ERROR_FORMAT, "a face index is out of range");
        return;
    }
    if (is_too_large(&work)) {
        E3_CONDEMN(verdict, E3SYM_ERROR_LIMIT,
                   "its copies of meshes expand past the limit for its size");
        return;
    }
    put_header(&work);
    if (work.vertices) {
        walk_scene(&work, put_vertices);
        walk_scene(&work, put_faces);
    }
    /* assimp adds a material of its own. */
    verdict->flags |= (scene->mNumMaterials > 1 || scene->mNumTextures ? E3_MATERIALS : 0) |
                      (scene->mNumAnimations ? E3_ANIMATION : 0) |
                      (work.instances > 1 ? E3_GROUPS : 0) | (work.has_lines ? E3_LINES : 0);
}
