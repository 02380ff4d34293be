/* Two probes at one height, whose normals lean alike, give a turn: its angle is that between their
 * normals, and its centre follows. Turns of every angle vote for the same centre. */
#include "base/radix_sort.h"
#include "propose/partial/axes.h"

enum {
    VOTERS = 384,
    MOST_PARTNERS = 24,
    HEIGHT_BITS = 8, /* from -1 to 1 */
    SIDE = 80
};

static const float bin_width = 0.025F, same_lean = 0.15F;
/* A normal along the axis shows no angle, and a small angle fixes no centre. */
static const float steepest_lean = 0.9F, least_angle_cosine = 0.85F;

typedef struct {
    float x, y, along_x, along_y, lean, weight;
} voter;

static void vote(const voter *a, const voter *b, float sign, float bins[SIDE][SIDE]) {
    float cosine = sign * (a->along_x * b->along_x + a->along_y * b->along_y);
    float sine = sign * (a->along_x * b->along_y - a->along_y * b->along_x);
    if (fabsf(a->lean - sign * b->lean) > same_lean || cosine > least_angle_cosine)
        return;
    float cotangent = sine / (1 - cosine); /* of half the angle */
    float x = (a->x + b->x - cotangent * (b->y - a->y)) / (2 * bin_width) + SIDE / 2.0F;
    float y = (a->y + b->y + cotangent * (b->x - a->x)) / (2 * bin_width) + SIDE / 2.0F;
    if (x > 0 && x < SIDE && y > 0 && y < SIDE)
        bins[(int)y][(int)x] += a->weight * b->weight;
}

/* The heaviest square of four bins, and its centre of mass. */
static float find_peak(float bins[SIDE][SIDE], vec3 *peak) {
    float most = 0;
    *peak = (vec3){0, 0, 0};
    for (int y = 1; y < SIDE; y++)
        for (int x = 1; x < SIDE; x++) {
            float right = bins[y - 1][x] + bins[y][x], upper = bins[y][x - 1] + bins[y][x];
            float sum = right + bins[y - 1][x - 1] + bins[y][x - 1];
            if (sum <= most)
                continue;
            most = sum;
            *peak = vec3_scale(
                (vec3){x - 0.5 + right / sum - SIDE / 2.0, y - 0.5 + upper / sum - SIDE / 2.0, 0},
                bin_width);
        }
    return most;
}

/* Returns the weight of the votes for the best axis in one direction. */
static float vote_along(const e3_scene *scene, vec3 direction, e3_group *guess) {
    const e3_probes *probes = scene->probes;
    mat3 frame = mat3_frame(direction, (vec3){1, 0, 0});
    voter voters[VOTERS];
    e3_keyed heights[2 * VOTERS];
    int count = 0;
    for (int i = 0; i < probes->count && count < VOTERS; i++) {
        vec3f n =
            vec3_narrow(mat3_apply(frame, vec3_widen(scene->patches[probes->sample[i]].normal)));
        vec3f p = vec3_narrow(mat3_apply(frame, vec3_widen(scene->points[probes->sample[i]])));
        if (fabsf(n.z) > steepest_lean)
            continue;
        float scale = 1 / sqrtf(1 - n.z * n.z);
        voters[count] =
            (voter){p.x, p.y, n.x * scale, n.y * scale, n.z, 1 - 0.8F * probes->plain[i]};
        heights[count] = (e3_keyed){(uint32_t)(e3_ramp(p.z, -1, 1) * 0xff), count};
        count++;
    }
    const e3_keyed *order = e3_radix_sort(heights, heights + count, count, HEIGHT_BITS, 1);
    float bins[SIDE][SIDE] = {0};
    for (int i = 0; i < count; i++)
        for (int j = i + 1; j < count && j <= i + MOST_PARTNERS && order[j].key <= order[i].key + 1;
             j++)
            for (int sign = -1; sign <= 1; sign += 2)
                vote(&voters[order[i].index], &voters[order[j].index], (float)sign, bins);
    vec3 peak;
    float weight = find_peak(bins, &peak);
    *guess = e3_group_of_rotation(direction, mat3_apply_transposed(frame, peak), 0);
    return weight;
}

int e3_vote_for_axes(const e3_scene *scene, e3_group guesses[E3_VOTED_AXES]) {
    e3_group axes[E3_MAX_DIRECTIONS];
    float weights[E3_MAX_DIRECTIONS] = {0};
    for (int i = 0; i < e3_axis_direction_count(scene); i++)
        weights[i] = vote_along(scene, e3_axis_direction(scene, i), &axes[i]);
    int count = 0;
    for (; count < E3_VOTED_AXES; count++) {
        int best = 0;
        for (int i = 1; i < E3_MAX_DIRECTIONS; i++)
            best = weights[i] > weights[best] ? i : best;
        if (weights[best] == 0)
            break;
        guesses[count] = axes[best];
        weights[best] = 0;
    }
    return count;
}
