/* The recipe that makes the encoders learn: a point of one damaged copy of a shape must find its
 * own place in another, reflected copy, by its feature alone. */
#include "propose/e3sym/top_k.h"
#include "train/backward.h"
#include "train/damage.h"
#include "train/recipes.h"

static double nearness_of(const e3_samples *candidates, int index, vec3f place) {
    double distance = vec3_distance(vec3_widen(e3_sample(candidates, index)), vec3_widen(place));
    return e3_square(e3_max(1 - e3_square(distance / E3_PLACE_RADIUS), 0));
}

float e3_contrast_reference(float *distances, const e3_samples *candidates, vec3f place) {
    int count = e3_padded(candidates->count);
    double least = INFINITY, least_near = INFINITY, nearest = 0;
    for (int i = 0; i < count; i++) {
        double nearness = isfinite(distances[i]) ? nearness_of(candidates, i, place) : 0;
        least = e3_min(least, distances[i]);
        least_near = nearness > 0 ? e3_min(least_near, distances[i]) : least_near;
        nearest = e3_max(nearest, nearness);
    }
    if (nearest < E3_LEAST_NEARNESS)
        return -1;
    double sum = 0, near_sum = 0;
    for (int i = 0; i < count; i++) {
        sum += exp(least - distances[i]);
        near_sum += nearness_of(candidates, i, place) * exp(e3_min(least_near - distances[i], 0));
    }
    for (int i = 0; i < count; i++) {
        double near = nearness_of(candidates, i, place) * exp(e3_min(least_near - distances[i], 0));
        distances[i] = (float)(near / near_sum - exp(least - distances[i]) / sum);
    }
    return (float)e3_max(log(sum / near_sum) + least_near - least, 0);
}

enum {
    SEEKERS = 256 /* of the first copy's samples; all of the second's are candidates */
};

static const float least_slope = 1e-3F; /* smaller ones are not worth a backward pass */

static bool finds_place(float *distances, const e3_samples *candidates, vec3f place, e3_simd simd) {
    int best =
        E3_KERNEL(simd, e3_best_match)(distances, candidates, place, -1); /* none is too near */
    return best >= 0 && vec3_distance(vec3_widen(e3_sample(candidates, best)), vec3_widen(place)) <
                            E3_PLACE_RADIUS;
}

static e3sym_status add_encoder_loss(e3_embedding_job job, const e3_pair *pair, e3_loss *loss,
                                     e3_task *task) {
    e3_learner seekers, candidates;
    job.samples = &pair->copies[0];
    job.count = e3_min_int(pair->copies[0].count, SEEKERS);
    E3_TRY(e3_learner_embed(&seekers, &job, task));
    job.samples = &pair->copies[1];
    job.count = pair->copies[1].count;
    E3_TRY(e3_learner_embed(&candidates, &job, task));
    e3_feature_table table;
    E3_TRY(e3_feature_table_make(&table, &candidates.embedding, task));
    float *row = E3_NEW(&task->scratch, float, e3_padded(job.count));
    if (!row)
        return e3_out_of_memory(task->error);

    e3_backward_distances_fn *backward = E3_KERNEL(task->simd, e3_backward_distances);
    float share = 1 / (float)(seekers.embedding.count * E3_ENCODERS);
    for (int i = 0; i < seekers.embedding.count; i++) {
        if (!seekers.embedding.usable[i])
            continue;
        vec3f place = e3_pair_place(pair, i);
        e3_feature_distances(&table, seekers.embedding.values[i], task->simd, row);
        if (!job.for_training && finds_place(row, &pair->copies[1], place, task->simd))
            loss->found += share;
        float value = E3_KERNEL(task->simd, e3_contrast)(row, &pair->copies[1], place);
        if (value < 0)
            continue;
        loss->value += value * share;
        if (job.for_training)
            backward(&seekers, i, &candidates, row, least_slope, share);
    }
    if (job.for_training) {
        e3_backward(&seekers, &loss->gradient, task);
        e3_backward(&candidates, &loss->gradient, task);
    }
    return E3SYM_OK;
}

static e3sym_status match_copies(e3_example *example, bool learn, e3_loss *loss, e3_task *task) {
    e3_pair pair;
    E3_TRY(e3_damaged_pair(example->shape, &example->random, &pair, task));
    for (int encoder = 0; encoder < E3_ENCODERS; encoder++) {
        e3_arena mark = task->scratch;
        e3_embedding_job job = {example->model, encoder, .for_training = learn};
        E3_TRY(add_encoder_loss(job, &pair, loss, task));
        e3_arena_rewind(&task->scratch, mark);
    }
    return E3SYM_OK;
}

e3sym_status e3_matching_loss(e3_example *example, e3_loss *loss, e3_task *task) {
    return match_copies(example, true, loss, task);
}

e3sym_status e3_matching_validation(e3_example *example, e3_loss *loss, e3_task *task) {
    return match_copies(example, false, loss, task);
}
