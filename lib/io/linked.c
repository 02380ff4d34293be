#include "io/linked.h"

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

e3sym_status e3_open_linked(e3_source *source, e3_arena *arena, const char *path, const char *kind,
                            const char *name) {
    const char *found = e3_linked_path(arena, path, name);
    source->name = path;
    if (!found)
        return e3_no_memory(source);
    if (e3_stat(found).kind != E3_PATH_FILE)
        return e3_refuse(source, E3SYM_ERROR_FILE, "its %s \"%.280s\" is missing", kind, name);
    source->name = found;
    return e3_source_open(source);
}

e3sym_status e3_take_all(e3_source *source, e3_text *bytes) {
    size_t size = (size_t)e3_source_left(source);
    const char *start = e3_source_take(source, size);
    *bytes = start ? (e3_text){start, start + size} : e3_text_of("");
    return source->status;
}
