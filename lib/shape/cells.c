/* Histograms of gradients in a Fourier basis (Liu and others, "Rotation-invariant HOG descriptors
 * using Fourier analysis in polar and spherical coordinates", 2014), with colour.
 *
 * Pooling lets the two sides of a real object differ a little, as perspective makes them. Each cell
 * then loses the mean of those about it, so that an even texture counts for little, and is scaled
 * to about unit length, so that a faint part counts as much as a bold one. Last, it fades as its
 * gradients line up: a straight edge has every mirror across it, and says nothing of any. On turned
 * photographs that fading alone takes the first line from 59% right to 68%. Halving or doubling any
 * one constant here changes that share by about as much as a new set of turns does. */
#include "shape/cells.h"

enum {
    HALF = E3_CELL / 2
};

/* Deviations, in cells: of the pooling, of what a straight edge is judged over, and of the mean. */
static const double pooling = 0.85, straightness = 1.2, surroundings = 5;

/* The square root of a contrast is nearer to what the eye sees, and lets no edge rule a cell. */
static float softening(float square, float least) {
    return 1 / sqrtf(sqrtf(square + least));
}

static void add_pixel(const e3_raster *picture, const e3_jet *jets, float least, float *cell) {
    e3_jet light = jets[0];
    if (isnan(light[0]))
        return;
    float square = light[0] * light[0] + light[1] * light[1], soft = softening(square, least);
    float length = sqrtf(square), per_length = 1 / (length + 1e-20F);
    float c = light[0] * per_length, s = light[1] * per_length, real = length * soft, imaginary = 0;
    cell[0] += real;
    for (int order = 1; order <= 4; order++) {
        float turned = real * c - imaginary * s;
        imaginary = real * s + imaginary * c;
        real = turned;
        cell[1 + order] += real;
        cell[HALF + 1 + order] += imaginary;
    }
    cell[HALF] += light[3] * soft;
    if (!picture->colored)
        return;
    e3_jet both = jets[1] * jets[1] + jets[2] * jets[2];
    soft = softening(e3_float4_sum(both), least);
    for (int hue = 0; hue < 2; hue++) {
        cell[1 + hue * HALF] += soft * jets[1 + hue][3];
        cell[6 + hue] += soft * jets[1 + hue][0];
        cell[HALF + 6 + hue] += soft * jets[1 + hue][1];
    }
}

/* Each cell of the result sums two by two nodes of the level. */
static e3sym_status pool(const e3_raster *picture, const e3_level *level, e3_grid *grid,
                         e3_task *task) {
    const e3_grid *jets = &level->jets;
    e3_affine halving = {{{{2, 0, 0}, {0, 2, 0}, {0, 0, 1}}}, {0.5, 0.5, 0}};
    *grid = (e3_grid){.extent = {jets->extent[0] / 2, jets->extent[1] / 2, 1},
                      .channels = E3_CELL,
                      .to_space = e3_affine_then(&halving, &jets->to_space)};
    grid->to_index = e3_affine_inverse(&grid->to_space);
    grid->values = E3_ZEROED(&task->scratch, float, e3_grid_count(grid) * E3_CELL);
    if (!grid->values)
        return e3_out_of_memory(task->error);
    for (int y = 0; y < 2 * grid->extent[1]; y++)
        for (int x = 0; x < 2 * grid->extent[0]; x++)
            add_pixel(
                picture,
                (const e3_jet *)(void *)(jets->values + (y * jets->extent[0] + x) * jets->channels),
                level->typical / 2, grid->values + (y / 2 * grid->extent[0] + x / 2) * E3_CELL);
    return E3SYM_OK;
}

/* `around` has the sums over a wider area, whose second harmonic is as large as their density only
 * on a straight edge. */
static void scale_cells(e3_grid *grid, const e3_hog *around) {
    /* Shape says more than shade, which one-sided light changes. */
    static const e3_hog weights = {
        {0.7F, 0.8F, 0.7F, 1, 1.3F, 1.3F, 1, 1, 0.4F, 0.8F, 0.7F, 1, 1.3F, 1.3F, 1, 1}};
    e3_hog *cells = (e3_hog *)(void *)grid->values;
    int count = e3_grid_count(grid);
    double sum = 1e-15, squares = 0;
    for (int i = 0; i < count; i++) {
        for (int k = 0; k < E3_CELL; k++)
            cells[i].of[k] *= weights.of[k];
        float square = e3_cell_dot(&cells[i], &cells[i]);
        sum += sqrtf(square);
        squares += square;
    }
    float least = (float)(0.3 * e3_square(squares / sum) + 1e-20);
    for (int i = 0; i < count; i++) {
        const float *sums = around[i].of;
        float coherence =
            sqrtf(sums[3] * sums[3] + sums[HALF + 3] * sums[HALF + 3]) / (sums[0] + 1e-10F);
        float scale = (1 - coherence) / sqrtf(e3_cell_dot(&cells[i], &cells[i]) + least);
        for (int k = 0; k < E3_CELL; k++)
            cells[i].of[k] *= scale;
    }
}

/* Each level also holds the gradients of the finer ones, so that a texture shows in it. */
e3sym_status e3_cells_create(const e3_raster *picture, e3_cells *levels, e3_task *task) {
    e3_arena *scratch = &task->scratch;
    e3_grid finer = {0};
    for (int k = 0; k < E3_LEVELS; k++) {
        e3_cells *cells = &levels[k];
        e3_grid sums;
        cells->step = 2 * picture->levels[k].step;
        E3_TRY(pool(picture, &picture->levels[k], &sums, task));
        e3_grid spare = sums;
        spare.values = NULL;
        cells->grid = spare;
        if (k)
            E3_TRY(e3_grid_blur(&finer, 0.3 * cells->step, &spare, scratch, task));
        for (int i = 0; k && i < e3_grid_count(&sums) * E3_CELL; i++)
            sums.values[i] += spare.values[i];
        finer = sums;
        E3_TRY(e3_grid_blur(&sums, pooling * cells->step, &cells->grid, scratch, task));
        E3_TRY(e3_grid_blur(&sums, straightness * cells->step, &spare, scratch, task));
        E3_TRY(e3_grid_remove_mean(&cells->grid, surroundings * cells->step, task));
        scale_cells(&cells->grid, (const e3_hog *)(void *)spare.values);
    }
    return E3SYM_OK;
}

e3_steering e3_steer(vec3 x, bool flipped) {
    static const int orders[HALF] = {0, 0, 1, 2, 3, 4, 1, 1};
    double cosines[5] = {1}, sines[5] = {0};
    for (int order = 1; order < 5; order++) {
        cosines[order] = cosines[order - 1] * x.x - sines[order - 1] * x.y;
        sines[order] = cosines[order - 1] * x.y + sines[order - 1] * x.x;
    }
    e3_steering steering;
    for (int k = 0; k < HALF; k++) {
        int order = orders[k];
        float sign = flipped && order ? -1 : 1;
        steering.same.of[k] = (float)cosines[order];
        steering.other.of[k] = (float)sines[order];
        steering.same.of[HALF + k] = sign * (float)cosines[order];
        steering.other.of[HALF + k] = -sign * (float)sines[order];
    }
    return steering;
}

e3_cell_row e3_row_from(const e3_cells *cells, vec3 start, vec3 step, int count) {
    start = e3_move(&cells->grid.to_index, start);
    step = mat3_apply(cells->grid.to_index.linear, step);
    return (e3_cell_row){(float)start.x, (float)start.y, (float)step.x, (float)step.y, count};
}

void e3_cells_along_reference(const e3_grid *grid, e3_cell_row row, const e3_steering *steering,
                              e3_hog *out) {
    for (int i = 0; i < row.count; i++) {
        const float *corners[4];
        float weights[4], mixed[E3_CELL] = {0};
        if (e3_cell_corners(grid, row.x + (float)i * row.step_x, row.y + (float)i * row.step_y,
                            corners, weights))
            for (int corner = 0; corner < 4; corner++)
                for (int k = 0; k < E3_CELL; k++)
                    mixed[k] += weights[corner] * corners[corner][k];
        for (int k = 0; k < E3_CELL; k++)
            out[i].of[k] =
                steering->same.of[k] * mixed[k] + steering->other.of[k] * mixed[k ^ HALF];
    }
}

void e3_cell_dots_reference(const e3_hog *one, const e3_hog *others, int length, int stride,
                            int count, float *dots) {
    for (int i = 0; i < count; i++) {
        dots[i] = 0;
        for (int k = 0; k < length; k++)
            dots[i] += e3_cell_dot(&one[k], &others[i * stride + k]);
    }
}

e3_cell_row e3_row_inside(const e3_grid *grid, e3_cell_row row, int *skipped) {
    const double starts[2] = {row.x, row.y}, steps[2] = {row.step_x, row.step_y};
    double first = 0, last = row.count - 1;
    for (int axis = 0; axis < 2; axis++) {
        double step = fabs(steps[axis]) > 1e-9 ? steps[axis] : 1e-9;
        double a = -starts[axis] / step, b = (grid->extent[axis] - 1.001 - starts[axis]) / step;
        first = e3_max(first, ceil(e3_min(a, b)));
        last = e3_min(last, floor(e3_max(a, b)));
    }
    *skipped = first <= last ? (int)first : 0;
    return e3_row_part(row, *skipped, first <= last ? (int)last + 1 - *skipped : 0);
}
