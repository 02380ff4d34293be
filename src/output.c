#include "output.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_NON_ASCII = 0x80,
    DELETE = 0x7f,
    SHOWN_DIGITS = 6,
    LONGEST_COMPLAINT = 8192
};

void *needed(void *allocation) {
    if (!allocation) {
        fputs("e3sym: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return allocation;
}

void *needed_array(size_t count, size_t size) {
    void *array = needed(count < SIZE_MAX / size ? malloc((count + 1) * size) : NULL);
    e3_advise_huge_pages(array, count * size);
    return array;
}

/* A new string, in which text that is not UTF-8 has its high bytes as \xNN. */
static char *escaped(const char *text, bool controls_too) {
    json_t *valid = json_string(text);
    char *copy = needed(malloc(4 * strlen(text) + 1)), *end = copy;
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
        if (*byte >= FIRST_NON_ASCII ? !valid : controls_too && (*byte < ' ' || *byte == DELETE))
            end += sprintf(end, "\\x%02x", *byte);
        else
            *end++ = (char)*byte;
    *end = '\0';
    json_decref(valid);
    return copy;
}

void print_text(FILE *out, const char *text) {
    char *safe = escaped(text, true);
    fputs(safe, out);
    free(safe);
}

void print_csv_text(FILE *out, const char *text) {
    char *safe = escaped(text, false);
    char first = safe[strspn(safe, " ")];
    fputs(first && strchr("=+-@\t\r\n", first) ? "\"'" : "\"", out);
    for (const char *letter = safe; *letter; letter++) {
        if (*letter == '"')
            fputc('"', out);
        fputc(*letter, out);
    }
    fputc('"', out);
    free(safe);
}

static double rounded(double value, double scale) {
    double step = pow(10, round(log10(scale)) - SHOWN_DIGITS);
    return step > 0 ? round(value / step) * step + 0.0 : value; /* adding 0 turns -0 into 0 */
}

void print_rounded(FILE *out, double value, double scale) {
    fprintf(out, "%.15g", rounded(value, scale));
}

void print_vector(FILE *out, const double *values, int count, double scale) {
    for (int i = 0; i < count; i++) {
        fputs(i ? ", " : "(", out);
        print_rounded(out, values[i], scale);
    }
    fputc(')', out);
}

void print_matrix(FILE *out, const double *matrix, int dimensions, double scale) {
    for (int row = 0; row <= dimensions; row++, matrix += dimensions + 1) {
        for (int column = 0; column < dimensions; column++)
            fprintf(out, " %13.9f", rounded(matrix[column], 1e-3));
        fprintf(out, " %17.15g\n", rounded(matrix[dimensions], row < dimensions ? scale / 1e3 : 1));
    }
}

void print_error(const char *message) {
    char *safe = escaped(message, true);
    fprintf(stderr, "e3sym: %s\n", safe);
    free(safe);
}

void complain(const char *format, ...) {
    char message[LONGEST_COMPLAINT];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    print_error(message);
}

json_t *json_text(const char *text) {
    char *safe = escaped(text, false);
    json_t *string = json_string(safe);
    free(safe);
    return string;
}

json_t *json_number(double value) {
    return isfinite(value) ? json_real(value + 0.0) : json_null();
}

json_t *json_vector(const double *values, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_number(values[i]));
    return array;
}

json_t *json_matrix(const double *matrix, int dimensions) {
    size_t side = (size_t)dimensions + 1;
    json_t *rows = json_array();
    for (size_t row = 0; row < side; row++)
        json_array_append_new(rows, json_vector(matrix + row * side, side));
    return rows;
}

void print_json(FILE *out, json_t *value) {
    char *line = needed(json_dumps(value, 0));
    fputs(line, out);
    fputc('\n', out);
    free(line);
    json_decref(value);
}

int finish_output(int status) {
    if (!fflush(stdout) && !ferror(stdout))
        return status;
    fprintf(stderr, "e3sym: standard output: %s\n", strerror(errno));
    return EXIT_FAILURE;
}
