/* The files that a shape's file names: textures, material libraries and buffers. */
#pragma once

#include "io/source.h"

/* On any system. */
bool e3_is_absolute(const char *name);

/* Whether a name leads only to the folder that it starts from, or below. */
bool e3_stays_inside(const char *name);

/* NULL if memory runs out. */
const char *e3_path_in(e3_arena *arena, const char *folder, const char *name);

/* Where the file is that the one at `path` calls `name`; NULL if memory runs out. Backslashes
 * separate folders. Exporters write the paths of their own machine, so where the name is absolute
 * or leads nowhere, its last part is looked for beside `path`. */
const char *e3_linked_path(e3_arena *arena, const char *path, const char *name);

/* The path with its folder given from the root, so that it holds in any working folder. The file
 * itself stays as it is, since the names in a link's target are meant from the link's folder. */
const char *e3_path_from_root(e3_arena *arena, const char *path);

/* What a file at `to` must call the one that the file at `from` calls `name`. That is `name` itself
 * if it will do, if there is no such file, or if `from` is NULL. NULL if memory runs out. */
const char *e3_relinked(e3_arena *arena, const char *from, const char *to, const char *name);

/* Reads all of it, or fails with an error that names both files and calls it a `kind`. The caller
 * gives a source that is zero but for its `error`, and closes it whatever happens, which frees the
 * bytes. */
e3sym_status e3_read_linked(e3_source *source, e3_arena *arena, const char *path, const char *kind,
                            const char *name, e3_text *bytes);
