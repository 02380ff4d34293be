/* The symmetry gives the axes up to a few choices, such as which end is up. Each choice is scored
 * by the body's moments in that pose, and choices that the symmetry relates score the same. */
#include "ops/canonical.h"

#include "base/eigen3.h"
#include "group/structure.h"
#include "ops/moments.h"

/* Moments are the means of a profile, a function of radius and height, times exp(i m angle). */
enum {
    PROFILES = 5,
    HARMONICS = 3 /* m is 0, the order of z, and twice that */
};

/* Each profile counts for less than the one before, by a ratio that no shape is likely to cancel.
 */
static const double PROFILE_WEIGHTS[PROFILES] = {1, 0.61, 0.37, 0.23, 0.14};
static const bool PROFILE_IS_ODD[PROFILES] = {false, true, true, false, false};
static const double SINE_WEIGHT = 0.79, SECOND_HARMONIC_WEIGHT = 0.05;
/* Principal moments that differ by less than this share do not give directions. */
static const double EQUAL_MOMENTS = 1e-3;

typedef struct {
    mat3 frame;
    vec3 center;
    double scale; /* one over the radius of gyration */
    int order;
} cylinder;

typedef struct {
    double cosine, sine;
} phasor;

typedef struct {
    phasor of[HARMONICS][PROFILES];
} harmonics;

static phasor times(phasor a, phasor b) {
    return (phasor){a.cosine * b.cosine - a.sine * b.sine, a.cosine * b.sine + a.sine * b.cosine};
}

static phasor power(phasor base, int exponent) {
    phasor product = {1, 0};
    for (; exponent; exponent /= 2, base = times(base, base))
        if (exponent % 2)
            product = times(product, base);
    return product;
}

static void add_harmonics(const void *context, vec3 point, double weight, double *sums) {
    const cylinder *about = context;
    vec3 p = vec3_scale(mat3_apply(about->frame, vec3_sub(point, about->center)), about->scale);
    double rr = p.x * p.x + p.y * p.y, radius = sqrt(rr), zz = p.z * p.z;
    phasor turn =
        radius > 0 ? power((phasor){p.x / radius, p.y / radius}, about->order) : (phasor){0, 0};
    const double profiles[PROFILES] = {rr, p.z * rr, -p.z * zz, rr * rr, rr * zz * zz};
    phasor wave = {weight, 0};
    for (int m = 0; m < HARMONICS; m++) {
        for (int k = 0; k < PROFILES; k++) {
            /* The angle means nothing on the axis, so a wave must fade there. */
            double profile = m && k == 2 ? profiles[k] * radius : profiles[k];
            *sums++ += wave.cosine * profile;
            *sums++ += wave.sine * profile;
        }
        wave = times(wave, turn);
    }
}

/* The moments after a turn of the frame by `angle` about z, then perhaps a half turn about x. */
static double score_of(const harmonics *moments, int order, double angle, bool flipped) {
    double score = 0;
    for (int m = 0; m < HARMONICS; m++)
        for (int k = 0; k < PROFILES; k++) {
            phasor back = {cos(m * order * angle), -sin(m * order * angle)};
            phasor moment = times(moments->of[m][k], back);
            double value = moment.cosine + (flipped ? -SINE_WEIGHT : SINE_WEIGHT) * moment.sine;
            /* Low moments win, so the wide end goes to the bottom and the long way along y. */
            double sign = flipped && PROFILE_IS_ODD[k] ? 1 : -1;
            score += sign * PROFILE_WEIGHTS[k] * (m == 2 ? SECOND_HARMONIC_WEIGHT : 1) * value;
        }
    return score;
}

/* The angle at which the strongest wave round z peaks. */
static double crest_of(const harmonics *moments, int order) {
    double strongest = 0, angle = 0;
    for (int m = 1; m < HARMONICS; m++)
        for (int k = 0; k < PROFILES; k++) {
            phasor moment = moments->of[m][k];
            double strength = PROFILE_WEIGHTS[k] * (m == 2 ? SECOND_HARMONIC_WEIGHT : 1) *
                              hypot(moment.cosine, moment.sine);
            if (strength > strongest) {
                strongest = strength;
                angle = atan2(moment.sine, moment.cosine) / (m * order);
            }
        }
    return angle;
}

/* What the symmetry and the second moments settle. */
typedef struct {
    mat3 frame;
    int order;  /* of z */
    int steps;  /* x may turn by any multiple of 2 pi / (order * steps) */
    bool loose; /* only the harmonics can place x */
} start;

/* The covariance within the plane across a unit vector, which becomes its last eigenvector. */
static e3_eigen3 spread_across(mat3 covariance, vec3 unit) {
    mat3 flatten = mat3_add_outer(mat3_identity(), vec3_scale(unit, -1), unit);
    mat3 flat = mat3_multiply(flatten, mat3_multiply(covariance, flatten));
    return e3_eigen3_of(mat3_add_outer(flat, vec3_scale(unit, -1), unit));
}

static start start_about(vec3 z, int order, mat3 covariance) {
    e3_eigen3 across = spread_across(covariance, z);
    bool loose = order > 2 || across.values[1] > (1 - EQUAL_MOMENTS) * across.values[0];
    return (start){mat3_frame(z, across.vectors.row[1]), order, loose ? 4 : 2 / order, loose};
}

/* Of three two-fold axes, the longest stands up. */
static mat3 longest_up(mat3 frame, mat3 covariance) {
    int longest = 0;
    double variances[3];
    for (int i = 0; i < 3; i++) {
        variances[i] = vec3_dot(frame.row[i], mat3_apply(covariance, frame.row[i]));
        longest = variances[i] > variances[longest] ? i : longest;
    }
    return mat3_frame(frame.row[longest], frame.row[(longest + 1) % 3]);
}

static mat3 turned(mat3 frame, double angle) {
    return mat3_frame(frame.row[2],
                      vec3_step(vec3_scale(frame.row[0], cos(angle)), sin(angle), frame.row[1]));
}

static start start_of(const e3_group *group, mat3 covariance, int dimensions) {
    mat3 frame = group->frame;
    vec3 z = frame.row[2], flat = {0, 0, 1};
    int order = group->order;
    switch (group->family) {
    case E3_CN:
    case E3_CNH:
    case E3_S2N:
        if (group->family == E3_CNH && order == 1) {
            vec3 up = dimensions == 2 ? flat : spread_across(covariance, z).vectors.row[0];
            return (start){mat3_frame(up, z), 1, 2, false};
        }
        if (order == 1) {
            e3_eigen3 axes = e3_eigen3_of(covariance);
            bool flattened = axes.values[1] > (1 - EQUAL_MOMENTS) * axes.values[0];
            z = dimensions == 2 ? flat : axes.vectors.row[flattened ? 2 : 0];
        }
        return start_about(z, order, covariance);
    case E3_CNV:
    case E3_DN:
    case E3_DNH:
    case E3_DND:
        if (order == 2 && group->family != E3_CNV && group->family != E3_DND)
            frame = longest_up(frame, covariance);
        if (group->family == E3_DND || group->family == E3_DNH) {
            /* The normal of a mirror lies a quarter turn from a line in it. */
            double line = group->family == E3_DND ? E3_PI / (2 * order) : 0;
            frame = turned(frame, line + E3_PI / 2);
        }
        return (start){frame, order, 2, false};
    case E3_TD:
        return (start){turned(frame, E3_PI / 4), 2, 2, false};
    case E3_CINFV:
    case E3_DINFH:
    case E3_KH:
        return start_about(z, 1, covariance);
    default:
        return (start){frame, 2, group->family == E3_T || group->family == E3_TH ? 2 : 1, false};
    }
}

static mat3 best_frame(const start *from, const harmonics *moments, int dimensions) {
    double first = from->loose ? crest_of(moments, from->order) : 0, best = -INFINITY;
    mat3 frame = from->frame;
    for (int flipped = 0; flipped <= (dimensions == 3); flipped++)
        for (int step = 0; step < from->steps; step++) {
            double angle = first + 2 * E3_PI * step / (from->order * from->steps);
            double score = score_of(moments, from->order, angle, flipped);
            if (score > best) {
                best = score;
                frame = turned(from->frame, angle);
                frame = mat3_frame(vec3_scale(frame.row[2], flipped ? -1 : 1), frame.row[0]);
            }
        }
    return frame;
}

e3sym_status e3_canonical_motion(const e3_chosen *chosen, e3_isometry *motion, e3_task *task) {
    const e3_group *group = &chosen->group;
    int dimensions = chosen->body.shape.dimensions;
    e3_body_spread spread;
    E3_TRY(e3_body_spread_of(&chosen->body, &spread, task));
    mat3 c = spread.covariance;
    vec3 slide = mat3_apply(e3_group_freedom(group), vec3_sub(spread.centroid, group->center));
    start from = start_of(group, c, dimensions);
    if (dimensions == 2)
        from.frame = mat3_frame((vec3){0, 0, 1}, from.frame.row[0]);
    cylinder about = {from.frame, vec3_add(group->center, slide),
                      1 / sqrt(e3_max(c.row[0].x + c.row[1].y + c.row[2].z, 1e-30)), from.order};
    double means[E3_MOST_SUMS];
    E3_TRY(e3_body_means(&chosen->body, add_harmonics, &about, means, task));
    harmonics moments;
    memcpy(&moments, means, sizeof moments);
    mat3 frame = best_frame(&from, &moments, dimensions);
    *motion = (e3_isometry){frame, vec3_scale(mat3_apply(frame, about.center), -1)};
    return E3SYM_OK;
}
