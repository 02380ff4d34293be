/* 3MF's build as one mesh. Objects may be in other parts of the archive, as the production
 * extension allows and as slicers save them; assimp 5.2 does not find those. */
#include "io/read/3mf_package.h"

#include <stdlib.h>

enum {
    MOST_HEIGHT = 64
};

static int by_key(const void *a, const void *b) {
    const e3_3mf_key *left = a, *right = b;
    const char *l = left->part, *r = right->part;
    while (*l && e3_lower(*l) == e3_lower(*r)) {
        l++;
        r++;
    }
    int order = e3_lower(*l) - e3_lower(*r);
    return order ? order : (left->id > right->id) - (left->id < right->id);
}

static e3_3mf_object *find(const e3_3mf_package *package, e3_3mf_key key) {
    return bsearch(&key, package->objects.items, package->objects.count, sizeof(e3_3mf_object),
                   by_key);
}

static const e3_3mf_use *use_of(const e3_3mf_package *package, const e3_3mf_object *object,
                                size_t index) {
    return (const e3_3mf_use *)package->uses.items + object->uses.first + index;
}

/* Each object is measured once, so one that doubles at every level is refused at no cost. */
static e3sym_status measure(e3_source *source, const e3_3mf_package *package, e3_3mf_object *object,
                            int depth) {
    if (object->height < 0)
        return e3_damaged(source, "object %lld contains itself", (long long)object->key.id);
    if (depth + object->height > MOST_HEIGHT)
        return e3_too_large(source, "its components are nested past %d deep", MOST_HEIGHT);
    if (object->height)
        return E3SYM_OK;
    int height = 1;
    object->height = -1;
    object->bytes = (double)(sizeof *object + object->vertices.count * sizeof(vec3) +
                             object->corners.count * sizeof(uint32_t));
    for (size_t i = 0; i < object->uses.count; i++) {
        e3_3mf_key key = use_of(package, object, i)->target;
        e3_3mf_object *target = find(package, key);
        if (!target)
            return e3_damaged(source, "object %lld of %.100s is missing", (long long)key.id,
                              key.part);
        E3_TRY(measure(source, package, target, depth + 1));
        height = e3_max_int(height, target->height + 1);
        object->bytes += target->bytes;
    }
    object->height = height;
    return E3SYM_OK;
}

static e3sym_status place_mesh(e3_reader *reader, const e3_3mf_package *package,
                               const e3_3mf_object *object, const e3_isometry *placement) {
    e3sym_file *file = reader->file;
    uint32_t first = (uint32_t)e3_file_point_count(file);
    for (size_t i = 0; i < object->vertices.count; i++) {
        vec3 point =
            e3_move(placement, ((const vec3 *)package->vertices.items)[object->vertices.first + i]);
        E3_TRY(e3_add_point(reader, (double[]){point.x, point.y, point.z}));
    }
    uint32_t *corners = E3_GROW(&file->corners, uint32_t, object->corners.count);
    if (!corners)
        return e3_no_memory(reader->source);
    bool is_mirrored = mat3_determinant(placement->linear) < 0;
    for (size_t i = 0; i < object->corners.count; i++)
        corners[is_mirrored ? i / 3 * 3 + (3 - i % 3) % 3 : i] =
            first + ((const uint32_t *)package->corners.items)[object->corners.first + i];
    file->unread |= first && object->vertices.count ? E3_GROUPS : 0;
    file->face_count += object->corners.count / 3;
    return E3SYM_OK;
}

static e3sym_status place(e3_reader *reader, const e3_3mf_package *package,
                          const e3_3mf_object *object, const e3_isometry *placement) {
    if (object->is_aid) {
        reader->file->unread |= E3_OTHER_DATA;
        return E3SYM_OK;
    }
    for (size_t i = 0; i < object->uses.count; i++) {
        const e3_3mf_use *use = use_of(package, object, i);
        e3_isometry inner = {mat3_multiply(placement->linear, use->transform.linear),
                             e3_move(placement, use->transform.shift)};
        E3_TRY(place(reader, package, find(package, use->target), &inner));
    }
    return place_mesh(reader, package, object, placement);
}

static e3sym_status place_build(e3_reader *reader, const e3_3mf_package *package) {
    e3_source *source = reader->source;
    if (!package->objects.count)
        return e3_damaged(source, "the archive holds no 3MF model");
    qsort(package->objects.items, package->objects.count, sizeof(e3_3mf_object), by_key);
    e3_3mf_object *build = find(package, (e3_3mf_key){package->root, E3_3MF_BUILD});
    if (!build)
        return e3_damaged(source, "%.100s has no build", package->root);
    E3_TRY(measure(source, package, build, 0));
    if (build->bytes > (double)(E3_BASE_MESH_BYTES + E3_MOST_EXPANSION * source->size))
        return e3_too_large(source, "its copies of meshes expand past the limit for its size");
    return place(reader, package, build, &(e3_isometry){mat3_identity(), {0, 0, 0}});
}

e3sym_status e3_read_3mf(e3_reader *reader) {
    e3_3mf_package package;
    e3sym_status status = e3_read_3mf_package(reader, &package);
    status = status ? status : place_build(reader, &package);
    e3_list_free(&package.objects);
    e3_list_free(&package.uses);
    e3_list_free(&package.vertices);
    e3_list_free(&package.corners);
    return status;
}
