#include "io/base64.h"

/* From 0 to 63, or -1. */
static int digit_of(char c) {
    /* Each is the digit plus 64, for the characters from '+' on; the digits come in no order that a
     * branch could foresee. */
    static const char digits[] = "~???\x7f"
                                 "tuvwxyz{|}???????"
                                 "@ABCDEFGHIJKLMNOPQRSTUVWXY??????"
                                 "Z[\\]^_`abcdefghijklmnopqrs";
    return c >= '+' && c <= 'z' ? digits[c - '+'] - 64 : -1;
}

size_t e3_base64_take(e3_base64 *stream, char *to, size_t most) {
    e3_base64 own = *stream; /* which the bytes that are written cannot alias */
    size_t count = 0;
    for (; count < most && own.rest.at < own.rest.end; own.rest.at++) {
        int digit = digit_of(*own.rest.at);
        if (digit < 0) {
            own.bit_count = *own.rest.at == '=' ? 0 : own.bit_count;
            own.has_strays |= *own.rest.at != '=' && !e3_is_blank(*own.rest.at);
            continue;
        }
        own.bits = own.bits << 6 | (uint32_t)digit;
        own.bit_count += 6;
        if (own.bit_count >= 8) {
            own.bit_count -= 8;
            to[count++] = (char)(own.bits >> own.bit_count);
        }
    }
    *stream = own;
    return count;
}
