/* Which version of a kernel runs.
 *
 * A kernel `name` has a plain version, name_reference, and a tuned one in a file *_simd.c, which
 * the Makefile compiles once for each instruction set (see simd.h). */
#pragma once

#include <stdint.h>

typedef enum {
    E3_SIMD_REFERENCE,
    E3_SIMD_NARROW, /* AVX2 with FMA, or NEON */
    E3_SIMD_WIDE    /* AVX-512 */
} e3_simd;

/* The best that the processor has, or the lower one that E3SYM_SIMD names. */
e3_simd e3_simd_best(void);

/* E3_DECLARE_KERNEL takes a function type. E3_KERNEL gives the version for a level. */
#if defined(__x86_64__)
#define E3_DECLARE_KERNEL(type, name) type name##_reference, name##_avx2, name##_avx512
#define E3_KERNEL(level, name)                                                                     \
    ((level) == E3_SIMD_WIDE     ? name##_avx512                                                   \
     : (level) == E3_SIMD_NARROW ? name##_avx2                                                     \
                                 : name##_reference)
#elif defined(__aarch64__)
#define E3_DECLARE_KERNEL(type, name) type name##_reference, name##_neon
#define E3_KERNEL(level, name) ((level) == E3_SIMD_REFERENCE ? name##_reference : name##_neon)
#else
#define E3_DECLARE_KERNEL(type, name) type name##_reference
#define E3_KERNEL(level, name) ((void)(level), name##_reference)
#endif

/* For vcompress with AVX2: the numbers of a byte's set bits, four bits each, lowest first. */
extern const int32_t e3_packing_orders[256];
