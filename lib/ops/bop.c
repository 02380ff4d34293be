/* An object's entry in the BOP benchmark's models_info.json (Hodan et al., "BOP challenge 2020 on
 * 6D object localization").
 *
 * It is the search of a whole surface with another verdict. The usual sources propose rotations of
 * the surface that can be seen, ICP fits them, fit/views.c judges them as a camera would, and the
 * closure joins those that pass. */
#include "ops/bop.h"

#include "base/matrix.h"
#include "detect/closure.h"
#include "fit/icp.h"
#include "fit/views.h"
#include "propose/geometric.h"
#include "propose/survey.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    HIGHEST_GUESS = 8, /* higher orders are tried only where a source finds them */
    FEWEST_FINE_TEETH = 12,
    /* A ball's label. bop_toolkit composes each discrete turn with one continuous axis, and never
     * two such axes, so the discrete turns must take that axis everywhere. With this many, no pose
     * is more than 0.05 diameters from a listed one, the least error that the benchmark scores. */
    BALL_TURNS = 800
};

/* e3sym_bop's changes are scaled so that this is their limit. */
static const double public_limit = 0.2;

/* Changes between these multiples of the limit are borderline. The band reaches farther up, since
 * people who label often pass over a difference that is plain in one view. Past it, the search does
 * not need to know how large a change is. */
static const double slight = 0.75, plain = 1.8;

/* Turns that show the same feature of a part differ by up to this factor. */
static const double clear_ratio = 1.7;

/* The sources screen their guesses at this tolerance. A camera forgives far more than detection. */
static const double guessing_tolerance = 0.06;

typedef struct {
    e3_survey survey; /* first, where the sources look for it */
    e3_views *views;
    double limit;     /* of a change: 1, or less once a turn has barely been refused */
    double teeth;     /* the change that a turn makes by putting the teeth out of step */
    double *accepted; /* the largest change that has passed at full effort */
} camera;

/* A need of the search's tolerance stands for a change at the limit. A continuous group's witnesses
 * include reflections, which no pose can make, but any two of those make a rotation. */
static e3_fit verify(const e3_search *search, const e3_isometry *moves, int count, double effort) {
    const camera *seen = search->metric_data;
    const e3_isometry *reflection = NULL;
    double change = 0, enough = plain * seen->limit;
    for (int i = 0, turns = 0; i < count && change <= enough; i++) {
        e3_isometry turn = moves[i];
        if (mat3_determinant(turn.linear) < 0) {
            if (!reflection) {
                reflection = &moves[i];
                continue;
            }
            turn = (e3_isometry){mat3_multiply(turn.linear, reflection->linear),
                                 e3_move(&turn, reflection->shift)};
        }
        if (seen->teeth > 1 && e3_teeth_need(seen->survey.teeth, &turn) > 0) {
            change = e3_max(change, seen->teeth);
            break;
        }
        /* The first three turns generate the group. The others get a quarter of the views. */
        double share = turns++ < 3 ? effort : effort / 4;
        change = e3_max(change,
                        e3_views_change(seen->views, &turn, share, enough, search->task->threads));
    }
    if (effort >= 1 && change <= seen->limit)
        *seen->accepted = e3_max(*seen->accepted, change);
    double need = search->tolerance / seen->limit * (change > enough ? 2 * change : change);
    return (e3_fit){.need = need, .rank = change};
}

static const e3_metric camera_metric = {.refine = e3_refine_on_surface, .verify = verify};

typedef struct {
    e3_search search;
    camera seen;
    e3_candidates candidates;
    e3_findings findings;
    double accepted, refused;
} labelling;

/* The orders that a texture, or a section too thin for the sources to see, may leave of an axis. */
static void propose_low_orders(labelling *l, vec3 axis, vec3 center, int order) {
    for (int n = HIGHEST_GUESS; n >= 2; n--)
        if (order % n == 0 && n != order)
            e3_candidates_add(&l->candidates, e3_group_of_rotation(axis, center, n));
}

static e3sym_status grow(labelling *l) {
    int kept = 0;
    for (int i = 0; i < l->candidates.count; i++) {
        e3_group group = l->candidates.groups[i];
        if (group.family == E3_CN || group.family >= E3_CINFV)
            l->candidates.groups[kept++] = group;
    }
    l->candidates.count = kept;
    E3_TRY(e3_grow(&l->search, &l->candidates, &l->findings));
    l->candidates.count = 0;
    return E3SYM_OK;
}

static e3sym_status grow_from(labelling *l, e3_source *source) {
    e3_search guessing = l->search;
    guessing.tolerance = guessing_tolerance;
    E3_TRY(source(&guessing, &l->candidates));
    return grow(l);
}

/* The gaps of a fine gear are narrower than the views' reach, but a camera still sees where its
 * teeth are. Half a tooth's turn moves up to 0.024 of a knurled knob's silhouette, and 0.06 or more
 * of that of a gear with up to 60 teeth. */
static double change_by_teeth(const camera *seen) {
    static const double limit = 0.038;
    int count = seen->survey.teeth ? e3_teeth_count(seen->survey.teeth) : 0;
    if (count < FEWEST_FINE_TEETH)
        return 0;
    const e3_group *round = &seen->survey.round;
    double moved[2];
    for (int halves = 1; halves <= 2; halves++) {
        e3_isometry turn = e3_isometry_about(
            mat3_rotation(round->frame.row[2], halves * E3_PI / count), round->center);
        moved[halves - 1] = e3_views_outline_change(seen->views, &turn);
    }
    return (moved[0] - moved[1]) / limit;
}

/* A part that is barely not round differs about as much after any turn. Some of those turns would
 * pass by chance, and make up an order, so from then on a turn must be plainly better. */
static e3sym_status try_round(labelling *l) {
    l->seen.teeth = change_by_teeth(&l->seen);
    e3_candidates_add(&l->candidates, l->seen.survey.round);
    E3_TRY(grow(l));
    if (l->findings.miss_count && e3_group_size(&l->findings.group)) {
        l->refused = e3_measure(&l->search, &l->findings.misses[0].group, 1).rank;
        l->seen.limit = l->seen.teeth > 1 ? 1 : e3_min(l->refused / clear_ratio, 1);
        l->findings.miss_count = 0;
    }
    return E3SYM_OK;
}

static e3sym_status search_every_source(labelling *l) {
    const e3_survey *survey = &l->seen.survey;
    const e3_group *found = &l->findings.group;
    e3_search guessing = l->search;
    guessing.tolerance = guessing_tolerance;
    E3_TRY(e3_survey_surface(&guessing, &l->seen.survey));
    if (survey->nearly_round)
        E3_TRY(try_round(l));
    E3_TRY(grow_from(l, e3_propose_round));
    E3_TRY(grow_from(l, e3_propose_principal));
    E3_TRY(grow_from(l, e3_propose_any_direction));
    if (survey->isotropic && found->order > 1)
        e3_propose_about(&guessing, found->frame.row[2], e3_group_nearest_center(found),
                         &l->candidates);
    if (survey->nearly_round)
        propose_low_orders(l, survey->round.frame.row[2], survey->round.center, 0);
    e3_moments moments = e3_views_moments(l->seen.views);
    mat3 axes = e3_eigen3_of(e3_moments_covariance(&moments)).vectors;
    for (int k = 0; k < 3; k++)
        e3_candidates_add(&l->candidates,
                          e3_group_of_rotation(axes.row[k], l->search.cloud->surface->centroid, 2));
    E3_TRY(grow(l));
    return e3_settle(&l->search, &l->findings);
}

/* ---- The label ---- */

typedef struct {
    e3sym_bop public;
    e3_group group;
    double continuous[6];
    double discrete[][16];
} storage;

void e3sym_bop_free(e3sym_bop *bop) {
    free(bop);
}

e3_group e3_bop_group(const e3sym_bop *bop) {
    return ((const storage *)bop)->group;
}

static void measure_box(const e3_body *body, e3sym_bop *bop) {
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (int i = 0; i < body->count; i++) {
            double value = e3_shape_coordinate(&body->shape, body->sources[i], axis);
            low = e3_min(low, value);
            high = e3_max(high, value);
        }
        bop->low[axis] = low;
        bop->extent[axis] = high - low;
    }
}

static void add_discrete(storage *made, mat3 turn, vec3 center) {
    e3_isometry move = e3_isometry_about(turn, center);
    e3_matrix_store(&move, 3, made->discrete[made->public.discrete_count++]);
}

/* bop_toolkit turns about the continuous axis last, so each of a ball's turns brings another
 * direction onto that axis. */
static void list_rotations(storage *made, const e3_group *group) {
    int size = e3_group_size(group);
    for (int i = 1; i < size; i++)
        add_discrete(made, e3_group_element(group, i).linear, group->center);
    if (size) {
        e3_group_name(group, 3, made->public.group);
        return;
    }
    bool ball = group->family == E3_KH;
    made->public.continuous_count = 1;
    vec3_store(ball ? (vec3){0, 0, 1} : group->frame.row[2], 3, made->continuous);
    vec3_store(group->center, 3, made->continuous + 3);
    if (group->family == E3_DINFH)
        add_discrete(made, mat3_rotation(group->frame.row[0], E3_PI), group->center);
    for (int i = -BALL_TURNS / 2; ball && i < BALL_TURNS / 2; i++)
        add_discrete(made, mat3_frame(e3_spiral_direction(i, BALL_TURNS / 2), (vec3){1, 0, 0}),
                     group->center);
    snprintf(made->public.group, sizeof made->public.group, "%s",
             ball                        ? "K"
             : group->family == E3_DINFH ? "Dinf"
                                         : "Cinf");
}

static e3sym_status publish(const labelling *l, e3sym_bop **bop) {
    const e3_search *search = &l->search;
    const e3_frame *frame = &search->cloud->frame;
    e3_group group = l->findings.group;
    double accepted = l->accepted, refused = l->refused;
    if (l->findings.miss_count)
        refused = e3_min(refused, l->findings.misses[0].fit.need / search->tolerance);
    int room = group.family == E3_KH ? BALL_TURNS : e3_group_size(&group) + 1;
    storage *made = malloc(sizeof *made + (size_t)room * sizeof *made->discrete);
    if (!made)
        return e3_out_of_memory(search->task->error);
    made->public = (e3sym_bop){.discrete = made->discrete[0],
                               .continuous = made->continuous,
                               .accepted = public_limit * accepted,
                               .refused = e3_min(public_limit * refused, 1),
                               .limit = public_limit,
                               .borderline = accepted > slight || refused < plain};
    group.center = e3_frame_outward(frame, e3_group_nearest_center(&group));
    group.frame = mat3_multiply(group.frame, frame->turn);
    made->group = group;
    list_rotations(made, &group);
    *bop = &made->public;
    return E3SYM_OK;
}

/* The search has the cloud's own tolerance. The caller's says how far two views may differ. */
static e3sym_status label_visible(const e3_body *body, const e3sym_cloud *cloud, double area,
                                  double diameter, e3sym_bop **bop, e3_task *task) {
    labelling *l = E3_ZEROED(&task->scratch, labelling, 1);
    if (!l)
        return e3_out_of_memory(task->error);
    double reach = e3_max(task->options.within, task->options.tolerance * diameter);
    task->options.refine = 1;
    E3_TRY(e3_search_begin(&l->search, cloud, task));
    l->search.tolerance = cloud->tolerance;
    l->search.metric = &camera_metric;
    l->seen = (camera){.limit = 1, .accepted = &l->accepted};
    l->refused = INFINITY;
    l->search.metric_data = &l->seen;
    E3_TRY(e3_views_create(&l->seen.views, body, &cloud->frame, area, reach, task));
    e3_findings_init(&l->findings);
    E3_TRY(search_every_source(l));
    E3_TRY(publish(l, bop));
    (*bop)->diameter = diameter;
    measure_box(body, *bop);
    return E3SYM_OK;
}

static e3sym_status label(const e3sym_shape *shape, e3sym_bop **bop, e3_task *task) {
    E3_REQUIRE(task, bop, "the place for the labels");
    e3_body body;
    task->options.kind = E3SYM_KIND_SURFACE;
    E3_TRY(e3_body_create(&body, shape, NULL, task));
    if (body.kind != E3_BODY_MESH || body.shape.dimensions != 3)
        return e3_fail(task->error, E3SYM_ERROR_SHAPE,
                       "only a 3D mesh has a visible surface to label");
    e3sym_options bare;
    e3sym_options_init(&bare, sizeof bare);
    bare.threads = task->threads;
    double diameter, area;
    e3sym_shape visible;
    e3sym_cloud *cloud;
    E3_TRY(e3sym_diameter(shape, &bare, &diameter, task->error));
    E3_TRY(e3_visible_surface(&body, &visible, &area, task));
    E3_TRY(e3sym_cloud_create(&visible, &bare, &cloud, task->error));
    e3sym_status status = label_visible(&body, cloud, area, diameter, bop, task);
    e3sym_cloud_free(cloud);
    return status;
}

e3sym_status e3sym_bop_create(const e3sym_shape *shape, const e3sym_options *options,
                              e3sym_bop **bop, e3sym_error *error) {
    if (bop)
        *bop = NULL;
    E3_RUN_TASK(options, error, label(shape, bop, &task));
}
