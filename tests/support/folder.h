/* A temporary folder, and whole files in it. A failure ends the program. */
#pragma once

#include <stddef.h>

/* A path in this process's own folder, which is made on first use and removed at exit. Check runs
 * each test in a process of its own. The text lives until exit. */
const char *temporary_path(const char *name);

/* Writes a file in that folder, and returns its path. */
const char *temporary_file(const char *name, const void *bytes, size_t size);

/* A file's bytes, followed by a 0. `size` may be NULL. The caller frees them. */
char *contents_of(const char *path, size_t *size);
