#include "base/error.h"
#include "base/replace_file.h"
#include "e3sym_io.h"

#include <stb_image_write.h>

enum {
    LONGEST_SIDE = 16384 /* keeps the encoder's sizes within an int */
};

typedef struct {
    const uint8_t *pixels;
    int width, height, channels;
} picture;

static void put_bytes(void *stream, void *bytes, int count) {
    (void)fwrite(bytes, 1, (size_t)count, stream);
}

static e3sym_status put_picture(FILE *stream, const void *context, e3sym_error *error) {
    const picture *image = context;
    if (!stbi_write_png_to_func(put_bytes, stream, image->width, image->height, image->channels,
                                image->pixels, 0))
        return e3_out_of_memory(error);
    return E3SYM_OK;
}

e3sym_status e3sym_png_write(const char *path, const uint8_t *pixels, int width, int height,
                             int channels, e3sym_error *error) {
    if (!pixels || width < 1 || height < 1 || (channels != 3 && channels != 4))
        return e3_fail(error, E3SYM_ERROR_ARGUMENT,
                       "a picture needs pixels, a size, and 3 or 4 channels");
    if (width > LONGEST_SIDE || height > LONGEST_SIDE)
        return e3_fail(error, E3SYM_ERROR_LIMIT,
                       "the picture is past the limit of %d pixels a side", LONGEST_SIDE);
    return e3_replace_file(path, put_picture, &(picture){pixels, width, height, channels}, error);
}
