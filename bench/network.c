/* The network on one thread: its kernels, its ball query, and a training step beside a detection.
 */
#include "support/network.h"
#include "propose/e3sym/symgroup.h"
#include "propose/e3sym/votes.h"
#include "shape/cloud.h"
#include "support/detect.h"
#include "support/forms.h"
#include "support/require.h"
#include "support/timing.h"
#include "train/recipes.h"

enum {
    QUERIES = 512
};

typedef struct {
    e3_task task;
    e3sym_cloud *cloud;
    e3_samples samples;
    e3_kdtree tree;
    float radius;
    e3_loss_fn *loss;
    e3_perturbation perturbation;
} fixture;

static void cluster_votes(void *context) {
    const fixture *self = context;
    e3_task task = {.options = self->task.options, .threads = 1, .simd = self->task.simd};
    e3_matching matching;
    e3_votes votes;
    e3_vote_graph graph;
    e3_clusters clusters;
    REQUIRE(!e3_match_samples(&matching, self->cloud->surface, NULL, task.options.sample_count, 1,
                              &task) &&
            !e3_cast_votes(&matching, INFINITY, &votes, &task) &&
            !e3_cluster_votes(&votes, &graph, &clusters, &task));
    e3_task_end(&task, E3SYM_OK);
}

static void time_kernels(fixture *self) {
    static const char *const names[] = {"reference", "AVX2 or NEON", "AVX-512"};
    print_heading("E3Sym on 512 points: both encoders, matching and SymGroup");
    double plain = 0;
    for (e3_simd level = E3_SIMD_REFERENCE; level <= E3_SIMD_WIDE && level <= e3_simd_best();
         level++) {
        self->task.simd = level;
        double seconds = seconds_for(cluster_votes, self);
        plain = level == E3_SIMD_REFERENCE ? seconds : plain;
        print_timing(names[level], seconds, plain);
    }
}

static void query_balls(void *context) {
    static e3_neighbour found[E3_MAX_SAMPLE_COUNT + E3_LEAF_SIZE];
    const fixture *self = context;
    e3_ball ball;
    for (int i = 0; i < QUERIES; i++)
        if (self->tree.count)
            e3_ball_search(&self->samples, &self->tree, e3_sample(&self->samples, i), self->radius,
                           found, &ball);
        else
            E3_KERNEL(self->task.simd, e3_ball_scan)
    (&self->samples, e3_sample(&self->samples, i), self->radius, &ball);
}

static void time_ball_query(fixture *self, int count, float radius) {
    char title[80];
    snprintf(title, sizeof title, "512 ball queries: %d samples, radius %g", count, radius);
    print_heading(title);
    self->samples = samples_of_assembly(1, count, &self->task);
    self->radius = radius;
    self->tree.count = 0;
    double scan = seconds_for(query_balls, self);
    print_timing("scan", scan, scan);
    REQUIRE(!e3_samples_tree(&self->samples, &self->tree, &self->task));
    print_timing("kd-tree", seconds_for(query_balls, self), scan);
}

static void detect(void *context) {
    const fixture *self = context;
    e3sym_options options = default_options();
    options.method = E3SYM_METHOD_E3SYM;
    options.refine = 0;
    options.threads = 1;
    e3sym_result *result;
    REQUIRE_OK(e3sym_detect(self->cloud, NULL, &options, &result, &error));
    e3sym_result_free(result);
}

/* Adds the gradients of some generated shapes. */
static void evaluate(const fixture *self, const e3sym_model *model, uint64_t first, int count,
                     e3_loss *loss) {
    static e3_training_shape shape;
    for (uint64_t seed = first; seed < first + (uint64_t)count; seed++) {
        e3_task task = begin_task();
        e3_example example = {model, &shape, {seed}, &self->perturbation};
        REQUIRE_OK(e3_generate_assembly(seed, &shape, &error));
        REQUIRE(!e3_task_end(&task, self->loss(&example, loss, &task)));
    }
}

enum {
    BATCH = 32,
    BATCHES = 8
};

static void study_one(void *context) {
    evaluate(context, e3sym_model_default(), 0, 1, &(e3_loss){0});
}

static double dot(const e3sym_model *a, const e3sym_model *b) {
    double sum = 0;
    for (int i = 0; i < E3_WEIGHTS; i++)
        sum += (double)a->weights[i] * b->weights[i];
    return sum;
}

/* The mean cosine between the gradients of different batches, at the initial weights. */
static double agreement(const fixture *self) {
    e3_loss lessons[BATCHES] = {0};
    e3sym_model model;
    e3_model_randomize(&model, 0);
    double sum = 0;
    for (int i = 0; i < BATCHES; i++) {
        const e3sym_model *own = &lessons[i].gradient;
        evaluate(self, &model, (uint64_t)i * BATCH, BATCH, &lessons[i]);
        for (const e3_loss *other = lessons; other < lessons + i; other++)
            sum += dot(own, &other->gradient) /
                   sqrt(dot(own, own) * dot(&other->gradient, &other->gradient));
    }
    return sum / (BATCHES * (BATCHES - 1) / 2.0);
}

static void choose_paper(fixture *self, int draws, double sigma) {
    self->loss = e3_paper_loss;
    REQUIRE(!e3_perturbation_make(&self->perturbation, draws, sigma, 0, &self->task));
}

static void compare_recipes(fixture *self) {
    print_heading("A shape's training step, forward and backward");
    double detection = seconds_for(detect, self);
    print_timing("one detection", detection, detection);
    self->loss = e3_matching_loss;
    print_timing("matching recipe", seconds_for(study_one, self), detection);
    double matching = agreement(self);
    choose_paper(self, 1, 1e-4);
    print_timing("the paper's recipe", seconds_for(study_one, self), detection);
    printf("\nCosine between the gradients of two batches of %d shapes\n", BATCH);
    printf("  %5.2f  matching recipe\n  %5.2f  the paper's recipe\n", matching, agreement(self));
    choose_paper(self, 32, 0.03);
    printf("  %5.2f  the paper's, with 32 draws of sigma 0.03\n", agreement(self));
}

int main(void) {
    e3_solid chair = make_shape("chair", 0);
    sample_surface(&chair, 512, &(e3_random){0});
    fixture self = {.task = begin_task(), .cloud = cloud_of(&chair, NULL)};
    time_kernels(&self);
    time_ball_query(&self, 512, (float)self.task.options.patch_radius[0]);
    time_ball_query(&self, 4096, 0.02F);
    compare_recipes(&self);
    e3sym_cloud_free(self.cloud);
    e3_solid_free(&chair);
    return e3_task_end(&self.task, E3SYM_OK);
}
