#include "io/read/formats.h"

#include "io/gzip.h"
#include "io/import.h"
#include "io/read/protein.h"

enum {
    SIGNATURE_BYTES = 32,
    KNOWN_BYTES = 240
};

static const e3_format formats[] = {
    {"PLY", "ply", "ply", e3_read_ply},
    {"OBJ", "obj", NULL, e3_read_obj},
    {"STL", "stl", "solid", e3_read_stl},
    {"OFF", "off coff noff", "OFF", e3_read_off},
    {"PCD", "pcd", "# .PCD", e3_read_pcd},
    {"LAS", "las", "LASF", e3_read_las},
    {"table", "xyz xyzn xyzrgb extxyz pts csv tsv txt asc", NULL, e3_read_table},
    {"molfile", "sdf mol", NULL, e3_read_molfile},
    {"FCSV", "fcsv", "# Markups fiducial", e3_read_fcsv},
    {"markups", "mrk.json", NULL, e3_read_markups},
    {"TPS", "tps", NULL, e3_read_tps},
    {"NPY", "npy", "\x93NUMPY", e3_read_npy},
    {"PTX", "ptx", NULL, e3_read_ptx},
    {"VTK", "vtk vtp vtu", "# vtk DataFile", e3_read_vtk},
    {"PDB", "pdb ent pdb1", "HEADER    ", e3_read_pdb},
    {"mmCIF", "cif mmcif", "data_", e3_read_mmcif},
    {"glTF", "gltf glb", "glTF", e3_read_gltf},
    {"3MF", "3mf", NULL, e3_read_3mf},
    {"FBX", "fbx", "Kaydara FBX", e3_read_fbx},
    {"COLLADA", "dae", NULL, e3_read_collada},
    {"STEP", "step stp", "ISO-10303-21", e3_read_step},
};
static const e3_format *const formats_end = formats + sizeof formats / sizeof *formats;

/* Slicer's markups have two, which tell them from all other JSON. */
static e3_text after_last_dot(e3_text path) {
    if (e3_ends_with(path, ".mrk.json"))
        return (e3_text){path.end - strlen("mrk.json"), path.end};
    const char *at = path.end;
    while (at > path.at && !strchr("./\\", at[-1]))
        at--;
    return (e3_text){at > path.at && at[-1] == '.' ? at : path.end, path.end};
}

e3_text e3_extension(const char *path, const char *stated) {
    return stated ? e3_text_of(stated + (*stated == '.')) : after_last_dot(e3_text_of(path));
}

e3_text e3_input_extension(const char *path, const char *stated) {
    e3_text name = stated ? e3_extension(path, stated) : e3_text_of(path);
    if (e3_is(after_last_dot(name), "gz"))
        name.end -= strlen(".gz");
    return stated ? name : after_last_dot(name);
}

const e3_format *e3_format_named(e3_text extension) {
    for (const e3_format *format = formats; format < formats_end; format++)
        if (e3_is_among(extension, format->extensions))
            return format;
    return NULL;
}

static e3sym_status refuse_extension(e3_source *source, e3_text extension) {
    char known[KNOWN_BYTES];
    size_t length = 0;
    for (const e3_format *at = formats; at < formats_end && length < sizeof known; at++)
        length += (size_t)snprintf(known + length, sizeof known - length, " %s", at->extensions);
    return e3_damaged(source,
                      "unknown format \"%.*s\": the known ones are%s png jpg nii nrrd mrc map ccp4",
                      E3_QUOTED(extension), known);
}

e3sym_status e3_choose_format(e3_source *source, const char *stated, const e3_format **format) {
    if (e3_at_gzip(source))
        E3_TRY(e3_gunzip(source));
    if (!source->size)
        return e3_damaged(source, "the file is empty");
    e3_source_load_up_to(source, SIGNATURE_BYTES);
    if (e3_starts_with(source->window, "version https://git-lfs"))
        return e3_damaged(source, "it is a Git LFS pointer, not the file itself");
    e3_text extension = e3_input_extension(source->name, stated);
    *format = e3_format_named(extension);
    for (const e3_format *at = formats; !*format && !stated && at < formats_end; at++)
        if (at->signature && e3_starts_with(source->window, at->signature))
            *format = at;
    return *format ? source->status : refuse_extension(source, extension);
}
