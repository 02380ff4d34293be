/* One vocabulary for AVX-512, AVX2 and NEON, for files named *_simd.c.
 *
 * vfloat and vint are GNU vectors of LANES numbers: the usual operators work on them, also with a
 * scalar, and a comparison gives a vint of 0 or -1. SIMD_NAME(f) is f with the set's suffix. */
#pragma once

#include "base/cpu.h"

#include <stdint.h>
#include <string.h>

#if defined(__AVX512F__)
#include <immintrin.h>
#define LANES 16
#define SIMD_NAME(name) name##_avx512
#define SIMD_PICK(avx512, avx2, neon) avx512
#elif defined(__AVX2__)
#include <immintrin.h>
#define LANES 8
#define SIMD_NAME(name) name##_avx2
#define SIMD_PICK(avx512, avx2, neon) avx2
#elif defined(__aarch64__)
#include <arm_neon.h>
#define LANES 4
#define SIMD_NAME(name) name##_neon
#define SIMD_PICK(avx512, avx2, neon) neon
#else
#error "a *_simd.c file needs the flags of an instruction set"
#endif

typedef float vfloat __attribute__((vector_size(4 * LANES)));
typedef int32_t vint __attribute__((vector_size(4 * LANES)));

/* Loads and stores need no alignment. */
static inline vfloat vload(const float *from) {
    vfloat v;
    memcpy(&v, from, sizeof v);
    return v;
}

static inline vint vload_int(const int32_t *from) {
    vint v;
    memcpy(&v, from, sizeof v);
    return v;
}

static inline void vstore(float *to, vfloat v) {
    memcpy(to, &v, sizeof v);
}
static inline void vstore_int(int32_t *to, vint v) {
    memcpy(to, &v, sizeof v);
}
static inline vfloat vsplat(float x) {
    return x - (vfloat){0};
}
static inline vint vsplat_int(int32_t x) {
    return x + (vint){0};
}
static inline vint vtruncate(vfloat v) {
    return __builtin_convertvector(v, vint);
}
static inline vfloat vto_float(vint v) {
    return __builtin_convertvector(v, vfloat);
}
static inline vfloat vabs(vfloat v) {
    return (vfloat)((vint)v & 0x7fffffff);
}

/* 0, 1, 2, ... */
static inline vint vlanes(void) {
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return vload_int(numbers);
}

/* a b + c */
static inline vfloat vfma(vfloat a, vfloat b, vfloat c) {
    return SIMD_PICK(_mm512_fmadd_ps(a, b, c), _mm256_fmadd_ps(a, b, c), vfmaq_f32(c, a, b));
}

static inline vfloat vmin(vfloat a, vfloat b) {
    return SIMD_PICK(_mm512_min_ps, _mm256_min_ps, vminnmq_f32)(a, b);
}
static inline vfloat vmax(vfloat a, vfloat b) {
    return SIMD_PICK(_mm512_max_ps, _mm256_max_ps, vmaxnmq_f32)(a, b);
}

/* As vmin and vmax, for numbers that are not negative. Their bits sort as integers do, and a
 * processor has more units for those. */
static inline vfloat vmin_positive(vfloat a, vfloat b) {
    return (vfloat)SIMD_PICK(_mm512_min_epi32((__m512i)a, (__m512i)b),
                             _mm256_min_epi32((__m256i)a, (__m256i)b), vminq_s32((vint)a, (vint)b));
}
static inline vfloat vmax_positive(vfloat a, vfloat b) {
    return (vfloat)SIMD_PICK(_mm512_max_epi32((__m512i)a, (__m512i)b),
                             _mm256_max_epi32((__m256i)a, (__m256i)b), vmaxq_s32((vint)a, (vint)b));
}

static inline vfloat vsqrt(vfloat v) {
    return SIMD_PICK(_mm512_sqrt_ps, _mm256_sqrt_ps, vsqrtq_f32)(v);
}

static inline vint vselect_int(vint mask, vint yes, vint no) {
    return (mask & yes) | (~mask & no);
}
static inline vfloat vselect(vint mask, vfloat yes, vfloat no) {
    return (vfloat)vselect_int(mask, (vint)yes, (vint)no);
}

/* Bit i is set where a[i] < b[i]. */
static inline unsigned vless_bits(vfloat a, vfloat b) {
    return (unsigned)SIMD_PICK(_mm512_cmp_ps_mask(a, b, _CMP_LT_OQ),
                               _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LT_OQ)),
                               vaddvq_s32((a < b) & ((vint){1, 2, 4, 8})));
}

#if LANES == 8
#define FOLD_AVX2(v, op)                                                                           \
    ((v) = op(v, _mm256_permute2f128_ps(v, v, 1)), (v) = op(v, _mm256_permute_ps(v, 0x4e)),        \
     op(v, _mm256_permute_ps(v, 0xb1))[0])
#endif

static inline float vsum(vfloat v) {
    return SIMD_PICK(_mm512_reduce_add_ps(v), FOLD_AVX2(v, _mm256_add_ps), vaddvq_f32(v));
}
static inline float vleast(vfloat v) {
    return SIMD_PICK(_mm512_reduce_min_ps(v), FOLD_AVX2(v, _mm256_min_ps), vminnmvq_f32(v));
}
static inline float vgreatest(vfloat v) {
    return SIMD_PICK(_mm512_reduce_max_ps(v), FOLD_AVX2(v, _mm256_max_ps), vmaxnmvq_f32(v));
}

/* Packs the lanes whose bits are set at `to`, and returns how many. It may write all LANES. */
static inline int vcompress_int(int32_t *to, vint v, unsigned bits) {
#if LANES == 16
    /* The form that zeroes the rest waits, on AMD's processors, for the last use of its register.
     */
    vstore_int(to, (vint)_mm512_mask_compress_epi32((__m512i)v, (__mmask16)bits, (__m512i)v));
#elif LANES == 8
    vint order = vsplat_int(e3_packing_orders[bits]) >> 4 * vlanes();
    vstore_int(to, (vint)_mm256_permutevar8x32_epi32((__m256i)v, (__m256i)order));
#else
    for (int lane = 0, kept = 0; lane < LANES; kept += (int)(bits >> lane++ & 1))
        memcpy(to + kept, &(int32_t){v[lane]}, sizeof *to);
#endif
    return __builtin_popcount(bits);
}

static inline int vcompress(float *to, vfloat v, unsigned bits) {
    return vcompress_int((int32_t *)(void *)to, (vint)v, bits);
}
