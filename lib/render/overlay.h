/* What is drawn over the body. */
#pragma once

#include "render/canvas.h"
#include "render/figure.h"

/* Each plane as a tinted sheet with the line where it cuts the body, and each axis with its order.
 */
void e3_draw_marks(const e3_canvas *canvas, const e3_figure *figure);

/* A Schoenflies name, with its subscript, in the top left corner. */
void e3_draw_group_name(const e3_canvas *canvas, const char *name);
