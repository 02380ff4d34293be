/* Local symmetry in a picture.
 *
 * By chance, the product of a cell with its image is as often negative as positive. So the sum of
 * the products over a region, divided by the root of the cells' energy there, measures how far they
 * agree beyond chance. The support of a symmetry is the region that makes this largest: it grows
 * for as long as what it gains correlates at least half as well as what it has. */
#include "fit/support.h"

enum {
    BLOCKS = 48,    /* along the picture's diagonal; a region is made of whole ones */
    PRIOR_ROWS = 3, /* a few can agree by chance, so every line starts with some that say nothing */
    MOST_ORDER = 32,
    LOCAL_PROBES = 256
};

/* For the same reason every disc starts with some energy, and even an empty cell has a little. */
static const float prior_energy = 10, empty_energy = 0.1F;
static const vec3 out_of_plane = {0, 0, 1};

e3sym_status e3_hog_pyramid_create(const e3_raster *raster, e3_hog_pyramid *picture,
                                   e3_task *task) {
    const e3_grid *grid = &raster->levels[0].jets;
    vec3 first = e3_grid_place(grid, 0), last = e3_grid_place(grid, e3_grid_count(grid) - 1);
    *picture = (e3_hog_pyramid){.raster = raster,
                                .middle = vec3_scale(vec3_add(first, last), 0.5),
                                .reach = vec3_distance(first, last) / 2,
                                .along = E3_KERNEL(task->simd, e3_cells_along),

                                .dots = E3_KERNEL(task->simd, e3_cell_dots)};
    for (int i = 0; i < E3_BEARINGS; i++)
        picture->bearings[i] = e3_steer(
            (vec3){cos(2 * E3_PI * i / E3_BEARINGS), sin(2 * E3_PI * i / E3_BEARINGS), 0}, false);
    return e3_cells_create(raster, picture->cells, task);
}

typedef struct {
    float match, energy;
} tally;

/* ---- Mirrors ---- */

/* The two cells beside the line overlap, and in noise correlate by about this much. */
static const float overlap = 0.3F;
/* People see the symmetry that lies near a line first: a pair counts half at this share of the way
 * from the middle to a corner. */
static const float half_weight = 0.25F;
/* A product that a mirror leaves alone also comes from stripes across the line, so it counts less
 * than one whose sign the mirror changes. */
static const float even_weight = 0.75F;

/* Adds the pairs about `middle` to blocks by their distance, of `per_cell` blocks a cell. */
static void tally_row(const e3_hog *middle, int count, const e3_hog *signs, float weight,
                      float per_cell, tally *blocks) {
    for (int i = 0; i < count; i++) {
        e3_float4 products = {0}, squares = {0};
        for (int k = 0; k < E3_CELL; k += 4) {
            e3_float4 a = e3_float4_at(middle[i].of + k), b = e3_float4_at(middle[-1 - i].of + k);
            products += a * b * e3_float4_at(signs->of + k);
            squares += a * a + b * b;
        }
        float distance = ((float)i + 0.5F) * per_cell, energy = e3_float4_sum(squares) / 2;
        float nearness = (i ? 1 : 1 - overlap) / (1 + distance * (2 / half_weight / BLOCKS));
        tally *sum = &blocks[(int)distance];
        sum->match += weight * nearness * (e3_float4_sum(products) - (i ? 0 : overlap * energy));
        sum->energy += weight * nearness * nearness * (energy + empty_energy);
    }
}

/* Adds one level to the blocks, by their place along the line and their distance from it. */
static void tally_mirror(const e3_hog_pyramid *picture, int level, vec3 normal, vec3 foot,
                         tally blocks[][BLOCKS / 2]) {
    /* Every second cell of the finest level is enough. A coarser one has fewer, which count more.
     */
    static const float weights[E3_LEVELS] = {0.7F, 1, 2};
    const e3_cells *cells = &picture->cells[level];
    double block = 2 * picture->reach / BLOCKS, step = cells->step * (level ? 1 : 2);
    int half = (int)e3_clamp((picture->reach - vec3_distance(foot, picture->middle)) / step, 0,
                             E3_LONGEST_ROW / 2.0);
    vec3 along = vec3_cross(out_of_plane, normal);
    vec3 corner = vec3_step(vec3_step(foot, -picture->reach, along), (0.5 - half) * step, normal);
    e3_steering steering = e3_steer(normal, false);
    e3_hog signs = e3_steer((vec3){-1, 0, 0}, true).same, row[E3_LONGEST_ROW];
    for (int k = 0; k < E3_CELL; k++)
        signs.of[k] *= signs.of[k] > 0 ? even_weight : 1;
    for (int i = 0; i < (int)(2 * picture->reach / step); i++) {
        double height = (i + 0.5) * step;
        int skipped;
        e3_cell_row places = e3_row_inside(&cells->grid,
                                           e3_row_from(cells, vec3_step(corner, height, along),
                                                       vec3_scale(normal, step), 2 * half),
                                           &skipped);
        int count = e3_min_int(half - skipped, places.count + skipped - half);
        if (count < 2)
            continue;
        picture->along(&cells->grid, e3_row_part(places, half - skipped - count, 2 * count),
                       &steering, row);
        tally_row(row + count, count, &signs, weights[level], (float)(step / block),
                  blocks[(int)(height / block)]);
    }
}

/* Each row of blocks has one say, so that no single bold row makes a line. */
e3_support e3_support_of_mirror(const e3_hog_pyramid *picture, vec3 normal, vec3 point) {
    vec3 foot =
        vec3_step(picture->middle, vec3_dot(normal, vec3_sub(point, picture->middle)), normal);
    tally blocks[BLOCKS][BLOCKS / 2] = {0}, rows[BLOCKS] = {0};
    for (int level = 0; level < E3_LEVELS; level++)
        tally_mirror(picture, level, normal, foot, blocks);
    e3_support best = {.group = e3_group_of_mirror(normal, foot), .ends = {foot, foot}};
    double block = 2 * picture->reach / BLOCKS;
    float scales[BLOCKS], says[BLOCKS];
    for (int i = 0; i < BLOCKS; i++)
        scales[i] = 1 / sqrtf((float)(i + 1 + PRIOR_ROWS));
    for (int width = 0; width < BLOCKS / 2; width++) {
        for (int row = 0; row < BLOCKS; row++) {
            rows[row].match += blocks[row][width].match;
            rows[row].energy += blocks[row][width].energy;
            says[row] = rows[row].match / sqrtf(rows[row].energy + 0.5F);
        }
        for (int first = 0; first < BLOCKS; first++) {
            tally sum = {0};
            float said = 0;
            for (int last = first; last < BLOCKS && says[first] > 0; last++) {
                sum = (tally){sum.match + rows[last].match, sum.energy + rows[last].energy};
                said += says[last];
                if (said * scales[last - first] <= best.evidence)
                    continue;
                /* A bold thing leaves a faint halo, where its mean was taken off. It is no part of
                 * it. */
                int from = first, to = last;
                float faint = 0.7F * said / (float)(last - first + 1);
                while (says[from] < faint)
                    from++;
                while (says[to] < faint)
                    to--;
                vec3 along = vec3_cross(out_of_plane, normal);
                best.evidence = said * scales[last - first];
                best.correlation = sum.match / sum.energy;
                best.radius = (width + 1) * block;
                best.ends[0] = vec3_step(foot, from * block - picture->reach, along);
                best.ends[1] = vec3_step(foot, (to + 1) * block - picture->reach, along);
            }
        }
    }
    return best;
}

/* ---- Centres ---- */

/* A ring's cells, each in the frame of its own radius, less their mean: what any turn keeps is no
 * evidence of an order. Gives their correlation with themselves at each shift. */
static void correlate_ring(const e3_hog_pyramid *picture, e3_hog *ring, int count,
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

/* Gives how many of its cells lie in the picture. */
static int sample_ring(const e3_hog_pyramid *picture, vec3 center, double radius, int count,
                       e3_hog *ring) {
    const e3_cells *cells = picture->cells;
    int known = 0;
    for (int i = 0; i < count; i++) {
        const e3_steering *steering = &picture->bearings[i * E3_BEARINGS / count];
        ring[i] = e3_cell_at(picture, cells, vec3_step(center, radius, e3_steered_axis(steering)),
                             steering);
        known += ring[i].of[0] != 0;
    }
    return known;
}

/* An order's turns test more pairs than its divisors' do, but each cell is in many of them. So its
 * evidence grows with the fourth root of their number, and not with the square root. */
e3_support e3_support_of_center(const e3_hog_pyramid *picture, vec3 center) {
    tally sums[MOST_ORDER + 1] = {0};
    e3_support best = {.group = e3_group_of_rotation(out_of_plane, center, 2)};
    double step = 2 * picture->cells->step;
    for (int k = 1; (k + 1) * step < e3_min(picture->reach, 2 * best.radius + 12 * step); k++) {
        int count = E3_BEARINGS / (k < 3 ? 4 : k < 6 ? 2 : 1);
        e3_hog ring[2 * E3_BEARINGS];
        float products[E3_BEARINGS / 2 + 2], length = (float)(2 * E3_PI * (k + 0.5));
        if (2 * sample_ring(picture, center, (k + 0.5) * step, count, ring) < count)
            break;
        correlate_ring(picture, ring, count, products);
        for (int order = 2; order <= MOST_ORDER; order++) {
            tally *sum = &sums[order];
            /* A turn by less than the width of a cell shows nothing. */
            if ((float)order < 0.7F * length)
                sum->match += length / (float)count * mean_product(products, count, order);
            sum->energy += length / (float)count * products[0];
            double evidence =
                sum->match / sqrtf(sum->energy + prior_energy) * sqrt(sqrt(order - 1));
            if (evidence > best.evidence)
                best = (e3_support){.group = e3_group_of_rotation(out_of_plane, center, order),
                                    .radius = (k + 1) * step,
                                    .evidence = evidence,
                                    .correlation = sum->match / sum->energy};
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

static e3_jet_probes probes_in(const e3_support *support, const e3_level *level, e3_jet_probe *room,
                               int most) {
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
        e3_jet_probes probes = probes_in(support, &picture->raster->levels[k], room, LOCAL_PROBES);
        e3_refine_on_level(&probes, 2, &group);
    }
    e3_support refined = mirror ? e3_support_of_mirror(picture, group.frame.row[2], group.center)
                                : e3_support_of_center(picture, group.center);
    /* The blocks fall differently about each line, which alone changes the evidence by 2%. */
    if (refined.evidence > 0.98 * support->evidence)
        *support = refined;
}
