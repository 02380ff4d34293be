#include "fit/landing.h"

#include "shape/marks.h"

enum {
    MARK_NEIGHBOURS = 24
};

static double sine_between(vec3 a, vec3 b) {
    return sqrt(e3_max(1 - e3_square(vec3_dot(a, b)), 0));
}

e3_landing e3_land_on_triangle(const e3_mesh *mesh, vec3 moved, vec3 moved_normal, e3_foot foot) {
    vec3 target = vec3_widen(foot.point), facet = vec3_widen(mesh->normals[foot.index]);
    vec3 offset = vec3_sub(moved, target);
    double distance = vec3_length(offset);
    bool on_edge = distance > 10 * E3_TOUCHING && fabs(vec3_dot(offset, facet)) < 0.99 * distance;
    return (e3_landing){
        .target = target,
        .normal = on_edge ? vec3_scale(offset, 1 / distance) : facet,
        .distance = distance,
        .tilt = e3_min(sine_between(facet, moved_normal), E3_TILT_PER_DISTANCE * distance),
    };
}

static e3_landing land_on_disc(const e3_surfel *from, vec3 moved, vec3 moved_normal,
                               const e3_surfel *disc, double hole) {
    vec3 target = vec3_widen(disc->point), normal = vec3_widen(disc->normal);
    double agreement = vec3_dot(normal, moved_normal);
    double tilt = sine_between(normal, moved_normal) - from->roughness - disc->roughness;
    if (fabs(agreement) > E3_ALIKE_COSINE)
        normal = vec3_unit(vec3_step(normal, copysign(1, agreement), moved_normal));
    vec3 offset = vec3_sub(moved, target), sideways = vec3_across(offset, normal);
    double aside = vec3_length(sideways), past_edge = e3_max(aside - disc->radius, 0);
    double above =
        e3_max(fabs(vec3_dot(offset, normal)) - E3_EXPLAINED_DEVIATIONS * disc->thickness, 0);
    double past_hole = vec3_length(offset) - e3_explained_by_hole(hole);
    return (e3_landing){
        .target = target,
        .normal = normal,
        .slip = vec3_scale(sideways, past_edge > 0 ? past_edge / aside : 0),
        .variance = e3_square(from->thickness) + e3_square(disc->thickness),
        .distance = e3_max(sqrt(above * above + past_edge * past_edge), past_hole),
        .tilt = e3_max(tilt, 0),
    };
}

/* With labels or colours, a probe has landed only when it is near a sample that matches its own. */
static void require_mark(const e3_surface *surface, e3_mark mark, vec3f moved, double cap,
                         e3_landing *landing) {
    e3_neighbour near[MARK_NEIGHBOURS];
    int count = e3_kdtree_k_nearest(&surface->tree, moved, MARK_NEIGHBOURS, (float)cap, near),
        k = 0;
    while (k < count && !e3_marks_match(mark, surface->marks[near[k].index]))
        k++;
    if (k == count) {
        landing->distance = count ? cap : landing->distance;
        return;
    }
    const e3_surfel *disc = &surface->surfels[near[k].index];
    double past_edge = sqrtf(near[k].squared_distance) - 1.5 * disc->radius;
    if (k > 0 && past_edge > landing->distance) {
        landing->slip =
            vec3_scale(vec3_unit(vec3_sub(vec3_widen(moved), vec3_widen(disc->point))), past_edge);
        landing->distance = past_edge;
    }
}

void e3_find_feet(const e3_surface *onto, const e3_isometry *move, const vec3f *places,
                  size_t stride, int count, double cap, double enough, vec3f *moved,
                  e3_foot *feet) {
    const e3_isometry own = *move;
    if (count < 1)
        return;
    for (int i = 0; i < count; i++, places = (const vec3f *)((const char *)places + stride))
        moved[i] = vec3_narrow(e3_move(&own, vec3_widen(*places)));
    if (onto->mesh) {
        e3_triangle_tree_nearest(onto->mesh->tree, moved, count, (float)cap, (float)enough, feet);
        return;
    }
    e3_neighbour nearest[E3_LANDING_BATCH];
    e3_kdtree_nearest(&onto->tree, moved, count, (float)cap, nearest);
    for (int i = 0; i < count; i++)
        feet[i] = (e3_foot){onto->surfels[e3_max_int(nearest[i].index, 0)].point,
                            nearest[i].squared_distance, nearest[i].index};
}

void e3_land_on_surface(const void *shape, const e3_isometry *move, int first, int count,
                        double cap, e3_landing *landings) {
    const e3_surface_pair *pair = shape;
    const e3_surface *onto = pair->onto;
    vec3f places[E3_LANDING_BATCH] = {{0, 0, 0}}, moved[E3_LANDING_BATCH];
    e3_foot feet[E3_LANDING_BATCH];
    for (int i = 0; i < count; i++)
        places[i] = pair->from[e3_probe_number(pair, first + i)].point;
    e3_find_feet(onto, move, places, sizeof *places, count, e3_search_cap(onto, cap), E3_TOUCHING,
                 moved, feet);
    for (int i = 0; i < count; i++) {
        int number = e3_probe_number(pair, first + i);
        const e3_surfel *from = &pair->from[number];
        vec3 at = vec3_widen(moved[i]), normal = mat3_apply(move->linear, vec3_widen(from->normal));
        landings[i] = feet[i].index < 0 ? (e3_landing){.distance = cap, .tilt = 1}
                      : onto->mesh      ? e3_land_on_triangle(onto->mesh, at, normal, feet[i])
                                   : land_on_disc(from, at, normal, &onto->surfels[feet[i].index],
                                                  onto->hole);
        landings[i].from = vec3_widen(from->point);
        landings[i].weight = 1;
        if (pair->marks && feet[i].index >= 0)
            require_mark(onto, pair->marks[number], moved[i], cap, &landings[i]);
    }
}

int e3_land(const e3_surface_pair *pair, const e3_isometry *move, int most, double cap,
            e3_landing *landings) {
    int count = e3_min_int(most, pair->count);
    for (int first = 0; first < count; first += E3_LANDING_BATCH)
        e3_land_on_surface(pair, move, first, e3_min_int(E3_LANDING_BATCH, count - first), cap,
                           landings + first);
    return count;
}

void e3_surface_misses_reference(const e3_surface_pair *pair, const e3_isometry *move, int first,
                                 int count, double cap, float *distances, float *tilts) {
    e3_landing landings[E3_LANDING_BATCH];
    e3_land_on_surface(pair, move, first, count, cap, landings);
    for (int i = 0; i < count; i++) {
        distances[i] = (float)landings[i].distance;
        tilts[i] = (float)landings[i].tilt;
    }
}

int e3_land_distances(const e3_surface_pair *pair, const e3_isometry *move, int most, double cap,
                      float *distances, const e3_task *task) {
    e3_surface_misses_fn *misses = E3_KERNEL(e3_landing_level(pair, task), e3_surface_misses);
    int count = e3_min_int(most, pair->count);
    float tilts[E3_LANDING_BATCH];
    for (int first = 0; first < count; first += E3_LANDING_BATCH)
        misses(pair, move, first, e3_min_int(E3_LANDING_BATCH, count - first), cap,
               distances + first, tilts);
    for (int i = 0; i < count; i++)
        distances[i] = (float)e3_min(distances[i], cap);
    return count;
}
