/* One small input for each way through detection. */
#pragma once

#include "base/arena.h"
#include "samples/solid.h"
#include "support/calls.h"

typedef enum {
    /* Operations are tried on these. */
    SCENE_MESH,
    SCENE_DENTED_MESH,
    SCENE_GEAR_MESH,
    SCENE_CLOUD,
    SCENE_CUT,
    SCENE_ATOMS,
    SCENE_OUTLINE,
    OPERATION_SCENES,

    SCENE_ROUND = OPERATION_SCENES,
    SCENE_POLYHEDRAL,
    SCENE_ASYMMETRIC,
    SCENE_NOISY,
    SCENE_COLORED,
    SCENE_VIEW,
    SCENE_VOTES,
    SCENE_DBSCAN,
    SCENE_MEAN_SHIFT,
    SCENE_SPECTRAL_SURFACE,
    SCENE_SPECTRAL_LANDMARKS,
    SCENE_SIX_DIMENSIONS,
    SCENE_COUNT
} scene_kind;

typedef struct {
    const char *name;
    trial trial; /* on one thread, with no result */
    e3_solid solid;
    e3_arena arena;
} scene;

/* `points` is the size of a scene that is a cloud, and about that of the dented mesh. */
scene scene_of(scene_kind kind, size_t points);
void scene_free(scene *s);
