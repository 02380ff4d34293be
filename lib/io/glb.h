/* The binary container of glTF 2.0: a header, a chunk of JSON and a chunk of data. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

enum {
    E3_GLB_LENGTH_AT = 8,
    E3_GLB_HEADER_SIZE = 12,
    E3_GLB_CHUNK_HEADER_SIZE = 8
};

/* The most data that leaves room for the JSON under the container's 4 GiB. */
#define E3_GLB_MOST_DATA 4000000000U

/* False if memory runs out. */
bool e3_put_glb(FILE *stream, const json_t *document, const void *data, size_t size);
