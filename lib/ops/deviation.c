#include "base/select.h"
#include "ops/chosen.h"
#include "ops/partners.h"
#include "ops/skin.h"

enum {
    MOST_COPIES = 5,
    LIMIT_SAMPLES = 4096
};

static const float NO_CAP = 1e7F;
/* Colours fill the ramp at this quantile, so that a few stray points do not wash it out... */
static const double LIMIT_QUANTILE = 0.999;
/* ...but never below this share of the size, so that rounding stays grey. */
static const double LEAST_LIMIT = 1e-4;

typedef struct {
    e3_skin skin;
    vec3 center;
    int copy_count;
    e3_isometry copies[MOST_COPIES];
    int32_t *partners[MOST_COPIES]; /* of a discrete set */
    float *distances;               /* of each site */
} deviation_job;

/* A discrete point stands out if it is farther from the centre than its partner. */
static double discrete_distance(const deviation_job *job, int copy, int site, int nearest) {
    int partner = job->partners[copy][site] >= 0 ? job->partners[copy][site] : nearest;
    vec3 image = e3_move(&job->copies[copy], e3_body_exact(job->skin.body, (size_t)site));
    vec3 other = e3_body_exact(job->skin.body, (size_t)partner);
    return copysign(vec3_distance(image, other),
                    vec3_distance(image, job->center) - vec3_distance(other, job->center));
}

/* Of the two in the middle of an even count, the one nearer zero. */
static float median_of_sorted(const float *values, int count) {
    float low = values[(count - 1) / 2], high = values[count / 2];
    return fabsf(low) < fabsf(high) ? low : high;
}

static void deviation_block(const void *context, int first, int count) {
    const deviation_job *job = context;
    float sorted[E3_BLOCK_SIZE][MOST_COPIES] = {0};
    e3_contact contacts[E3_BLOCK_SIZE];
    for (int copy = 0; copy < job->copy_count; copy++) {
        e3_skin_contacts(&job->skin, &job->copies[copy], first, count, NO_CAP, contacts);
        for (int i = 0; i < count; i++) {
            const e3_contact *at = &contacts[i];
            double distance =
                job->partners[copy]
                    ? discrete_distance(job, copy, e3_skin_site(&job->skin, first + i), at->site)
                    : copysign(vec3_length(at->offset), vec3_dot(at->offset, at->normal) + 0.0);
            int place = copy;
            for (; place > 0 && sorted[i][place - 1] > distance; place--)
                sorted[i][place] = sorted[i][place - 1];
            sorted[i][place] = (float)distance;
        }
    }
    for (int i = 0; i < count; i++)
        job->distances[e3_skin_site(&job->skin, first + i)] =
            median_of_sorted(sorted[i], job->copy_count);
}

static e3sym_spread spread_of(const e3_body *body, const float *distances) {
    double sum = 0;
    int worst = 0, count = e3_min_int(body->count, LIMIT_SAMPLES);
    for (int i = 0; i < body->count; i++) {
        sum += e3_square(distances[i]);
        worst = fabsf(distances[i]) > fabsf(distances[worst]) ? i : worst;
    }
    float samples[LIMIT_SAMPLES];
    for (int i = 0; i < count; i++)
        samples[i] = fabsf(distances[(int64_t)i * body->count / count]);
    double limit = e3_max(e3_quantile(samples, count, LIMIT_QUANTILE), LEAST_LIMIT);
    return (e3sym_spread){.rms = body->size * sqrt(sum / body->count),
                          .largest = body->size * fabsf(distances[worst]),
                          .largest_point = body->sources[worst],
                          .color_limit = body->size * limit};
}

static e3sym_status deviation(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                              double *distances, e3sym_spread *spread, e3_task *task) {
    E3_REQUIRE(task, distances, "the place for the distances");
    e3_chosen chosen;
    E3_TRY(e3_choose(&chosen, shape, symmetry, false, task));
    const e3_body *body = &chosen.body;
    if (body->kind == E3_BODY_DISCRETE)
        E3_TRY(e3_body_weld(&chosen.body, task));
    deviation_job job = {.center = e3_group_nearest_center(&chosen.group),
                         .distances = E3_NEW(&task->scratch, float, body->count)};
    if (!job.distances)
        return e3_out_of_memory(task->error);
    job.copy_count = e3_chosen_copies(&chosen, MOST_COPIES, job.copies);
    E3_TRY(e3_task_progress(task, "index", 0));
    E3_TRY(e3_skin_create(&job.skin, body, task));
    E3_TRY(e3_skin_orient(&job.skin, task));
    for (int i = 0; body->kind == E3_BODY_DISCRETE && i < job.copy_count; i++)
        E3_TRY(e3_find_partners(body, &job.skin.tree, &job.copies[i], &job.partners[i],
                                (e3_stage){"pair", 0.5, 0.5}, task));
    E3_TRY(e3_for_blocks(deviation_block, &job, body->count, (e3_stage){"compare", 0.5, 1}, task));
    for (size_t i = 0; i < body->shape.point_count; i++)
        distances[i] = body->site_of[i] < 0 ? NAN : body->size * job.distances[body->site_of[i]];
    if (spread)
        *spread = spread_of(body, job.distances);
    return E3SYM_OK;
}

e3sym_status e3sym_deviation(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                             const e3sym_options *options, double *distances, e3sym_spread *spread,
                             e3sym_error *error) {
    E3_RUN_TASK(options, error, deviation(shape, symmetry, distances, spread, &task));
}
