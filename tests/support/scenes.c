#include "support/scenes.h"

#include "support/detect.h"
#include "support/forms.h"
#include "support/require.h"

static const struct {
    const char *name, *shape;
    bool sampled;
    e3sym_method method;
} recipes[SCENE_COUNT] = {
    [SCENE_MESH] = {"mesh", "chair", false, E3SYM_METHOD_AUTO},
    [SCENE_DENTED_MESH] = {"dented mesh", "table", false, E3SYM_METHOD_AUTO},
    [SCENE_GEAR_MESH] = {"gear mesh", "gear:7", false, E3SYM_METHOD_AUTO},
    [SCENE_CLOUD] = {"cloud", "propeller", true, E3SYM_METHOD_AUTO},
    [SCENE_CUT] = {"cut cloud", "aeroplane", true, E3SYM_METHOD_AUTO},
    [SCENE_ATOMS] = {"atoms", "D3h", false, E3SYM_METHOD_AUTO},
    [SCENE_OUTLINE] = {"outline", NULL, false, E3SYM_METHOD_AUTO},
    [SCENE_ROUND] = {"round cloud", "vase", true, E3SYM_METHOD_AUTO},
    [SCENE_POLYHEDRAL] = {"polyhedral mesh", "Td", false, E3SYM_METHOD_AUTO},
    [SCENE_ASYMMETRIC] = {"asymmetric cloud", "blob", true, E3SYM_METHOD_AUTO},
    [SCENE_NOISY] = {"noisy cloud", "chair", true, E3SYM_METHOD_AUTO},
    [SCENE_COLORED] = {"coloured cloud", "table", true, E3SYM_METHOD_AUTO},
    [SCENE_VIEW] = {"view", "chair", false, E3SYM_METHOD_AUTO},
    [SCENE_VOTES] = {"votes", "chair", true, E3SYM_METHOD_E3SYM},
    [SCENE_DBSCAN] = {"DBSCAN", "chair", true, E3SYM_METHOD_E3SYM},
    [SCENE_MEAN_SHIFT] = {"mean shift", "chair", true, E3SYM_METHOD_E3SYM},
    [SCENE_SPECTRAL_SURFACE] = {"spectral surface", "propeller", true, E3SYM_METHOD_SPECTRAL},
    [SCENE_SPECTRAL_LANDMARKS] = {"spectral landmarks", "C3v", false, E3SYM_METHOD_SPECTRAL},
    [SCENE_SIX_DIMENSIONS] = {"six dimensions", "C2v", false, E3SYM_METHOD_AUTO},
};

static e3_solid five_petals(size_t points) {
    e3_solid outline = {0};
    for (size_t i = 0; i < points; i++) {
        double angle = 2 * E3_PI * (double)i / (double)points, radius = 1 + 0.3 * cos(5 * angle);
        e3_solid_add_point(&outline, (vec3){radius * cos(angle), radius * sin(angle), 0});
    }
    return outline;
}

/* Vertices at one place move together, so that the mesh does not crack. */
static void roughen(e3_solid *mesh) {
    for (vec3 *point = mesh->points; point < mesh->points + mesh->point_count; point++) {
        e3_random random = {e3_hash_point(vec3_narrow(*point))};
        *point = vec3_step(*point, 0.002, e3_random_direction(&random));
    }
}

/* Changes the points, and sets the options that go with the change. */
static void damage(scene *s, scene_kind kind, size_t points, e3_random *random) {
    if (kind == SCENE_DENTED_MESH) {
        while (s->solid.triangle_count < points / 2)
            subdivide(&s->solid);
        roughen(&s->solid);
        s->solid.triangle_count -= 3; /* for a hole */
    } else if (kind == SCENE_CUT) {
        cut_away(&s->solid, 0.2, random);
    } else if (kind == SCENE_VIEW) {
        keep_one_view(&s->solid, points, random);
    } else if (kind == SCENE_NOISY) {
        add_noise(&s->solid, 0.01, random);
        add_clutter(&s->solid, 0.1, random);
    } else if (kind == SCENE_ATOMS || kind == SCENE_SPECTRAL_LANDMARKS ||
               kind == SCENE_SIX_DIMENSIONS) {
        s->solid.triangle_count = 0;
        s->trial.options.kind = E3SYM_KIND_DISCRETE;
    }
}

static void add_attributes(scene *s, scene_kind kind) {
    e3sym_shape *shape = &s->trial.shape;
    int32_t *labels = E3_NEW(&s->arena, int32_t, shape->point_count);
    float *weights = E3_NEW(&s->arena, float, shape->point_count);
    uint8_t *colors = E3_ZEROED(&s->arena, uint8_t, 3 * shape->point_count);
    REQUIRE(labels && weights && colors);
    for (size_t i = 0; i < shape->point_count; i++) {
        labels[i] = (int32_t)(i % 4); /* which corner of its tetrahedron a point is */
        weights[i] = i % 10 ? 1 : 0;
        colors[3 * i] = s->solid.points[i].y > 0 ? 255 : 0;
    }
    if (kind == SCENE_ATOMS)
        shape->labels = labels;
    if (kind == SCENE_COLORED) {
        shape->weights = weights;
        shape->colors = colors;
        s->trial.options.use_colors = 1;
    }
}

scene scene_of(scene_kind kind, size_t points) {
    e3_random random = {kind};
    scene s = {.name = recipes[kind].name, .trial.options = default_options()};
    s.solid = kind == SCENE_OUTLINE ? five_petals(points) : make_shape(recipes[kind].shape, 0);
    if (recipes[kind].sampled)
        sample_surface(&s.solid, points, &random);
    damage(&s, kind, points, &random);

    e3sym_options *options = &s.trial.options;
    options->threads = 1;
    options->method = recipes[kind].method;
    options->partial = kind == SCENE_CUT || kind == SCENE_VIEW;
    options->clustering = kind == SCENE_DBSCAN       ? E3SYM_CLUSTER_DBSCAN
                          : kind == SCENE_MEAN_SHIFT ? E3SYM_CLUSTER_MEAN_SHIFT
                                                     : E3SYM_CLUSTER_SYMGROUP;
    s.trial.shape = e3_solid_shape(&s.solid);
    if (kind == SCENE_OUTLINE) {
        s.trial.shape.dimensions = 2;
        s.trial.shape.point_stride = sizeof(vec3);
    } else if (kind == SCENE_SIX_DIMENSIONS) {
        s.trial.shape.dimensions = 6;
        s.trial.shape.point_count /= 2;
    }
    add_attributes(&s, kind);
    return s;
}

void scene_free(scene *s) {
    e3_solid_free(&s->solid);
    e3_arena_free(&s->arena);
}
