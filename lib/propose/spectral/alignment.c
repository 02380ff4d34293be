/* From eigenvectors to self-alignments.
 *
 * Symmetries of equal strength have equal eigenvalues, and any mixture of their eigenvectors is an
 * eigenvector too. But the projection on an eigenspace does not depend on the mixture: it takes one
 * assignment to just the alignments that hold it. So each alignment starts from a seed assignment,
 * and its projection is made discrete by taking, in turn, the strongest assignment that agrees with
 * those already taken. That also parts alignments which share the seed. */
#include "base/procrustes.h"
#include "propose/spectral/affinity.h"

#include <string.h>

enum {
    MOST_SEEDS = 2 * E3_MAX_ALIGNMENTS,
    FITS = 3
};

/* An assignment must have at least this mean affinity with those already taken. */
static const float least_agreement = 0.5F;
/* What is left of a taken assignment's strength, and of the merit of a step along a known
 * alignment. */
static const float spent = 0.01F, trodden = 0.4F;
/* In sigmas: how far a pair may miss and stay in the fit, and how far the pairs of a true alignment
 * miss. */
static const double outlier = 3, true_rms = 2;

typedef struct {
    const e3_alignment_problem *problem;
    e3_affinity affinity;
    e3_eigenvectors eigen;
    float *strength;  /* each assignment's own projection, lowered when an alignment takes it */
    float *projected; /* from 1 to 2, with the seed's projection */
    float *agreement; /* summed over those taken */
    int32_t *open, *taken;
    uint64_t *owners; /* a bit for each alignment that holds the assignment */
    uint64_t shared;  /* the alignments that hold all those taken */
} separation;

/* Weighted by the eigenvalues, it is the affinity with all but its leading part removed. */
static float project(const e3_eigenvectors *eigen, int a, int b) {
    float sum = 0;
    for (int k = 0; k < eigen->count; k++)
        sum += (float)eigen->values[k] * eigen->rows[a].of[k] * eigen->rows[b].of[k];
    return sum;
}

static int strongest(const float *strength, int count) {
    int best = -1;
    for (int i = 0; i < count; i++)
        if (strength[i] > 0 && (best < 0 || strength[i] > strength[best]))
            best = i;
    return best;
}

/* Takes one assignment, closes those that it rules out, and returns the best that is still open. */
static int take(separation *s, int chosen, int taken, int *open_count) {
    const e3_assignment *all = s->problem->assignments;
    for (int e = s->affinity.starts[chosen]; e < s->affinity.starts[chosen + 1]; e++)
        s->agreement[s->affinity.entries[e].column] += s->affinity.entries[e].value;
    s->shared &= s->owners[chosen];
    int kept = 0, best = -1;
    float best_merit = 0;
    for (int i = 0; i < *open_count; i++) {
        int a = s->open[i];
        float mean = s->agreement[a] / (float)taken, fourth = mean * mean * mean * mean;
        if (mean < least_agreement || all[a].from == all[chosen].from ||
            all[a].to == all[chosen].to)
            continue;
        s->open[kept++] = a;
        float merit = fourth * fourth * s->projected[a] * (s->shared & s->owners[a] ? trodden : 1);
        if (best < 0 || merit > best_merit) {
            best = a;
            best_merit = merit;
        }
    }
    *open_count = kept;
    return best;
}

static int discretize(separation *s, int seed) {
    int open_count = 0, count = 0;
    float own = project(&s->eigen, seed, seed);
    s->shared = UINT64_MAX;
    memset(s->agreement, 0, (size_t)s->affinity.size * sizeof *s->agreement);
    for (int e = s->affinity.starts[seed]; e < s->affinity.starts[seed + 1]; e++) {
        int a = s->open[open_count++] = s->affinity.entries[e].column;
        s->projected[a] = 1 + (float)e3_clamp(project(&s->eigen, seed, a) / own, 0, 1);
    }
    for (int next = seed; next >= 0; next = take(s, next, count, &open_count))
        s->taken[count++] = next;
    return count;
}

static const double *point_at(const e3_alignment_problem *problem, ptrdiff_t index) {
    return problem->points + index * problem->dimensions;
}

static double squared_miss(const e3_alignment_problem *problem, const e3_motion *motion,
                           e3_assignment pair) {
    double moved[E3SYM_MAX_DIMENSIONS];
    e3_motion_apply(motion, point_at(problem, pair.from), moved);
    return e3_squared_distance(moved, point_at(problem, pair.to), problem->dimensions);
}

/* Later fits give little weight to the pairs that the one before left far apart. */
static void fit(const e3_alignment_problem *problem, e3_self_alignment *a) {
    double limit = e3_square(outlier * problem->sigma), sum = 0;
    e3_motion_identity(&a->motion, problem->dimensions);
    for (int round = 0; round < FITS; round++) {
        e3_procrustes sums = {.dimensions = problem->dimensions};
        for (int i = 0; i < a->pair_count; i++) {
            double miss = round ? squared_miss(problem, &a->motion, a->pairs[i]) : 0;
            e3_procrustes_add(&sums, point_at(problem, a->pairs[i].from),
                              point_at(problem, a->pairs[i].to),
                              1 / e3_square(1 + 4 * miss / limit));
        }
        e3_procrustes_solve(&sums, e3_min(problem->sigma, 0.003), &a->motion);
    }
    for (int i = 0; i < a->pair_count; i++)
        sum += e3_min(limit, squared_miss(problem, &a->motion, a->pairs[i]));
    a->rms = sqrt(sum / a->pair_count);
    a->is_false = a->rms > true_rms * problem->sigma;
}

static bool is_repeat(const e3_alignment_problem *problem, const e3_alignments *found,
                      const e3_self_alignment *next) {
    double limit = e3_square(next->rms + problem->sigma / 2) * next->pair_count;
    for (int k = 0; k < found->count; k++) {
        double sum = 0;
        for (int i = 0; i < next->pair_count && sum <= limit; i++)
            sum += squared_miss(problem, &found->alignments[k].motion, next->pairs[i]);
        if (sum <= limit)
            return true;
    }
    return false;
}

/* Its eigenvalue is the Rayleigh quotient of its binary vector. */
static e3sym_status align_from(separation *s, int seed, e3_alignments *found, e3_task *task) {
    e3_self_alignment next = {.pair_count = discretize(s, seed)};
    next.pairs = E3_NEW(&task->scratch, e3_assignment, next.pair_count);
    if (!next.pairs)
        return e3_out_of_memory(task->error);
    for (int i = 0; i < next.pair_count; i++) {
        next.pairs[i] = s->problem->assignments[s->taken[i]];
        next.eigenvalue += (double)s->agreement[s->taken[i]] / next.pair_count;
        s->strength[s->taken[i]] *= spent;
    }
    if (next.pair_count < 2)
        return E3SYM_OK;
    fit(s->problem, &next);
    if (is_repeat(s->problem, found, &next))
        return E3SYM_OK;
    for (int i = 0; i < next.pair_count; i++)
        s->owners[s->taken[i]] |= (uint64_t)1 << found->count;
    int place = found->count++;
    for (; place > 0 && found->alignments[place - 1].eigenvalue < next.eigenvalue; place--)
        found->alignments[place] = found->alignments[place - 1];
    found->alignments[place] = next;
    return E3SYM_OK;
}

/* A spectrum with fewer values than were asked for ends in a gap down to zero. */
static void keep_spectrum(const e3_eigenvectors *eigen, e3_alignments *found) {
    double widest = 0;
    found->eigenvalue_count = eigen->count;
    for (int k = 0; k < eigen->count; k++) {
        found->eigenvalues[k] = eigen->values[k];
        double gap = eigen->values[k] - (k + 1 < eigen->count ? eigen->values[k + 1] : 0);
        if (gap > widest && k + 1 < E3_MAX_EIGENVALUES) {
            widest = gap;
            found->eigengap = k + 1;
        }
    }
}

e3sym_status e3_self_align(const e3_alignment_problem *problem, e3_alignments *found,
                           e3_task *task) {
    int count = problem->count;
    e3_arena *scratch = &task->scratch;
    *found = (e3_alignments){.alignments = E3_NEW(scratch, e3_self_alignment, E3_MAX_ALIGNMENTS)};
    separation s = {.problem = problem,
                    .strength = E3_NEW(scratch, float, count),
                    .projected = E3_NEW(scratch, float, count),
                    .agreement = E3_NEW(scratch, float, count),
                    .open = E3_NEW(scratch, int32_t, count),
                    .taken = E3_NEW(scratch, int32_t, count),
                    .owners = E3_ZEROED(scratch, uint64_t, count)};
    if (!found->alignments || !s.strength || !s.projected || !s.agreement || !s.open || !s.taken ||
        !s.owners)
        return e3_out_of_memory(task->error);
    E3_TRY(e3_affinity_build(problem, &s.affinity, task));
    E3_TRY(e3_leading_eigenvectors(&s.affinity, &s.eigen, task));
    keep_spectrum(&s.eigen, found);
    for (int a = 0; a < count; a++)
        s.strength[a] = project(&s.eigen, a, a);
    for (int tries = 0; tries < e3_min_int(MOST_SEEDS, count) && found->count < E3_MAX_ALIGNMENTS;
         tries++) {
        int seed = strongest(s.strength, count);
        if (seed < 0)
            break;
        E3_TRY(align_from(&s, seed, found, task));
    }
    return E3SYM_OK;
}
