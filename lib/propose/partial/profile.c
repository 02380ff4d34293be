#include "propose/partial/profile.h"

#include "base/solve.h"
#include "propose/partial/arcs.h"

#include <string.h>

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
    vec3f *places;        /* in the axis's frame */
    e3_arc_point *points; /* radius and height */
    e3_arc *arcs;
    /* The normal equations, with the right-hand side as a last row and column. */
    double products[UNKNOWNS + 1][UNKNOWNS + 1];
} profile;

/* Moving the axis by w x p + v lowers a residual along the normal n by w . (p x n) + v . n. The
 * arc's own terms are unknowns too, and are eliminated. */
static void add_arc(profile *p, const e3_arc *arc) {
    double sums[COLUMNS][COLUMNS] = {{1e-6}, {0, 1e-6}, {0, 0, 1e-6}};
    for (const e3_arc_point *point = p->points + arc->first;
         point < p->points + arc->first + arc->count; point++) {
        vec3 place = vec3_widen(p->places[point->source]);
        double u = e3_arc_place(arc, point), residual = e3_arc_residual(arc, point);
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
static double set_equations(const e3_scene *scene, const e3_group *axis, profile *p) {
    for (int i = 0; i < p->count; i++) {
        vec3f at = p->places[i] = vec3_narrow(
            mat3_apply(axis->frame, vec3_sub(vec3_widen(scene->surface->points[i]), axis->center)));
        p->points[i] = (e3_arc_point){sqrtf(at.x * at.x + at.y * at.y + 1e-12F), at.z, i};
    }
    int arc_count;
    double length = e3_fit_arcs(p->points, p->count, p->arcs, &arc_count);
    memset(p->products, 0, sizeof p->products);
    for (int i = 0; i < arc_count; i++)
        add_arc(p, &p->arcs[i]);
    return exp(length / p->count);
}

static void solve(const profile *p, double rhs[UNKNOWNS]) {
    double lhs[UNKNOWNS][UNKNOWNS];
    for (int i = 0; i < UNKNOWNS; i++) {
        memcpy(lhs[i], p->products[i], sizeof lhs[i]);
        lhs[i][i] += 1 + 1e-9 * lhs[i][i];
    }
    e3_solve_definite(UNKNOWNS, &lhs[0][0], rhs);
}

/* Returns how far it moved. */
static double take_step(const profile *p, int dimensions, e3_group *axis) {
    double motion[UNKNOWNS];
    memcpy(motion, p->products[UNKNOWNS], sizeof motion);
    solve(p, motion);
    vec3 tilt = dimensions == 2 ? (vec3){0, 0, 0} : (vec3){motion[1], -motion[0], 0};
    vec3 shift = {motion[2], motion[3], 0};
    double length = vec3_length(tilt) + vec3_length(shift),
           scale = e3_min(1, longest_step / (length + 1e-30));
    vec3 direction = vec3_step(axis->frame.row[2], scale, mat3_apply_transposed(axis->frame, tilt));
    vec3 center = vec3_step(axis->center, scale, mat3_apply_transposed(axis->frame, shift));
    *axis = e3_group_of_rotation(direction, vec3_across(center, vec3_unit(direction)), axis->order);
    return length;
}

e3sym_status e3_fit_profile(const e3_scene *scene, const e3_group *axis, int count, int steps,
                            e3_profile_fit *fit, e3_task *task) {
    e3_arena mark = task->scratch;
    count = e3_min_int(count, scene->count);
    profile p = {.count = count,
                 .places = E3_NEW(&task->scratch, vec3f, count),
                 .points = E3_NEW(&task->scratch, e3_arc_point, count),
                 .arcs = E3_NEW(&task->scratch, e3_arc, count / E3_LEAST_ARC_POINTS + 1)};
    if (!p.places || !p.points || !p.arcs)
        return e3_out_of_memory(task->error);
    *fit = (e3_profile_fit){.axis = *axis};
    fit->axis.center = e3_group_nearest_center(axis);
    do {
        fit->thickness = set_equations(scene, &fit->axis, &p);
    } while (take_step(&p, scene->dimensions, &fit->axis) > settled && --steps > 0);
    double about_x[UNKNOWNS] = {1, 0, 0, 0}, about_y[UNKNOWNS] = {0, 1, 0, 0};
    solve(&p, about_x);
    solve(&p, about_y);
    fit->uncertainty = scene->dimensions == 2 ? 0 : sqrt(about_x[0] + about_y[1]);
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}
