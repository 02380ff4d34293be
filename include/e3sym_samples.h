/* libe3sym: generated shapes to try things on. */
#ifndef E3SYM_SAMPLES_H
#define E3SYM_SAMPLES_H

#include "e3sym.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Samples: generated meshes whose symmetry is known ---- */

typedef struct e3sym_sample e3sym_sample;

/* The names of the samples, such as "chair" and "gear", or NULL past the last. Static text. */
E3SYM_API const char *e3sym_sample_name(size_t index);

/* `name` is one of those names, or the Schoenflies name of any point group, such as "D5h". A gear
 * or a propeller may have a count, as in "gear:47". Each seed gives other proportions. The mesh
 * stands along z and is about 1 across. The caller frees *sample. */
E3SYM_API e3sym_status e3sym_sample_create(const char *name, uint64_t seed, e3sym_sample **sample,
                                           e3sym_error *error);
E3SYM_API void e3sym_sample_free(e3sym_sample *sample);

/* The mesh, as packed doubles and triangles that face outward, and the name of its point group. */
E3SYM_API const e3sym_shape *e3sym_sample_shape(const e3sym_sample *sample);
E3SYM_API const char *e3sym_sample_group(const e3sym_sample *sample);

#ifdef __cplusplus
}
#endif

#endif
