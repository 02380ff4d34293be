/* The paper's training: detect planes, and make each one's symmetry distance small. */
#include "propose/e3sym/clustering.h"
#include "propose/e3sym/top_k.h"
#include "train/backward.h"
#include "train/damage.h"
#include "train/lesson.h"
#include "train/symmetry_loss.h"

static const double shortest_pair = 1e-6; /* the mean of several matches may be the seeker itself */

typedef struct {
    int encoder, seeker;
    vec3 match;
} voter;

typedef struct {
    const e3_perturbation *perturbation;
    uint64_t seed;
    e3_samples samples;
    e3_learner learners[E3_ENCODERS];
    e3_feature_table tables[E3_ENCODERS];
    float *distances, *slopes; /* one row of each */
    voter *voters;             /* one for each vote */
    e3_ballot ballot;
} forward_pass;

static e3_choice choice_of(const forward_pass *pass, voter who, e3_simd simd) {
    e3_feature_distances(&pass->tables[who.encoder],
                         pass->learners[who.encoder].embedding.values[who.seeker], simd,
                         pass->distances);
    uint64_t seed = e3_hash(pass->seed + (uint64_t)(who.seeker * E3_ENCODERS + who.encoder));
    return (e3_choice){&pass->samples, who.seeker, pass->distances, seed};
}

static vec3 point_of(const forward_pass *pass, voter who) {
    return vec3_widen(e3_sample(&pass->samples, who.seeker));
}

static e3sym_status cast_votes(forward_pass *pass, const e3sym_model *model, e3_task *task) {
    int count = pass->samples.count;
    pass->distances = E3_NEW(&task->scratch, float, e3_padded(count));
    pass->slopes = E3_NEW(&task->scratch, float, e3_padded(count));
    pass->voters = E3_NEW(&task->scratch, voter, E3_ENCODERS * count);
    if (!pass->distances || !pass->slopes || !pass->voters)
        return e3_out_of_memory(task->error);
    E3_TRY(e3_ballot_open(&pass->ballot, E3_ENCODERS * count, task));
    for (int encoder = 0; encoder < E3_ENCODERS; encoder++) {
        e3_embedding_job job = {model, encoder, &pass->samples, .count = count,
                                .for_training = true};
        const e3_embedding *embedding = &pass->learners[encoder].embedding;
        E3_TRY(e3_learner_embed(&pass->learners[encoder], &job, task));
        E3_TRY(e3_feature_table_make(&pass->tables[encoder], embedding, task));
        for (voter who = {encoder, .seeker = 0}; who.seeker < count; who.seeker++) {
            e3_choice choice = choice_of(pass, who, task->simd);
            if (!embedding->usable[who.seeker] ||
                !e3_perturbed_match(pass->perturbation, &choice, task->simd, &who.match) ||
                vec3_distance(point_of(pass, who), who.match) < shortest_pair)
                continue;
            pass->voters[pass->ballot.count] = who;
            e3_ballot_cast(&pass->ballot, e3_plane_between(point_of(pass, who), who.match));
        }
    }
    return E3SYM_OK;
}

/* Equation 10: a cluster's plane is one of the votes, which alone takes the plane's slope. */
static void blame_voter(const forward_pass *pass, voter who, e3_plane slope, e3_simd simd) {
    const e3_learner *learner = &pass->learners[who.encoder];
    e3_choice choice = choice_of(pass, who, simd);
    vec3 match_slope = e3_plane_between_slope(point_of(pass, who), who.match, slope);
    e3_perturbed_slopes(pass->perturbation, &choice, simd, match_slope, pass->slopes);
    E3_KERNEL(simd, e3_backward_distances)(learner, who.seeker, learner, pass->slopes, 0, 1);
}

static e3sym_status score_clusters(const forward_pass *pass, const e3_clusters *clusters,
                                   e3_lesson *lesson, e3_task *task) {
    e3_kdtree tree;
    E3_TRY(e3_samples_tree(&pass->samples, &tree, task));
    for (int i = 0; i < clusters->count; i++) {
        int vote = clusters->items[i].vote;
        e3_plane slope;
        lesson->loss +=
            e3_chamfer_loss(&pass->samples, &tree, e3_ballot_vote(&pass->ballot, vote), &slope);
        blame_voter(pass, pass->voters[vote], slope, task->simd);
    }
    return E3SYM_OK;
}

e3sym_status e3_paper_lesson(e3_exercise *exercise, e3_lesson *lesson, e3_task *task) {
    forward_pass pass = {exercise->perturbation, .seed = e3_random_bits(&exercise->random)};
    E3_TRY(e3_whole_copy(exercise->specimen, &exercise->random, &pass.samples, task));
    E3_TRY(cast_votes(&pass, exercise->model, task));
    e3_vote_graph graph;
    e3_clusters clusters;
    E3_TRY(e3_cluster_votes(&pass.ballot, &graph, &clusters, task));
    E3_TRY(score_clusters(&pass, &clusters, lesson, task));
    for (int encoder = 0; encoder < E3_ENCODERS; encoder++)
        e3_backward(&pass.learners[encoder], &lesson->gradient, task);
    return E3SYM_OK;
}
