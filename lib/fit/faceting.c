#include "fit/faceting.h"

#include "base/random.h"

/* The cosine of 15.3 degrees: 24 facets turn by 15, and 23 by 15.65. */
static const double gentle = 0.9646;
/* That of 22.5 degrees, which 24 uneven facets may reach. A regular prism bends as much on one side
 * of a facet as on the other, to within this cosine. */
static const double steepest = 0.9239, regular = 5e-4;

/* Rounding tilts the slivers of a fine plane by up to about this. */
static const double flat_sine = 1e-3;

/* A wall that runs into a fillet is no chord of it, so a facet counts as at most this many times as
 * wide as its neighbour. */
static const double most_unevenness = 3;

/* What a flood has learnt of the edge from a triangle's first corner. The next two have the next
 * bits. */
enum {
    INNER = 1, /* it has been crossed from the other side */
    BENT = 8   /* by no more than the steepest */
};

/* And of the triangles about a vertex. */
enum {
    UNSEEN,
    FLAT,
    FOLDED
};

enum {
    FEW_MEMBERS = 4 /* a facet of no more has hardly any vertex inside it */
};

const e3_adjacency *e3_faceting_adjacency(e3_faceting *faceting) {
    const e3_mesh *mesh = faceting->mesh;
    if (!faceting->facet_of && !faceting->failed) {
        faceting->facet_of = E3_ZEROED(faceting->arena, int32_t, mesh->count);
        faceting->edges = E3_ZEROED(faceting->arena, uint8_t, mesh->count);
        faceting->fans = E3_ZEROED(faceting->arena, uint8_t, mesh->vertex_count);
        faceting->members = E3_NEW(faceting->arena, int32_t, mesh->count + 1);
        faceting->vertex_sags = E3_ZEROED(faceting->arena, float, mesh->vertex_count);
        faceting->failed =
            !faceting->facet_of || !faceting->edges || !faceting->fans || !faceting->members ||
            !faceting->vertex_sags ||
            !e3_adjacency_build(&faceting->adjacency, mesh->vertices, mesh->vertex_count,
                                mesh->corners, mesh->count, faceting->arena);
    }
    return faceting->failed ? NULL : &faceting->adjacency;
}

/* Amid a fine plane a whole fan joins at once, and its edges need no look. */
static bool join_flat_fan(e3_faceting *faceting, uint32_t vertex, vec3 normal, int number) {
    if (faceting->fans[vertex] != UNSEEN)
        return faceting->fans[vertex] == FLAT;
    const e3_adjacency *a = &faceting->adjacency;
    const int32_t *fan = a->triangles + a->starts[vertex],
                  *end = a->triangles + a->starts[vertex + 1];
    faceting->fans[vertex] = FOLDED;
    for (const int32_t *t = fan; t < end; t++) {
        vec3 turn = vec3_cross(vec3_widen(faceting->mesh->normals[*t]), normal);
        if (vec3_dot(turn, turn) > e3_square(flat_sine))
            return false;
    }
    faceting->fans[vertex] = FLAT;
    int count = faceting->member_count;
    for (const int32_t *t = fan; t < end; t++) {
        int32_t known = faceting->facet_of[*t];
        faceting->members[count] = *t;
        faceting->facet_of[*t] = known ? known : number + 1;
        count += !known;
    }
    faceting->member_count = count;
    return true;
}

/* Floods out from the triangle for as long as the vertices stay in its plane. Gives -1 if memory
 * runs out. */
static int facet_of(e3_faceting *faceting, int seed) {
    if (faceting->facet_of[seed])
        return faceting->facet_of[seed] - 1;
    if (!E3_RESERVE(&faceting->facets, 1, faceting->arena)) {
        faceting->failed = true;
        return -1;
    }
    const e3_mesh *mesh = faceting->mesh;
    vec3 normal = vec3_widen(mesh->normals[seed]), origin = e3_mesh_corner(mesh, seed, 0);
    int first = faceting->member_count, number = (int)faceting->facets.count++;
    faceting->members[faceting->member_count++] = seed;
    faceting->facet_of[seed] = number + 1;
    for (int i = first; i < faceting->member_count; i++) {
        int triangle = faceting->members[i];
        for (int k = 0; k < 3 && i >= first + FEW_MEMBERS; k++)
            if (join_flat_fan(faceting, e3_vertex_at(&faceting->adjacency, triangle, k), normal,
                              number))
                faceting->edges[triangle] |= INNER << k | INNER << (k + 2) % 3;
        for (int corner = 0; corner < 3; corner++) {
            if (faceting->edges[triangle] & INNER << corner)
                continue;
            e3_across next = e3_across_edge(&faceting->adjacency, triangle, corner);
            if (next.cosine < steepest)
                continue;
            vec3 offset = vec3_sub(vec3_widen(mesh->vertices[next.apex]), origin);
            /* Beside the rounding of the vertex, that of the seed's normal. */
            if (!faceting->facet_of[next.triangle] &&
                (next.cosine > 1 - 1e-8 || fabs(vec3_dot(offset, normal)) <
                                               8 * mesh->rounding + 1e-4 * vec3_length(offset))) {
                faceting->facet_of[next.triangle] = number + 1;
                faceting->members[faceting->member_count++] = next.triangle;
            }
            if (faceting->facet_of[next.triangle] != number + 1)
                faceting->edges[triangle] |= BENT << corner;
            else
                for (int k = 0; k < 3; k++)
                    faceting->edges[next.triangle] |=
                        (e3_vertex_at(&faceting->adjacency, next.triangle, k + 2) == next.apex)
                        << k;
        }
    }
    faceting->facets.items[number] = (e3_facet){first, faceting->member_count - first, -1, number};
    return number;
}

/* How far the facet reaches from a line. A few dozen of its triangles tell that well enough. */
static double width_from(const e3_faceting *faceting, int number, vec3 start, vec3 along) {
    e3_facet facet = faceting->facets.items[number];
    double widest = 0;
    for (int i = 0; i < facet.count; i += 1 + facet.count / 32)
        for (int corner = 0; corner < 3; corner++) {
            vec3 point = e3_mesh_corner(faceting->mesh, faceting->members[facet.first + i], corner);
            vec3 offset = vec3_across(vec3_sub(point, start), along);
            widest = e3_max(widest, vec3_dot(offset, offset));
        }
    return sqrt(widest);
}

/* Some of a facet's bends: how many, and how sharp. */
typedef struct {
    int count;
    double sag, least_cosine, most_cosine;
} bends;

/* A single gentle bend is the ridge of a roof, and no curve. */
static float measure_facet(e3_faceting *faceting, int number) {
    e3_facet facet = faceting->facets.items[number];
    bends slight = {0, 0, 1, 0}, steep = slight;
    vec3 ruling = {0, 0, 0};
    bool ruled = true; /* as on a cylinder; a coarse sculpt bends steeply every way */
    for (int i = facet.first; i < facet.first + facet.count; i++)
        for (int corner = 0, triangle = faceting->members[i]; corner < 3; corner++) {
            if (!(faceting->edges[triangle] & BENT << corner))
                continue;
            e3_across next = e3_across_edge(&faceting->adjacency, triangle, corner);
            bends *kind = next.cosine < gentle ? &steep : &slight;
            int other = facet_of(faceting, next.triangle);
            if (other < 0 || other == number || faceting->facets.items[other].met_by == number)
                continue;
            faceting->facets.items[other].met_by = number;
            vec3 start = e3_mesh_corner(faceting->mesh, triangle, corner);
            vec3 along = vec3_unit(
                vec3_sub(e3_mesh_corner(faceting->mesh, triangle, (corner + 1) % 3), start));
            double width = e3_min(width_from(faceting, number, start, along),
                                  most_unevenness * width_from(faceting, other, start, along));
            ruled &= vec3_length(vec3_cross(ruling, along)) < 0.1;
            ruling = along;
            *kind = (bends){kind->count + 1,
                            e3_max(kind->sag, width * sqrt(2 - 2 * e3_min(next.cosine, 1)) / 8),
                            e3_min(kind->least_cosine, next.cosine),
                            e3_max(kind->most_cosine, next.cosine)};
        }
    if (!ruled || (steep.count > 1 && steep.most_cosine - steep.least_cosine < regular))
        steep = (bends){0};
    bool curved = slight.count + steep.count > 1;
    return curved ? (float)e3_min(e3_max(slight.sag, steep.sag), E3_MOST_SAG) : 0;
}

double e3_sag_within(e3_faceting *faceting, int triangle) {
    int number = e3_faceting_adjacency(faceting) ? facet_of(faceting, triangle) : -1;
    if (number < 0)
        return 0;
    if (faceting->facets.items[number].sag < 0) {
        float sag = measure_facet(faceting, number); /* which may move the facets */
        faceting->facets.items[number].sag = sag;
    }
    return faceting->facets.items[number].sag;
}

/* The rim of a sheet is a polygon too, which may stand for a curve. */
static double measure_vertex(e3_faceting *faceting, uint32_t vertex) {
    const e3_adjacency *a = &faceting->adjacency;
    vec3 rim[2];
    int rims = 0;
    double sag = 0;
    uint64_t unpaired = 0; /* where the triangles go all round, each other vertex is in two */
    for (uint32_t i = a->starts[vertex]; i < a->starts[vertex + 1]; i++) {
        sag = e3_max(sag, e3_sag_within(faceting, a->triangles[i]));
        for (int corner = 0; corner < 3; corner++)
            unpaired ^= e3_hash(e3_vertex_at(a, a->triangles[i], corner) ^ vertex);
    }
    for (uint32_t i = a->starts[vertex]; unpaired && i < a->starts[vertex + 1]; i++) {
        int triangle = a->triangles[i];
        for (int corner = 0; corner < 3 && rims < 2; corner++) {
            uint32_t from = e3_vertex_at(a, triangle, corner),
                     to = e3_vertex_at(a, triangle, corner + 1);
            if ((from == vertex || to == vertex) && e3_is_rim(a, triangle, corner))
                rim[rims++] = vec3_sub(vec3_widen(a->vertices[from ^ to ^ vertex]),
                                       vec3_widen(a->vertices[vertex]));
        }
    }
    double cosine = rims == 2 ? -vec3_dot(vec3_unit(rim[0]), vec3_unit(rim[1])) : 0;
    if (cosine < gentle)
        return sag;
    double a_length = vec3_length(rim[0]), b_length = vec3_length(rim[1]);
    double width = e3_min(e3_max(a_length, b_length), most_unevenness * e3_min(a_length, b_length));
    return e3_max(sag, e3_min(width * sqrt(2 - 2 * e3_min(cosine, 1)) / 8, E3_MOST_SAG));
}

double e3_sag_around(e3_faceting *faceting, int triangle) {
    double sag = 0;
    for (int corner = 0; corner < 3 && e3_faceting_adjacency(faceting); corner++) {
        uint32_t vertex = e3_vertex_at(&faceting->adjacency, triangle, corner);
        if (faceting->vertex_sags[vertex] == 0)
            faceting->vertex_sags[vertex] = (float)measure_vertex(faceting, vertex) + 1e-30F;
        sag = e3_max(sag, faceting->vertex_sags[vertex]);
    }
    return sag;
}
