/* The symmetry gives the axes up to a few choices, such as which end is up. Each choice is scored
 * by the body's moments in that pose, and choices that the symmetry relates score the same. */
#include "ops/canonical.h"

#include "base/eigen3.h"
#include "base/matrix.h"
#include "base/parallel.h"
#include "base/sized.h"
#include "group/structure.h"

/* ---- Integrals over a body: by area for a mesh, and by weight for points. They follow the body's
 * pose exactly, as no sample of it would. ---- */

enum {
    MOST_SUMS = 32,
    PARTS = 64,
    LEAST_PART = 1024,
    MOST_FOR_CUBIC_RULE = 200000 /* triangles; finer ones are as good as points */
};

/* Adds the integrand's values at a point, times the weight, to `sums`. */
typedef void integrand_fn(const void *context, vec3 point, double weight, double *sums);

typedef struct {
    double weight, sums[MOST_SUMS];
} part;

typedef struct {
    const e3_body *body;
    integrand_fn *integrand;
    const void *context;
    int part_size;
    part *parts;
} integral;

/* Strang and Fix's rule of degree 3: every order of three barycentric coordinates. */
static void add_triangle(const integral *job, int triangle, part *total) {
    static const double shares[] = {0.659027622374092, 0.231933368553031, 0.109039009072877};
    const e3_body *body = job->body;
    double area = vec3_length(e3_body_area_vector(body, triangle));
    total->weight += area;
    if (body->triangle_count > MOST_FOR_CUBIC_RULE) {
        job->integrand(job->context, e3_body_middle(body, triangle), area, total->sums);
        return;
    }
    for (int first = 0; first < 3; first++)
        for (int step = 1; step < 3; step++) {
            vec3 point = {0, 0, 0};
            for (int k = 0; k < 3; k++)
                point = vec3_step(point, shares[k],
                                  e3_body_corner(body, triangle, (first + k * step) % 3));
            job->integrand(job->context, point, area / 6, total->sums);
        }
}

static void add_site(const integral *job, int site, part *total) {
    const e3_body *body = job->body;
    double weight = body->shape.weights ? body->shape.weights[body->sources[site]] : 1;
    total->weight += weight;
    job->integrand(job->context, e3_body_exact(body, (size_t)site), weight, total->sums);
}

static void add_part(const void *context, int first, int count) {
    const integral *job = context;
    part total = {0};
    for (int i = first; i < first + count; i++)
        (job->body->kind == E3_BODY_MESH ? add_triangle : add_site)(job, i, &total);
    job->parts[first / job->part_size] = total;
}

static e3sym_status find_means(const e3_body *body, integrand_fn *integrand, const void *context,
                               double means[MOST_SUMS], e3_task *task) {
    int count = body->kind == E3_BODY_MESH ? body->triangle_count : body->count;
    part parts[PARTS], whole = {0};
    integral job = {body, integrand, context, e3_max_int(count / PARTS + 1, LEAST_PART), parts};
    e3_parallel(add_part, &job, count, job.part_size,
                e3_threads_for(task, (size_t)count, 4 * LEAST_PART));
    for (int p = 0; p < e3_block_count(count, job.part_size); p++) {
        whole.weight += parts[p].weight;
        for (int k = 0; k < MOST_SUMS; k++)
            whole.sums[k] += parts[p].sums[k];
    }
    if (!(whole.weight > 0))
        return e3_fail(task->error, E3SYM_ERROR_SHAPE, "the shape's triangles have no area");
    for (int k = 0; k < MOST_SUMS; k++)
        means[k] = whole.sums[k] / whole.weight;
    return E3SYM_OK;
}

static void add_low_moments(const void *context, vec3 p, double weight, double *sums) {
    (void)context;
    const double terms[] = {p.x,       p.y,       p.z,       p.x * p.x, p.y * p.y,
                            p.z * p.z, p.x * p.y, p.x * p.z, p.y * p.z};
    for (size_t k = 0; k < sizeof terms / sizeof *terms; k++)
        sums[k] += weight * terms[k];
}

/* The centre is the centroid, moved onto what the group leaves in place. */
static e3sym_status find_spread(const e3_chosen *chosen, vec3 *center, mat3 *covariance,
                                e3_task *task) {
    double m[MOST_SUMS];
    E3_TRY(find_means(&chosen->body, add_low_moments, NULL, m, task));
    vec3 centroid = {m[0], m[1], m[2]};
    mat3 second = {{{m[3], m[6], m[7]}, {m[6], m[4], m[8]}, {m[7], m[8], m[5]}}};
    const e3_group *group = &chosen->group;
    *covariance = mat3_add_outer(second, vec3_scale(centroid, -1), centroid);
    *center = vec3_add(group->center,
                       mat3_apply(e3_group_freedom(group), vec3_sub(centroid, group->center)));
    return E3SYM_OK;
}

/* ---- The canonical pose ---- */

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
/* A body with one mirror points its narrow end along y, where it has one. The taper
 * varies least among shapes of one kind: it is 0.28 +- 0.1 over 90 faces' landmarks, whose other
 * third moments change sign. */
static const double LEAST_TAPER = 0.002;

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

static void add_harmonics(const void *context, vec3 point, double weight, double *restrict sums) {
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

/* How far the body narrows along y, as a triangle does towards its apex: the third harmonic
 * y^3 - 3 y r^2, where r is the distance from the line of y. */
static void add_taper(const void *context, vec3 point, double weight, double *sums) {
    const cylinder *about = context;
    vec3 p = vec3_scale(mat3_apply(about->frame, vec3_sub(point, about->center)), about->scale);
    *sums += weight * p.y * (4 * p.y * p.y - 3 * vec3_dot(p, p));
}

e3sym_status e3_canonical_motion(const e3_chosen *chosen, e3_isometry *motion, e3_task *task) {
    const e3_group *group = &chosen->group;
    int dimensions = chosen->body.shape.dimensions;
    vec3 center;
    mat3 c;
    E3_TRY(find_spread(chosen, &center, &c, task));
    start from = start_of(group, c, dimensions);
    if (dimensions == 2)
        from.frame = mat3_frame((vec3){0, 0, 1}, from.frame.row[0]);
    cylinder about = {from.frame, center,
                      1 / sqrt(e3_max(c.row[0].x + c.row[1].y + c.row[2].z, 1e-30)), from.order};
    double means[MOST_SUMS];
    E3_TRY(find_means(&chosen->body, add_harmonics, &about, means, task));
    harmonics moments;
    memcpy(&moments, means, sizeof moments);
    mat3 frame = about.frame = best_frame(&from, &moments, dimensions);
    if (group->family == E3_CNH && group->order == 1) {
        E3_TRY(find_means(&chosen->body, add_taper, &about, means, task));
        if (means[0] < -LEAST_TAPER)
            frame = turned(frame, E3_PI);
    }
    *motion = (e3_isometry){frame, vec3_scale(mat3_apply(frame, about.center), -1)};
    return E3SYM_OK;
}

/* ---- The nearest pose ---- */

/* The least turn that takes a unit vector onto a coordinate axis. */
static mat3 turn_onto_axis(vec3 unit) {
    mat3 axes = mat3_identity();
    vec3 nearest = axes.row[0];
    for (int k = 1; k < 3; k++)
        if (fabs(vec3_dot(unit, axes.row[k])) > fabs(vec3_dot(unit, nearest)))
            nearest = axes.row[k];
    nearest = vec3_scale(nearest, copysign(1, vec3_dot(unit, nearest)));
    return mat3_multiply(mat3_mirror(nearest), mat3_mirror(vec3_unit(vec3_add(unit, nearest))));
}

/* Replaces `best` by any lesser turn that takes the frame's rows onto the coordinate axes. */
static void try_frame(mat3 frame, int dimensions, mat3 *best) {
    mat3 axes = mat3_identity();
    for (int z = dimensions == 2 ? 4 : 0; z < 6; z++)
        for (int x = 0; x < 6; x++) {
            if (x / 2 == z / 2)
                continue;
            mat3 target = mat3_frame(vec3_scale(axes.row[z / 2], z % 2 ? -1 : 1),
                                     vec3_scale(axes.row[x / 2], x % 2 ? -1 : 1));
            mat3 turn = mat3_multiply(mat3_transposed(target), frame);
            if (turn.row[0].x + turn.row[1].y + turn.row[2].z >
                best->row[0].x + best->row[1].y + best->row[2].z)
                *best = turn;
        }
}

static mat3 least_turn(const e3_group *group, int dimensions) {
    if (group->family == E3_KH || (group->order == 1 && group->family != E3_CNH))
        return mat3_identity();
    if (group->family <= E3_S2N || group->family >= E3_CINFV)
        return turn_onto_axis(group->frame.row[2]);
    mat3 best = mat3_scale(mat3_identity(), -1);
    /* These steps reach every mirror and every two-fold axis round the main one. */
    for (int i = 0; group->family < E3_T && i < 2 * group->order;
         i += group->family == E3_DND ? 1 : 2)
        try_frame(turned(group->frame, E3_PI * i / (2 * group->order)), dimensions, &best);
    for (int i = 0; group->family >= E3_T && i < e3_group_size(group); i++) {
        mat3 frame = mat3_multiply(group->frame, e3_group_element(group, i).linear);
        try_frame(mat3_frame(frame.row[2], frame.row[0]), dimensions, &best);
    }
    if (group->family == E3_TD)
        try_frame(turned(group->frame, E3_PI / 4), dimensions, &best);
    return best;
}

/* It turns about the centre, which then moves only across the mirror or the axis. */
static e3sym_status nearest_motion(const e3_chosen *chosen, e3_isometry *motion, e3_task *task) {
    const e3_body *body = &chosen->body;
    vec3 center;
    E3_TRY(find_spread(chosen, &center, &(mat3){0}, task));
    mat3 turn = least_turn(&chosen->group, body->shape.dimensions);
    vec3 given = vec3_scale(e3_body_outward(body, center), 1 / body->size);
    vec3 kept = mat3_apply(
        turn, mat3_apply(e3_group_freedom(&chosen->group), mat3_apply_transposed(turn, given)));
    *motion = (e3_isometry){turn, vec3_sub(kept, mat3_apply(turn, center))};
    return E3SYM_OK;
}

/* ---- The call ---- */

static const e3sym_pose defaults = {.size = sizeof defaults, .up = E3SYM_Z, .mirror = E3SYM_X};

void e3sym_pose_init(e3sym_pose *pose, size_t size) {
    e3_sized_init(pose, size, &defaults, sizeof defaults);
}

static e3sym_status check_pose(e3sym_pose *pose, int dimensions, e3_task *task) {
    if (dimensions == 2)
        pose->up = E3SYM_Z;
    if ((unsigned)pose->up > E3SYM_Z || (unsigned)pose->mirror > E3SYM_Z)
        return e3_fail(task->error, E3SYM_ERROR_ARGUMENT, "a direction of the pose is unknown");
    if (pose->up == pose->mirror && !pose->nearest)
        return e3_fail(task->error, E3SYM_ERROR_ARGUMENT,
                       "the main axis and the mirror's normal cannot have the same direction");
    return E3SYM_OK;
}

static double lowest_along(const e3_body *body, vec3 direction) {
    double lowest = INFINITY;
    for (int i = 0; i < body->count; i++)
        lowest = e3_min(lowest, vec3_dot(direction, e3_body_exact(body, (size_t)i)));
    return lowest;
}

static e3sym_status align(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                          const e3sym_pose *asked, double *matrix, e3_task *task) {
    E3_REQUIRE(task, matrix, "the place for the matrix");
    e3sym_pose pose = defaults;
    E3_TRY(e3_sized_read(asked, &pose, sizeof pose, "e3sym_pose", task->error));
    e3_chosen chosen;
    E3_TRY(e3_choose(&chosen, shape, symmetry, true, task));
    const e3_body *body = &chosen.body;
    E3_TRY(e3_require_closed(&chosen, task));
    E3_TRY(check_pose(&pose, body->shape.dimensions, task));
    E3_TRY(e3_task_progress(task, "align", 0.3));
    e3_isometry motion;
    E3_TRY((pose.nearest ? nearest_motion : e3_canonical_motion)(&chosen, &motion, task));

    mat3 axes = mat3_identity();
    mat3 convention =
        pose.nearest ? axes : mat3_transposed(mat3_frame(axes.row[pose.up], axes.row[pose.mirror]));
    motion = (e3_isometry){mat3_multiply(convention, motion.linear),
                           mat3_apply(convention, motion.shift)};
    if (pose.ground) {
        int up =
            body->shape.dimensions == 2 ? pose.nearest || pose.mirror == E3SYM_X : (int)pose.up;
        double lowest = lowest_along(body, motion.linear.row[up]);
        motion.shift = vec3_step(vec3_across(motion.shift, axes.row[up]), -lowest, axes.row[up]);
    }
    motion.shift =
        vec3_sub(vec3_scale(motion.shift, body->size), mat3_apply(motion.linear, body->center));
    e3_matrix_store(&motion, body->shape.dimensions, matrix);
    return E3SYM_OK;
}

e3sym_status e3sym_align(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                         const e3sym_pose *pose, const e3sym_options *options, double *matrix,
                         e3sym_error *error) {
    E3_RUN_TASK(options, error, align(shape, symmetry, pose, matrix, &task));
}
