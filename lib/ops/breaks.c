/* A solid that has lost a piece may still be closed. Its copy then stands out of it, over faces
 * that the copy lacks and that meet the rest at a ridge. Taking those away leaves a hole.
 *
 * A swelling on one side stands out of the copy too, but over a smooth surface. A limb in another
 * pose stands out on both sides. A slot in a designed part is left to be asked for by its place. */
#include "base/radix_sort.h"
#include "base/select.h"
#include "base/sets.h"
#include "index/adjacency.h"
#include "ops/holes.h"

enum {
    NONE = -1,
    SAMPLES = 4096,
    MOST_TRIALS = 12
};

/* A triangle whose counterpart is within 37 degrees has been matched. */
static const double MATCHING_COSINE = 0.8;
/* The least share of the surface that a lost piece has, and the most that a feature has. */
static const double LEAST_SHARE = 0.003, FEATURE_SHARE = 0.02;
/* Beyond this, the solid may as well be a whole one that looks like part of another. */
static const double MOST_SHARE = 0.35;
/* The least mean angle of the ridge, in radians: 12 degrees, which a smoothed scan keeps. */
static const double LEAST_RIDGE = 0.2;

/* A designed model's triangles lie this near their copies. */
static const float EXACT = 1e-4F;

/* A point of the copy that stands out of the solid. */
typedef struct {
    vec3f point;
    float height, area;
    int32_t nearest, under; /* the nearest triangle, and an unmatched one at that place */
} outlier;

/* A connected set of unmatched triangles. */
typedef struct {
    double area, lost_area, depth, outline;
    double ridge, sunk; /* the angle along the outline, and its depth, times its length */
    vec3 center;        /* of the lost piece */
    double radius;
    bool is_break;
} region;

typedef struct {
    const e3_completion *job;
    const e3_isometry *move;
    double limit;   /* of the natural unevenness */
    double shallow; /* a face that runs along the copy is no break unless it lies deeper */
    E3_ARRAY(outlier) outliers;
    e3_kdtree tree; /* of those */
    e3_edges edges;
    float *heights;            /* of each triangle over the copy */
    bool *unmatched, *beneath; /* the second, whether it lies under the lost piece */
    int32_t *sets, *regions_of;
    E3_ARRAY(region) regions;
    bool designed;
} search;

static double area_of(const e3_body *body, int triangle) {
    return vec3_length(e3_body_area_vector(body, triangle)) / 2;
}

/* Of every `stride`-th triangle, those that stand out by more than the limit. */
static e3sym_status list_outliers(search *s, int stride, double *area) {
    const e3_query *query = &s->job->query;
    s->outliers.count = 0;
    *area = 0;
    e3_interiors walk = {query, .end = query->body->triangle_count, .skip = stride - 1};
    e3_batch batch;
    while (e3_next_interiors(&walk, &batch)) {
        e3_foot feet[E3_BLOCK_SIZE];
        e3_contact contacts[E3_BLOCK_SIZE];
        e3_batch_move(&batch, s->move, &batch);
        e3_triangle_tree_nearest(query->triangles, batch.points, batch.count, (float)s->limit,
                                 (float)s->limit, feet);
        int count = batch.count;
        batch.count = 0;
        for (int i = 0; i < count; i++)
            if (feet[i].index < 0)
                e3_batch_add(&batch, vec3_widen(batch.points[i]), (vec3){0, 0, 0}, batch.owners[i]);
        e3_query_land(query, &batch, E3_ANY_SIDE, 2, contacts);
        for (int i = 0; i < batch.count; i++) {
            double height = contacts[i].index < 0 ? 0 : e3_contact_height(query, &contacts[i]);
            double own = e3_min(area_of(query->body, batch.owners[i]),
                                e3_square(e3_interior_spacing(query)));
            if (height <= 0)
                continue;
            *area += height > (s->job->at ? 0 : E3_UNEVENNESS) ? own : 0;
            if (!E3_PUSH(
                    &s->outliers, &s->job->task->scratch,
                    (outlier){batch.points[i], (float)height, (float)own, contacts[i].index, NONE}))
                return e3_out_of_memory(s->job->task->error);
        }
    }
    return E3SYM_OK;
}

/* Three times the median distance to the copy. */
static double natural_limit(const search *s) {
    e3_contact contacts[E3_BLOCK_SIZE];
    float distances[E3_BLOCK_SIZE];
    e3_query_land_sample(&s->job->query, s->move, 1e7F, contacts);
    for (int i = 0; i < E3_BLOCK_SIZE; i++)
        distances[i] = (float)contacts[i].distance;
    return e3_clamp(3 * e3_quantile(distances, E3_BLOCK_SIZE, 0.5), E3_UNEVENNESS / 10,
                    E3_UNEVENNESS);
}

/* Sets `move` to the element whose copy stands out most, or to NULL if none does. */
static e3sym_status choose_element(search *s) {
    const e3_completion *job = s->job;
    int trials = e3_min_int(job->size - 1, MOST_TRIALS);
    int stride = job->chosen.body.triangle_count / (job->at ? 16 * SAMPLES : SAMPLES) + 1;
    const e3_isometry *best = NULL;
    double most = 0, area;
    for (int i = 0; i < trials; i++) {
        s->move = &job->elements[1 + i * (job->size - 1) / trials];
        s->limit = natural_limit(s);
        E3_TRY(list_outliers(s, stride, &area));
        best = area > most ? s->move : best;
        most = e3_max(area, most);
    }
    if (!(s->move = best))
        return E3SYM_OK;
    s->limit = natural_limit(s);
    return list_outliers(s, 1, &area);
}

/* A face of a break lies under the lost piece, and not outside the copy. */
static void match_triangles(const void *context, int first, int count) {
    const search *s = context;
    const e3_query *query = &s->job->query;
    e3_isometry back = e3_isometry_inverse(s->move);
    e3_batch batch, moved;
    e3_contact contacts[E3_BLOCK_SIZE], sames[E3_BLOCK_SIZE];
    batch.count = 0;
    for (int i = first; i < first + count; i++)
        e3_batch_add(&batch, e3_body_middle(query->body, i),
                     vec3_unit(e3_body_area_vector(query->body, i)), i);
    e3_batch_move(&batch, &back, &moved);
    e3_query_land(query, &moved, E3_ANY_SIDE, 1e7F, contacts);
    e3_query_land(query, &moved, E3_NOT_OPPOSED, (float)s->shallow, sames);
    for (int i = 0; i < count; i++) {
        double height = e3_contact_height(query, &contacts[i]);
        s->heights[first + i] = (float)height;
        e3_neighbour near = {NONE, 0};
        double reach = 2 * fabs(height) + 3 * s->limit + 2 * e3_interior_spacing(query);
        if (height <= s->limit)
            e3_kdtree_nearest(&s->tree, &batch.points[i], 1, (float)reach, &near);
        s->beneath[first + i] = near.index != NONE;
        s->unmatched[first + i] =
            near.index != NONE &&
            (sames[i].index < 0 ||
             vec3_dot(vec3_unit(e3_body_area_vector(query->body, sames[i].index)),
                      vec3_widen(moved.normals[i])) <= MATCHING_COSINE);
    }
}

/* The angle between the triangles at an edge that has a twin; positive at a ridge. */
static double bend_at(const search *s, int edge) {
    const e3_body *body = &s->job->chosen.body;
    vec3 a = e3_body_area_vector(body, edge / 3),
         b = e3_body_area_vector(body, s->edges.twins[edge] / 3);
    return s->job->query.winding *
           atan2(vec3_dot(vec3_cross(a, b), vec3_unit(e3_body_edge(body, edge))), vec3_dot(a, b));
}

/* Triangles are in one set if a path of their own kind joins them. */
static void find_sets(const search *s, const bool *kinds) {
    for (int i = 0; i < s->edges.count / 3; i++)
        s->sets[i] = i;
    for (int edge = 0; edge < s->edges.count; edge++) {
        int twin = s->edges.twins[edge];
        if (twin == E3_IRREGULAR)
            twin = e3_edge_between(&s->edges, e3_edge_to(&s->edges, edge),
                                   e3_edge_from(&s->edges, edge));
        if (twin >= 0 && kinds[edge / 3] == kinds[twin / 3])
            e3_unite(s->sets, edge / 3, twin / 3);
    }
}

/* NULL for a triangle that is matched, or has no outlier over its set. */
static region *region_of(const search *s, int triangle) {
    int32_t number = s->regions_of[e3_set_of(s->sets, triangle)];
    return number == NONE || !s->regions.items ? NULL : &s->regions.items[number];
}

/* The nearest point to an outlier may be on the ridge, whose other side is matched. */
static int unmatched_beside(const search *s, int triangle) {
    const e3_edges *edges = &s->edges;
    for (int k = 0; k < 3 && !s->unmatched[triangle]; k++) {
        uint32_t corner = edges->corners[3 * triangle + k];
        for (int i = edges->firsts[corner]; i < edges->firsts[corner + 1]; i++)
            if (s->unmatched[edges->outgoing[i] / 3])
                return edges->outgoing[i] / 3;
    }
    return s->unmatched[triangle] ? triangle : NONE;
}

static e3sym_status gather_regions(search *s) {
    for (size_t i = 0; i < s->outliers.count; i++) {
        outlier *over = &s->outliers.items[i];
        if ((over->under = unmatched_beside(s, over->nearest)) == NONE)
            continue;
        int32_t *number = &s->regions_of[e3_set_of(s->sets, over->under)];
        if (*number == NONE || !s->regions.count) {
            *number = (int32_t)s->regions.count;
            if (!E3_PUSH(&s->regions, &s->job->task->scratch, (region){0}))
                return e3_out_of_memory(s->job->task->error);
        }
        region *under = &s->regions.items[*number];
        under->lost_area += over->area + 1e-300;
        under->depth = e3_max(under->depth, over->height);
        under->center = vec3_step(under->center, over->area / under->lost_area,
                                  vec3_sub(vec3_widen(over->point), under->center));
    }
    for (size_t i = 0; i < s->outliers.count; i++) {
        const outlier *over = &s->outliers.items[i];
        region *under = over->under == NONE ? NULL : region_of(s, over->under);
        if (under)
            under->radius =
                e3_max(under->radius, vec3_distance(under->center, vec3_widen(over->point)));
    }
    return E3SYM_OK;
}

/* A designed model has large flat faces or matches exactly elsewhere, and has sharp edges of its
 * own. */
static void measure_regions(search *s) {
    const e3_body *body = &s->job->chosen.body;
    double exact = 0, flat = 0, creases = 0;
    for (int edge = 0; edge < s->edges.count; edge++) {
        int triangle = edge / 3, twin = s->edges.twins[edge];
        region *own = region_of(s, triangle);
        if (edge % 3 == 0 && own)
            own->area += area_of(body, triangle);
        if (edge % 3 == 0 && fabsf(s->heights[triangle]) < EXACT)
            exact += area_of(body, triangle);
        vec3 along = e3_body_edge(body, edge);
        bool is_long = vec3_dot(along, along) > e3_square(E3_UNEVENNESS);
        if (twin >= 0 && is_long && fabs(bend_at(s, edge)) < EXACT)
            flat += area_of(body, triangle);
        /* A region that has grown past its ridge holds it, close to the copy. */
        if (own && twin > edge && s->unmatched[twin / 3] && s->heights[triangle] > -2 * s->limit &&
            fabs(bend_at(s, edge)) > LEAST_RIDGE)
            own->ridge += vec3_length(along) * bend_at(s, edge);
        if (twin < 0 || s->unmatched[twin / 3] || (!own && twin < edge))
            continue;
        if (own) {
            own->ridge += vec3_length(along) * bend_at(s, edge);
            own->sunk -= vec3_length(along) * s->heights[twin / 3];
            own->outline += vec3_length(along);
        } else if ((is_long || fabsf(s->heights[triangle]) < EXACT) &&
                   fabs(bend_at(s, edge)) > E3_PI / 4) {
            creases += vec3_length(along);
        }
    }
    s->designed = 2 * e3_max(exact, flat) > s->job->query.area && creases > 1;
}

/* Whether the outline is a ridge, and runs near the copy. */
static bool is_bounded(const search *s, const region *under) {
    return under->ridge > LEAST_RIDGE * under->outline &&
           under->sunk < (s->limit + s->shallow / 4) * under->outline;
}

/* The edge of a shallow break runs along the copy, and so was matched. Each region that has not
 * reached a ridge grows until it does. */
static e3sym_status grow_to_ridges(const search *s) {
    int32_t *queue = E3_NEW(&s->job->task->scratch, int32_t, s->edges.count / 3), count = 0;
    if (!queue)
        return e3_out_of_memory(s->job->task->error);
    for (int i = 0; i < s->edges.count / 3; i++)
        if (s->unmatched[i] && region_of(s, i) && !is_bounded(s, region_of(s, i)))
            queue[count++] = i;
    for (int i = 0; i < count; i++)
        for (int edge = 3 * queue[i]; edge < 3 * queue[i] + 3; edge++) {
            int twin = s->edges.twins[edge];
            if (twin >= 0 && !s->unmatched[twin / 3] && s->beneath[twin / 3] &&
                bend_at(s, edge) < LEAST_RIDGE)
                s->unmatched[queue[count++] = twin / 3] = true;
        }
    return E3SYM_OK;
}

static bool is_break(const search *s, const region *under) {
    const e3_query *query = &s->job->query;
    if (s->designed || under->depth < E3_UNEVENNESS ||
        under->lost_area < LEAST_SHARE * query->area ||
        under->lost_area > MOST_SHARE * query->area || !is_bounded(s, under) ||
        (under->lost_area < FEATURE_SHARE * query->area &&
         e3_is_excepted(&s->job->chosen, E3SYM_EXCEPTION_FEATURE, under->center)))
        return false;
    double standing_out = 0;
    for (int i = 0; i < query->body->triangle_count; i++) {
        if (s->heights[i] <= e3_max(s->limit, under->depth / 4))
            continue;
        /* The lost piece's own twin stands out as well. */
        vec3 middle = e3_body_middle(query->body, i);
        double distance = vec3_distance(middle, under->center);
        if (distance < 2 * under->radius + under->depth &&
            distance < vec3_distance(e3_move_back(s->move, middle), under->center))
            standing_out += area_of(query->body, i);
    }
    return standing_out < under->lost_area / 5;
}

/* The one under the largest lost piece, of those at the place that was asked for; or NULL. */
static region *main_region(const search *s) {
    const vec3 *at = s->job->at;
    region *best = NULL;
    for (region *under = s->regions.items; under && under < s->regions.items + s->regions.count;
         under++)
        if (under->depth > (at ? 2 * s->limit : E3_UNEVENNESS) &&
            (!at || vec3_distance(*at, under->center) < 1.5 * under->radius + under->depth) &&
            (!best || under->lost_area * under->depth > best->lost_area * best->depth))
            best = under;
    return best;
}

/* False if there is none. Sets with one lost piece over them, as the two ends of a gap, go
 * together. */
static bool choose_breaks(const search *s) {
    region *regions = s->regions.items;
    if (!regions)
        return false;
    bool any = false;
    for (region *under = regions; under < regions + s->regions.count; under++)
        any |= under->is_break = s->job->at ? under == main_region(s) : is_break(s, under);
    for (region *under = regions; under < regions + s->regions.count; under++)
        for (region *other = regions; under->is_break && other < regions + s->regions.count;
             other++)
            other->is_break |=
                2 * other->depth > under->depth && is_bounded(s, other) &&
                vec3_distance(other->center, under->center) < other->radius + under->radius;
    return any;
}

/* What the breaks cut off from the rest goes with them, if it is small beside them. */
static void take_islands(const search *s, bool *removed) {
    const e3_body *body = &s->job->chosen.body;
    float *areas = s->heights;
    double gone = 0;
    find_sets(s, removed);
    memset(areas, 0, (size_t)body->triangle_count * sizeof *areas);
    memset(s->unmatched, 0, (size_t)body->triangle_count); /* now whether a set touches a break */
    for (int edge = 0; edge < s->edges.count; edge++) {
        int set = e3_set_of(s->sets, edge / 3), twin = s->edges.twins[edge];
        if (edge % 3 == 0) {
            areas[set] += (float)area_of(body, edge / 3);
            gone += removed[edge / 3] ? area_of(body, edge / 3) : 0;
        }
        s->unmatched[set] |= twin >= 0 && removed[twin / 3];
    }
    for (int i = 0; i < body->triangle_count; i++) {
        int set = e3_set_of(s->sets, i);
        removed[i] |= s->unmatched[set] && areas[set] < gone / 2;
    }
}

e3sym_status e3_find_breaks(const e3_completion *job, bool **removed) {
    const e3_body *body = &job->chosen.body;
    e3_task *task = job->task;
    search s = {.job = job};
    *removed = NULL;
    if (!job->query.sided || job->query.rim_length > E3_PINHOLES)
        return E3SYM_OK;
    E3_TRY(choose_element(&s));
    if (!s.move || !s.outliers.count)
        return E3SYM_OK;
    int count = body->triangle_count;
    vec3f *points = E3_NEW(&task->scratch, vec3f, s.outliers.count);
    bool *faces = E3_NEW(&task->scratch, bool, count);
    s.heights = E3_NEW(&task->scratch, float, count);
    s.unmatched = E3_NEW(&task->scratch, bool, count);
    s.beneath = E3_NEW(&task->scratch, bool, count);
    s.sets = E3_NEW(&task->scratch, int32_t, count);
    s.regions_of = E3_NEW(&task->scratch, int32_t, count);
    if (!points || !faces || !s.heights || !s.unmatched || !s.beneath || !s.sets || !s.regions_of)
        return e3_out_of_memory(task->error);
    for (size_t i = 0; i < s.outliers.count; i++) {
        points[i] = s.outliers.items[i].point;
        s.shallow =
            e3_max(s.shallow, e3_clamp(s.outliers.items[i].height / 2, s.limit, E3_UNEVENNESS));
    }
    E3_TRY(e3_kdtree_build(&s.tree, points, (int)s.outliers.count, &task->scratch, task));
    E3_TRY(e3_edges_create(&s.edges, body->triangles[0], count, body->count, task));
    E3_TRY(e3_for_blocks(match_triangles, &s, count, (e3_stage){"find breaks", 0.2, 0.4}, task));
    for (int grown = 0; grown < 2; grown++) {
        if (grown)
            E3_TRY(grow_to_ridges(&s));
        memset(s.regions_of, NONE, (size_t)count * sizeof *s.regions_of);
        s.regions.count = 0;
        find_sets(&s, s.unmatched);
        E3_TRY(gather_regions(&s));
        measure_regions(&s);
        if (!main_region(&s) || is_bounded(&s, main_region(&s)))
            break;
    }
    if (!choose_breaks(&s))
        return E3SYM_OK;
    for (int i = 0; i < count; i++)
        faces[i] = region_of(&s, i) && region_of(&s, i)->is_break;
    *removed = faces;
    take_islands(&s, faces);
    return E3SYM_OK;
}

/* ---- Whole pieces that are gone ---- */

/* A connected piece of a closed mesh. */
typedef struct {
    const e3_keyed *triangles;
    int count;
    vec3 center;
    double radius;
} piece;

/* How many eighths of the piece's image lie on the surface. */
static int eighths_covered(const e3_query *query, const piece *part, const e3_isometry *move) {
    enum {
        PROBES = 32
    };
    e3_batch batch;
    batch.count = 0;
    e3_contact contacts[PROBES];
    for (int64_t i = 0; i < PROBES; i++)
        e3_batch_add(&batch,
                     e3_move(move, e3_body_middle(query->body,
                                                  part->triangles[i * part->count / PROBES].index)),
                     (vec3){0, 0, 0}, 0);
    e3_query_land(query, &batch, E3_ANY_SIDE, (float)e3_min(query->tolerance, part->radius / 4),
                  contacts);
    int covered = 0;
    for (int i = 0; i < PROBES; i++)
        covered += contacts[i].index >= 0;
    return 8 * covered / PROBES;
}

/* Whether a piece's image is gone, and either it has two others or something else says so. One
 * piece alone may be a prop. */
static bool is_lost(const e3_completion *job, const piece *part, int element) {
    vec3 place = e3_move(&job->elements[element], part->center), other = part->center;
    if (vec3_distance(place, part->center) < part->radius / 2 ||
        eighths_covered(&job->query, part, &job->elements[element]) > 3)
        return false;
    if (job->at || e3_is_excepted(&job->chosen, E3SYM_EXCEPTION_MISSING, place))
        return !job->at || vec3_distance(*job->at, place) < part->radius;
    for (int g = 1, found = 0; g < job->size; g++) {
        vec3 image = e3_move(&job->elements[g], part->center);
        if (e3_min(vec3_distance(image, part->center), vec3_distance(image, other)) <
                part->radius / 2 ||
            eighths_covered(&job->query, part, &job->elements[g]) < 7)
            continue;
        other = image;
        if (++found == 2)
            return e3_group_size(&job->chosen.group) > 0;
    }
    return false;
}

/* `numbers` is scratch, for each site. */
static void copy_piece(const e3_completion *job, const piece *part, int element, int32_t *numbers,
                       e3_builder *mesh) {
    const e3_isometry *move = &job->elements[element];
    for (int i = 0; i < 3 * part->count; i++)
        numbers[mesh->triangles.items[part->triangles[i / 3].index].of[i % 3]] = NONE;
    for (int i = 0; i < part->count; i++) {
        e3_corners corners = mesh->triangles.items[part->triangles[i].index];
        for (uint32_t *c = corners.of; c < corners.of + 3; c++) {
            e3_vertex own = mesh->vertices.items[*c];
            if (numbers[*c] == NONE)
                numbers[*c] = (int32_t)e3_add_vertex(
                    mesh, (e3_vertex){e3_move(move, own.point), own.source, (uint16_t)element});
            *c = (uint32_t)numbers[*c];
        }
        e3_add_triangle(mesh, corners, mesh->origins.items[part->triangles[i].index],
                        e3_is_improper(move));
    }
}

static piece piece_from(const e3_body *body, const e3_keyed *first, const e3_keyed *end) {
    piece part = {.triangles = first};
    double area = 1e-300;
    for (; first + part.count < end && first[part.count].key == first->key; part.count++) {
        int triangle = first[part.count].index;
        double own = vec3_length(e3_body_area_vector(body, triangle));
        area += own;
        part.center = vec3_step(part.center, own / area,
                                vec3_sub(e3_body_middle(body, triangle), part.center));
    }
    for (int i = 0; i < part.count; i++)
        part.radius = e3_max(part.radius,
                             vec3_distance(e3_body_corner(body, first[i].index, 0), part.center));
    return part;
}

e3sym_status e3_add_lost_pieces(const e3_completion *job, e3_builder *mesh, size_t *first_new) {
    const e3_body *body = &job->chosen.body;
    e3_task *task = job->task;
    int count = body->triangle_count;
    int32_t *sets = E3_NEW(&task->scratch, int32_t, body->count);
    e3_keyed *sorted = E3_NEW(&task->scratch, e3_keyed, 2 * count);
    if (!sets || !sorted)
        return e3_out_of_memory(task->error);
    for (int i = 0; i < body->count; i++)
        sets[i] = i;
    for (int i = 0; i < count; i++)
        for (int k = 1; k < 3; k++)
            e3_unite(sets, (int32_t)body->triangles[i][0], (int32_t)body->triangles[i][k]);
    bool several = false;
    for (int i = 0; i < count; i++) {
        sorted[i] = (e3_keyed){(uint32_t)e3_set_of(sets, (int32_t)body->triangles[i][0]), i};
        several |= sorted[i].key != sorted[0].key;
    }
    if (!several)
        return E3SYM_OK;
    sorted = e3_radix_sort(sorted, sorted + count, count, 32, task->threads);
    E3_ARRAY(piece) added = {0};
    for (int first = 0; first < count;) {
        piece part = piece_from(body, sorted + first, sorted + count);
        first += part.count;
        for (int g = 1; g < job->size; g++) {
            piece image = {.center = e3_move(&job->elements[g], part.center),
                           .radius = part.radius};
            bool taken = false;
            for (size_t i = 0; i < added.count; i++)
                taken |= vec3_distance(added.items[i].center, image.center) +
                             fabs(added.items[i].radius - image.radius) <
                         image.radius / 2;
            if (taken || !is_lost(job, &part, g))
                continue;
            if (!added.count)
                E3_TRY(e3_builder_of_body(mesh, body, NULL, task));
            *first_new = (size_t)count;
            if (!E3_PUSH(&added, &task->scratch, image))
                return e3_out_of_memory(task->error);
            copy_piece(job, &part, g, sets, mesh);
        }
    }
    return e3_builder_check(mesh);
}
