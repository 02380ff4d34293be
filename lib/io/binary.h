/* The numbers of binary files. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "libe3sym-io needs a little-endian host");

typedef enum {
    E3_INT8,
    E3_UINT8,
    E3_INT16,
    E3_UINT16,
    E3_INT32,
    E3_UINT32,
    E3_INT64,
    E3_UINT64,
    E3_FLOAT32,
    E3_FLOAT64,
    E3_TYPE_COUNT
} e3_type;

static inline size_t e3_type_size(e3_type type) {
    static const uint8_t sizes[E3_TYPE_COUNT] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return sizes[type];
}

/* `kind` is 'i', 'u' or 'f', as in NumPy and PCD. E3_TYPE_COUNT if there is no such type. */
static inline e3_type e3_type_of_kind(char kind, uint64_t size) {
    e3_type type = E3_INT8;
    while (type < E3_TYPE_COUNT && ("iuiuiuiuff"[type] != kind || e3_type_size(type) != size))
        type++;
    return type;
}

/* IEEE 754 binary16: a sign, five bits of exponent and ten of fraction. */
static inline float e3_from_half(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    float size = exponent == 31 ? NAN
                 : exponent     ? ldexpf((float)(1024 + fraction), exponent - 25)
                                : ldexpf((float)fraction, -24);
    return bits >> 15 ? -size : size;
}

#define E3_DEFINE_LOAD(name, type)                                                                 \
    static inline type name(const char *at) {                                                      \
        type value;                                                                                \
        memcpy(&value, at, sizeof value);                                                          \
        return value;                                                                              \
    }
E3_DEFINE_LOAD(e3_uint16_at, uint16_t)
E3_DEFINE_LOAD(e3_uint32_at, uint32_t)
E3_DEFINE_LOAD(e3_uint64_at, uint64_t)
E3_DEFINE_LOAD(e3_float_at, float)
E3_DEFINE_LOAD(e3_double_at, double)

static inline double e3_value_at(const char *at, e3_type type, bool big_endian) {
    char turned[sizeof(double)] = {0};
    if (big_endian) {
        for (size_t byte = 0, size = e3_type_size(type); byte < size; byte++)
            turned[byte] = at[size - 1 - byte];
        at = turned;
    }
    switch (type) {
    case E3_INT8:
        return (int8_t)*at;
    case E3_UINT8:
        return (uint8_t)*at;
    case E3_INT16:
        return (int16_t)e3_uint16_at(at);
    case E3_UINT16:
        return e3_uint16_at(at);
    case E3_INT32:
        return (int32_t)e3_uint32_at(at);
    case E3_UINT32:
        return e3_uint32_at(at);
    case E3_INT64:
        return (double)(int64_t)e3_uint64_at(at);
    case E3_UINT64:
        return (double)e3_uint64_at(at);
    case E3_FLOAT32:
        return e3_float_at(at);
    default:
        return e3_double_at(at);
    }
}
