/* A mesh is searched through a tree of its triangles, and its rim through one of its open edges. A
 * scan is a disc about each point, in the plane of its neighbours.
 *
 * On a whole surface the way to the nearest point is along the normal. Where it is along the
 * surface instead, the surface has ended, and nothing is known beyond. */
#include "ops/query.h"

enum {
    MOST_INTERIORS = 2000000
};

/* An offset within 8 degrees of a triangle's normal is from its inside, and not from an edge. */
static const double INSIDE_COSINE = 0.99;
/* The way to a point past a rim leans from the normal by at least 17 degrees. */
static const double PAST_RIM_SINE = 0.3;
/* Deep in a hole another sheet may be nearer than the rim, by up to this factor. */
static const double RIM_PREFERENCE = 3;
static const double INTERIOR_SPACING = 0.01;

/* ---- Batches ---- */

void e3_batch_of_sites(e3_batch *batch, const e3_query *query, int first, int count) {
    batch->count = e3_max_int(count, 0);
    for (int i = 0; i < count; i++) {
        int site = batch->owners[i] = e3_query_site(query, first + i);
        batch->points[i] = query->body->points[site];
        batch->normals[i] = query->normals ? query->normals[site >> query->shift] : (vec3f){0};
    }
}

void e3_batch_move(const e3_batch *batch, const e3_isometry *move, e3_batch *moved) {
    const e3_isometry own = *move;
    int count = moved->count = batch->count;
    for (int i = 0; i < count; i++) {
        moved->points[i] = vec3_narrow(e3_move(&own, vec3_widen(batch->points[i])));
        moved->normals[i] = vec3_narrow(mat3_apply(own.linear, vec3_widen(batch->normals[i])));
        moved->owners[i] = batch->owners[i];
    }
}

/* Rows run parallel to the shortest edge. Their number is odd, so that one crosses the middle of a
 * hole's wall. False if the batch fills up first. */
static bool add_interior(e3_interiors *walk, double spacing, e3_batch *batch) {
    const e3_body *body = walk->query->body;
    vec3 c[3];
    double squares[3];
    for (int k = 0; k < 3; k++)
        c[k] = e3_body_corner(body, walk->triangle, k);
    for (int k = 0; k < 3; k++) {
        vec3 edge = vec3_sub(c[(k + 1) % 3], c[(k + 2) % 3]);
        squares[k] = vec3_dot(edge, edge);
    }
    double longest = e3_max(squares[0], e3_max(squares[1], squares[2]));
    if (longest < e3_square(walk->least_edge))
        return true;
    int apex = squares[0] <= e3_min(squares[1], squares[2]) ? 0 : squares[1] <= squares[2] ? 1 : 2;
    vec3 side = vec3_sub(c[(apex + 1) % 3], c[apex]);
    vec3 base = vec3_sub(c[(apex + 2) % 3], c[(apex + 1) % 3]);
    vec3 normal = vec3_unit(vec3_cross(side, base));
    for (int rows = (int)(sqrt(longest) / spacing) | 1; walk->row < rows; walk->row++) {
        double down = (walk->row + 0.5) / rows;
        int columns = (int)(down * sqrt(squares[apex]) / spacing) + 1;
        for (; walk->column < columns; walk->column++) {
            if (batch->count == E3_BLOCK_SIZE)
                return false;
            vec3 way = vec3_step(side, (walk->column + 0.5) / columns, base);
            e3_batch_add(batch, vec3_step(c[apex], down, way), normal, walk->triangle);
        }
        walk->column = 0;
    }
    return true;
}

double e3_interior_spacing(const e3_query *query) {
    return e3_max(
        e3_max(INTERIOR_SPACING, sqrt(query->area / MOST_INTERIORS)),
        e3_min(4 * INTERIOR_SPACING, (double)query->body->triangle_count / MOST_INTERIORS));
}

bool e3_next_interiors(e3_interiors *walk, e3_batch *batch) {
    double spacing = e3_interior_spacing(walk->query);
    batch->count = 0;
    for (; walk->triangle < walk->end && add_interior(walk, spacing, batch);
         walk->triangle += 1 + walk->skip)
        walk->row = 0;
    return batch->count > 0;
}

/* ---- Landing ---- */

/* It fills the contact in place: a copy of a struct would wait for each of its stores. */
static inline void touch_triangle(const e3_query *query, vec3f point, const e3_foot *foot,
                                  e3_contact *contact) {
    if (foot->index < 0) {
        *contact = (e3_contact){.index = -1};
        return;
    }
    vec3 offset = contact->offset = vec3_sub(vec3_widen(point), vec3_widen(foot->point));
    contact->normal = vec3_unit(e3_body_area_vector(query->body, foot->index));
    contact->distance = vec3_length(offset);
    contact->index = foot->index;
    contact->facing = true;
    contact->unknown = false;
}

static bool is_from_edge(const e3_contact *contact) {
    return contact->distance > E3_ROUNDING &&
           fabs(vec3_dot(contact->offset, contact->normal)) < INSIDE_COSINE * contact->distance;
}

/* At an edge or a corner, only the normal of the surface round it tells inside from outside. */
static vec3 smooth_normal(const e3_query *query, vec3f point, const e3_contact *contact) {
    vec3 foot = vec3_sub(vec3_widen(point), contact->offset), normal = {0, 0, 0};
    for (int k = 0; k < 3; k++) {
        uint32_t site = query->body->triangles[contact->index][k];
        vec3 way = vec3_sub(vec3_widen(query->body->points[site]), foot);
        normal =
            vec3_step(normal, 1 / (vec3_dot(way, way) + 1e-20), vec3_widen(query->normals[site]));
    }
    return vec3_unit(normal);
}

static void keep_to_side(const e3_query *query, const e3_batch *batch, e3_sidedness side, float cap,
                         e3_contact *contacts) {
    e3_batch again;
    again.count = 0;
    for (int i = 0; i < batch->count; i++) {
        vec3 wanted = vec3_widen(batch->normals[i]);
        double cosine = vec3_dot(contacts[i].normal, wanted);
        contacts[i].facing = side == E3_SAME_SIDE
                                 ? cosine >= 0.5 * vec3_dot(wanted, wanted)
                                 : cosine > -0.5 || contacts[i].distance <= E3_ROUNDING;
        if (!contacts[i].facing && contacts[i].index >= 0 && contacts[i].distance < E3_UNEVENNESS)
            e3_batch_add(&again, vec3_widen(batch->points[i]), wanted, i);
    }
    if (!again.count)
        return;
    e3_foot feet[E3_BLOCK_SIZE];
    e3_triangle_tree_facing(query->triangles, again.points, again.normals, again.count,
                            (float)e3_min(cap, E3_UNEVENNESS), feet);
    for (int k = 0; k < again.count; k++)
        if (feet[k].index >= 0)
            touch_triangle(query, again.points[k], &feet[k], &contacts[again.owners[k]]);
}

/* Whether the way from an open edge to a point leads out of its triangle, by at least this sine. */
static bool leads_out(const e3_query *query, vec3f point, e3_foot foot, double sine) {
    if (foot.index < 0)
        return false;
    const e3_body *body = query->body;
    int edge = query->rim_edges[foot.index], triangle = edge / 3;
    vec3 offset = vec3_sub(vec3_widen(point), vec3_widen(foot.point));
    vec3 along = e3_body_edge(body, edge);
    return vec3_dot(offset, vec3_unit(vec3_cross(along, e3_body_area_vector(body, triangle)))) >
           sine * vec3_length(offset);
}

/* Those whose contact is on the rim, and to the side of it. */
static void mark_beside_rim(const e3_query *query, const e3_batch *batch, e3_contact *contacts) {
    e3_batch asked;
    asked.count = 0;
    for (int i = 0; i < batch->count; i++) {
        const e3_contact *at = &contacts[i];
        if (at->distance > E3_ROUNDING &&
            e3_square(vec3_dot(at->offset, at->normal)) <
                (1 - e3_square(PAST_RIM_SINE)) * e3_square(at->distance))
            e3_batch_add(&asked, vec3_sub(vec3_widen(batch->points[i]), at->offset), at->normal, i);
    }
    if (!asked.count)
        return;
    e3_foot feet[E3_BLOCK_SIZE];
    e3_triangle_tree_nearest(query->rim, asked.points, asked.count, (float)E3_ROUNDING,
                             (float)E3_ROUNDING, feet);
    for (int k = 0; k < asked.count; k++)
        contacts[asked.owners[k]].unknown = feet[k].index >= 0;
}

/* Those that are off the surface, or over the far side of a wall that has lost its near one, while
 * a rim leads out to them. */
static void mark_deep_in_holes(const e3_query *query, const e3_batch *batch, bool facing,
                               e3_contact *contacts) {
    e3_batch asked;
    asked.count = 0;
    double cap = 0;
    for (int i = 0; i < batch->count; i++) {
        const e3_contact *at = &contacts[i];
        if (at->index >= 0 && !at->unknown &&
            (facing ? at->distance > query->tolerance : !at->facing)) {
            e3_batch_add(&asked, vec3_widen(batch->points[i]), vec3_widen(batch->normals[i]), i);
            cap = e3_max(cap, RIM_PREFERENCE * at->distance);
        }
    }
    if (!asked.count)
        return;
    e3_foot feet[E3_BLOCK_SIZE];
    if (facing)
        e3_triangle_tree_nearest(query->rim, asked.points, asked.count, (float)cap, 0, feet);
    else
        e3_triangle_tree_facing(query->rim, asked.points, asked.normals, asked.count, 1, feet);
    for (int k = 0; k < asked.count; k++) {
        e3_contact *at = &contacts[asked.owners[k]];
        at->unknown =
            leads_out(query, asked.points[k], feet[k], (facing ? 1 : 2) * PAST_RIM_SINE) &&
            (!facing || feet[k].squared_distance < e3_square(RIM_PREFERENCE * at->distance));
    }
}

/* A scan's come from the tree, which a search has just brought into the cache. */
static vec3 site_point(const e3_query *query, int site) {
    const e3_kdtree *tree = &query->points;
    return query->reaches ? (vec3){tree->x[site], tree->y[site], tree->z[site]}
                          : vec3_widen(query->body->points[site]);
}

static void touch_site(const e3_query *query, vec3f point, int site, e3_contact *contact) {
    if (site < 0) {
        *contact = (e3_contact){.index = -1};
        return;
    }
    contact->index = site;
    contact->facing = true;
    contact->unknown = false;
    vec3 offset = vec3_sub(vec3_widen(point), site_point(query, site));
    vec3 normal = contact->normal = e3_query_normal(query, site);
    double height = vec3_dot(offset, normal);
    double reach = e3_query_reach(query, site);
    vec3 along = vec3_step(offset, -height, normal);
    contact->offset = vec3_scale(normal, height);
    contact->distance = fabs(height);
    if (vec3_dot(along, along) <= reach * reach)
        return;
    double aside = vec3_length(along), beyond = aside - reach;
    contact->offset = vec3_step(contact->offset, beyond / aside, along);
    contact->distance = sqrt(height * height + beyond * beyond);
    contact->unknown = query->reaches && aside > e3_max(E3_WIDEST_CHANCE_GAP * reach, fabs(height));
}

void e3_query_land(const e3_query *query, const e3_batch *batch, e3_sidedness side, float cap,
                   e3_contact *contacts) {
    if (!query->triangles) {
        e3_neighbour found[E3_BLOCK_SIZE];
        e3_query_nearest_sites(query, batch->points, batch->count, cap, found);
        for (int i = 0; i < batch->count; i++)
            touch_site(query, batch->points[i], found[i].index, &contacts[i]);
        return;
    }
    e3_foot feet[E3_BLOCK_SIZE];
    e3_triangle_tree_nearest(query->triangles, batch->points, batch->count, cap, 0, feet);
    for (int i = 0; i < batch->count; i++)
        touch_triangle(query, batch->points[i], &feet[i], &contacts[i]);
    if (side != E3_ANY_SIDE && query->sided)
        keep_to_side(query, batch, side, cap, contacts);
    if (query->rim) {
        mark_beside_rim(query, batch, contacts);
        mark_deep_in_holes(query, batch, true, contacts);
        mark_deep_in_holes(query, batch, false, contacts);
    }
    int at_edges[E3_BLOCK_SIZE], count = 0;
    for (int i = 0; i < batch->count; i++) {
        at_edges[count] = i;
        count += is_from_edge(&contacts[i]);
    }
    for (const int *i = at_edges; i < at_edges + count; i++)
        contacts[*i].normal = smooth_normal(query, batch->points[*i], &contacts[*i]);
}

e3_contact e3_query_land_one(const e3_query *query, vec3 point, vec3 normal, e3_sidedness side,
                             float cap) {
    e3_batch batch;
    batch.count = 0;
    e3_batch_add(&batch, point, normal, 0);
    e3_contact contact;
    e3_query_land(query, &batch, side, cap, &contact);
    return contact;
}

void e3_query_land_sample(const e3_query *query, const e3_isometry *move, float cap,
                          e3_contact *contacts) {
    e3_batch batch = {0};
    for (int64_t i = 0; i < E3_BLOCK_SIZE; i++) {
        int triangle = (int)(i * query->body->triangle_count / E3_BLOCK_SIZE);
        e3_batch_add(&batch, e3_move(move, e3_body_middle(query->body, triangle)), (vec3){0, 0, 0},
                     triangle);
    }
    e3_query_land(query, &batch, E3_ANY_SIDE, cap, contacts);
}

/* ---- The largest distance between two surfaces ---- */

typedef struct {
    const e3_query *from, *to;
    const e3_isometry *move;
    double least;
    float *largest; /* of each block */
} comparison;

/* A search may stop at any point that is nearer than the largest distance so far. */
static void raise_largest(const comparison *job, e3_batch *batch, float *largest) {
    const e3_query *to = job->to;
    if (job->move)
        e3_batch_move(batch, job->move, batch);
    if (to->triangles) {
        e3_foot feet[E3_BLOCK_SIZE];
        e3_triangle_tree_nearest(to->triangles, batch->points, batch->count, INFINITY, *largest,
                                 feet);
        for (int i = 0; i < batch->count; i++)
            *largest = (float)e3_max(*largest, sqrtf(feet[i].squared_distance));
        return;
    }
    /* The site that is nearest the first point is near enough to most of the others. */
    e3_neighbour first;
    e3_kdtree_nearest(&to->points, batch->points, 1, 1e7F, &first);
    int count = batch->count;
    batch->count = 0;
    for (int i = 0; i < count; i++)
        if (vec3_distance(vec3_widen(batch->points[i]), site_point(to, first.index)) > *largest)
            batch->points[batch->count++] = batch->points[i];
    e3_contact contacts[E3_BLOCK_SIZE];
    e3_query_land(to, batch, E3_ANY_SIDE, 1e7F, contacts);
    for (int i = 0; i < batch->count; i++)
        *largest = (float)e3_max(*largest, contacts[i].distance);
}

static void compare_block(const void *context, int first, int count) {
    const comparison *job = context;
    const e3_body *body = job->from->body;
    float largest = (float)job->least;
    e3_batch batch;
    e3_batch_of_sites(&batch, job->from, first, e3_min_int(count, body->count - first));
    raise_largest(job, &batch, &largest);
    e3_interiors walk = {job->from, job->least, .triangle = first,
                         .end = e3_min_int(first + count, body->triangle_count)};
    while (e3_next_interiors(&walk, &batch))
        raise_largest(job, &batch, &largest);
    job->largest[first / E3_BLOCK_SIZE] = largest;
}

e3sym_status e3_query_farthest(const e3_query *from, const e3_isometry *move, const e3_query *to,
                               double *farthest, e3_task *task) {
    int count = e3_max_int(from->body->count, from->body->triangle_count);
    int blocks = e3_block_count(count, E3_BLOCK_SIZE);
    comparison job = {from, to, move, *farthest, E3_NEW(&task->scratch, float, blocks)};
    if (!job.largest)
        return e3_out_of_memory(task->error);
    E3_TRY(e3_for_blocks(compare_block, &job, count, (e3_stage){"measure", 0.9, 0.9}, task));
    for (int i = 0; i < blocks; i++)
        *farthest = e3_max(*farthest, job.largest[i]);
    return E3SYM_OK;
}
