/* The ground is a large plane with all the rest on one side of it, whose outline is free: a face of
 * a box is as large and as flat, but walls rise from its edges.
 *
 * Planes are seeded by single probes with their normals, as in RANSAC (Fischler and Bolles, 1981),
 * and refitted to their inliers in a band that shrinks to the measured roughness. */
#include "shape/ground.h"

#include "base/moments.h"
#include "base/select.h"
#include "shape/prepare.h"

enum {
    SEEDS = 32,
    SEED_PROBES = 128,
    PROBES = 1024,
    REFITS = 4,
    BEARINGS = 16
};

static const double least_share = 0.15, least_rest = 0.02;
/* Heights, in diameters. The widest band holds a lawn, or a depth camera's table at 2 m. */
static const double widest_band = 0.02, narrowest_band = 0.002;
/* The median of |height| is 0.67 deviations, so this is 3.4 of them. */
static const double band_per_median = 5;
/* The lowest fifth of |height| reaches 0.38 of the median on a rough sheet, and nearly all of it
 * between the two faces of a board. */
static const double two_layers = 0.75;
/* In bands. A rail, or a small thing far from the rest, lies within the band of many planes. */
static const double least_width = 4;
/* Of the rest, this share may lie beneath it: flying pixels, or a foot that has sunk in. */
static const double most_beneath = 0.08;
/* An edge of the ground is free if nothing else comes this near, and most of its edges must be. */
static const double free_reach = 0.04, least_free = 0.6;
static const double up_cosine = 0.94; /* 20 degrees */

static vec3 probe_at(const e3_surface *surface, int i) {
    return vec3_widen(surface->surfels[surface->probes[i]].point);
}

static double height_of(const e3_ground *ground, vec3 point) {
    return vec3_dot(ground->up, point) - ground->level;
}

/* Fits the plane to the probes in its band, and the band to them. */
static void refit(const e3_surface *surface, int count, e3_ground *ground) {
    e3_moments moments = {0};
    float heights[PROBES];
    int inliers = 0;
    for (int i = 0; i < count; i++) {
        double height = fabs(height_of(ground, probe_at(surface, i)));
        if (height < ground->band) {
            e3_moments_add(&moments, probe_at(surface, i), 1);
            heights[inliers++] = (float)height;
        }
    }
    ground->share = (double)inliers / count;
    if (ground->share < least_share / 2 || inliers < 4)
        return;
    e3_eigen3 spread = e3_eigen3_of(e3_moments_covariance(&moments));
    ground->up = spread.vectors.row[2];
    ground->center = e3_moments_mean(&moments);
    ground->level = vec3_dot(ground->up, ground->center);
    double median = e3_quantile(heights, inliers, 0.5);
    ground->band = e3_clamp(band_per_median * median, narrowest_band, widest_band);
    if (ground->band > narrowest_band && count > SEED_PROBES &&
        e3_quantile(heights, inliers, 0.2) > two_layers * median)
        ground->share = 0;
    if (count > SEED_PROBES && sqrt(12 * spread.values[1]) < least_width * ground->band)
        ground->share = 0;
}

/* Turns `up` toward the rest. False if that lies on both sides. */
static bool face_the_rest(const e3_surface *surface, int count, e3_ground *ground) {
    int above = 0, beneath = 0;
    for (int i = 0; i < count; i++) {
        double height = height_of(ground, probe_at(surface, i));
        above += height > 1.5 * ground->band;
        beneath += height < -1.5 * ground->band;
    }
    if (beneath > above) {
        ground->up = vec3_scale(ground->up, -1);
        ground->level = -ground->level;
    }
    return above + beneath > least_rest * count &&
           e3_min_int(above, beneath) <= most_beneath * (above + beneath);
}

/* Looks at its outermost probe in each bearing, and sets the radius from those. */
static bool has_free_outline(const e3_surface *surface, int count, e3_ground *ground) {
    mat3 frame = mat3_frame(ground->up, (vec3){1, 0, 0});
    int free_edges = 0;
    for (int bearing = 0; bearing < BEARINGS; bearing++) {
        double angle = 2 * E3_PI * bearing / BEARINGS, farthest = -INFINITY;
        vec3 way = mat3_apply_transposed(frame, (vec3){cos(angle), sin(angle), 0}),
             edge = ground->center;
        for (int i = 0; i < count; i++) {
            vec3 point = probe_at(surface, i);
            if (vec3_dot(way, point) > farthest && fabs(height_of(ground, point)) < ground->band) {
                farthest = vec3_dot(way, point);
                edge = point;
            }
        }
        ground->radius = e3_max(ground->radius, vec3_distance(edge, ground->center));
        bool is_free = true;
        for (int i = 0; i < surface->probe_count && is_free; i++) {
            vec3 offset = vec3_sub(probe_at(surface, i), edge);
            is_free = vec3_dot(offset, offset) > e3_square(free_reach + ground->band) ||
                      fabs(height_of(ground, probe_at(surface, i))) < 1.5 * ground->band;
        }
        free_edges += is_free;
    }
    return free_edges >= least_free * BEARINGS;
}

bool e3_find_ground(const e3_surface *surface, const vec3 *up, e3_ground *ground) {
    int count = e3_min_int(surface->probe_count, PROBES), few = e3_min_int(count, SEED_PROBES);
    *ground = (e3_ground){0};
    for (int seed = 0; seed < e3_min_int(count, SEEDS); seed++) {
        if (ground->share > 0 && e3_is_on_ground(ground, probe_at(surface, seed)))
            continue;
        vec3 normal = up ? *up : vec3_widen(surface->surfels[surface->probes[seed]].normal);
        e3_ground plane = {normal, vec3_dot(normal, probe_at(surface, seed)), .band = widest_band};
        for (int pass = 0; pass < REFITS && (!pass || plane.share >= least_share / 2); pass++)
            refit(surface, few, &plane);
        if (plane.share > e3_max(least_share, ground->share) &&
            face_the_rest(surface, count, &plane))
            *ground = plane;
    }
    if (ground->share == 0)
        return false;
    for (int pass = 0; pass < REFITS; pass++)
        refit(surface, count, ground);
    return ground->share > 0 && face_the_rest(surface, count, ground) &&
           (!up || vec3_dot(*up, ground->up) > up_cosine) &&
           has_free_outline(surface, count, ground);
}

e3sym_status e3_lift_off_ground(const e3_surface *all, const e3_ground *ground,
                                const e3_surface **above, e3_frame *frame, e3_task *task) {
    e3_surface *rest = E3_NEW(&task->scratch, e3_surface, 1);
    if (!rest)
        return e3_out_of_memory(task->error);
    *rest = (e3_surface){.points = E3_NEW(&task->scratch, vec3f, all->count),
                         .surfels = E3_NEW(&task->scratch, e3_surfel, all->count),
                         .shares = E3_NEW(&task->scratch, float, all->count),
                         .marks = all->marks ? E3_NEW(&task->scratch, e3_mark, all->count) : NULL};
    if (!rest->points || !rest->surfels || !rest->shares || (all->marks && !rest->marks))
        return e3_out_of_memory(task->error);
    for (int i = 0; i < all->count; i++) {
        if (e3_is_on_ground(ground, vec3_widen(all->surfels[i].point)))
            continue;
        if (all->marks)
            rest->marks[rest->count] = all->marks[i];
        rest->points[rest->count] = all->points[i];
        rest->surfels[rest->count] = all->surfels[i];
        rest->shares[rest->count++] = all->shares[i];
    }
    e3_moments moments = e3_surface_moments(rest, task);
    e3_frame change;
    *frame = (e3_frame){.diameter = 1, .turn = mat3_identity()};
    E3_TRY(e3_frame_settle(frame, rest->points, rest->count, &moments, 3, &change, task));
    frame->turn = mat3_identity();
    for (int i = 0; i < rest->count; i++) {
        vec3f *smooth = &rest->surfels[i].point;
        rest->points[i] = vec3_narrow(e3_frame_inward(frame, vec3_widen(rest->points[i])));
        *smooth = vec3_narrow(e3_frame_inward(frame, vec3_widen(*smooth)));
    }
    moments = e3_surface_moments(rest, task);
    e3_surface_set_moments(rest, &moments);
    rest->noise = all->noise / frame->diameter;
    *above = rest;
    return E3SYM_OK;
}
