#include "fit/partial/image.h"

#include "fit/partial/overlap.h"
#include "shape/marks.h"

/* It is widened by the thickness of the patch that the image lands on. */
static const float match_height = 0.007F;
/* However dense the samples, a symmetry is not known better than this. */
static const float least_reach = 0.004F;
static const float least_turn = 0.01F; /* 1 less the cosine of 8 degrees */

static void compare(const e3_scene *scene, const e3_isometry *move, int sample, int target,
                    vec3 normal, e3_image *image) {
    const e3_patch *own = &scene->patches[sample], *there = &scene->patches[target];
    const e3_mark *marks = scene->surface->marks;
    if (marks && !e3_marks_match(marks[sample], marks[target]))
        return;
    vec3 offset = vec3_sub(vec3_widen(image->at), vec3_widen(scene->points[target]));
    float height = (float)fabs(vec3_dot(offset, vec3_widen(there->normal)));
    float aside = image->nearest / (there->reach + least_reach);
    float near = e3_ramp(aside, 1.1F, 0.55F);
    float rough = e3_maxf(e3_patch_roughness(own), e3_patch_roughness(there));
    float cosine = (float)fabs(vec3_dot(normal, vec3_widen(there->normal)));
    image->gap =
        e3_maxf(e3_maxf(height - 1.5F * there->thickness, image->nearest - there->reach), 0);
    image->match =
        near * e3_ramp(height / (match_height + there->thickness), 1.5F, 0.5F) *
        e3_ramp(cosine + E3_ROUGH_ALLOWANCE * rough, E3_NORMALS_DIFFER, E3_NORMALS_AGREE);
    image->stray =
        e3_ramp(e3_maxf(aside, height / (match_height + 2 * there->thickness)), 0.75F, 1.25F);

    float unturned = (float)fabs(vec3_dot(vec3_widen(own->normal), vec3_widen(there->normal)));
    float most = 1 - fabsf(1 - 2 * image->turn);
    image->following = (cosine - unturned) / e3_maxf(most, least_turn);

    vec3 inward = e3_patch_inward(there);
    float alike = (float)vec3_dot(mat3_apply(move->linear, e3_patch_inward(own)), inward);
    image->edge = image->match * e3_ramp(alike, 0.02F, 0.06F);
    image->seam = image->stray * e3_ramp((float)-vec3_dot(inward, vec3_unit(offset)), 0.08F, 0.2F);
}

e3_image e3_image_of(const e3_scene *scene, const e3_isometry *move, int sample) {
    vec3 before = vec3_widen(scene->patches[sample].normal),
         after = mat3_apply(move->linear, before);
    e3_image image = {.at = vec3_narrow(e3_move(move, vec3_widen(scene->points[sample]))),
                      .nearest = E3_FARTHEST_IMAGE,
                      .gap = E3_FARTHEST_IMAGE,
                      .turn = (1 - (float)vec3_dot(before, after)) / 2,
                      .stray = 1};
    e3_neighbour found;
    e3_kdtree_nearest(&scene->tree, &image.at, 1, E3_FARTHEST_IMAGE, &found);
    if (found.index >= 0) {
        image.nearest = sqrtf(found.squared_distance);
        compare(scene, move, sample, found.index, after, &image);
    }
    return image;
}
