#include "files.h"

#include "base/os.h"
#include "e3sym_io.h"
#include "output.h"

#include <stdlib.h>
#include <string.h>

void add_file(file_list *files, const char *path) {
    if (!(files->count & (files->count + 1))) /* the room is always a power of two, less one */
        files->paths = needed(realloc(files->paths, (2 * files->count + 1) * sizeof(char *)));
    files->paths[files->count++] = needed(strdup(path));
}

static void append_folder(file_list *files, const char *folder) {
    e3sym_listing *listing;
    e3sym_error error;
    e3sym_status status = e3sym_folder_list(folder, &listing, &error);
    size_t count = e3sym_listing_count(listing);
    for (size_t i = 0; i < count; i++)
        add_file(files, e3sym_listing_path(listing, i));
    if (status != E3SYM_OK)
        print_error(error.message);
    else if (!count)
        complain("%s: the folder has no shape files", folder);
    files->failed |= !count;
    e3sym_listing_free(listing);
}

file_list list_files(operand_list arguments) {
    file_list files = {0};
    for (int i = 0; i < arguments.count; i++) {
        if (e3_stat(arguments.values[i]).kind == E3_PATH_FOLDER)
            append_folder(&files, arguments.values[i]);
        else
            add_file(&files, arguments.values[i]);
    }
    return files;
}

void free_files(file_list *files) {
    for (size_t i = 0; i < files->count; i++)
        free(files->paths[i]);
    free(files->paths);
    *files = (file_list){0};
}

bool same_file(const char *one, const char *other) {
    return e3_same_file(e3_stat(one), e3_stat(other));
}

bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && !strcasecmp(dot, extension);
}
