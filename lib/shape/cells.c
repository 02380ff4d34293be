/* Histograms of gradients in a Fourier basis (Liu and others, "Rotation-invariant HOG descriptors
 * using Fourier analysis in polar and spherical coordinates", 2014), with colour.
 *
 * Pooling lets the two sides of a real object differ a little, as perspective makes them. Each cell
 * then loses the mean of those about it, so that an even texture or a long line, which matches
 * itself under any move along it, counts for little. Last it is scaled to about unit length, so
 * that a faint part counts as much as a bold one. */
#include "shape/cells.h"

#include "base/select.h"

enum {
    HALF = E3_CELL / 2
};

/* The square root of a contrast is nearer to what the eye sees, and lets no edge rule a cell. */
static float softening(float square, float least) {
    return 1 / sqrtf(sqrtf(square + least));
}

static void add_pixel(const e3_raster *picture, const e3_jet *jets, float least, float *cell) {
    e3_jet light = jets[0];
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
                (float)0.5 * level->typical,
                grid->values + (y / 2 * grid->extent[0] + x / 2) * E3_CELL);
    return E3SYM_OK;
}

static void scale_cells(e3_grid *grid, const float *raw) {
    float v = 1, h = 1.5, g = 1, o1 = 1, o2 = 1, o3 = 1, o4 = 1;
    const e3_hog weights = {{1.5, h, o1, o2, o3, o4, g, g, v, h, o1, o2, o3, o4, g, g}};
    e3_hog *cells = (e3_hog *)(void *)grid->values;
    int count = e3_grid_count(grid);
    double sum = 0, squares = 1e-30;
    for (int i = 0; i < count; i++) {
        for (int k = 0; k < E3_CELL; k++)
            cells[i].of[k] *= weights.of[k];
        float square = e3_cell_dot(&cells[i], &cells[i]);
        sum += sqrtf(square);
        squares += square;
    }
    float least = (float)(0.3 * e3_square(squares / (sum + 1e-15)) + 1e-30);
    for (int i = 0; i < count; i++) {
        float scale = 1 / sqrtf(e3_cell_dot(&cells[i], &cells[i]) + least);
        const float *r = raw + i * E3_CELL;
        float coh = (r[3] * r[3] + r[11] * r[11]) / (r[0] * r[0] + 1e-20F);
        scale *= 0 == 0   ? 1 - coh
                 : 0 == 1 ? 1 - sqrtf(coh)
                 : 0 == 2 ? 1 - coh * coh
                          : (1 - coh) * (1 - coh);
        for (int k = 0; k < E3_CELL; k++)
            cells[i].of[k] *= scale;
    }
}

e3sym_status e3_cells_create(const e3_raster *picture, e3_cells *levels, e3_task *task) {
    e3_grid finer = {0};
    for (int k = 0; k < E3_LEVELS; k++) {
        e3_cells *cells = &levels[k];
        e3_grid sums;
        cells->step = 2 * picture->levels[k].step;
        E3_TRY(pool(picture, &picture->levels[k], &sums, task));
        if (k && 1 > 0) {
            e3_grid carried = sums;
            carried.values = NULL;
            E3_TRY(e3_grid_blur(&finer, 0.3 * cells->step, &carried, &task->scratch, task));
            float mix = 1;
            for (int i = 0; i < e3_grid_count(&sums) * E3_CELL; i++)
                sums.values[i] += mix * carried.values[i];
        }
        finer = sums;
        cells->grid = sums;
        cells->grid.values = NULL;
        E3_TRY(e3_grid_blur(&sums, 0.7 * cells->step, &cells->grid, &task->scratch, task));
        e3_grid raw = sums;
        raw.values = NULL;
        if (1)
            E3_TRY(e3_grid_blur(&sums, 1.2 * cells->step, &raw, &task->scratch, task));
        else
            raw = sums;
        E3_TRY(e3_grid_remove_mean(&cells->grid, 5 * cells->step, task));
        scale_cells(&cells->grid, raw.values);
    }
    return E3SYM_OK;
}

e3_steering e3_steer(vec3 x, bool flipped) {
    double cosines[5] = {1}, sines[5] = {0};
    for (int order = 1; order < 5; order++) {
        cosines[order] = cosines[order - 1] * x.x - sines[order - 1] * x.y;
        sines[order] = cosines[order - 1] * x.y + sines[order - 1] * x.x;
    }
    e3_steering steering;
    for (int k = 0; k < HALF; k++) {
        int order = e3_cell_orders[k];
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

void e3_cells_detrend_reference(const e3_hog *row, int count, int reach, e3_hog *out) {
    for (int i = 0; i < count; i++) {
        int first = e3_max_int(i - reach, 0), end = e3_min_int(i + reach + 1, count);
        out[i] = row[i];
        for (int j = first; j < end; j++)
            for (int k = 0; k < E3_CELL; k++)
                out[i].of[k] -= row[j].of[k] / (float)(end - first);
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
    row.x += (float)*skipped * row.step_x;
    row.y += (float)*skipped * row.step_y;
    row.count = first <= last ? (int)last + 1 - *skipped : 0;
    return row;
}
