#include "propose/partial/mirrors.h"

#include "base/radix_sort.h"
#include "fit/partial/overlap.h"

#include <string.h>

enum {
    VOTED = 400,
    MOST_OFFSETS = 72,
    MOST_GUESSES = VOTED + E3_MAX_DIRECTIONS * MOST_OFFSETS,
    SCORE_BITS = 16
};

_Static_assert((int)E3_MAX_CANDIDATES <= (int)MOST_GUESSES, "every candidate may be a mirror");

static const double offset_step = 0.016;
/* A mirror may lie this far behind all that a camera saw. */
static const double hidden_depth = 0.03;

/* Each guess takes a step of ICP at each look. The best that differ by an angle or an offset go on.
 */
typedef struct {
    e3_look looks[3];
    int survivors;
    double angle, offset;
} heat;

static const heat heats[] = {
    {{{64, 0.03F, false}, {64, 0.025F, false}}, 100, 0.04, 0.012},
    {{{128, 0.025F, false}, {128, 0.02F, false}, {256, 0.015F, false}}, 32, 0.05, 0.015},
    {{{256, 0.015F, false}, {512, 0.01F, false}, {512, 0.01F, false}}, E3_FINALISTS, 0.06, 0.015},
    {{{256, 0.01F, true}, {512, 0.006F, true}}, E3_FINALISTS, 0.03, 0.008}};

typedef struct {
    const e3_scene *scene;
    int count;
    e3_guess guesses[MOST_GUESSES], spare[MOST_GUESSES];
    e3_keyed order[2 * MOST_GUESSES];
} funnel;

static e3_group group_of(const e3_guess *guess) {
    return e3_group_of_mirror(guess->normal, vec3_scale(guess->normal, guess->offset));
}

static e3_guess guess_of(const e3_group *mirror, float score) {
    return (e3_guess){mirror->frame.row[2], vec3_dot(mirror->frame.row[2], mirror->center), score};
}

static void sweep_main_directions(funnel *f) {
    const e3_probes *probes = f->scene->probes;
    const vec3 *directions = f->scene->directions;
    for (int k = 0; k < f->scene->direction_count; k++) {
        double low = INFINITY, high = -INFINITY, margin = f->scene->camera ? hidden_depth : 0;
        for (int i = 0; i < probes->count; i++) {
            double offset =
                vec3_dot(directions[k], vec3_widen(f->scene->points[probes->sample[i]]));
            low = e3_min(low, offset - margin);
            high = e3_max(high, offset + margin);
        }
        int steps = e3_min_int((int)((high - low) / offset_step) + 1, MOST_OFFSETS);
        for (int i = 0; i < steps; i++)
            f->guesses[f->count++] =
                (e3_guess){directions[k], low + (high - low) * (i + 0.5) / steps, 0};
    }
}

static void look_at(const e3_scene *scene, const heat *r, bool refine, e3_guess *guess) {
    e3_group mirror = group_of(guess);
    float score = 0;
    for (int i = 0; i < 3 && r->looks[i].probes; i++) {
        e3_isometry move = e3_isometry_about(mat3_mirror(mirror.frame.row[2]), mirror.center);
        score = refine ? e3_overlap_climb(scene, &mirror, &move, 1, r->looks[i])
                       : e3_overlap(scene, &move, r->looks[i], NULL);
    }
    *guess = guess_of(&mirror, score);
}

static bool is_alike(const e3_guess *a, const e3_guess *b, const heat *r) {
    double cosine = vec3_dot(a->normal, b->normal);
    return fabs(cosine) > 1 - r->angle * r->angle / 2 &&
           fabs(a->offset - (cosine > 0 ? b->offset : -b->offset)) < r->offset;
}

static void keep_survivors(funnel *f, const heat *r) {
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

e3sym_status e3_find_mirrors(const e3_scene *scene, const e3_candidates *given, bool refine,
                             e3_group finalists[E3_FINALISTS], int *count, e3_task *task) {
    e3_arena mark = task->scratch;
    funnel *f = E3_NEW(&task->scratch, funnel, 1);
    if (!f)
        return e3_out_of_memory(task->error);
    f->scene = scene;
    f->count = 0;
    for (int i = 0; given && i < given->count; i++)
        if (e3_group_is_mirror(&given->groups[i]))
            f->guesses[f->count++] = guess_of(&given->groups[i], 0);
    if (!given) {
        E3_TRY(e3_vote_for_mirrors(scene, VOTED, f->guesses, &f->count, task));
        sweep_main_directions(f);
    }
    for (const heat *r = heats; r < heats + sizeof heats / sizeof *heats; r++) {
        E3_TRY(e3_task_progress(task, "refine", 0.5));
#pragma omp parallel for num_threads(task->threads) schedule(static) if (task->threads > 1)
        for (int i = 0; i < f->count; i++)
            look_at(scene, r, refine, &f->guesses[i]);
        keep_survivors(f, r);
    }
    for (*count = 0; *count < f->count; ++*count)
        finalists[*count] = group_of(&f->guesses[*count]);
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}
