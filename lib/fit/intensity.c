/* Landing on intensities.
 *
 * A probe's surface is the level set of its own value. To first order it lands off that surface by
 * the difference of the values over the length of the gradient, along the gradient. So the ICP of
 * surfaces becomes the image registration of Lucas and Kanade (1981).
 *
 * That distance means nothing past the width of an edge, so verification compares whole jets. Each
 * probe's mismatch is bounded, which keeps a lesion from counting for more than its share. */
#include "fit/intensity.h"

#include "base/select.h"
#include "base/sets.h"
#include "fit/icp.h"

enum {
    MOST_VERIFIED = 8192,
    USUAL_PROBES = 1024
};

/* Of the typical square of a jet: fainter edges than this break no symmetry. */
static const float faintest = 0.1F;
/* A move must keep this share of the probes where something is known. */
static const double least_known = 0.4;
/* The share of the probes that may miss where every feature counts. */
static const double passed_over = 0.002;

/* The difference of two jets of noise passes this many of their mean squares once in a thousand. */
static const float noise_tail = 9;
/* A move with this mismatch may be any distance off. */
static const double by_chance = 0.9;

/* An isometry as it acts on probes. */
typedef struct {
    e3_float4 to_index[4], turn[3];
} carrier;

static e3_float4 float4_of(vec3 a) {
    return (e3_float4){(float)a.x, (float)a.y, (float)a.z, 0};
}

static carrier carrier_of(const e3_level *level, const e3_isometry *move) {
    e3_affine map = e3_affine_then(move, &level->jets.to_index);
    carrier c = {.to_index[3] = float4_of(map.shift)};
    for (int axis = 0; axis < 3; axis++) {
        c.to_index[axis] = float4_of(mat3_transposed(map.linear).row[axis]);
        c.turn[axis] = float4_of(mat3_transposed(move->linear).row[axis]);
    }
    return c;
}

/* The probe's own jet as it arrives, and the one that it finds there. */
static inline bool carry(const e3_level *level, const carrier *c, const e3_jet_probe *probe,
                         e3_jet *own, e3_jet *found) {
    vec3f p = probe->place;
    e3_jet jet = probe->jet;
    *own = c->turn[0] * jet[0] + c->turn[1] * jet[1] + c->turn[2] * jet[2] +
           jet * (e3_float4){0, 0, 0, 1};
    return e3_jet_at(
        level, c->to_index[0] * p.x + c->to_index[1] * p.y + c->to_index[2] * p.z + c->to_index[3],
        probe->channel, found);
}

/* `allowance` is the square of a difference that noise explains. */
static inline float mismatch_of(const e3_level *level, e3_jet a, e3_jet b, float allowance) {
    float both = e3_float4_sum(a * a + b * b) - 2 * level->noise;
    float least = faintest * level->typical + level->noise;
    return (e3_float4_sum((a - b) * (a - b)) - allowance) / (both > least ? both : least);
}

double e3_mismatch(const e3_jet_probes *probes, const e3_isometry *move) {
    const e3_level *level = probes->level;
    carrier c = carrier_of(level, move);
    float sum = 0;
    int known = 0;
    for (int i = 0; i < probes->count; i++) {
        e3_jet own, found;
        if (carry(level, &c, &probes->probes[i], &own, &found)) {
            sum += mismatch_of(level, own, found, 2 * level->noise);
            known++;
        }
    }
    return known > least_known * probes->count ? e3_max(sum / known, 0) : 1;
}

/* The correlation of a blurred edge with itself falls as a Gaussian of the shift. */
double e3_miss_of_mismatch(const e3_level *level, double mismatch) {
    return level->length * sqrt(-2 * log(1 - e3_clamp(mismatch, 0, 0.999)));
}

double e3_mismatch_of_miss(const e3_level *level, double miss) {
    return 1 - exp(-e3_square(miss / level->length) / 2);
}

/* ---- Refinement ---- */

static void land(const void *shape, const e3_isometry *move, int first, int count, double cap,
                 e3_landing *landings) {
    const e3_jet_probes *probes = shape;
    const e3_level *level = probes->level;
    carrier c = carrier_of(level, move);
    for (int i = 0; i < count; i++) {
        const e3_jet_probe *probe = &probes->probes[first + i];
        e3_jet own, found;
        landings[i] = (e3_landing){.from = vec3_widen(probe->place), .distance = cap};
        if (!carry(level, &c, probe, &own, &found))
            continue;
        e3_jet mean = (own + found) / 2, product = own * found;
        vec3 gradient = {mean[0], mean[1], mean[2]};
        double square = vec3_dot(gradient, gradient);
        double agreement = (product[0] + product[1] + product[2]) / square;
        if (!(agreement > 0))
            continue;
        /* Taking the mean off a value leaves about 0.7 of an edge's slope. */
        double miss = (found[3] - own[3]) / (0.7 * sqrt(square)) * level->length;
        landings[i].normal = vec3_unit(gradient);
        landings[i].target = vec3_step(e3_move(move, landings[i].from), -miss, landings[i].normal);
        landings[i].distance = e3_min(fabs(miss), cap);
        landings[i].weight = agreement * agreement * square / (square + level->typical);
    }
}

void e3_refine_on_level(const e3_jet_probes *probes, int dimensions, e3_group *group) {
    double step = probes->level->step;
    e3_icp_plan plan = {.shape = probes,
                        .land = land,
                        .dimensions = dimensions,
                        .probes = probes->count,
                        .rounds = 8,
                        .witnesses = 8,
                        .first_scale = 3 * step,
                        .least_scale = step,
                        .settled = step * 1.5 / sqrt(probes->count + 1)};
    e3_icp(&plan, group, 1);
}

static void refine(const e3_search *search, e3_group *group, double effort) {
    const e3_raster *raster = search->cloud->raster;
    /* The coarsest level blurs a gear's teeth away, and would only let its mirrors drift. */
    int first = effort < 1 && group->order < 12 ? E3_LEVELS - 1 : 0;
    for (int k = e3_max_int(first, raster->clear); k >= raster->clear; k--) {
        e3_jet_probes probes = e3_level_probes(
            &raster->levels[k], (int)((k > raster->clear ? 1 : 2) * effort * USUAL_PROBES));
        e3_refine_on_level(&probes, raster->dimensions, group);
    }
}

/* ---- Verification ---- */

/* Gives how many probes land where something is known. */
static int list_mismatches(const e3_jet_probes *probes, const e3_isometry *move, float allowance,
                           float *mismatches) {
    carrier c = carrier_of(probes->level, move);
    int known = 0;
    for (int i = 0; i < probes->count; i++) {
        e3_jet own, found;
        if (carry(probes->level, &c, &probes->probes[i], &own, &found))
            mismatches[known++] = mismatch_of(probes->level, own, found, allowance);
    }
    return known;
}

static e3_fit verify(const e3_search *search, const e3_isometry *moves, int count, double effort) {
    const e3_comparison *comparison = search->metric_data;
    const e3_level *level = &search->cloud->raster->levels[comparison->level];
    bool strict = comparison->every_feature;
    e3_jet_probes probes = e3_level_probes(
        level, (int)(e3_clamp(effort, 0.1, 1) * (strict ? MOST_VERIFIED : 2 * USUAL_PROBES)));
    e3_jet_probes few = e3_level_probes(level, e3_min_int(probes.count, USUAL_PROBES));
    double mean = 0, ranked = 0, matched = 1, limit = e3_mismatch_of_miss(level, search->tolerance);
    for (int i = 0; i < count && mean < by_chance; i++) {
        float mismatches[MOST_VERIFIED] = {1};
        int known = list_mismatches(&probes, &moves[i], (strict ? noise_tail : 2) * level->noise,
                                    mismatches),
            within = 0;
        for (int k = 0; k < known; k++)
            within += mismatches[k] <= limit;
        known = e3_max_int(known, 1);
        matched = e3_min(matched, (double)within / known);
        ranked = e3_max(ranked, e3_quantile(mismatches, known, strict ? 1 - passed_over : 0.5));
        mean = e3_max(mean, e3_mismatch(&few, &moves[i]));
    }
    e3_fit fit = {.rms = e3_miss_of_mismatch(level, mean), .matched = matched};
    fit.largest = e3_max(e3_miss_of_mismatch(level, ranked), fit.rms);
    /* Noise can hide a miss from each probe, but not from their mean. And features leave the median
     * alone, whereas a shape of other proportions misses a little everywhere. */
    fit.need = strict ? e3_max(fit.largest, 3 * fit.rms)
                      : e3_max(fit.rms, 1.6 * e3_miss_of_mismatch(level, ranked));
    fit.need = mean < by_chance ? fit.need : 1;
    fit.rank = fit.rms;
    fit.confidence = 1 / (1 + exp(20 * (mean - 0.45)));
    return fit;
}

const e3_metric e3_intensity_metric = {.refine = refine, .verify = verify};

/* ---- Exceptions ---- */

/* A feature and the places of its images both mismatch, but only the feature has the edges. */
static int list_unmatched(const e3_jet_probes *probes, const e3_group *group, vec3 *places) {
    e3_isometry moves[5];
    carrier carriers[5];
    int move_count = e3_group_witnesses(group, 5, moves), count = 0;
    for (int k = 0; k < move_count; k++)
        carriers[k] = carrier_of(probes->level, &moves[k]);
    for (int i = 0; i < probes->count && count < USUAL_PROBES; i++) {
        int votes = 0;
        for (int k = 0; k < move_count; k++) {
            e3_jet own, found;
            votes +=
                carry(probes->level, &carriers[k], &probes->probes[i], &own, &found) &&
                mismatch_of(probes->level, own, found, noise_tail * probes->level->noise) > 0.5 &&
                e3_float4_sum(own * own) > 2 * e3_float4_sum(found * found);
        }
        if (2 * votes > move_count)
            places[count++] = vec3_widen(probes->probes[i].place);
    }
    return count;
}

void e3_add_unmatched_features(const e3_search *search, e3_findings *findings) {
    e3_jet_probes probes = e3_level_probes(
        &search->cloud->raster->levels[search->cloud->raster->clear], MOST_VERIFIED);
    vec3 places[USUAL_PROBES];
    int32_t parents[USUAL_PROBES], sizes[USUAL_PROBES] = {0}, largest = 0;
    int count = list_unmatched(&probes, &findings->overall, places);
    for (int i = 0; i < count; i++) {
        parents[i] = i;
        for (int j = 0; j < i; j++)
            if (vec3_distance(places[i], places[j]) < 3 * probes.level->length)
                e3_unite(parents, i, j);
    }
    for (int i = 0; i < count; i++)
        largest = e3_max_int(largest, ++sizes[e3_set_of(parents, i)]);
    for (int set = 0; set < count; set++) {
        if (sizes[set] < e3_max(passed_over * probes.count / 2, 0.2 * largest))
            continue;
        e3_exception feature = {.share = (double)sizes[set] / probes.count};
        for (int i = set; i < count; i++)
            if (e3_set_of(parents, i) == set)
                feature.center = vec3_step(feature.center, 1.0 / sizes[set], places[i]);
        for (int i = set; i < count; i++)
            if (e3_set_of(parents, i) == set)
                feature.radius = e3_max(feature.radius, vec3_distance(places[i], feature.center));
        e3_findings_add_exception(findings, feature);
    }
}
