/* Public structs that start with their own size, so that they can grow. */
#pragma once

#include "e3sym.h"

/* The body of an _init function: fills the caller's struct of `size` bytes from the defaults. */
void e3_sized_init(void *theirs, size_t size, const void *defaults, size_t our_size);

/* Lays the caller's struct, which may be NULL, over ours, which holds the defaults. `name` is the
 * struct's, for the message. */
e3sym_status e3_sized_read(const void *theirs, void *ours, size_t our_size, const char *name,
                           e3sym_error *error);
