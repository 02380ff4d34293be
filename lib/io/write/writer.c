#include "io/write/writer.h"

#include "io/text.h"

#include <float.h>

enum {
    NUMBER_BYTES = 32
};

void e3_print_number(e3_writer *writer, const char *before, double value, bool is_single) {
    char text[NUMBER_BYTES];
    double read = 0;
    value = is_single ? (float)value : value;
    (void)snprintf(text, sizeof text, "%.*g", is_single ? FLT_DIG + 1 : DBL_DIG, value);
    e3_scan_number(e3_text_of(text), &read);
    if ((is_single ? (float)read : read) != value)
        (void)snprintf(text, sizeof text, "%.*g", is_single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG,
                       value);
    e3_put(writer, before, strlen(before));
    e3_put(writer, text, strlen(text));
}

void e3_print_point(e3_writer *writer, const char *before, const char *between, size_t point,
                    int dimensions) {
    double coordinates[E3SYM_MAX_DIMENSIONS];
    e3_output_point(writer->output, point, coordinates);
    for (int axis = 0; axis < dimensions; axis++)
        e3_print_number(writer, axis ? between : before, coordinates[axis],
                        writer->output->is_single);
}

void e3_print_normal(e3_writer *writer, const char *between, size_t index) {
    vec3f normal = e3_output_normal(writer->output, index);
    e3_print_number(writer, between, normal.x, true);
    e3_print_number(writer, between, normal.y, true);
    e3_print_number(writer, between, normal.z, true);
}

void e3_print_texture(e3_writer *writer, const char *between, size_t index) {
    for (int i = 0; i < 2; i++)
        e3_print_number(writer, between, e3_output_texture(writer->output, index)[i], true);
}

const e3_statement *e3_take_statements(e3_writer *writer, const char *format, size_t *count) {
    const e3sym_file *source = writer->output->source;
    bool apply = source && !strcmp(source->info.format, format) &&
                 e3_take_feature(writer, E3_MATERIALS | E3_GROUPS);
    *count = apply ? source->statements.count : 0;
    return apply ? source->statements.items : NULL;
}
