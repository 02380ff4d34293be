/* Local symmetry in a picture.
 *
 * By chance, the product of a cell with its image is as often negative as positive. So the sum of
 * the products over a region, divided by the root of the cells' energy there, is a number of
 * deviations. The support of a symmetry is the region that makes this largest: it grows for as long
 * as what it gains correlates at least half as well as what it has. */
#include "fit/support.h"

enum {
    BLOCKS = 48, /* along the picture's diagonal; a region is made of whole ones */
    ANGLES = 128,
    MOST_ORDER = 32,
    LOCAL_PROBES = 256
};

static const vec3 out_of_plane = {0, 0, 1};

e3sym_status e3_hog_pyramid_create(const e3_raster *raster, e3_hog_pyramid *picture,
                                   e3_task *task) {
    const e3_grid *grid = &raster->levels[0].jets;
    vec3 first = e3_grid_place(grid, 0), last = e3_grid_place(grid, e3_grid_count(grid) - 1);
    *picture = (e3_hog_pyramid){.raster = raster,
                                .middle = vec3_scale(vec3_add(first, last), 0.5),
                                .reach = vec3_distance(first, last) / 2,
                                .along = E3_KERNEL(task->simd, e3_cells_along),
                                .detrend = E3_KERNEL(task->simd, e3_cells_detrend),
                                .dots = E3_KERNEL(task->simd, e3_cell_dots)};
    return e3_cells_create(raster, picture->cells, task);
}

typedef struct {
    float match, energy;
} tally;

/* A few cells can agree perfectly by chance, so every region starts with some energy. */
static double evidence_of(tally sum) {
    float e = sum.energy + (float)30;
    return (sum.match - (float)0 * e) / sqrtf(e);
}

/* ---- Mirrors ---- */

/* Adds one level to the blocks, by their place along the line and their distance from it. Cells
 * beside the line overlap their own images, and are left out. */
static void tally_mirror(const e3_hog_pyramid *picture, int level, vec3 normal, vec3 foot,
                         tally blocks[][BLOCKS / 2]) {
    const e3_cells *cells = &picture->cells[level];
    vec3 along = vec3_cross(out_of_plane, normal);
    e3_steering steering = e3_steer(normal, false);
    e3_hog signs = e3_steer((vec3){-1, 0, 0}, true).same, sampled[E3_LONGEST_ROW],
           row[E3_LONGEST_ROW];
    double block = 2 * picture->reach / BLOCKS, step = cells->step * (level ? 1 : 2);
    int half = (int)e3_min((picture->reach - vec3_distance(foot, picture->middle)) / step,
                           E3_LONGEST_ROW / 2.0);
    float weight = level == 0 ? 0 : level == 1 ? 1 : 2;
    float w0 = 1, we = 1;
    e3_hog sg = signs;
    for (int k = 0; k < 16; k++)
        signs.of[k] = sg.of[k] > 0 ? we : -1;
    float fall = 4 * step / picture->reach, keep = 0, flat = 0.1, sq = 0;
    for (double height = step / 2; height < 2 * picture->reach && weight > 0; height += step) {
        vec3 start =
            vec3_step(vec3_step(foot, height - picture->reach, along), (0.5 - half) * step, normal);
        int skipped;
        e3_cell_row places = e3_row_inside(
            &cells->grid, e3_row_from(cells, start, vec3_scale(normal, step), 2 * half), &skipped);
        int middle = half - skipped, count = e3_min_int(middle, places.count - middle);
        if (count < 2)
            continue;
        picture->along(&cells->grid, places, &steering, sampled);
        picture->detrend(sampled, places.count, (int)(4 * cells->step / step + 0.5), row);
        tally *line = blocks[(int)(height / block)];
        for (int i = level ? 0 : 1; i < count; i++) {
            tally *sum = &line[(int)((i + 0.5) * (step / block))];
            e3_float4 match = {0}, energy = {0}, e2 = {0};
            for (int k = 0; k < E3_CELL; k += 4) {
                e3_float4 a = e3_float4_at(row[middle + i].of + k),
                          b = e3_float4_at(row[middle - 1 - i].of + k);
                match += a * b * e3_float4_at(signs.of + k);
                energy += a * a + b * b;
                a = e3_float4_at(sampled[middle + i].of + k),
                b = e3_float4_at(sampled[middle - 1 - i].of + k);
                e2 += a * a + b * b;
            }
            float w = (i ? 1 : w0) / (1 + fall * i), m = e3_float4_sum(match);
            sum->match += weight * w * (m + sq * m * fabsf(m));
            sum->energy +=
                weight * w * w * (e3_float4_sum(energy * (1 - keep) + e2 * keep) / 2 + flat);
        }
    }
}

e3_support e3_support_of_mirror(const e3_hog_pyramid *picture, vec3 normal, vec3 point) {
    vec3 foot =
        vec3_step(picture->middle, vec3_dot(normal, vec3_sub(point, picture->middle)), normal);
    vec3 along = vec3_cross(out_of_plane, normal);
    tally blocks[BLOCKS][BLOCKS / 2] = {0}, rows[BLOCKS] = {0};
    for (int level = 0; level < E3_LEVELS; level++)
        tally_mirror(picture, level, normal, foot, blocks);
    e3_support best = {.group = e3_group_of_mirror(normal, foot), .ends = {foot, foot}};
    double block = 2 * picture->reach / BLOCKS;
    for (int width = 0; width < BLOCKS / 2; width++) {
        for (int row = 0; row < BLOCKS; row++) {
            rows[row].match += blocks[row][width].match;
            rows[row].energy += blocks[row][width].energy;
        }
        for (int first = 0; first < BLOCKS; first++) {
            tally sum = {0};
            for (int last = first; last < BLOCKS && rows[first].match > 0; last++) {
                sum = (tally){sum.match + rows[last].match, sum.energy + rows[last].energy};
                if (rows[last].match <= 0 || evidence_of(sum) <= best.evidence)
                    continue;
                best.evidence = evidence_of(sum);
                best.correlation = sum.match / sum.energy;
                best.radius = (width + 1) * block;
                best.ends[0] = vec3_step(foot, first * block - picture->reach, along);
                best.ends[1] = vec3_step(foot, (last + 1) * block - picture->reach, along);
            }
        }
    }
    return best;
}

/* ---- Centres ---- */

/* A ring's cells, each in the frame of its own radius, less their mean: what any turn keeps is no
 * evidence of an order. Gives their correlation with themselves at each shift, and their mean. */
static float correlate_ring(const e3_hog_pyramid *picture, e3_hog *ring, int count,
                            float *products) {
    e3_hog mean = {0};
    for (int i = 0; i < count; i++)
        for (int k = 0; k < E3_CELL; k++)
            mean.of[k] += ring[i].of[k] / (float)count;
    for (int i = 0; i < count; i++) {
        for (int k = 0; k < E3_CELL; k++)
            ring[i].of[k] -= mean.of[k];
        ring[count + i] = ring[i];
    }
    picture->dots(ring, ring, count, 1, count / 2 + 1, products);
    products[count / 2 + 1] = products[count / 2];
    return e3_cell_dot(&mean, &mean);
}

/* The mean of the products over the turns of an order. */
static float mean_product(const float *products, int count, int order) {
    float sum = 0;
    for (int k = 1; 2 * k <= order; k++) {
        float shift = (float)(k * count) / (float)order, part = shift - floorf(shift);
        sum += (2 * k < order ? 2 : 1) *
               ((1 - part) * products[(int)shift] + part * products[(int)shift + 1]);
    }
    return sum / (float)(order - 1);
}

e3_support e3_support_of_center(const e3_hog_pyramid *picture, vec3 center) {
    e3_steering steerings[ANGLES];
    vec3 ways[ANGLES];
    for (int i = 0; i < ANGLES; i++) {
        ways[i] = (vec3){cos(2 * E3_PI * i / ANGLES), sin(2 * E3_PI * i / ANGLES), 0};
        steerings[i] = e3_steer(ways[i], false);
    }
    tally sums[MOST_ORDER + 1] = {0};
    e3_support best = {.group = e3_group_of_rotation(out_of_plane, center, 2)};
    const e3_cells *cells = picture->cells;
    double step = 2 * cells->step;
    for (double radius = 1.5 * step;
         radius < picture->reach && radius < 2 * best.radius + 12 * step; radius += step) {
        int count = radius < 3 * step   ? ANGLES / 4
                    : radius < 6 * step ? ANGLES / 2
                                        : ANGLES,
            known = 0;
        e3_hog ring[2 * ANGLES];
        float products[ANGLES / 2 + 2];
        for (int i = 0; i < count; i++) {
            int angle = i * ANGLES / count;
            picture->along(&cells->grid,
                           e3_row_from(cells, vec3_step(center, radius, ways[angle]), ways[0], 1),
                           &steerings[angle], &ring[i]);
            known += ring[i].of[0] != 0;
        }
        if (2 * known < count)
            break;
        correlate_ring(picture, ring, count, products);
        float length = (float)(2 * E3_PI * radius / step), weight = length / (float)count;
        for (int order = 2; order <= MOST_ORDER; order++) {
            tally *sum = &sums[order];
            if (order < 0.7 * length)
                sum->match += weight * mean_product(products, count, order);
            sum->energy += weight * products[0];
            double evidence = evidence_of(*sum) * pow(order - 1, 0.25);
            if (evidence > best.evidence)
                best = (e3_support){.group = best.group,
                                    .radius = radius + step / 2,
                                    .evidence = evidence,
                                    .correlation = sum->match / sum->energy},
                best.group.order = order;
        }
    }
    return best;
}

/* ---- Refinement ---- */

static bool holds_at(const e3_support *support, vec3 place) {
    if (!e3_group_is_mirror(&support->group))
        return vec3_distance(place, support->group.center) < support->radius;
    vec3 along = vec3_sub(support->ends[1], support->ends[0]);
    vec3 offset = vec3_sub(place, support->ends[0]);
    double height = vec3_dot(offset, along);
    return height > 0 && height < vec3_dot(along, along) &&
           fabs(vec3_dot(offset, support->group.frame.row[2])) < support->radius;
}

e3_jet_probes e3_support_probes(const e3_support *support, const e3_level *level,
                                e3_jet_probe *room, int most) {
    e3_jet_probes probes = {level, room, 0};
    for (int i = 0; i < level->probe_count && probes.count < most; i++)
        if (holds_at(support, vec3_widen(level->probes[i].place)))
            room[probes.count++] = level->probes[i];
    return probes;
}

void e3_support_refine(const e3_hog_pyramid *picture, e3_support *support) {
    e3_jet_probe room[LOCAL_PROBES];
    e3_group group = support->group;
    bool mirror = e3_group_is_mirror(&group);
    for (int k = mirror ? E3_LEVELS - 1 : 1; k >= 0; k--) {
        e3_jet_probes probes =
            e3_support_probes(support, &picture->raster->levels[k], room, LOCAL_PROBES);
        e3_refine_on_level(&probes, 2, &group);
    }
    e3_support refined = mirror ? e3_support_of_mirror(picture, group.frame.row[2], group.center)
                                : e3_support_of_center(picture, group.center);
    /* The blocks fall differently about each line, which alone changes the evidence by 2%. */
    if (refined.evidence > 0.98 * support->evidence)
        *support = refined;
}
