/* Pairs of probes whose normals mirror each other vote for the plane between them (Mitra, Guibas
 * and Pauly, 2006), in a Hough transform: normals are binned on the faces of a cube, and offsets
 * along them. More planes are swept along the surface's main directions. Stages of ICP, each with
 * more probes and fewer planes, then narrow about a thousand to ten. */
#include "propose/pair_votes.h"

#include "base/parallel.h"
#include "base/radix_sort.h"
#include "base/select.h"
#include "fit/overlap.h"

#include <string.h>

/* The plane normal . x = offset. */
typedef struct {
    vec3 normal;
    double offset;
    float score;
} plane_guess;

/* ---- Votes ---- */

enum {
    VOTERS = 512,
    FACE_BINS = 14,
    OFFSET_BINS = 48, /* from -0.5 to 0.5 */
    BINS = 3 * FACE_BINS * FACE_BINS * OFFSET_BINS
};

/* Weighted sums of the votes. */
typedef struct {
    float normal[3], offset, weight;
} bin;

/* Few bins get a vote, so each gets its memory with its first. */
typedef struct {
    int count;
    uint16_t slots[BINS]; /* counted from 1 */
    bin *bins;
} accumulator;

int e3_mirror_pairs_reference(const e3_probes *probes, int probe, int first, int end,
                              int32_t *partners, float *weights) {
    int count = 0;
    for (int other = first; other < end; other++) {
        float squared = 1e-12F, own = 0, theirs = 0, cosine = 0;
        for (int k = 0; k < 3; k++) {
            float chord = probes->point[k][other] - probes->point[k][probe];
            squared += chord * chord;
            own += chord * probes->normal[k][probe];
            theirs += chord * probes->normal[k][other];
            cosine += probes->normal[k][probe] * probes->normal[k][other];
        }
        float agreement = fabsf(cosine - 2 * own * theirs / squared) +
                          E3_PAIR_ROUGH_ALLOWANCE * (probes->rough[probe] + probes->rough[other]);
        float sliding = e3_maxf(probes->plain[probe], probes->plain[other]) *
                        e3_ramp(own * own / squared, E3_SLIDING_TURN, 0);
        partners[count] = other;
        weights[count] = e3_ramp(agreement, E3_PAIR_DIFFER, E3_PAIR_AGREE) *
                         e3_ramp(sqrtf(squared), E3_SHORT_PAIR, E3_LONG_PAIR) *
                         (1 - E3_PAIR_SLIDING_LOSS * sliding);
        count += weights[count] > E3_LEAST_VOTE;
    }
    return count;
}

/* The votes of one probe with its partners. */
typedef struct {
    const e3_probes *probes;
    const int32_t *partners;
    const float *weights;
    accumulator *box;
} voter;

/* Which bin a vote goes to cannot be predicted, so no branch asks. */
static void cast_votes(const void *context, int probe, int count) {
    const voter *v = context;
    const float(*points)[E3_PARTIAL_PROBES] = v->probes->point;
    float chords[3][VOTERS], offsets[VOTERS], weights[VOTERS];
    int32_t numbers[VOTERS];
    const float own[3] = {points[0][probe], points[1][probe], points[2][probe]};
    for (int i = 0; i < count; i++)
        for (int k = 0; k < 3; k++)
            chords[k][i] = points[k][v->partners[i]] - own[k];
    for (int i = 0; i < count; i++) {
        float x = chords[0][i], y = chords[1][i], z = chords[2][i], squared = x * x + y * y + z * z;
        int by_y = fabsf(y) > fabsf(x), by_z = fabsf(z) > e3_maxf(fabsf(x), fabsf(y));
        float main = by_z   ? z
                     : by_y ? y
                            : x,
              next = by_z   ? x
                     : by_y ? z
                            : y,
              last = by_z   ? y
                     : by_y ? x
                            : z;
        float scale = copysignf(1 / sqrtf(squared), main), slope = (FACE_BINS - 1) / 2.0F / main;
        float offset = (x * own[0] + y * own[1] + z * own[2] + squared / 2) * scale;
        int row = (int)(next * slope + FACE_BINS / 2.0F),
            column = (int)(last * slope + FACE_BINS / 2.0F);
        int number =
            ((e3_max_int(by_y, 2 * by_z) * FACE_BINS + row) * FACE_BINS + column) * OFFSET_BINS +
            (int)((offset + 0.5F) * OFFSET_BINS);
        int inside = fabsf(offset) < 0.499F;
        float weight = weights[i] = v->weights[i] * (float)inside;
        numbers[i] = number * inside;
        offsets[i] = weight * offset;
        chords[0][i] = weight * scale * x, chords[1][i] = weight * scale * y,
        chords[2][i] = weight * scale * z;
    }
    accumulator *box = v->box;
    int used = box->count;
    for (int i = 0; i < count; i++) {
        int slot = box->slots[numbers[i]];
        box->bins[used] = (bin){0};
        used += !slot;
        numbers[i] = box->slots[numbers[i]] = (uint16_t)(slot | (used & -!slot));
    }
    box->count = used;
    for (int i = 0; i < count; i++) {
        bin *sums = &box->bins[numbers[i] - 1];
        for (int k = 0; k < 3; k++)
            sums->normal[k] += chords[k][i];
        sums->offset += offsets[i];
        sums->weight += weights[i];
    }
}
E3_WIDEN(cast_votes)

static int count_votes(const accumulator *box, float *weights, int most, plane_guess *guesses) {
    for (int i = 0; i < box->count; i++)
        weights[i] = box->bins[i].weight;
    float least =
        box->count > most ? e3_quantile(weights, box->count, 1 - (double)most / box->count) : 0;
    int count = 0;
    for (const bin *b = box->bins; b < box->bins + box->count && count < most; b++)
        if (b->weight >= least && b->weight > 0)
            guesses[count++] =
                (plane_guess){vec3_unit((vec3){b->normal[0], b->normal[1], b->normal[2]}),
                              b->offset / b->weight, 0};
    return count;
}

static e3sym_status vote_for_mirrors(const e3_partial *partial, int most, plane_guess *guesses,
                                     int *count, e3_task *task) {
    e3_arena mark = task->scratch;
    accumulator *box = E3_ZEROED(&task->scratch, accumulator, 1);
    float *weights = E3_NEW(&task->scratch, float, BINS);
    bin *bins = E3_NEW(&task->scratch, bin, BINS + 1);
    if (!box || !weights || !bins)
        return e3_out_of_memory(task->error);
    box->bins = bins;
    int voters = e3_min_int(partial->probes->count, VOTERS);
    e3_mirror_pairs_fn *find_pairs = E3_KERNEL(partial->simd, e3_mirror_pairs);
    for (int probe = 0; probe < voters; probe++) {
        int32_t partners[VOTERS + 16];
        int pairs = find_pairs(partial->probes, probe, probe / 16 * 16, voters, partners, weights);
        E3_WIDEST(partial->simd, cast_votes)
        (&(voter){partial->probes, partners, weights, box}, probe, pairs);
    }
    *count = count_votes(box, weights, most, guesses);
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}

/* ---- Narrowing them ---- */

enum {
    VOTED = 400,
    MOST_OFFSETS = 72,
    MOST_GUESSES = VOTED + E3_MAX_DIRECTIONS * MOST_OFFSETS,
    SCORE_BITS = 16
};

_Static_assert((int)E3_MAX_CANDIDATES <= (int)MOST_GUESSES, "every candidate may be a mirror");

static const double offset_step = 0.016;
/* The two sides of a bone or a carved figure differ by up to about this much. */
static const float uneven_width = 0.015F;
/* A mirror may lie this far behind all that a camera saw. */
static const double hidden_depth = 0.03;

/* Each guess takes a step of ICP at each look. The best that differ by an angle or an offset go on.
 */
typedef struct {
    e3_look looks[3];
    int survivors;
    double angle, offset;
} stage;

static const stage stages[] = {
    {{{64, 0.03F, false}, {64, 0.025F, false}}, 100, 0.04, 0.012},
    {{{128, 0.025F, false}, {128, 0.02F, false}, {256, 0.015F, false}}, 32, 0.05, 0.015},
    {{{256, 0.015F, false}, {512, 0.01F, false}, {512, 0.01F, false}}, E3_FINALISTS, 0.06, 0.015},
    {{{256, 0.01F, true}, {512, 0.006F, true}}, E3_FINALISTS, 0.03, 0.008}};

typedef struct {
    const e3_partial *partial;
    int count;
    plane_guess guesses[MOST_GUESSES], spare[MOST_GUESSES];
    e3_keyed order[2 * MOST_GUESSES];
} funnel;

static e3_group group_of(const plane_guess *guess) {
    return e3_group_of_mirror(guess->normal, vec3_scale(guess->normal, guess->offset));
}

static plane_guess guess_of(const e3_group *mirror, float score) {
    return (plane_guess){mirror->frame.row[2], vec3_dot(mirror->frame.row[2], mirror->center),
                         score};
}

static void sweep_main_directions(funnel *f) {
    const e3_probes *probes = f->partial->probes;
    const vec3 *directions = f->partial->directions;
    for (int k = 0; k < f->partial->direction_count; k++) {
        double low = INFINITY, high = -INFINITY, margin = f->partial->camera ? hidden_depth : 0;
        for (int i = 0; i < probes->count; i++) {
            double offset =
                vec3_dot(directions[k], vec3_widen(f->partial->surface->points[probes->sample[i]]));
            low = e3_min(low, offset - margin);
            high = e3_max(high, offset + margin);
        }
        int steps = e3_min_int((int)((high - low) / offset_step) + 1, MOST_OFFSETS);
        for (int i = 0; i < steps; i++)
            f->guesses[f->count++] =
                (plane_guess){directions[k], low + (high - low) * (i + 0.5) / steps, 0};
    }
}

/* Normals may be too rough to vote, so these planes face every way. Even with half of one side
 * gone, the centroid lies within about 0.15 of the mirror. */
static void sweep_all_directions(funnel *f) {
    enum {
        OFFSETS = 7,
        DIRECTIONS = MOST_GUESSES / OFFSETS
    };
    static const double step = 0.045;
    for (int k = 0; k < DIRECTIONS; k++) {
        vec3 normal = e3_spiral_direction(k, DIRECTIONS);
        double middle = vec3_dot(normal, f->partial->surface->centroid);
        for (int i = -OFFSETS / 2; i <= OFFSETS / 2; i++)
            f->guesses[f->count++] = (plane_guess){normal, middle + i * step, 0};
    }
}

typedef struct {
    funnel *funnel;
    const stage *stage;
    bool refine, uneven;
} stage_job;

static void look_at(const stage_job *job, plane_guess *guess) {
    const e3_partial *partial = job->funnel->partial;
    const stage *r = job->stage;
    e3_group mirror = group_of(guess);
    float score = 0;
    for (int i = 0; i < 3 && r->looks[i].probes; i++) {
        e3_isometry move = e3_isometry_about(mat3_mirror(mirror.frame.row[2]), mirror.center);
        e3_look look = r->looks[i];
        if (job->uneven)
            look = (e3_look){look.probes + 64, look.width + uneven_width, look.exact};
        score = job->refine ? e3_overlap_climb(partial, &mirror, &move, 1, look)
                            : e3_overlap(partial, &move, look, NULL);
    }
    *guess = guess_of(&mirror, score);
}

static void look_at_block(const void *context, int first, int count) {
    const stage_job *job = context;
    for (int i = first; i < first + count; i++)
        look_at(job, &job->funnel->guesses[i]);
}

static bool is_alike(const plane_guess *a, const plane_guess *b, const stage *r) {
    double cosine = vec3_dot(a->normal, b->normal);
    return fabs(cosine) > 1 - r->angle * r->angle / 2 &&
           fabs(a->offset - (cosine > 0 ? b->offset : -b->offset)) < r->offset;
}

static void keep_survivors(funnel *f, const stage *r) {
    for (int i = 0; i < f->count; i++)
        f->order[i] = (e3_keyed){(uint32_t)(e3_ramp(f->guesses[i].score, 1, -2) * 0xffff), i};
    const e3_keyed *order = e3_radix_sort(f->order, f->order + f->count, f->count, SCORE_BITS, 1);
    int kept = 0;
    for (int i = 0; i < f->count && kept < r->survivors; i++) {
        int known = 0;
        f->spare[kept] = f->guesses[order[i].index];
        while (known < kept && !is_alike(&f->spare[known], &f->spare[kept], r))
            known++;
        kept += known == kept;
    }
    memcpy(f->guesses, f->spare, sizeof *f->guesses * (size_t)kept);
    f->count = kept;
}

e3sym_status e3_find_mirrors(const e3_partial *partial, const e3_candidates *given, bool refine,
                             bool uneven, e3_group finalists[E3_FINALISTS], int *count,
                             e3_task *task) {
    e3_arena mark = task->scratch;
    funnel *f = E3_NEW(&task->scratch, funnel, 1);
    if (!f)
        return e3_out_of_memory(task->error);
    f->partial = partial;
    f->count = 0;
    for (int i = 0; given && i < given->count; i++)
        if (e3_group_is_mirror(&given->groups[i]))
            f->guesses[f->count++] = guess_of(&given->groups[i], 0);
    if (!given && uneven) {
        sweep_all_directions(f);
    } else if (!given) {
        E3_TRY(vote_for_mirrors(partial, VOTED, f->guesses, &f->count, task));
        sweep_main_directions(f);
    }
    for (const stage *r = stages; r < stages + sizeof stages / sizeof *stages; r++) {
        E3_TRY(e3_task_progress(task, "refine", 0.5));
        e3_parallel(look_at_block, &(stage_job){f, r, refine, uneven}, f->count, f->count / 8 + 1,
                    task->threads);
        keep_survivors(f, r);
    }
    for (*count = 0; *count < f->count; ++*count)
        finalists[*count] = group_of(&f->guesses[*count]);
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}
