/* How training and scoring read the caller's shapes. */
#pragma once

#include "shape/cloud.h"

/* The cloud of a 3D shape whose points, however few, are samples of a surface. */
e3sym_status e3_surface_cloud(const e3sym_shape *shape, e3sym_cloud **cloud, e3sym_error *error);
