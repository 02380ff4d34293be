#include "base/simd.h"
#include "index/farthest.h"

int SIMD_NAME(e3_farthest)(const e3_columns *points, vec3f from, float *gaps) {
    const e3_columns p = *points;
    vfloat widest = vsplat(-1);
    vint farthest = vsplat_int(0);
    for (int i = 0; i < p.count; i += LANES) {
        vfloat x = vload(p.x + i) - from.x, y = vload(p.y + i) - from.y,
               z = vload(p.z + i) - from.z;
        vfloat gap = x * x + y * y + z * z;
        if (gaps) {
            gap = vmin(vload(gaps + i), gap);
            vstore(gaps + i, gap);
        }
        vint index = vlanes() + i;
        if (i + LANES > p.count)
            gap = vselect(index < p.count, gap, vsplat(-1));
        farthest = vselect_int(gap > widest, index, farthest);
        widest = vmax(gap, widest);
    }
    return farthest[__builtin_ctz(~vless_bits(widest, vsplat(vgreatest(widest))))];
}
