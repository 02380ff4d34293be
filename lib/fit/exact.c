/* Sampled probes cannot see a feature of under 1% of the surface. But every feature has triangles
 * of its own, so the exact pass lands the middle and the corners of each. A through hole's corners
 * all lie on the two faces, and it shows by the middles; a sheet's edge shows by the corners; and a
 * hole in a sheet by a place just outside each rim, which must stay off the surface.
 *
 * Most symmetric meshes have symmetric triangles too. One whose image is a triangle of the mesh is
 * found by a hash of its corners, and needs no search. */
#include "fit/exact.h"

#include "base/parallel.h"
#include "base/random.h"
#include "fit/hausdorff.h"
#include "fit/icp.h"
#include "shape/shape.h"

enum {
    CHUNK = 2048, /* places that are searched for at once */
    LONGEST_RUN = 64,
    FITTED_VERTICES = 16,
    UNTILED = 8192,       /* the most triangles that are each searched for */
    ALWAYS_NAMED = 32768, /* triangles, which are long enough to hide a step at one corner */
    GLANCED = 32
};

/* The floor is a share of the geometric mean of the shape's three extents, which follows a thin
 * section and not its length; and at most a share of the diameter. One real part in fifty has a
 * face that is nearly this far from where its designer meant it. */
static const double floor_share = 1.5e-3, highest_floor = 4e-4;

/* A wall that has no partner at all is a feature from this share of the floor on. Below lie the
 * steps of 0.01 mm by which designers keep two faces from coinciding. */
static const double least_wall = 0.2;

/* A facet lies within its sag of the true surface where it is bent one way, and twice that where it
 * is bent in two. */
static const double sag_margin = 2;

e3sym_status e3_exact_new(const e3_search *search, e3_exact **made) {
    e3_task *task = search->task;
    const e3_surface *surface = search->cloud->surface;
    e3_exact *exact = *made = E3_ZEROED(&task->scratch, e3_exact, 1);
    if (!exact)
        return e3_out_of_memory(task->error);
    const double *moments = surface->moments.values;
    /* A sheet has no thickness to follow. */
    double least = 1e-4 * moments[1],
           size = sqrt(12 * cbrt(moments[0] * moments[1] * e3_max(moments[2], least)));
    *exact = (e3_exact){.cloud = search->cloud,
                        .surface = surface,
                        .task = task,
                        .onto = exact,
                        .floor = e3_max(e3_min(floor_share * size, highest_floor),
                                        (4 * surface->mesh->rounding + 1e-6) / least_wall),
                        .rims_unknown = task->options.partial,
                        .faceting = {.mesh = surface->mesh, .arena = &task->scratch}};
    exact->places = E3_NEW(&task->scratch, e3_miss, CHUNK);
    exact->feet = E3_NEW(&task->scratch, e3_foot, CHUNK);
    if (!exact->places || !exact->feet)
        return e3_out_of_memory(task->error);
    bool given = task->options.tolerance > 0 || task->options.within > 0;
    exact->tolerance = given ? search->tolerance : exact->floor;
    return E3SYM_OK;
}

e3sym_status e3_exact_status(const e3_exact *exact) {
    return exact->faceting.failed || exact->onto->faceting.failed
               ? e3_out_of_memory(exact->task->error)
               : E3SYM_OK;
}

e3_miss e3_sample_place(const e3_exact *exact, int index) {
    return (e3_miss){.point = exact->surface->points[index],
                     .triangle = exact->surface->mesh->sample_triangles[index]};
}

e3_miss e3_triangle_place(const e3_exact *exact, int triangle) {
    const e3_mesh *mesh = exact->surface->mesh;
    return (e3_miss){.point = vec3_narrow(e3_mesh_middle(mesh, triangle)),
                     .triangle = triangle,
                     .share = mesh->shares[triangle]};
}

/* ---- Where a place lands ---- */

void e3_exact_feet(const e3_exact *exact, const e3_isometry *move, const e3_miss *places, int count,
                   double cap, double enough, e3_foot *feet) {
    vec3f moved[E3_LANDING_BATCH];
    e3_find_feet(exact->onto->surface, move, &places->point, sizeof *places, count, cap, enough,
                 moved, feet);
}

/* The floor, or a tolerance of the caller's that is finer still. */
static double finest_step(const e3_exact *exact) {
    return e3_min(exact->floor, exact->tolerance);
}

double e3_exact_negligible(const e3_exact *exact) {
    return e3_min(least_wall * exact->floor, exact->tolerance);
}

/* Sets the vertex that each of a batch of vertices is taken to, or -1. Returns how many have one.
 */
static int vertices_under(const e3_exact *exact, const e3_isometry *move, const uint32_t *vertices,
                          int count, double reach, int64_t *partners) {
    const e3_mesh *mesh = exact->onto->surface->mesh;
    e3_miss places[E3_LANDING_BATCH];
    e3_foot feet[E3_LANDING_BATCH];
    int paired = 0;
    places[0] = (e3_miss){0}; /* for gcc, which takes no vertices to mean no values */
    for (int i = 0; i < count; i++)
        places[i].point = exact->surface->mesh->vertices[vertices[i]];
    e3_exact_feet(exact, move, places, count, reach, 0, feet);
    for (int i = 0; i < count; i++) {
        vec3 moved = e3_move(move, vec3_widen(places[i].point));
        double least = reach;
        partners[i] = -1;
        for (int corner = 0; corner < 3 && feet[i].index >= 0; corner++) {
            double distance = vec3_distance(e3_mesh_corner(mesh, feet[i].index, corner), moved);
            if (distance < least) {
                partners[i] = e3_mesh_corners(mesh, feet[i].index)[corner];
                least = distance;
            }
        }
        paired += partners[i] >= 0;
    }
    return paired;
}

/* The same for vertices that are drawn at random, from the draw `first` on. */
static int drawn_vertices_under(const e3_exact *exact, const e3_isometry *move, int first,
                                int count, double reach, uint32_t *vertices, int64_t *partners) {
    const e3_mesh *mesh = exact->surface->mesh;
    for (int i = 0; i < count; i++)
        vertices[i] =
            mesh->corners[e3_hash((uint64_t)(first + i) + 1) % (3 * (uint64_t)mesh->count)];
    return vertices_under(exact, move, vertices, count, reach, partners);
}

static int count_paired(const e3_exact *exact, const e3_isometry *move, int first, double reach) {
    uint32_t vertices[FITTED_VERTICES];
    int64_t partners[FITTED_VERTICES];
    return drawn_vertices_under(exact, move, first, FITTED_VERTICES, reach, vertices, partners);
}

/* Whether the place is on half of a quad whose image is split the other way, and which is bent
 * enough to explain its miss. */
static bool is_split_otherwise(e3_exact *exact, const e3_isometry *move, const e3_miss *place) {
    const e3_mesh *mesh = exact->surface->mesh;
    int triangle = place->triangle;
    const uint32_t *corners = e3_mesh_corners(mesh, triangle);
    int64_t partners[2];
    if (!vertices_under(exact, move, corners, 1, exact->floor, partners) ||
        vertices_under(exact, move, corners + 1, 2, exact->floor, partners) < 2)
        return false;
    const e3_adjacency *adjacency = e3_faceting_adjacency(&exact->faceting);
    for (int corner = 0; adjacency && corner < 3; corner++) {
        e3_across next = e3_across_edge(adjacency, triangle, corner);
        if (next.cosine < 0.1)
            continue;
        vec3 own = e3_mesh_corner(mesh, triangle, (corner + 2) % 3),
             apex = vec3_widen(mesh->vertices[next.apex]);
        vec3 ends[] = {e3_mesh_corner(mesh, triangle, corner),
                       e3_mesh_corner(mesh, triangle, (corner + 1) % 3)};
        double bend = vec3_distance(own, apex) * sqrt(e3_max(1 - e3_square(next.cosine), 0));
        if (bend < place->excess ||
            !vertices_under(exact, move, &next.apex, 1, exact->floor, partners))
            continue;
        /* Off its middle, where a flat quad's two diagonals cross. */
        e3_miss middles[2];
        e3_foot feet[2];
        for (int k = 0; k < 2; k++)
            middles[k].point =
                vec3_narrow(vec3_scale(vec3_add(vec3_add(own, apex), ends[k]), 1.0 / 3));
        e3_exact_feet(exact, move, middles, 2, exact->floor, exact->floor, feet);
        if (feet[0].index >= 0 && feet[1].index >= 0)
            return true;
    }
    return false;
}

static bool is_rim(e3_exact *exact, int triangle, int corner) {
    const e3_adjacency *adjacency = e3_faceting_adjacency(&exact->faceting);
    return adjacency && e3_is_rim(adjacency, triangle, corner);
}

static bool is_on_rim(e3_exact *exact, e3_foot foot) {
    const e3_mesh *mesh = exact->surface->mesh;
    for (int corner = 0; corner < 3; corner++) {
        vec3 start = e3_mesh_corner(mesh, foot.index, corner);
        vec3 along = vec3_unit(vec3_sub(e3_mesh_corner(mesh, foot.index, (corner + 1) % 3), start));
        if (vec3_length(vec3_across(vec3_sub(vec3_widen(foot.point), start), along)) <
                exact->floor &&
            is_rim(exact, foot.index, corner))
            return true;
    }
    return false;
}

/* The nearest point within `cap` that faces the way that the place will, or else the opposite way:
 * files often have some triangles inside out. */
static e3_foot facing_foot(const e3_exact *exact, const e3_isometry *move, const e3_miss *place,
                           double cap) {
    vec3 normal =
        mat3_apply(move->linear, vec3_widen(exact->surface->mesh->normals[place->triangle]));
    vec3f moved = vec3_narrow(e3_move(move, vec3_widen(place->point)));
    e3_foot foot = {.index = -1};
    for (int sign = 1; sign >= -1 && foot.index < 0; sign -= 2) {
        vec3f way = vec3_narrow(vec3_scale(normal, sign));
        e3_triangle_tree_facing(exact->onto->surface->mesh->tree, &moved, &way, 1, (float)cap,
                                &foot);
    }
    return foot;
}

static bool has_partner(const e3_exact *exact, const e3_isometry *move, const e3_miss *place,
                        double cap) {
    return facing_foot(exact, move, place, cap).index >= 0;
}

static void judge_outside(e3_exact *exact, e3_miss *place, double landed) {
    e3_foot own;
    e3_triangle_tree_nearest(exact->surface->mesh->tree, &place->point, 1, E3_FARTHEST_LANDING, 0,
                             &own);
    double gap = sqrtf(own.squared_distance);
    place->depth = (float)(landed < gap / 2 ? gap - landed : 0);
    place->excess =
        (float)(place->depth - 2 * sag_margin * e3_sag_around(&exact->faceting, place->triangle));
    place->past_rim = true;
}

/* The excess that is sure to be no miss. Within the floor only a wall that has no partner misses,
 * and a foot that faces the place's way is one. */
static double harmless(const e3_exact *exact, const e3_isometry *move, const e3_miss *place,
                       e3_foot foot) {
    if (place->outside || foot.index < 0)
        return e3_exact_negligible(exact);
    vec3 own = vec3_widen(exact->surface->mesh->normals[place->triangle]),
         theirs = vec3_widen(exact->onto->surface->mesh->normals[foot.index]);
    return place->share == 0 || fabs(vec3_dot(mat3_apply(move->linear, own), theirs)) > 0.5
               ? finest_step(exact)
               : e3_exact_negligible(exact);
}

/* Each is the nearest, or near enough to be harmless. */
static void find_telling_feet(const e3_exact *exact, const e3_isometry *move, const e3_miss *places,
                              int count, e3_foot *feet) {
    double enough = finest_step(exact);
    e3_exact_feet(exact, move, places, count, E3_FARTHEST_LANDING, enough, feet);
    for (int i = 0; i < count; i++)
        if (feet[i].squared_distance > e3_square(e3_exact_negligible(exact)) &&
            feet[i].squared_distance <= e3_square(enough) &&
            harmless(exact, move, &places[i], feet[i]) < enough)
            e3_exact_feet(exact, move, &places[i], 1, E3_FARTHEST_LANDING,
                          e3_exact_negligible(exact), &feet[i]);
}

/* The faceting is looked at only until the excess is down to `enough`. */
static void measure(e3_exact *exact, const e3_isometry *move, e3_miss *place, e3_foot foot,
                    double enough) {
    place->excess = place->depth = sqrtf(foot.squared_distance);
    place->past_rim = false;
    if (place->outside) {
        judge_outside(exact, place, place->depth);
        return;
    }
    if (place->depth <= (place->share > 0 ? enough : finest_step(exact)) || foot.index < 0)
        return;
    vec3 offset = vec3_sub(e3_move(move, vec3_widen(place->point)), vec3_widen(foot.point));
    vec3 normal = vec3_widen(exact->onto->surface->mesh->normals[foot.index]);
    bool over_face = fabs(vec3_dot(offset, normal)) > 0.99 * place->depth;
    /* The facets about the two are measured only where they could change the verdict. */
    double sag = 0;
    if (place->depth < exact->tolerance + 2 * sag_margin * E3_MOST_SAG) {
        double theirs = sag = e3_sag_within(&exact->onto->faceting, foot.index);
        if (place->depth - sag_margin * sag > enough)
            sag += e3_sag_within(&exact->faceting, place->triangle);
        if (place->depth - sag_margin * sag > enough)
            sag = e3_sag_around(&exact->faceting, place->triangle) +
                  (over_face ? theirs : e3_sag_around(&exact->onto->faceting, foot.index));
    }
    place->excess = (float)e3_max(place->depth - sag_margin * sag, 0);
    if (place->share > 0 && place->excess > e3_max(least_wall * exact->floor, enough) &&
        place->excess <= exact->floor &&
        !has_partner(exact, move, place, exact->floor + sag_margin * sag))
        place->excess = nextafterf((float)exact->floor, 1);
    if (place->excess > finest_step(exact) && is_split_otherwise(exact, move, place))
        place->excess = 0;
    place->past_rim = place->excess > 0 && !over_face && is_on_rim(exact->onto, foot);
}

/* Most places land on the surface, and are spared the look at two normals. */
static void judge(e3_exact *exact, const e3_isometry *move, e3_miss *place, e3_foot foot) {
    bool far = foot.squared_distance > e3_square(e3_exact_negligible(exact));
    measure(exact, move, place, foot,
            far ? harmless(exact, move, place, foot) : e3_exact_negligible(exact));
}

void e3_exact_land(e3_exact *exact, const e3_isometry *move, e3_miss *places, int count) {
    e3_foot feet[E3_LANDING_BATCH];
    find_telling_feet(exact, move, places, count, feet);
    for (int i = 0; i < count; i++)
        judge(exact, move, &places[i], feet[i]);
}

void e3_exact_measure(e3_exact *exact, const e3_isometry *move, e3_miss *places, int count) {
    e3_foot feet[E3_LANDING_BATCH];
    e3_exact_feet(exact, move, places, count, E3_FARTHEST_LANDING, e3_exact_negligible(exact),
                  feet);
    for (int i = 0; i < count; i++)
        measure(exact, move, &places[i], feet[i], e3_exact_negligible(exact));
}

e3_miss e3_telling_place(const e3_exact *exact, int index) {
    int other = index - e3_counterexample_count(exact);
    if (other < 0)
        return exact
            ->counterexamples[(exact->counterexample_count - 1 - index) % E3_MOST_COUNTEREXAMPLES];
    bool sheet = exact->surface->mesh->openness > 0.9;
    if (other % (sheet ? 4 : 2) == 0)
        return e3_sample_place(exact, other / 2);
    const e3_mesh *mesh = exact->surface->mesh;
    int triangle = other % 8 == 7 ? mesh->sample_triangles[other / 2]
                                  : (int)(e3_hash((uint64_t)other) % (uint64_t)mesh->count);
    if (other % 4 != 3 && !sheet)
        return e3_triangle_place(exact, triangle);
    /* Only its corners hold a sheet or a thin plate in its plane. */
    return (e3_miss){.point = mesh->vertices[e3_mesh_corners(mesh, triangle)[other % 3]],
                     .triangle = triangle};
}

bool e3_exact_glance(e3_exact *exact, const e3_isometry *move, double slack, double share) {
    int total = e3_counterexample_count(exact) + GLANCED;
    for (int first = 0, count = 2; first < total; first += count, count = 16) {
        e3_miss places[16];
        e3_foot feet[16];
        count = e3_min_int(count, total - first);
        for (int i = 0; i < count; i++)
            places[i] = e3_telling_place(exact, first + i);
        find_telling_feet(exact, move, places, count, feet);
        for (int i = 0; i < count; i++) {
            double allowed = places[i].depth > 0 ? e3_min(slack, share * places[i].depth) : slack;
            if (!places[i].outside && feet[i].squared_distance <= e3_square(allowed))
                continue;
            judge(exact, move, &places[i], feet[i]);
            places[i].excess -= (float)allowed;
            if (e3_is_miss(exact, &places[i]))
                return false;
        }
    }
    return true;
}

static double facing_round(const e3_exact *exact, const e3_group *round, e3_miss place) {
    vec3 along = vec3_unit(
        vec3_cross(round->frame.row[2], vec3_sub(vec3_widen(place.point), round->center)));
    return fabs(vec3_dot(along, vec3_widen(exact->surface->mesh->normals[place.triangle])));
}

/* A wall that faces round the axis tells where the shape repeats, and one on a feature has the
 * fewest look-alikes. On a prism the very best is at an edge, which its circle would only graze. */
e3_miss e3_exact_anchor(const e3_exact *exact, const e3_group *round, const e3_miss *places,
                        size_t count, const e3_exception *feature) {
    e3_miss best = {0};
    double most = 0.2, least = INFINITY;
    for (const e3_miss *place = places; place < places + count; place++)
        if (place->share > 0 && facing_round(exact, round, *place) > most &&
            (!feature ||
             vec3_distance(vec3_widen(place->point), feature->center) <= feature->radius)) {
            best = *place;
            most = facing_round(exact, round, best);
        }
    if (best.share > 0)
        return best;
    double facings[E3_BLOCK_SIZE];
    for (int i = 0; i < E3_BLOCK_SIZE; i++) {
        facings[i] = facing_round(exact, round, e3_sample_place(exact, i));
        most = i ? e3_max(most, facings[i]) : facings[i];
    }
    for (int i = 0; i < E3_BLOCK_SIZE; i++)
        if (fabs(facings[i] - 0.7 * most) < least) {
            least = fabs(facings[i] - 0.7 * most);
            best = e3_sample_place(exact, i);
        }
    return best;
}

/* ---- Designed or measured ---- */

/* A scan's own scatter bends its triangles, and that explains about two thirds of its misses. Those
 * that are far off for their size spare the look at the faceting. */
static bool nearly_all_matches(e3_exact *exact, const e3_isometry *move) {
    enum {
        MOST_MISSED = 4
    };
    const e3_mesh *mesh = exact->surface->mesh;
    e3_miss places[E3_LANDING_BATCH];
    e3_foot feet[E3_LANDING_BATCH];
    int missed = 0;
    for (int i = 0; i < E3_LANDING_BATCH && missed <= MOST_MISSED; i++) {
        places[i] = e3_sample_place(exact, i);
        double size = 0;
        for (int k = 0; k < 3; k++)
            size = e3_max(size, vec3_distance(e3_mesh_corner(mesh, places[i].triangle, k),
                                              vec3_widen(places[i].point)));
        e3_exact_feet(exact, move, &places[i], 1, exact->floor + 0.1 * size, exact->floor,
                      &feet[i]);
        missed += feet[i].index < 0;
    }
    for (int i = 0; i < E3_LANDING_BATCH && missed <= MOST_MISSED; i++) {
        judge(exact, move, &places[i], feet[i]);
        missed += feet[i].index >= 0 && places[i].excess > exact->floor;
    }
    return missed <= MOST_MISSED;
}

/* An exact mirror is a principal plane, even where a near one has drawn the probes off it. */
bool e3_is_designed(e3_exact *exact, const e3_isometry *move) {
    const e3_surface *surface = exact->surface;
    bool designed = surface->mesh->flat_faced || (move && nearly_all_matches(exact, move));
    for (int k = 0; k < exact->cloud->info.dimensions && !designed; k++) {
        e3_isometry mirror =
            e3_isometry_about(mat3_mirror(surface->moments.vectors.row[k]), surface->centroid);
        designed = nearly_all_matches(exact, &mirror);
    }
    return designed;
}

/* ---- The pass ---- */

typedef struct {
    const e3_exact *exact;
    e3_isometry move;
    uint64_t *names;
} naming;

/* Two points in one cell are within the floor of each other. */
static double cells_per_unit(const e3_exact *exact) {
    return 2 / finest_step(exact);
}

bool e3_exact_has_vertex(const e3_exact *exact, vec3 point) {
    return exact->names && !exact->faceting.failed &&
           e3_table_find_name(&exact->vertices, exact->names,
                              e3_cell_name(point, cells_per_unit(exact))) >= 0;
}

static void name_block(const void *context, int first, int count) {
    const naming job = *(const naming *)context;
    const vec3f *vertices = job.exact->surface->mesh->vertices;
    double per_cell = cells_per_unit(job.exact->onto);
    for (int v = first; v < first + count; v++)
        job.names[v] = e3_cell_name(e3_move(&job.move, vec3_widen(vertices[v])), per_cell);
}

static int threads_for(const e3_exact *exact) {
    return e3_threads_for(exact->task, (size_t)exact->surface->mesh->count, UNTILED);
}

static void name_vertices(const e3_exact *exact, const e3_isometry *move, uint64_t *names) {
    e3_parallel(name_block, &(naming){exact, *move, names}, exact->surface->mesh->vertex_count,
                CHUNK, threads_for(exact));
}

/* A triangle's name is the sum of its corners'. The table holds its upper half in place of a
 * number, which spares a second miss of the cache. One look in 2^31 may pass a triangle that it
 * should not, and a feature has more than one. */
static uint32_t number_of(uint64_t name) {
    return (uint32_t)(name >> 33);
}

static bool is_number(const void *wanted, uint32_t number) {
    return *(const uint32_t *)wanted == number;
}

static bool has_triangle(const e3_exact *exact, uint64_t name) {
    return e3_table_find(&exact->triangles, name, is_number, &(uint32_t){number_of(name)}) >= 0;
}

/* One of 48 bits: the face of a cube that a line goes through, and a sixteenth of that. */
static inline uint64_t direction_bit(vec3f n) {
    const float parts[] = {n.x, n.y, n.z, n.x, n.y};
    int face = fabsf(n.y) > fabsf(n.x);
    face += (2 - face) * (fabsf(n.z) > fabsf(parts[face]));
    float scale = 1.7F / parts[face]; /* under 2, and so that an axis lies inside a cell */
    int u = (int)(parts[face + 1] * scale + 2.25F), v = (int)(parts[face + 2] * scale + 2.25F);
    return (uint64_t)1 << (16 * face + 4 * u + v);
}

/* The looks of a run in the table are all started before any is waited for. */
static void name_run(const e3_mesh *mesh, const uint64_t *vertex_names, const e3_table *table,
                     int first, int count, uint64_t names[LONGEST_RUN]) {
    for (int i = 0; i < count; i++) {
        const uint32_t *corner = e3_mesh_corners(mesh, first + i);
        names[i] = vertex_names[corner[0]] + vertex_names[corner[1]] + vertex_names[corner[2]];
        __builtin_prefetch(&table->slots[names[i] & table->mask]);
    }
}

static void list_triangles(const e3_exact *exact) {
    const e3_mesh *mesh = exact->surface->mesh;
    const e3_table table = exact->triangles;
    for (int first = 0; first < mesh->count; first += LONGEST_RUN) {
        uint64_t names[LONGEST_RUN];
        int count = e3_min_int(mesh->count - first, LONGEST_RUN);
        name_run(mesh, exact->names, &table, first, count, names);
        for (int i = 0; i < count; i++)
            e3_table_intern(&table, names[i], is_number, &(uint32_t){number_of(names[i])},
                            number_of(names[i]));
    }
}

static void list_fans(const e3_exact *exact) {
    const e3_mesh mesh = *exact->surface->mesh;
    const uint64_t *names = exact->names;
    int32_t *welded = exact->seen; /* which no pass is using */
    e3_fan *fans = memset(exact->fans, 0, sizeof *fans * (size_t)mesh.vertex_count);
    for (uint32_t v = 0; v < (uint32_t)mesh.vertex_count; v++)
        welded[v] = (int32_t)e3_table_intern_name(&exact->vertices, names, v);
    for (int t = 0; t < mesh.count; t++) {
        const uint32_t *corner = e3_mesh_corners(&mesh, t);
        uint64_t own[] = {names[corner[0]], names[corner[1]], names[corner[2]]};
        uint64_t bit = direction_bit(mesh.normals[t]);
        for (int k = 0; k < 3; k++) {
            e3_fan *fan = &fans[welded[corner[k]]];
            fan->directions |= bit;
            fan->rim += own[(k + 1) % 3] - own[(k + 2) % 3];
        }
    }
}

static void list_either(const void *context, int which, int count) {
    (void)count;
    (which ? list_triangles : list_fans)(context);
}

static bool name_mesh(e3_exact *exact) {
    const e3_mesh mesh = *exact->surface->mesh;
    e3_arena *arena = &exact->task->scratch;
    if (exact->names || exact->faceting.failed)
        return !exact->faceting.failed;
    uint64_t *names = exact->names = E3_NEW(arena, uint64_t, mesh.vertex_count);
    exact->moved_names = E3_NEW(arena, uint64_t, mesh.vertex_count);
    exact->seen = E3_NEW(arena, int32_t, mesh.vertex_count);
    e3_fan *fans = exact->fans = E3_NEW(arena, e3_fan, mesh.vertex_count);
    exact->faceting.failed = !names || !exact->moved_names || !exact->seen || !fans ||
                             !e3_table_new(&exact->vertices, (size_t)mesh.vertex_count, arena) ||
                             !e3_table_new(&exact->triangles, (size_t)mesh.count, arena);
    if (exact->faceting.failed)
        return false;
    name_vertices(exact, &(e3_isometry){mat3_identity(), {0, 0, 0}}, names);
    e3_parallel(list_either, exact, 2, 1, threads_for(exact));
    for (int v = 0; v < mesh.vertex_count; v++)
        exact->open |= fans[v].rim != 0;
    return true;
}

typedef struct {
    e3_exact *exact;
    const e3_isometry *move;
    e3_misses *misses;
    int count, searched, missed, most;
    e3_miss deepest, drawn[3];
} pass;

static void search_batch(const void *context, int first, int count) {
    const pass *p = context;
    const e3_exact *exact = p->exact;
    find_telling_feet(exact, p->move, exact->places + first, count, exact->feet + first);
}

static void note_miss(pass *p, const e3_miss *miss) {
    if (p->misses && !E3_PUSH(p->misses, &p->exact->task->scratch, *miss))
        p->exact->faceting.failed = true;
    p->missed++;
    for (int k = 0; k < 3; k++) /* a reservoir of one, three times */
        if (e3_hash(3 * (uint64_t)p->missed + (uint64_t)k) % (uint64_t)p->missed == 0)
            p->drawn[k] = *miss;
}

static void flush(pass *p) {
    e3_exact *exact = p->exact;
    e3_parallel(search_batch, p, p->count, E3_LANDING_BATCH,
                e3_threads_for(exact->task, (size_t)p->count, E3_PARALLEL_LANDINGS));
    for (int i = 0; i < p->count && (p->misses || p->missed < p->most); i++) {
        e3_miss *place = &exact->places[i];
        judge(exact, p->move, place, exact->feet[i]);
        if (place->excess > p->deepest.excess && !(place->past_rim && exact->rims_unknown))
            p->deepest = *place;
        if (e3_is_miss(exact, place))
            note_miss(p, place);
    }
    p->count = 0;
}

/* In a fine mesh, triangles within 2% of each other that lie in one plane, to 7 degrees and twice
 * the floor, make a tile. A feature has tiles of its own. */
static void name_tiles(const void *context, int first, int count) {
    const naming job = *(const naming *)context;
    const e3_mesh mesh = *job.exact->surface->mesh;
    const float cells = (float)(1 / E3_TILE),
                per_height = (float)(1 / (cells * 2 * job.exact->floor));
    vec3f corners[E3_BLOCK_SIZE];
    for (int t = 0; t < count; t++)
        corners[t] = mesh.vertices[e3_mesh_corners(&mesh, first + t)[0]];
    for (int t = 0; t < count; t++) {
        vec3f p = corners[t], n = mesh.normals[first + t];
        /* Offsets keep every number positive, so that a cast rounds down. */
        float u = cells * p.x + 64, v = cells * p.y + 64, w = cells * p.z + 64;
        int i = (int)u, j = (int)v, k = (int)w;
        float height =
            (u - (float)i - 0.5F) * n.x + (v - (float)j - 0.5F) * n.y + (w - (float)k - 0.5F) * n.z;
        int way = (int)(8 * n.x + 8.5F) | (int)(8 * n.y + 8.5F) << 5 | (int)(8 * n.z + 8.5F) << 10;
        job.names[first + t] = e3_hash((uint64_t)(i | j << 7 | k << 14) | (uint64_t)way << 21 |
                                       (uint64_t)(int)(height * per_height + 65536.37F) << 36);
    }
}
E3_WIDEN(name_tiles)

static bool make_tiles(e3_exact *exact) {
    const e3_mesh mesh = *exact->surface->mesh;
    e3_arena *arena = &exact->task->scratch;
    if (exact->tile_shares || exact->faceting.failed)
        return !exact->faceting.failed;
    float *shares = exact->tile_shares = E3_ZEROED(arena, float, mesh.count);
    e3_arena mark = *arena;
    uint64_t *names = E3_NEW(arena, uint64_t, mesh.count);
    e3_table table;
    exact->faceting.failed = !shares || !names || !e3_table_new(&table, (size_t)mesh.count, arena);
    if (exact->faceting.failed)
        return false;
    e3_parallel(E3_WIDEST(exact->task->simd, name_tiles), &(naming){exact, .names = names},
                mesh.count, E3_BLOCK_SIZE, threads_for(exact));
    for (uint32_t t = 0; t < (uint32_t)mesh.count; t++)
        shares[e3_table_intern_name(&table, names, t)] += mesh.shares[t];
    e3_arena_rewind(arena, mark);
    return true;
}

static void add_tile(pass *p, int triangle) {
    e3_miss *middle = &p->exact->places[p->count];
    if (p->exact->tile_shares[triangle] > 0) {
        *middle = e3_triangle_place(p->exact, triangle);
        middle->share = p->exact->tile_shares[triangle];
        p->count++;
    }
}

/* Whether hashing the triangles is worth its time: they are few, or their vertices land on
 * vertices, or the mesh has a rim, which only that finds. */
static bool needs_names(const e3_exact *exact, const e3_isometry *move) {
    const e3_mesh *mesh = exact->surface->mesh;
    return mesh->count <= ALWAYS_NAMED || mesh->openness > 1e-6 ||
           4 * count_paired(exact, move, 0, e3_exact_negligible(exact)) > 3 * FITTED_VERTICES;
}

/* The vertex of the other mesh in the cell that this one lands in, or -1. */
static int64_t partner_of(const e3_exact *exact, uint32_t vertex) {
    return e3_table_find_name(&exact->onto->vertices, exact->onto->names,
                              exact->moved_names[vertex]);
}

/* Whether the triangle's corners land on vertices, one of them amid a surface that faces its way:
 * its polygon is there, however that was split. */
static bool has_polygon(const e3_exact *exact, const e3_isometry *move, int triangle) {
    const e3_mesh *mesh = exact->surface->mesh;
    uint64_t directions = 0;
    for (int corner = 0; corner < 3; corner++) {
        int64_t partner = partner_of(exact, e3_mesh_corners(mesh, triangle)[corner]);
        if (partner < 0)
            return false;
        directions |= exact->onto->fans[partner].rim ? 0 : exact->onto->fans[partner].directions;
    }
    return directions & direction_bit(vec3_narrow(
                            mat3_apply(move->linear, vec3_widen(mesh->normals[triangle]))));
}

/* Adds at most seven places. */
static void add_places(pass *p, int triangle) {
    e3_exact *exact = p->exact;
    const e3_mesh *mesh = exact->surface->mesh;
    const uint32_t *corners = e3_mesh_corners(mesh, triangle);
    p->searched++;
    exact->places[p->count++] = e3_triangle_place(exact, triangle);
    bool stray[3];
    for (int corner = 0; corner < 3; corner++) {
        stray[corner] = partner_of(exact, corners[corner]) < 0;
        if (stray[corner] && !exact->seen[corners[corner]])
            exact->places[p->count++] =
                (e3_miss){.point = mesh->vertices[corners[corner]], .triangle = triangle};
        exact->seen[corners[corner]] = true;
    }
    for (int corner = 0; corner < 3 && exact->open; corner++) {
        if (!(stray[corner] || stray[(corner + 1) % 3]) || !is_rim(exact, triangle, corner))
            continue;
        vec3 start = e3_mesh_corner(mesh, triangle, corner);
        vec3 edge = vec3_sub(e3_mesh_corner(mesh, triangle, (corner + 1) % 3), start);
        vec3 outward = vec3_cross(edge, vec3_widen(mesh->normals[triangle]));
        double step = e3_min(0.5, 0.02 / vec3_length(outward));
        exact->places[p->count++] =
            (e3_miss){.point = vec3_narrow(vec3_step(vec3_step(start, 0.5, edge), step, outward)),
                      .triangle = triangle,
                      .outside = true};
    }
}

enum {
    RUNS_AT_ONCE = 256
};

/* Runs of triangles are taken in steps of the golden ratio, so that a pass that stops early has
 * seen a fair sample. */
typedef struct {
    const e3_exact *exact;
    const e3_isometry *move;
    int length, count, stride, done;
    uint64_t *unpaired; /* of each of the next runs, a bit for each triangle that needs a look */
    const float *tile_shares; /* unless it is NULL, only the first triangle of a tile does */
} runs;

static int run_start(const runs *r, int ahead) {
    return (int)((int64_t)(r->done + ahead) * r->stride % r->count) * r->length;
}

static void find_unpaired(const void *context, int first, int count) {
    const runs *r = context;
    const e3_exact *exact = r->exact;
    const e3_mesh *mesh = exact->surface->mesh;
    for (int run = first; run < first + count; run++) {
        uint64_t names[LONGEST_RUN], bits = 0;
        int start = run_start(r, run), length = e3_min_int(r->length, mesh->count - start);
        name_run(mesh, exact->moved_names, &exact->onto->triangles, start, length, names);
        for (int i = 0; i < length; i++)
            bits |= (uint64_t)(!(r->tile_shares && r->tile_shares[start + i] == 0) &&
                               !has_triangle(exact->onto, names[i]) &&
                               !has_polygon(exact, r->move, start + i))
                    << i;
        r->unpaired[run] = bits;
    }
}

/* The generators of a group are often those of a subgroup too. */
static bool has_passed(const e3_exact *exact, const e3_isometry *move) {
    for (int i = 0; i < e3_min_int(exact->passed_count, E3_REMEMBERED_PASSES); i++)
        if (e3_isometry_distance(&exact->passed[i], move) < e3_exact_negligible(exact) / 10)
            return true;
    return false;
}

/* The chunks grow, so that a pass that misses stops soon. */
bool e3_exact_pass(e3_exact *exact, const e3_isometry *move, e3_misses *misses, int most) {
    const e3_mesh *mesh = exact->surface->mesh;
    if (exact->onto == exact && has_passed(exact, move))
        return true;
    bool by_names = needs_names(exact, move);
    if (by_names ? !name_mesh(exact) || !name_mesh(exact->onto) : !make_tiles(exact))
        return true;
    pass p = {exact, move, misses, .most = misses ? most : 4};
    size_t listed = misses ? misses->count : 0;
    if (by_names) {
        name_vertices(exact, move, exact->moved_names);
        memset(exact->seen, 0, sizeof *exact->seen * (size_t)mesh->vertex_count);
    }
    uint64_t unpaired[RUNS_AT_ONCE];
    runs r = {exact, move, e3_min_int(4 + mesh->count / 2048, LONGEST_RUN), .unpaired = unpaired};
    r.count = e3_block_count(mesh->count, r.length);
    r.stride = e3_golden_stride(r.count);
    for (int chunk = E3_LANDING_BATCH; r.done < r.count && p.missed < p.most;) {
        int count = e3_min_int(r.count - r.done, e3_min_int(r.done + 16, RUNS_AT_ONCE));
        /* The runs so far tell how many triangles will need a search in all. */
        if (p.searched > UNTILED / 16 && (double)p.searched * r.count > (double)UNTILED * r.done &&
            make_tiles(exact))
            r.tile_shares = exact->tile_shares;
        if (by_names)
            e3_parallel(find_unpaired, &r, count, 16, threads_for(exact));
        for (int run = 0; run < count && p.missed < p.most; run++, r.done++) {
            int start = run_start(&r, 0);
            for (uint64_t bits = by_names ? unpaired[run] : 0; bits; bits &= bits - 1)
                add_places(&p, start + __builtin_ctzll(bits));
            for (int t = start; !by_names && t < e3_min_int(mesh->count, start + r.length); t++)
                add_tile(&p, t);
            if (p.count >= chunk) {
                flush(&p);
                chunk =
                    p.missed ? E3_LANDING_BATCH : e3_min_int(2 * chunk, CHUNK - 7 * LONGEST_RUN);
            }
        }
    }
    flush(&p);
    /* At a tolerance of the caller's, a feature's middles may lie within it and its worst beyond.
     */
    if (!p.missed && exact->tolerance > exact->floor && p.deepest.excess > exact->floor) {
        p.deepest = e3_worst_about(exact, move, p.deepest);
        if (e3_is_miss(exact, &p.deepest))
            note_miss(&p, &p.deepest);
        else if (misses)
            exact->deepest_allowed = p.deepest;
    }
    for (size_t i = listed; misses && i < misses->count; i++)
        misses->items[i].share *= (float)r.count / (float)r.done;
    for (int k = 0; p.missed && k < 4; k++)
        exact->counterexamples[exact->counterexample_count++ % E3_MOST_COUNTEREXAMPLES] =
            k < 3 ? p.drawn[k] : p.deepest;
    if (!p.missed && p.deepest.excess <= exact->floor && exact->onto == exact)
        exact->passed[exact->passed_count++ % E3_REMEMBERED_PASSES] = *move;
    return !p.missed;
}

/* ---- The exact pose ---- */

/* A place on a coarse round face tells little of the pose, and must not draw it to the facets. */
static void land_on_faces(const void *shape, const e3_isometry *move, int first, int count,
                          double cap, e3_landing *landings) {
    e3_exact *exact = *(e3_exact *const *)shape;
    e3_miss places[E3_LANDING_BATCH] = {0};
    e3_foot feet[E3_LANDING_BATCH];
    for (int i = 0; i < count; i++)
        places[i] = e3_telling_place(exact, first + i);
    e3_exact_feet(exact, move, places, count, cap, exact->surface->mesh->rounding, feet);
    /* A search for a face that is not there opens every leaf within the cap. A fine mesh gets it
     * for its ends, and for one other place. */
    int retries = exact->onto->surface->mesh->count > UNTILED ? first == 0 : count;
    vec3 length = mat3_apply(move->linear, exact->surface->moments.vectors.row[0]);
    for (int i = 0; i < count; i++) {
        landings[i] = (e3_landing){.distance = cap};
        if (feet[i].index < 0 || places[i].outside)
            continue;
        vec3 from = vec3_widen(places[i].point);
        vec3 normal =
            mat3_apply(move->linear, vec3_widen(exact->surface->mesh->normals[places[i].triangle]));
        /* The end of a thin bar lands nearer to the bar's side than to its other end. */
        if (fabs(vec3_dot(normal, vec3_widen(exact->onto->surface->mesh->normals[feet[i].index]))) <
            0.5)
            feet[i] = fabs(vec3_dot(normal, length)) > 0.9 || retries-- > 0
                          ? facing_foot(exact, move, &places[i], cap)
                          : (e3_foot){.index = -1};
        if (feet[i].index < 0)
            continue;
        landings[i] =
            e3_land_on_triangle(exact->onto->surface->mesh, e3_move(move, from), normal, feet[i]);
        landings[i].from = from;
        landings[i].weight = 1;
        if (exact->faceting.facet_of)
            landings[i].variance = e3_square(e3_sag_within(&exact->faceting, places[i].triangle));
    }
}

static void land_on_vertices(const void *shape, const e3_isometry *move, int first, int count,
                             double cap, e3_landing *landings) {
    const e3_exact *exact = shape;
    const e3_mesh *mesh = exact->surface->mesh, *onto = exact->onto->surface->mesh;
    uint32_t vertices[E3_LANDING_BATCH] = {0};
    int64_t partners[E3_LANDING_BATCH];
    drawn_vertices_under(exact, move, first, count, cap, vertices, partners);
    for (int i = 0; i < count; i++) {
        landings[i] = (e3_landing){.distance = cap};
        if (partners[i] < 0)
            continue;
        vec3 from =
            e3_frame_inward(&exact->cloud->frame, e3_shape_point(&mesh->given, vertices[i]));
        vec3 target = e3_frame_inward(&exact->onto->cloud->frame,
                                      e3_shape_point(&onto->given, (size_t)partners[i]));
        landings[i] = (e3_landing){.from = from,
                                   .target = target,
                                   .weight = 1,
                                   .distance = vec3_distance(e3_move(move, from), target)};
    }
}

/* How far off the pose seems: the largest miss of the ordinary places that are within reach. */
static double pose_error(const e3_exact *exact, const e3_group *group) {
    e3_isometry moves[3];
    double largest = 0;
    for (int k = e3_group_generating_moves(group, moves); k-- > 0;) {
        e3_miss places[GLANCED];
        e3_foot feet[GLANCED];
        for (int i = 0; i < GLANCED; i++)
            places[i] = e3_telling_place(exact, e3_counterexample_count(exact) + i);
        e3_exact_feet(exact, &moves[k], places, GLANCED, E3_POSE_REACH,
                      e3_exact_negligible(exact) / 4, feet);
        for (int i = 0; i < GLANCED; i++)
            largest = e3_max(largest, feet[i].index < 0 ? 0 : sqrtf(feet[i].squared_distance));
    }
    return largest;
}

static void fit_faces(e3_exact *exact, e3_group *group, double first_scale, double least_scale,
                      int rounds) {
    e3_icp_plan plan = {.shape = &exact,
                        .land = land_on_faces,
                        .dimensions = exact->surface->mesh->given.dimensions,
                        .probes = 96,
                        .rounds = rounds,
                        .witnesses = 4,
                        .first_scale = first_scale,
                        .least_scale = least_scale,
                        .settled = e3_exact_negligible(exact) / 10};
    e3_icp(&plan, group, 1);
}

void e3_exact_refine(e3_exact *exact, e3_group *group) {
    double error = pose_error(exact, group);
    if (error <= e3_exact_negligible(exact) / 4)
        return;
    fit_faces(exact, group, e3_min(error, E3_POSE_REACH / 2), e3_exact_negligible(exact) / 4, 8);
}

static void fit_vertices(const e3_exact *exact, e3_group *group, double first_scale, int rounds) {
    const e3_mesh *mesh = exact->surface->mesh;
    double scale = 2 * mesh->rounding + 1e-6;
    e3_icp_plan plan = {.shape = exact,
                        .land = land_on_vertices,
                        .dimensions = mesh->given.dimensions,
                        .probes = FITTED_VERTICES,
                        .rounds = rounds,
                        .witnesses = 3,
                        .every_probe = true,
                        .first_scale = e3_max(first_scale, scale),
                        .least_scale = scale,
                        .settled = 1e3 * mesh->rounding};
    e3_icp(&plan, group, 1);
}

/* Whether nearly all of some other vertices than those that were fitted land on vertices. */
static bool vertices_pair(const e3_exact *exact, const e3_group *group, double within) {
    e3_isometry move;
    return e3_group_witnesses(group, 1, &move) &&
           count_paired(exact, &move, FITTED_VERTICES, within) >= FITTED_VERTICES - 1;
}

void e3_exact_polish(e3_exact *exact, e3_group *group) {
    fit_vertices(exact, group, 0, 4);
}

bool e3_exact_is_short_of_vertices(const e3_exact *exact, const e3_group *group) {
    return e3_group_size(group) > 1 &&
           !vertices_pair(exact, group, 8 * exact->surface->mesh->rounding + 4e-6) &&
           vertices_pair(exact, group, E3_POSE_REACH / 2);
}

bool e3_exact_pair_vertices(e3_exact *exact, e3_group *group) {
    fit_vertices(exact, group, 2 * E3_POSE_REACH, 4);
    return vertices_pair(exact, group, e3_exact_negligible(exact));
}

/* ---- As a metric, whose data is the search of the probes ---- */

static void refine(const e3_search *search, e3_group *group, double effort) {
    const e3_search *probes = search->metric_data;
    probes->metric->refine(probes, group, effort);
    if (effort < 1)
        return;
    e3_exact_refine(search->exact, group);
    e3_exact_polish(search->exact, group);
}

static e3_fit verify(const e3_search *search, const e3_isometry *moves, int count, double effort) {
    const e3_search *probes = search->metric_data;
    return probes->metric->verify(probes, moves, count, effort);
}

static e3sym_status describe(const e3_search *search, const e3_isometry *move, double effort,
                             e3_fit *fit) {
    e3_exact_describe(search->exact, move, effort, fit);
    return e3_exact_status(search->exact);
}

e3sym_status e3_exact_metric(e3_search *search) {
    static const e3_metric metric = {refine, verify, describe};
    e3_search *probes = E3_NEW(&search->task->scratch, e3_search, 1);
    if (!probes)
        return e3_out_of_memory(search->task->error);
    *probes = *search;
    search->metric = &metric;
    search->metric_data = probes;
    search->side_by_side = false;
    return E3SYM_OK;
}
