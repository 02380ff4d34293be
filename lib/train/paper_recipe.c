/* The paper's training: detect planes, and make each one's symmetry distance small.
 *
 * The gradient passes through top-k by perturbation (Cordonnier and others, 2021), for the k = 1
 * that E3Sym uses. The match is the mean of the best candidates under Gaussian noise z of deviation
 * sigma, and the derivative of its expectation by a candidate's distance is E[match z] / sigma. */
#include "propose/e3sym/symgroup.h"
#include "propose/e3sym/top_k.h"
#include "train/backward.h"
#include "train/damage.h"
#include "train/recipes.h"
#include <string.h>

/* ---- Differentiable top-k ---- */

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

/* ---- The loss on a plane ---- */

static const float anywhere = 1e3F;

/* A reflection is its own inverse and keeps distances, so the two sums of equation 11 are equal. */
double e3_chamfer_loss(const e3_samples *samples, const e3_kdtree *tree, e3_plane plane,
                       e3_plane *slope) {
    double loss = 0, share = 2.0 / tree->count, squared = vec3_dot(plane.normal, plane.normal);
    *slope = (e3_plane){0};
    for (int i = 0; i < tree->count; i++) {
        vec3 point = vec3_widen(e3_sample(samples, i));
        double height = e3_plane_height(plane, point) / squared;
        vec3 image = vec3_step(point, -2 * height, plane.normal);
        e3_neighbour nearest;
        vec3f query = vec3_narrow(image);
        e3_kdtree_nearest(tree, &query, 1, anywhere, &nearest);
        vec3 miss = vec3_sub(image, vec3_widen(e3_sample(samples, nearest.index)));
        loss += share * vec3_length(miss);

        vec3 pull = vec3_scale(vec3_unit(miss), -2 * share);
        double along = vec3_dot(pull, plane.normal) / squared;
        slope->normal = vec3_step(vec3_step(slope->normal, height, pull), along, image);
        slope->offset += along;
    }
    return loss;
}

vec3 e3_plane_between_slope(vec3 a, vec3 b, e3_plane slope) {
    vec3 normal = e3_plane_between(a, b).normal;
    vec3 by_normal = vec3_step(slope.normal, -slope.offset / 2, vec3_add(a, b));
    vec3 by_turning = vec3_scale(vec3_across(by_normal, normal), -1 / vec3_distance(a, b));
    return vec3_step(by_turning, -slope.offset / 2, normal);
}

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
    e3_votes votes;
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
    E3_TRY(e3_votes_new(&pass->votes, E3_ENCODERS * count, task));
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
            pass->voters[pass->votes.count] = who;
            e3_votes_add(&pass->votes, e3_plane_between(point_of(pass, who), who.match));
        }
    }
    return E3SYM_OK;
}

/* Equation 10: a cluster's plane is one of the votes, which alone takes the plane's slope. */
static void backward_from_vote(const forward_pass *pass, voter who, e3_plane slope, e3_simd simd) {
    const e3_learner *learner = &pass->learners[who.encoder];
    e3_choice choice = choice_of(pass, who, simd);
    vec3 match_slope = e3_plane_between_slope(point_of(pass, who), who.match, slope);
    e3_perturbed_slopes(pass->perturbation, &choice, simd, match_slope, pass->slopes);
    E3_KERNEL(simd, e3_backward_distances)(learner, who.seeker, learner, pass->slopes, 0, 1);
}

static e3sym_status score_clusters(const forward_pass *pass, const e3_clusters *clusters,
                                   e3_loss *loss, e3_task *task) {
    e3_kdtree tree;
    E3_TRY(e3_samples_tree(&pass->samples, &tree, task));
    for (int i = 0; i < clusters->count; i++) {
        int vote = clusters->items[i].vote;
        e3_plane slope;
        loss->value +=
            e3_chamfer_loss(&pass->samples, &tree, e3_vote_at(&pass->votes, vote), &slope);
        backward_from_vote(pass, pass->voters[vote], slope, task->simd);
    }
    return E3SYM_OK;
}

e3sym_status e3_paper_loss(e3_example *example, e3_loss *loss, e3_task *task) {
    forward_pass pass = {example->perturbation, .seed = e3_random_bits(&example->random)};
    E3_TRY(e3_whole_copy(example->shape, &example->random, &pass.samples, task));
    E3_TRY(cast_votes(&pass, example->model, task));
    e3_vote_graph graph;
    e3_clusters clusters;
    E3_TRY(e3_cluster_votes(&pass.votes, &graph, &clusters, task));
    E3_TRY(score_clusters(&pass, &clusters, loss, task));
    for (int encoder = 0; encoder < E3_ENCODERS; encoder++)
        e3_backward(&pass.learners[encoder], &loss->gradient, task);
    return E3SYM_OK;
}
