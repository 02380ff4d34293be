#include "train/perturbed_top_k.h"

#include "propose/e3sym/top_k.h"

#include <string.h>

enum {
    POOL = 1 << 17 /* fresh normal numbers for each draw would cost more than the encoders do */
};

e3sym_status e3_perturbation_make(e3_perturbation *perturbation, int draws, double sigma,
                                  uint64_t seed, e3_task *task) {
    float *noise = E3_NEW(&task->scratch, float, POOL + E3_MAX_SAMPLE_COUNT);
    if (!noise)
        return e3_out_of_memory(task->error);
    e3_random random = {seed};
    for (int i = 0; i < POOL + E3_MAX_SAMPLE_COUNT; i++)
        noise[i] = (float)e3_random_normal(&random);
    *perturbation = (e3_perturbation){draws, (float)sigma, noise};
    return E3SYM_OK;
}

static const float *noise_of(const e3_perturbation *perturbation, const e3_choice *choice,
                             int draw) {
    return perturbation->noise + e3_hash(choice->seed + (uint64_t)draw) % POOL;
}

static bool pick(const e3_perturbation *perturbation, const e3_choice *choice, int draw,
                 e3_simd simd, vec3 *picked) {
    const e3_samples *samples = choice->samples;
    const float *noise = noise_of(perturbation, choice, draw);
    float perturbed[E3_MAX_SAMPLE_COUNT];
    for (int i = 0; i < e3_padded(samples->count); i++)
        perturbed[i] = choice->distances[i] + perturbation->sigma * noise[i];
    int best = E3_KERNEL(simd, e3_best_match)(perturbed, samples,
                                              e3_sample(samples, choice->seeker), E3_MATCH_APART);
    if (best >= 0)
        *picked = vec3_widen(e3_sample(samples, best));
    return best >= 0;
}

bool e3_perturbed_match(const e3_perturbation *perturbation, const e3_choice *choice, e3_simd simd,
                        vec3 *match) {
    *match = (vec3){0};
    for (int draw = 0; draw < perturbation->draws; draw++) {
        vec3 picked;
        if (!pick(perturbation, choice, draw, simd, &picked))
            return false;
        *match = vec3_step(*match, 1.0 / perturbation->draws, picked);
    }
    return true;
}

void e3_perturbed_slopes(const e3_perturbation *perturbation, const e3_choice *choice, e3_simd simd,
                         vec3 match_slope, float *slopes) {
    int count = choice->samples->count;
    memset(slopes, 0, (size_t)e3_padded(count) * sizeof *slopes);
    vec3 picked;
    for (int draw = 0;
         draw < perturbation->draws && pick(perturbation, choice, draw, simd, &picked); draw++) {
        const float *noise = noise_of(perturbation, choice, draw);
        float worth =
            (float)vec3_dot(match_slope, picked) / perturbation->sigma / (float)perturbation->draws;
        for (int i = 0; i < count; i++)
            slopes[i] += choice->distances[i] < INFINITY ? worth * noise[i] : 0;
    }
}
