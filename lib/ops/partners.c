/* Each site's partner is first the site nearest its image. Where that is not one to one:
 * - In a discrete set, an auction (Bertsekas, 1988) among the few nearest finds the pairing with
 *   the least sum of squared distances.
 * - In a mesh, the pairing spreads from one edge to the faces round it, wherever they have moved.
 *
 * Each generator of a group then permutes the sites. A walk over an orbit notes the element that
 * leads to each member; two ways to one member give an element that must leave the first in place,
 * and these generate all that do (Schreier's lemma). */
#include "ops/partners.h"

#include "base/eigen3.h"
#include "group/structure.h"
#include "ops/chosen.h"

enum {
    NONE = -1,
    ITSELF = -2,
    CHOICES = 32,
    MOST_LEFTOVERS = 512,
    MOST_MISFITS = 64
};

/* The least raise, as a share of the cost of going without. It bounds the number of bids. */
static const double LEAST_RAISE = 1e-4;
static const double ZERO_EIGENVALUE = 1e-9;

typedef struct {
    const e3_body *body;
    const e3_query *query;
    const e3_isometry *move;
    int32_t *partners;
    int32_t *owners;       /* the site whose partner each is */
    e3_neighbour *choices; /* CHOICES for each site, the last being the cost of going without */
} pairing;

static vec3f image_of(const pairing *job, int site) {
    return vec3_narrow(e3_move(job->move, vec3_widen(job->body->points[site])));
}

static bool same_label(const e3_body *body, int a, int b) {
    const int32_t *labels = body->shape.labels;
    return !labels || labels[body->sources[a]] == labels[body->sources[b]];
}

static void nearest_block(const void *context, int first, int count) {
    const pairing *job = context;
    const int32_t *sites = job->query->points.source + first;
    vec3f queries[E3_BLOCK_SIZE] = {0};
    e3_neighbour found[E3_BLOCK_SIZE];
    for (int i = 0; i < count; i++)
        queries[i] = image_of(job, sites[i]);
    e3_query_nearest_sites(job->query, queries, count, E3_PARTNER_REACH, found);
    for (int i = 0; i < count; i++)
        job->partners[sites[i]] = found[i].index;
}

static bool is_one_to_one(const pairing *job) {
    int32_t *owners = job->owners;
    memset(owners, NONE, (size_t)job->body->count * sizeof *owners);
    for (int site = 0; site < job->body->count; site++) {
        int partner = job->partners[site];
        if (partner == NONE || owners[partner] != NONE || !same_label(job->body, site, partner))
            return false;
        owners[partner] = site;
    }
    return true;
}

/* ---- Discrete sets ---- */

static void choices_block(const void *context, int first, int count) {
    const pairing *job = context;
    for (int site = first; site < first + count; site++) {
        e3_neighbour *list = job->choices + (size_t)site * CHOICES;
        int found = e3_kdtree_k_nearest(&job->query->points, image_of(job, site), CHOICES,
                                        E3_PARTNER_REACH, list);
        for (int k = 0; k < CHOICES; k++)
            if (k >= found)
                list[k] = (e3_neighbour){NONE, E3_PARTNER_REACH * E3_PARTNER_REACH};
            else if (k == CHOICES - 1 || !same_label(job->body, site, list[k].index))
                list[k].index = NONE;
    }
}

/* Returns the site that it outbid, or NONE. */
static int bid(const pairing *job, int site, int32_t *owners, double *prices) {
    const e3_neighbour *list = job->choices + (size_t)site * CHOICES;
    double without = list[CHOICES - 1].squared_distance, best = without, second = without;
    int wanted = NONE;
    for (int k = 0; k < CHOICES; k++) {
        double cost =
            list[k].index == NONE ? INFINITY : list[k].squared_distance + prices[list[k].index];
        second = e3_min(second, e3_max(cost, best));
        if (cost < best) {
            best = cost;
            wanted = list[k].index;
        }
    }
    job->partners[site] = wanted;
    if (wanted == NONE)
        return NONE;
    prices[wanted] += second - best + LEAST_RAISE * without;
    int outbid = owners[wanted];
    owners[wanted] = site;
    return outbid;
}

/* From the image of one site to another, or infinite if they cannot pair. */
static double gap_between(const pairing *job, int a, int b) {
    double gap = vec3_distance(vec3_widen(image_of(job, a)), vec3_widen(job->body->points[b]));
    return gap <= E3_PARTNER_REACH && same_label(job->body, a, b) ? gap : INFINITY;
}

/* Pairs the closest two of the sites that are left, or a site with itself. Returns how many are
 * left then, which is as many as before if none are within reach. */
static int pair_closest(const pairing *job, int32_t *left, int count) {
    double least = INFINITY;
    int a = NONE, b = NONE;
    for (int i = 0; i < count; i++) {
        for (int k = i; k < count; k++) {
            double distance = gap_between(job, left[i], left[k]);
            if (distance < least) {
                least = distance;
                a = i;
                b = k;
            }
        }
    }
    if (a == NONE)
        return count;
    job->partners[left[a]] = left[b];
    job->partners[left[b]] = left[a];
    left[b] = left[--count];
    if (a != b)
        left[a] = left[--count];
    return count;
}

/* A site that is still alone takes a partner from a pair, whose other site then pairs with itself.
 * That is how a cycle of odd length ends. */
static void break_a_pair(const pairing *job, int site) {
    double least = INFINITY;
    int taken = NONE;
    for (int a = 0; a < job->body->count; a++) {
        int b = job->partners[a];
        if (b == NONE)
            continue;
        double cost =
            e3_square(gap_between(job, site, a)) + (a == b ? 0 : e3_square(gap_between(job, b, b)));
        taken = cost < least ? a : taken;
        least = e3_min(cost, least);
    }
    if (taken == NONE)
        return;
    job->partners[job->partners[taken]] = job->partners[taken];
    job->partners[taken] = site;
    job->partners[site] = taken;
}

/* Under a mirror or a half turn, a point is its partner's partner. The others pair up anew. */
static void make_mutual(const pairing *job, int32_t *left) {
    int count = 0;
    for (int i = 0; i < job->body->count; i++)
        if (job->partners[i] == NONE || job->partners[job->partners[i]] != i)
            left[count++] = i;
    for (int i = 0; i < count; i++)
        job->partners[left[i]] = NONE;
    for (int before = 0; count != before && count <= MOST_LEFTOVERS;) {
        before = count;
        count = pair_closest(job, left, count);
    }
    for (int i = 0; i < count && count <= MOST_LEFTOVERS; i++)
        break_a_pair(job, left[i]);
}

static e3sym_status hold_auction(pairing *job, e3_task *task) {
    int count = job->body->count;
    double *prices = E3_ZEROED(&task->scratch, double, count);
    job->choices = E3_NEW(&task->scratch, e3_neighbour, (size_t)count * CHOICES);
    if (!prices || !job->choices)
        return e3_out_of_memory(task->error);
    e3_parallel(choices_block, job, count, E3_BLOCK_SIZE,
                e3_threads_for(task, (size_t)count, 2048));
    memset(job->owners, NONE, (size_t)count * sizeof *job->owners);
    for (int site = 0; site < count; site++)
        for (int bidder = site; bidder != NONE;)
            bidder = bid(job, bidder, job->owners, prices);
    return E3SYM_OK;
}

/* ---- Meshes ---- */

/* Faces are triangles or, where two in a row were split from one, quads. Their diagonals are seldom
 * symmetric. A face is walked by the half-edges that are no diagonal. */
typedef struct {
    const pairing *job;
    const e3_edges *edges;
    bool backward;  /* an improper move reverses each face */
    bool *diagonal; /* of each half-edge */
    bool *seen;     /* of each triangle */
    int32_t *valences, *partners, *owners;
    int32_t (*queue)[2]; /* a half-edge, and the one that it goes to */
    int head, tail, fits, misfits;
} spreading;

static void find_quads(const spreading *s, bool wanted) {
    const e3_edges *edges = s->edges;
    memset(s->diagonal, 0, (size_t)edges->count);
    for (int first = 0; wanted && first + 3 < edges->count; first += 3) {
        /* (a, b, c) and (a, c, d), or (a, b, d) and (b, c, d). */
        int edge = edges->twins[first + 2] == first + 3   ? first + 2
                   : edges->twins[first + 1] == first + 5 ? first + 1
                                                          : NONE;
        if (edge != NONE) {
            s->diagonal[edge] = s->diagonal[edges->twins[edge]] = true;
            first += 3;
        }
    }
    memset(s->valences, 0, (size_t)s->job->body->count * sizeof *s->valences);
    for (int edge = 0; edge < edges->count; edge++)
        s->valences[e3_edge_from(edges, edge)] += !s->diagonal[edge];
}

/* Lists a face's half-edges from one on, and returns how many it has. */
static int walk_face(const spreading *s, int edge, bool backward, int face[4]) {
    int count = 0;
    do {
        face[count++] = edge;
        edge = backward ? e3_edge_previous(edge) : e3_edge_next(edge);
        if (s->diagonal[edge])
            edge = (backward ? e3_edge_previous : e3_edge_next)(s->edges->twins[edge]);
    } while (edge != face[0] && count < 4);
    return count;
}

/* Pairs the corners of two faces, unless they are unlike or that contradicts what is paired. */
static bool pair_faces(spreading *s, int edge, int image) {
    int own[4], theirs[4], count = walk_face(s, edge, false, own);
    if (walk_face(s, image, s->backward, theirs) != count)
        return false;
    int32_t from[4], to[4];
    for (int k = 0; k < count; k++) {
        from[k] = (int32_t)e3_edge_from(s->edges, own[k]);
        to[k] = (int32_t)(s->backward ? e3_edge_to : e3_edge_from)(s->edges, theirs[k]);
        if (s->partners[from[k]] != to[k] &&
            (s->partners[from[k]] != NONE || s->owners[to[k]] != NONE ||
             s->valences[from[k]] != s->valences[to[k]] ||
             gap_between(s->job, from[k], to[k]) == INFINITY))
            return false;
    }
    for (int k = 0; k < count; k++) {
        s->partners[from[k]] = to[k];
        s->owners[to[k]] = from[k];
        s->seen[own[k] / 3] = true;
        int across = s->edges->twins[own[k]], beyond = s->edges->twins[theirs[k]];
        if (across >= 0 && beyond >= 0 && !s->seen[across / 3])
            memcpy(s->queue[s->tail++], (int32_t[]){across, beyond}, sizeof *s->queue);
    }
    return true;
}

static bool is_hopeless(const spreading *s) {
    return s->misfits > MOST_MISFITS + s->fits / 50;
}

/* Starts at an edge whose ends land within `share` of its length from those of another. */
static void spread_from(spreading *s, int edge, double share) {
    const pairing *job = s->job;
    int a = (int)e3_edge_from(s->edges, edge), b = (int)e3_edge_to(s->edges, edge);
    int p = job->partners[a], q = job->partners[b];
    if (p == NONE || q == NONE ||
        gap_between(job, a, p) + gap_between(job, b, q) >
            share *
                vec3_distance(vec3_widen(job->body->points[a]), vec3_widen(job->body->points[b])))
        return;
    int image =
        e3_edge_between(s->edges, (uint32_t)(s->backward ? q : p), (uint32_t)(s->backward ? p : q));
    if (image == NONE || s->diagonal[image])
        return;
    s->head = s->tail = 0;
    memcpy(s->queue[s->tail++], (int32_t[]){edge, image}, sizeof *s->queue);
    for (; s->head < s->tail && !is_hopeless(s); s->head++) {
        const int32_t *next = s->queue[s->head];
        if (!s->seen[next[0] / 3])
            ++*(pair_faces(s, next[0], next[1]) ? &s->fits : &s->misfits);
    }
}

static bool spread_over_faces(spreading *s, bool quads) {
    static const double shares[] = {0.002, 0.1, 0.5}; /* the surest starts go first */
    const pairing *job = s->job;
    find_quads(s, quads);
    memset(s->seen, 0, (size_t)s->edges->count / 3);
    memset(s->partners, NONE, (size_t)job->body->count * sizeof *s->partners);
    memset(s->owners, NONE, (size_t)job->body->count * sizeof *s->owners);
    s->fits = s->misfits = 0;
    for (size_t k = 0; k < sizeof shares / sizeof *shares; k++)
        for (int first = 0; first < s->edges->count && !is_hopeless(s); first += 3)
            if (!s->seen[first / 3])
                spread_from(s, first + s->diagonal[first], shares[k]);
    for (int site = 0; site < job->body->count; site++) {
        int nearest = job->partners[site];
        if (s->partners[site] != NONE)
            continue;
        if (nearest == NONE || s->owners[nearest] != NONE)
            return false;
        s->partners[site] = nearest;
        s->owners[nearest] = site;
    }
    return true;
}

static e3sym_status pair_by_faces(const pairing *job, const e3_edges *edges, bool *paired,
                                  e3_task *task) {
    e3_arena *scratch = &task->scratch;
    spreading s = {.job = job,
                   .edges = edges,
                   .backward = e3_is_improper(job->move),
                   .diagonal = E3_NEW(scratch, bool, edges->count),
                   .seen = E3_NEW(scratch, bool, edges->count / 3),
                   .valences = E3_NEW(scratch, int32_t, job->body->count),
                   .partners = E3_NEW(scratch, int32_t, job->body->count),
                   .owners = job->owners,
                   .queue = e3_arena_alloc(scratch, (size_t)edges->count + 1, sizeof *s.queue)};
    if (!s.diagonal || !s.seen || !s.valences || !s.partners || !s.queue)
        return e3_out_of_memory(task->error);
    *paired = spread_over_faces(&s, false) || spread_over_faces(&s, true);
    if (*paired)
        memcpy(job->partners, s.partners, (size_t)job->body->count * sizeof *s.partners);
    return E3SYM_OK;
}

/* The nearest vertex may be on the far side of a thin wall. A few normals at sharp tips mean
 * little. */
static bool keeps_sides(const pairing *job, const e3_query *query) {
    int crossed = 0;
    for (int site = 0; query->sided && site < job->body->count; site++)
        crossed += vec3_dot(mat3_apply(job->move->linear, e3_query_normal(query, site)),
                            e3_query_normal(query, job->partners[site])) < 0 &&
                   gap_between(job, site, job->partners[site]) > E3_ROUNDING;
    return crossed <= job->body->count / 100;
}

/* Where the faces are symmetric, many vertices land within a third of an edge of another.
 * In a large scan, few do. */
static bool may_have_like_faces(const pairing *job, const e3_edges *edges) {
    enum {
        SAMPLES = 4096,
        FEWEST_TO_SAMPLE = 20000
    };
    int count = job->body->count, close = 0;
    for (int64_t i = 0; count >= FEWEST_TO_SAMPLE && i < SAMPLES; i++) {
        int site = (int)(i * count / SAMPLES), partner = job->partners[site];
        const vec3f *points = job->body->points;
        close += partner != NONE &&
                 gap_between(job, site, partner) <
                     0.3 * vec3_distance(vec3_widen(points[site]),
                                         vec3_widen(points[edges->targets[edges->firsts[site]]]));
    }
    return count < FEWEST_TO_SAMPLE || close > SAMPLES / 5;
}

/* ---- Any body ---- */

e3sym_status e3_pairer_create(e3_pairer *pairer, e3_body *body, double tolerance, bool landing,
                              e3_task *task) {
    *pairer = (e3_pairer){.query = {.body = body}};
    if (body->kind != E3_BODY_SCAN)
        E3_TRY(e3_body_weld(body, task));
    if (landing || body->kind == E3_BODY_MESH)
        E3_TRY(
            (landing ? e3_query_create : e3_query_survey)(&pairer->query, body, tolerance, task));
    if (!pairer->query.points.count)
        E3_TRY(e3_query_index_points(&pairer->query, task));
    if (body->kind != E3_BODY_MESH)
        return E3SYM_OK;
    return e3_edges_create(&pairer->edges, body->triangles[0], body->triangle_count, body->count,
                           task);
}

e3sym_status e3_find_partners(const e3_pairer *pairer, const e3_isometry *move, int32_t **partners,
                              bool *one_to_one, e3_task *task) {
    const e3_body *body = pairer->query.body;
    pairing job = {body, &pairer->query, move,
                   .partners = *partners = E3_NEW(&task->scratch, int32_t, body->count)};
    e3_arena mark = task->scratch;
    if (!job.partners || !(job.owners = E3_NEW(&task->scratch, int32_t, body->count)))
        return e3_out_of_memory(task->error);
    E3_TRY(e3_for_blocks(nearest_block, &job, body->count, (e3_stage){"pair", 0.3, 0.3}, task));
    *one_to_one = is_one_to_one(&job) && keeps_sides(&job, &pairer->query);
    if (body->kind == E3_BODY_MESH && !*one_to_one && may_have_like_faces(&job, &pairer->edges))
        E3_TRY(pair_by_faces(&job, &pairer->edges, one_to_one, task));
    if (body->kind == E3_BODY_DISCRETE) {
        if (!*one_to_one)
            E3_TRY(hold_auction(&job, task));
        if (e3_is_involution(move))
            make_mutual(&job, job.owners);
        *one_to_one = is_one_to_one(&job);
    }
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}

/* ---- Orbits ---- */

typedef struct {
    const e3_body *body;
    vec3 center;
    int generator_count, most_members;
    e3_isometry generators[E3_MAX_GENERATORS];
    int32_t *partners[E3_MAX_GENERATORS];
    int32_t *member_of; /* each site's number within its orbit */
    int32_t *sites;     /* of the current orbit */
    mat3 *turns;        /* from its first site to each */
} walk;

vec3 e3_across_all(mat3 outer_products, vec3 vector) {
    e3_eigen3 eigen = e3_eigen3_of(outer_products);
    for (int i = 0; i < 3; i++)
        if (eigen.values[i] > ZERO_EIGENVALUE)
            vector = vec3_across(vector, eigen.vectors.row[i]);
    return vector;
}

/* Returns the orbit's size, or 0 if the pairing is not that of a group. `pinned` sums the
 * directions in which the first site is not free. */
static int walk_orbit(const walk *w, int first, mat3 *pinned) {
    int count = 1;
    w->sites[0] = first;
    w->turns[0] = mat3_identity();
    w->member_of[first] = 0;
    for (int i = 0; i < count; i++)
        for (int g = 0; g < w->generator_count; g++) {
            int next = w->partners[g][w->sites[i]];
            if (next < 0)
                return 0;
            mat3 turn = mat3_multiply(w->generators[g].linear, w->turns[i]);
            int member = w->member_of[next];
            if (member == NONE && count < w->most_members) {
                w->member_of[next] = count;
                w->sites[count] = next;
                w->turns[count++] = turn;
            } else if (member == NONE || member >= count || w->sites[member] != next) {
                return 0;
            } else {
                for (int row = 0; row < 3; row++) {
                    vec3 gap = vec3_sub(turn.row[row], w->turns[member].row[row]);
                    *pinned = mat3_add_outer(*pinned, gap, gap);
                }
            }
        }
    return count;
}

/* The farthest that any image in the current orbit lies from its partner. */
static double widest_gap(const walk *w, int count, const vec3 *places) {
    double widest = 0;
    for (int i = 0; i < count; i++)
        for (int g = 0; g < w->generator_count; g++)
            widest = e3_max(widest, vec3_distance(e3_move(&w->generators[g], places[w->sites[i]]),
                                                  places[w->partners[g][w->sites[i]]]));
    return widest;
}

static bool settle_orbit(const walk *w, int first, const vec3 *side, vec3 *places) {
    mat3 pinned = {0};
    int count = walk_orbit(w, first, &pinned);
    vec3 place = {0, 0, 0};
    double farthest = -INFINITY;
    for (int i = 0; i < count; i++) {
        vec3 own = vec3_sub(places[w->sites[i]], w->center);
        vec3 back = mat3_apply_transposed(w->turns[i], own);
        if (!side) {
            place = vec3_step(place, 1.0 / count, back);
        } else if (vec3_dot(own, *side) > farthest) {
            farthest = vec3_dot(own, *side);
            place = back;
        }
    }
    if (count < w->most_members)
        place = e3_across_all(pinned, place);
    else if (pinned.row[0].x + pinned.row[1].y + pinned.row[2].z > ZERO_EIGENVALUE)
        return false;
    double limit = w->body->kind == E3_BODY_SCAN ? E3_UNEVENNESS : E3_PARTNER_REACH;
    /* A site that is off its axis or mirror shows that by a gap as wide. The corners of a round
     * bore pair up under any turn with small gaps, and must not be drawn to its axis. */
    if (count < w->most_members)
        limit = e3_min(limit, 2 * widest_gap(w, count, places) + E3_ROUNDING);
    for (int i = 0; i < count; i++) {
        vec3 settled = vec3_add(w->center, mat3_apply(w->turns[i], place));
        if (vec3_distance(settled, places[w->sites[i]]) > limit)
            return false;
        places[w->sites[i]] = settled;
    }
    return count > 0;
}

static bool keeps_rims(const e3_pairer *pairer, const int32_t *partners, bool improper) {
    const e3_edges *edges = &pairer->edges;
    for (int i = 0; i < pairer->query.rim_count; i++) {
        int edge = pairer->query.rim_edges[i];
        uint32_t a = (uint32_t)partners[e3_edge_from(edges, edge)];
        uint32_t b = (uint32_t)partners[e3_edge_to(edges, edge)];
        int image = e3_edge_between(edges, improper ? b : a, improper ? a : b);
        if (image != NONE && edges->twins[image] >= 0)
            return false;
    }
    return true;
}

/* Two of a few neighbours in a scan that share a partner settle the matter at once. */
static bool may_pair(const e3_query *query, const e3_isometry *move) {
    e3_batch batch;
    e3_contact contacts[E3_BLOCK_SIZE];
    e3_batch_of_sites(&batch, query, 0, e3_min_int(query->body->count, E3_BLOCK_SIZE));
    e3_batch_move(&batch, move, &batch);
    e3_query_land(query, &batch, E3_ANY_SIDE, E3_PARTNER_REACH, contacts);
    for (int i = 0; i < batch.count; i++)
        for (int k = 0; k < i; k++)
            if (contacts[i].index == contacts[k].index)
                return false;
    return true;
}

e3sym_status e3_settle_orbits(const e3_pairer *pairer, const e3_group *group, const vec3 *side,
                              bool any_faces, vec3 *places, bool *paired, e3_task *task) {
    const e3_body *body = pairer->query.body;
    e3_arena mark = task->scratch;
    int size = e3_group_size(group);
    walk w = {.body = body,
              .center = e3_group_nearest_center(group),
              .most_members = size,
              .member_of = E3_NEW(&task->scratch, int32_t, body->count),
              .sites = E3_NEW(&task->scratch, int32_t, size),
              .turns = E3_NEW(&task->scratch, mat3, size)};
    if (!w.member_of || !w.sites || !w.turns)
        return e3_out_of_memory(task->error);
    w.generator_count = e3_group_witnesses(group, E3_MAX_GENERATORS, w.generators);
    *paired = body->kind != E3_BODY_SCAN || may_pair(&pairer->query, &w.generators[0]);
    for (int g = 0; g < w.generator_count && *paired; g++) {
        E3_TRY(e3_find_partners(pairer, &w.generators[g], &w.partners[g], paired, task));
        *paired = *paired && (any_faces ||
                              keeps_rims(pairer, w.partners[g], e3_is_improper(&w.generators[g])));
    }
    for (int i = 0; i < body->count && *paired; i++) {
        w.member_of[i] = NONE;
        places[i] = e3_body_exact(body, (size_t)i);
    }
    for (int i = 0; i < body->count && *paired; i++)
        *paired = w.member_of[i] != NONE || settle_orbit(&w, i, side, places);
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}

/* ---- The list of pairs ---- */

typedef struct {
    e3_chosen chosen;
    int32_t *of_sites;
    int64_t *partners;
    double *distances;
} listing;

/* From sites to the shape's points, while each partner is near the one before. */
static void name_partners(const void *context, int first, int count) {
    const listing *job = context;
    for (int32_t site = first, *at = job->of_sites + first; count--; site++, at++)
        *at = *at < 0 ? NONE : *at == site ? ITSELF : (int32_t)job->chosen.body.sources[*at];
}

static void list_block(const void *context, int first, int count) {
    const listing *job = context;
    const e3_body *body = &job->chosen.body;
    /* Each loop asks for what the next will load, which is nowhere near the cache. */
    const int32_t *sites = body->site_of + first;
    int64_t *partners = job->partners + first;
    for (int i = 0; i < count; i++)
        __builtin_prefetch(job->of_sites + e3_max_int(sites[i], 0));
    for (int i = 0; i < count; i++) {
        int32_t partner = sites[i] < 0 ? NONE : job->of_sites[sites[i]];
        partners[i] = partner == ITSELF ? first + i : partner;
        e3_body_prefetch(body, (size_t)e3_max_int(partner, 0));
    }
    for (int i = 0; job->distances && i < count; i++) {
        vec3 own = e3_body_inward(body, e3_shape_point(&body->shape, (size_t)first + (size_t)i));
        job->distances[first + i] =
            partners[i] < 0
                ? NAN
                : body->size *
                      vec3_distance(
                          e3_move(&job->chosen.main, own),
                          e3_body_inward(body, e3_shape_point(&body->shape, (size_t)partners[i])));
    }
}

static e3sym_status pairs(const e3sym_shape *shape, const e3sym_symmetry *symmetry, listing *job,
                          e3_task *task) {
    E3_REQUIRE(task, job->partners, "the place for the partners");
    E3_TRY(e3_choose(&job->chosen, shape, symmetry, false, task));
    e3_body *body = &job->chosen.body;
    e3_pairer pairer;
    E3_TRY(e3_task_progress(task, "index", 0));
    E3_TRY(e3_pairer_create(&pairer, body, job->chosen.tolerance, false, task));
    E3_TRY(e3_find_partners(&pairer, &job->chosen.main, &job->of_sites, &(bool){false}, task));
    e3_query_release_points(&pairer.query, task);
    e3_parallel(name_partners, job, body->count, E3_LONG_BLOCK, task->threads);
    return e3_for_blocks(list_block, job, (int)body->shape.point_count, (e3_stage){"pair", 0.9, 1},
                         task);
}

e3sym_status e3sym_pairs(const e3sym_shape *shape, const e3sym_symmetry *symmetry,
                         const e3sym_options *options, int64_t *partners, double *distances,
                         e3sym_error *error) {
    E3_RUN_TASK(
        options, error,
        pairs(shape, symmetry, &(listing){.partners = partners, .distances = distances}, &task));
}
