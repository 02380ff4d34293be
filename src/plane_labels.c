#include "plane_labels.h"

#include "base/os.h"
#include "output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static json_t *planes_of(const plane_labels *labels, json_t *entry) {
    return json_is_object(entry) ? json_object_get(entry, labels->key) : entry;
}

static bool read_plane(json_t *plane, double *numbers) {
    return !json_unpack(plane, "[FFFF!]", &numbers[0], &numbers[1], &numbers[2], &numbers[3]) &&
           (numbers[0] != 0 || numbers[1] != 0 || numbers[2] != 0);
}

static bool check_entry(const plane_labels *labels, const char *name, json_t *entry) {
    json_t *planes = planes_of(labels, entry);
    if (!planes) {
        complain("%s: \"%s\" has no member \"%s\"; --key names another", labels->path, name,
                 labels->key);
        return false;
    }
    bool sound = json_is_array(planes);
    for (size_t i = 0; sound && i < json_array_size(planes); i++)
        sound = read_plane(json_array_get(planes, i), (double[4]){0});
    if (!sound)
        complain("%s: \"%s\" must be a list of planes [a, b, c, d], whose normals are not zero",
                 labels->path, name);
    return sound;
}

static json_t *parse(const plane_labels *labels, FILE *stream) {
    /* Windows editors start a file with a byte order mark. */
    int first = getc(stream);
    if (first != 0xef || getc(stream) != 0xbb || getc(stream) != 0xbf)
        ungetc(first, stream);
    json_error_t error;
    json_t *entries = json_loadf(stream, JSON_REJECT_DUPLICATES, &error);
    if (!entries)
        complain("%s: line %d: %s", labels->path, error.line,
                 ferror(stream) ? strerror(errno) : error.text);
    else if (!json_is_object(entries))
        complain("%s: the labels must be a JSON object, from names to planes", labels->path);
    return entries;
}

bool read_plane_labels(const char *path, const char *key, plane_labels *labels) {
    *labels = (plane_labels){.path = path, .key = key};
    FILE *stream = e3_open(path);
    if (!stream) {
        complain("%s: %s", labels->path, strerror(errno));
        return false;
    }
    labels->entries = parse(labels, stream);
    fclose(stream);
    bool sound = json_is_object(labels->entries);
    const char *name;
    json_t *entry;
    json_object_foreach(labels->entries, name, entry) {
        sound = sound && check_entry(labels, name, entry);
    }
    labels->unused = json_copy(labels->entries);
    if (!sound)
        free_plane_labels(labels);
    return sound;
}

void free_plane_labels(plane_labels *labels) {
    json_decref(labels->entries);
    json_decref(labels->unused);
}

bool find_planes(plane_labels *labels, const char *name, plane_list *planes) {
    char *own = needed(strdup(name + strspn(name, "/"))), *extension = strrchr(own, '.');
    if (!json_object_get(labels->entries, own) && extension)
        *extension = '\0';
    json_t *list = planes_of(labels, json_object_get(labels->entries, own));
    json_object_del(labels->unused, own);
    free(own);
    if (!list)
        return false;
    planes->count = json_array_size(list);
    planes->numbers = needed(calloc(4 * planes->count + 1, sizeof(double)));
    for (size_t i = 0; i < planes->count; i++)
        read_plane(json_array_get(list, i), planes->numbers + 4 * i);
    return true;
}

size_t name_unused_labels(const plane_labels *labels) {
    const char *name;
    json_t *entry;
    json_object_foreach(labels->unused, name, entry) {
        complain("%s: the folder has no shape file for \"%s\"", labels->path, name);
    }
    return json_object_size(labels->unused);
}
