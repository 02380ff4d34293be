#include "io/read/formats.h"

enum {
    SIGNATURE_BYTES = 32
};

static const e3_format formats[] = {
    {"PLY", "ply", "ply", e3_read_ply},
    {"OBJ", "obj", NULL, e3_read_obj},
    {"STL", "stl", "solid", e3_read_stl},
    {"OFF", "off coff noff", "OFF", e3_read_off},
    {"PCD", "pcd", "# .PCD", e3_read_pcd},
    {"LAS", "las", "LASF", e3_read_las},
    {"table", "xyz xyzn xyzrgb extxyz pts csv tsv txt asc", NULL, e3_read_table},
    {"glTF", "gltf glb", "glTF", e3_read_gltf},
    {"3MF", "3mf", NULL, e3_read_3mf},
    {"FBX", "fbx", "Kaydara FBX", e3_read_fbx},
    {"COLLADA", "dae", NULL, e3_read_collada},
};
static const e3_format *const formats_end = formats + sizeof formats / sizeof *formats;

e3_text e3_extension(const char *path, const char *stated) {
    if (stated)
        return e3_text_of(stated + (*stated == '.'));
    const char *dot = strrchr(path, '.');
    return e3_text_of(dot && !strchr(dot, '/') ? dot + 1 : "");
}

const e3_format *e3_format_named(e3_text extension) {
    for (const e3_format *format = formats; format < formats_end; format++)
        if (e3_is_among(extension, format->extensions))
            return format;
    return NULL;
}

e3sym_status e3_choose_format(e3_source *source, const char *stated, const e3_format **format) {
    if (!source->size)
        return e3_damaged(source, "the file is empty");
    e3_source_load(source, source->size < SIGNATURE_BYTES ? (size_t)source->size : SIGNATURE_BYTES);
    if (e3_starts_with(source->window, "version https://git-lfs"))
        return e3_damaged(source, "it is a Git LFS pointer, not the file itself");
    e3_text extension = e3_extension(source->name, stated);
    *format = e3_format_named(extension);
    for (const e3_format *at = formats; !*format && !stated && at < formats_end; at++)
        if (at->signature && e3_starts_with(source->window, at->signature))
            *format = at;
    if (!*format)
        return e3_damaged(source,
                          "unknown format \"%.*s\": the known ones are ply, obj, stl, off, pcd, "
                          "las, xyz, pts, csv, tsv, txt, asc, gltf, glb, 3mf, fbx and dae",
                          E3_QUOTED(extension));
    return source->status;
}
