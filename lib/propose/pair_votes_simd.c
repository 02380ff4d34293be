#include "base/lanes.h"
#include "fit/overlap.h"
#include "propose/pair_votes.h"

int SIMD_NAME(e3_mirror_pairs)(const e3_probes *probes, int probe, int first, int end,
                               int32_t *partners, float *weights) {
    vpoint point = vsplat_point(&probes->point[0][probe], E3_PARTIAL_PROBES);
    vpoint normal = vsplat_point(&probes->normal[0][probe], E3_PARTIAL_PROBES);
    vfloat rough = vsplat(probes->rough[probe]), plain = vsplat(probes->plain[probe]);
    int count = 0;
    for (int i = first; i < end; i += LANES) {
        vpoint chord = vdifference(vload_point(&probes->point[0][i], E3_PARTIAL_PROBES), point);
        vpoint other = vload_point(&probes->normal[0][i], E3_PARTIAL_PROBES);
        vfloat squared = vdot(chord, chord) + 1e-12F, own = vdot(chord, normal);
        vfloat share = own / squared;
        vfloat agreement = vabs(vdot(normal, other) - 2 * share * vdot(chord, other)) +
                           E3_PAIR_ROUGH_ALLOWANCE * (rough + vload(probes->rough + i));
        vfloat sliding =
            vmax(plain, vload(probes->plain + i)) * vramp(own * share, E3_SLIDING_TURN, 0);
        vfloat weight = vramp(agreement, E3_PAIR_DIFFER, E3_PAIR_AGREE) *
                        vramp(vsqrt(squared), E3_SHORT_PAIR, E3_LONG_PAIR) *
                        (1 - E3_PAIR_SLIDING_LOSS * sliding);
        unsigned kept = vless_bits(vsplat(E3_LEAST_VOTE), weight);
        vcompress_int(partners + count, vlanes() + i, kept);
        count += vcompress(weights + count, weight, kept);
    }
    return count;
}
