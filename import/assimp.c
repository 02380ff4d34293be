/* FBX and COLLADA through assimp: the scene as one mesh, with the transforms of its nodes applied
 * in double precision. */
#include "base/affine.h"
#include "io/file.h"
#include "readers.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/scene.h>
#include <stdlib.h>

/* ---- The input, which is the only file that assimp can open ---- */

static e3_text input;
static const char *input_name;

typedef struct {
    struct aiFile file;
    size_t place;
} open_input;

static size_t read_items(struct aiFile *file, char *to, size_t size, size_t count) {
    open_input *opened = (open_input *)file;
    size_t left = size ? (e3_length(input) - opened->place) / size : 0;
    count = count < left ? count : left;
    memcpy(to, input.at + opened->place, count * size);
    opened->place += count * size;
    return count;
}

static size_t tell(struct aiFile *file) {
    return ((open_input *)file)->place;
}

static size_t size_of(struct aiFile *file) {
    (void)file;
    return e3_length(input);
}

static enum aiReturn seek(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    offset += origin == aiOrigin_SET ? 0 : origin == aiOrigin_CUR ? tell(file) : size_of(file);
    if (offset > size_of(file))
        return aiReturn_FAILURE;
    ((open_input *)file)->place = offset;
    return aiReturn_SUCCESS;
}

static struct aiFile *open_file(struct aiFileIO *system, const char *name, const char *mode) {
    (void)system;
    open_input *opened = *mode == 'r' && !strcmp(name, input_name) ? malloc(sizeof *opened) : NULL;
    if (opened)
        *opened = (open_input){.file = {.ReadProc = read_items,
                                        .TellProc = tell,
                                        .FileSizeProc = size_of,
                                        .SeekProc = seek}};
    return (struct aiFile *)opened;
}

static void close_file(struct aiFileIO *system, struct aiFile *file) {
    (void)system;
    free(file);
}

/* ---- The scene ---- */

typedef struct flattener flattener;
typedef void visit_fn(flattener *work, const struct aiMesh *mesh, const e3_isometry *placement);

struct flattener {
    const struct aiScene *scene;
    uint64_t instances, vertices, faces, corners;
    bool has_normals, has_colors, has_texture, is_moved, is_damaged;
    bool has_face_colors, has_images;
    uint32_t first_vertex; /* of the mesh whose faces are being written */
};

static e3_isometry placed_within(const e3_isometry *outer, const struct aiMatrix4x4 *m) {
    mat3 linear = {{{m->a1, m->a2, m->a3}, {m->b1, m->b2, m->b3}, {m->c1, m->c2, m->c3}}};
    return e3_affine_then(&(e3_affine){linear, {m->a4, m->b4, m->c4}}, outer);
}

/* The root's transform is assimp's own. It converts units and the up axis, in ways that differ
 * between its versions, and coordinates are to stay the file's. */
static void walk(flattener *work, const struct aiNode *node, const e3_isometry *outer,
                 visit_fn *visit) {
    bool is_ignored = node == work->scene->mRootNode;
    e3_isometry placement = is_ignored ? *outer : placed_within(outer, &node->mTransformation);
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
    return work->vertices * sizeof(vec3) + work->corners * sizeof(uint32_t) > most_mesh_bytes ||
           work->vertices > E3SYM_MAX_POINTS;
}

static void survey(flattener *work, const struct aiMesh *mesh, const e3_isometry *placement) {
    work->instances++;
    work->is_damaged |= mesh->mMaterialIndex >= work->scene->mNumMaterials;
    work->vertices += mesh->mNumVertices;
    work->has_colors |= mesh->mColors[0] != NULL;
    work->has_normals |= mesh->mNormals != NULL;
    work->has_texture |= mesh->mTextureCoords[0] != NULL;
    work->is_moved |= vec3_length(placement->shift) != 0;
    for (int row = 0; row < 3; row++)
        work->is_moved |= vec3_distance(placement->linear.row[row], mat3_identity().row[row]) != 0;
    for (unsigned i = 0; i < mesh->mNumFaces && !is_too_large(work); i++) {
        const struct aiFace *face = &mesh->mFaces[i];
        work->faces += face->mNumIndices >= 3;
        work->corners += face->mNumIndices;
        verdict.has_lines |= face->mNumIndices == 2;
        for (unsigned corner = 0; corner < face->mNumIndices; corner++)
            work->is_damaged |= face->mIndices[corner] >= mesh->mNumVertices;
    }
}

static void put(const void *bytes, size_t size) {
    e3_write_unlocked(stdout, bytes, size);
}

static vec3 widen(struct aiVector3D v) {
    return (vec3){v.x, v.y, v.z};
}

static void put_color(const struct aiColor4D *color) {
    put(color ? (const uint8_t[]){e3_color_byte(color->r), e3_color_byte(color->g),
                                  e3_color_byte(color->b)}
              : (const uint8_t[]){UINT8_MAX, UINT8_MAX, UINT8_MAX},
        3);
}

static bool find_image(const struct aiMaterial *material, struct aiString *name) {
    return aiGetMaterialString(material, _AI_MATKEY_TEXTURE_BASE, aiTextureType_DIFFUSE, 0, name) ==
           aiReturn_SUCCESS;
}

static void put_vertices(flattener *work, const struct aiMesh *mesh, const e3_isometry *placement) {
    for (unsigned i = 0; i < mesh->mNumVertices; i++) {
        vec3 point = e3_move(placement, widen(mesh->mVertices[i]));
        vec3f single = vec3_narrow(widen(mesh->mVertices[i])), normal = {0}, texture = {0};
        put(work->is_moved ? (void *)&point : &single,
            work->is_moved ? sizeof point : sizeof single);
        if (work->has_normals && mesh->mNormals)
            normal = vec3_narrow(e3_moved_normal(placement->linear, widen(mesh->mNormals[i])));
        if (mesh->mTextureCoords[0])
            texture = vec3_narrow(widen(mesh->mTextureCoords[0][i]));
        put(&normal, work->has_normals ? sizeof normal : 0);
        put(&texture, work->has_texture ? 2 * sizeof(float) : 0);
        if (work->has_colors)
            put_color(mesh->mColors[0] ? &mesh->mColors[0][i] : NULL);
    }
}

static void put_faces(flattener *work, const struct aiMesh *mesh, const e3_isometry *placement) {
    bool is_mirrored = mat3_determinant(placement->linear) < 0;
    const struct aiMaterial *material = work->scene->mMaterials[mesh->mMaterialIndex];
    struct aiColor4D color = {1, 1, 1, 1};
    aiGetMaterialColor(material, AI_MATKEY_COLOR_DIFFUSE, &color);
    int32_t image =
        find_image(material, &(struct aiString){0}) ? (int32_t)mesh->mMaterialIndex : -1;
    for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces; face++) {
        uint32_t size = face->mNumIndices;
        if (size < 3)
            continue;
        put(&size, sizeof size);
        for (uint32_t i = 0; i < size; i++)
            put(&(uint32_t){work->first_vertex + face->mIndices[is_mirrored && i ? size - i : i]},
                sizeof(uint32_t));
        put(&image, work->has_images ? sizeof image : 0);
        if (work->has_face_colors)
            put_color(&color);
    }
    work->first_vertex += mesh->mNumVertices;
}

/* Texture number N is that of material N. */
static void put_header(flattener *work) {
    static const char colors[] = "property uchar red\nproperty uchar green\nproperty uchar blue\n";
    const struct aiScene *scene = work->scene;
    for (unsigned i = 0; i < scene->mNumMaterials; i++)
        work->has_images |= find_image(scene->mMaterials[i], &(struct aiString){0});
    printf("ply\nformat binary_little_endian 1.0\n");
    for (unsigned i = 0; work->has_images && i < scene->mNumMaterials; i++) {
        struct aiString name = {0};
        find_image(scene->mMaterials[i], &name);
        printf("comment TextureFile %.*s\n", (int)strcspn(name.data, "\r\n"), name.data);
    }
    const char *scalar = work->is_moved ? "double" : "float";
    printf("element vertex %llu\nproperty %s x\nproperty %s y\nproperty %s z\n%s%s%s"
           "element face %llu\nproperty list uint uint vertex_indices\n%s%send_header\n",
           (unsigned long long)work->vertices, scalar, scalar, scalar,
           work->has_normals ? "property float nx\nproperty float ny\nproperty float nz\n" : "",
           work->has_texture ? "property float s\nproperty float t\n" : "",
           work->has_colors ? colors : "", (unsigned long long)work->faces,
           work->has_images ? "property int texnumber\n" : "", work->has_face_colors ? colors : "");
}

static void flatten(const struct aiScene *scene) {
    flattener work = {.scene = scene};
    if (scene->mRootNode)
        walk_scene(&work, survey);
    if (work.is_damaged)
        refuse(E3_IMPORT_DAMAGED, "a face index is out of range", NULL);
    if (is_too_large(&work))
        refuse(E3_IMPORT_TOO_LARGE, "its copies of meshes expand past the limit for its size",
               NULL);
    /* Where the file has no material, assimp adds one. */
    verdict.has_materials = scene->mNumMaterials > 1 || scene->mNumTextures;
    verdict.has_animation = scene->mNumAnimations > 0;
    verdict.has_groups = work.instances > 1;
    work.has_face_colors = scene->mNumMaterials > 1 && !work.has_colors;
    begin_result();
    put_header(&work);
    if (work.vertices) {
        walk_scene(&work, put_vertices);
        walk_scene(&work, put_faces);
    }
}

/* `name` tells assimp the format. */
static void read_scene(const char *bytes, size_t size, const char *name) {
    input = (e3_text){bytes, bytes + size};
    input_name = name;
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    const struct aiScene *scene = aiImportFileExWithProperties(
        name, 0, &(struct aiFileIO){open_file, close_file, NULL}, settings);
    if (scene)
        flatten(scene);
    else if (strstr(aiGetErrorString(), "bad_alloc"))
        refuse(E3_IMPORT_TOO_LARGE, PAST_MEMORY, NULL);
    else
        refuse(E3_IMPORT_DAMAGED, "it is damaged or unsupported", aiGetErrorString());
}

void read_fbx(const char *bytes, size_t size) {
    read_scene(bytes, size, "input.fbx");
}

void read_collada(const char *bytes, size_t size) {
    read_scene(bytes, size, "input.dae");
}
