/* The recipe that makes the encoders learn: a point of one damaged copy of a shape must find its
 * own place in another, reflected copy, by its feature alone. */
#include "propose/e3sym/top_k.h"
#include "train/backward.h"
#include "train/contrast.h"
#include "train/damage.h"
#include "train/lesson.h"

enum {
    SEEKERS = 256 /* of the first copy's samples; all of the second's are candidates */
};

static const float least_slope = 1e-3F; /* smaller ones are not worth a backward pass */

static bool finds_place(const float *distances, const e3_samples *candidates, vec3f place,
                        e3_simd simd) {
    int best = E3_KERNEL(simd, e3_best_match)(distances, candidates, place, 0);
    return best >= 0 && vec3_distance(vec3_widen(e3_sample(candidates, best)), vec3_widen(place)) <
                            E3_PLACE_RADIUS;
}

static e3sym_status teach_encoder(e3_embedding_job job, const e3_pair *pair, e3_lesson *lesson,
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
            lesson->found += share;
        float loss = E3_KERNEL(task->simd, e3_contrast)(row, &pair->copies[1], place);
        if (loss < 0)
            continue;
        lesson->loss += loss * share;
        if (job.for_training)
            backward(&seekers, i, &candidates, row, least_slope, share);
    }
    if (job.for_training) {
        e3_backward(&seekers, &lesson->gradient, task);
        e3_backward(&candidates, &lesson->gradient, task);
    }
    return E3SYM_OK;
}

static e3sym_status match_copies(e3_exercise *exercise, bool learn, e3_lesson *lesson,
                                 e3_task *task) {
    e3_pair pair;
    E3_TRY(e3_damaged_pair(exercise->specimen, &exercise->random, &pair, task));
    for (int encoder = 0; encoder < E3_ENCODERS; encoder++) {
        e3_arena mark = task->scratch;
        e3_embedding_job job = {exercise->model, encoder, .for_training = learn};
        E3_TRY(teach_encoder(job, &pair, lesson, task));
        e3_arena_rewind(&task->scratch, mark);
    }
    return E3SYM_OK;
}

e3sym_status e3_matching_lesson(e3_exercise *exercise, e3_lesson *lesson, e3_task *task) {
    return match_copies(exercise, true, lesson, task);
}

e3sym_status e3_matching_exam(e3_exercise *exercise, e3_lesson *lesson, e3_task *task) {
    return match_copies(exercise, false, lesson, task);
}
