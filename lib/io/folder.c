/* The shape files in a tree of folders. */
#include "e3sym_io.h"
#include "io/gzip.h"
#include "io/linked.h"
#include "io/read/formats.h"
#include "io/read/table_layout.h"

#include <errno.h>
#include <stdlib.h>

struct e3sym_listing {
    e3_arena text;
    e3_list paths; /* const char * */
};

/* Notes and logs share these extensions with tables. One that cannot be read is listed, so that
 * reading it tells why. */
static e3sym_status is_shape_file(const char *path, bool *is_shape, e3sym_error *error) {
    e3_text extension = e3_input_extension(path, NULL);
    *is_shape = e3_format_named(extension) != NULL;
    if (!e3_is_among(extension, "txt csv tsv asc"))
        return E3SYM_OK;
    e3_source source = {.name = path};
    e3_arena arena = {0};
    e3_table_layout layout = {0};
    e3sym_status status = e3_source_open(&source);
    if (!status && e3_at_gzip(&source))
        status = e3_gunzip(&source);
    status = status ? status : e3_find_table_layout(&source, &arena, &layout);
    *is_shape = status != E3SYM_ERROR_FORMAT || layout.width;
    e3_arena_free(&arena);
    e3_source_close(&source);
    return status == E3SYM_ERROR_MEMORY ? e3_out_of_memory(error) : E3SYM_OK;
}

typedef struct {
    e3sym_listing *listing;
    e3_list folders, rasters; /* const char * */
    const char *folder;
    e3sym_status status;
    e3sym_error *error;
} walk;

/* A link to a folder is not followed, since it may lead in a circle. */
static e3sym_status add_entry(walk *tree, const char *name, bool is_link) {
    const char *path = e3_path_in(&tree->listing->text, tree->folder, name);
    if (!path)
        return e3_out_of_memory(tree->error);
    e3_path_kind kind = e3_stat(path).kind;
    bool is_folder = kind == E3_PATH_FOLDER && !is_link, is_shape = false;
    if (kind == E3_PATH_NONE || kind == E3_PATH_FILE)
        E3_TRY(is_shape_file(path, &is_shape, tree->error));
    if ((is_folder || is_shape) &&
        !E3_APPEND(is_folder ? &tree->folders : &tree->listing->paths, path))
        return e3_out_of_memory(tree->error);
    if (kind == E3_PATH_FILE && e3sym_raster_format(path, NULL) && !E3_APPEND(&tree->rasters, path))
        return e3_out_of_memory(tree->error);
    return E3SYM_OK;
}

static bool visit(void *context, const char *name, bool is_link) {
    walk *tree = context;
    tree->status = *name == '.' ? E3SYM_OK : add_entry(tree, name, is_link);
    return !tree->status;
}

static e3sym_status add_folder(walk *tree, const char *folder) {
    tree->folder = folder;
    if (e3_list_folder(folder, visit, tree))
        return tree->status;
    if (errno == ENOMEM)
        return e3_out_of_memory(tree->error);
    return e3_fail(tree->error, E3SYM_ERROR_FILE, "%.600s: cannot list it: %s", folder,
                   strerror(errno));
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
    walk tree = {.listing = made, .error = error};
    e3sym_status status = add_folder(&tree, folder);
    for (size_t i = 0; !status && i < tree.folders.count; i++)
        status = add_folder(&tree, ((const char **)tree.folders.items)[i]);
    e3_list_free(&tree.folders);
    /* Beside shapes, pictures are their textures or views, so they count only where there is none.
     */
    if (made->paths.count) {
        e3_list_free(&tree.rasters);
    } else {
        e3_list_free(&made->paths);
        made->paths = tree.rasters;
    }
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
