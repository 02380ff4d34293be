/* PNG and JPEG, through libpng and libjpeg-turbo. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stdio.h>

#define E3_MAX_PIXELS 268435456

/* Packed rows, top first. */
typedef struct {
    int width, height;
    int channels;        /* 1 grey, 2 grey and alpha, 3 RGB, 4 RGBA */
    int bits;            /* 8, or 16 in the host's byte order */
    void *values;        /* from malloc */
    const void *profile; /* of ICC colours, or NULL. It lies in the block of the values. */
    size_t profile_size;
} e3_pixels;

typedef enum {
    E3_DECODE_UPRIGHT, /* with the file's own channels and bits, turned as its EXIF data says */
    E3_DECODE_TEXTURE  /* 8-bit RGB, and never turned, as an e3sym_texture is */
} e3_decoding;

/* "PNG" or "JPEG" by the first bytes, or NULL. */
const char *e3_picture_format(const void *bytes, size_t count);

/* An error starts with `name`. The caller frees pixels->values, which a failure leaves NULL. */
e3sym_status e3_picture_decode(const void *bytes, size_t count, const char *name,
                               e3_decoding decoding, e3_pixels *pixels, e3sym_error *error);

/* Each is an e3_contents_fn of an e3_pixels. A JPEG takes 1 or 3 channels of 8 bits. */
e3sym_status e3_png_encode(FILE *stream, const void *pixels, e3sym_error *error);
e3sym_status e3_jpeg_encode(FILE *stream, const void *pixels, e3sym_error *error);
