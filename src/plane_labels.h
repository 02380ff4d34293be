/* The labels file of the eval verb. docs/training.md describes it. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

typedef struct {
    const char *path, *key;
    json_t *entries;
    json_t *unused; /* those entries that no file has matched */
} plane_labels;

typedef struct {
    size_t count;
    double *numbers; /* four a plane; the caller frees them */
} plane_list;

/* If the file is wrong, this says why on standard error and gives false. */
bool read_plane_labels(const char *path, const char *key, plane_labels *labels);
void free_plane_labels(plane_labels *labels);

/* `name` is a file's path within the folder. False if it has no label. */
bool find_planes(plane_labels *labels, const char *name, plane_list *planes);

/* Names each label that no file has matched on standard error, and returns how many. */
size_t name_unused_labels(const plane_labels *labels);
