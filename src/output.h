/* Text, CSV and JSON, in which a file's name is always just text. */
#pragma once

#include "base/os.h"

#include <jansson.h>
#include <stdio.h>

/* The same pointer. It ends the command if that is NULL, for want of memory. */
void *needed(void *allocation);

/* Room for a value of each of a shape's points, not cleared. */
void *needed_array(size_t count, size_t size);

/* With control characters, and bytes that are not UTF-8, as \xNN. */
void print_text(FILE *out, const char *text);

/* Quoted, and behind an apostrophe if a spreadsheet would take it for a formula. */
void print_csv_text(FILE *out, const char *text);

/* "(x, y, z)", rounded to a millionth of `scale`. */
void print_vector(FILE *out, const double *values, int count, double scale);
void print_rounded(FILE *out, double value, double scale);

/* The rows of a homogeneous matrix, indented. `scale` is that of its last column. */
void print_matrix(FILE *out, const double *matrix, int dimensions, double scale);

/* Each prints one line on standard error. */
void print_error(const char *message);
E3_PRINTF(1, 2) void complain(const char *format, ...);

json_t *json_text(const char *text);
json_t *json_number(double value); /* null unless it is finite */
json_t *json_vector(const double *values, size_t count);
json_t *json_matrix(const double *matrix, int dimensions);

/* Prints a value on one line, and releases it. */
void print_json(FILE *out, json_t *value);

/* Gives `status`, or failure if standard output could not be written. */
int finish_output(int status);
