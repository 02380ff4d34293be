/* What passes between libe3sym-io and e3sym-import, the program that holds the large outside
 * readers. `e3sym-import KIND` takes a file's bytes on standard input. On standard output it writes
 * its result, and last of all an e3_verdict.
 *
 * For "fbx", "dae" and "step" the result is a binary PLY file. For "draco" the input is a series of
 * e3_draco_request, each followed by its e3_draco_attribute list and its compressed bytes. Each
 * gives an e3_draco_reply, then three uint32_t a triangle, then each attribute's packed values. */
#pragma once

#include <stdint.h>

#define E3_IMPORT_PROGRAM "e3sym-import"
#define E3_VERDICT_MARK "e3sym 1" /* changes with any struct here */

typedef enum {
    E3_IMPORTED,
    E3_IMPORT_DAMAGED,
    E3_IMPORT_TOO_LARGE,
    E3_IMPORT_LACKS_READER
} e3_import_end;

typedef struct {
    char mark[8];
    uint64_t start; /* of the result: a library may have printed something before it */
    uint32_t end;   /* an e3_import_end */
    uint8_t has_materials, has_animation, has_groups, has_lines; /* which the result leaves out */
    char cause[304];
} e3_verdict;

typedef struct {
    uint32_t attribute_count, size;
} e3_draco_request;

typedef struct {
    uint32_t id, size; /* of one point's value, in bytes */
} e3_draco_attribute;

typedef struct {
    uint32_t point_count, triangle_count;
} e3_draco_reply;
