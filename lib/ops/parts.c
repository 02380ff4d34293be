/* The one search, on each part of a scene.
 *
 * Copies are found first, so that each design is searched once. Only parts of about the same area
 * and moments are compared. Most copies have the same vertices in the same order, which three of
 * them place and the rest confirm; the others go to detect/compare.c. */
#include "base/affine.h"
#include "base/matrix.h"
#include "base/parallel.h"
#include "base/select.h"
#include "detect/compare.h"
#include "detect/kinds.h"
#include "detect/patterns.h"
#include "detect/result.h"
#include "e3sym.h"
#include "shape/marks.h"
#include "shape/pieces.h"

#include <stdlib.h>

enum {
    MOST_RIVALS = 6,    /* the designs, nearest in their moments, that one part is compared with */
    SMALL_PART = 20000, /* points */
    BATCH = 64          /* parts between two reports of progress */
};

/* How far the roots of two copies' areas and moments may differ. Round faces of 24 facets and of
 * very many differ by 0.6%. */
static const double designed_slack = 0.012, measured_slack = 0.08;

typedef struct {
    e3sym_body public;
    e3sym_result *result;
    e3sym_paint paint;
    double sizes[4];  /* the roots of its area and of its moments */
    int first;        /* the part that its design was first seen in */
    e3_isometry move; /* from that one */
    bool exact;       /* so it has that one's result */
    bool closed;
    bool searched; /* for patterns */
    e3_patterns *patterns;
    e3_arena arena;
} part;

struct e3sym_parts {
    e3_arena arena;
    e3sym_parts_info info;
    part *parts;
    e3sym_pattern *patterns;
};

typedef struct {
    e3sym_parts *made;
    e3_task *task;
    e3_pieces pieces;
    e3_colors colors;
    e3sym_options options; /* for each part's own search */
} scene;

/* ---- Each part's own arrays ---- */

static void measure(part *p) {
    const e3sym_shape *shape = &p->public.shape;
    vec3 origin = e3_shape_point(shape, 0);
    e3_moments sum = {0};
    vec3 opening = {0, 0, 0};
    for (size_t i = 0; i < shape->point_count && !shape->triangle_count; i++)
        e3_moments_add(&sum, vec3_sub(e3_shape_point(shape, i), origin), 1);
    for (size_t t = 0; t < shape->triangle_count; t++) {
        vec3 c[3];
        for (size_t k = 0; k < 3; k++)
            c[k] = vec3_sub(e3_shape_point(shape, shape->triangles[3 * t + k]), origin);
        vec3 area = vec3_cross(vec3_sub(c[1], c[0]), vec3_sub(c[2], c[0]));
        e3_moments_add_triangle(&sum, c[0], c[1], c[2], vec3_length(area));
        opening = vec3_add(opening, area);
    }
    p->closed = shape->triangle_count && vec3_length(opening) < 1e-3 * sum.weight;
    vec3_store(vec3_add(origin, e3_moments_mean(&sum)), 3, p->public.center);
    e3_eigen3 moments = e3_eigen3_of(e3_moments_covariance(&sum));
    for (int k = 0; k < 3; k++)
        p->sizes[k] = sqrt(e3_max(moments.values[k], 1e-4 * moments.values[0]));
    p->sizes[3] = shape->triangle_count ? sqrt(sum.weight) : p->sizes[0];
}

/* `items` are the part's triangles in the scene, or its points. `numbers` is -1 for every point. */
static bool copy_out(scene *s, part *p, uint32_t *items, size_t count, int32_t *numbers) {
    const e3sym_shape *whole = &s->pieces.body.shape;
    e3_arena *arena = &s->made->arena;
    bool mesh = s->pieces.body.kind == E3_BODY_MESH, failed = false;
    uint32_t *corners =
        mesh ? e3_gather(whole->triangles, 3 * sizeof *corners, items, count, arena, &failed)
             : NULL;
    size_t point_count = mesh ? 0 : count;
    for (size_t i = 0; corners && i < 3 * count; i++)
        if (numbers[corners[i]] < 0)
            numbers[corners[i]] = (int32_t)point_count++;
    uint32_t *sources = mesh ? E3_NEW(arena, uint32_t, point_count) : items;
    double *points = E3_NEW(arena, double, 3 * point_count);
    if (failed || !sources || !points)
        return false;
    for (size_t i = 0; corners && i < 3 * count; i++) {
        sources[numbers[corners[i]]] = corners[i];
        corners[i] = (uint32_t)numbers[corners[i]];
    }
    for (size_t i = 0; i < point_count; i++) {
        vec3_store(e3_shape_point(whole, sources[i]), 3, points + 3 * i);
        numbers[sources[i]] = -1;
    }
    p->public = (e3sym_body){.sources = sources, .triangle_sources = mesh ? items : NULL};
    p->public.shape = (e3sym_shape){.size = sizeof(e3sym_shape),
                                    .points = points,
                                    .point_count = point_count,
                                    .point_stride = 3 * sizeof *points,
                                    .dimensions = 3,
                                    .triangles = corners,
                                    .triangle_count = mesh ? count : 0};
    failed |= !e3_gather_attributes(whole, sources, &p->public.shape, arena);
    if (mesh && s->options.use_colors) {
        p->paint = s->colors.paint;
        p->paint.size = sizeof p->paint;
        p->paint.triangle_colors =
            e3_gather(p->paint.triangle_colors, 3, items, count, arena, &failed);
        p->paint.triangle_uvs =
            e3_gather(p->paint.triangle_uvs, 6 * sizeof(float), items, count, arena, &failed);
        p->paint.triangle_textures =
            e3_gather(p->paint.triangle_textures, sizeof(int32_t), items, count, arena, &failed);
    }
    measure(p);
    return !failed;
}

static e3sym_status split(scene *s) {
    const e3_body *body = &s->pieces.body;
    const int32_t *piece_of = s->pieces.piece_of;
    e3sym_parts *made = s->made;
    bool mesh = body->kind == E3_BODY_MESH;
    int count = s->pieces.count, item_count = mesh ? body->triangle_count : body->count;
    size_t points = made->info.point_count = body->shape.point_count;
    int32_t *labels = E3_NEW(&made->arena, int32_t, points),
            *numbers = E3_NEW(&s->task->scratch, int32_t, points);
    uint32_t *items = E3_NEW(&made->arena, uint32_t, item_count);
    size_t *starts = E3_ZEROED(&s->task->scratch, size_t, count + 2);
    made->parts = E3_ZEROED(&made->arena, part, count);
    if (!labels || !numbers || !items || !starts || !made->parts)
        return e3_out_of_memory(s->task->error);
    made->info.part_count = (size_t)count;
    made->info.labels = labels;
    for (size_t i = 0; i < points; i++) {
        labels[i] = E3_IN_NO_PIECE;
        numbers[i] = -1;
    }
    for (int i = 0; i < item_count; i++)
        if (piece_of[i] >= 0)
            starts[piece_of[i] + 2]++;
    for (int i = 0; i < count; i++)
        starts[i + 2] += starts[i + 1];
    for (int i = 0; i < item_count; i++) {
        uint32_t source = mesh ? body->triangle_sources[i] : body->sources[i];
        if (piece_of[i] >= 0)
            items[starts[piece_of[i] + 1]++] = source;
        for (size_t k = 0; k < (mesh ? 3 : 1); k++) {
            int32_t *label = &labels[mesh ? body->shape.triangles[3 * (size_t)source + k] : source];
            *label = e3_max_int(*label, piece_of[i]);
        }
    }
    for (int i = 0; i < count; i++)
        if (!copy_out(s, &made->parts[i], items + starts[i], starts[i + 1] - starts[i], numbers))
            return e3_out_of_memory(s->task->error);
    return E3SYM_OK;
}

/* ---- Copies ---- */

static vec3 offset_of(const part *p, size_t point) {
    return vec3_sub(e3_shape_point(&p->public.shape, point), vec3_load(p->public.center, 3));
}

/* Whether the same triangles join the same points, and a rigid motion or its mirror image takes
 * each point to its namesake. */
static bool is_plain_copy(const part *first, const part *p, e3_isometry *move) {
    const e3sym_shape *a = &first->public.shape, *b = &p->public.shape;
    if (a->point_count != b->point_count || a->triangle_count != b->triangle_count ||
        (a->triangles &&
         memcmp(a->triangles, b->triangles, 3 * a->triangle_count * sizeof *a->triangles) != 0) ||
        (a->labels && memcmp(a->labels, b->labels, a->point_count * sizeof *a->labels) != 0))
        return false;
    size_t anchors[2] = {0, 0};
    vec3 along = {0, 0, 0};
    for (int k = 0; k < 2; k++) {
        double most = 0;
        for (size_t i = 0; i < a->point_count; i++) {
            double out = vec3_length(vec3_across(offset_of(first, i), along));
            anchors[k] = out > most ? i : anchors[k];
            most = e3_max(most, out);
        }
        along = vec3_unit(offset_of(first, anchors[0]));
    }
    vec3 from = vec3_load(first->public.center, 3), to = vec3_load(p->public.center, 3);
    double slack = 1e-4 * first->sizes[1] + 1e-6 * (vec3_length(from) + vec3_length(to));
    slack = e3_min(slack, 0.005 * first->sizes[1]);
    mat3 own = mat3_frame(along, offset_of(first, anchors[1]));
    mat3 theirs = mat3_transposed(mat3_frame(offset_of(p, anchors[0]), offset_of(p, anchors[1])));
    for (int hand = 0; hand < 2; hand++, own.row[1] = vec3_scale(own.row[1], -1)) {
        mat3 linear = mat3_multiply(theirs, own);
        size_t i = 0;
        while (i < a->point_count &&
               vec3_distance(mat3_apply(linear, offset_of(first, i)), offset_of(p, i)) <= slack)
            i++;
        *move = (e3_isometry){linear, vec3_sub(to, mat3_apply(linear, from))};
        if (i == a->point_count)
            return true;
    }
    return false;
}

static e3sym_status make_cloud(const scene *s, const part *p, int threads, e3sym_cloud **cloud,
                               e3sym_error *error) {
    e3sym_options options = s->options;
    options.threads = threads;
    options.paint = p->paint.size ? &p->paint : NULL;
    return e3sym_cloud_create(&p->public.shape, &options, cloud, error);
}

static double unlikeness(const part *a, const part *b) {
    double most = 0;
    for (int k = 0; k < 4; k++)
        most = e3_max(most, fabs(a->sizes[k] / b->sizes[k] - 1));
    return most;
}

typedef struct {
    const part *rival;
    e3sym_comparison found;
    e3sym_error error;
} contest;

typedef struct {
    const scene *s;
    const e3sym_cloud *own;
    contest *contests;
    int threads;
} contest_loop;

static void compare_rival(const void *context, int first, int count) {
    const contest_loop *loop = context;
    e3sym_options options = loop->s->options;
    options.threads = loop->threads;
    for (contest *c = loop->contests + first; count--; c++) {
        e3sym_cloud *theirs = NULL;
        e3_task task;
        e3sym_status status = e3_task_begin(&task, &options, &c->error);
        if (status == E3SYM_OK)
            status = make_cloud(loop->s, c->rival, loop->threads, &theirs, &c->error);
        if (status == E3SYM_OK)
            status = e3_compare(theirs, loop->own, false, &c->found, &task);
        e3sym_cloud_free(theirs);
        c->error.status = e3_task_end(&task, status);
    }
}

/* A small part meets its rivals side by side, and a large one each in turn on all the threads. The
 * first that is alike is its design either way. */
static e3sym_status compare_with(scene *s, part *p, const int *rivals, int count) {
    e3_task *task = s->task;
    contest contests[MOST_RIVALS];
    int abreast = p->public.shape.point_count < SMALL_PART ? task->threads : 1;
    contest_loop loop = {s, NULL, contests, task->threads / abreast};
    e3sym_cloud *own = NULL;
    e3sym_status status = count ? make_cloud(s, p, loop.threads, &own, task->error) : E3SYM_OK;
    loop.own = own;
    for (int i = 0; i < count; i++)
        contests[i] = (contest){.rival = &s->made->parts[rivals[i]]};
    for (int i = 0; i < count && status == E3SYM_OK && p->first < 0; i++) {
        const contest *c = loop.contests = &contests[i];
        if (i % abreast == 0)
            e3_parallel(compare_rival, &loop, e3_min_int(abreast, count - i), 1, abreast);
        if (c->error.status != E3SYM_OK) {
            status = e3_fail(task->error, c->error.status, "%.900s", c->error.message);
        } else if (c->found.likeness != E3SYM_DIFFERENT) {
            p->first = rivals[i];
            p->move = e3_matrix_load(c->found.transform, 3);
            p->exact = c->found.exact && own->surface && !own->surface->marks;
        }
    }
    e3sym_cloud_free(own);
    return status;
}

/* `designs` are in order of size, and this part is no smaller than the last. */
static e3sym_status find_design(scene *s, int index, const e3_ranked *designs, int count) {
    part *parts = s->made->parts, *p = &parts[index];
    e3_body_kind kind = s->pieces.body.kind;
    double slack =
        kind == E3_BODY_SCAN ? measured_slack : designed_slack + 4 * s->options.tolerance;
    int rivals[MOST_RIVALS + 1], rival_count = 0;
    p->first = -1;
    for (int i = count; i-- > 0 && designs[i].key * (1 + slack) >= p->sizes[0];) {
        const part *other = &parts[designs[i].index];
        if (unlikeness(other, p) > slack)
            continue;
        if (is_plain_copy(other, p, &p->move)) {
            p->first = designs[i].index;
            p->exact = !s->options.use_colors && !s->options.sensor;
            return E3SYM_OK;
        }
        int at = rival_count;
        for (; at > 0 && unlikeness(&parts[rivals[at - 1]], p) > unlikeness(other, p); at--)
            rivals[at] = rivals[at - 1];
        rivals[at] = designs[i].index;
        rival_count += rival_count < MOST_RIVALS;
    }
    return compare_with(s, p, rivals, rival_count);
}

static e3sym_status find_copies(scene *s) {
    part *parts = s->made->parts;
    int count = s->pieces.count, design_count = 0;
    e3_ranked *order = E3_NEW(&s->task->scratch, e3_ranked, count);
    if (!order)
        return e3_out_of_memory(s->task->error);
    for (int i = 0; i < count; i++)
        order[i] = (e3_ranked){parts[i].sizes[0], i};
    e3_sort_ranked(order, count);
    for (int i = 0; i < count; i++) {
        part *p = &parts[order[i].index];
        E3_TRY(e3_task_progress(s->task, "compare", 0.1 + 0.2 * i / count));
        E3_TRY(find_design(s, order[i].index, order, design_count));
        if (p->first >= 0)
            continue;
        p->first = order[i].index;
        p->move = (e3_isometry){mat3_identity(), {0, 0, 0}};
        p->exact = false;
        order[design_count++] = order[i];
    }
    return E3SYM_OK;
}

/* ---- Each design's search ---- */

static e3sym_status search_part(const scene *s, part *p, int threads, e3sym_error *error) {
    e3sym_options options = s->options;
    options.threads = threads;
    options.partial |= s->pieces.has_ground && !p->closed; /* it has lost its underside */
    e3sym_cloud *cloud;
    E3_TRY(make_cloud(s, p, threads, &cloud, error));
    e3sym_status status =
        p->result ? E3SYM_OK
                  : e3_detect(cloud, NULL, s->pieces.count > 1, &options, &p->result, error);
    e3_task task;
    if (status == E3SYM_OK && p->searched) {
        p->patterns = E3_ZEROED(&p->arena, e3_patterns, 1);
        status = p->patterns ? e3_task_begin(&task, &options, error) : e3_out_of_memory(error);
        if (status == E3SYM_OK)
            status = e3_task_end(&task, e3_find_patterns(cloud, &p->public.shape, p->result,
                                                         p->patterns, &p->arena, &task));
    }
    e3sym_cloud_free(cloud);
    return status;
}

typedef struct {
    const scene *s;
    part *parts[BATCH];
    e3sym_error *errors;
    int threads;
} batch;

static void search_batch(const void *context, int first, int count) {
    const batch *b = context;
    for (int i = first; i < first + count; i++)
        b->errors[i].status = search_part(b->s, b->parts[i], b->threads, &b->errors[i]);
}

/* With `patterns`, of the parts that are to be searched for them and have not been; otherwise of
 * those that need a result of their own. */
static e3sym_status search_parts(scene *s, bool patterns) {
    batch b = {.s = s, .errors = E3_NEW(&s->task->scratch, e3sym_error, BATCH)};
    if (!b.errors)
        return e3_out_of_memory(s->task->error);
    for (int next = 0, total = s->pieces.count; next < total;) {
        E3_TRY(e3_task_progress(s->task, "detect", patterns ? 0.9 : 0.3 + 0.6 * next / total));
        int count = 0;
        for (; next < total && count < BATCH; next++) {
            part *p = b.parts[count] = &s->made->parts[next];
            count += patterns ? p->searched && !p->patterns : !p->exact;
        }
        b.threads = count > 1 ? 1 : s->task->threads;
        e3_parallel(search_batch, &b, count, 1, s->task->threads);
        for (int i = 0; i < count; i++)
            if (b.errors[i].status != E3SYM_OK)
                return e3_fail(s->task->error, b.errors[i].status, "part %d: %.900s",
                               (int)(b.parts[i] - s->made->parts), b.errors[i].message);
    }
    return E3SYM_OK;
}

static e3_group moved_group(e3_group group, const e3_isometry *move) {
    /* A point group is the same in a frame and in its opposite. */
    mat3 proper = mat3_scale(move->linear, mat3_determinant(move->linear));
    group.frame = mat3_multiply(group.frame, mat3_transposed(proper));
    group.center = e3_move(move, group.center);
    return group;
}

/* Gives a copy the result of its design. */
static e3sym_status copy_result(const e3sym_result *from, part *p, e3sym_error *error) {
    const e3sym_summary *summary = e3sym_result_summary(from);
    const e3sym_overall *overall = e3sym_result_overall(from);
    e3sym_cloud place = {.info = summary->cloud, .frame = {.diameter = 1, .turn = mat3_identity()}};
    memcpy(place.frame.center, p->public.center, sizeof p->public.center);
    e3_isometry move = {p->move.linear, vec3_sub(p->move.shift, vec3_load(p->public.center, 3))};
    e3sym_result *to = p->result = e3_result_new(&place);
    if (!to)
        return e3_out_of_memory(error);
    e3_group groups[2] = {moved_group(e3_result_group(from, false), &move),
                          moved_group(e3_result_group(from, true), &move)};
    E3_TRY(e3_result_set_group(to, &groups[0], error));
    e3_result_set_overall(to, &groups[1], overall->confidence, overall->asymmetry);
    for (size_t i = 0; i < summary->plane_count; i++) {
        const e3sym_plane *plane = e3sym_result_plane(from, i);
        vec3 normal = vec3_load(plane->normal, 3);
        E3_TRY(e3_result_add_mirror(to, mat3_apply(move.linear, normal),
                                    e3_move(&move, vec3_scale(normal, -plane->offset)), plane->fit,
                                    error));
    }
    for (size_t i = 0; i < summary->axis_count; i++) {
        const e3sym_axis *axis = e3sym_result_axis(from, i);
        e3_group_axis moved = {mat3_apply(move.linear, vec3_load(axis->direction, 3)), axis->order,
                               axis->improper_order};
        E3_TRY(e3_result_add_axis(to, moved, e3_move(&move, vec3_load(axis->point, 3)), axis->fit,
                                  error));
    }
    for (size_t i = 0; i < overall->exception_count; i++) {
        const e3sym_exception *e = e3sym_result_exception(from, i);
        E3_TRY(e3_result_add_exception(
            to,
            &(e3_exception){.kind = e->kind,
                            .center = e3_move(&move, vec3_load(e->center, 3)),
                            .radius = e->radius,
                            .share = e->share,
                            .depth = e->depth},
            error));
    }
    e3_result_edit_summary(to)->tolerance = summary->tolerance;
    e3_result_edit_summary(to)->incomplete = summary->incomplete;
    e3_result_finish(to);
    return E3SYM_OK;
}

/* A part that has a reflection of its own is never only a mirror image. */
static e3_isometry made_proper(e3_isometry move, const e3sym_result *result) {
    e3_group group = e3_result_group(result, false);
    for (int i = 1; i < e3_group_parts(&group) && mat3_determinant(move.linear) < 0; i++) {
        e3_isometry element = e3_group_element(&group, i);
        if (mat3_determinant(element.linear) < 0)
            move = e3_affine_then(&element, &move);
    }
    return move;
}

/* A design was met in order of size, and is published in the order of the parts. */
static e3sym_status publish_parts(scene *s) {
    part *parts = s->made->parts;
    int count = s->pieces.count;
    int32_t(*firsts)[2] = e3_arena_zeroed(&s->task->scratch, (size_t)count, sizeof *firsts);
    if (!firsts)
        return e3_out_of_memory(s->task->error);
    for (int i = 0; i < count; i++) {
        part *p = &parts[i];
        if (p->exact)
            E3_TRY(copy_result(parts[p->first].result, p, s->task->error));
        int32_t *of_hand = firsts[p->first]; /* numbers of parts, plus 1 */
        const part *first = of_hand[0] ? &parts[of_hand[0] - 1] : p;
        e3_isometry back = e3_isometry_inverse(&first->move);
        e3_isometry move = first == p ? (e3_isometry){mat3_identity(), {0, 0, 0}}
                                      : made_proper(e3_affine_then(&back, &p->move), first->result);
        p->public.result = p->result;
        p->public.design = first == p ? s->made->info.design_count++ : first->public.design;
        p->public.mirrored = mat3_determinant(move.linear) < 0;
        e3_matrix_store(&move, 3, p->public.transform);
        p->searched = !of_hand[p->public.mirrored];
        of_hand[p->public.mirrored] = p->searched ? i + 1 : of_hand[p->public.mirrored];
    }
    return E3SYM_OK;
}

/* The subunits of an assembly need not touch, so a point set is also searched as a whole. A pattern
 * that runs through three or more parts is listed on the first of them. */
static e3sym_status search_assembly(scene *s, e3_patterns *patterns) {
    const e3sym_shape *shape = &s->pieces.body.shape;
    e3sym_cloud *cloud;
    E3_TRY(e3sym_cloud_create(shape, &s->options, &cloud, s->task->error));
    e3sym_status status = e3_find_patterns(cloud, shape, NULL, patterns, &s->made->arena, s->task);
    e3sym_cloud_free(cloud);
    int kept = 0;
    for (e3sym_pattern *p = patterns->items; p < patterns->items + patterns->count; p++) {
        int32_t met[3] = {-1, -1, -1};
        for (size_t i = 0, count = 0; i < p->member_count && count < 3; i++) {
            int32_t label = s->made->info.labels[p->members[i]];
            if (label >= 0 && label != met[0] && label != met[1])
                met[count++] = label;
        }
        p->part = (size_t)met[0];
        if (met[2] >= 0)
            patterns->items[kept++] = *p;
    }
    patterns->count = kept;
    return status;
}

static e3sym_status publish_patterns(scene *s) {
    e3sym_parts *made = s->made;
    e3_patterns across = {0};
    if (s->pieces.body.kind == E3_BODY_DISCRETE && s->pieces.count >= 3)
        E3_TRY(search_assembly(s, &across));
    size_t count = 0, room = (size_t)across.count;
    for (int i = 0; i < s->pieces.count; i++)
        room += made->parts[i].searched && made->parts[i].patterns
                    ? (size_t)made->parts[i].patterns->count
                    : 0;
    e3sym_pattern *all = E3_NEW(&s->task->scratch, e3sym_pattern, room);
    e3_ranked *order = E3_NEW(&s->task->scratch, e3_ranked, room);
    made->patterns = E3_NEW(&made->arena, e3sym_pattern, room);
    if (!all || !order || !made->patterns)
        return e3_out_of_memory(s->task->error);
    for (; count < (size_t)across.count; count++) {
        all[count] = across.items[count];
        order[count] = (e3_ranked){-INFINITY, (int)count};
    }
    bool failed = false;
    for (const part *p = made->parts; p < made->parts + s->pieces.count; p++)
        for (int k = 0; p->searched && p->patterns && k < p->patterns->count; k++, count++) {
            e3sym_pattern *pattern = &all[count];
            *pattern = p->patterns->items[k];
            pattern->part = (size_t)(p - made->parts);
            pattern->members = e3_gather(
                p->public.triangle_sources ? p->public.triangle_sources : p->public.sources,
                sizeof(uint32_t), pattern->members, pattern->member_count, &made->arena, &failed);
            order[count] = (e3_ranked){-pattern->share * e3_square(p->sizes[3]), (int)count};
        }
    e3_sort_ranked(order, (int)count);
    for (size_t i = 0; i < count; i++)
        made->patterns[i] = all[order[i].index];
    made->info.pattern_count = count;
    return failed ? e3_out_of_memory(s->task->error) : E3SYM_OK;
}

static e3sym_status find_parts(const e3sym_shape *shape, e3sym_parts *made, e3_task *task) {
    scene s = {.made = made, .task = task, .options = task->options};
    E3_TRY(e3_find_pieces(&s.pieces, shape, task));
    E3_TRY(e3_colors_require(&s.pieces.body.shape, task));
    E3_TRY(e3_colors_read(&s.colors, &s.pieces.body.shape, task));
    s.options.progress = NULL;
    s.options.kind =
        s.pieces.body.kind == E3_BODY_DISCRETE ? E3SYM_KIND_DISCRETE : E3SYM_KIND_SURFACE;
    if (s.pieces.has_ground) {
        made->info.has_ground = 1;
        vec3_store(s.pieces.up, 3, made->info.ground);
        made->info.ground[3] = s.pieces.offset;
        s.options.up = made->info.ground;
    }
    E3_TRY(split(&s));
    E3_TRY(find_copies(&s));
    for (int i = 0; i < s.pieces.count; i++)
        made->parts[made->parts[i].first].searched = true;
    for (int i = 0; i < s.pieces.count; i++)
        made->parts[made->parts[i].first].searched &= made->parts[i].first <= i;
    E3_TRY(search_parts(&s, false));
    E3_TRY(publish_parts(&s));
    E3_TRY(search_parts(&s, true));
    return publish_patterns(&s);
}

static e3sym_status create(const e3sym_shape *shape, e3sym_parts **parts, e3_task *task) {
    E3_REQUIRE(task, parts, "the place for the parts");
    e3sym_parts *made = calloc(1, sizeof *made);
    e3sym_status status = made ? find_parts(shape, made, task) : e3_out_of_memory(task->error);
    if (status == E3SYM_OK)
        *parts = made;
    else
        e3sym_parts_free(made);
    return status;
}

e3sym_status e3sym_parts_create(const e3sym_shape *shape, const e3sym_options *options,
                                e3sym_parts **parts, e3sym_error *error) {
    if (parts)
        *parts = NULL;
    E3_RUN_TASK(options, error, create(shape, parts, &task));
}

static e3sym_status count_parts(const e3sym_shape *shape, size_t *count, e3_task *task) {
    E3_REQUIRE(task, count, "the place for the count");
    e3_pieces pieces;
    E3_TRY(e3_find_pieces(&pieces, shape, task));
    *count = (size_t)pieces.count;
    return E3SYM_OK;
}

e3sym_status e3sym_parts_count(const e3sym_shape *shape, const e3sym_options *options,
                               size_t *count, e3sym_error *error) {
    E3_RUN_TASK(options, error, count_parts(shape, count, &task));
}

void e3sym_parts_free(e3sym_parts *parts) {
    for (size_t i = 0; parts && i < parts->info.part_count; i++) {
        e3sym_result_free(parts->parts[i].result);
        e3_arena_free(&parts->parts[i].arena);
    }
    if (parts)
        e3_arena_free(&parts->arena);
    free(parts);
}

const e3sym_parts_info *e3sym_parts_get_info(const e3sym_parts *parts) {
    return parts ? &parts->info : NULL;
}

const e3sym_body *e3sym_parts_body(const e3sym_parts *parts, size_t index) {
    return parts && index < parts->info.part_count ? &parts->parts[index].public : NULL;
}

const e3sym_pattern *e3sym_parts_pattern(const e3sym_parts *parts, size_t index) {
    return parts && index < parts->info.pattern_count ? &parts->patterns[index] : NULL;
}
