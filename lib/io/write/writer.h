/* What the writer of each format works with. Writers run in the C locale. */
#pragma once

#include "io/write/output.h"

typedef struct {
    const e3_output *output;
    FILE *stream;
    e3sym_error *error;
    unsigned written; /* the e3_feature flags of what the writer put in the file */
    unsigned kept;    /* those that it kept by itself, though the output has none at hand */
    unsigned lost;    /* those that it could not keep, whatever the above say */
    size_t held;
    char pending[1 << 16]; /* a call of stdio for each value would take most of the time */
} e3_writer;

typedef e3sym_status e3_write_fn(e3_writer *writer);
e3_write_fn e3_write_ply, e3_write_obj, e3_write_stl, e3_write_off, e3_write_glb, e3_write_xyz,
    e3_write_txt, e3_write_csv, e3_write_tsv, e3_write_pcd, e3_write_3mf;

/* Runs a writer into memory. If it succeeds, the caller frees memory->text. */
e3sym_status e3_write_to_memory(e3_write_fn *write, e3_writer *writer, e3_memory_stream *memory);

/* Whether the output has a feature to give. The writer then answers for writing it. */
static inline bool e3_take_feature(e3_writer *writer, unsigned feature) {
    writer->written |= feature;
    return writer->output->at_hand & feature;
}

/* The same, for a format that holds one value a point. */
static inline bool e3_take_by_point(e3_writer *writer, const e3_output_attribute *attribute,
                                    e3_feature feature) {
    return attribute->by_point && e3_take_feature(writer, feature);
}

/* Hands what is pending to the stream. Errors stay in the stream's flag. */
FILE *e3_flush(e3_writer *writer);

static inline void e3_put(e3_writer *writer, const void *bytes, size_t size) {
    if (size > sizeof writer->pending - writer->held) {
        (void)fwrite(bytes, 1, size, e3_flush(writer));
        return;
    }
    size_t held = writer->held;
    memcpy(writer->pending + held, bytes, size);
    writer->held = held + size;
}
static inline void e3_put_string(e3_writer *writer, const char *string) {
    e3_put(writer, string, strlen(string));
}
#define e3_print(writer, ...) ((void)fprintf(e3_flush(writer), __VA_ARGS__))

/* In binary. The low bytes of an integer come first. */
static inline void e3_put_value(e3_writer *writer, double value, e3_type type) {
    if (type == E3_FLOAT64)
        e3_put(writer, &value, sizeof value);
    else if (type == E3_FLOAT32)
        e3_put(writer, &(float){(float)value}, sizeof(float));
    else
        e3_put(writer, &(int64_t){(int64_t)value}, e3_type_size(type));
}

#define E3_NUMBER_BYTES 32

/* As "%g" does, with as many digits as read back to the same value. Returns the length. */
size_t e3_format_number(char *text, double value, bool is_single);

void e3_print_index(e3_writer *writer, const char *before, size_t index);

/* Each prints `before`, then as many digits as read back to the same value. */
void e3_print_number(e3_writer *writer, const char *before, double value, bool is_single);
void e3_print_point(e3_writer *writer, const char *before, const char *between, size_t point,
                    int dimensions);
void e3_print_normal(e3_writer *writer, const char *between, size_t index);
void e3_print_texture(e3_writer *writer, const char *between, size_t index);
