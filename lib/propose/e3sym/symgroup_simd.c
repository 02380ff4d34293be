#include "base/simd.h"
#include "propose/e3sym/symgroup.h"

/* To 4%, by halving the exponent. A weight is 1 less a short distance, so it is right to 0.2% at
 * the paper's tau, and a true root would triple the time. */
static inline vfloat rough_root(vfloat x) {
    return (vfloat)(((vint)vabs(x) >> 1) + 0x1fbb4f2e);
}

/* Normals have unit length, so |u -+ v|^2 = 2 + u_d^2 + v_d^2 - 2 |u . v|. */
void SIMD_NAME(e3_find_nearby)(const e3_votes *votes, e3_plane plane, float distance,
                               e3_nearby *nearby) {
    const e3_votes own = *votes;
    vec3f twice = vec3_narrow(vec3_scale(plane.normal, 2));
    float twice_offset = (float)(2 * plane.offset), limit = distance * distance;
    vfloat lengths = vsplat((float)(2 + e3_square(plane.offset))), distances = {0};
    float lean = e3_plane_lean(plane);
    int count = 0;
    for (int word = 0; word < e3_set_words(own.count); word++) {
        uint64_t set = 0;
        vfloat sum = {0};
        nearby->set[word] = 0;
        if (own.leans[word][0] > lean + distance || own.leans[word][1] < lean - distance)
            continue;
        for (int bit = 0; bit < E3_SET_BITS; bit += LANES) {
            int i = word * E3_SET_BITS + bit;
            vfloat offset = vload(own.offset + i);
            vfloat dot = vload(own.x + i) * twice.x + vload(own.y + i) * twice.y +
                         vload(own.z + i) * twice.z + offset * twice_offset;
            vfloat squared = vfma(offset, offset, lengths) - vabs(dot);
            sum += (vfloat)((vint)rough_root(squared) & (squared < limit));
            set |= (uint64_t)vless_bits(squared, vsplat(limit)) << bit;
        }
        distances += sum;
        count += __builtin_popcountll(set);
        nearby->set[word] = set;
    }
    nearby->count = count;
    nearby->weight = (float)count - vsum(distances);
}
