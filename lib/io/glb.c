#include "io/glb.h"

#include <stdint.h>
#include <stdlib.h>

static uint32_t padded(size_t size) {
    return (uint32_t)(size + 3) / 4 * 4;
}

static void put_chunk(FILE *stream, const char *type, const void *bytes, size_t size,
                      char padding) {
    (void)fwrite(&(uint32_t){padded(size)}, sizeof(uint32_t), 1, stream);
    (void)fwrite(type, 4, 1, stream);
    (void)fwrite(bytes, 1, size, stream);
    for (; size % 4; size++)
        (void)fputc(padding, stream);
}

bool e3_put_glb(FILE *stream, const json_t *document, const void *data, size_t size) {
    size_t length = json_dumpb(document, NULL, 0, JSON_COMPACT);
    char *text = length ? malloc(length) : NULL;
    bool done = text && json_dumpb(document, text, length, JSON_COMPACT) == length;
    if (done) {
        const uint32_t version = 2;
        uint32_t total = E3_GLB_HEADER_SIZE + E3_GLB_CHUNK_HEADER_SIZE + padded(length) +
                         (size ? E3_GLB_CHUNK_HEADER_SIZE + padded(size) : 0);
        (void)fputs("glTF", stream);
        (void)fwrite((const uint32_t[]){version, total}, sizeof(uint32_t), 2, stream);
        put_chunk(stream, "JSON", text, length, ' ');
        if (size)
            put_chunk(stream, "BIN", data, size, 0);
    }
    free(text);
    return done;
}
