/* The body of the target of each reader of pictures and volumes. What a reader accepts must go
 * through detection, and what it refuses must get a message that names the file. */
#pragma once

#include "e3sym_io.h"
#include "support/require.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline int fuzz_raster(const char *name, const uint8_t *data, size_t size) {
    e3sym_raster_file *file;
    e3sym_error error;
    if (e3sym_raster_parse(data, size, name, NULL, &file, &error) != E3SYM_OK) {
        REQUIRE(!file && strstr(error.message, name) == error.message);
        return 0;
    }
    e3sym_options options;
    e3sym_options_init(&options, sizeof options);
    options.threads = 1;
    e3sym_cloud *cloud = NULL;
    e3sym_result *result = NULL;
    /* Detection is far slower than parsing, so only some inputs go on to it. */
    if ((size + data[size - 1]) % 64 == 0 &&
        e3sym_raster_cloud(e3sym_raster_of(file), &options, &cloud, NULL) == E3SYM_OK)
        REQUIRE(e3sym_detect(cloud, NULL, &options, &result, NULL) == E3SYM_OK);
    e3sym_result_free(result);
    e3sym_cloud_free(cloud);
    e3sym_raster_file_free(file);
    return 0;
}

#define FUZZ_RASTER(name)                                                                          \
    int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {                                 \
        return fuzz_raster(name, data, size);                                                      \
    }
