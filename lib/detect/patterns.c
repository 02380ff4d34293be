/* The patterns of one body. Rings and rows are repeats, which detect/repeats.h finds for each kind
 * of shape. A ring of teeth too fine for that comes from the body's own axis, and a screw from
 * propose/screw.h; the common ICP fits those, and landings verify them. Of all that are found, the
 * largest that no others cover are listed. */
#include "detect/patterns.h"

#include "base/motion.h"
#include "base/select.h"
#include "detect/repeats.h"
#include "detect/result.h"
#include "detect/whole.h"
#include "fit/icp.h"
#include "propose/screw.h"
#include "propose/survey.h"
#include "shape/shape.h"

#include <string.h>

enum {
    SCREW_FACES = 4,      /* the largest curved faces are tried, after the whole body */
    FEWEST_SAMPLES = 64,  /* on a screw */
    FEWEST_SCANNED = 4096 /* even triangles; fewer resolve no feature */
};

/* A pattern with this much of its area in larger ones is part of those. */
static const double covered_share = 0.8;

typedef struct {
    const e3sym_cloud *cloud;
    const e3sym_shape *shape;
    const e3_mesh *mesh; /* NULL for a scan or a point set */
    e3_task *task;
    int item_count; /* triangles, or the shape's points */
    e3_faces faces; /* of a mesh */
    uint8_t *taken; /* for each item: 1 once a pattern has it */
    e3_repeats found;
    e3_surface_pair pair;
    bool failed; /* memory ran out */
} pattern_search;

/* ---- Patterns that are verified by landings ---- */

static double share_of(const pattern_search *h, int item) {
    return h->mesh ? h->mesh->shares[item] : 1.0 / h->item_count;
}

/* Whether it lies on a large flat face. */
static bool is_plain(const pattern_search *h, int item) {
    return h->mesh && h->faces.items[h->faces.face_of[item]].area > 0.01 &&
           e3_face_is_flat(&h->faces.items[h->faces.face_of[item]]);
}

static e3_surfel item_as_visitor(const pattern_search *h, int item) {
    if (h->mesh)
        return (e3_surfel){.point = vec3_narrow(e3_mesh_middle(h->mesh, item)),
                           .normal = h->mesh->normals[item]};
    vec3 point = e3_frame_inward(&h->cloud->frame, e3_shape_point(h->shape, (size_t)item));
    return (e3_surfel){.point = vec3_narrow(vec3_length(point) < 2 ? point : (vec3){2, 2, 2})};
}

/* A place repeats if a step either way lands it within `reach`, and part of a step does not. */
typedef struct {
    e3_isometry steps[2], parts[2];
    double reach;
} repeat_test;

static int test_visitors(const pattern_search *h, const repeat_test *test, bool *repeats) {
    float landed[4][E3_MAX_PROBES];
    int count = h->pair.count, passed = 0;
    for (int k = 0; k < 4; k++)
        e3_land_distances(&h->pair, k < 2 ? &test->steps[k] : &test->parts[k - 2], count,
                          1.01 * test->reach, landed[k], h->task);
    for (int i = 0; i < count; i++)
        passed += repeats[i] = e3_min(landed[0][i], landed[1][i]) <= test->reach &&
                               e3_max(landed[2][i], landed[3][i]) > test->reach;
    return passed;
}

/* Lists the items that repeat, and centres the pattern on them. */
static void add_by_landing(pattern_search *h, e3_repeat next, const repeat_test *test) {
    double low = INFINITY, high = -INFINITY;
    next.radius = 0;
    for (int first = 0; first < h->item_count; first += E3_MAX_PROBES) {
        bool repeats[E3_MAX_PROBES] = {false};
        h->pair.count = 0;
        int count = e3_min_int(E3_MAX_PROBES, h->item_count - first);
        for (int i = 0; i < count; i++)
            e3_pair_add(&h->pair, item_as_visitor(h, first + i));
        test_visitors(h, test, repeats);
        for (int i = 0; i < count; i++) {
            if (!repeats[i] || h->taken[first + i] ||
                (next.kind == E3SYM_PATTERN_SCREW && is_plain(h, first + i)))
                continue;
            vec3 out = vec3_sub(vec3_widen(h->pair.from[i].point), next.point);
            low = e3_min(low, vec3_dot(out, next.direction));
            high = e3_max(high, vec3_dot(out, next.direction));
            next.share += share_of(h, first + i);
            next.radius += share_of(h, first + i) * vec3_length(vec3_across(out, next.direction));
            h->failed |= !E3_PUSH(&next.members, &h->task->scratch, first + i);
        }
    }
    if (next.kind == E3SYM_PATTERN_SCREW)
        next.count = next.share > 0 ? (int)((high - low) / fabs(next.step) + 0.25) : 0;
    if (next.share < 10 * E3_LEAST_PATTERN_SHARE || next.count < 2 ||
        h->found.count >= E3_MOST_PATTERNS_FOUND)
        return;
    next.radius /= next.share;
    next.point = vec3_step(next.point, (low + high) / 2, next.direction);
    for (size_t i = 0; i < next.members.count && next.kind == E3SYM_PATTERN_SCREW; i++)
        h->taken[next.members.items[i]] = 1;
    h->found.items[h->found.count++] = next;
}

/* Makes the surface's samples the visitors: those on one face or, if that is -1, all but those on
 * large flat faces. */
static int visit_samples(pattern_search *h, int only) {
    const e3_surface *surface = h->cloud->surface;
    h->pair.count = 0;
    for (int i = 0; i < surface->count; i++) {
        int item = h->mesh ? h->mesh->sample_triangles[i] : (int)surface->sources[i];
        if (!h->taken[item] && (only < 0 ? !is_plain(h, item) : h->faces.face_of[item] == only))
            e3_pair_add(&h->pair, surface->surfels[i]);
    }
    return h->pair.count;
}

/* A third of the depth of the relief that a move takes off the surface, or 0 if it has none. */
static double reach_for(const pattern_search *h, const e3_isometry *move, double quantile) {
    float landed[E3_MAX_PROBES];
    int count = e3_land_distances(&h->pair, move, 512, 0.1, landed, h->task);
    double reach = e3_quantile(landed, count, quantile) / 3;
    return reach > 1e-4 ? reach : 0;
}

/* ---- Screws ---- */

/* Fits the motion of so many turns, and reads the screw back from it. */
static void fit_screw(const pattern_search *h, e3_repeat *screw, int starts, double turns) {
    double angle = 2 * E3_PI * turns, pitch = fabs(screw->step) / starts;
    e3_isometry move = e3_screw_motion(screw->direction, screw->point, angle, screw->step * turns);
    e3_pair_fit(&h->pair, &move, 1024, pitch / 8, pitch / 100);
    vec3 axis;
    double own = e3_rotation_angle(move.linear, &axis);
    if (fabs(vec3_dot(axis, screw->direction)) < 0.95 || own < 0.3)
        return;
    if (vec3_dot(axis, screw->direction) < 0) {
        axis = vec3_scale(axis, -1);
        own = -own;
    }
    double step =
        2 * E3_PI * vec3_dot(move.shift, axis) / (angle + remainder(own - angle, 2 * E3_PI));
    if (!(fabs(step / screw->step - 1) < 0.3))
        return;
    screw->direction = axis;
    screw->point = e3_screw_point(&move, axis, own);
    screw->step = step;
}

/* About an axis, for the visitors, of which a share of `fewest` must repeat. */
static void try_axis(pattern_search *h, e3_repeat screw, double fewest) {
    const e3_surfel *visitors = h->pair.from;
    e3_thread thread;
    h->failed |= !e3_find_thread(visitors, h->pair.count, screw.direction, screw.point, &thread,
                                 &h->task->scratch);
    int count = h->pair.count, starts = thread.starts;
    screw.step = thread.advance;
    if (screw.step == 0)
        return;
    fit_screw(h, &screw, starts, 0.3);
    for (int turns = 1; turns < thread.length / fabs(screw.step) / 3; turns *= 3)
        fit_screw(h, &screw, starts, turns + 0.3);
    double pitch = screw.step / starts;
    /* An odd share of a turn, by which no ring of teeth or holes repeats. */
    repeat_test test = {.steps = {e3_screw_motion(screw.direction, screw.point, 1.93,
                                                  1.93 / (2 * E3_PI) * screw.step)},
                        .parts = {e3_screw_motion(screw.direction, screw.point, 0, pitch / 2),
                                  e3_screw_motion(screw.direction, screw.point, 0, -pitch / 4)}};
    test.steps[1] = e3_isometry_inverse(&test.steps[0]);
    test.reach = reach_for(h, &test.parts[0], 0.75);
    e3_isometry spin = e3_screw_motion(screw.direction, screw.point, E3_PI / starts, 0);
    if (test.reach == 0 || reach_for(h, &spin, 0.75) <= test.reach / 3)
        return;
    /* A lump may slide a little along some helix. A screw does for over a turn, and closely. */
    repeat_test far = test;
    far.steps[0] = e3_screw_motion(screw.direction, screw.point, 2.4 * E3_PI, 1.2 * screw.step);
    far.steps[1] = e3_isometry_inverse(&far.steps[0]);
    far.reach /= 2;
    bool repeats[E3_MAX_PROBES];
    if (test_visitors(h, &far, repeats) <= fewest * count)
        return;
    /* The holes of a thin strip land near its faces under any motion, but do not slide under it. */
    int passed = test_visitors(h, &test, repeats), sliding = 0;
    for (int i = 0; i < count; i++) {
        vec3 round =
            vec3_cross(screw.direction, vec3_sub(vec3_widen(visitors[i].point), screw.point));
        vec3 way = vec3_unit(vec3_step(round, screw.step / (2 * E3_PI), screw.direction));
        sliding += repeats[i] && fabs(vec3_dot(way, vec3_widen(visitors[i].normal))) < 0.4;
    }
    if (passed > fewest * count && sliding > 0.6 * passed)
        add_by_landing(h, screw, &test);
}

/* Leaves the third of the visitors that are nearest the axis. */
static void keep_bore(pattern_search *h, const e3_repeat *screw) {
    float radii[2][E3_MAX_PROBES];
    const e3_surfel *visitors = h->pair.from;
    int count = h->pair.count;
    for (int i = 0; i < count; i++)
        radii[0][i] = radii[1][i] = (float)vec3_length(
            vec3_across(vec3_sub(vec3_widen(visitors[i].point), screw->point), screw->direction));
    float widest = e3_quantile(radii[1], count, 1.0 / 3);
    h->pair.count = 0;
    for (int i = 0; i < count; i++)
        if (radii[0][i] <= widest)
            e3_pair_add(&h->pair, visitors[i]);
}

/* Where no face sets the thread apart, that of a nut is lost among its outside. */
static void try_screw(pattern_search *h, int only) {
    e3_repeat screw = {.kind = E3SYM_PATTERN_SCREW};
    int count = visit_samples(h, only);
    if (count < FEWEST_SAMPLES ||
        !e3_find_screw_axis(h->pair.from, count, &screw.direction, &screw.point))
        return;
    try_axis(h, screw, only < 0 ? 0.3 : 0.6);
    if (only < 0 && !h->found.count && !h->faces.has_flats) {
        keep_bore(h, &screw);
        try_axis(h, screw, 0.5);
    }
}

static void find_screws(pattern_search *h) {
    double above = INFINITY;
    for (int trial = 0; h->mesh && trial < SCREW_FACES; trial++) {
        int next = -1;
        for (int i = 0; i < h->faces.count; i++)
            if (h->faces.items[i].area < above && !e3_face_is_flat(&h->faces.items[i]) &&
                (next < 0 || h->faces.items[i].area > h->faces.items[next].area))
                next = i;
        if (next < 0 || h->faces.items[next].area * h->cloud->surface->count < FEWEST_SAMPLES)
            break;
        above = h->faces.items[next].area;
        try_screw(h, next);
    }
    if (!h->found.count)
        try_screw(h, -1);
}

/* ---- Rings without faces ---- */

static void try_whole_ring(pattern_search *h, vec3 direction, vec3 point, int count) {
    for (size_t i = 0; i < h->found.count; i++) {
        const e3_repeat *known = &h->found.items[i];
        if (fabs(vec3_dot(known->direction, direction)) > 0.999 &&
            (known->kind == E3SYM_PATTERN_SCREW ||
             (known->kind == E3SYM_PATTERN_RING && known->count % count == 0)))
            return;
    }
    double step = 2 * E3_PI / count;
    repeat_test test = {.steps = {e3_screw_motion(direction, point, step, 0),
                                  e3_screw_motion(direction, point, -step, 0)},
                        .parts = {e3_screw_motion(direction, point, step / 2, 0),
                                  e3_screw_motion(direction, point, step / 4, 0)}};
    if (visit_samples(h, -1) < FEWEST_SAMPLES)
        return;
    test.reach = reach_for(h, &test.parts[0], 0.97);
    /* Noise passes the test as often with the steps and their parts exchanged. */
    repeat_test control = {{test.parts[0], e3_isometry_inverse(&test.parts[0])},
                           {test.steps[0], test.steps[1]},
                           test.reach};
    bool repeats[E3_MAX_PROBES];
    if (test.reach > 0 &&
        test_visitors(h, &test, repeats) > 3 * test_visitors(h, &control, repeats))
        add_by_landing(h,
                       (e3_repeat){.kind = E3SYM_PATTERN_RING,
                                   .direction = direction,
                                   .point = point,
                                   .count = count,
                                   .step = step},
                       &test);
}

static e3sym_status find_whole_rings(pattern_search *h, const e3sym_result *result) {
    const e3_frame *frame = &h->cloud->frame;
    const double *moments = h->cloud->surface->moments.values;
    e3_group group = e3_result_group(result, true);
    if (group.order >= 3)
        try_whole_ring(h, mat3_apply(frame->turn, group.frame.row[2]),
                       e3_frame_inward(frame, group.center), group.order);
    /* Teeth that make no faces are smooth, and so take dozens of triangles each. */
    bool is_toothless =
        h->faces.has_flats && (h->item_count < 256 || e3_result_group(result, false).order == 0);
    if (h->faces.is_convex || is_toothless ||
        (moments[1] < 0.8 * moments[0] && moments[2] < 0.8 * moments[1]))
        return E3SYM_OK;
    e3_search search;
    E3_TRY(e3_search_begin(&search, h->cloud, h->task));
    E3_TRY(e3_whole_metric(&search));
    const e3_survey *survey = search.metric_data;
    if (survey->teeth && e3_teeth_count(survey->teeth) >= 3)
        try_whole_ring(h, survey->round.frame.row[2], survey->round.center,
                       e3_teeth_count(survey->teeth));
    return E3SYM_OK;
}

/* ---- Scans and point sets ---- */

/* Takes patterns whose members are the samples of a cloud, and whose places are in its `frame`.
 * `sample_of` has one for each item, or -1. */
static e3sym_status adopt(pattern_search *h, const e3_repeats *found, const e3_frame *frame,
                          const int32_t *sample_of, int samples) {
    uint8_t *inside = E3_NEW(&h->task->scratch, uint8_t, samples + 1);
    if (!inside)
        return e3_out_of_memory(h->task->error);
    for (size_t k = 0; k < found->count; k++) {
        e3_repeat next = found->items[k];
        memset(inside, 0, (size_t)samples + 1);
        while (next.members.count)
            inside[next.members.items[--next.members.count] + 1] = 1;
        next.direction = mat3_apply_transposed(frame->turn, next.direction);
        next.point = e3_frame_outward(frame, next.point);
        next.radius *= frame->diameter;
        next.step *= next.kind == E3SYM_PATTERN_RING ? 1 : frame->diameter;
        for (int i = 0; i < h->item_count; i++)
            next.share += inside[sample_of[i] + 1] * share_of(h, i);
        e3_repeat *into = next.share > 0 ? e3_merge_repeat(&h->found, &next) : NULL;
        for (int i = 0; into && i < h->item_count; i++)
            h->failed |= inside[sample_of[i] + 1] && !E3_PUSH(&into->members, &h->task->scratch, i);
    }
    return E3SYM_OK;
}

/* `frame` leads from that of `cloud` to the search's. */
static e3sym_status search_points(pattern_search *h, const e3sym_cloud *cloud,
                                  const e3_frame *frame) {
    const e3_surface *scan = cloud->surface;
    int samples = scan ? scan->count : cloud->points->count;
    e3_repeats found = {0};
    E3_TRY(scan ? e3_find_scanned_repeats(scan, &found, h->task)
                : e3_find_subunits(cloud->points, &found, h->task));
    if (!found.count)
        return E3SYM_OK;
    int32_t *sample_of = E3_NEW(&h->task->scratch, int32_t, h->item_count);
    if (!sample_of)
        return e3_out_of_memory(h->task->error);
    for (int i = 0; i < h->item_count; i++) {
        e3_neighbour near = {-1, 0};
        vec3f at = vec3_narrow(e3_frame_inward(frame, vec3_widen(item_as_visitor(h, i).point)));
        if (scan)
            e3_kdtree_nearest(&scan->tree, &at, 1, 3 * (float)scan->spacing, &near);
        sample_of[i] = near.index;
    }
    for (int i = 0; !scan && i < samples; i++)
        sample_of[cloud->points->sources[i]] = i;
    return adopt(h, &found, frame, sample_of, samples);
}

/* A mesh of many even triangles may be a scan, whose noise and rounded edges hide its faces. The
 * middles of its triangles are then searched as one. */
static e3sym_status search_as_scan(pattern_search *h) {
    double squares = 0;
    for (int t = 0; t < h->item_count; t++)
        squares += e3_square(h->mesh->shares[t]);
    if (squares * FEWEST_SCANNED > 1)
        return E3SYM_OK;
    vec3f *middles = E3_NEW(&h->task->scratch, vec3f, h->item_count);
    if (!middles)
        return e3_out_of_memory(h->task->error);
    for (int t = 0; t < h->item_count; t++)
        middles[t] = item_as_visitor(h, t).point;
    e3sym_shape shape = {.size = sizeof shape,
                         .points = middles,
                         .point_count = (size_t)h->item_count,
                         .scalar = E3SYM_FLOAT32,
                         .dimensions = 3};
    e3sym_options options;
    e3sym_options_init(&options, sizeof options);
    options.kind = E3SYM_KIND_SURFACE;
    options.threads = h->task->threads;
    e3sym_cloud *scan;
    E3_TRY(e3sym_cloud_create(&shape, &options, &scan, h->task->error));
    e3sym_status status = search_points(h, scan, &scan->frame);
    e3sym_cloud_free(scan);
    return status;
}

/* ---- The few that matter ---- */

/* Marks a pattern's items in `inside`, and returns the share of them that is taken. */
static double mark_items(const pattern_search *h, const e3_repeat *f, uint8_t *faces,
                         uint8_t *inside) {
    memset(f->of_faces ? faces : inside, 0, (size_t)(f->of_faces ? h->faces.count : h->item_count));
    for (size_t i = 0; i < f->members.count; i++)
        (f->of_faces ? faces : inside)[f->members.items[i]] = 1;
    double all = 0, taken = 0;
    for (int i = 0; i < h->item_count; i++) {
        inside[i] = f->of_faces ? faces[h->faces.face_of[i]] : inside[i];
        all += inside[i] * share_of(h, i);
        taken += (inside[i] & h->taken[i]) * share_of(h, i);
    }
    return taken / all;
}

/* A grid is two rows across each other, of the same faces. */
static bool completes_a_grid(const e3_repeat *f, const e3_repeat *const *listed, int count) {
    bool crossed = false;
    for (int i = 0; i < count; i++)
        if (f->kind == E3SYM_PATTERN_ROW && listed[i]->kind == E3SYM_PATTERN_ROW &&
            fabs(listed[i]->share / f->share - 1) < (f->of_faces ? 0.2 : 0.7)) {
            if (crossed || fabs(vec3_dot(f->direction, listed[i]->direction)) > 0.02)
                return false;
            crossed = true;
        }
    return crossed;
}

/* A helix of subunits with several starts is a screw and a ring about one axis. */
static bool shares_an_axis(const e3_repeat *f, const e3_repeat *const *listed, int count) {
    int rings = f->kind == E3SYM_PATTERN_RING, others = !rings;
    for (int i = 0; i < count; i++)
        if (fabs(vec3_dot(f->direction, listed[i]->direction)) > 0.99)
            ++*(listed[i]->kind == E3SYM_PATTERN_RING ? &rings : &others);
    return rings == 1 && others == 1;
}

/* The facets of a coarse thread, and the crests of one that is cut away, repeat along its axis. A
 * scan's repeats make more: short rows beside a row, or slanted along its fins; rows along the rim
 * of a large ring; and squares in a grid. */
static bool is_echo_of(const e3_repeat *f, const e3_repeat *g) {
    double cosine = fabs(vec3_dot(f->direction, g->direction));
    if (f->kind == E3SYM_PATTERN_RING)
        return !f->of_faces && f->count == 4 && g->kind == E3SYM_PATTERN_ROW && cosine < 0.1 &&
               fabs(sqrt(2) * f->radius / g->step - 1) < 0.1 && f->share < g->share;
    if (f->kind != E3SYM_PATTERN_ROW)
        return false;
    double ratio = e3_max(f->step / fabs(g->step), fabs(g->step) / f->step);
    bool in_step =
        g->kind != E3SYM_PATTERN_RING && fabs(remainder(ratio, 1)) < 0.05 && cosine > 0.99;
    vec3 apart = vec3_sub(f->point, g->point);
    if (in_step && g->kind == E3SYM_PATTERN_SCREW &&
        vec3_length(vec3_across(apart, g->direction)) < 1.5 * g->radius)
        return true;
    if (f->of_faces)
        return false;
    if ((in_step ? 4 : 20) * f->share < g->share)
        return true;
    if (g->kind == E3SYM_PATTERN_RING)
        return g->count > 6 * f->count && cosine < 0.2 &&
               fabs(f->step / (g->radius * g->step) - 1) < 0.1;
    return g->kind == E3SYM_PATTERN_ROW && cosine > 0.9 &&
           fabs(f->step * cosine / g->step - 1) < 0.03 &&
           (f->count != g->count ? f->count < g->count : f->share < g->share) &&
           vec3_length(apart) < g->count * g->step / 2;
}

static bool is_echo(const pattern_search *h, const e3_repeat *f) {
    bool echo = false;
    for (size_t i = 0; i < h->found.count; i++)
        echo |= is_echo_of(f, &h->found.items[i]);
    return echo;
}

static bool publish(const pattern_search *h, const e3_repeat *f, const uint8_t *inside,
                    e3sym_pattern *pattern, e3_arena *arena) {
    const e3_frame *frame = &h->cloud->frame;
    bool ring = f->kind == E3SYM_PATTERN_RING;
    *pattern = (e3sym_pattern){.kind = f->kind,
                               .count = f->count,
                               .step = fabs(f->step) * (ring ? 1 : frame->diameter),
                               .hand = f->kind == E3SYM_PATTERN_SCREW ? (f->step > 0 ? 1 : -1) : 0,
                               .radius = f->radius * frame->diameter,
                               .twist = f->twist};
    vec3 way = mat3_apply_transposed(frame->turn, f->direction);
    vec3_store(vec3_scale(way, vec3_dot(way, (vec3){0.01, 0.1, 1}) < 0 ? -1 : 1), 3,
               pattern->direction);
    vec3_store(e3_frame_outward(frame, f->point), 3, pattern->point);
    size_t count = 0;
    for (int i = 0; i < h->item_count; i++)
        count += inside[i];
    uint32_t *members = E3_NEW(arena, uint32_t, count);
    for (int i = 0; members && i < h->item_count; i++)
        if (inside[i]) {
            members[pattern->member_count++] =
                (uint32_t)(h->mesh ? e3_mesh_source(h->mesh, i) : (size_t)i);
            pattern->share += share_of(h, i);
            h->taken[i] = 1;
        }
    pattern->members = members;
    return members != NULL;
}

static e3sym_status choose(pattern_search *h, e3_patterns *patterns, e3_arena *arena) {
    e3_ranked order[E3_MOST_PATTERNS_FOUND];
    const e3_repeat *listed[E3_MAX_PATTERNS];
    uint8_t *faces = E3_NEW(&h->task->scratch, uint8_t, h->faces.count),
            *inside = E3_NEW(&h->task->scratch, uint8_t, h->item_count);
    if (h->failed || !faces || !inside)
        return e3_out_of_memory(h->task->error);
    /* Of two that cover the same faces, the one with more repeats is the whole. */
    for (size_t i = 0; i < h->found.count; i++)
        order[i] = (e3_ranked){-h->found.items[i].share * (1 + 1e-4 * h->found.items[i].count),
                               (int32_t)i};
    e3_sort_ranked(order, (int)h->found.count);
    memset(h->taken, 0, (size_t)h->item_count);
    for (size_t i = 0;
         i < h->found.count && i < 8 * (size_t)E3_MAX_PATTERNS && patterns->count < E3_MAX_PATTERNS;
         i++) {
        const e3_repeat *f = &h->found.items[order[i].index];
        if (f->share < E3_LEAST_PATTERN_SHARE || is_echo(h, f) ||
            (mark_items(h, f, faces, inside) > covered_share &&
             !(h->cloud->points ? shares_an_axis : completes_a_grid)(f, listed, patterns->count)))
            continue;
        listed[patterns->count] = f;
        if (!publish(h, f, inside, &patterns->items[patterns->count++], arena))
            return e3_out_of_memory(h->task->error);
    }
    return E3SYM_OK;
}

e3sym_status e3_find_patterns(const e3sym_cloud *cloud, const e3sym_shape *shape,
                              const e3sym_result *result, e3_patterns *patterns, e3_arena *arena,
                              e3_task *task) {
    const e3_frame same = {.diameter = 1, .turn = mat3_identity()};
    const e3_mesh *mesh = cloud->surface ? cloud->surface->mesh : NULL;
    pattern_search h = {.cloud = cloud,
                        .shape = shape,
                        .mesh = mesh,
                        .task = task,
                        .item_count = mesh ? mesh->count : (int)shape->point_count};
    patterns->count = 0;
    h.taken = E3_ZEROED(&task->scratch, uint8_t, h.item_count);
    if (!h.taken || !E3_RESERVE(&h.found, E3_MOST_PATTERNS_FOUND, &task->scratch) ||
        (cloud->surface && !e3_pair_new(&h.pair, cloud->surface, &task->scratch)))
        return e3_out_of_memory(task->error);
    if (mesh)
        E3_TRY(e3_find_faces(mesh, &h.faces, task));
    if (cloud->surface && !h.faces.is_convex)
        find_screws(&h);
    /* Of the two ways to search a mesh, the less likely one is tried if the other finds nothing. */
    for (size_t way = 0, screws = h.found.count; mesh && way < 2 && h.found.count == screws; way++)
        E3_TRY(h.faces.has_flats == way
                   ? search_as_scan(&h)
                   : e3_find_repeated_faces(mesh, &h.faces, h.taken, &h.found, task));
    if (!mesh)
        E3_TRY(search_points(&h, cloud, &same));
    if (cloud->surface)
        E3_TRY(find_whole_rings(&h, result));
    return choose(&h, patterns, arena);
}
