/* Each step keeps the loops closed, so whatever the geometry, a mesh whose loops are all filled has
 * no open edge.
 *
 * Two rims are joined by rungs, shortest first. A rung either merges two loops that have none
 * between them yet, or cuts one loop in two; any other would cross a rung and add a handle. Loops
 * are filled by ear clipping, after each hole has been joined to the
 * outline round it (Eberly, "Triangulation by ear clipping", 2002). */
#include "ops/stitch.h"

#include "base/ears.h"
#include "base/radix_sort.h"
#include "base/random.h"
#include "base/sets.h"
#include "index/adjacency.h"
#include "index/kdtree.h"

#include <stdlib.h>

enum {
    NONE = -1,
    CANDIDATES = 8,
    LONGEST_FAN = 1000
};

static e3_link *link_at(const e3_rims *rims, int link) {
    return &rims->links.items[link];
}

static vec3 start_of(const e3_rims *rims, int link) {
    return e3_builder_point(rims->builder, link_at(rims, link)->from);
}

static void chain(const e3_rims *rims, int first, int second) {
    link_at(rims, first)->next = second;
    link_at(rims, first)->to = link_at(rims, second)->from;
    link_at(rims, second)->previous = first;
}

typedef struct {
    const e3_rims *rims;
    uint64_t key;
} edge_search;

static bool is_edge(const void *context, uint32_t number) {
    const edge_search *search = context;
    return search->rims->taken.items[number] == search->key;
}

static uint32_t *slot_of(const e3_rims *rims, uint64_t key) {
    return e3_table_slot(&rims->table, e3_hash(key), is_edge, &(edge_search){rims, key});
}

static bool is_taken(const void *rims, uint32_t a, uint32_t b) {
    return *slot_of(rims, e3_edge_key(a, b));
}

/* There is room for it. */
static void take(e3_rims *rims, uint32_t a, uint32_t b) {
    rims->taken.items[rims->taken.count++] = e3_edge_key(a, b);
    *slot_of(rims, e3_edge_key(a, b)) = (uint32_t)rims->taken.count;
}

/* ---- Tracing ---- */

void e3_rims_add(e3_rims *rims, e3_link link) {
    if (!E3_PUSH(&rims->links, &rims->builder->task->scratch, link))
        rims->builder->failure = E3SYM_ERROR_MEMORY;
}

typedef struct {
    const e3_rims *rims;
    uint32_t vertex;
} link_search;

static bool starts_at(const void *context, uint32_t link) {
    const link_search *search = context;
    return link_at(search->rims, (int)link)->from == search->vertex;
}

static void name_loops(const e3_rims *rims) {
    int count = (int)rims->links.count;
    for (int i = 0; i < count; i++)
        if (link_at(rims, i)->previous == NONE)
            for (int at = i; at != NONE; at = link_at(rims, at)->next)
                link_at(rims, at)->done = true;
    for (int i = 0; i < count; i++)
        for (int at = i; !link_at(rims, at)->done && link_at(rims, at)->loop == NONE;
             at = link_at(rims, at)->next)
            link_at(rims, at)->loop = i;
}

e3sym_status e3_rims_trace(e3_rims *rims) {
    E3_TRY(e3_builder_check(rims->builder));
    e3_task *task = rims->builder->task;
    int count = (int)rims->links.count;
    e3_table table;
    int32_t *others = E3_NEW(&task->scratch, int32_t, count); /* the next from the same vertex */
    size_t room = 4 * (size_t)count; /* for a rung at each link, and then a diagonal at all */
    if (!others || !e3_table_new(&table, (size_t)count, &task->scratch) ||
        !E3_RESERVE(&rims->taken, room, &task->scratch) ||
        !e3_table_new(&rims->table, rims->taken.count + room, &task->scratch))
        return e3_out_of_memory(task->error);
    for (uint32_t i = 0; i < rims->taken.count; i++)
        *slot_of(rims, rims->taken.items[i]) = i + 1;
    for (int i = 0; i < count; i++) {
        e3_link *link = link_at(rims, i);
        link->next = link->previous = link->loop = NONE;
        link->done = false;
        uint32_t *slot =
            e3_table_slot(&table, e3_hash(link->from), starts_at, &(link_search){rims, link->from});
        others[i] = (int32_t)*slot - 1;
        *slot = (uint32_t)i + 1;
    }
    for (int i = 0; i < count; i++) {
        const e3_link *link = link_at(rims, i);
        int next = NONE;
        for (int at = (int)e3_table_find(&table, e3_hash(link->to), starts_at,
                                         &(link_search){rims, link->to});
             at != NONE; at = others[at])
            if (link_at(rims, at)->previous == NONE &&
                (next == NONE || link_at(rims, next)->triangle == link->avoid))
                next = at;
        if (next != NONE)
            chain(rims, i, next);
    }
    name_loops(rims);
    return E3SYM_OK;
}

e3sym_status e3_rims_create(e3_rims *rims, e3_builder *builder, bool surplus) {
    *rims = (e3_rims){.builder = builder};
    E3_TRY(e3_builder_check(builder));
    const e3_corners *triangles = builder->triangles.items;
    e3_one_ring *rings = E3_NEW(&builder->task->scratch, e3_one_ring, builder->vertices.count);
    if (!rings)
        return e3_out_of_memory(builder->task->error);
    e3_sum_rings(rings, (int)builder->vertices.count, (const uint32_t *)triangles,
                 (int)builder->triangles.count);
    e3_edges edges;
    int32_t *owners;
    E3_TRY(e3_edges_at_flaws(&edges, (const uint32_t *)triangles, (int)builder->triangles.count,
                             rings, (int)builder->vertices.count, &owners, builder->task));
    for (int edge = 0; edge < edges.count; edge++) {
        uint32_t from = e3_edge_from(&edges, edge), to = e3_edge_to(&edges, edge);
        if (!e3_is_flawed(rings[from]) || !e3_is_flawed(rings[to]))
            continue;
        if (!E3_PUSH(&rims->taken, &builder->task->scratch, e3_edge_key(from, to)))
            return e3_out_of_memory(builder->task->error);
        if (!(surplus ? e3_edge_is_surplus(&edges, edge) : edges.twins[edge] == E3_OPEN))
            continue;
        /* Where two fans of triangles meet at one vertex, a gap leads from one to the other. */
        int last = e3_edge_previous(edge);
        for (int i = 0; i < LONGEST_FAN && edges.twins[last] >= 0; i++)
            last = e3_edge_previous(edges.twins[last]);
        e3_rims_add(rims, (e3_link){to, from, owners[edge / 3], .avoid = owners[last / 3]});
    }
    return e3_rims_trace(rims);
}

/* ---- Joining ---- */

/* Two more links, there and back between the starts of two. There is room for them. */
static void add_rung(e3_rims *rims, int a, int b) {
    int there = (int)rims->links.count, back = there + 1;
    link_at(rims, a)->joined = link_at(rims, b)->joined = true;
    take(rims, link_at(rims, a)->from, link_at(rims, b)->from);
    rims->links.count += 2;
    *link_at(rims, there) = *link_at(rims, a);
    *link_at(rims, back) = *link_at(rims, b);
    chain(rims, link_at(rims, there)->previous, there);
    chain(rims, link_at(rims, back)->previous, back);
    chain(rims, there, b);
    chain(rims, back, a);
}

/* Whether a rung would cut a loop so that the smaller part has like lengths of both sides. One that
 * crosses the only other rung would part the two sides again. */
static bool cuts_across(const e3_rims *rims, int a, int b) {
    double rung = vec3_distance(start_of(rims, a), start_of(rims, b));
    double lengths[2][2] = {{rung, rung}, {rung, rung}};
    for (int starts[2] = {a, b}, at[2] = {a, b};;)
        for (int k = 0; k < 2; k++) {
            const e3_link *link = link_at(rims, at[k]);
            lengths[k][link->side] +=
                vec3_distance(start_of(rims, at[k]), start_of(rims, link->next));
            at[k] = link->next;
            if (at[k] == starts[k])
                return false;
            if (at[k] == starts[!k])
                return e3_max(lengths[k][0], lengths[k][1]) <=
                       4 * e3_min(lengths[k][0], lengths[k][1]);
        }
}

/* The way that the rim runs at a link's start. */
static vec3 heading(const e3_rims *rims, int link) {
    vec3 in = vec3_sub(start_of(rims, link), start_of(rims, link_at(rims, link)->previous));
    vec3 out = vec3_sub(start_of(rims, link_at(rims, link)->next), start_of(rims, link));
    return vec3_unit(vec3_add(vec3_unit(in), vec3_unit(out)));
}

/* From a point to the two edges at a link's start, which may be far longer than the gap is wide. */
static double gap_to(const e3_rims *rims, int link, vec3 point) {
    double gap = INFINITY;
    vec3 start = start_of(rims, link), way = vec3_sub(point, start);
    for (int k = 0; k < 2; k++) {
        vec3 edge = vec3_sub(
            start_of(rims, k ? link_at(rims, link)->next : link_at(rims, link)->previous), start);
        double share = e3_clamp(vec3_dot(way, edge) / (vec3_dot(edge, edge) + 1e-300), 0, 1);
        gap = e3_min(gap, vec3_distance(way, vec3_scale(edge, share)));
    }
    return gap;
}

static bool can_join(const e3_link *link) {
    return !link->done && !link->open;
}

/* Gives each link of the other side the nearest one of `side` that runs against it. */
static e3sym_status propose_rungs(const e3_rims *rims, int side, double reach, int32_t *partners,
                                  e3_keyed *rungs, int *rung_count) {
    e3_task *task = rims->builder->task;
    int count = (int)rims->links.count, listed = 0;
    vec3f *points = E3_NEW(&task->scratch, vec3f, count);
    int32_t *numbers = E3_NEW(&task->scratch, int32_t, count);
    if (!points || !numbers)
        return e3_out_of_memory(task->error);
    for (int i = 0; i < count; i++)
        if (can_join(link_at(rims, i)) && link_at(rims, i)->side == side) {
            points[listed] = vec3_narrow(start_of(rims, i));
            numbers[listed++] = i;
        }
    if (!listed)
        return E3SYM_OK;
    e3_kdtree tree;
    E3_TRY(e3_kdtree_build(&tree, points, listed, &task->scratch, task));
    for (int i = 0; i < count; i++) {
        if (!can_join(link_at(rims, i)) || link_at(rims, i)->side == side)
            continue;
        e3_neighbour found[CANDIDATES];
        vec3 way = heading(rims, i);
        int near = e3_kdtree_k_nearest(&tree, vec3_narrow(start_of(rims, i)), CANDIDATES, 2, found);
        for (int k = 0; k < near; k++) {
            partners[i] = numbers[found[k].index];
            if (vec3_dot(way, heading(rims, partners[i])) < -0.3 &&
                gap_to(rims, partners[i], start_of(rims, i)) < reach) {
                /* The bits of positive floats sort as their values do. */
                rungs[*rung_count].index = i;
                memcpy(&rungs[(*rung_count)++].key, &found[k].squared_distance, sizeof(float));
                break;
            }
        }
    }
    return E3SYM_OK;
}

e3sym_status e3_rims_join(e3_rims *rims, double reach) {
    e3_task *task = rims->builder->task;
    int count = (int)rims->links.count, rung_count = 0;
    int32_t *partners = E3_NEW(&task->scratch, int32_t, count);
    int32_t *parents = E3_NEW(&task->scratch, int32_t, count);
    e3_keyed *rungs = E3_NEW(&task->scratch, e3_keyed, 2 * count);
    if (!partners || !parents || !rungs || !E3_RESERVE(&rims->links, (size_t)count, &task->scratch))
        return e3_out_of_memory(task->error);
    for (int side = 0; side < 2; side++)
        E3_TRY(propose_rungs(rims, side, reach, partners, rungs, &rung_count));
    if (!rung_count)
        return E3SYM_OK;
    rungs = e3_radix_sort(rungs, rungs + count, rung_count, 32, 1);
    for (int i = 0; i < count; i++)
        parents[i] = i;
    for (int i = 0; i < rung_count; i++) {
        int a = rungs[i].index, b = partners[a];
        const e3_link *from = link_at(rims, a), *to = link_at(rims, b);
        if (from->joined || to->joined || is_taken(rims, from->from, to->from) ||
            (e3_set_of(parents, from->loop) == e3_set_of(parents, to->loop) &&
             !cuts_across(rims, a, b)))
            continue;
        e3_unite(parents, from->loop, to->loop);
        add_rung(rims, a, b);
    }
    return E3SYM_OK;
}

/* ---- Filling ---- */

vec3 e3_loop_area_vector(const e3_rims *rims, int link) {
    vec3 sum = {0, 0, 0}, origin = start_of(rims, link);
    for (int at = link_at(rims, link)->next; at != link; at = link_at(rims, at)->next)
        sum = vec3_add(sum, vec3_cross(vec3_sub(start_of(rims, at), origin),
                                       vec3_sub(start_of(rims, link_at(rims, at)->next), origin)));
    return sum;
}

/* The new triangle continues the one beside the link. A corner that they do not share takes the
 * weights of the link's start. */
static void clip_ear(void *context, const e3_ear *ear) {
    e3_rims *rims = context;
    e3_link *at = link_at(rims, ear->link);
    e3_builder *builder = rims->builder;
    e3_corners corners = {{link_at(rims, at->previous)->from, at->from, at->to}};
    const uint32_t *beside = builder->triangles.items[at->triangle].of;
    const e3_origin *theirs = &builder->origins.items[at->triangle];
    e3_origin origin = {.source = theirs->source};
    int start = beside[1] == at->from ? 1 : beside[2] == at->from ? 2 : 0;
    for (int k = 0; k < 3; k++) {
        int same = start;
        for (int j = 0; j < 3; j++)
            same = beside[j] == corners.of[k] ? j : same;
        memcpy(origin.weights[k], theirs->weights[same], sizeof origin.weights[k]);
    }
    e3_add_triangle(builder, corners, origin, false);
    take(rims, corners.of[0], corners.of[2]);
    at->done = true;
    chain(rims, at->previous, at->next);
}

void e3_fan_loop(const e3_rims *rims, int link) {
    e3_builder *builder = rims->builder;
    e3_link *links = rims->links.items;
    /* Each part of a loop that touches itself gets its own, so that no spoke is there twice. */
    for (int a = link; links[a].next != link; a = links[a].next)
        for (int b = links[a].next; b != link; b = links[b].next)
            if (links[a].from == links[b].from) {
                int before = links[a].previous;
                chain(rims, links[b].previous, a);
                chain(rims, before, b);
                e3_fan_loop(rims, a);
                e3_fan_loop(rims, b);
                return;
            }
    if (links[links[link].next].next == link) {
        links[link].done = links[links[link].next].done = true;
        return;
    }
    e3_vertex middle = builder->vertices.items[links[link].from];
    for (int at = links[link].next, count = 2; at != link; at = links[at].next, count++)
        middle.point =
            vec3_step(middle.point, 1.0 / count, vec3_sub(start_of(rims, at), middle.point));
    uint32_t hub = e3_add_vertex(builder, middle);
    for (int at = link; !links[at].done; at = links[at].next) {
        e3_add_triangle(builder, (e3_corners){{links[at].from, links[at].to, hub}},
                        builder->origins.items[links[at].triangle], false);
        links[at].done = true;
    }
}

static e3sym_status fill_polygon(e3_rims *rims, int link, mat3 frame) {
    enum {
        FEW = 32
    };
    e3_ear corners[FEW];
    e3_sorted_ear sorted[FEW];
    e3_polygon loop = {corners, sorted, 1, INT64_MAX, rims, is_taken, clip_ear};
    for (int at = link_at(rims, link)->next; at != link; at = link_at(rims, at)->next)
        loop.count++;
    e3_task *task = rims->builder->task;
    if (loop.count > FEW && (!(loop.corners = E3_NEW(&task->scratch, e3_ear, loop.count)) ||
                             !(loop.sorted = E3_NEW(&task->scratch, e3_sorted_ear, loop.count))))
        return e3_out_of_memory(task->error);
    for (int i = 0; i < loop.count; i++, link = link_at(rims, link)->next)
        loop.corners[i] = (e3_ear){start_of(rims, link), link_at(rims, link)->from, link,
                                   .side = link_at(rims, link)->side};
    e3_fan_loop(rims, e3_clip_ears(&loop, frame)->link); /* what has no ear left */
    return e3_builder_check(rims->builder);
}

e3sym_status e3_fill_loop(e3_rims *rims, int link) {
    return fill_polygon(rims, link, e3_polygon_frame(e3_loop_area_vector(rims, link)));
}

/* A link's start in the plane of the filling. */
typedef struct {
    double x, y;
    int link;
} flat;

typedef struct {
    e3_rims *rims;
    mat3 frame;
} polygon;

static flat flatten(const polygon *shape, int link) {
    vec3 point = start_of(shape->rims, link);
    return (flat){vec3_dot(shape->frame.row[0], point), vec3_dot(shape->frame.row[1], point), link};
}

static int by_x(const void *a, const void *b) {
    const flat *p = a, *q = b;
    return p->x != q->x ? (p->x > q->x) - (p->x < q->x) : p->link - q->link;
}

/* Whether a point lies within the angle that the region has at a link's start. */
static bool looks_at(const polygon *shape, int link, flat point) {
    const e3_link *at = link_at(shape->rims, link);
    flat a = flatten(shape, at->previous), b = flatten(shape, link), c = flatten(shape, at->next);
    bool left_of_in = E3_TURN(a, b, point) >= 0, left_of_out = E3_TURN(b, c, point) >= 0;
    return E3_TURN(a, b, c) > 0 ? left_of_in && left_of_out : left_of_in || left_of_out;
}

/* A corner of the outline that a hole's last corner along x can see, or NONE. Holes are open until
 * they are joined. */
static int visible_corner(const polygon *shape, flat from) {
    const e3_rims *rims = shape->rims;
    flat hit = {INFINITY, from.y, NONE}, end = hit;
    for (int i = 0; i < (int)rims->links.count; i++) {
        if (!can_join(link_at(rims, i)))
            continue;
        flat a = flatten(shape, i), b = flatten(shape, link_at(rims, i)->next);
        double x = a.y <= from.y && from.y < b.y ? a.x + (from.y - a.y) * (b.x - a.x) / (b.y - a.y)
                                                 : INFINITY;
        if (x >= from.x && x < hit.x) {
            hit.x = x;
            end = a.x > b.x ? a : b;
        }
    }
    double up = end.y > from.y ? 1 : -1, least = INFINITY;
    int best = end.link;
    for (int i = 0; end.link != NONE && i < (int)rims->links.count; i++) {
        flat p = flatten(shape, i);
        if (!can_join(link_at(rims, i)) || p.x <= from.x || up * (p.y - from.y) < 0 ||
            up * E3_TURN(hit, end, p) < 0 || up * E3_TURN(end, from, p) < 0)
            continue;
        double slope = fabs(p.y - from.y) / (p.x - from.x);
        if (slope < least && looks_at(shape, i, from)) {
            least = slope;
            best = i;
        }
    }
    return best;
}

static void set_open(const e3_rims *rims, int link, bool open) {
    for (; link_at(rims, link)->open != open; link = link_at(rims, link)->next)
        link_at(rims, link)->open = open;
}

e3sym_status e3_fill_plane(e3_rims *rims, vec3 normal) {
    e3_task *task = rims->builder->task;
    int count = (int)rims->links.count, hole_count = 0;
    polygon shape = {.rims = rims, .frame = e3_polygon_frame(normal)};
    flat *holes = E3_NEW(&task->scratch, flat, count);
    if (!holes || !E3_RESERVE(&rims->links, 2 * (size_t)count, &task->scratch))
        return e3_out_of_memory(task->error);
    for (int i = 0; i < count; i++) {
        if (link_at(rims, i)->loop != i || vec3_dot(e3_loop_area_vector(rims, i), normal) >= 0)
            continue;
        flat last = flatten(&shape, i);
        for (int at = link_at(rims, i)->next; at != i; at = link_at(rims, at)->next)
            last = flatten(&shape, at).x > last.x ? flatten(&shape, at) : last;
        holes[hole_count++] = last;
        set_open(rims, i, true);
    }
    qsort(holes, (size_t)hole_count, sizeof *holes, by_x);
    for (int i = hole_count - 1; i >= 0; i--) {
        int corner = visible_corner(&shape, holes[i]);
        if (corner == NONE) { /* it is the outline of a piece that is inside out */
            E3_TRY(e3_fill_loop(rims, holes[i].link));
            continue;
        }
        set_open(rims, holes[i].link, false);
        add_rung(rims, holes[i].link, corner);
    }
    for (int i = 0; i < count; i++)
        if (!link_at(rims, i)->done)
            E3_TRY(fill_polygon(rims, i, shape.frame));
    return E3SYM_OK;
}
