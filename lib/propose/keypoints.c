/* Self-alignments of a picture, as in Chertok and Keller's "Spectral Symmetry Analysis" (2010).
 *
 * Keypoints are the peaks of the Hessian's determinant at each scale. Each is described by the
 * cells on a ring about it, in the frame of its main gradient, as in DAISY (Tola, Lepetit and Fua,
 * 2010), and again in that frame's mirror image. An isometry keeps sizes, so matches stay within a
 * scale. The matches of each hand are the assignments of one spectral problem.
 *
 * A match also gives an isometry alone (Loy and Eklundh, 2006). The turns of a rosette are many
 * weak alignments about one centre, so their centres are counted as well. */

#include "base/select.h"
#include "propose/picture_sources.h"
#include "propose/spectral/alignment.h"

#include <stdlib.h>

enum {
    SCALES = 2,
    MOST_KEYPOINTS = 640,
    RING = 6,
    DESCRIPTOR = RING + 1, /* cells */
    BEARINGS = 32,
    MATCHES = 3,          /* of each hand, for each keypoint */
    MIRRORED_PAIRS = 160, /* the best, of each hand, that become assignments */
    TURNED_PAIRS = 100,
    MIRRORS = 6,
    CENTERS = 6
};

static const double ring_radius = 2.5; /* in cells, which then barely overlap */

typedef struct {
    vec3 place, way;
    float strength;
} keypoint;

typedef struct {
    e3_assignment pair;
    float likeness;
} match;

typedef struct {
    const e3_hog_pyramid *picture;
    int count;
    keypoint keys[SCALES * MOST_KEYPOINTS];
    e3_hog descriptors[2][MOST_KEYPOINTS][DESCRIPTOR]; /* as they are, then mirrored */
    int match_counts[2];
    match matches[2][SCALES * MOST_KEYPOINTS * MATCHES];
} matching;

/* ---- Keypoints ---- */

static int by_strength(const void *a, const void *b) {
    const keypoint *first = a, *second = b;
    if (first->strength != second->strength)
        return first->strength > second->strength ? -1 : 1;
    double lean = first->place.x - second->place.x + 1e-4 * (first->place.y - second->place.y);
    return (lean > 0) - (lean < 0);
}

static double vertex_of(double before, double peak, double after) {
    return (after - before) / (2 * (2 * peak - before - after) + 1e-20);
}

static e3sym_status find_peaks(const e3_level *level, keypoint *keys, int most, int *count,
                               e3_task *task) {
    const e3_grid *jets = &level->jets;
    int width = jets->extent[0], height = jets->extent[1], found = 0, channels = jets->channels;
    float *energy = E3_ZEROED(&task->scratch, float, width *height);
    keypoint *all = E3_NEW(&task->scratch, keypoint, width * height / 2);
    if (!energy || !all)
        return e3_out_of_memory(task->error);
    for (int y = 1; y < height - 1; y++)
        for (int x = 1; x < width - 1; x++) {
            const float *at = jets->values + (y * width + x) * channels;
            e3_jet by_x = e3_float4_at(at + channels) - e3_float4_at(at - channels);
            e3_jet by_y = e3_float4_at(at + width * channels) - e3_float4_at(at - width * channels);
            energy[y * width + x] = fabsf(by_x[0] * by_y[1] - by_x[1] * by_y[0]);
        }
    for (int y = 2; y < height - 2; y++)
        for (int x = 2; x < width - 2; x++) {
            const float *at = energy + y * width + x;
            if (!(*at > at[-1] && *at >= at[1] && *at > at[-width] && *at >= at[width] &&
                  *at > at[-width - 1] && *at > at[-width + 1] && *at >= at[width - 1] &&
                  *at >= at[width + 1]))
                continue;
            vec3 index = {x + vertex_of(at[-1], *at, at[1]),
                          y + vertex_of(at[-width], *at, at[width]), 0};
            all[found++] = (keypoint){.place = e3_move(&jets->to_space, index), .strength = *at};
        }
    qsort(all, (size_t)found, sizeof *all, by_strength);
    *count = e3_min_int(found, most);
    memcpy(keys, all, (size_t)*count * sizeof *keys);
    return E3SYM_OK;
}

/* The peak of the histogram whose harmonics the cell holds. `bearings` has a cell for each. */
static vec3 main_gradient(const e3_hog_pyramid *picture, const e3_hog *cell,
                          const e3_hog *bearings) {
    float heights[BEARINGS];
    picture->dots(cell, bearings, 1, 1, BEARINGS, heights);
    int best = 0;
    for (int i = 1; i < BEARINGS; i++)
        best = heights[i] > heights[best] ? i : best;
    double angle = 2 * E3_PI / BEARINGS *
                   (best + vertex_of(heights[(best + BEARINGS - 1) % BEARINGS], heights[best],
                                     heights[(best + 1) % BEARINGS]));
    return (vec3){cos(angle), sin(angle), 0};
}

static void describe(matching *m, const e3_cells *cells, keypoint *keys, int count) {
    e3_hog bearings[BEARINGS] = {0};
    for (int i = 0; i < BEARINGS; i++) {
        e3_steering steering = m->picture->bearings[i * E3_BEARINGS / BEARINGS];
        for (int k = 2; k < 6; k++) {
            bearings[i].of[k] = steering.same.of[k];
            bearings[i].of[E3_CELL / 2 + k] = steering.other.of[k];
        }
    }
    e3_steering upright = e3_steer((vec3){1, 0, 0}, false);
    e3_hog signs = e3_steer((vec3){1, 0, 0}, true).same;
    mat3 next = mat3_rotation((vec3){0, 0, 1}, 2 * E3_PI / RING);
    for (int i = 0; i < count; i++) {
        e3_hog *own = m->descriptors[0][i],
               middle = e3_cell_at(m->picture, cells, keys[i].place, &upright);
        vec3 way = keys[i].way = main_gradient(m->picture, &middle, bearings);
        e3_steering steering = e3_steer(way, false);
        own[RING] = e3_cell_at(m->picture, cells, keys[i].place, &steering);
        for (int k = 0; k < RING; k++, way = mat3_apply(next, way))
            own[k] =
                e3_cell_at(m->picture, cells,
                           vec3_step(keys[i].place, ring_radius * cells->step, way), &steering);
        float square;
        m->picture->dots(own, own, DESCRIPTOR, 0, 1, &square);
        float scale = 1 / sqrtf(square + 1e-20F);
        for (int k = 0; k < DESCRIPTOR; k++)
            for (int j = 0; j < E3_CELL; j++)
                m->descriptors[1][i][k < RING ? (RING - k) % RING : k].of[j] =
                    signs.of[j] * (own[k].of[j] *= scale);
    }
}

/* ---- Matches ---- */

/* Whether the pair could belong to a symmetry: a mirror must take one's gradient to the other's,
 * and a turn must be more than the shift of a repeated pattern. */
static bool is_plausible(const keypoint *a, const keypoint *b, bool mirrored, double step) {
    vec3 across = vec3_sub(b->place, a->place);
    double square = vec3_dot(across, across), facing = vec3_dot(a->way, b->way);
    if (square < e3_square(3 * step))
        return false;
    return mirrored
               ? facing - 2 * vec3_dot(a->way, across) * vec3_dot(b->way, across) / square > 0.95
               : facing < 0.9;
}

static void match_scale(matching *m, int count, double step) {
    const keypoint *keys = m->keys + m->count;
    float likeness[MOST_KEYPOINTS];
    for (int hand = 0; hand < 2; hand++)
        for (int i = 0; i < count; i++) {
            match best[MATCHES] = {0};
            int kept = 0;
            m->picture->dots(m->descriptors[hand][i], m->descriptors[0][0], DESCRIPTOR, DESCRIPTOR,
                             i, likeness);
            for (int j = 0; j < i; j++) {
                if (likeness[j] <= e3_max(best[MATCHES - 1].likeness, 0.4) ||
                    !is_plausible(&keys[i], &keys[j], hand, step))
                    continue;
                match next = {{m->count + i, m->count + j}, likeness[j]};
                E3_INSERT_SORTED(best, kept, MATCHES, next, .likeness, >);
            }
            for (int k = 0; k < kept; k++)
                m->matches[hand][m->match_counts[hand]++] = best[k];
        }
    m->count += count;
}

static int by_likeness(const void *a, const void *b) {
    const match *first = a, *second = b;
    if (first->likeness != second->likeness)
        return first->likeness > second->likeness ? -1 : 1;
    return first->pair.from != second->pair.from ? first->pair.from - second->pair.from
                                                 : first->pair.to - second->pair.to;
}

/* ---- Candidates ---- */

/* A mirror takes each of a pair to the other, so both ways are assignments. */
static e3sym_status pose_problem(const matching *m, e3_alignment_problem *problem, e3_task *task) {
    double *points = E3_NEW(&task->scratch, double, 2 * m->count);
    vec3f *normals = E3_NEW(&task->scratch, vec3f, m->count);
    e3_assignment *assignments = E3_NEW(&task->scratch, e3_assignment, E3_MAX_ASSIGNMENTS);
    if (!points || !normals || !assignments)
        return e3_out_of_memory(task->error);
    for (int i = 0; i < m->count; i++) {
        vec3_store(m->keys[i].place, 2, points + 2 * i);
        normals[i] = vec3_narrow(m->keys[i].way);
    }
    *problem = (e3_alignment_problem){.dimensions = 2,
                                      .points = points,
                                      .normals = normals,
                                      .assignments = assignments,
                                      .sigma = m->picture->cells[0].step};
    for (int hand = 0; hand < 2; hand++)
        for (int i = 0; i < e3_min_int(m->match_counts[hand], hand ? MIRRORED_PAIRS : TURNED_PAIRS);
             i++) {
            e3_assignment pair = assignments[problem->count++] = m->matches[hand][i].pair;
            assignments[problem->count++] = (e3_assignment){pair.to, pair.from};
        }
    return E3SYM_OK;
}

static e3sym_status add_alignments(const e3_search *search, const matching *m,
                                   e3_candidates *candidates) {
    e3_alignment_problem problem;
    e3_alignments found;
    E3_TRY(pose_problem(m, &problem, search->task));
    if (problem.count < 4)
        return E3SYM_OK;
    E3_TRY(e3_self_align(&problem, &found, search->task));
    int mirrors = 0, turns = 0;
    for (int i = 0; i < found.count; i++) {
        const e3_self_alignment *alignment = &found.alignments[i];
        e3_isometry move = e3_motion_isometry(&alignment->motion);
        vec3 center = vec3_load(alignment->motion.center, 2), *rows = move.linear.row;
        if (alignment->is_false)
            continue;
        if (mat3_determinant(move.linear) < 0) {
            double angle = atan2(-rows[0].y, -rows[0].x) / 2;
            if (mirrors++ < MIRRORS)
                e3_candidates_add(candidates,
                                  e3_group_of_mirror((vec3){cos(angle), sin(angle), 0}, center));
        } else if (rows[0].x < 0.99 && turns++ < 2) {
            e3_candidates_add(candidates, e3_group_of_rotation((vec3){0, 0, 1}, center, 2));
        }
    }
    found.problem = &problem;
    return search->publish(search, &found);
}

/* The centre of the turn that takes one keypoint and its gradient to the other. */
static vec3 center_of(const keypoint *a, const keypoint *b) {
    vec3 half = vec3_scale(vec3_sub(b->place, a->place), 0.5);
    double cotangent = vec3_cross(a->way, b->way).z / (1 - vec3_dot(a->way, b->way));
    return vec3_step(vec3_add(a->place, half), cotangent, (vec3){-half.y, half.x, 0});
}

static e3sym_status add_centers(const matching *m, e3_candidates *candidates, e3_task *task) {
    const e3_cells *cells = m->picture->cells;
    e3_grid votes = cells->grid;
    int width = votes.extent[0], count = e3_grid_count(&votes);
    votes.channels = 1;
    votes.zero_outside = true;
    e3_grid smooth = votes;
    smooth.values = NULL;
    votes.values = E3_ZEROED(&task->scratch, float, count);
    if (!votes.values)
        return e3_out_of_memory(task->error);
    for (const match *at = m->matches[0]; at < m->matches[0] + m->match_counts[0]; at++) {
        vec3 index =
            e3_move(&votes.to_index, center_of(&m->keys[at->pair.from], &m->keys[at->pair.to]));
        if (index.x > 1 && index.y > 1 && index.x < width - 2 && index.y < votes.extent[1] - 2)
            votes.values[(int)(index.y + 0.5) * width + (int)(index.x + 0.5)] +=
                (float)e3_square(e3_square(at->likeness));
    }
    E3_TRY(e3_grid_blur(&votes, cells->step, &smooth, &task->scratch, task));
    for (int peak = 0; peak < CENTERS; peak++) {
        int best = 0;
        for (int i = 1; i < count; i++)
            best = smooth.values[i] > smooth.values[best] ? i : best;
        if (!(smooth.values[best] > 0))
            break;
        vec3 index = e3_grid_index(&smooth, best);
        e3_candidates_add(candidates,
                          e3_group_of_rotation((vec3){0, 0, 1}, e3_grid_place(&smooth, best), 2));
        for (int y = e3_max_int((int)index.y - 3, 0); y <= index.y + 3 && y < votes.extent[1]; y++)
            for (int x = e3_max_int((int)index.x - 3, 0); x <= index.x + 3 && x < width; x++)
                smooth.values[y * width + x] = 0;
    }
    return E3SYM_OK;
}

e3sym_status e3_propose_keypoints(const e3_search *search, const e3_hog_pyramid *picture,
                                  e3_candidates *candidates) {
    e3_task *task = search->task;
    matching *m = E3_NEW(&task->scratch, matching, 1);
    if (!m)
        return e3_out_of_memory(task->error);
    m->picture = picture;
    m->count = m->match_counts[0] = m->match_counts[1] = 0;
    for (int scale = 0; scale < SCALES; scale++) {
        int count;
        E3_TRY(find_peaks(&picture->raster->levels[scale], m->keys + m->count,
                          MOST_KEYPOINTS >> scale, &count, task));
        describe(m, &picture->cells[scale], m->keys + m->count, count);
        match_scale(m, count, picture->cells[scale].step);
    }
    for (int hand = 0; hand < 2; hand++)
        qsort(m->matches[hand], (size_t)m->match_counts[hand], sizeof(match), by_likeness);
    E3_TRY(add_alignments(search, m, candidates));
    return search->task->options.method == E3SYM_METHOD_SPECTRAL ? E3SYM_OK
                                                                 : add_centers(m, candidates, task);
}
