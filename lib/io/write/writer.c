#include "io/write/writer.h"

#include "io/text.h"

#include <float.h>
#include <stdlib.h>

FILE *e3_flush(e3_writer *writer) {
    (void)fwrite(writer->pending, 1, writer->held, writer->stream);
    writer->held = 0;
    return writer->stream;
}

e3sym_status e3_write_to_memory(e3_write_fn *write, e3_writer *writer, e3_memory_stream *memory) {
    FILE *stream = writer->stream;
    writer->stream = e3_memory_open(memory);
    e3sym_status status = writer->stream ? write(writer) : E3SYM_OK;
    char *text = writer->stream && e3_flush(writer) ? e3_memory_close(memory) : NULL;
    writer->stream = stream;
    if (status)
        free(text);
    return status || text ? status : e3_out_of_memory(writer->error);
}

static uint64_t power_of_five(int exponent) {
    uint64_t power = 1;
    for (uint64_t base = 5; exponent; exponent /= 2, base *= base)
        power *= exponent % 2 ? base : 1;
    return power;
}

/* Rounds a size to `precision` digits, which are *digits / 10^*decimals. A mantissa times a power
 * of five fits 128 bits, so this is exact. False where "%g" would print an exponent. */
static bool round_to_digits(double size, int precision, uint64_t *digits, int *decimals) {
    __extension__ typedef unsigned __int128 wide;
    if (!(size >= 1e-4 && size < 1e14))
        return false;
    uint64_t bits = e3_uint64_at((const char *)&size), one = 1ULL << (DBL_MANT_DIG - 1);
    int exponent = (int)(bits / one) - (DBL_MAX_EXP - 1);
    int lower = (int)floor(exponent * 0.30103); /* the power of ten, or one less */
    for (*decimals = precision - 1 - lower; *decimals >= 0; --*decimals) {
        int shift = DBL_MANT_DIG - 1 - exponent - *decimals;
        wide exact = (wide)(bits % one + one) * power_of_five(*decimals);
        *digits =
            (uint64_t)((exact + ((wide)1 << (shift - 1)) - 1 + (exact >> shift & 1)) >> shift);
        if (*digits < power_of_five(precision) << precision)
            return true;
    }
    return false;
}

/* Writes backwards from `end`, and gives the start. */
static char *spell_digits(char *end, uint64_t digits, int decimals) {
    for (; decimals && digits % 10 == 0; decimals--)
        digits /= 10;
    for (int place = 0; digits || place <= decimals; place++, digits /= 10) {
        if (place && place == decimals)
            *--end = '.';
        *--end = (char)('0' + digits % 10);
    }
    return end;
}

static size_t format_with(char *text, double value, int precision) {
    uint64_t digits = 0;
    int decimals = 0;
    if (value != 0 && !round_to_digits(fabs(value), precision, &digits, &decimals))
        return (size_t)snprintf(text, E3_NUMBER_BYTES, "%.*g", precision, value);
    char room[E3_NUMBER_BYTES] = "", *end = room + sizeof room - 1;
    char *start = spell_digits(end, digits, decimals);
    if (signbit(value))
        *--start = '-';
    memcpy(text, start, (size_t)(end - start) + 1);
    return (size_t)(end - start);
}

size_t e3_format_number(char *text, double value, bool is_single) {
    double read = 0;
    value = is_single ? (float)value : value;
    size_t length = format_with(text, value, is_single ? FLT_DIG + 1 : DBL_DIG);
    e3_scan_number((e3_text){text, text + length}, &read);
    return (is_single ? (float)read : read) == value
               ? length
               : format_with(text, value, is_single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG);
}

void e3_print_index(e3_writer *writer, const char *before, size_t index) {
    char room[E3_NUMBER_BYTES], *end = room + sizeof room, *start = spell_digits(end, index, 0);
    e3_put_string(writer, before);
    e3_put(writer, start, (size_t)(end - start));
}

void e3_print_number(e3_writer *writer, const char *before, double value, bool is_single) {
    char text[E3_NUMBER_BYTES];
    e3_put_string(writer, before);
    e3_put(writer, text, e3_format_number(text, value, is_single));
}

void e3_print_point(e3_writer *writer, const char *before, const char *between, size_t point,
                    int dimensions) {
    double coordinates[E3SYM_MAX_DIMENSIONS] = {0};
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
