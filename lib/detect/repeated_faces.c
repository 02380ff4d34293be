/* Faces with equal area and moments are alike, and three of them that are evenly spaced give a
 * step, which is followed for as long as it finds another (Pauly et al., "Discovering structural
 * regularity in 3D geometry", 2008). */
#include "base/select.h"
#include "detect/repeats.h"

enum {
    NEIGHBOURS = 12
};

/* Holes of one size but of 24 and 40 facets differ by this much in their second moments. */
static const double alike = 0.02;
/* Of a step: how near a repeat must be to where the one before it points. */
static const double step_slack = 0.02;

/* Whether a turn takes one face's normal and moments to another's. */
static bool turns_into(const e3_smooth_face *a, const e3_smooth_face *b, mat3 turn) {
    mat3 spread = mat3_multiply(turn, mat3_multiply(a->spread, mat3_transposed(turn)));
    double off = 0;
    for (int row = 0; row < 3; row++)
        off += vec3_distance(spread.row[row], b->spread.row[row]);
    return off <= 3 * alike * a->size * a->size + 1e-9 &&
           vec3_distance(mat3_apply(turn, a->normal), b->normal) < 0.05;
}

/* Faces that are alike. */
typedef struct {
    const e3_smooth_face *all;
    e3_repeats *found;
    e3_task *task;
    int count;
    const int32_t *faces;
    e3_kdtree tree;
    uint8_t *in_ring; /* for each, whether a ring has it */
    bool failed;      /* memory ran out */
} family;

static const e3_smooth_face *member(const family *f, int index) {
    return &f->all[f->faces[index]];
}

/* The member that a move takes this one to, or -1. */
static int follower(const family *f, int index, const e3_isometry *move, double chord) {
    e3_neighbour near[4];
    vec3f there = vec3_narrow(e3_move(move, member(f, index)->center));
    int count = e3_kdtree_k_nearest(&f->tree, there, 4, (float)(step_slack * chord), near);
    for (int i = 0; i < count; i++)
        if (turns_into(member(f, index), member(f, near[i].index), move->linear))
            return near[i].index;
    return -1;
}

static bool is_along(vec3 a, vec3 b) {
    return fabs(vec3_dot(a, b)) > 0.9999;
}

static void add_repeats(family *f, const int *chain, int count, bool ring) {
    vec3 places[E3_MOST_REPEATS];
    for (int i = 0; i < count; i++)
        places[i] = member(f, chain[i])->center;
    e3_repeat next = e3_repeat_through(places, count, ring);
    next.of_faces = true;
    next.share = count * member(f, chain[0])->area;
    e3_repeat *into = e3_merge_repeat(f->found, &next);
    for (int i = 0; into && i < count; i++)
        f->failed |= !E3_PUSH(&into->members, &f->task->scratch, f->faces[chain[i]]);
}

/* Only the first of a row starts it, and with its least step. */
static void try_row(family *f, int first, int second) {
    vec3 start = member(f, first)->center, step = vec3_sub(member(f, second)->center, start);
    double chord = vec3_length(step);
    e3_isometry forth = {mat3_identity(), step}, back = {mat3_identity(), vec3_scale(step, -1)};
    if (vec3_dot(step, (vec3){1, 0.013, 0.00017}) <= 0 || follower(f, first, &back, chord) >= 0)
        return;
    for (int parts = 2; parts <= NEIGHBOURS; parts++)
        if (follower(f, first, &(e3_isometry){mat3_identity(), vec3_scale(step, 1.0 / parts)},
                     chord / parts) >= 0)
            return;
    int chain[E3_MOST_REPEATS] = {first}, count = 1;
    while (count < E3_MOST_REPEATS &&
           (chain[count] = follower(f, chain[count - 1], &forth, chord)) >= 0)
        count++;
    if (count >= 3)
        add_repeats(f, chain, count, false);
}

static void try_ring(family *f, int before, int here, int after) {
    vec3 at = member(f, here)->center;
    vec3 in = vec3_sub(at, member(f, before)->center), out = vec3_sub(member(f, after)->center, at);
    double chord = vec3_length(out),
           angle = atan2(vec3_length(vec3_cross(in, out)), vec3_dot(in, out));
    if (fabs(vec3_length(in) - chord) > step_slack * chord || angle < 2 * E3_PI / E3_MOST_REPEATS ||
        angle > 2.2)
        return;
    mat3 turn = mat3_rotation(vec3_unit(vec3_cross(in, out)), angle);
    int chain[E3_MOST_REPEATS + 1] = {here}, count = 0;
    do {
        vec3 from = member(f, chain[count])->center;
        e3_isometry move = {turn, vec3_sub(vec3_add(from, out), mat3_apply(turn, from))};
        if ((chain[count + 1] = follower(f, chain[count], &move, chord)) < 0)
            return;
        out = mat3_apply(turn, out);
    } while (chain[++count] != here && count < E3_MOST_REPEATS);
    if (chain[count] != here || count < 3 || fabs(count * angle / (2 * E3_PI) - 1) > 0.1)
        return;
    for (int i = 0; i < count; i++)
        f->in_ring[chain[i]] = 1;
    add_repeats(f, chain, count, true);
}

/* A member's rows lead to its two nearest like neighbours, which leaves out a grid's diagonals.
 * `ways` holds the directions so far, and starts as zero. */
static bool is_main_way(const family *f, int from, int to, vec3 ways[2]) {
    vec3 way = vec3_unit(vec3_sub(member(f, to)->center, member(f, from)->center));
    if (!turns_into(member(f, from), member(f, to), mat3_identity()))
        return false;
    for (int k = 0; k < 2; k++) {
        ways[k] = vec3_length(ways[k]) > 0 ? ways[k] : way;
        if (is_along(ways[k], way))
            return true;
    }
    return false;
}

static e3sym_status search_family(family f) {
    e3_arena *arena = &f.task->scratch;
    int count = f.count;
    f.in_ring = E3_ZEROED(arena, uint8_t, count);
    vec3f *centers = E3_NEW(arena, vec3f, count);
    if (!f.in_ring || !centers)
        return e3_out_of_memory(f.task->error);
    for (int i = 0; i < count; i++)
        centers[i] = vec3_narrow(member(&f, i)->center);
    E3_TRY(e3_kdtree_build(&f.tree, centers, count, arena, f.task));
    for (int i = 0; i < count && f.found->count < E3_MOST_PATTERNS_FOUND; i++) {
        e3_neighbour near[NEIGHBOURS + 1];
        int found = e3_kdtree_k_nearest(&f.tree, centers[i], NEIGHBOURS + 1, 2, near);
        vec3 ways[2] = {{0, 0, 0}, {0, 0, 0}};
        for (int j = 1; j < found; j++) {
            if (near[j].squared_distance < 1e-10F)
                continue;
            if (is_main_way(&f, i, near[j].index, ways))
                try_row(&f, i, near[j].index);
            for (int k = j + 1; k < found && !f.in_ring[i] &&
                                near[k].squared_distance < 1.05F * near[j].squared_distance;
                 k++)
                try_ring(&f, near[j].index, i, near[k].index);
        }
    }
    return f.failed ? e3_out_of_memory(f.task->error) : E3SYM_OK;
}

/* The end of the run, from `first` on, in which each key is like the one before. Keys are negative.
 */
static int end_of_run(const e3_ranked *order, int first, int end) {
    int i = first + 1;
    while (i < end && order[i].key <= order[i - 1].key * (1 - alike / 2))
        i++;
    return i;
}

e3sym_status e3_find_repeated_faces(const e3_mesh *mesh, const e3_faces *all, const uint8_t *taken,
                                    e3_repeats *found, e3_task *task) {
    e3_ranked *order = E3_NEW(&task->scratch, e3_ranked, all->count);
    int32_t *faces = E3_NEW(&task->scratch, int32_t, all->count);
    if (!order || !faces)
        return e3_out_of_memory(task->error);
    int count = 0;
    for (int t = 0, next = 0; t < mesh->count; t++)
        if (all->face_of[t] == next && (next++, !taken[t]) &&
            all->items[next - 1].area > E3_LEAST_PATTERN_SHARE / E3_MOST_REPEATS * 32)
            order[count++] = (e3_ranked){-all->items[next - 1].area, next - 1};
    e3_sort_ranked(order, count);
    for (int first = 0, end; first < count; first = end) {
        end = end_of_run(order, first, count);
        for (int i = first; i < end; i++)
            order[i].key = -all->items[order[i].index].size;
        e3_sort_ranked(order + first, end - first);
        for (int from = first, to; from < end; from = to) {
            to = end_of_run(order, from, end);
            for (int i = from; i < to; i++)
                faces[i] = order[i].index;
            if (to - from >= 3)
                E3_TRY(search_family(
                    (family){all->items, found, task, to - from, .faces = faces + from}));
        }
    }
    return E3SYM_OK;
}
