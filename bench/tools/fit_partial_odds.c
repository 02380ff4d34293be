/* Fits the weights in lib/fit/partial/odds.c, and prints them. It is logistic regression by
 * Newton's method, on the finalists of generated scans, each labelled by its shape's true group. */
#include "base/solve.h"
#include "detect/partial_metric.h"
#include "propose/partial/mirrors.h"
#include "support/damaged.h"
#include "support/detect.h"
#include "support/require.h"

enum {
    INPUTS = E3_TERMS + 1,
    SCANS = 4500,
    FIRST_SEED = 1000000, /* the benchmark and the tests keep below it */
    NEWTON_STEPS = 20
};

static const double ridge = 0.02;

typedef struct {
    double inputs[INPUTS];
    bool seen, right;
} example;

static int add_examples(const e3_solid *scan, example *examples) {
    e3sym_options options = default_options();
    options.partial = 1;
    e3sym_cloud *cloud = cloud_of(scan, &options);
    e3_task task;
    e3_search search;
    e3_partial *partial;
    e3_group mirrors[E3_FINALISTS];
    int count;
    REQUIRE_OK(e3_task_begin(&task, &options, &error));
    REQUIRE(e3_search_begin(&search, cloud, &task) == E3SYM_OK);
    REQUIRE(e3_partial_begin(&search, &partial) == E3SYM_OK);
    REQUIRE(e3_find_mirrors(&partial->scene, NULL, true, mirrors, &count, &task) == E3SYM_OK);
    /* One face of a sheet has the mirrors of its outline, whatever lies behind it. */
    if (partial->scene.camera && e3_is_flat(&partial->scene))
        count = 0;
    for (int i = 0; i < count; i++) {
        e3_isometry move = e3_group_element(&mirrors[i], 1);
        e3_evidence evidence =
            e3_weigh(&partial->scene, &move, search.tolerance, E3_WEIGHED_SAMPLES);
        vec3 normal = mat3_apply_transposed(cloud->frame.turn, mirrors[i].frame.row[2]);
        vec3 point = e3_frame_outward(&cloud->frame, mirrors[i].center);
        e3_odds_inputs(&evidence, examples[i].inputs);
        examples[i].seen = evidence.seen;
        examples[i].right = is_right_mirror(scan, normal, -vec3_dot(normal, point));
    }
    e3_task_end(&task, E3SYM_OK);
    e3sym_cloud_free(cloud);
    return count;
}

static void take_step(const example *examples, int count, bool seen, double weights[INPUTS]) {
    double curvature[INPUTS][INPUTS] = {0}, slope[INPUTS];
    for (int i = 0; i < INPUTS; i++) {
        curvature[i][i] = ridge;
        slope[i] = i < E3_TERMS ? -ridge * weights[i] : 0;
    }
    for (const example *e = examples; e < examples + count; e++) {
        double odds = 0;
        for (int i = 0; i < INPUTS; i++)
            odds += weights[i] * e->inputs[i];
        double chance = e3_chance(odds);
        for (int i = 0; e->seen == seen && i < INPUTS; i++) {
            slope[i] += (e->right - chance) * e->inputs[i];
            for (int j = 0; j < INPUTS; j++)
                curvature[i][j] += chance * (1 - chance) * e->inputs[i] * e->inputs[j];
        }
    }
    e3_solve_definite(INPUTS, &curvature[0][0], slope);
    for (int i = 0; i < INPUTS; i++)
        weights[i] += slope[i];
}

int main(void) {
    static const damage kinds[] = {DAMAGE_CUT, DAMAGE_VIEW, DAMAGE_CUT, DAMAGE_VIEW,
                                   DAMAGE_CUT, DAMAGE_VIEW, DAMAGE_NONE};
    example *examples = calloc((size_t)SCANS * E3_FINALISTS, sizeof *examples);
    REQUIRE(examples);
    int count = 0;
    for (size_t i = 0; i < SCANS; i++) {
        e3_solid scan = make_damaged(kinds[i % (sizeof kinds / sizeof *kinds)], FIRST_SEED + i);
        count += add_examples(&scan, examples + count);
        e3_solid_free(&scan);
    }
    for (int seen = 0; seen < 2; seen++) {
        double weights[INPUTS] = {0};
        for (int step = 0; step < NEWTON_STEPS; step++)
            take_step(examples, count, seen, weights);
        printf("static const double %s_weights[E3_TERMS + 1] = {", seen ? "seen" : "broken");
        for (int i = 0; i < INPUTS; i++)
            printf("%.2f%s", weights[i], i < E3_TERMS ? ", " : "};\n");
    }
    free(examples);
    return 0;
}
