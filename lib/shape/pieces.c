/* A mesh falls into shells, which are joined at their vertices. Shells that touch are one piece,
 * and so are a shell and its hollow. A sweep along their boxes finds the pairs that may touch, and
 * sphere tracing (Hart, 1996) along the edges of one finds whether they do.
 *
 * Points fall into clusters that are linked by gaps of a few times their spacing. */
#include "shape/pieces.h"

#include "base/motion.h"
#include "base/random.h"
#include "base/select.h"
#include "base/sets.h"
#include "base/table.h"
#include "shape/cloud.h"
#include "shape/ground.h"

#include <stdlib.h>

enum {
    SPACING_PROBES = 512,
    FEWEST_SAMPLES = 32,  /* of an object in a scan */
    FEW_TRIANGLES = 2048, /* a large shell with no more has its edges traced too */
    POLYMER_ATOMS = 200,
    GLANCED_TRIANGLES = 6,
    CHUNK = 192
};

/* Shells touch within this share of the larger one's size, and a tenth of the smaller one's. Pieces
 * of modelled furniture miss each other by that much; parts on a print plate are 1% apart or more.
 */
static const double touching = 0.002;

/* An open shell or a cluster with less than this share of the largest is a scanner's speck. */
static const double speck_share = 0.01;
/* So is a closed one this small within the box of the largest, as the crumbs in a CT scan are. */
static const double crumb_share = 0.001;

/* From the longest bond, 2.7 Å among heavy atoms, to the 4.5 Å within which they touch. */
static const double contact_per_bond = 1.7;

static int32_t *new_sets(int count, e3_task *task) {
    int32_t *parents = E3_NEW(&task->scratch, int32_t, count);
    for (int i = 0; parents && i < count; i++)
        parents[i] = i;
    return parents;
}

/* Numbers the sets that items are in from 0, in the order of their first items. */
static e3sym_status renumber(int32_t *set_of, int items, int sets, int *count, e3_task *task) {
    int32_t *numbers = E3_ZEROED(&task->scratch, int32_t, sets);
    if (!numbers)
        return e3_out_of_memory(task->error);
    *count = 0;
    for (int i = 0; i < items; i++)
        if (set_of[i] >= 0) {
            numbers[set_of[i]] = numbers[set_of[i]] ? numbers[set_of[i]] : ++*count;
            set_of[i] = numbers[set_of[i]] - 1;
        }
    return E3SYM_OK;
}

/* ---- The ground ---- */

/* What lies on it gets the complement of its number, which for 0 is E3_ON_GROUND. */
static e3sym_status take_ground(e3_pieces *pieces, e3_task *task) {
    const e3_body *body = &pieces->body;
    e3sym_options options = task->options;
    options.progress = NULL;
    options.use_colors = 0;
    options.kind = E3SYM_KIND_SURFACE;
    e3sym_cloud *cloud;
    E3_TRY(e3sym_cloud_create(&body->shape, &options, &cloud, task->error));
    const e3_frame frame = cloud->frame;
    vec3 up =
        options.up
            ? mat3_apply(frame.turn, vec3_unit((vec3){options.up[0], options.up[1], options.up[2]}))
            : (vec3){0, 0, 0};
    e3_ground ground;
    bool found = e3_find_ground(cloud->surface, options.up ? &up : NULL, &ground);
    e3sym_cloud_free(cloud);
    if (!found)
        return E3SYM_OK;
    pieces->has_ground = true;
    pieces->up = mat3_apply_transposed(frame.turn, ground.up);
    pieces->offset =
        -vec3_dot(pieces->up, e3_frame_outward(&frame, vec3_scale(ground.up, ground.level)));
    bool mesh = body->kind == E3_BODY_MESH;
    for (int i = 0; i < (mesh ? body->triangle_count : body->count); i++) {
        bool low = true;
        for (int k = 0; k < (mesh ? 3 : 1); k++) {
            vec3 point = mesh ? e3_body_corner(body, i, k) : vec3_widen(body->points[i]);
            low &= e3_is_on_ground(&ground, e3_frame_inward(&frame, e3_body_outward(body, point)));
        }
        pieces->piece_of[i] = low ? ~pieces->piece_of[i] : pieces->piece_of[i];
    }
    return E3SYM_OK;
}

/* ---- Meshes ---- */

typedef struct {
    double low[3], high[3];
    double area, volume;
    vec3 opening; /* the sum of its area vectors, which is zero if it is closed */
    int first, count;
    bool rises;             /* above the ground */
    e3_triangle_tree *tree; /* NULL until it is needed */
} shell;

typedef struct {
    const e3_body *body;
    e3_task *task;
    int count;
    shell *shells;
    uint32_t (*triangles)[3]; /* shell by shell */
    int32_t *parents;
    bool glancing;
} shell_set;

static double size_of(const shell *s) {
    return hypot(hypot(s->high[0] - s->low[0], s->high[1] - s->low[1]), s->high[2] - s->low[2]);
}

static bool is_closed(const shell *s) {
    return vec3_length(s->opening) < 1e-3 * s->area;
}

static void add_to_shell(shell *s, const e3_body *body, int triangle) {
    vec3 area = vec3_scale(e3_body_area_vector(body, triangle), 0.5);
    vec3 a = e3_body_corner(body, triangle, 0), b = e3_body_corner(body, triangle, 1),
         c = e3_body_corner(body, triangle, 2);
    vec3 low = vec3_least(a, vec3_least(b, c)), high = vec3_greatest(a, vec3_greatest(b, c));
    vec3_store(s->count ? vec3_least(low, vec3_load(s->low, 3)) : low, 3, s->low);
    vec3_store(s->count ? vec3_greatest(high, vec3_load(s->high, 3)) : high, 3, s->high);
    s->area += vec3_length(area);
    s->volume += vec3_dot(area, a) / 3;
    s->opening = vec3_add(s->opening, area);
    s->count++;
}

/* Gives each triangle that is not on the ground its shell's number. */
static e3sym_status find_shells(shell_set *set, int32_t *shell_of) {
    const e3_body *body = set->body;
    e3_task *task = set->task;
    int32_t *sites = new_sets(body->count, task);
    if (!sites)
        return e3_out_of_memory(task->error);
    for (int t = 0; t < body->triangle_count; t++)
        for (int k = 1; k < 3 && shell_of[t] != E3_ON_GROUND; k++)
            e3_unite(sites, (int32_t)body->triangles[t][0], (int32_t)body->triangles[t][k]);
    for (int t = 0; t < body->triangle_count; t++)
        if (shell_of[t] != E3_ON_GROUND)
            shell_of[t] = e3_set_of(sites, (int32_t)body->triangles[t][0]);
    E3_TRY(renumber(shell_of, body->triangle_count, body->count, &set->count, task));
    set->shells = E3_ZEROED(&task->scratch, shell, set->count);
    set->triangles =
        e3_arena_alloc(&task->scratch, (size_t)body->triangle_count, sizeof *set->triangles);
    set->parents = new_sets(set->count, task);
    if (!set->shells || !set->triangles || !set->parents)
        return e3_out_of_memory(task->error);
    for (int t = 0; t < body->triangle_count; t++)
        if (shell_of[t] >= 0)
            add_to_shell(&set->shells[shell_of[t]], body, t);
    for (int i = 0, end = 0; i < set->count; i++)
        set->shells[i].first = end += set->shells[i].count;
    for (int t = body->triangle_count; t-- > 0;)
        if (shell_of[t] >= 0)
            memcpy(set->triangles[--set->shells[shell_of[t]].first], body->triangles[t],
                   sizeof *set->triangles);
    return E3SYM_OK;
}

static bool boxes_meet(const double *low, const double *high, const shell *s, double gap) {
    bool meet = true;
    for (int axis = 0; axis < 3; axis++)
        meet &= low[axis] <= s->high[axis] + gap && high[axis] >= s->low[axis] - gap;
    return meet;
}

typedef struct {
    int count;
    vec3f points[CHUNK];
    vec3 ends[CHUNK];
} traces;

/* Each point steps towards its end by its distance from the shell, until half of them are done. */
static bool trace(traces *t, const shell *onto, double gap, int until) {
    while (t->count > until) {
        e3_foot feet[CHUNK];
        double squares = 0;
        for (int i = 0; i < t->count; i++) {
            vec3 way = vec3_sub(t->ends[i], vec3_widen(t->points[i]));
            squares += vec3_dot(way, way) / t->count;
        }
        /* A search costs more the farther it looks, and short edges need no long steps. */
        double cap = e3_clamp(sqrt(squares), 2 * gap, 32 * gap);
        e3_triangle_tree_nearest(onto->tree, t->points, t->count, (float)cap, (float)gap, feet);
        int kept = 0;
        for (int i = 0; i < t->count; i++) {
            double clear = sqrtf(feet[i].squared_distance);
            vec3 way = vec3_sub(t->ends[i], vec3_widen(t->points[i]));
            if (clear <= gap)
                return true;
            t->ends[kept] = t->ends[i];
            t->points[kept] =
                vec3_narrow(vec3_step(vec3_widen(t->points[i]), clear, vec3_unit(way)));
            kept += vec3_length(way) > clear;
        }
        t->count = kept;
    }
    return false;
}

/* A glance takes the corners of a few triangles, and traces nothing. */
static e3sym_status edges_touch(const shell_set *set, const shell *from, shell *onto, double gap,
                                bool *touch) {
    traces t;
    t.count = 0;
    int step = set->glancing ? from->count / GLANCED_TRIANGLES + 1 : 1;
    for (int i = from->first; i < from->first + from->count && !*touch; i += step) {
        for (int k = 0; k < 3; k++) {
            vec3f a = set->body->points[set->triangles[i][k]],
                  b = set->glancing ? a : set->body->points[set->triangles[i][(k + 1) % 3]];
            t.points[t.count] = a;
            t.ends[t.count] = vec3_widen(b);
            t.count += boxes_meet((double[]){e3_min(a.x, b.x), e3_min(a.y, b.y), e3_min(a.z, b.z)},
                                  (double[]){e3_max(a.x, b.x), e3_max(a.y, b.y), e3_max(a.z, b.z)},
                                  onto, gap);
        }
        bool last = i + step >= from->first + from->count;
        if (!t.count || (t.count <= CHUNK - 3 && !last))
            continue;
        if (!onto->tree)
            E3_TRY(e3_triangle_tree_build(&onto->tree, set->body->points,
                                          set->triangles[onto->first], onto->count,
                                          &set->task->scratch, set->task));
        *touch = trace(&t, onto, gap, last ? 0 : CHUNK / 2);
    }
    return E3SYM_OK;
}

static bool is_hollow_in(const shell *inner, const shell *outer) {
    bool inside = is_closed(inner) && is_closed(outer) && inner->volume * outer->volume < 0;
    for (int axis = 0; axis < 3; axis++)
        inside &= inner->low[axis] >= outer->low[axis] && inner->high[axis] <= outer->high[axis];
    return inside;
}

static e3sym_status join_if_touching(shell_set *set, int one, int other) {
    bool swap = size_of(&set->shells[one]) > size_of(&set->shells[other]);
    shell *small = &set->shells[swap ? other : one], *large = &set->shells[swap ? one : other];
    /* A step must move a float. */
    double gap = e3_max(e3_min(touching * size_of(large), 0.1 * size_of(small)), 1e-6);
    if (!boxes_meet(small->low, small->high, large, gap))
        return E3SYM_OK;
    bool touch = is_hollow_in(small, large);
    E3_TRY(edges_touch(set, small, large, gap, &touch));
    if (!set->glancing && large->count <= FEW_TRIANGLES && size_of(large) < 100 * size_of(small))
        E3_TRY(edges_touch(set, large, small, gap, &touch));
    if (touch)
        e3_unite(set->parents, one, other);
    return E3SYM_OK;
}

typedef struct {
    double start, end;
    int shell;
} stretch;

static int by_start(const void *a, const void *b) {
    const stretch *first = a, *second = b;
    return first->start != second->start ? (first->start > second->start ? 1 : -1)
                                         : first->shell - second->shell;
}

/* The sweep runs askew, so that no row or layer of a scene lies across it. */
static e3sym_status join_touching(shell_set *set) {
    static const double way[3] = {0.74, 0.55, 0.39};
    stretch *order = E3_NEW(&set->task->scratch, stretch, set->count);
    if (!order)
        return e3_out_of_memory(set->task->error);
    for (int i = 0; i < set->count; i++) {
        const shell *s = &set->shells[i];
        double margin = 2 * touching * size_of(s);
        order[i] = (stretch){e3_dot(way, s->low, 3) - margin, e3_dot(way, s->high, 3) + margin, i};
    }
    qsort(order, (size_t)set->count, sizeof *order, by_start);
    /* To show that two shells do not touch takes all their edges. A glance at each pair first joins
     * most such through others. */
    for (int turn = 0; turn < 2 * set->count; turn++) {
        int i = turn % set->count;
        set->glancing = turn < set->count;
        if (turn % 256 == 0)
            E3_TRY(e3_task_progress(set->task, "split", 0.05 * turn / set->count));
        for (int j = i + 1; j < set->count && order[j].start <= order[i].end; j++)
            if (e3_set_of(set->parents, order[i].shell) != e3_set_of(set->parents, order[j].shell))
                E3_TRY(join_if_touching(set, order[i].shell, order[j].shell));
    }
    return E3SYM_OK;
}

/* A closed slab may be the top of a table or the plate of a bracket, so it is the ground only where
 * the caller says which way is up. A sheet needs no such word. */
static bool may_have_ground(const shell_set *set) {
    double area = 0, widest = 0;
    for (int i = 0; i < set->count; i++) {
        area += set->shells[i].area;
        widest = e3_max(widest, vec3_length(set->shells[i].opening));
    }
    return area > 0 && (set->task->options.up || widest > 0.15 * area);
}

/* A closed shell that rises from the ground is whole, so none of it is ground. */
static void keep_undersides(const shell_set *set, int32_t *shell_of) {
    for (int t = 0; t < set->body->triangle_count; t++)
        if (shell_of[t] >= 0)
            set->shells[shell_of[t]].rises = true;
    for (int t = 0; t < set->body->triangle_count; t++)
        if (shell_of[t] < 0) {
            const shell *s = &set->shells[~shell_of[t]];
            shell_of[t] = s->rises && is_closed(s) ? 0 : E3_ON_GROUND;
        }
}

static e3sym_status split_mesh(e3_pieces *pieces, e3_task *task) {
    shell_set set = {.body = &pieces->body, .task = task};
    int32_t *piece_of = pieces->piece_of;
    E3_TRY(find_shells(&set, piece_of));
    if (may_have_ground(&set))
        E3_TRY(take_ground(pieces, task));
    if (pieces->has_ground) {
        keep_undersides(&set, piece_of);
        E3_TRY(find_shells(&set, piece_of));
    }
    E3_TRY(join_touching(&set));
    const shell *largest = set.shells;
    for (int i = set.count; i-- > 0;) {
        shell *root = &set.shells[e3_set_of(set.parents, i)];
        if (root != &set.shells[i]) {
            root->area += set.shells[i].area;
            root->opening = vec3_add(root->opening, set.shells[i].opening);
        }
        largest = root->area > largest->area ? root : largest;
    }
    for (int t = 0; t < pieces->body.triangle_count; t++) {
        if (piece_of[t] < 0)
            continue;
        piece_of[t] = e3_set_of(set.parents, piece_of[t]);
        const shell *s = &set.shells[piece_of[t]];
        bool within = boxes_meet(s->low, s->high, largest, 0);
        if (s->area <= (!is_closed(s) ? speck_share : within ? crumb_share : 0) * largest->area)
            piece_of[t] = E3_IN_NO_PIECE;
    }
    return renumber(piece_of, pieces->body.triangle_count, set.count, &pieces->count, task);
}

/* ---- Points ---- */

/* The longest gap within an object. Between atoms, 1.9 times the usual shortest takes in any bond
 * and no contact. In a scan, 4 spacings bridge a face that is seen at 75 degrees. */
static e3sym_status find_link(const e3_pieces *pieces, double *link, e3_task *task) {
    const e3_body *body = &pieces->body;
    int k = body->kind == E3_BODY_DISCRETE ? 1 : 4, count = 0;
    e3_arena mark = task->scratch;
    e3_kdtree tree;
    E3_TRY(e3_kdtree_build(&tree, body->points, body->count, &task->scratch, task));
    float gaps[SPACING_PROBES] = {0};
    for (uint64_t trial = 1; trial < 64 * SPACING_PROBES && count < SPACING_PROBES; trial++) {
        size_t site = e3_hash(trial) % (size_t)body->count;
        e3_neighbour found[5];
        if (pieces->piece_of[site] != E3_ON_GROUND)
            gaps[count++] =
                found[e3_kdtree_k_nearest(&tree, body->points[site], k + 1, 2, found) - 1]
                    .squared_distance;
    }
    e3_arena_rewind(&task->scratch, mark);
    double spacing = sqrt((double)e3_quantile(gaps, e3_max_int(count, 1), 0.5));
    *link = k == 1 ? e3_max(1.9 * spacing, 1e-6) : e3_max(4 * spacing, touching);
    return E3SYM_OK;
}

/* One site stands for each small cube, so that dense places cost no more than sparse ones. */
static e3sym_status link_sites(e3_pieces *pieces, double link, int *cubes, e3_task *task) {
    const e3_body *body = &pieces->body;
    uint64_t *names = E3_NEW(&task->scratch, uint64_t, body->count);
    vec3f *kept = E3_NEW(&task->scratch, vec3f, body->count);
    e3_table table;
    if (!names || !kept || !e3_table_new(&table, (size_t)body->count, &task->scratch))
        return e3_out_of_memory(task->error);
    double per_cube = (body->kind == E3_BODY_DISCRETE ? 8 : 2) / link;
    int count = 0;
    for (int i = 0; i < body->count; i++) {
        if (pieces->piece_of[i] == E3_ON_GROUND)
            continue;
        vec3 p = vec3_scale(vec3_widen(body->points[i]), per_cube);
        names[count] = e3_hash_point(vec3_narrow((vec3){floor(p.x), floor(p.y), floor(p.z)}));
        kept[count] = body->points[i];
        pieces->piece_of[i] = (int32_t)e3_table_intern_name(&table, names, (uint32_t)count);
        count += pieces->piece_of[i] == count;
    }
    *cubes = count;
    int32_t *parents = new_sets(count, task);
    e3_neighbour *found = E3_NEW(&task->scratch, e3_neighbour, count + E3_LEAF_SIZE);
    if (!parents || !found)
        return e3_out_of_memory(task->error);
    e3_kdtree tree;
    if (count)
        E3_TRY(e3_kdtree_build(&tree, kept, count, &task->scratch, task));
    for (int i = 0; i < count; i++)
        for (int k = e3_kdtree_within(&tree, kept[i], (float)link, found); k-- > 0;)
            e3_unite(parents, i, found[k].index);
    for (int i = 0; i < body->count; i++)
        if (pieces->piece_of[i] >= 0)
            pieces->piece_of[i] = e3_set_of(parents, pieces->piece_of[i]);
    return E3SYM_OK;
}

static e3sym_status split_points(e3_pieces *pieces, e3_task *task) {
    const e3_body *body = &pieces->body;
    bool scan = body->kind == E3_BODY_SCAN;
    double link;
    int cubes, largest = 0;
    if (scan)
        E3_TRY(take_ground(pieces, task));
    E3_TRY(find_link(pieces, &link, task));
    int32_t *piece_of = pieces->piece_of, *sizes = E3_NEW(&task->scratch, int32_t, body->count);
    if (!sizes)
        return e3_out_of_memory(task->error);
    /* Chains of a polymer that touch are one body, as the pieces of a mesh are. */
    for (int round = 0; round < (!scan && largest > POLYMER_ATOMS ? 2 : 1); round++) {
        E3_TRY(link_sites(pieces, round ? contact_per_bond * link : link, &cubes, task));
        memset(sizes, 0, (size_t)cubes * sizeof *sizes);
        for (int i = 0; i < body->count; i++)
            if (piece_of[i] >= 0)
                largest = e3_max_int(largest, ++sizes[piece_of[i]]);
    }
    double fewest = scan ? e3_max(FEWEST_SAMPLES, speck_share * largest) : 2;
    for (int i = 0; i < body->count; i++)
        if (piece_of[i] >= 0 && sizes[piece_of[i]] < fewest)
            piece_of[i] = E3_IN_NO_PIECE;
    return renumber(piece_of, body->count, cubes, &pieces->count, task);
}

e3sym_status e3_find_pieces(e3_pieces *pieces, const e3sym_shape *shape, e3_task *task) {
    *pieces = (e3_pieces){0};
    e3_body *body = &pieces->body;
    E3_TRY(e3_body_create(body, shape, NULL, task));
    if (body->shape.dimensions != 3)
        return e3_fail(task->error, E3SYM_ERROR_SHAPE, "only a 3D shape can be split into parts");
    bool mesh = body->kind == E3_BODY_MESH;
    if (mesh)
        E3_TRY(e3_body_weld(body, task));
    pieces->piece_of =
        E3_ZEROED(&task->scratch, int32_t, mesh ? body->triangle_count : body->count);
    if (!pieces->piece_of)
        return e3_out_of_memory(task->error);
    return mesh ? split_mesh(pieces, task) : split_points(pieces, task);
}
