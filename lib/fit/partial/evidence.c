#include "fit/partial/evidence.h"

#include "base/select.h"
#include "fit/partial/bite.h"
#include "fit/partial/image.h"
#include "fit/partial/overlap.h"

enum {
    LEAST_SAMPLES = 128
};

static const float least_clearance = 0.005F, least_occlusion = 0.03F;
/* A symmetry holds when this share of what can be checked lands within the tolerance. */
static const double landing_share = 0.95;

typedef struct {
    const e3_scene *scene;
    const e3_isometry *move;
    int count;
    float unit; /* of a sample's worth */
    e3_image images[E3_WEIGHED_SAMPLES];
    bool unknown[E3_WEIGHED_SAMPLES];
} hearing;

static float worth_of(const hearing *h, int i) {
    return h->scene->worth[i] * h->unit;
}

static void add_support(const hearing *h, float *terms) {
    for (int i = 0; i < h->count; i++) {
        const e3_image *image = &h->images[i];
        float travel = (float)vec3_distance(vec3_widen(image->at), vec3_widen(h->scene->points[i]));
        float moved = e3_ramp(travel, E3_UNMOVED, E3_MOVED), plain = h->scene->plain[i];
        float rough = e3_patch_roughness(&h->scene->patches[i]);
        terms[E3_SUPPORT] += worth_of(h, i) * image->match * (1 - plain / 2) *
                             e3_match_worth(moved, image->turn, rough) *
                             e3_sliding_discount(plain, image->turn);
        terms[E3_EDGES] += worth_of(h, i) * image->edge * moved * (1 - plain);
        terms[E3_SEAM] += worth_of(h, i) * image->seam;
    }
}

/* An image just off the surface may owe that to the sampling. */
static float miss_of(const hearing *h, int i) {
    return worth_of(h, i) * (1 - h->images[i].match) * e3_ramp(h->images[i].nearest, 0.01F, 0.04F);
}

static bool still_faces_camera(const hearing *h, int i) {
    vec3 normal = vec3_widen(h->scene->patches[i].normal),
         ahead = h->scene->camera->viewpoint.ahead;
    return vec3_dot(mat3_apply(h->move->linear, normal), ahead) * vec3_dot(normal, ahead) > 0;
}

static void judge_by_camera(hearing *h, float *terms) {
    const e3_camera *camera = h->scene->camera;
    float clearances[E3_WEIGHED_SAMPLES][2], exposed[2] = {0, camera->viewpoint.sureness};
    for (int i = 0; i < h->count; i++) {
        e3_camera_clearance(camera, h->images[i].at, clearances[i]);
        for (int side = 0; side < 2; side++)
            exposed[side] += clearances[i][side] > least_clearance ? miss_of(h, i) : 0;
    }
    int side = exposed[1] < exposed[0];
    bool outside[E3_WEIGHED_SAMPLES] = {false};
    int outside_count = 0;
    for (int i = 0; i < h->count; i++)
        outside_count += outside[i] = clearances[i][side] > 1;
    /* Something may have stood in the way, or the picture may end there. */
    e3_bite bite = {0};
    if ((float)outside_count > least_occlusion * (float)h->count)
        bite = e3_fit_bite(h->scene, h->images, h->count, outside);
    for (int i = 0; i < h->count; i++) {
        float clearance = clearances[i][side];
        bool occluded = outside[i] && e3_bite_depth(&bite, h->images[i].at) > 0;
        h->unknown[i] = (occluded || clearance <= least_clearance) && h->images[i].match < 0.5F;
        if (clearance > least_clearance)
            terms[occluded ? E3_HOLES : outside[i] ? E3_OUTSIDE : E3_EXPOSED] += miss_of(h, i);
        else if (still_faces_camera(h, i))
            terms[E3_UNSEEN] += worth_of(h, i) * (1 - h->images[i].match);
    }
}

static void judge_by_bite(hearing *h, float *terms) {
    e3_bite bite = e3_fit_bite(h->scene, h->images, h->count, NULL);
    bool bitten[E3_WEIGHED_SAMPLES];
    for (int i = 0; i < h->count; i++)
        bitten[i] = h->unknown[i] =
            h->images[i].match < 0.5F && e3_bite_depth(&bite, h->images[i].at) > 0;
    e3_find_holes(h->scene, h->images, h->count, h->unknown);
    for (int i = 0; i < h->count; i++) {
        const e3_image *image = &h->images[i];
        terms[bitten[i]       ? E3_UNSEEN
              : h->unknown[i] ? E3_HOLES
                              : E3_EXPOSED] += worth_of(h, i) * image->stray;
        if (!h->unknown[i] && image->nearest >= E3_FARTHEST_IMAGE)
            terms[E3_OUTSIDE] += worth_of(h, i);
    }
}

/* Along a mirror's normal, or for another move along a direction that it turns most. */
static float growth_of(const hearing *h) {
    vec3 way = {0, 0, 0};
    for (int row = 0; row < 3; row++) {
        vec3 change = vec3_sub(h->move->linear.row[row], mat3_identity().row[row]);
        way = vec3_length(change) > vec3_length(way) ? change : way;
    }
    way = vec3_unit(way);
    double before = -INFINITY, after = -INFINITY;
    for (int i = 0; i < h->count; i++) {
        before = e3_max(before, vec3_dot(way, vec3_widen(h->scene->points[i])));
        after = e3_max(after, vec3_dot(way, vec3_widen(h->images[i].at)));
    }
    return (float)fabs(after - before);
}

static void measure_gaps(const hearing *h, double tolerance, e3_evidence *evidence) {
    float gaps[E3_WEIGHED_SAMPLES];
    int known = 0;
    for (int i = 0; i < h->count; i++) {
        float gap = h->images[i].gap;
        evidence->matched += gap <= tolerance ? worth_of(h, i) : 0;
        if (h->unknown[i])
            continue;
        gaps[known++] = gap;
        evidence->rms += gap * gap;
        evidence->largest = e3_max(evidence->largest, gap);
    }
    evidence->matched = e3_min(evidence->matched, 1);
    evidence->rms = sqrt(evidence->rms / e3_max_int(known, 1));
    evidence->need = known ? e3_quantile(gaps, known, landing_share) : 0;
}

e3_evidence e3_weigh(const e3_scene *scene, const e3_isometry *move, double tolerance,
                     int samples) {
    hearing h;
    h.scene = scene;
    h.move = move;
    h.count = e3_min_int(scene->count, (int)e3_clamp(samples, LEAST_SAMPLES, E3_WEIGHED_SAMPLES));
    float total = 0;
    for (int i = 0; i < h.count; i++) {
        h.images[i] = e3_image_of(scene, move, i);
        total += scene->worth[i];
    }
    h.unit = 1 / total;
    e3_evidence evidence = {.seen = scene->camera};
    add_support(&h, evidence.terms);
    if (scene->camera)
        judge_by_camera(&h, evidence.terms);
    else
        judge_by_bite(&h, evidence.terms);
    evidence.terms[E3_GROWTH] = growth_of(&h);
    measure_gaps(&h, tolerance, &evidence);
    return evidence;
}

e3_evidence e3_weigh_fairly(const e3_scene *scene, const e3_isometry *move, double tolerance,
                            int samples) {
    e3_evidence evidence = e3_weigh(scene, move, tolerance, samples);
    if (!scene->camera || scene->camera->viewpoint.certain)
        return evidence;
    e3_scene blind = e3_without_camera(scene);
    e3_evidence other = e3_weigh(&blind, move, tolerance, samples);
    return e3_log_odds(&other) > e3_log_odds(&evidence) ? other : evidence;
}
