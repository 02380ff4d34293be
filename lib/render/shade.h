/* Paints a body: matt, lit from over the viewer's shoulder, and darker at edges and in hollows. */
#pragma once

#include "render/canvas.h"
#include "shape/body.h"

/* How the sites of a body without triangles are drawn. It lives in the task's scratch. */
typedef struct {
    const e3_body *body;
    double radius; /* of a site's ball */
} e3_finish;

e3sym_status e3_finish_create(e3_finish *finish, const e3_body *body, e3_task *task);

/* Fills every pixel and fragment of the canvas. */
void e3_shade_body(const e3_canvas *canvas, const e3_finish *finish);
