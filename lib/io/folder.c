/* The shape files in a tree of folders. */
#include "io/read/formats.h"
#include "io/read/table_layout.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

struct e3sym_listing {
    e3_arena text;
    e3_list paths; /* const char * */
};

/* Notes and logs share these extensions with tables. One that cannot be read is listed, so that
 * reading it tells why. */
static e3sym_status is_shape_file(const char *path, bool *is_shape, e3sym_error *error) {
    e3_text extension = e3_extension(path, NULL);
    *is_shape = e3_format_named(extension) != NULL;
    if (!e3_is_among(extension, "txt csv tsv asc"))
        return E3SYM_OK;
    e3_source source = {.name = path};
    e3_arena arena = {0};
    e3_table_layout layout = {0};
    e3sym_status status = e3_source_open(&source);
    status = status ? status : e3_find_table_layout(&source, &arena, &layout);
    *is_shape = status != E3SYM_ERROR_FORMAT || layout.width;
    e3_arena_free(&arena);
    e3_source_close(&source);
    return status == E3SYM_ERROR_MEMORY ? e3_out_of_memory(error) : E3SYM_OK;
}

static e3sym_status add_entry(e3sym_listing *listing, e3_list *folders, const char *folder,
                              const char *name, e3sym_error *error) {
    size_t length = strlen(folder), size = length + strlen(name) + 2;
    char *path = E3_NEW(&listing->text, char, size);
    if (!path)
        return e3_out_of_memory(error);
    (void)snprintf(path, size, "%s%s%s", folder, folder[length - 1] == '/' ? "" : "/", name);
    struct stat about;
    bool is_folder = !lstat(path, &about) && S_ISDIR(about.st_mode), is_shape = false;
    if (!is_folder && (stat(path, &about) || S_ISREG(about.st_mode)))
        E3_TRY(is_shape_file(path, &is_shape, error));
    if ((is_folder || is_shape) &&
        !e3_list_append(is_folder ? folders : &listing->paths, &path, 1, sizeof path))
        return e3_out_of_memory(error);
    return E3SYM_OK;
}

static e3sym_status cannot_list(const char *folder, e3sym_error *error) {
    if (errno == ENOMEM)
        return e3_out_of_memory(error);
    return e3_fail(error, E3SYM_ERROR_FILE, "%.600s: cannot list it: %s", folder, strerror(errno));
}

static e3sym_status add_folder(e3sym_listing *listing, e3_list *folders, const char *folder,
                               e3sym_error *error) {
    DIR *entries = opendir(folder);
    if (!entries)
        return cannot_list(folder, error);
    e3sym_status status = E3SYM_OK;
    for (const struct dirent *entry; !status && (errno = 0, entry = readdir(entries));)
        if (*entry->d_name != '.')
            status = add_entry(listing, folders, folder, entry->d_name, error);
    if (!status && errno)
        status = cannot_list(folder, error);
    closedir(entries);
    return status;
}

static int by_bytes(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

e3sym_status e3sym_folder_list(const char *folder, e3sym_listing **listing, e3sym_error *error) {
    if (listing)
        *listing = NULL;
    if (!folder || !listing)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the folder or the listing is NULL");
    e3sym_listing *made = calloc(1, sizeof *made);
    if (!made)
        return e3_out_of_memory(error);
    e3_list folders = {0};
    e3sym_status status = add_folder(made, &folders, folder, error);
    for (size_t i = 0; !status && i < folders.count; i++)
        status = add_folder(made, &folders, ((const char **)folders.items)[i], error);
    e3_list_free(&folders);
    if (status) {
        e3sym_listing_free(made);
        return status;
    }
    if (made->paths.count)
        qsort(made->paths.items, made->paths.count, sizeof(char *), by_bytes);
    *listing = made;
    return E3SYM_OK;
}

void e3sym_listing_free(e3sym_listing *listing) {
    if (!listing)
        return;
    e3_arena_free(&listing->text);
    e3_list_free(&listing->paths);
    free(listing);
}

size_t e3sym_listing_count(const e3sym_listing *listing) {
    return listing ? listing->paths.count : 0;
}

const char *e3sym_listing_path(const e3sym_listing *listing, size_t index) {
    return index < e3sym_listing_count(listing) ? ((const char **)listing->paths.items)[index]
                                                : NULL;
}
