/* The body of each file reader's target. What a reader accepts must be a sound shape that every
 * writer can take, and what it refuses must get a message that names the file. */
#pragma once

#include "e3sym_io.h"
#include "support/require.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void check_attribute(const e3sym_attribute *attribute, size_t corners,
                                   size_t points) {
    for (size_t i = 0; attribute->indices && i < corners; i++)
        REQUIRE(attribute->indices[i] < attribute->count || attribute->indices[i] == UINT32_MAX);
    REQUIRE(!attribute->values || attribute->indices || attribute->count == points);
}

static inline void check_file(const e3sym_file *file, const char *name, size_t choice) {
    static const char *const formats[] = {"ply", "obj", "stl", "off", "glb",
                                          "xyz", "csv", "pcd", "3mf"};
    const e3sym_shape *shape = e3sym_file_shape(file);
    const e3sym_file_info *info = e3sym_file_get_info(file);
    for (size_t i = 0; i < 3 * shape->triangle_count; i++)
        REQUIRE(shape->triangles[i] < shape->point_count);
    size_t corners = shape->triangle_count + 2 * info->face_count;
    check_attribute(&info->normals, corners, shape->point_count);
    check_attribute(&info->texture_coordinates, corners, shape->point_count);

    e3sym_write_options options;
    e3sym_write_options_init(&options, sizeof options);
    options.source = file;
    options.format = formats[choice % (sizeof formats / sizeof *formats)];
    e3sym_status status =
        e3sym_file_write("/dev/null", shape, &options, &(e3sym_losses){{0}}, NULL);
    REQUIRE(status != E3SYM_ERROR_ARGUMENT && status != E3SYM_ERROR_MEMORY);

    /* An edit in the file's own format reads it again. */
    static const double turn[] = {0, -1, 0, 1, 1, 0, 0, 2, 0, 0, 1, 3, 0, 0, 0, 1};
    options.format = strchr(name, '.') + 1;
    options.transform = shape->dimensions == 3 ? turn : NULL;
    options.property_name = "added";
    options.property = choice % 3 == 0 && shape->scalar == E3SYM_FLOAT64 ? shape->points : NULL;
    status = e3sym_file_write("/dev/null", shape, &options, &(e3sym_losses){{0}}, NULL);
    REQUIRE(status != E3SYM_ERROR_ARGUMENT && status != E3SYM_ERROR_MEMORY);
}

/* The options follow from the size, so that a seed is an ordinary file. */
static inline int fuzz_reader(const char *name, const uint8_t *data, size_t size) {
    static const e3sym_read_options variants[] = {
        {0}, {0}, {.skip = E3SYM_SKIP_ALL}, {.dimensions = 2, .weights = "3"}, {.labels = "part"}};
    e3sym_read_options options = variants[size % (sizeof variants / sizeof *variants)];
    options.size = sizeof options;
    e3sym_file *file;
    e3sym_error error;
    if (e3sym_file_parse(data, size, name, &options, &file, &error) == E3SYM_OK)
        check_file(file, name, size);
    else
        REQUIRE(!file && error.status != E3SYM_ERROR_MEMORY &&
                strstr(error.message, name) == error.message);
    e3sym_file_free(file);
    return 0;
}

#define FUZZ_READER(name)                                                                          \
    int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {                                 \
        return fuzz_reader(name, data, size);                                                      \
    }
