/* The axis about which the samples fall on the thinnest profile.
 *
 * Every normal of a surface of revolution meets its axis, which gives rough ones. But a sherd is
 * often nearly a piece of a sphere, and noisy normals hide the faint differences that fix its axis.
 * A profile pools each ring of samples, so its normals are clean. It is made of arcs of parabolas,
 * each split end to end or into the two sides of a wall where that shortens the description
 * (Rissanen, 1978), and the axis moves by Gauss-Newton steps. */
#include "propose/revolution.h"

#include "base/random.h"
#include "base/solve.h"
#include "fit/evidence.h"
#include "fit/overlap.h"
#include "propose/linear_complex.h"

#include <string.h>

/* ---- Rough axes: seen along one, two normals cross at it ---- */

enum {
    DIRECTIONS = 400,
    ROUND_GUESSES = 5,
    PAIRS = 2,
    PROBES = 96
};

/* A normal meets the axis while it leans less than this from the plane through both. */
static const float lean_sine = 0.15F;
static const float least_share = 0.35F;
static const double widest_radius = 3, same_cosine = 0.95;

typedef struct {
    vec3 direction, point;
    float share;
} line;

static float meeting_share(const e3_probes *probes, vec3 direction, vec3 point) {
    vec3f a = vec3_narrow(direction), b = vec3_narrow(vec3_cross(point, direction));
    int count = e3_min_int(probes->count, PROBES);
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < count; i++) {
        float x = probes->point[0][i], y = probes->point[1][i], z = probes->point[2][i];
        vec3f velocity = {a.y * z - a.z * y + b.x, a.z * x - a.x * z + b.y,
                          a.x * y - a.y * x + b.z};
        float lean = velocity.x * probes->normal[0][i] + velocity.y * probes->normal[1][i] +
                     velocity.z * probes->normal[2][i];
        float limit = lean_sine * lean_sine *
                      (velocity.x * velocity.x + velocity.y * velocity.y + velocity.z * velocity.z);
        sum += limit / (limit + lean * lean + 1e-12F);
    }
    return sum / (float)count;
}

static line best_along(const e3_partial *partial, vec3 direction, int pairs, e3_random *random) {
    line best = {direction, {0, 0, 0}, 0};
    for (int pair = 0, tries = 0; pair < pairs && tries < 8 * pairs; tries++) {
        uint32_t i = e3_random_below(random, (uint32_t)partial->surface->count);
        uint32_t j = e3_random_below(random, (uint32_t)partial->surface->count);
        vec3 normal = vec3_widen(partial->surface->patches[i].normal),
             from = vec3_widen(partial->surface->points[i]);
        vec3 across = vec3_cross(direction, vec3_widen(partial->surface->patches[j].normal));
        double sine = vec3_dot(normal, across);
        if (fabs(sine) < 0.2)
            continue;
        pair++;
        double radius =
            vec3_dot(vec3_sub(vec3_widen(partial->surface->points[j]), from), across) / sine;
        vec3 point = vec3_across(vec3_step(from, radius, normal), direction);
        float share =
            fabs(radius) < widest_radius ? meeting_share(partial->probes, direction, point) : 0;
        best = share > best.share ? (line){direction, point, share} : best;
    }
    return best;
}

/* The lines that the most normals meet. Returns how many. */
static int guess_round_axes(const e3_partial *partial, e3_group guesses[ROUND_GUESSES]) {
    enum {
        SURE_PAIRS = 48
    };
    line lines[DIRECTIONS + E3_MAX_DIRECTIONS];
    e3_random random = {1};
    int tried = 0, count = 0;
    for (; tried < e3_axis_direction_count(partial); tried++)
        lines[tried] = best_along(partial, e3_axis_direction(partial, tried), SURE_PAIRS, &random);
    for (int i = 0; partial->dimensions == 3 && i < DIRECTIONS; i++)
        lines[tried++] = best_along(partial, e3_spiral_direction(i, DIRECTIONS), PAIRS, &random);
    while (count < ROUND_GUESSES) {
        line best = {.share = least_share};
        for (int i = 0; i < tried; i++)
            best = lines[i].share > best.share ? lines[i] : best;
        if (best.share == least_share)
            break;
        guesses[count++] = e3_group_of_rotation(best.direction, best.point, 0);
        for (int i = 0; i < tried; i++)
            if (fabs(vec3_dot(lines[i].direction, best.direction)) > same_cosine)
                lines[i].share = 0;
    }
    return count;
}

bool e3_looks_round(const e3_surface *surface, bool as_piece) {
    static const double angle = 0.4, reach = 0.012, least_landing = 0.7, least_turned = 0.2;
    e3_normal_lines lines = {0};
    for (int i = 0; i < e3_min_int(surface->probe_count, 2 * PROBES); i++) {
        const e3_surfel *disc = &surface->surfels[surface->probes[i]];
        e3_normal_lines_add(&lines, vec3_widen(disc->point), vec3_widen(disc->normal),
                            e3_square(1 - disc->roughness));
    }
    e3_linear_complex motion = e3_fit_linear_complex(lines, 0.01);
    vec3 axis = motion.turn, point = vec3_cross(axis, motion.shift);
    e3_isometry turn = e3_isometry_about(mat3_rotation(axis, angle), point);
    e3_landing landings[E3_LANDING_BATCH];
    e3_surface_pair pair = e3_surface_on_itself(surface);
    int count = e3_land(&pair, &turn, E3_LANDING_BATCH, 2 * reach, landings), landed = 0,
        turned = 0;
    for (const e3_landing *l = landings; l < landings + count; l++) {
        landed += l->distance < reach;
        turned +=
            l->distance < reach && l->tilt < angle / 2 && fabs(vec3_dot(l->normal, axis)) < 0.7;
    }
    bool round = landed > least_landing * count && turned > least_turned * count;
    if (!round || !as_piece)
        return round;
    turn = e3_isometry_about(mat3_rotation(axis, E3_PI), point);
    e3_land(&pair, &turn, count, 6 * reach, landings);
    int lost = 0;
    for (const e3_landing *l = landings; l < landings + count; l++)
        lost += l->distance > 5 * reach;
    return lost > (1 - least_landing) * count;
}

/* ---- A profile as arcs ---- */

typedef struct {
    float x, y;
    int source;
} arc_point;

/* In the frame at (x, y) whose first axis is `along`, the curve is v = a0 + a1 u + a2 u^2. */
typedef struct {
    int first, count; /* of its points */
    float x, y, along_x, along_y;
    float terms[3];
    float variance, spread; /* about the curve, and the standard deviation along it */
} parabola;

enum {
    LEAST_ARC_POINTS = 16
};

static inline float arc_place(const parabola *arc, const arc_point *p) {
    return (p->x - arc->x) * arc->along_x + (p->y - arc->y) * arc->along_y;
}

static inline float arc_residual(const parabola *arc, const arc_point *p) {
    float u = arc_place(arc, p),
          v = (p->y - arc->y) * arc->along_x - (p->x - arc->x) * arc->along_y;
    return v - (arc->terms[0] + u * (arc->terms[1] + u * arc->terms[2]));
}

enum {
    MOST_DEPTH = 6
};

static const double least_variance = 2e-4 * 2e-4;
/* A shorter arc is not split end to end: its halves could lie across the wall. */
static const float shortest_spread = 0.04F;
/* Of its three terms and its variance, in nats. */
static const double price_of_arc = 8;

static parabola fit_arc(const arc_point *points, int first, int count) {
    const arc_point *p = points + first;
    float x = 0, y = 0, xx = 0, xy = 0, yy = 0, share = 1 / (float)count;
#pragma omp simd reduction(+ : x, y, xx, xy, yy)
    for (int i = 0; i < count; i++) {
        float dx = p[i].x - p->x, dy = p[i].y - p->y;
        x += dx;
        y += dy;
        xx += dx * dx;
        xy += dx * dy;
        yy += dy * dy;
    }
    float angle = atan2f(2 * (xy - x * y * share), xx - yy - (x * x - y * y) * share) / 2;
    parabola arc = {.first = first,
                    .count = count,
                    .x = p->x + x * share,
                    .y = p->y + y * share,
                    .along_x = cosf(angle),
                    .along_y = sinf(angle)};
    /* The frame leaves u and v with no mean and no correlation. */
    float u2 = 0, u3 = 0, u4 = 0, vu2 = 0, vv = 0;
#pragma omp simd reduction(+ : u2, u3, u4, vu2, vv)
    for (int i = 0; i < count; i++) {
        float u = arc_place(&arc, p + i), v = arc_residual(&arc, p + i);
        u2 += u * u;
        u3 += u * u * u;
        u4 += u * u * u * u;
        vu2 += v * u * u;
        vv += v * v;
    }
    double lhs[3][3] = {{count, 0, u2}, {0, u2 + 1e-9, u3}, {u2, u3, 1.0001 * u4 + 1e-9}};
    double terms[3] = {0, 0, vu2};
    e3_solve_definite(3, &lhs[0][0], terms);
    for (int i = 0; i < 3; i++)
        arc.terms[i] = (float)terms[i];
    arc.variance =
        (float)(e3_max(vv - terms[2] * vu2, 0) / e3_max_int(count - 3, 1) + least_variance);
    arc.spread = sqrtf(u2 * share);
    return arc;
}

static double length_of(const parabola *arc) {
    return arc->count * logf(arc->variance) / 2 + price_of_arc;
}

/* False if either half would be too small. */
static bool split(arc_point *points, const parabola *arc, bool by_side, parabola halves[2]) {
    arc_point *p = points + arc->first;
    int lower = 0;
    for (int i = 0; i < arc->count; i++) {
        arc_point point = p[i];
        p[i] = p[lower];
        p[lower] = point;
        lower += (by_side ? arc_residual(arc, &point) : arc_place(arc, &point)) < 0;
    }
    if (e3_min_int(lower, arc->count - lower) < LEAST_ARC_POINTS)
        return false;
    halves[0] = fit_arc(points, arc->first, lower);
    halves[1] = fit_arc(points, arc->first + lower, arc->count - lower);
    return true;
}

static double describe(arc_point *points, const parabola *arc, int depth, parabola *arcs,
                       int *count) {
    int before = *count;
    double whole = length_of(arc), by_sides = INFINITY;
    parabola halves[2];
    if (split(points, arc, true, halves))
        by_sides = length_of(&halves[0]) + length_of(&halves[1]) + arc->count * log(2);
    if (depth < MOST_DEPTH && arc->spread > shortest_spread && split(points, arc, false, halves)) {
        double by_ends = describe(points, &halves[0], depth + 1, arcs, count);
        by_ends += describe(points, &halves[1], depth + 1, arcs, count);
        if (by_ends < e3_min(whole, by_sides))
            return by_ends;
    }
    if (by_sides < whole && split(points, arc, true, arcs + before)) {
        *count = before + 2;
        return by_sides;
    }
    arcs[before] = *arc;
    *count = before + 1;
    return whole;
}

/* Reorders the points so that each arc's are together. `arcs` has room for one more than count /
 * LEAST_ARC_POINTS. Returns the length of the description, in nats: the sum over the points of
 * the log of their arc's standard deviation, and a price for each split. */
static double fit_arcs(arc_point *points, int count, parabola *arcs, int *arc_count) {
    parabola all = fit_arc(points, 0, count);
    *arc_count = 0;
    return describe(points, &all, 0, arcs, arc_count);
}

/* ---- The axis of the thinnest profile ---- */

enum {
    ARC_TERMS = 3,
    UNKNOWNS = 4, /* the axis tilts about its x and y, and shifts along them */
    COLUMNS = ARC_TERMS + UNKNOWNS + 1
};

static const double settled = 5e-4, longest_step = 0.4;
/* A residual of this many variances halves a sample's weight. */
static const float outlying = 8;

typedef struct {
    int count;
    vec3f *places;     /* in the axis's frame */
    arc_point *points; /* radius and height */
    parabola *arcs;
    bool upright; /* the axis may shift, but not tilt */
    /* The normal equations, with the right-hand side as a last row and column. */
    double products[UNKNOWNS + 1][UNKNOWNS + 1];
} profile;

/* Moving the axis by w x p + v lowers a residual along the normal n by w . (p x n) + v . n. The
 * arc's own terms are unknowns too, and are eliminated. */
static void add_arc(profile *p, const parabola *arc) {
    double sums[COLUMNS][COLUMNS] = {{1e-6}, {0, 1e-6}, {0, 0, 1e-6}};
    for (const arc_point *point = p->points + arc->first;
         point < p->points + arc->first + arc->count; point++) {
        vec3 place = vec3_widen(p->places[point->source]);
        double u = arc_place(arc, point), residual = arc_residual(arc, point);
        double slope = arc->terms[1] + 2 * u * arc->terms[2];
        double outward = -(arc->along_y + slope * arc->along_x) / point->x;
        vec3 normal = {outward * place.x, outward * place.y, arc->along_x - slope * arc->along_y};
        vec3 turn = vec3_cross(place, normal);
        const double row[COLUMNS] = {1, u, u * u, turn.x, turn.y, normal.x, normal.y, residual};
        double weight = 1 / (arc->variance + residual * residual / outlying);
        for (int i = 0; i < COLUMNS; i++)
            for (int j = i & ~1; j < COLUMNS; j++)
                sums[i][j] += weight * row[i] * row[j];
    }
    for (int term = 0; term < ARC_TERMS; term++)
        for (int i = term + 1; i < COLUMNS; i++)
            for (int j = i; j < COLUMNS; j++)
                sums[i][j] -= sums[term][i] * sums[term][j] / sums[term][term];
    for (int i = 0; i <= UNKNOWNS; i++)
        for (int j = i; j <= UNKNOWNS; j++)
            p->products[j][i] = p->products[i][j] += sums[ARC_TERMS + i][ARC_TERMS + j];
}

/* Returns the profile's thickness. */
static double set_equations(const e3_partial *partial, const e3_group *axis, profile *p) {
    for (int i = 0; i < p->count; i++) {
        vec3f at = p->places[i] = vec3_narrow(
            mat3_apply(axis->frame, vec3_sub(vec3_widen(partial->whole->points[i]), axis->center)));
        p->points[i] = (arc_point){sqrtf(at.x * at.x + at.y * at.y + 1e-12F), at.z, i};
    }
    int arc_count;
    double length = fit_arcs(p->points, p->count, p->arcs, &arc_count);
    memset(p->products, 0, sizeof p->products);
    for (int i = 0; i < arc_count; i++)
        add_arc(p, &p->arcs[i]);
    return exp(length / p->count);
}

static void solve(const profile *p, double rhs[UNKNOWNS]) {
    double lhs[UNKNOWNS][UNKNOWNS];
    for (int i = 0; i < UNKNOWNS; i++) {
        memcpy(lhs[i], p->products[i], sizeof lhs[i]);
        lhs[i][i] += 1 + (p->upright && i < 2 ? 1e9 : 1e-9) * (1 + lhs[i][i]);
    }
    e3_solve_definite(UNKNOWNS, &lhs[0][0], rhs);
}

/* Returns how far it moved. */
static double take_step(const profile *p, e3_group *axis) {
    double motion[UNKNOWNS];
    memcpy(motion, p->products[UNKNOWNS], sizeof motion);
    solve(p, motion);
    vec3 tilt = p->upright ? (vec3){0, 0, 0} : (vec3){motion[1], -motion[0], 0};
    vec3 shift = {motion[2], motion[3], 0};
    double length = vec3_length(tilt) + vec3_length(shift),
           scale = e3_min(1, longest_step / (length + 1e-30));
    vec3 direction = vec3_step(axis->frame.row[2], scale, mat3_apply_transposed(axis->frame, tilt));
    vec3 center = vec3_step(axis->center, scale, mat3_apply_transposed(axis->frame, shift));
    *axis = e3_group_of_rotation(direction, vec3_across(center, vec3_unit(direction)), axis->order);
    return length;
}

e3sym_status e3_fit_profile(const e3_partial *partial, const e3_group *axis, int count, int steps,
                            e3_profile_fit *fit, e3_task *task) {
    e3_arena mark = task->scratch;
    count = e3_min_int(count, partial->whole->count);
    profile p = {.count = count,
                 .upright = partial->dimensions == 2 ||
                            fabs(vec3_dot(partial->up, axis->frame.row[2])) > 1 - 1e-12,
                 .places = E3_NEW(&task->scratch, vec3f, count),
                 .points = E3_NEW(&task->scratch, arc_point, count),
                 .arcs = E3_NEW(&task->scratch, parabola, count / LEAST_ARC_POINTS + 1)};
    if (!p.places || !p.points || !p.arcs)
        return e3_out_of_memory(task->error);
    *fit = (e3_profile_fit){.axis = *axis};
    fit->axis.center = e3_group_nearest_center(axis);
    do {
        fit->thickness = set_equations(partial, &fit->axis, &p);
    } while (take_step(&p, &fit->axis) > settled && --steps > 0);
    double about_x[UNKNOWNS] = {1, 0, 0, 0}, about_y[UNKNOWNS] = {0, 1, 0, 0};
    solve(&p, about_x);
    solve(&p, about_y);
    fit->uncertainty = partial->dimensions == 2 ? 0 : sqrt(about_x[0] + about_y[1]);
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}

/* ---- Choosing among the axes ---- */

enum {
    GATE_SAMPLES = 128,
    ROUGH_SAMPLES = 1024,
    FINE_SAMPLES = 8192,
    STEPS = 7,
    BALL_UNKNOWNS = 4
};

static const float least_overlap = 0.2F, least_repeating = 0.55F;
static const double same_axis = 0.05;
/* A short arc with a depth camera's errors tilts its axis by up to 20 degrees. Within that, the
 * thing is taken to stand upright unless that thickens its profile. */
static const double upright_cosine = 0.94;
/* A rough fit this much thicker than the best is not finished. */
static const double hopeless_ratio = 1.4;
/* The facets of a ball of 48 sides stay within this. */
static const double ball_thickness = 0.001;

/* Keeps the guesses that overlap, if any of them is nearly round. Returns how many. */
static int screen(const e3_partial *partial, e3_group *guesses, int count) {
    int kept = 0;
    bool any = false;
    for (int i = 0; i < count; i++) {
        if (e3_climb_turns_roughly(partial, &guesses[i]) < least_overlap)
            continue;
        any = any || e3_repeating_share(partial, &guesses[i], GATE_SAMPLES) > least_repeating;
        guesses[kept++] = guesses[i];
    }
    return any ? kept : 0;
}

e3sym_status e3_fit_round(const e3_partial *partial, const e3_group *voted, int voted_count,
                          e3_profile_fit *fit, e3_task *task) {
    *fit = (e3_profile_fit){e3_group_trivial(), INFINITY, INFINITY};
    e3_group guesses[ROUND_GUESSES + E3_VOTED_AXES];
    int count = guess_round_axes(partial, guesses);
    for (int i = 0; i < voted_count; i++)
        guesses[count++] = voted[i];
    count = screen(partial, guesses, count);
    double thinnest = INFINITY;
    for (int i = 0; i < count; i++) {
        e3_profile_fit other;
        E3_TRY(e3_fit_profile(partial, &guesses[i], ROUGH_SAMPLES, STEPS, &other, task));
        guesses[i] = other.axis;
        thinnest = e3_min(thinnest, other.thickness);
        int same = 0;
        while (same < i && !e3_group_contains(&guesses[same], &other.axis, same_axis))
            same++;
        if (same < i || other.thickness > hopeless_ratio * thinnest)
            continue;
        E3_TRY(e3_fit_profile(partial, &guesses[i], FINE_SAMPLES, STEPS, &other, task));
        *fit = other.thickness < fit->thickness ? other : *fit;
    }
    if (fit->axis.order || fabs(vec3_dot(partial->up, fit->axis.frame.row[2])) < upright_cosine)
        return E3SYM_OK;
    e3_profile_fit upright;
    e3_group axis = e3_group_of_rotation(partial->up, e3_group_nearest_center(&fit->axis), 0);
    E3_TRY(e3_fit_profile(partial, &axis, FINE_SAMPLES, STEPS, &upright, task));
    *fit = upright.thickness < hopeless_ratio * fit->thickness ? upright : *fit;
    return E3SYM_OK;
}

/* On a sphere |p|^2 = 2 c . p + k, which is linear in c and k. */
bool e3_fit_ball(const e3_partial *partial, const e3_profile_fit *fit, e3_group *ball) {
    static const double vague_axis = 0.02, thickness_ratio = 1.3;
    int count = e3_min_int(partial->surface->count, ROUGH_SAMPLES);
    double lhs[BALL_UNKNOWNS][BALL_UNKNOWNS] = {{1e-9}, {0, 1e-9}, {0, 0, 1e-9}},
           rhs[BALL_UNKNOWNS] = {0};
    for (int n = 0; n < count; n++) {
        vec3 p = vec3_widen(partial->whole->points[n]);
        const double row[BALL_UNKNOWNS] = {2 * p.x, 2 * p.y, 2 * p.z, 1};
        for (int i = 0; i < BALL_UNKNOWNS; i++) {
            rhs[i] += row[i] * vec3_dot(p, p);
            for (int j = 0; j < BALL_UNKNOWNS; j++)
                lhs[i][j] += row[i] * row[j];
        }
    }
    e3_solve_definite(BALL_UNKNOWNS, &lhs[0][0], rhs);
    vec3 center = {rhs[0], rhs[1], rhs[2]};
    double radius = sqrt(rhs[3] + vec3_dot(center, center)), squares = 0;
    for (int n = 0; n < count; n++)
        squares += e3_square(vec3_distance(vec3_widen(partial->whole->points[n]), center) - radius);
    double thickness = sqrt(squares / count);
    bool as_good = thickness < ball_thickness ||
                   (fit->uncertainty > vague_axis && thickness < thickness_ratio * fit->thickness);
    if (partial->dimensions == 2 || !as_good)
        return false;
    *ball = (e3_group){E3_KH, 0, fit->axis.frame, center};
    return true;
}
