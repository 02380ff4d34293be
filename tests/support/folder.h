/* A temporary folder, and whole files in it. A failure ends the program. */
#pragma once

#include <stddef.h>

/* A path in this test's own folder, which is made on first use. The folder and the text live until
 * the test ends. */
const char *temporary_path(const char *name);
void remove_temporary_folder(void);

/* Makes a folder in that one, and returns its path. */
const char *temporary_folder(const char *name);

/* How many files and folders it holds, hidden ones too. */
int temporary_count(void);

/* Writes a file in that folder, and returns its path. */
const char *temporary_file(const char *name, const void *bytes, size_t size);

/* A file's bytes, followed by a 0. `size` may be NULL. The caller frees them. */
char *contents_of(const char *path, size_t *size);
