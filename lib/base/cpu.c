#include "base/cpu.h"

#include "e3sym.h"

#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)
static const char *const names[] = {"reference", "avx2", "avx512"};

static e3_simd supported(void) {
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        return E3_SIMD_REFERENCE;
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                   __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")
               ? E3_SIMD_WIDE
               : E3_SIMD_NARROW;
}
#else
static const char *const names[] = {"reference", "neon"};

static e3_simd supported(void) {
#if defined(__aarch64__)
    return E3_SIMD_NARROW;
#else
    return E3_SIMD_REFERENCE;
#endif
}
#endif

e3_simd e3_simd_best(void) {
    e3_simd best = supported();
    const char *wanted = getenv("E3SYM_SIMD");
    for (e3_simd level = E3_SIMD_REFERENCE; wanted && level < best; level++)
        if (strcmp(wanted, names[level]) == 0)
            return level;
    return best;
}

const char *e3sym_simd(void) {
    return names[e3_simd_best()];
}

/* Each level leaves out its bit, and then puts it before those that the levels above have set. */
#define ORDERS_0(above) (above), (above) << 4
#define ORDERS_1(above) ORDERS_0(above), ORDERS_0((above) << 4 | 1)
#define ORDERS_2(above) ORDERS_1(above), ORDERS_1((above) << 4 | 2)
#define ORDERS_3(above) ORDERS_2(above), ORDERS_2((above) << 4 | 3)
#define ORDERS_4(above) ORDERS_3(above), ORDERS_3((above) << 4 | 4)
#define ORDERS_5(above) ORDERS_4(above), ORDERS_4((above) << 4 | 5)
#define ORDERS_6(above) ORDERS_5(above), ORDERS_5((above) << 4 | 6)
const int32_t e3_packing_orders[256] = {ORDERS_6(0), ORDERS_6(7)};
