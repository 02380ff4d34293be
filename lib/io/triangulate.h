/* Polygons to triangles. */
#pragma once

#include "e3sym.h"

/* Writes size - 2 triangles for each face, wound as the face is. `shape` gives the points, with its
 * stride filled in. The status is E3SYM_ERROR_LIMIT if the faces are too intricate to finish. */
e3sym_status e3_triangulate(const e3sym_shape *shape, const uint32_t *sizes, size_t face_count,
                            const uint32_t *corners, uint32_t *triangles);
