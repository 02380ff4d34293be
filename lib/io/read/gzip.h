/* gzip (RFC 1952) around any input. */
#pragma once

#include "io/source.h"

#define E3_GZIP_WINDOW (16 + 15) /* how zlib is asked for gzip */

/* Whether the bytes that come next start a gzip stream. */
bool e3_at_gzip(e3_source *source);

/* Inflates the rest of the input, which then stands for the whole of it, in memory. */
e3sym_status e3_gunzip(e3_source *source);
