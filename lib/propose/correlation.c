/* Dense correlation of a picture's gradients with their mirror images.
 *
 * For each direction, the coarsest cells are resampled in rows across it. Folding a row at every
 * place is its convolution with itself. The sums are kept by blocks of rows and by bands of
 * distance from the fold, so that each line is scored by its best rectangle, as in fit/support.c.
 */

#include "base/parallel.h"
#include "propose/picture_sources.h"

enum {
    DIRECTIONS = 60, /* between two, a cell at the rim moves by about its own width */
    LONGEST = 96,    /* cells in a row */
    PLACES = 2 * LONGEST,
    ROWS_IN_BLOCK = 4,
    BLOCKS = LONGEST / ROWS_IN_BLOCK,
    BANDS = 3,
    PEAKS = 12
};

static const float prior_energy = 5; /* a few cells can agree by chance */

/* The distances between the two cells of a pair at which each band starts. */
static const int band_starts[BANDS + 1] = {3, 10, 20, 40};

void e3_fold_row_reference(const e3_hog *row, int count, const e3_hog *signs, int from, int to,
                           float *sums) {
    for (int i = 0; i < count; i++)
        for (int j = i + from; j < e3_min_int(i + to, count); j++)
            for (int k = 0; k < E3_CELL; k++)
                sums[i + j] += row[i].of[k] * signs->of[k] * row[j].of[k];
}

typedef struct {
    const e3_hog_pyramid *picture;
    e3_fold_row_fn *fold;
    int count; /* of rows, and of cells in each */
    double step;
    float (*scores)[PLACES];
} correlation;

/* Sums over the blocks before each. */
typedef struct {
    float match[BANDS][BLOCKS + 1][PLACES], energy[BANDS][BLOCKS + 1][PLACES];
} running_sums;

static vec3 normal_of(double direction) {
    return (vec3){cos(E3_PI * direction / DIRECTIONS), sin(E3_PI * direction / DIRECTIONS), 0};
}

/* The row starts at place `first` of the full one. */
static void add_row(const correlation *job, const e3_hog *row, int first, int count,
                    const e3_hog *signs, int block, running_sums *sums) {
    float before[LONGEST + 1] = {0};
    for (int i = 0; i < count; i++)
        before[i + 1] = before[i] + e3_cell_dot(&row[i], &row[i]) / 2;
    for (int band = 0; band < BANDS && count; band++) {
        int from = band_starts[band], to = band_starts[band + 1];
        job->fold(row, count, signs, from, to, sums->match[band][block + 1] + 2 * first);
        float *energy = sums->energy[band][block + 1] + 2 * first;
        for (int s = from; s < 2 * count - 1 - from; s++) {
            int near = (s + from + 1) / 2;
            int far = e3_min_int(e3_min_int((s + to + 1) / 2, count), s + 1);
            energy[s] += before[far] - before[near] + before[s - near + 1] - before[s - far + 1];
        }
    }
}

static void accumulate(float (*sums)[BLOCKS + 1][PLACES], int blocks, int places) {
    for (int band = 0; band < BANDS; band++)
        for (int block = 1; block <= blocks; block++)
            for (int s = 0; s < places; s++)
                sums[band][block][s] += sums[band][block - 1][s];
    for (int band = 1; band < BANDS; band++)
        for (int block = 1; block <= blocks; block++)
            for (int s = 0; s < places; s++)
                sums[band][block][s] += sums[band - 1][block][s];
}

/* A score is the square of the evidence, which spares a root. */
static void score_rectangles(const running_sums *sums, int blocks, int places,
                             float *restrict scores) {

    for (int band = 0; band < BANDS; band++)
        for (int first = 0; first < blocks; first++)
            for (int end = first + 2; end <= blocks; end++)
                for (int s = 0; s < places; s++) {
                    float match = sums->match[band][end][s] - sums->match[band][first][s];
                    float energy = sums->energy[band][end][s] - sums->energy[band][first][s];
                    float score = match * fabsf(match) / (energy + prior_energy);
                    scores[s] = score > scores[s] ? score : scores[s];
                }
}

static void correlate(const void *context, int direction, int count) {
    const correlation *job = context;
    const e3_hog_pyramid *picture = job->picture;
    const e3_cells *cells = &picture->cells[E3_LEVELS - 1];
    e3_hog row[LONGEST], signs = e3_steer((vec3){-1, 0, 0}, true).same;
    for (; count--; direction++) {
        running_sums sums = {0};
        vec3 normal = normal_of(direction), along = {-normal.y, normal.x, 0};
        e3_steering steering = e3_steer(normal, false);
        vec3 corner =
            vec3_step(picture->middle, -job->step * (job->count - 1) / 2, vec3_add(normal, along));
        for (int i = 0; i < job->count; i++) {
            int first;
            e3_cell_row places =
                e3_row_inside(&cells->grid,
                              e3_row_from(cells, vec3_step(corner, i * job->step, along),
                                          vec3_scale(normal, job->step), job->count),
                              &first);
            picture->along(&cells->grid, places, &steering, row);
            add_row(job, row, first, places.count, &signs, i / ROWS_IN_BLOCK, &sums);
        }
        int blocks = e3_block_count(job->count, ROWS_IN_BLOCK);
        accumulate(sums.match, blocks, 2 * job->count);
        accumulate(sums.energy, blocks, 2 * job->count);
        score_rectangles(&sums, blocks, 2 * job->count, job->scores[direction]);
    }
}

/* Past either end of the directions, the same lines come again with their normals reversed. */
static float *score_at(const correlation *job, int direction, int place) {
    bool wraps = direction < 0 || direction >= DIRECTIONS;
    place = (int)e3_clamp(wraps ? 2 * job->count - 2 - place : place, 0, PLACES - 1);
    return &job->scores[(direction + DIRECTIONS) % DIRECTIONS][place];
}

static void take_peak(const correlation *job, e3_candidates *candidates) {
    int direction = 0, place = 0;
    for (int d = 0; d < DIRECTIONS; d++)
        for (int s = 0; s < 2 * job->count; s++)
            if (job->scores[d][s] > job->scores[direction][place]) {
                direction = d;
                place = s;
            }
    if (!(job->scores[direction][place] > 0))
        return;
    vec3 normal = normal_of(direction);
    double offset = job->step * (place - (job->count - 1)) / 2;
    e3_candidates_add(candidates,
                      e3_group_of_mirror(normal, vec3_step(job->picture->middle, offset, normal)));
    for (int d = -2; d <= 2; d++)
        for (int s = -2; s <= 2; s++)
            *score_at(job, direction + d, place + s) = 0;
}

e3sym_status e3_propose_correlation(const e3_search *search, const e3_hog_pyramid *picture,
                                    e3_candidates *candidates) {
    e3_task *task = search->task;
    correlation job = {
        .picture = picture,
        .fold = E3_KERNEL(task->simd, e3_fold_row),
        .step = e3_max(picture->cells[E3_LEVELS - 1].step, 2 * picture->reach / (LONGEST - 1)),
        .scores = e3_arena_zeroed(&task->scratch, DIRECTIONS, sizeof *job.scores)};
    if (!job.scores)
        return e3_out_of_memory(task->error);
    job.count = (int)(2 * picture->reach / job.step) + 1;
    e3_parallel(correlate, &job, DIRECTIONS, 4, task->threads);
    for (int i = 0; i < PEAKS; i++)
        take_peak(&job, candidates);
    return E3SYM_OK;
}
