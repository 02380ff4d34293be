#include "fit/partial/turns.h"

#include "fit/partial/image.h"
#include "fit/partial/overlap.h"

enum {
    RADIUS_SAMPLES = 64,
    TRAVELS = 4
};

static const double widest_turn = 1.2; /* radians */
/* They differ, so that no pitch of teeth or blades passes for round. */
static const double travels[TRAVELS] = {0.16, 0.11, 0.19, 0.135};
static const float adrift_gap = 0.03F, facing_cosine = 0.3F;
/* A sample that finds nothing either way may also be on a narrow tip of the fragment. */
static const float lone_weight = 0.4F;

static double mean_radius(const e3_scene *scene, const e3_group *group) {
    int count = e3_min_int(scene->count, RADIUS_SAMPLES);
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += vec3_length(vec3_across(vec3_sub(vec3_widen(scene->points[i]), group->center),
                                       group->frame.row[2]));
    return sum / count;
}

/* The group's turn that moves the samples by nearest to `travel`. */
static e3_isometry short_turn(const e3_scene *scene, const e3_group *group, double travel) {
    double angle = e3_min(fabs(travel) / (mean_radius(scene, group) + 1e-9), widest_turn);
    if (group->order) {
        double pitch = 2 * E3_PI / group->order;
        angle = pitch * e3_max(round(angle / pitch), 1);
    }
    return e3_isometry_about(mat3_rotation(group->frame.row[2], copysign(angle, travel)),
                             group->center);
}

static float climb(const e3_scene *scene, e3_group *group, double travel, e3_look look) {
    const e3_isometry turns[] = {short_turn(scene, group, travel),
                                 short_turn(scene, group, -0.55 * travel)};
    return e3_overlap_climb(scene, group, turns, 2, look);
}

float e3_climb_turns_roughly(const e3_scene *scene, e3_group *group) {
    static const float widths[] = {0.04F, 0.03F, 0.03F, 0.02F, 0.02F, 0.015F};
    float overlap = 0;
    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++)
        overlap =
            climb(scene, group, i % 2 ? 0.2 : -0.23, (e3_look){.probes = 192, .width = widths[i]});
    return overlap;
}

void e3_climb_turns(const e3_scene *scene, e3_group *group) {
    float width = (float)e3_max(0.006, 3 * scene->surface->noise);
    for (int i = 0; i < TRAVELS; i++)
        climb(scene, group, (i % 2 ? -2 : 2) * travels[i],
              (e3_look){i < 2 ? 256 : 1024, i < 2 ? 2 * width : width, true});
}

e3_repeats e3_count_repeats(const e3_scene *scene, const e3_group *group, int samples) {
    e3_isometry forth[TRAVELS], back[TRAVELS];
    for (int i = 0; i < TRAVELS; i++) {
        forth[i] = short_turn(scene, group, travels[i]);
        back[i] = short_turn(scene, group, -travels[i]);
    }
    int count = e3_min_int(scene->count, samples);
    e3_repeats sums = {0};
    float share = 1 / (float)count;
    for (int i = 0; i < count; i++) {
        e3_image a = e3_image_of(scene, &forth[i % TRAVELS], i),
                 b = e3_image_of(scene, &back[i % TRAVELS], i);
        vec3 way = vec3_unit(vec3_sub(vec3_widen(a.at), vec3_widen(b.at)));
        bool faces_way = fabs(vec3_dot(way, vec3_widen(scene->patches[i].normal))) > facing_cosine;
        float match = e3_maxf(a.match, b.match);
        sums.match += share * match;
        float gap = e3_minf(a.gap, b.gap), alone = gap >= E3_FARTHEST_IMAGE ? lone_weight : 0;
        sums.adrift += share * (faces_way && gap > adrift_gap ? 1 : alone);
        sums.turned +=
            share * match * (float)e3_clamp(a.match > b.match ? a.following : b.following, -2, 3);
    }
    sums.turned = (float)e3_clamp(sums.turned, 0, sums.match);
    return sums;
}
