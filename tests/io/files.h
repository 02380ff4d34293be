/* For the tests of libe3sym-io, which run from the project's root. */
#pragma once

#include "e3sym_io.h"
#include "support/folder.h"
#include "support/require.h"
#include "support/suite.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

/* Each holds the corners of a box from (1, 2, 3) to (3, 5, 7). */
typedef struct {
    const char *path;
    bool is_mesh, has_colors;
    bool states_size; /* so that any cut can be told */
} box_file;

enum {
    OWN_BOX_COUNT = 40, /* these come first, and the rest go through assimp */
    BOX_COUNT = 42
};
extern const box_file boxes[BOX_COUNT];

/* `options` may be NULL, and need no size. */
e3sym_file *read_file(const char *path, const e3sym_read_options *options);
e3sym_file *parse_text(const char *name, const char *text, const e3sym_read_options *options);
e3sym_measures measures_of(const e3sym_file *file);
double coordinate_of(const e3sym_file *file, size_t point, int axis);

void assert_is_box(const e3sym_file *file, bool is_mesh);
void assert_contains(const char *text, const char *part);

/* Asserts that the bytes are refused with this status, and a message with their name and `cause`.
 */
void assert_refused(const char *name, const void *bytes, size_t size,
                    const e3sym_read_options *options, e3sym_status status, const char *cause);
