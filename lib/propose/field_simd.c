#include "base/simd.h"
#include "propose/field.h"

typedef uint8_t vbytes __attribute__((vector_size(4 * LANES)));

static inline vbytes load_bytes(const uint8_t *from) {
    vbytes v;
    memcpy(&v, from, sizeof v);
    return v;
}

static inline vbytes least_bytes(vbytes a, vbytes b) {
    return (vbytes)SIMD_PICK(_mm512_min_epu8((__m512i)a, (__m512i)b),
                             _mm256_min_epu8((__m256i)a, (__m256i)b), vminq_u8(a, b));
}

void SIMD_NAME(e3_field_sweep)(const uint8_t *from, uint8_t *to, int count, int stride) {
    for (int i = 0; i < count; i += (int)sizeof(vbytes)) {
        vbytes least = load_bytes(from + i);
        for (ptrdiff_t k = 1; k <= E3_FIELD_REACH; k++)
            least = least_bytes(least, least_bytes(load_bytes(from + i - k * stride),
                                                   load_bytes(from + i + k * stride)) +
                                           (uint8_t)(k * k));
        memcpy(to + i, &least, sizeof least);
    }
}

int SIMD_NAME(e3_field_sum)(const e3_field *field, const float map[3][4], int probes) {
    int32_t indices[E3_FIELD_PROBES];
    for (int i = 0; i < probes; i += LANES) {
        vfloat x = vload(field->probes.x + i), y = vload(field->probes.y + i),
               z = vload(field->probes.z + i);
        vint index = {0};
        for (int axis = 2; axis >= 0; axis--) {
            vfloat place =
                map[axis][0] * x + (map[axis][1] * y + (map[axis][2] * z + map[axis][3]));
            place = vmin(vmax(place, vsplat(0)), vsplat((float)(field->size[axis] - 1)));
            index = index * field->size[axis] + vtruncate(place);
        }
        vstore_int(indices + i, index);
    }
    int sum = 0;
    for (int i = 0; i < probes; i++)
        sum += field->cells[indices[i]];
    return sum;
}
