/* Each site's distance is the median over the copies that know of it. The vertices of a designed
 * model may all lie on its copy while a hole's wall does not, so the insides of large triangles are
 * measured too. */
#include "base/select.h"
#include "ops/chosen.h"
#include "ops/partners.h"

enum {
    MOST_COPIES = 7,
    MOST_LANDINGS = 6000000, /* a larger shape is compared with fewer copies, down to three */
    LIMIT_SAMPLES = 4096
};

static const float NO_CAP = 1e7F;
/* Colours fill the ramp at this quantile, so that a few stray points do not wash it out... */
static const double LIMIT_QUANTILE = 0.999;
/* ...but never below this share of the size, so that rounding stays grey. */
static const double LEAST_LIMIT = 1e-4;

/* The farthest point inside a triangle. */
typedef struct {
    float distance;
    uint8_t nearest, close; /* its nearest corner, and a bit for each that is as near as the copy */
} peak;

typedef struct {
    e3_chosen chosen;
    e3_pairer pairer; /* of a surface, only the query */
    vec3 center;
    int copy_count;
    e3_isometry copies[MOST_COPIES];
    int32_t *partners[MOST_COPIES]; /* of a discrete set */
    float *distances;               /* of each site */
    double least_edge;
    peak *peaks; /* of each triangle */
} deviation_job;

/* A discrete point stands out if it is farther from the centre than its partner. */
static double discrete_distance(const deviation_job *job, int copy, int site, int nearest) {
    const e3_body *body = &job->chosen.body;
    int partner = job->partners[copy][site] >= 0 ? job->partners[copy][site] : nearest;
    vec3 image = e3_move(&job->copies[copy], e3_body_exact(body, (size_t)site));
    vec3 other = e3_body_exact(body, (size_t)partner);
    return copysign(vec3_distance(image, other),
                    vec3_distance(image, job->center) - vec3_distance(other, job->center));
}

/* Of the two in the middle of an even count, the one nearer zero. */
static float median_of_sorted(const float *values, int count) {
    if (!count)
        return NAN;
    float low = values[(count - 1) / 2], high = values[count / 2];
    return fabsf(low) < fabsf(high) ? low : high;
}

static void measure_batch(const deviation_job *job, const e3_batch *batch, float *distances) {
    const e3_query *query = &job->pairer.query;
    float sorted[E3_BLOCK_SIZE][MOST_COPIES];
    int counts[E3_BLOCK_SIZE] = {0};
    for (int copy = 0; copy < job->copy_count; copy++) {
        e3_batch moved;
        e3_contact contacts[E3_BLOCK_SIZE];
        e3_batch_move(batch, &job->copies[copy], &moved);
        e3_query_land(query, &moved, E3_NOT_OPPOSED, NO_CAP, contacts);
        for (int i = 0; i < batch->count; i++) {
            const e3_contact *at = &contacts[i];
            if (at->index < 0 || at->unknown ||
                (at->distance > query->tolerance &&
                 e3_is_excepted(&job->chosen, E3SYM_EXCEPTION_MISSING,
                                vec3_widen(moved.points[i]))))
                continue;
            double distance = job->partners[copy]
                                  ? discrete_distance(job, copy, batch->owners[i], at->index)
                                  : e3_contact_height(query, at);
            E3_INSERT_SORTED(sorted[i], counts[i], MOST_COPIES, (float)distance, , <);
        }
    }
    for (int i = 0; i < batch->count; i++)
        distances[i] = median_of_sorted(sorted[i], counts[i]);
}

static void measure_sites(const void *context, int first, int count) {
    const deviation_job *job = context;
    e3_batch batch;
    e3_batch_of_sites(&batch, &job->pairer.query, first, count);
    float distances[E3_BLOCK_SIZE];
    measure_batch(job, &batch, distances);
    for (int i = 0; i < count; i++)
        job->distances[batch.owners[i]] = distances[i];
}

static peak peak_at(const e3_body *body, int triangle, vec3 point, float distance) {
    peak found = {distance, 0, 0};
    double least = INFINITY;
    for (uint8_t k = 0; k < 3; k++) {
        double gap = vec3_distance(e3_body_corner(body, triangle, k), point);
        found.nearest = gap < least ? k : found.nearest;
        found.close |= (uint8_t)((gap < 2 * fabsf(distance)) << k);
        least = e3_min(gap, least);
    }
    return found;
}

static bool has_peaks(const deviation_job *job, int triangle) {
    return job->pairer.query.edge_bounds[triangle / E3_BLOCK_SIZE] >= job->least_edge;
}

static void measure_triangles(const void *context, int first, int count) {
    const deviation_job *job = context;
    if (!has_peaks(job, first))
        return;
    e3_interiors walk = {&job->pairer.query, job->least_edge, .triangle = first,
                         .end = first + count};
    e3_batch batch;
    memset(job->peaks + first, 0, (size_t)count * sizeof *job->peaks);
    while (e3_next_interiors(&walk, &batch)) {
        float distances[E3_BLOCK_SIZE];
        measure_batch(job, &batch, distances);
        for (int i = 0; i < batch.count; i++)
            if (fabsf(distances[i]) > fabsf(job->peaks[batch.owners[i]].distance))
                job->peaks[batch.owners[i]] = peak_at(&job->chosen.body, batch.owners[i],
                                                      vec3_widen(batch.points[i]), distances[i]);
    }
}

static double color_limit(const e3_body *body, const float *distances) {
    float samples[LIMIT_SAMPLES];
    int count = e3_min_int(body->count, LIMIT_SAMPLES), known = 0;
    for (int i = 0; i < count; i++) {
        samples[known] = fabsf(distances[(int64_t)i * body->count / count]);
        known += !isnan(samples[known]);
    }
    return e3_max(known ? e3_quantile(samples, known, LIMIT_QUANTILE) : 0, LEAST_LIMIT);
}

/* A point inside a triangle is at most half an edge farther than a corner, so a triangle that is
 * small beside the sites' distances holds nothing new. A peak that its corners hide goes to those
 * that are close to it, so that it shows in their colours. */
static e3sym_status measure_insides(deviation_job *job, e3sym_spread *spread, e3_task *task) {
    const e3_body *body = &job->chosen.body;
    if (!(job->peaks = E3_NEW(&task->scratch, peak, body->triangle_count)))
        return e3_out_of_memory(task->error);
    job->least_edge = color_limit(body, job->distances);
    E3_TRY(e3_for_blocks(measure_triangles, job, body->triangle_count,
                         (e3_stage){"compare", 0.9, 1}, task));
    for (int i = 0; i < body->triangle_count; i++) {
        if (!has_peaks(job, i))
            continue;
        const peak *inside = &job->peaks[i];
        float height = fabsf(inside->distance);
        if (height > spread->largest) {
            spread->largest = height;
            spread->largest_point = body->triangles[i][inside->nearest];
        }
        for (int k = 0; inside->close && k < 3; k++) {
            float *own = &job->distances[body->triangles[i][k]];
            if (inside->close >> k & 1 && height > job->least_edge && height > 2 * fabsf(*own))
                *own = inside->distance;
        }
    }
    return E3SYM_OK;
}

typedef struct {
    double squares, largest;
    int known, site;
} tally;

typedef struct {
    const e3_body *body;
    const float *distances;
    double *given;
    tally *blocks;
} summing;

static void give_block(const void *context, int first, int count) {
    const summing *job = context;
    const int32_t *sites = job->body->site_of + first;
    double *given = job->given + first, size = job->body->size;
    for (int i = 0; i < count; i++) { /* alone, so that many loads are under way at once */
        __builtin_prefetch(job->distances + e3_max_int(sites[e3_min_int(i + 64, count - 1)], 0));
        given[i] = sites[i] < 0 ? NAN : job->distances[sites[i]];
    }
    tally own = {0, -1, 0, 0};
    for (int i = 0; i < count; i++) {
        if (isnan(given[i]))
            continue;
        own.known++;
        own.squares += e3_square(given[i]);
        if (fabs(given[i]) >= own.largest)
            own = (tally){own.squares, fabs(given[i]), own.known, sites[i]};
        given[i] *= size;
    }
    job->blocks[first / E3_LONG_BLOCK] = own;
}

/* Gives each of the shape's points its distance. `spread` comes with the largest distance inside a
 * triangle, in the body's frame. */
static e3sym_status sum_up(const e3_body *body, const float *distances, double *given,
                           e3sym_spread *spread, e3_task *task) {
    int count = (int)body->shape.point_count, blocks = e3_block_count(count, E3_LONG_BLOCK),
        known = 0;
    summing job = {body, distances, given, E3_NEW(&task->scratch, tally, blocks)};
    if (!job.blocks)
        return e3_out_of_memory(task->error);
    e3_parallel(give_block, &job, count, E3_LONG_BLOCK, task->threads);
    double sum = 0;
    for (const tally *own = job.blocks; own < job.blocks + blocks; own++) {
        known += own->known;
        sum += own->squares;
        if (own->largest >= spread->largest) {
            spread->largest = own->largest;
            spread->largest_point = (size_t)own->site;
        }
    }
    if (!known)
        return e3_fail(task->error, E3SYM_ERROR_NO_SYMMETRY,
                       "no part of the shape meets its copy under this symmetry");
    *spread = (e3sym_spread){.rms = body->size * sqrt(sum / known),
                             .largest = body->size * spread->largest,
                             .largest_point = body->sources[spread->largest_point],
                             .color_limit = body->size * color_limit(body, distances)};
    return E3SYM_OK;
}

static e3sym_status deviation(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                              double *distances, e3sym_spread *spread, e3_task *task) {
    E3_REQUIRE(task, distances, "the place for the distances");
    deviation_job job = {0};
    E3_TRY(e3_choose(&job.chosen, shape, symmetry, false, task));
    e3_body *body = &job.chosen.body;
    E3_TRY(e3_task_progress(task, "index", 0));
    if (body->kind == E3_BODY_DISCRETE)
        E3_TRY(e3_body_weld(body, task));
    E3_TRY(e3_query_create(&job.pairer.query, body, job.chosen.tolerance, task));
    E3_TRY(e3_query_orient(&job.pairer.query, task));
    if (!(job.distances = E3_NEW(&task->scratch, float, body->count)))
        return e3_out_of_memory(task->error);
    job.center = e3_group_nearest_center(&job.chosen.group);
    int most = e3_min_int(e3_max_int(MOST_LANDINGS / body->count, 3), MOST_COPIES);
    job.copy_count = e3_chosen_copies(&job.chosen, most | 1, job.copies);
    for (int i = 0; body->kind == E3_BODY_DISCRETE && i < job.copy_count; i++)
        E3_TRY(
            e3_find_partners(&job.pairer, &job.copies[i], &job.partners[i], &(bool){false}, task));
    E3_TRY(e3_for_blocks(measure_sites, &job, body->count, (e3_stage){"compare", 0.5, 0.9}, task));
    e3sym_spread own = {0};
    if (body->kind == E3_BODY_MESH)
        E3_TRY(measure_insides(&job, &own, task));
    E3_TRY(sum_up(body, job.distances, distances, &own, task));
    if (spread)
        *spread = own;
    return E3SYM_OK;
}

e3sym_status e3sym_deviation(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                             const e3sym_options *options, double *distances, e3sym_spread *spread,
                             e3sym_error *error) {
    E3_RUN_TASK(options, error, deviation(shape, symmetry, distances, spread, &task));
}
