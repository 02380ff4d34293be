#include "train/corpus.h"

#include "train/surface_cloud.h"

#include <stdlib.h>

enum {
    FEWEST_POINTS = 64,
    FIRST_ROOM = 64
};

struct e3_packed_specimen {
    int count;
    int16_t points[E3_SPECIMEN_POINTS][3];
};

e3sym_status e3sym_corpus_create(e3sym_corpus **corpus, e3sym_error *error) {
    if (!corpus)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the place for the corpus is NULL");
    *corpus = calloc(1, sizeof **corpus);
    return *corpus ? E3SYM_OK : e3_out_of_memory(error);
}

void e3sym_corpus_free(e3sym_corpus *corpus) {
    if (!corpus)
        return;
    for (int i = 0; i < corpus->count; i++)
        free(corpus->items[i]);
    free((void *)corpus->items);
    free(corpus);
}

static e3sym_status make_room(e3sym_corpus *corpus, e3sym_error *error) {
    if (corpus->count == E3SYM_MAX_TRAINING_SHAPES)
        return e3_fail(error, E3SYM_ERROR_LIMIT, "a corpus holds at most %d shapes",
                       E3SYM_MAX_TRAINING_SHAPES);
    if (corpus->count < corpus->room)
        return E3SYM_OK;
    int room = corpus->room ? 2 * corpus->room : FIRST_ROOM;
    void *items = realloc((void *)corpus->items, (size_t)room * sizeof(e3_packed_specimen *));
    if (!items)
        return e3_out_of_memory(error);
    corpus->items = items;
    corpus->room = room;
    return E3SYM_OK;
}

static e3sym_status add_surface(e3sym_corpus *corpus, const e3_surface *surface,
                                e3sym_error *error) {
    if (surface->count < FEWEST_POINTS)
        return e3_fail(error, E3SYM_ERROR_SHAPE,
                       "training needs %d points of a surface, but the shape has %d", FEWEST_POINTS,
                       surface->count);
    E3_TRY(make_room(corpus, error));
    e3_packed_specimen *packed = malloc(sizeof *packed);
    if (!packed)
        return e3_out_of_memory(error);
    packed->count = e3_min_int(surface->count, E3_SPECIMEN_POINTS);
    for (int i = 0; i < packed->count; i++) {
        vec3f point = surface->surfels[i].point;
        const float coordinates[3] = {point.x, point.y, point.z};
        for (int axis = 0; axis < 3; axis++) {
            int16_t steps = (int16_t)(e3_clamp(coordinates[axis], -1, 1) * INT16_MAX);
            packed->points[i][axis] = steps;
            corpus->fingerprint = e3_hash(corpus->fingerprint + (uint16_t)steps + 1);
        }
    }
    corpus->items[corpus->count++] = packed;
    return E3SYM_OK;
}

e3sym_status e3sym_corpus_add(e3sym_corpus *corpus, const e3sym_shape *shape, e3sym_error *error) {
    if (!corpus)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the corpus is NULL");
    e3sym_cloud *cloud;
    E3_TRY(e3_surface_cloud(shape, &cloud, error));
    e3sym_status status = add_surface(corpus, cloud->surface, error);
    e3sym_cloud_free(cloud);
    return status;
}

void e3_corpus_get(const e3sym_corpus *corpus, int index, e3_specimen *specimen) {
    const e3_packed_specimen *packed = corpus->items[index];
    specimen->count = packed->count;
    for (int i = 0; i < packed->count; i++)
        specimen->points[i] =
            (vec3f){packed->points[i][0], packed->points[i][1], packed->points[i][2]};
    e3_specimen_normalize(specimen);
}
