/* Which side of a scan is out. Signs spread over a sample of the points, along the most certain
 * links first (Hoppe et al., 1992). Two normals agree if one is the other's mirror image in the
 * plane between their points (Xie et al., 2003), which also holds round a sharp edge and across a
 * thin wall. The outside of an open sheet is its convex side. */
#include "base/radix_sort.h"
#include "ops/query.h"

enum {
    MOST_SAMPLES = 40000,
    LINKS = 8,
    DOUBT_BITS = 10
};

typedef struct {
    const e3_query *query;
    int count;
    vec3f *points, *normals;
    e3_kdtree tree;
    int32_t *ends; /* LINKS for each sample */
    e3_keyed *links;
    int32_t *parents; /* a forest of the samples whose signs are tied together */
    bool *opposed;    /* to the parent */
} sampling;

/* From -1 to 1, and near 0 where the link tells little. */
static double agreement(const sampling *s, int a, int b) {
    vec3 way = vec3_unit(vec3_sub(vec3_widen(s->points[b]), vec3_widen(s->points[a])));
    vec3 from = vec3_widen(s->normals[a]), to = vec3_widen(s->normals[b]);
    double steepness = vec3_dot(from, way) * vec3_dot(to, way);
    return (vec3_dot(from, to) - 2 * steepness) * (1 - 0.5 * fabs(steepness));
}

static void link_block(const void *context, int first, int count) {
    const sampling *s = context;
    for (int i = first; i < first + count; i++) {
        e3_neighbour found[LINKS + 1];
        int near = e3_kdtree_k_nearest(&s->tree, s->points[i], LINKS + 1, 2, found);
        for (int k = 0, link = i * LINKS; k < LINKS; k++, link++) {
            s->ends[link] = k + 1 < near ? found[k + 1].index : i;
            double doubt = e3_clamp(1 - fabs(agreement(s, i, s->ends[link])), 0, 1);
            s->links[link] = (e3_keyed){(uint32_t)(doubt * ((1 << DOUBT_BITS) - 1)), link};
        }
    }
}

static int root_of(const sampling *s, int sample, bool *opposed) {
    for (; s->parents[sample] != sample; sample = s->parents[sample]) {
        int parent = s->parents[sample];
        s->opposed[sample] ^= s->opposed[parent];
        s->parents[sample] = s->parents[parent];
        *opposed ^= s->opposed[sample];
    }
    return sample;
}

static void flip(vec3f *normal) {
    *normal = (vec3f){-normal->x, -normal->y, -normal->z};
}

/* `outwardness` is zeroed, with a number for each sample. */
static void spread_signs(const sampling *s, const e3_keyed *links, double *outwardness) {
    for (int i = 0; i < s->count * LINKS; i++) {
        int a = links[i].index / LINKS, b = s->ends[links[i].index];
        bool opposed = agreement(s, a, b) < 0;
        int root = root_of(s, a, &opposed), other = root_of(s, b, &opposed);
        if (root != other) {
            s->parents[root] = other;
            s->opposed[root] = opposed;
        }
    }
    vec3 middle = {0, 0, 0};
    for (int i = 0; i < s->count; i++)
        middle = vec3_step(middle, 1.0 / s->count, vec3_widen(s->points[i]));
    for (int i = 0; i < s->count; i++) {
        bool opposed = false;
        int root = root_of(s, i, &opposed);
        if (opposed)
            flip(&s->normals[i]);
        outwardness[root] +=
            vec3_dot(vec3_widen(s->normals[i]), vec3_sub(vec3_widen(s->points[i]), middle));
    }
    for (int i = 0; i < s->count; i++)
        if (outwardness[root_of(s, i, &(bool){false})] < 0)
            flip(&s->normals[i]);
}

static void follow_block(const void *context, int first, int count) {
    const sampling *s = context;
    vec3f queries[E3_BLOCK_SIZE] = {0};
    e3_neighbour found[E3_BLOCK_SIZE];
    for (int i = 0; i < count; i++)
        queries[i] = s->query->body->points[(first + i) << s->query->shift];
    e3_kdtree_nearest(&s->tree, queries, count, 2, found);
    for (int i = 0; i < count; i++) {
        vec3f *normal = &s->query->normals[first + i];
        if (vec3_dot(vec3_widen(*normal), vec3_widen(s->normals[found[i].index])) < 0)
            flip(normal);
    }
}

e3sym_status e3_query_orient(e3_query *query, e3_task *task) {
    const e3_body *body = query->body;
    if (body->kind != E3_BODY_SCAN)
        return E3SYM_OK;
    e3_arena mark = task->scratch, *scratch = &task->scratch;
    int count = e3_min_int(body->count, MOST_SAMPLES), link_count = count * LINKS;
    sampling s = {.query = query,
                  .count = count,
                  .points = E3_NEW(scratch, vec3f, count),
                  .normals = E3_NEW(scratch, vec3f, count),
                  .ends = E3_NEW(scratch, int32_t, link_count),
                  .links = E3_NEW(scratch, e3_keyed, 2 * link_count),
                  .parents = E3_NEW(scratch, int32_t, count),
                  .opposed = E3_ZEROED(scratch, bool, count)};
    double *outwardness = E3_ZEROED(scratch, double, count);
    if (!s.points || !s.normals || !s.ends || !s.links || !s.parents || !s.opposed || !outwardness)
        return e3_out_of_memory(task->error);
    for (int i = 0; i < count; i++) {
        int place = (int)((int64_t)i * body->count / count);
        s.points[i] = body->points[place];
        s.normals[i] = query->normals[place >> query->shift];
        s.parents[i] = i;
    }
    E3_TRY(e3_kdtree_build(&s.tree, s.points, count, scratch, task));
    E3_TRY(e3_for_blocks(link_block, &s, count, (e3_stage){"orient", 0.3, 0.35}, task));
    spread_signs(
        &s, e3_radix_sort(s.links, s.links + link_count, link_count, DOUBT_BITS, task->threads),
        outwardness);
    E3_TRY(e3_for_blocks(follow_block, &s, e3_block_count(body->count, 1 << query->shift),
                         (e3_stage){"orient", 0.35, 0.5}, task));
    e3_arena_rewind(scratch, mark);
    return E3SYM_OK;
}
