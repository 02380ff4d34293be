/* ZIP archives, as PKWARE's APPNOTE 6.3 gives them: stored or deflated entries, on one disk. */
#pragma once

#include "io/source.h"

/* ---- Reading, with ZIP64 ---- */

typedef struct {
    const char *name;
    uint64_t offset, packed_size, size;
    uint32_t checksum;
    uint16_t flags, method;
} e3_zip_entry;

typedef struct {
    e3_source *source;
    e3_text bytes;
    e3_zip_entry *entries; /* sorted by name */
    size_t count;
    uint64_t room; /* how much more may be unpacked */
} e3_zip;

/* Takes all of the source, which must then be left alone. */
e3sym_status e3_zip_open(e3_source *source, e3_arena *arena, e3_zip *zip);

/* Ignores letter case and a leading slash. NULL if there is none. */
const e3_zip_entry *e3_zip_find(const e3_zip *zip, const char *name);

/* Hands over an entry's bytes a piece at a time. */
e3sym_status e3_zip_unpack(e3_zip *zip, const e3_zip_entry *entry, e3_bytes_fn *take,
                           void *context);

/* ---- Writing ---- */

typedef struct {
    const char *name;
    e3_text bytes;
} e3_zip_part;

/* Fails with E3SYM_ERROR_LIMIT if the parts pass 4 GB, or for lack of memory. */
e3sym_status e3_zip_write(FILE *stream, const e3_zip_part *parts, size_t count, e3sym_error *error);
