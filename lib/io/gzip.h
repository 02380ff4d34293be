/* gzip (RFC 1952) around any input or output. */
#pragma once

#include "io/source.h"

#define ZLIB_CONST
#include <zlib.h>

/* Whether the bytes that come next start a gzip stream. */
bool e3_at_gzip(e3_source *source);

/* Inflates the rest of the input, which then stands for the whole of it, in memory. */
e3sym_status e3_gunzip(e3_source *source);

typedef struct {
    z_stream state;
    e3_bytes_fn *take;
    void *context;
} e3_packer;

/* Starts a gzip stream, or the bare deflate of a ZIP entry. False if memory runs out. */
bool e3_pack_begin(e3_packer *packer, bool is_gzip, e3_bytes_fn *take, void *context);

/* Gives the status of `take`. Its failure or the last bytes free the packer. */
e3sym_status e3_pack(e3_packer *packer, e3_text bytes, bool are_last);

/* Writes to a FILE. It never fails, since errors stay in the stream's flag. */
e3_bytes_fn e3_put_in_stream;
