/* Fits the odds of a symmetry, and prints lib/fit/odds.c.
 *
 * The examples are the claims that detection weighs on generated scans, each labelled by the group
 * that its object was built with. The loss is their cross-entropy, so the odds are calibrated, and
 * it is lowered by Adam with weight decay (Loshchilov and Hutter, 2019). */
#include "base/parallel.h"
#include "detect/object.h"
#include "fit/landing.h"
#include "support/damaged.h"
#include "support/detect.h"
#include "support/require.h"

enum {
    SCANS = 9000,
    FIRST_SEED = 1000000, /* the benchmark and the tests keep below it */
    MOST_PER_SCAN = 24,
    WEIGHTS = sizeof(e3_odds_model) / sizeof(float),
    THREADS = 4,
    BATCH = 64,
    STEPS = 50000
};

static const double first_rate = 0.004, decay = 0.03, jitter = 0.11;
/* A right claim counts this many times. The generator makes lumps that nearly have a symmetry, and
 * ovals that pass for round, far more often than users bring them. */
static const float prior = 3;
/* A mirror that the clean object nearly has is right, whatever it was built with: fully up to the
 * first RMS, and not at all from the second on. */
static const float true_rms = 0.007F, false_rms = 0.016F;

typedef struct {
    e3_evidence evidence;
    float right; /* negative where the slot is empty */
} example;

typedef union {
    e3_odds_model model;
    float all[WEIGHTS];
} weights;

static float nearly_holds(const e3sym_cloud *clean, vec3 normal, vec3 point) {
    e3_isometry move = e3_isometry_about(mat3_mirror(mat3_apply(clean->frame.turn, normal)),
                                         e3_frame_inward(&clean->frame, point));
    e3_surface_pair pair = e3_surface_on_itself(clean->surface);
    e3_landing landings[2 * E3_LANDING_BATCH];
    double squares = 0;
    for (int i = e3_land(&pair, &move, 2 * E3_LANDING_BATCH, 0.05, landings); i-- > 0;)
        squares += e3_square(landings[i].distance);
    return e3_ramp((float)sqrt(squares / (2 * E3_LANDING_BATCH)), false_rms, true_rms);
}

static bool is_right_axis(const e3_solid *scan, const e3_group *claim, vec3 direction, vec3 point) {
    const e3_group *truth = &scan->group;
    double reach = 0.03 * diagonal_of(scan);
    if (truth->family == E3_KH || claim->family == E3_KH)
        return truth->family == claim->family && vec3_distance(point, truth->center) < reach;
    vec3 offset = vec3_step(vec3_sub(point, truth->center),
                            vec3_dot(vec3_sub(scan->points[0], point), direction), direction);
    return truth->order == claim->order && fabs(vec3_dot(direction, truth->frame.row[2])) > 0.996 &&
           vec3_length(vec3_across(offset, truth->frame.row[2])) < reach;
}

/* `clean` is the object's mesh, which lies `shift` from the scan, or NULL. */
static int label_claims(const e3_solid *scan, int dimensions, const e3sym_cloud *clean, vec3 shift,
                        const e3sym_options *options, example *examples) {
    e3_object object;
    e3sym_shape shape = e3_solid_shape(scan);
    shape.dimensions = dimensions;
    shape.point_stride = sizeof *scan->points;
    e3sym_cloud *cloud;
    REQUIRE_OK(e3sym_cloud_create(&shape, options, &cloud, &error));
    e3_task task;
    e3_search search;
    REQUIRE_OK(e3_task_begin(&task, options, &error));
    REQUIRE(e3_search_begin(&search, cloud, &task) == E3SYM_OK);
    REQUIRE(e3_weigh_object(&search, NULL, NULL, -INFINITY, &object) == E3SYM_OK);
    int count = 0;
    for (int i = 0; i < object.count; i++) {
        const e3_claim *claim = &object.claims[i];
        vec3 direction = mat3_apply_transposed(cloud->frame.turn, claim->group.frame.row[2]);
        vec3 point = e3_frame_outward(&cloud->frame, claim->group.center);
        bool mirror = e3_group_is_mirror(&claim->group);
        float right = mirror ? is_right_mirror(scan, direction, -vec3_dot(direction, point))
                             : is_right_axis(scan, &claim->group, direction, point);
        if (mirror && right == 0 && clean)
            right = nearly_holds(clean, direction, vec3_add(point, shift));
        /* A wheel's many mirrors would outnumber all the other right ones. */
        if (mirror && (scan->group.order == 0 || scan->group.order > 12) && i % 4)
            continue;
        for (int copy = 0; copy < (mirror ? 1 : 3) && count < MOST_PER_SCAN; copy++) {
            int samples = (count + i) % 3 ? E3_WEIGHED_SAMPLES : E3_WEIGHED_SAMPLES / 2;
            bool glanced = mirror && right == 0 && i > 2;
            examples[count++] = (example){
                glanced ? claim->evidence : e3_weigh(&object.partial, &claim->group, samples),
                right};
        }
    }
    e3_task_end(&task, E3SYM_OK);
    e3sym_cloud_free(cloud);
    return count;
}

static int add_examples(uint64_t seed, example *examples) {
    static const damage kinds[] = {DAMAGE_VIEW, DAMAGE_CUT,  DAMAGE_VIEW, DAMAGE_EXTRA,
                                   DAMAGE_CUT,  DAMAGE_VIEW, DAMAGE_NONE};
    e3_random random = {e3_hash(seed)};
    e3sym_options options = default_options();
    options.threads = options.partial = 1;
    options.kind = E3SYM_KIND_SURFACE;
    bool flat = seed % 19 == 0, made = flat || seed % 67 == 0;
    /* Vessels in a depth camera's view, and vines that lie partly in a plane, are few among the
     * objects, and among the hardest. */
    bool vessel = seed % 8 == 3, vine = seed % 16 == 6;
    e3_solid scan = flat     ? make_outline(seed)
                    : made   ? make_sherd(seed, 0.003 * e3_random_uniform(&random))
                    : vine   ? make_vine(&random)
                    : vessel ? make_vessel(&random)
                             : make_object(seed);
    e3sym_cloud *clean = made ? NULL : cloud_of(&scan, &options);
    vec3 center = scan.group.center;
    if (!made && scan.group.order > 2 && seed % 4)
        break_wheel(&scan, 8000, 0.3 + 0.6 * e3_random_uniform(&random), &random);
    else if (!made)
        damage_randomly(&scan,
                        vessel ? DAMAGE_VIEW
                        : vine ? DAMAGE_NONE
                               : kinds[seed % (sizeof kinds / sizeof *kinds)],
                        &random);
    /* Most things stand upright, but some lean and some lie anyhow. */
    uint32_t stance = e3_random_below(&random, 40);
    vec3 up = vec3_step((vec3){0, 0, 1},
                        stance < 4   ? 0.01
                        : stance < 7 ? 0.3
                                     : 3,
                        e3_random_direction(&random));
    options.up = stance < 8 && !made ? (const double[]){up.x, up.y, up.z} : NULL;
    int count = scan.point_count < 300
                    ? 0
                    : label_claims(&scan, flat ? 2 : 3, clean, vec3_sub(center, scan.group.center),
                                   &options, examples);
    e3sym_cloud_free(clean);
    e3_solid_free(&scan);
    return count;
}

static void fill_slots(const void *context, int first, int count) {
    for (int scan = first; scan < first + count; scan++) {
        example *slots = *(example *const *)context + (size_t)scan * MOST_PER_SCAN;
        for (int i = add_examples(FIRST_SEED + (uint64_t)scan, slots); i < MOST_PER_SCAN; i++)
            slots[i].right = -1;
    }
}

/* Adds the slope of one example's loss, with its inputs jittered, and returns that loss. */
static double add_slope(const weights *w, example e, e3_random *random, weights *slope) {
    float units[E3_ODDS_UNITS];
    for (int term = 0; term < E3_TERMS; term++)
        e.evidence.inputs[term] += (float)(3.46 * jitter * (e3_random_uniform(random) - 0.5));
    double chance = e3_chance(e3_model_odds(&w->model, &e.evidence, units));
    float error = (1 - e.right) * (float)chance - prior * e.right * (1 - (float)chance);
    slope->model.output[E3_ODDS_UNITS] += error;
    for (int unit = 0; unit < E3_ODDS_UNITS; unit++) {
        if (units[unit] == 0)
            continue;
        float back = error * w->model.output[unit];
        slope->model.output[unit] += error * units[unit];
        slope->model.hidden[unit][E3_TERMS] += back;
        for (int term = 0; term < E3_TERMS; term++)
            slope->model.hidden[unit][term] += back * e.evidence.inputs[term];
    }
    return -e.right * log(chance + 1e-9) - (1 - e.right) * log(1 - chance + 1e-9);
}

static void train(const example *examples, int count, uint64_t seed, weights *w) {
    weights mean = {0}, square = {0};
    e3_random random = {seed};
    for (int i = 0; i < WEIGHTS; i++)
        w->all[i] = (float)(0.1 * e3_random_normal(&random));
    double loss = 0;
    for (int step = 0; step < STEPS; step++) {
        weights slope = {0};
        double sum = 0, rate = first_rate * (1 - (double)step / STEPS) * e3_min(step / 500.0, 1);
        for (int i = 0; i < BATCH; i++)
            sum +=
                add_slope(w, examples[e3_random_below(&random, (uint32_t)count)], &random, &slope);
        loss += (sum / BATCH - loss) / 1000;
        for (int i = 0; i < WEIGHTS; i++) {
            mean.all[i] += 0.1F * (slope.all[i] - mean.all[i]);
            square.all[i] += 0.005F * (slope.all[i] * slope.all[i] + 1e-8F - square.all[i]);
            w->all[i] -=
                (float)rate * (mean.all[i] / sqrtf(square.all[i]) + (float)decay * w->all[i]);
        }
    }
    fprintf(stderr, "%d examples, with a loss of %.4f\n", count, loss);
}

/* The model is trained on inputs with no mean, which its biases then take in. */
static void fit(example *examples, int count, weights w[E3_ODDS_MODELS]) {
    double means[E3_TERMS] = {0};
    for (int term = 0; term < E3_TERMS; term++) {
        for (int i = 0; i < count; i++)
            means[term] += examples[i].evidence.inputs[term] / count;
        for (int i = 0; i < count; i++)
            examples[i].evidence.inputs[term] -= (float)means[term];
    }
    for (int i = 0; i < E3_ODDS_MODELS; i++) {
        train(examples, count, (uint64_t)i + 1, &w[i]);
        for (int unit = 0; unit < E3_ODDS_UNITS; unit++) {
            float *row = w[i].model.hidden[unit];
            for (int term = 0; term < E3_TERMS; term++)
                row[E3_TERMS] -= row[term] * (float)means[term];
        }
    }
}

static void print_row(const float *row, int count, const char *end) {
    for (int i = 0; i < count; i++)
        printf("%s%.3fF%s",
               i % 10 ? " "
               : i    ? "\n     "
                      : "    {",
               row[i], i + 1 < count ? "," : end);
}

int main(void) {
    example *examples = calloc((size_t)SCANS * MOST_PER_SCAN, sizeof *examples);
    REQUIRE(examples);
    e3_parallel(fill_slots, &examples, SCANS, 16, THREADS);
    int count = 0;
    for (int i = 0; i < SCANS * MOST_PER_SCAN; i++)
        if (examples[i].right >= 0)
            examples[count++] = examples[i];
    weights w[E3_ODDS_MODELS];
    fit(examples, count, w);
    free(examples);
    puts("/* Written by `make confidence`. */\n#include \"fit/evidence.h\"\n\n// clang-format off\n"
         "const e3_odds_model e3_odds[E3_ODDS_MODELS] = {");
    for (int i = 0; i < E3_ODDS_MODELS; i++) {
        puts("  {{");
        for (int unit = 0; unit < E3_ODDS_UNITS; unit++)
            print_row(w[i].model.hidden[unit], E3_TERMS + 1,
                      unit + 1 < E3_ODDS_UNITS ? "},\n" : "}},\n");
        print_row(w[i].model.output, E3_ODDS_UNITS + 1, "}},\n");
    }
    puts("};");
    return 0;
}
