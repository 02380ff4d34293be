/* Two points with their normals have four invariants: their distance, and the angles between the
 * normals and the chord (Drost et al., "Model globally, match locally", 2010). Two pairs that agree
 * in those give a motion. A scan's normals have either sign, so each is turned to lean along its
 * chord. */
#include "propose/oriented_pairs.h"

#include "base/random.h"

enum {
    TARGETS = 512,
    BASES = 24,
    MOST_DRAWS = 4096
};

/* The targets lie about this far apart, and the cosines of two like pairs differ by that over a
 * chord. */
static const double length_slack = 0.02, cosine_slack = 0.08;
/* A base is long, on flat places, and its normals fix a frame and show which way they lean. */
static const double shortest = 0.25, roughest = 0.25, least_lean = 0.15, most_alike = 0.8;

typedef struct {
    vec3 middle, normals[2];
    double length, leans[2], between;
} oriented_pair;

static oriented_pair pair_of(const e3_surfel *a, const e3_surfel *b) {
    vec3 from = vec3_widen(a->point), chord = vec3_sub(vec3_widen(b->point), from);
    oriented_pair p = {.middle = vec3_step(from, 0.5, chord), .length = vec3_length(chord)};
    for (int k = 0; k < 2; k++) {
        vec3 normal = vec3_widen((k ? b : a)->normal);
        double lean = vec3_dot(normal, chord) / (p.length + 1e-9);
        p.normals[k] = vec3_scale(normal, copysign(1, lean));
        p.leans[k] = fabs(lean);
    }
    p.between = vec3_dot(p.normals[0], p.normals[1]);
    return p;
}

static mat3 frame_of(const oriented_pair *p) {
    return mat3_frame(vec3_add(p->normals[0], p->normals[1]),
                      vec3_sub(p->normals[0], p->normals[1]));
}

static void match_base(const e3_surfel *ends[2], const e3_surfel *targets, int count,
                       e3_take_motion_fn *take, void *context) {
    oriented_pair base = pair_of(ends[0], ends[1]);
    mat3 own = frame_of(&base);
    double side = vec3_dot(own.row[1], vec3_sub(vec3_widen(ends[1]->point), base.middle));
    for (const e3_surfel *a = targets; a < targets + count; a++)
        for (const e3_surfel *b = targets; b < targets + count; b++) {
            if (fabs(vec3_distance(vec3_widen(a->point), vec3_widen(b->point)) - base.length) >
                length_slack)
                continue;
            oriented_pair other = pair_of(a, b);
            if (fabs(other.leans[0] - base.leans[0]) > cosine_slack ||
                fabs(other.leans[1] - base.leans[1]) > cosine_slack ||
                fabs(other.between - base.between) > cosine_slack)
                continue;
            /* The side of the normals' plane that the chord leaves by decides the hand. */
            mat3 theirs = frame_of(&other);
            vec3 half = vec3_sub(vec3_widen(b->point), other.middle);
            theirs.row[1] =
                vec3_scale(theirs.row[1], copysign(1, side * vec3_dot(theirs.row[1], half)));
            mat3 linear = mat3_multiply(mat3_transposed(theirs), own);
            take(context,
                 &(e3_isometry){linear, vec3_sub(other.middle, mat3_apply(linear, base.middle))});
        }
}

void e3_match_oriented_pairs(const e3_surfel *from, int count, const e3_surface *onto,
                             e3_take_motion_fn *take, void *context) {
    e3_surfel targets[TARGETS];
    int target_count = e3_min_int(onto->probe_count, TARGETS);
    for (int i = 0; i < target_count; i++)
        targets[i] = onto->surfels[onto->probes[i]];
    e3_random random = {1};
    for (int draw = 0, bases = 0; draw < MOST_DRAWS && bases < BASES; draw++) {
        const e3_surfel *ends[2];
        for (int k = 0; k < 2; k++)
            ends[k] = &from[e3_random_below(&random, (uint32_t)count)];
        oriented_pair base = pair_of(ends[0], ends[1]);
        if (base.length < shortest || e3_max(ends[0]->roughness, ends[1]->roughness) > roughest ||
            e3_min(base.leans[0], base.leans[1]) < least_lean || fabs(base.between) > most_alike)
            continue;
        match_base(ends, targets, target_count, take, context);
        bases++;
    }
}
