/* Where the nearest sites are not one to one, an auction (Bertsekas, 1988) among the few nearest
 * finds the pairing with the least sum of squared distances. */
#include "ops/partners.h"

#include "ops/chosen.h"

enum {
    NONE = -1,
    CHOICES = 32,
    MOST_LEFTOVERS = 512
};

/* The least raise, as a share of the cost of going without. It bounds the number of bids. */
static const double LEAST_RAISE = 1e-4;

typedef struct {
    const e3_body *body;
    const e3_kdtree *tree;
    const e3_isometry *move;
    int32_t *partners;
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
    const int32_t *sites = job->tree->source + first;
    vec3f queries[E3_BLOCK_SIZE] = {0};
    e3_neighbour found[E3_BLOCK_SIZE];
    for (int i = 0; i < count; i++)
        queries[i] = image_of(job, sites[i]);
    e3_kdtree_nearest(job->tree, queries, count, E3_PARTNER_REACH, found);
    for (int i = 0; i < count; i++)
        job->partners[sites[i]] = found[i].index;
}

static void choices_block(const void *context, int first, int count) {
    const pairing *job = context;
    for (int site = first; site < first + count; site++) {
        e3_neighbour *list = job->choices + (size_t)site * CHOICES;
        int found =
            e3_kdtree_k_nearest(job->tree, image_of(job, site), CHOICES, E3_PARTNER_REACH, list);
        for (int k = 0; k < CHOICES; k++)
            if (k >= found)
                list[k] = (e3_neighbour){NONE, E3_PARTNER_REACH * E3_PARTNER_REACH};
            else if (k == CHOICES - 1 || !same_label(job->body, site, list[k].index))
                list[k].index = NONE;
    }
}

static bool is_one_to_one(const pairing *job, int32_t *owners) {
    memset(owners, NONE, (size_t)job->body->count * sizeof *owners);
    for (int site = 0; site < job->body->count; site++) {
        int partner = job->partners[site];
        if (partner == NONE || owners[partner] != NONE || !same_label(job->body, site, partner))
            return false;
        owners[partner] = site;
    }
    return true;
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

static e3sym_status settle_conflicts(pairing *job, e3_stage stage, e3_task *task) {
    int count = job->body->count;
    int32_t *owners = E3_NEW(&task->scratch, int32_t, count);
    if (!owners)
        return e3_out_of_memory(task->error);
    if (!is_one_to_one(job, owners)) {
        double *prices = E3_ZEROED(&task->scratch, double, count);
        job->choices = E3_NEW(&task->scratch, e3_neighbour, (size_t)count * CHOICES);
        if (!prices || !job->choices)
            return e3_out_of_memory(task->error);
        stage.from = stage.to;
        E3_TRY(e3_for_blocks(choices_block, job, count, stage, task));
        memset(owners, NONE, (size_t)count * sizeof *owners);
        for (int site = 0; site < count; site++)
            for (int bidder = site; bidder != NONE;)
                bidder = bid(job, bidder, owners, prices);
    }
    if (e3_is_involution(job->move))
        make_mutual(job, owners);
    return E3SYM_OK;
}

e3sym_status e3_find_partners(const e3_body *body, const e3_kdtree *tree, const e3_isometry *move,
                              int32_t **partners, e3_stage stage, e3_task *task) {
    pairing job = {body, tree, move, E3_NEW(&task->scratch, int32_t, body->count), NULL};
    if (!(*partners = job.partners))
        return e3_out_of_memory(task->error);
    e3_arena mark = task->scratch;
    E3_TRY(e3_for_blocks(nearest_block, &job, body->count, stage, task));
    if (body->kind == E3_BODY_DISCRETE)
        E3_TRY(settle_conflicts(&job, stage, task));
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}
