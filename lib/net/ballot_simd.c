#include "base/simd.h"
#include "net/ballot.h"

/* Normals have unit length, so |u -+ v|^2 = 2 + u_d^2 + v_d^2 - 2 |u . v|. Only the squares that
 * pass are kept for a square root. */
void SIMD_NAME(e3_find_nearby)(const e3_ballot *ballot, e3_plane plane, float distance,
                               e3_nearby *nearby) {
    const e3_ballot own = *ballot;
    vec3f twice = vec3_narrow(vec3_scale(plane.normal, 2));
    float twice_offset = (float)(2 * plane.offset), *squares = nearby->scratch;
    vfloat lengths = vsplat((float)(2 + e3_square(plane.offset)));
    int count = 0;
    for (int word = 0; word < e3_set_words(own.count); word++) {
        uint64_t set = 0;
        for (int bit = 0; bit < E3_SET_BITS; bit += LANES) {
            int i = word * E3_SET_BITS + bit;
            vfloat offset = vload(own.offset + i);
            vfloat dot = vload(own.x + i) * twice.x + vload(own.y + i) * twice.y +
                         vload(own.z + i) * twice.z + offset * twice_offset;
            vfloat squared = vfma(offset, offset, lengths) - vabs(dot);
            unsigned near = vless_bits(squared, vsplat(distance * distance));
            count += vcompress(squares + count, squared, near);
            set |= (uint64_t)near << bit;
        }
        nearby->set[word] = set;
    }
    vstore(squares + count, vsplat(1));
    vfloat weight = {0};
    for (int i = 0; i < count; i += LANES)
        weight += 1 - vsqrt(vmax(vload(squares + i), vsplat(0)));
    nearby->count = count;
    nearby->weight = vsum(weight);
}
