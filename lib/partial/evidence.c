#include "partial/evidence.h"

#include "base/select.h"
#include "cloud/marks.h"
#include "partial/bite.h"
#include "partial/overlap.h"

enum {
    MOST_SAMPLES = 1024
};

static const float farthest = 0.06F;
static const float loose_height = 0.007F, exact_height = 0.0015F;
static const float least_clearance = 0.005F;
static const double landing_share = 0.97;

/* One sample after the move. All but the distances are from 0 to 1. */
typedef struct {
    vec3f at;
    float worth;   /* how much of the shape it stands for */
    float nearest; /* to a sample */
    float gap;     /* to the surface */
    float match;   /* in place and normal */
    float stray;   /* plainly off the surface */
    bool facing;   /* the camera, as it did before */
    bool unknown;
} image;

static void compare_with_sample(const e3_scene *scene, const e3_isometry *move, int source,
                                int target, image *im, float *terms) {
    const e3_patch *own = &scene->patches[source], *there = &scene->patches[target];
    const e3_mark *marks = scene->surface->marks;
    vec3 normal = mat3_apply(move->linear, vec3_widen(own->normal));
    vec3 offset = vec3_sub(vec3_widen(im->at), vec3_widen(scene->points[target]));
    float height = (float)fabs(vec3_dot(offset, vec3_widen(there->normal)));
    float rough = fmaxf(e3_patch_roughness(own), e3_patch_roughness(there));
    float cosine = (float)fabs(vec3_dot(normal, vec3_widen(there->normal)));
    float aside = im->nearest / (there->reach + 0.004F);
    float near = e3_ramp(aside, 1.1F, 0.55F);
    im->gap = fmaxf(fmaxf(height - 1.5F * there->thickness, im->nearest - there->reach), 0);
    im->stray = e3_ramp(fmaxf(aside, height / (loose_height + 2 * there->thickness)), 0.75F, 1.25F);
    if (marks && !e3_marks_match(marks[source], marks[target])) {
        im->stray = 1;
        im->gap = fmaxf(im->gap, there->reach * 2);
        return;
    }
    im->match = near * e3_ramp(height / (loose_height + there->thickness), 1.5F, 0.5F) *
                e3_ramp(cosine + E3_ROUGH_ALLOWANCE * rough, E3_NORMALS_DIFFER, E3_NORMALS_AGREE);
    float exact = near * e3_ramp(height / (exact_height + there->thickness), 1.5F, 0.5F) *
                  e3_ramp(cosine + 0.4F * rough, 0.97F, 0.99F);
    float travel = (float)vec3_distance(vec3_widen(im->at), vec3_widen(scene->points[source]));
    float moved = e3_ramp(travel, E3_UNMOVED, E3_MOVED);
    float turn = (1 - (float)vec3_dot(normal, vec3_widen(own->normal))) / 2;
    float sliding = e3_ramp(turn, E3_SLIDING_TURN, 0), plain = scene->plain[source], wall = scene->wall[source];
    float crossing = E3_CROSSING_WORTH * (1 - turn) * (1 - e3_patch_roughness(own));
    terms[E3_SUPPORT] += im->worth * im->match * fmaxf(moved, crossing) * (1 - E3_SLIDING_LOSS * plain * sliding) * (1 - 0.5F * plain);
    terms[E3_DETAIL] += im->worth * exact * moved * (1 - sliding) * (1 - wall) * e3_ramp(rough, 0.5F, 0.2F);
    terms[X0] += im->worth * exact * moved * (1 - 0.8F * plain);
    terms[X1] += im->worth * exact * moved * (1 - sliding);
    terms[X2] += im->worth * im->match * moved * (rough > 0.3F);
    terms[X3] += im->worth * im->match * (1 - moved) * turn;
    terms[X4] += im->worth * (1 - im->match) * (aside < 0.7F && height > 0.004F + 2 * there->thickness);
    terms[X5] += im->worth * (im->match - exact) * moved;
    float open = e3_ramp((float)-vec3_dot(e3_patch_inward(there), vec3_unit(offset)), 0.08F, 0.2F);
    terms[X6] += im->worth * im->stray * open;
    terms[X7] += im->worth * im->stray * (1 - open);
    terms[X8] += im->worth * im->match * moved * (1 - plain) * e3_ramp((float)vec3_dot(mat3_apply(move->linear, e3_patch_inward(own)), e3_patch_inward(there)), 0.02F, 0.06F);
    terms[X9] += im->worth * e3_ramp(rough, 0.3F, 0.1F) * (turn < 0.002F || turn > 0.997F);
}

static void land_images(const e3_scene *scene, const e3_isometry *move, int count, image *images,
                        float *terms) {
    float total = 0;
    for (int i = 0; i < count; i++)
        total += scene->worth[i];
    for (int i = 0; i < count; i++) {
        vec3f at = vec3_narrow(e3_move(move, vec3_widen(scene->points[i])));
        e3_neighbour found;
        e3_kdtree_nearest(&scene->tree, &at, 1, farthest, &found);
        images[i] = (image){.at = at,
                            .worth = scene->worth[i] / total,
                            .nearest = found.index < 0 ? farthest : sqrtf(found.squared_distance),
                            .gap = farthest,
                            .stray = 1};
        if (found.index >= 0)
            compare_with_sample(scene, move, i, found.index, &images[i], terms);
        if (scene->camera) {
            vec3 normal = vec3_widen(scene->patches[i].normal), ahead = scene->camera->viewpoint.ahead;
            images[i].facing =
                vec3_dot(mat3_apply(move->linear, normal), ahead) * vec3_dot(normal, ahead) > 0;
        }
    }
}

static float miss_of(const image *im) {
    return im->worth * (1 - im->match) * e3_ramp(im->nearest, 0.01F, 0.04F);
}

static void judge_by_camera(const e3_camera *camera, image *images, int count, float *terms) {
    float clearances[MOST_SAMPLES][2], exposed[2] = {0, camera->viewpoint.sureness};
    for (int i = 0; i < count; i++) {
        e3_camera_clearance(camera, images[i].at, clearances[i]);
        for (int side = 0; side < 2; side++)
            exposed[side] += clearances[i][side] > least_clearance ? miss_of(&images[i]) : 0;
    }
    int side = exposed[1] < exposed[0];
    for (int i = 0; i < count; i++) {
        image *im = &images[i];
        im->unknown = clearances[i][side] <= least_clearance && im->match < 0.5F;
        if (clearances[i][side] > least_clearance)
            terms[clearances[i][side] > 1 ? E3_OUTSIDE : E3_EXPOSED] += miss_of(im);
        else if (im->facing)
            terms[E3_UNSEEN] += im->worth * (1 - im->match);
        terms[X10] += im->unknown * im->worth;
        terms[X11] += (clearances[i][side] > least_clearance) * im->worth * (1 - im->match) * (im->nearest < 0.025F);
    }
}

static void judge_by_bite(const e3_scene *scene, image *images, int count, float *terms) {
    vec3f points[MOST_SAMPLES] = {0};
    float shares[MOST_SAMPLES] = {0};
    for (int i = 0; i < count; i++) {
        points[i] = images[i].at;
        shares[i] = images[i].stray;
    }
    e3_bite bite = e3_fit_bite(scene, points, shares, count);
    for (int i = 0; i < count; i++) {
        image *im = &images[i];
        im->unknown = im->match < 0.5F && e3_bite_depth(&bite, im->at) > 0;
        terms[im->unknown ? E3_UNSEEN : E3_EXPOSED] += im->worth * im->stray;
        terms[E3_OUTSIDE] += !im->unknown && im->nearest >= farthest ? im->worth : 0;
        terms[X10] += im->worth * (e3_bite_depth(&bite, scene->points[i]) > 0);
    }
}

/* Along a mirror's normal, or for another move along a direction that it turns most. */
static float growth_of(const e3_scene *scene, const e3_isometry *move, const image *images,
                       int count) {
    mat3 identity = mat3_identity();
    vec3 way = {0, 0, 0};
    for (int row = 0; row < 3; row++) {
        vec3 change = vec3_sub(move->linear.row[row], identity.row[row]);
        way = vec3_length(change) > vec3_length(way) ? change : way;
    }
    way = vec3_unit(way);
    double before = -INFINITY, after = -INFINITY;
    for (int i = 0; i < count; i++) {
        before = e3_max(before, vec3_dot(way, vec3_widen(scene->points[i])));
        after = e3_max(after, vec3_dot(way, vec3_widen(images[i].at)));
    }
    return (float)fabs(after - before);
}

static void measure_gaps(const image *images, int count, double tolerance, e3_evidence *evidence) {
    float gaps[MOST_SAMPLES];
    int known = 0;
    for (const image *im = images; im < images + count; im++) {
        evidence->matched += im->gap <= tolerance ? im->worth : 0;
        if (im->unknown)
            continue;
        gaps[known++] = im->gap;
        evidence->rms += im->gap * im->gap;
        evidence->largest = e3_max(evidence->largest, im->gap);
    }
    evidence->matched = e3_min(evidence->matched, 1);
    evidence->rms = sqrt(evidence->rms / e3_max_int(known, 1));
    evidence->need = known ? e3_quantile(gaps, known, landing_share) : 0;
}

e3_evidence e3_weigh(const e3_scene *scene, const e3_isometry *move, double tolerance) {
    e3_evidence evidence = {.seen = scene->camera};
    image images[MOST_SAMPLES];
    int count = e3_min_int(scene->count, TUNE("EM", MOST_SAMPLES));
    land_images(scene, move, count, images, evidence.terms);
    if (scene->camera)
        judge_by_camera(scene->camera, images, count, evidence.terms);
    else
        judge_by_bite(scene, images, count, evidence.terms);
    evidence.terms[E3_GROWTH] = growth_of(scene, move, images, count);
    measure_gaps(images, count, tolerance, &evidence);
    return evidence;
}
