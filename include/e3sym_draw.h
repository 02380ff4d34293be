/* libe3sym: more to draw. The rules at the top of e3sym.h hold here too. */
#ifndef E3SYM_DRAW_H
#define E3SYM_DRAW_H

#include "e3sym.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A ball round each of the result's exceptions: at most `most`, or all if that is 0. Their
 * operation is E3SYM_IDENTITY, and their index is the exception's. The caller frees *glyphs. */
E3SYM_API e3sym_status e3sym_exception_glyphs_create(const e3sym_shape *shape,
                                                     const e3sym_result *result, size_t most,
                                                     const e3sym_options *options,
                                                     e3sym_glyphs **glyphs, e3sym_error *error);

/* Draws an object with the axes and the group of its label, as e3sym_render does, for a contact
 * sheet. A borderline one has an amber frame. `caption` may be NULL. */
E3SYM_API e3sym_status e3sym_bop_render(const e3sym_shape *shape, const e3sym_bop *bop,
                                        const char *caption, int width, int height,
                                        const e3sym_options *options, uint8_t *pixels,
                                        e3sym_error *error);

#ifdef __cplusplus
}
#endif

#endif
