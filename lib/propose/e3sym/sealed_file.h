/* The container of model files and checkpoints: eight bytes that name the kind, a version, 32-bit
 * words, and a CRC-32 of all that. Every number is little-endian. */
#pragma once

#include "e3sym.h"

#include <stdbool.h>

typedef struct {
    char magic[8];
    const char *name; /* for messages */
    uint32_t version;
    size_t words; /* in the payload */
    bool (*is_sound)(const void *payload);
} e3_sealed_kind;

/* A payload is an array of 32-bit integers or floats, in the host's byte order. The message of
 * an error about a file starts with its path. */
e3sym_status e3_sealed_save(const e3_sealed_kind *kind, const void *payload, const char *path,
                            e3sym_error *error);
e3sym_status e3_sealed_load(const e3_sealed_kind *kind, const char *path, void *payload,
                            e3sym_error *error);
e3sym_status e3_sealed_parse(const e3_sealed_kind *kind, const void *bytes, size_t size,
                             void *payload, e3sym_error *error);

/* Sets the last four of the bytes to the checksum of the others. */
void e3_seal(uint8_t *bytes, size_t size);
