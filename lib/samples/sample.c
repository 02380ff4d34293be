/* The generated shapes by name. */
#include "base/error.h"
#include "e3sym.h"
#include "samples/recipe.h"

#include <stdlib.h>
#include <string.h>

struct e3sym_sample {
    e3_solid solid;
    e3sym_shape shape;
    char group[32];
};

typedef struct {
    const char *name;
    e3_solid (*make)(uint64_t seed);
    e3_solid (*make_counted)(int count, uint64_t seed);
    int usual_count;
} recipe;

static const recipe recipes[] = {
    {"chair", .make = e3_make_chair},
    {"table", .make = e3_make_table},
    {"aeroplane", .make = e3_make_aeroplane},
    {"pot", .make = e3_make_pot},
    {"plate", .make = e3_make_plate},
    {"knife", .make = e3_make_knife},
    {"blob", .make = e3_make_blob},
    {"vase", .make = e3_make_vase},
    {"cylinder", .make = e3_make_cylinder},
    {"sphere", .make = e3_make_sphere},
    {"gear", .make_counted = e3_make_spur_gear, .usual_count = 17},
    {"helical-gear", .make_counted = e3_make_helical_gear, .usual_count = 13},
    {"bevel-gear", .make_counted = e3_make_bevel_gear, .usual_count = 12},
    {"propeller", .make_counted = e3_make_propeller, .usual_count = 3},
};

const char *e3sym_sample_name(size_t index) {
    return index < E3_COUNT_OF(recipes) ? recipes[index].name : NULL;
}

/* `suffix` is empty, or a colon and a count. */
static e3sym_status follow(const recipe *r, const char *suffix, uint64_t seed, e3_solid *solid,
                           e3sym_error *error) {
    if (r->make && *suffix)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the sample \"%s\" takes no count", r->name);
    char *end = NULL;
    long count = *suffix ? strtol(suffix + 1, &end, 10) : r->usual_count;
    if (end && (*end || count < 2 || count > E3SYM_MAX_ORDER))
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the count of a %s must be from 2 to %d",
                       r->name, E3SYM_MAX_ORDER);
    *solid = r->make ? r->make(seed) : r->make_counted((int)count, seed);
    return E3SYM_OK;
}

static bool find_group(const char *name, e3_group *group) {
    for (e3_family family = E3_CN; family <= E3_KH; family++) {
        int least = family >= E3_T ? 0 : family >= E3_CNV ? 2 : 1;
        for (int order = least; order <= (family >= E3_T ? 0 : E3SYM_MAX_ORDER); order++) {
            char own[32];
            *group = e3_upright(family, order).group;
            e3_group_name(group, 3, own);
            if (strcmp(own, name) == 0)
                return true;
        }
    }
    return false;
}

static e3sym_status make(const char *name, uint64_t seed, e3_solid *solid, e3sym_error *error) {
    size_t length = strcspn(name, ":");
    for (const recipe *r = recipes; r < recipes + E3_COUNT_OF(recipes); r++)
        if (strlen(r->name) == length && strncmp(r->name, name, length) == 0)
            return follow(r, name + length, seed, solid, error);
    e3_group group;
    if (!find_group(name, &group))
        return e3_fail(error, E3SYM_ERROR_ARGUMENT,
                       "\"%s\" is neither a sample, such as chair or gear:47, nor a point group, "
                       "such as D5h",
                       name);
    *solid = e3_make_symmetric(&group, seed);
    return E3SYM_OK;
}

e3sym_status e3_make_named(const char *name, uint64_t seed, e3_solid *solid, e3sym_error *error) {
    *solid = (e3_solid){0};
    E3_TRY(make(name, seed, solid, error));
    if (!solid->failed)
        return E3SYM_OK;
    e3_solid_free(solid);
    return e3_out_of_memory(error);
}

e3sym_status e3sym_sample_create(const char *name, uint64_t seed, e3sym_sample **sample,
                                 e3sym_error *error) {
    if (sample)
        *sample = NULL;
    if (!name || !sample)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the sample or its name is NULL");
    e3_solid solid;
    E3_TRY(e3_make_named(name, seed, &solid, error));
    e3sym_sample *made = malloc(sizeof *made);
    if (!made) {
        e3_solid_free(&solid);
        return e3_out_of_memory(error);
    }
    *made = (e3sym_sample){.solid = solid, .shape = e3_solid_shape(&solid)};
    e3_group_name(&solid.group, 3, made->group);
    *sample = made;
    return E3SYM_OK;
}

void e3sym_sample_free(e3sym_sample *sample) {
    if (sample)
        e3_solid_free(&sample->solid);
    free(sample);
}

const e3sym_shape *e3sym_sample_shape(const e3sym_sample *sample) {
    return &sample->shape;
}

const char *e3sym_sample_group(const e3sym_sample *sample) {
    return sample->group;
}
