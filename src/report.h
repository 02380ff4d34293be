/* A result as JSON, as CSV and as text. */
#pragma once

#include "detection.h"
#include "output.h"

/* The long lists, which are left out unless they are asked for. */
typedef struct {
    bool elements, spectrum, alignments;
} report_extras;

enum {
    CSV_RESULT_COLUMNS = 25 /* those between the file and the error */
};

json_t *result_as_json(const char *path, const subject_file *detected, report_extras extras);

/* Adds a fit's fields to an object, and returns the object. */
json_t *with_fit(json_t *object, const e3sym_fit *fit);

void print_csv_header(FILE *out);
void print_result_as_csv(FILE *out, const char *path, const subject_file *detected);

void print_result(FILE *out, const char *path, const subject_file *detected, report_extras extras);
/* `place` is any point of the shape. */
void print_plane(FILE *out, const double *normal, double offset, const double *place,
                 const e3sym_cloud_info *cloud);
void print_fit(FILE *out, const e3sym_fit *fit);
const char *operation_name(e3sym_operation operation);
const char *exception_name(e3sym_exception_kind kind);
const char *kind_name(e3sym_kind kind);
