#include "io/linked.h"

#include <errno.h>
#include <stdlib.h>

bool e3_is_absolute(const char *name) {
    return *name == '/' || *name == '\\' || (e3_is_letter(*name) && name[1] == ':');
}

bool e3_stays_inside(const char *name) {
    if (e3_is_absolute(name))
        return false;
    for (size_t length; *name; name += length + (name[length] != '\0')) {
        length = strcspn(name, "/\\");
        if (length == 2 && name[0] == '.' && name[1] == '.')
            return false;
    }
    return true;
}

const char *e3_path_in(e3_arena *arena, const char *folder, const char *name) {
    return e3_format_text(arena, "%s%s%s", folder, *e3_base_name(folder) ? "/" : "", name);
}

const char *e3_linked_path(e3_arena *arena, const char *path, const char *name) {
    size_t folder = (size_t)(e3_base_name(path) - path), length = strlen(name);
    char *joined = E3_NEW(arena, char, folder + length + 1);
    if (!joined)
        return NULL;
    memcpy(joined, path, folder);
    char *ours = joined + folder, *last = ours;
    for (size_t i = 0; i <= length; i++) {
        ours[i] = (char)(name[i] == '\\' ? '/' : name[i]);
        last = ours[i] == '/' ? ours + i + 1 : last;
    }
    if (e3_is_absolute(name) || e3_stat(joined).kind != E3_PATH_FILE)
        memmove(ours, last, strlen(last) + 1);
    return joined;
}

const char *e3_path_from_root(e3_arena *arena, const char *path) {
    const char *name = e3_base_name(path),
               *folder = name > path ? e3_copy_text(arena, (e3_text){path, name}) : ".";
    char *full = folder ? e3_full_path(folder) : NULL;
    if (!full)
        return folder && errno != ENOMEM ? path : NULL;
    const char *joined = e3_path_in(arena, full, name);
    free(full);
    return joined;
}

const char *e3_relinked(e3_arena *arena, const char *from, const char *to, const char *name) {
    if (!from)
        return name;
    const char *meant = e3_linked_path(arena, from, name), *found = e3_linked_path(arena, to, name);
    if (!meant || !found)
        return NULL;
    if (e3_stat(meant).kind != E3_PATH_FILE || e3_same_file(e3_stat(meant), e3_stat(found)))
        return name;
    meant = e3_path_from_root(arena, meant);
    to = e3_path_from_root(arena, to);
    char *relative =
             meant && to ? E3_ZEROED(arena, char, 3 * strlen(to) + strlen(meant) + 1) : NULL,
         *end = relative;
    if (!relative)
        return NULL;
    size_t shared = 0; /* none between two drives, where the whole path must do */
    for (size_t i = 0; meant[i] && meant[i] == to[i]; i++)
        shared = strchr(E3_SEPARATORS, meant[i]) ? i + 1 : shared;
    for (const char *at = to + shared; shared && *at; at++)
        if (strchr(E3_SEPARATORS, *at))
            end = (char *)memcpy(end, "../", sizeof "../") + 3;
    for (const char *at = meant + shared; *at; at++)
        *end++ = (char)(*at == '\\' ? '/' : *at);
    return relative;
}

e3sym_status e3_read_linked(e3_source *source, e3_arena *arena, const char *path, const char *kind,
                            const char *name, e3_text *bytes) {
    const char *found = e3_linked_path(arena, path, name);
    source->name = path;
    if (!found)
        return e3_no_memory(source);
    if (e3_stat(found).kind != E3_PATH_FILE)
        return e3_refuse(source, E3SYM_ERROR_FILE, "its %s \"%.280s\" is missing", kind, name);
    source->name = found;
    E3_TRY(e3_source_open(source));
    return e3_take_all(source, bytes);
}
