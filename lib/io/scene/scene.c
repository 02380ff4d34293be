/* glTF, GLB, FBX and COLLADA, through assimp. It can crash or run away on a damaged file, so
 * it works in a sandbox, and what comes back is read as any other PLY. */
#include "io/glb.h"
#include "io/read/reader.h"
#include "io/scene/access.h"
#include "io/scene/assimp.h"
#include "io/scene/flatten.h"
#include "io/scene/gltf.h"

#include <assimp/config.h>

typedef struct {
    e3_assimp assimp;
    e3_access access;
    e3_flattening how;
    bool is_gltf;
} import_job;

static void explain_failure(const import_job *job, const e3_access *access, e3_verdict *verdict) {
    const char *cause = job->assimp.last_error();
    if (access->is_out_of_memory)
        E3_CONDEMN(verdict, E3SYM_ERROR_MEMORY, "out of memory");
    else if (*access->refused)
        E3_CONDEMN(verdict, E3SYM_ERROR_FILE,
                   "it needs \"%s\", which is not a file in its own folder or below",
                   access->refused);
    else if (strstr(cause, "bad_alloc"))
        E3_CONDEMN(verdict, E3SYM_ERROR_LIMIT,
                   "it expands past the limit for its size, or past the memory there is");
    else if (strstr(cause, "No suitable reader"))
        E3_CONDEMN(verdict, E3SYM_ERROR_FORMAT, "its meshes or buffers are damaged");
    else
        E3_CONDEMN(verdict, E3SYM_ERROR_FORMAT, "it is damaged or unsupported: %s", cause);
}

/* assimp only warns of this, and goes on with a smaller shape. */
static void hear_log(const char *message, char *verdict) {
    if (strstr(message, "out-of-range indices"))
        E3_CONDEMN((e3_verdict *)(void *)verdict, E3SYM_ERROR_FORMAT,
                   "a face index is out of range");
}

static void import(const void *context, FILE *output, e3_verdict *verdict) {
    const import_job *job = context;
    e3_access access = job->access;
    if (job->is_gltf)
        e3_strip_gltf(&access.bytes, verdict);
    if (verdict->status)
        return;
    struct aiFileIO files = e3_file_system(&access);
    struct aiPropertyStore *settings = job->assimp.create_settings();
    job->assimp.set(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    job->assimp.listen(&(struct aiLogStream){hear_log, (char *)verdict});
    const struct aiScene *scene = job->assimp.import(access.name, 0, &files, settings);
    e3_flattening how = job->how;
    how.most_bytes =
        E3_BASE_MESH_BYTES + E3_MOST_EXPANSION * (e3_length(access.bytes) + access.opened);
    if (verdict->status)
        return;
    if (scene)
        e3_flatten(scene, &how, output, verdict);
    else
        explain_failure(job, &access, verdict);
}

/* `name` tells assimp the format. */
static e3sym_status read_scene(e3_reader *reader, const char *name, import_job job) {
    e3_source *source = reader->source;
    const char *bytes = e3_source_take(source, source->size);
    if (!bytes)
        return source->status;
    job.access.name = name;
    job.access.bytes = (e3_text){bytes, bytes + source->size};
    job.how.wants_attributes = e3_wants_attributes(reader);
    E3_TRY(e3_load_assimp(source, &job.assimp));
    E3_TRY(e3_run_sandboxed(source, import, &job, &reader->file->unread));
    return e3_read_ply(reader);
}

e3sym_status e3_read_gltf(e3_reader *reader) {
    e3_source *source = reader->source;
    bool is_binary =
        e3_source_load(source, E3_GLB_HEADER_SIZE) && e3_starts_with(source->window, "glTF");
    if (is_binary && e3_uint32_at(source->window.at + E3_GLB_LENGTH_AT) > source->size)
        return e3_cut_short(source, e3_uint32_at(source->window.at + E3_GLB_LENGTH_AT), "bytes");
    return read_scene(
        reader, is_binary ? "input.glb" : "input.gltf",
        (import_job){.access.path = S_ISREG(source->identity.st_mode) ? source->name : NULL,
                     .how.has_linear_colors = true,
                     .is_gltf = true});
}

e3sym_status e3_read_fbx(e3_reader *reader) {
    reader->needs_welding = true;
    return read_scene(reader, "input.fbx", (import_job){0});
}

e3sym_status e3_read_collada(e3_reader *reader) {
    reader->needs_welding = true;
    return read_scene(reader, "input.dae", (import_job){.how.ignores_root = true});
}
