/* A Hough transform: normals are binned on the faces of a cube, and offsets along them. */
#include "base/select.h"
#include "fit/partial/overlap.h"
#include "propose/partial/guesses.h"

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
} ballot_box;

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

static void cast_vote(ballot_box *box, const e3_probes *probes, int a, int b, float weight) {
    float chord[5], squared = 0, offset = 0;
    for (int k = 0; k < 3; k++) {
        chord[k] = probes->point[k][b] - probes->point[k][a];
        squared += chord[k] * chord[k];
        offset += chord[k] * (probes->point[k][b] + probes->point[k][a]) / 2;
    }
    chord[3] = chord[0];
    chord[4] = chord[1];
    int face = fabsf(chord[1]) > fabsf(chord[0]);
    face += (2 - face) * (fabsf(chord[2]) > fabsf(chord[face]));
    float scale = copysignf(1 / sqrtf(squared), chord[face]);
    offset *= scale;
    if (!(fabsf(offset) < 0.499F))
        return;
    float slope = (FACE_BINS - 1) / 2.0F / chord[face];
    int row = (int)(chord[face + 1] * slope + FACE_BINS / 2.0F);
    int column = (int)(chord[face + 2] * slope + FACE_BINS / 2.0F);
    uint16_t *slot = &box->slots[((face * FACE_BINS + row) * FACE_BINS + column) * OFFSET_BINS +
                                 (int)((offset + 0.5F) * OFFSET_BINS)];
    if (!*slot) {
        box->bins[box->count++] = (bin){0};
        *slot = (uint16_t)box->count;
    }
    bin *sums = &box->bins[*slot - 1];
    for (int k = 0; k < 3; k++)
        sums->normal[k] += weight * scale * chord[k];
    sums->offset += weight * offset;
    sums->weight += weight;
}

static int count_votes(const ballot_box *box, float *weights, int most, e3_guess *guesses) {
    for (int i = 0; i < box->count; i++)
        weights[i] = box->bins[i].weight;
    float least =
        box->count > most ? e3_quantile(weights, box->count, 1 - (double)most / box->count) : 0;
    int count = 0;
    for (const bin *b = box->bins; b < box->bins + box->count && count < most; b++)
        if (b->weight >= least)
            guesses[count++] =
                (e3_guess){vec3_unit((vec3){b->normal[0], b->normal[1], b->normal[2]}),
                           b->offset / b->weight, 0};
    return count;
}

e3sym_status e3_vote_for_mirrors(const e3_scene *scene, int most, e3_guess *guesses, int *count,
                                 e3_task *task) {
    e3_arena mark = task->scratch;
    ballot_box *box = E3_ZEROED(&task->scratch, ballot_box, 1);
    float *weights = E3_NEW(&task->scratch, float, BINS);
    bin *bins = E3_NEW(&task->scratch, bin, BINS);
    if (!box || !weights || !bins)
        return e3_out_of_memory(task->error);
    box->bins = bins;
    int voters = e3_min_int(scene->probes->count, VOTERS);
    e3_mirror_pairs_fn *find_pairs = E3_KERNEL(scene->simd, e3_mirror_pairs);
    for (int probe = 0; probe < voters; probe++) {
        int32_t partners[VOTERS + 16];
        int pairs = find_pairs(scene->probes, probe, probe / 16 * 16, voters, partners, weights);
        for (int i = 0; i < pairs; i++)
            cast_vote(box, scene->probes, probe, partners[i], weights[i]);
    }
    *count = count_votes(box, weights, most, guesses);
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}
