#include "propose/e3sym/election.h"

#include "propose/e3sym/box.h"
#include "propose/e3sym/top_k.h"

e3sym_status e3_samples_of_surface(e3_samples *samples, const e3_surface *surface, int wanted,
                                   e3_task *task) {
    int count;
    int32_t *chosen = E3_NEW(&task->scratch, int32_t, wanted);
    vec3f *points = E3_NEW(&task->scratch, vec3f, wanted);
    if (!chosen || !points)
        return e3_out_of_memory(task->error);
    E3_TRY(e3_surface_spread(surface, wanted, chosen, &count, task));
    for (int i = 0; i < count; i++)
        points[i] = surface->surfels[chosen[i]].point;
    E3_TRY(e3_samples_pick(samples, points, count, count, e3_box_unit(e3_box_of(points, count)),
                           task));
    for (int i = 0; i < count; i++)
        samples->source[i] = chosen[samples->source[i]];
    return E3SYM_OK;
}

e3sym_status e3_election_hold(e3_election *election, const e3_surface *surface,
                              const e3sym_model *model, int sample_count, int k, e3_task *task) {
    const e3_samples *samples = &election->samples;
    election->k = k;
    E3_TRY(e3_samples_of_surface(&election->samples, surface, sample_count, task));
    for (int encoder = 0; encoder < E3_ENCODERS; encoder++) {
        int32_t *matches = E3_NEW(&task->scratch, int32_t, (size_t)samples->count * (size_t)k);
        if (!matches)
            return e3_out_of_memory(task->error);
        election->matches[encoder] = matches;
        e3_embedding_job job = {model ? model : e3sym_model_default(), encoder, samples,
                                .count = samples->count};
        E3_TRY(e3_embed(&job, &election->embeddings[encoder], task));
        E3_TRY(e3_top_k(samples, &election->embeddings[encoder], k, matches, task));
    }
    return E3SYM_OK;
}

e3sym_status e3_election_ballot(const e3_election *election, double reach, e3_ballot *ballot,
                                e3_task *task) {
    const e3_samples *samples = &election->samples;
    int each = samples->count * election->k;
    E3_TRY(e3_ballot_open(ballot, E3_ENCODERS * each + samples->count, task));
    for (int encoder = 0; encoder < E3_ENCODERS; encoder++)
        for (int i = 0; i < each; i++) {
            int match = election->matches[encoder][i];
            if (match < 0)
                continue;
            e3_plane plane = e3_plane_between(vec3_widen(e3_sample(samples, i / election->k)),
                                              vec3_widen(e3_sample(samples, match)));
            if (fabs(plane.offset) < reach)
                e3_ballot_cast(ballot, plane);
        }
    return E3SYM_OK;
}
