/* PNG, straight from zlib: stb_image_write aborts or leaks when memory runs out. */
#include "base/arena.h"
#include "base/error.h"
#include "base/replace_file.h"
#include "e3sym_io.h"

#include <string.h>
#include <zlib.h>

enum {
    LONGEST_SIDE = 16384, /* keeps the data within one chunk */
    RGB = 2,
    RGBA = 6
};

typedef struct {
    uint32_t width, height; /* big-endian */
    uint8_t bits, color_type, compression, filter, interlace;
} __attribute__((packed)) png_header;

typedef struct {
    png_header header;
    const uint8_t *data;
    uLongf size;
} picture;

static void put_chunk(FILE *stream, const char *type, const void *bytes, size_t size) {
    uLong sum = crc32(crc32(0, (const Bytef *)type, 4), bytes, (uInt)size);
    (void)fwrite(&(uint32_t){__builtin_bswap32((uint32_t)size)}, sizeof(uint32_t), 1, stream);
    (void)fputs(type, stream);
    (void)fwrite(bytes, 1, size, stream);
    (void)fwrite(&(uint32_t){__builtin_bswap32((uint32_t)sum)}, sizeof(uint32_t), 1, stream);
}

static e3sym_status put_picture(FILE *stream, const void *context, e3sym_error *error) {
    const picture *image = context;
    (void)error;
    (void)fputs("\x89PNG\r\n\x1a\n", stream);
    put_chunk(stream, "IHDR", &image->header, sizeof image->header);
    put_chunk(stream, "IDAT", image->data, image->size);
    put_chunk(stream, "IEND", "", 0);
    return E3SYM_OK;
}

/* Each row starts with a 0, for no filter, which suits flat shading. NULL if memory runs out. */
static const uint8_t *pack_rows(e3_arena *arena, const uint8_t *pixels, size_t row_size,
                                size_t height, uLongf *size) {
    size_t total = (1 + row_size) * height;
    *size = compressBound(total);
    uint8_t *rows = E3_ZEROED(arena, uint8_t, total), *packed = E3_NEW(arena, uint8_t, *size);
    if (!rows || !packed)
        return NULL;
    for (size_t row = 0; row < height; row++)
        memcpy(rows + row * (1 + row_size) + 1, pixels + row * row_size, row_size);
    return compress(packed, size, rows, total) == Z_OK ? packed : NULL;
}

e3sym_status e3sym_png_write(const char *path, const uint8_t *pixels, int width, int height,
                             int channels, e3sym_error *error) {
    if (!pixels || width < 1 || height < 1 || (channels != 3 && channels != 4))
        return e3_fail(error, E3SYM_ERROR_ARGUMENT,
                       "a picture needs pixels, a size, and 3 or 4 channels");
    if (width > LONGEST_SIDE || height > LONGEST_SIDE)
        return e3_fail(error, E3SYM_ERROR_LIMIT,
                       "the picture is past the limit of %d pixels a side", LONGEST_SIDE);
    picture image = {.header = {.width = __builtin_bswap32((uint32_t)width),
                                .height = __builtin_bswap32((uint32_t)height),
                                .bits = 8,
                                .color_type = channels == 3 ? RGB : RGBA}};
    e3_arena arena = {0};
    image.data =
        pack_rows(&arena, pixels, (size_t)width * (size_t)channels, (size_t)height, &image.size);
    e3sym_status status =
        image.data ? e3_replace_file(path, put_picture, &image, error) : e3_out_of_memory(error);
    e3_arena_free(&arena);
    return status;
}
