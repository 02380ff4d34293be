/* Evidence for a symmetry of a scan that may be uneven, cluttered, broken or seen from one side.
 *
 * No shape is assumed of what is missing or extra. Each moved sample is described by where it
 * lands, those descriptions are summed into terms, and one small network turns the terms of a
 * mirror or an axis into its odds. So the lengths here only have to tell cases apart: what each is
 * worth is fitted, by bench/tools/fit_confidence.c. */
#include "fit/evidence.h"

#include "base/moments.h"
#include "fit/overlap.h"
#include "shape/marks.h"

#include <string.h>

enum {
    LEAST_SAMPLES = 128,
    TRAVELS = 4
};

/* ---- Where one sample lands ---- */

/* Each is widened by the thickness of the patch that the image lands on. */
static const float tight_height = 0.003F, match_height = 0.007F, loose_height = 0.025F;
/* However dense the samples, a symmetry is not known better than this. */
static const float least_reach = 0.004F, least_clearance = 0.005F;
static const float least_turn = 0.01F; /* 1 less the cosine of 8 degrees */

static vec3 normal_of(const e3_partial *partial, int sample) {
    return vec3_widen(partial->surface->patches[sample].normal);
}

static void compare(const e3_partial *partial, const e3_isometry *move, int sample, e3_foot foot,
                    vec3 normal, e3_image *image) {
    int target = foot.index;
    const e3_patch *own = &partial->surface->patches[sample],
                   *there = &partial->surface->patches[target];
    const e3_mark *marks = partial->surface->marks;
    if (marks && !e3_marks_match(marks[sample], marks[target]))
        return;
    vec3 offset = vec3_sub(vec3_widen(image->at), vec3_widen(foot.point));
    vec3 facing = vec3_widen(there->normal), before = vec3_widen(own->normal);
    float height = (float)fabs(vec3_dot(offset, facing));
    float aside = image->nearest / (there->reach + least_reach);
    float rough = e3_maxf(e3_patch_roughness(own), e3_patch_roughness(there));
    float cosine = (float)fabs(vec3_dot(normal, facing));
    float agreement = cosine + E3_ROUGH_ALLOWANCE * rough;
    float near =
        e3_ramp(aside, 1.1F, 0.55F) * e3_ramp(agreement, E3_NORMALS_DIFFER, E3_NORMALS_AGREE);
    image->gap =
        e3_maxf(e3_maxf(height - 1.5F * there->thickness, image->nearest - there->reach), 0);
    image->tight = near * e3_ramp(height / (tight_height + there->thickness), 1.5F, 0.5F);
    image->match = near * e3_ramp(height / (match_height + there->thickness), 1.5F, 0.5F);
    image->loose = e3_ramp(image->gap, 1.5F * loose_height, 0.5F * loose_height) *
                   e3_ramp(agreement, 0.6F, 0.9F);
    image->stray =
        e3_ramp(e3_maxf(aside, height / (match_height + 2 * there->thickness)), 0.75F, 1.25F);

    float most = 1 - fabsf(1 - 2 * image->turn);
    image->following = (cosine - (float)fabs(vec3_dot(before, facing))) / e3_maxf(most, least_turn);
    if (partial->camera) {
        vec3 ahead = partial->camera->viewpoint.ahead;
        double sides = vec3_dot(before, ahead) * vec3_dot(facing, ahead) * vec3_dot(normal, facing);
        image->flipped = image->match * e3_ramp((float)sides, 0, -0.1F);
    }
    vec3 inward = e3_patch_inward(there);
    float alike = (float)vec3_dot(mat3_apply(move->linear, e3_patch_inward(own)), inward);
    image->edge = image->match * e3_ramp(alike, 0.02F, 0.06F);
    image->seam = image->stray * e3_ramp((float)-vec3_dot(inward, vec3_unit(offset)), 0.08F, 0.2F);
}

/* Sets the image of each of `count` samples. */
static void land_samples(const e3_partial *partial, const e3_isometry *move, const int16_t *samples,
                         int count, e3_image *images) {
    for (; count > 0; samples += E3_LANDING_BATCH, count -= E3_LANDING_BATCH) {
        vec3f places[E3_LANDING_BATCH], moved[E3_LANDING_BATCH];
        e3_foot feet[E3_LANDING_BATCH];
        int size = e3_min_int(count, E3_LANDING_BATCH);
        for (int i = 0; i < size; i++)
            places[i] = partial->surface->points[samples[i]];
        e3_find_feet(partial->surface, move, places, sizeof *places, size, E3_FARTHEST_IMAGE, 0,
                     moved, feet);
        for (int i = 0; i < size; i++) {
            vec3 before = normal_of(partial, samples[i]), after = mat3_apply(move->linear, before);
            e3_image *image = &images[samples[i]];
            *image = (e3_image){.at = moved[i],
                                .nearest = E3_FARTHEST_IMAGE,
                                .gap = E3_FARTHEST_IMAGE,
                                .turn = (1 - (float)vec3_dot(before, after)) / 2,
                                .stray = 1};
            if (feet[i].index >= 0) {
                image->nearest = sqrtf(feet[i].squared_distance);
                compare(partial, move, samples[i], feet[i], after, image);
            }
        }
    }
}

/* ---- Where they all land ---- */

/* An image just off the surface may owe that to the sampling. */
static float miss_of(const e3_image *image) {
    return (1 - image->match) * e3_ramp(image->nearest, 0.01F, 0.04F);
}

/* A distant view reads the same from behind, so it is read from the side that exposes less. */
static void set_sights(const e3_camera *camera, e3_image *images, int count) {
    float clearances[E3_WEIGHED_SAMPLES][2];
    float exposed[2] = {0, camera->viewpoint.sureness * (float)count};
    for (int i = 0; i < count; i++) {
        e3_camera_clearance(camera, images[i].at, clearances[i]);
        for (int side = 0; side < 2; side++)
            exposed[side] += clearances[i][side] > least_clearance ? miss_of(&images[i]) : 0;
    }
    for (int i = 0, side = exposed[1] < exposed[0]; i < count; i++)
        images[i].sight = clearances[i][side] > 1                 ? E3_SIGHT_OUTSIDE
                          : clearances[i][side] > least_clearance ? E3_SIGHT_EXPOSED
                                                                  : E3_SIGHT_HIDDEN;
}

static bool is_plain_stray(const e3_image *image) {
    return image->stray > 0.5F && image->sight != E3_SIGHT_HIDDEN;
}

static void set_conflicts(const e3_partial *partial, e3_image *images, int count) {
    float x[E3_WEIGHED_SAMPLES], y[E3_WEIGHED_SAMPLES], z[E3_WEIGHED_SAMPLES];
    int strays = 0;
    for (int i = 0; i < count; i++)
        if (is_plain_stray(&images[i])) {
            x[strays] = partial->surface->points[i].x;
            y[strays] = partial->surface->points[i].y;
            z[strays++] = partial->surface->points[i].z;
        }
    float spacing =
        (float)partial->surface->spacing * sqrtf((float)partial->surface->count / (float)count);
    for (e3_image *image = images; image < images + count; image++) {
        if (!is_plain_stray(image))
            continue;
        vec3f at = image->at;
        float least = 1;
#pragma omp simd reduction(min : least)
        for (int k = 0; k < strays; k++)
            least = e3_minf(least, (x[k] - at.x) * (x[k] - at.x) + (y[k] - at.y) * (y[k] - at.y) +
                                       (z[k] - at.z) * (z[k] - at.z));
        image->conflict = e3_ramp((sqrtf(least) - image->nearest) / spacing, 0.8F, 0.3F);
    }
}

static int allowed_count(const e3_partial *partial, int wanted) {
    return e3_min_int(partial->surface->count,
                      (int)e3_clamp(wanted, LEAST_SAMPLES, E3_WEIGHED_SAMPLES));
}

int e3_land_images(const e3_partial *partial, const e3_isometry *move, int wanted,
                   e3_image images[E3_WEIGHED_SAMPLES]) {
    int count = allowed_count(partial, wanted);
    int16_t samples[E3_WEIGHED_SAMPLES];
    for (int i = 0; i < E3_WEIGHED_SAMPLES; i++)
        samples[i] = (int16_t)i;
    land_samples(partial, move, samples, count, images);
    if (partial->camera)
        set_sights(partial->camera, images, count);
    set_conflicts(partial, images, count);
    return count;
}

/* A fragment may be too short an arc for long turns, so each sample takes a short one both ways,
 * and keeps the better. The turns differ, so that no pitch of teeth or blades passes for round. */
static void land_short_turns(const e3_partial *partial, const e3_group *group, int count,
                             e3_image *images) {
    static const double travels[TRAVELS] = {0.16, 0.11, 0.19, 0.135};
    for (int k = 0; k < 2 * TRAVELS; k++) {
        double travel = k < TRAVELS ? -travels[k] : travels[k - TRAVELS];
        e3_isometry forth = e3_short_turn(partial, group, travel),
                    back = e3_short_turn(partial, group, -travel);
        int16_t samples[E3_WEIGHED_SAMPLES / (2 * TRAVELS)] = {0};
        e3_image firsts[E3_WEIGHED_SAMPLES / (2 * TRAVELS)];
        int all = 0, unmatched = 0;
        for (int i = k; i < count; i += 2 * TRAVELS)
            samples[all++] = (int16_t)i;
        land_samples(partial, &forth, samples, all, images);
        for (int i = 0; i < all; i++) {
            firsts[unmatched] = images[samples[i]];
            samples[unmatched] = samples[i];
            unmatched += firsts[unmatched].match != 1;
        }
        land_samples(partial, &back, samples, unmatched, images);
        for (int i = 0; i < unmatched; i++) {
            e3_image *second = &images[samples[i]];
            if (second->match - second->gap <= firsts[i].match - firsts[i].gap)
                *second = firsts[i];
        }
    }
}

static float turned_match(const e3_image *image) {
    return image->match * (float)e3_clamp(image->following, -2, 3);
}

float e3_repeating_share(const e3_partial *partial, const e3_group *group, int samples) {
    e3_image images[E3_WEIGHED_SAMPLES];
    int count = allowed_count(partial, samples);
    land_short_turns(partial, group, count, images);
    float match = 0, turned = 0;
    for (int i = 0; i < count; i++) {
        match += images[i].match / (float)count;
        turned += turned_match(&images[i]) / (float)count;
    }
    turned = (float)e3_clamp(turned, 0, match);
    return turned / (1.03F - match + turned);
}

/* ---- The terms ---- */

typedef struct {
    const e3_partial *partial;
    e3_isometry move; /* the group's generator, or of a wheel a long turn */
    int count;
    float worth[E3_WEIGHED_SAMPLES]; /* they sum to 1 */
    e3_image images[E3_WEIGHED_SAMPLES];
    float terms[E3_TERMS];
} weighing;

static void add_matches(weighing *w) {
    const e3_partial *partial = w->partial;
    float *terms = w->terms, matched = 0.01F;
    mat3 normals = {0};
    for (int i = 0; i < w->count; i++) {
        const e3_image *image = &w->images[i];
        vec3 way = vec3_sub(vec3_widen(image->at), vec3_widen(partial->surface->points[i]));
        vec3 normal = normal_of(partial, i);
        float travel = (float)vec3_length(way), moved = e3_ramp(travel, E3_UNMOVED, E3_MOVED);
        float plain = partial->plain[i], rough = e3_patch_roughness(&partial->surface->patches[i]);
        float worth = w->worth[i], telling = worth * (1 - plain / 2) *
                                             e3_match_worth(moved, image->turn, rough) *
                                             e3_sliding_discount(plain, image->turn);
        terms[E3_TERM_TIGHT] += telling * image->tight;
        terms[E3_TERM_SUPPORT] += telling * image->match;
        terms[E3_TERM_LOOSE] += telling * image->loose;
        terms[E3_TERM_TURNED] += worth * moved * turned_match(image);
        terms[E3_TERM_EDGES] += worth * image->edge * moved * (1 - plain);
        terms[E3_TERM_FLIPPED] += worth * image->flipped;
        terms[E3_TERM_ASTRAY] += worth * (1 - image->loose);
        float crossing = worth * (1 - moved) * (1 - rough);
        float slant = e3_ramp(image->turn * (1 - image->turn), 0.03F, 0.12F);
        terms[E3_TERM_SQUARE] += crossing * (1 - slant) * (1 - image->turn);
        terms[E3_TERM_OBLIQUE] += crossing * slant;
        if (image->gap > loose_height && fabs(vec3_dot(way, normal)) > 0.4 * travel)
            terms[E3_TERM_ADRIFT] += worth;
        terms[E3_TERM_TRAVEL] += worth * image->match * travel;
        matched += worth * image->match;
        normals = mat3_add_outer(normals, vec3_scale(normal, worth * image->match * moved), normal);
    }
    e3_eigen3 moments = e3_eigen3_of(normals);
    terms[E3_TERM_TRAVEL] /= matched;
    terms[E3_TERM_VARIETY] = (float)moments.values[1];
    terms[E3_TERM_RELIEF] = (float)moments.values[2];
}

/* Along a mirror's normal, or for another move along a direction that it turns most. */
static vec3 way_of(const e3_isometry *move) {
    vec3 way = {0, 0, 0};
    for (int row = 0; row < 3; row++) {
        vec3 change = vec3_sub(move->linear.row[row], mat3_identity().row[row]);
        way = vec3_length(change) > vec3_length(way) ? change : way;
    }
    return vec3_unit(way);
}

static void add_strays(weighing *w) {
    const e3_partial *partial = w->partial;
    float *terms = w->terms, sides[2] = {0, 0};
    vec3 way = way_of(&w->move);
    vec3 ahead = partial->camera ? partial->camera->viewpoint.ahead : (vec3){0, 0, 0};
    vec3 turned_ahead = mat3_apply_transposed(w->move.linear, ahead);
    e3_moments strays = {.weight = 1e-4};
    double before = -INFINITY, after = -INFINITY;
    for (int i = 0; i < w->count; i++) {
        const e3_image *image = &w->images[i];
        vec3 normal = normal_of(partial, i);
        double from = vec3_dot(way, vec3_widen(partial->surface->points[i]));
        double to = vec3_dot(way, vec3_widen(image->at));
        before = e3_max(before, from);
        after = e3_max(after, to);
        float worth = w->worth[i], stray = worth * image->stray, miss = worth * miss_of(image);
        terms[E3_TERM_SEAM] += worth * image->seam;
        if (image->sight == E3_SIGHT_HIDDEN) {
            if (vec3_dot(normal, turned_ahead) * vec3_dot(normal, ahead) > 0)
                terms[E3_TERM_UNSEEN] += worth * (1 - image->match);
            continue;
        }
        bool far = image->nearest >= E3_FARTHEST_IMAGE;
        terms[E3_TERM_STRAY] += stray;
        terms[far ? E3_TERM_FAR : E3_TERM_PEELED] += stray - worth * image->seam;
        terms[E3_TERM_CONFLICT] += worth * image->conflict;
        terms[E3_TERM_SHAPELESS] +=
            stray * e3_ramp(e3_patch_roughness(&partial->surface->patches[i]), 0.3F, 0.6F);
        terms[E3_TERM_EXPOSED] += image->sight == E3_SIGHT_EXPOSED ? miss : 0;
        terms[E3_TERM_DEEPLY_EXPOSED] += image->sight == E3_SIGHT_EXPOSED && far ? miss : 0;
        terms[E3_TERM_OUTSIDE] += image->sight == E3_SIGHT_OUTSIDE ? miss : 0;
        terms[E3_TERM_FRONTAL] +=
            miss * e3_ramp((float)fabs(vec3_dot(normal, turned_ahead)), 0.5F, 0.8F);
        sides[to > from] += miss;
        e3_moments_add(&strays, vec3_widen(image->at), miss);
    }
    mat3 scatter = e3_moments_covariance(&strays);
    terms[E3_TERM_SCATTER] =
        (float)sqrt(e3_max(scatter.row[0].x + scatter.row[1].y + scatter.row[2].z, 0));
    terms[E3_TERM_TWO_SIDED] = e3_minf(sides[0], sides[1]);
    terms[E3_TERM_GROWTH] = (float)fabs(after - before);
    terms[E3_TERM_SWING] = (float)vec3_distance(ahead, turned_ahead) / 2;
}

static void describe_scan(weighing *w) {
    const e3_partial *partial = w->partial;
    const double *moments = partial->surface->moments.values;
    float *terms = w->terms;
    for (int i = 0; i < w->count; i++) {
        float inward = (float)vec3_length(e3_patch_inward(&partial->surface->patches[i]));
        terms[E3_TERM_RIMS] += w->worth[i] * e3_ramp(inward, 0.2F, 0.35F);
        terms[E3_TERM_WALLS] += w->worth[i] * partial->plain[i];
    }
    terms[E3_TERM_WIDTH] = (float)sqrt(e3_max(moments[1], 0));
    terms[E3_TERM_DEPTH] = (float)sqrt(e3_max(moments[2], 0));
    terms[E3_TERM_SPACING] = (float)partial->surface->spacing;
    terms[E3_TERM_NOISE] = 4 * (float)partial->surface->noise;
    terms[E3_TERM_SEEN] = partial->camera != NULL;
    terms[E3_TERM_CERTAIN] = partial->camera && partial->camera->viewpoint.certain;
    terms[E3_TERM_UPRIGHT] = (float)vec3_length(partial->up);
    vec3 moved = mat3_apply(w->move.linear, partial->up);
    terms[E3_TERM_TILT] = (float)vec3_length(vec3_cross(moved, partial->up));
}

e3_evidence e3_weigh(const e3_partial *partial, const e3_group *group, int samples) {

    weighing w;
    w.partial = partial;
    memset(w.terms, 0, sizeof w.terms);
    bool wheel = e3_is_wheel(group) && group->family != E3_S2N;
    double share = group->order ? floor((group->order + 2) / 4.0) / group->order : 0.23;
    e3_group_witnesses(group, 1, &w.move);
    if (wheel)
        w.move =
            e3_isometry_about(mat3_rotation(group->frame.row[2], 2 * E3_PI * share), group->center);
    w.count = e3_land_images(partial, &w.move, samples, w.images);
    float total = 0;
    for (int i = 0; i < w.count; i++)
        total += partial->worth[i];
    for (int i = 0; i < w.count; i++)
        w.worth[i] = partial->worth[i] / total;
    describe_scan(&w);
    add_strays(&w);
    if (wheel)
        land_short_turns(partial, group, w.count, w.images);
    add_matches(&w);
    w.terms[E3_TERM_WHEEL] = wheel;
    w.terms[E3_TERM_ROUND] = !group->order;
    e3_evidence evidence;
    for (int term = 0; term < E3_TERMS; term++)
        evidence.inputs[term] = logf(e3_maxf(w.terms[term], 0) + E3_LEAST_TERM);
    return evidence;
}

double e3_model_odds(const e3_odds_model *model, const e3_evidence *evidence,
                     float units[E3_ODDS_UNITS]) {
    float odds = model->output[E3_ODDS_UNITS];
    for (int unit = 0; unit < E3_ODDS_UNITS; unit++) {
        float sum = model->hidden[unit][E3_TERMS];
#pragma omp simd reduction(+ : sum)
        for (int term = 0; term < E3_TERMS; term++)
            sum += model->hidden[unit][term] * evidence->inputs[term];
        odds += model->output[unit] * e3_maxf(sum, 0);
        units[unit] = e3_maxf(sum, 0);
    }
    return odds;
}

double e3_log_odds(const e3_evidence *evidence) {
    float units[E3_ODDS_UNITS];
    double sum = 0;
    for (int i = 0; i < E3_ODDS_MODELS; i++)
        sum += e3_model_odds(&e3_odds[i], evidence, units);
    return sum / E3_ODDS_MODELS;
}
