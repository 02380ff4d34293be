/* Also paints each scene, and writes a mirrored side of it into its own document. */
#include "fuzz/reader.h"

static void write_mirrored(const e3sym_file *file) {
    e3sym_symmetry mirror;
    e3sym_symmetry_init(&mirror, sizeof mirror);
    mirror.choice = E3SYM_CHOOSE_MATRIX;
    mirror.matrix = (const double[]){-1, 0, 0, 0.5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    e3sym_repair *repair;
    if (e3sym_file_shape(file)->point_count > 100 ||
        e3sym_symmetrize(e3sym_file_shape(file), &mirror, E3SYM_BLEND_KEEP_SIDE, NULL, NULL,
                         &repair, NULL))
        return;
    e3sym_write_options options = {
        .size = sizeof options, .format = "glb", .source = file, .repair = repair};
    e3sym_status status = e3sym_file_write("/dev/null", &repair->shape, &options, NULL, NULL);
    REQUIRE(status != E3SYM_ERROR_ARGUMENT && status != E3SYM_ERROR_MEMORY);
    e3sym_repair_free(repair);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    e3sym_file *file;
    if (e3sym_file_parse(data, size, "input.glb", NULL, &file, NULL) == E3SYM_OK) {
        e3sym_paint *paint;
        REQUIRE(e3sym_file_paint(file, &paint, NULL) == E3SYM_OK || !paint);
        e3sym_paint_free(paint);
        write_mirrored(file);
        e3sym_file_free(file);
    }
    return fuzz_reader("input.glb", data, size);
}
