/* Both libraries report a failure by a call that must not return. So each use of one is a function
 * that holds nothing of its own, which a longjmp leaves; its caller frees the library's state. */
#include "io/raster/picture.h"

#include "base/replace_file.h"
#include "e3sym_io.h"

#include <jpeglib.h>

#include <jerror.h>
#include <png.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_SCANS = 200, /* of a progressive JPEG. Encoders write about 10, and each costs a pass. */
    MOST_INFLATION = 1032, /* that deflate can reach */
    JPEG_QUALITY = 95,
    TILE = 64 /* pixels a side that are turned together, to stay in the cache */
};

typedef struct {
    jmp_buf escape;
    const char *name;
    e3sym_error *error;
    e3sym_status status;
    bool starved;
    const uint8_t *bytes;
    size_t count;
    e3_decoding decoding;
    e3_pixels pixels;
    int orientation;
    JOCTET *jpeg_profile; /* from malloc */
} codec;

static _Noreturn void give_up(codec *c, e3sym_status status, const char *cause) {
    c->status = c->starved ? e3_fail(c->error, E3SYM_ERROR_MEMORY, "%s: out of memory", c->name)
                           : e3_fail(c->error, status, "%s: %s", c->name, cause);
    longjmp(c->escape, 1);
}

static _Noreturn void cut_short(codec *c) {
    give_up(c, E3SYM_ERROR_FORMAT, "the file ends before its picture does");
}

static size_t pixel_size(const e3_pixels *pixels) {
    return (size_t)(pixels->channels * pixels->bits / 8);
}

static uint8_t *row_at(const e3_pixels *pixels, size_t row) {
    return (uint8_t *)pixels->values + row * (size_t)pixels->width * pixel_size(pixels);
}

static void check_size(codec *c, uint64_t width, uint64_t height) {
    if (width * height > E3_MAX_PIXELS)
        give_up(c, E3SYM_ERROR_LIMIT, "the picture is past the limit of 268435456 pixels");
}

/* Gives the layout room for its values, and a copy of its profile after them. */
static bool allocate(e3_pixels *layout) {
    size_t size = (size_t)layout->width * (size_t)layout->height * pixel_size(layout);
    layout->values = calloc(size + layout->profile_size, 1);
    if (layout->values && layout->profile)
        layout->profile =
            memcpy((char *)layout->values + size, layout->profile, layout->profile_size);
    return layout->values != NULL;
}

static void reserve(codec *c, e3_pixels layout) {
    c->pixels = layout;
    c->starved = !allocate(&c->pixels);
    if (c->starved)
        give_up(c, E3SYM_ERROR_MEMORY, "");
}

/* ---- EXIF orientation ---- */

static uint32_t tiff_number(const uint8_t *tiff, size_t at, int size) {
    uint32_t number = 0;
    for (int i = 0; i < size; i++)
        number = number << 8 | tiff[at + (size_t)(tiff[0] == 'M' ? i : size - 1 - i)];
    return number;
}

/* Tag 274 of the first directory, or 0. */
static int orientation_in(const uint8_t *tiff, size_t size) {
    size_t at = size < 8 ? size : tiff_number(tiff, 4, 4);
    if (at + 2 > size)
        return 0;
    uint32_t entries = tiff_number(tiff, at, 2);
    for (at += 2; entries-- && at + 12 <= size; at += 12)
        if (tiff_number(tiff, at, 2) == 274)
            return (int)tiff_number(tiff, at + 8, 2);
    return 0;
}

static e3sym_status turn_upright(codec *c) {
    e3_pixels from = c->pixels, to = from;
    bool swapped = c->orientation > 4;
    bool flip_x = 0x18c >> c->orientation & 1, flip_y = 0x0d8 >> c->orientation & 1;
    size_t size = pixel_size(&from);
    to.width = swapped ? from.height : from.width;
    to.height = swapped ? from.width : from.height;
    if (!allocate(&to))
        return e3_fail(c->error, E3SYM_ERROR_MEMORY, "%s: out of memory", c->name);
    for (int left = 0; left < to.width; left += TILE)
        for (int y = 0; y < to.height; y++) {
            uint8_t *out = row_at(&to, (size_t)y) + (size_t)left * size;
            for (int x = left; x < left + TILE && x < to.width; x++) {
                int u = swapped ? y : x, v = swapped ? x : y;
                const uint8_t *in = row_at(&from, (size_t)(flip_y ? from.height - 1 - v : v)) +
                                    (size_t)(flip_x ? from.width - 1 - u : u) * size;
                for (size_t byte = 0; byte < size; byte++)
                    *out++ = in[byte];
            }
        }
    free(from.values);
    c->pixels = to;
    return E3SYM_OK;
}

/* ---- PNG ---- */

static void on_png_error(png_structp png, const char *message) {
    give_up(png_get_error_ptr(png), E3SYM_ERROR_FORMAT, message);
}

static void on_png_warning(png_structp png, const char *message) {
    (void)png, (void)message;
}

static void *allocate_for_png(png_structp png, png_alloc_size_t size) {
    void *memory = malloc(size);
    ((codec *)png_get_mem_ptr(png))->starved |= !memory;
    return memory;
}

static void free_for_png(png_structp png, png_voidp memory) {
    (void)png;
    free(memory);
}

static void take_png_bytes(png_structp png, png_bytep to, size_t count) {
    codec *c = png_get_io_ptr(png);
    if (count > c->count)
        cut_short(c);
    memcpy(to, c->bytes, count);
    c->bytes += count;
    c->count -= count;
}

static void read_png(codec *c, png_structp png, png_infop info) {
    png_set_read_fn(png, c, take_png_bytes);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png, info);
    uint32_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    check_size(c, width, height);
    if (png_get_rowbytes(png, info) * height / MOST_INFLATION > c->count)
        cut_short(c);
    png_set_expand(png);
    if (c->decoding == E3_DECODE_TEXTURE) {
        png_set_scale_16(png);
        png_set_strip_alpha(png);
        png_set_gray_to_rgb(png);
    }
    png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    png_bytep profile = NULL;
    png_uint_32 profile_size = 0;
    png_get_iCCP(png, info, &(png_charp){NULL}, &(int){0}, &profile, &profile_size);
    reserve(c, (e3_pixels){(int)width, (int)height, png_get_channels(png, info),
                           png_get_bit_depth(png, info), NULL, profile, profile_size});
    while (passes--)
        for (size_t row = 0; row < height; row++)
            png_read_row(png, row_at(&c->pixels, row), NULL);
    png_read_end(png, info);
    png_bytep exif;
    png_uint_32 size;
    if (png_get_eXIf_1(png, info, &size, &exif))
        c->orientation = orientation_in(exif, size);
}

static void put_png_bytes(png_structp png, png_bytep bytes, size_t count) {
    (void)fwrite(bytes, 1, count, png_get_io_ptr(png));
}

static void flush_nothing(png_structp png) {
    (void)png;
}

static void write_png(codec *c, png_structp png, png_infop info) {
    static const int types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                PNG_COLOR_TYPE_RGB_ALPHA};
    const e3_pixels *pixels = &c->pixels;
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(png, info, (png_uint_32)pixels->width, (png_uint_32)pixels->height, pixels->bits,
                 types[pixels->channels - 1], PNG_INTERLACE_NONE, 0, 0);
    png_set_benign_errors(png, 1); /* a profile that libpng dislikes is left out */
    if (pixels->profile)
        png_set_iCCP(png, info, "ICC", 0, pixels->profile, (png_uint_32)pixels->profile_size);
    /* Trying all five filters at zlib's default level takes several times as long. */
    png_set_filter(png, 0, PNG_FILTER_UP);
    png_set_compression_level(png, 3);
    png_write_info(png, info);
    png_set_swap(png);
    for (int row = 0; row < pixels->height; row++)
        png_write_row(png, row_at(pixels, (size_t)row));
    png_write_end(png, NULL);
}

static void guard_png(void (*use)(codec *, png_structp, png_infop), codec *c, png_structp png,
                      png_infop info) {
    if (!info)
        c->status = e3_fail(c->error, E3SYM_ERROR_MEMORY, "%s: out of memory", c->name);
    else if (!setjmp(c->escape))
        use(c, png, info);
}

static void decode_png(codec *c) {
    png_structp png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, c, on_png_error,
                                               on_png_warning, c, allocate_for_png, free_for_png);
    png_infop info = png_create_info_struct(png);
    guard_png(read_png, c, png, info);
    png_destroy_read_struct(&png, &info, NULL);
}

e3sym_status e3_png_encode(FILE *stream, const void *pixels, e3sym_error *error) {
    codec c = {.name = "PNG", .error = error, .pixels = *(const e3_pixels *)pixels};
    png_structp png = png_create_write_struct_2(PNG_LIBPNG_VER_STRING, &c, on_png_error,
                                                on_png_warning, &c, allocate_for_png, free_for_png);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, stream, put_png_bytes, flush_nothing);
    guard_png(write_png, &c, png, info);
    png_destroy_write_struct(&png, &info);
    return c.status;
}

e3sym_status e3sym_png_write(const char *path, const uint8_t *pixels, int width, int height,
                             int channels, e3sym_error *error) {
    if (!pixels || width < 1 || height < 1 || (channels != 3 && channels != 4))
        return e3_fail(error, E3SYM_ERROR_ARGUMENT,
                       "a picture needs pixels, a size, and 3 or 4 channels");
    if ((int64_t)width * height > E3_MAX_PIXELS)
        return e3_fail(error, E3SYM_ERROR_LIMIT, "the picture is past the limit of %d pixels",
                       E3_MAX_PIXELS);
    return e3_replace_file(path, e3_png_encode,
                           &(e3_pixels){width, height, channels, 8, (void *)pixels, NULL, 0},
                           error);
}

/* ---- JPEG ---- */

static void on_jpeg_error(j_common_ptr jpeg) {
    codec *c = jpeg->client_data;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    c->starved = jpeg->err->msg_code == JERR_OUT_OF_MEMORY;
    give_up(c, jpeg->err->msg_code == JERR_FILE_WRITE ? E3SYM_ERROR_FILE : E3SYM_ERROR_FORMAT,
            message);
}

/* libjpeg only warns where it makes pixels up. Its other warnings are common in sound files. */
static void on_jpeg_message(j_common_ptr jpeg, int level) {
    int code = jpeg->err->msg_code;
    if (level < 0 && code == JWRN_JPEG_EOF)
        cut_short(jpeg->client_data);
    if (level < 0 &&
        (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC))
        on_jpeg_error(jpeg);
}

static struct jpeg_error_mgr *jpeg_errors(struct jpeg_error_mgr *errors) {
    jpeg_std_error(errors);
    errors->error_exit = on_jpeg_error;
    errors->emit_message = on_jpeg_message;
    return errors;
}

static void count_scans(j_common_ptr jpeg) {
    if (((j_decompress_ptr)jpeg)->input_scan_number > MOST_SCANS)
        give_up(jpeg->client_data, E3SYM_ERROR_LIMIT, "the picture is past the limit of 200 scans");
}

/* In place. Adobe's files, the only ones in use, store each ink inverted. */
static void inks_to_rgb(e3_pixels *pixels) {
    uint8_t *values = pixels->values;
    for (size_t i = 0; i < (size_t)pixels->width * (size_t)pixels->height; i++)
        for (size_t k = 0, black = values[4 * i + 3]; k < 3; k++)
            values[3 * i + k] = (uint8_t)((values[4 * i + k] * black + 127) / 255);
    pixels->channels = 3;
}

static void read_jpeg(codec *c, j_decompress_ptr jpeg) {
    struct jpeg_progress_mgr progress = {.progress_monitor = count_scans};
    jpeg_create_decompress(jpeg);
    jpeg->progress = &progress;
    jpeg_mem_src(jpeg, c->bytes, (unsigned long)c->count);
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, 0xffff);
    jpeg_save_markers(jpeg, JPEG_APP0 + 2, 0xffff);
    jpeg_read_header(jpeg, TRUE);
    check_size(c, jpeg->image_width, jpeg->image_height);
    for (jpeg_saved_marker_ptr at = jpeg->marker_list; at && !c->orientation; at = at->next)
        if (at->data_length > 6 && !memcmp(at->data, "Exif", 5))
            c->orientation = orientation_in(at->data + 6, at->data_length - 6);
    bool inks = jpeg->out_color_space == JCS_CMYK;
    if (!inks && (c->decoding == E3_DECODE_TEXTURE || jpeg->num_components != 1))
        jpeg->out_color_space = JCS_RGB;
    unsigned profile_size = 0;
    if (!inks)
        jpeg_read_icc_profile(jpeg, &c->jpeg_profile, &profile_size);
    jpeg_start_decompress(jpeg);
    reserve(c, (e3_pixels){(int)jpeg->output_width, (int)jpeg->output_height,
                           jpeg->output_components, 8, NULL, c->jpeg_profile, profile_size});
    while (jpeg->output_scanline < jpeg->output_height)
        jpeg_read_scanlines(jpeg, &(JSAMPROW){row_at(&c->pixels, jpeg->output_scanline)}, 1);
    jpeg->progress = NULL;
    if (inks)
        inks_to_rgb(&c->pixels);
}

static void guard_reading(codec *c, j_decompress_ptr jpeg) {
    if (!setjmp(c->escape))
        read_jpeg(c, jpeg);
}

static void decode_jpeg(codec *c) {
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct jpeg = {.err = jpeg_errors(&errors), .client_data = c};
    guard_reading(c, &jpeg);
    jpeg_destroy_decompress(&jpeg);
    free(c->jpeg_profile);
}

static void write_jpeg(codec *c, j_compress_ptr jpeg, FILE *stream) {
    if (setjmp(c->escape))
        return;
    jpeg_create_compress(jpeg);
    jpeg_stdio_dest(jpeg, stream);
    jpeg->image_width = (JDIMENSION)c->pixels.width;
    jpeg->image_height = (JDIMENSION)c->pixels.height;
    jpeg->input_components = c->pixels.channels;
    jpeg->in_color_space = c->pixels.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, JPEG_QUALITY, TRUE);
    jpeg_start_compress(jpeg, TRUE);
    if (c->pixels.profile)
        jpeg_write_icc_profile(jpeg, c->pixels.profile, (unsigned)c->pixels.profile_size);
    while (jpeg->next_scanline < jpeg->image_height)
        jpeg_write_scanlines(jpeg, &(JSAMPROW){row_at(&c->pixels, jpeg->next_scanline)}, 1);
    jpeg_finish_compress(jpeg);
}

e3sym_status e3_jpeg_encode(FILE *stream, const void *pixels, e3sym_error *error) {
    codec c = {.name = "JPEG", .error = error, .pixels = *(const e3_pixels *)pixels};
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_errors(&errors), .client_data = &c};
    write_jpeg(&c, &jpeg, stream);
    jpeg_destroy_compress(&jpeg);
    return c.status;
}

/* ---- Either ---- */

const char *e3_picture_format(const void *bytes, size_t count) {
    if (count >= 8 && !png_sig_cmp(bytes, 0, 8))
        return "PNG";
    return count >= 3 && !memcmp(bytes, "\xff\xd8\xff", 3) ? "JPEG" : NULL;
}

e3sym_status e3_picture_decode(const void *bytes, size_t count, const char *name,
                               e3_decoding decoding, e3_pixels *pixels, e3sym_error *error) {
    codec c = {.name = name, .error = error, .bytes = bytes, .count = count, .decoding = decoding};
    const char *format = e3_picture_format(bytes, count);
    *pixels = (e3_pixels){0};
    if (!format)
        return e3_fail(error, E3SYM_ERROR_FORMAT, "%s: it is neither a PNG nor a JPEG", name);
    (*format == 'P' ? decode_png : decode_jpeg)(&c);
    if (!c.status && decoding == E3_DECODE_UPRIGHT && c.orientation >= 2 && c.orientation <= 8)
        c.status = turn_upright(&c);
    if (c.status)
        free(c.pixels.values);
    else
        *pixels = c.pixels;
    return c.status;
}
