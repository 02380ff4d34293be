/* Shared vertices for formats that give each face its own. */
#pragma once

#include "io/file.h"

/* Merges the points that are equal in place and colour, keeping the order of their first copies.
 * Normals and texture coordinates move to the corners. False if memory runs out. */
bool e3_weld(e3sym_file *file);
