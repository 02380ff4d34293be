/* Base64 (RFC 4648), as glTF and VTK hold bytes in text. */
#pragma once

#include "io/text.h"

/* Set `rest`, and zero the others. */
typedef struct {
    e3_text rest;
    bool has_strays; /* it passed over more than blanks and padding */
    uint32_t bits;
    int bit_count;
} e3_base64;

/* Decodes up to `most` bytes, and returns how many. More may follow padding. */
size_t e3_base64_take(e3_base64 *stream, char *to, size_t most);
