/* From the arguments to the files that they name. */
#pragma once

#include "arguments.h"

typedef struct {
    size_t count;
    char **paths;
    bool failed; /* a folder could not be listed, or held no shapes; this has been reported */
} file_list;

/* Each folder gives the shape files in and below it. Other arguments stay as they are. */
file_list list_files(operand_list arguments);
void add_file(file_list *files, const char *path);
void free_files(file_list *files);

bool same_file(const char *one, const char *other);

/* Whether a path ends in an extension, such as ".png", in any letter case. */
bool has_extension(const char *path, const char *extension);
