#include "fit/pair.h"

#include "fit/icp.h"

#include <string.h>

bool e3_pair_new(e3_surface_pair *pair, const e3_surface *onto, e3_arena *arena) {
    e3_surface *own = &pair->surface;
    *own = *onto;
    own->marks = NULL;
    own->probe_count = 0;
    own->count = onto->mesh ? 0 : onto->count; /* nothing lands on a mesh's samples */
    own->surfels = E3_NEW(arena, e3_surfel, own->count + E3_MAX_PROBES);
    if (own->surfels)
        memcpy(own->surfels, onto->surfels, (size_t)own->count * sizeof *own->surfels);
    return own->surfels != NULL;
}

void e3_pair_add(e3_surface_pair *pair, e3_surfel visitor) {
    e3_surface *own = &pair->surface;
    if (own->probe_count == E3_MAX_PROBES)
        return;
    own->probes[own->probe_count] = own->count + own->probe_count;
    own->surfels[own->count + own->probe_count++] = visitor;
}

void e3_pair_land(const e3_surface_pair *pair, const e3_isometry *move, int count, double cap,
                  float *distances) {
    for (int first = 0; first < count; first += E3_LANDING_BATCH) {
        e3_landing landings[E3_LANDING_BATCH];
        int size = e3_min_int(E3_LANDING_BATCH, count - first);
        e3_land_on_surface(&pair->surface, move, first, size, cap, landings);
        for (int i = 0; i < size; i++)
            distances[first + i] = (float)e3_min(landings[i].distance, cap);
    }
}

double e3_pair_share(const e3_surface_pair *pair, const e3_isometry *move, int count, double reach,
                     bool *landed) {
    int sum = 0;
    count = e3_min_int(count, pair->surface.probe_count);
    for (int first = 0; first < count; first += E3_LANDING_BATCH) {
        e3_landing landings[E3_LANDING_BATCH];
        int size = e3_min_int(E3_LANDING_BATCH, count - first);
        e3_land_on_surface(&pair->surface, move, first, size, 2 * pair->surface.spacing + reach,
                           landings);
        for (int i = 0; i < size; i++) {
            vec3 normal =
                mat3_apply(move->linear, vec3_widen(e3_pair_visitors(pair)[first + i].normal));
            bool lands =
                landings[i].distance < reach && fabs(vec3_dot(normal, landings[i].normal)) > 0.7;
            sum += lands;
            if (landed)
                landed[first + i] |= lands;
        }
    }
    return (double)sum / count;
}

void e3_pair_fit(const e3_surface_pair *pair, e3_isometry *move, int probes, double from,
                 double to) {
    e3_icp_plan plan = {.shape = &pair->surface,
                        .land = e3_land_on_surface,
                        .dimensions = 3,
                        .probes = e3_min_int(probes, pair->surface.probe_count),
                        .rounds = 16,
                        .first_scale = from,
                        .least_scale = to,
                        .settled = to / 20};
    e3_icp_between(&plan, move, 1);
}
