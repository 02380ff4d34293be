/* Preparing a picture or a volume.
 *
 * It is averaged down to a grid of bounded size. The rim of that grid gives the background, and
 * what differs from the background gives the frame. A small subject on an even background is read
 * again, more closely. Three levels of a Gaussian pyramid then hold its jets (Koenderink and van
 * Doorn, "Representation of local geometry in the visual system", 1987). */
#include "shape/raster.h"

#include "base/eigen3.h"
#include "base/random.h"
#include "base/select.h"
#include "shape/cloud.h"
#include "shape/crop.h"

#include <stdlib.h>

enum {
    PICTURE_SIDE = 280, /* of the square with as many nodes as a picture's finest level */
    VOLUME_SIDE = 112,  /* of the cube with as many as a volume is first averaged to */
    VOLUME_STEPS = 96,  /* of a volume's finest level, across its diameter */
    FINE_PROBES = 8192, /* a mark with a thousandth of all edges still gets eight */
    COARSE_PROBES = 2048,
    NOISE_SAMPLES = 4096
};

/* In steps. The blur is the least at which linear interpolation errs by under 5% of an edge. */
static const double blur = 0.9, jet_length = 2, mean_blur = 3;

/* The probes of noise alone have about 4 times its mean square. */
static const float least_signal = 12;

/* With fewer steps across it than this gives, a blur of noise may be symmetric by chance. */
static const double coarsest_step = 0.05;

/* In jet lengths. The stairs of a turned mask miss their images by up to 0.6, and the points of a
 * star with hard edges by 1. */
static const double exact_miss = 1.1;

/* ---- The subject and its background ---- */

typedef struct {
    float background[E3_MAX_CHANNELS];
    double contrast; /* the typical distance of the subject's values from the background */
    bool isolated, plain;
    e3_moments moments; /* about `middle` */
    vec3 middle;
    double radius;
    vec3 low, high; /* the subject's bounds, as indices of the raster */
} subject;

/* Whether the options' regions leave out a place of the world, or any within `margin` of it. */
static bool is_left_out(const e3sym_options *options, int dimensions, vec3 place, double margin) {
    return options->region_count && e3_depth_in_regions(options, dimensions, place, margin) < 0;
}

static bool on_rim(const e3_grid *grid, int x, int y, int z) {
    const int *extent = grid->extent;
    return x == 0 || x == extent[0] - 1 || y == 0 || y == extent[1] - 1 ||
           (extent[2] > 1 && (z == 0 || z == extent[2] - 1));
}

static int copy_rim(const e3_grid *grid, int channel, float *rim) {
    int count = 0;
    const float *value = grid->values + channel;
    for (int z = 0; z < grid->extent[2]; z++)
        for (int y = 0; y < grid->extent[1]; y++)
            for (int x = 0; x < grid->extent[0]; x++, value += grid->channels)
                if (on_rim(grid, x, y, z))
                    rim[count++] = *value;
    return count;
}

/* Turns the grid into one of distances from the background. */
static void to_distances(e3_grid *grid, const float *background) {
    for (int node = 0; node < e3_grid_count(grid); node++) {
        double sum = 0;
        for (int k = 0; k < grid->channels; k++)
            sum += e3_square((double)grid->values[node * grid->channels + k] - background[k]);
        grid->values[node] = (float)sqrt(sum);
    }
    grid->channels = 1;
}

static void measure_subject(const e3_grid *distances, const e3_affine *to_raster, double faint,
                            subject *found) {
    double solid = e3_max(faint, 0.25 * found->contrast);
    found->middle = vec3_scale(vec3_add(e3_grid_place(distances, 0),
                                        e3_grid_place(distances, e3_grid_count(distances) - 1)),
                               0.5);
    found->low = (vec3){INFINITY, INFINITY, INFINITY};
    found->high = vec3_scale(found->low, -1);
    for (int node = 0; node < e3_grid_count(distances); node++) {
        if (distances->values[node] <= faint)
            continue;
        vec3 place = e3_grid_place(distances, node), at = e3_move(to_raster, place);
        vec3 low = found->low, high = found->high;
        found->low = (vec3){e3_min(low.x, at.x), e3_min(low.y, at.y), e3_min(low.z, at.z)};
        found->high = (vec3){e3_max(high.x, at.x), e3_max(high.y, at.y), e3_max(high.z, at.z)};
        /* Capped, so that a bright lesion or an uneven gain moves the centroid little. */
        e3_moments_add(&found->moments, vec3_sub(place, found->middle),
                       e3_min(distances->values[node] - faint, found->contrast) / found->contrast);
    }
    vec3 center = vec3_add(found->middle, e3_moments_mean(&found->moments));
    for (int node = 0; node < e3_grid_count(distances); node++)
        if (distances->values[node] > solid)
            found->radius =
                e3_max(found->radius, vec3_distance(e3_grid_place(distances, node), center));
}

static double shortest_step(const e3_grid *grid) {
    double step = e3_min(e3_affine_step(&grid->to_space, 0), e3_affine_step(&grid->to_space, 1));
    return grid->extent[2] > 1 ? e3_min(step, e3_affine_step(&grid->to_space, 2)) : step;
}

static double longest_step(const e3_grid *grid) {
    double step = e3_max(e3_affine_step(&grid->to_space, 0), e3_affine_step(&grid->to_space, 1));
    return grid->extent[2] > 1 ? e3_max(step, e3_affine_step(&grid->to_space, 2)) : step;
}

static e3sym_status find_subject(const e3sym_raster *raster, const e3_grid *whole, subject *found,
                                 e3_task *task) {
    double step = shortest_step(whole), sum = 0, squares = 0;
    e3_grid grid = e3_grid_coarser(whole, 2 * step);
    *found = (subject){0};
    E3_TRY(e3_grid_blur(whole, step, &grid, &task->scratch, task));
    float *rim = E3_NEW(&task->scratch, float, e3_grid_count(&grid));
    if (!rim)
        return e3_out_of_memory(task->error);
    for (int channel = 0; channel < grid.channels; channel++)
        found->background[channel] = e3_quantile(rim, copy_rim(&grid, channel, rim), 0.5);
    to_distances(&grid, found->background);
    for (int node = 0; task->options.region_count && node < e3_grid_count(&grid); node++)
        if (is_left_out(&task->options, raster->dimensions, e3_grid_place(&grid, node), 0))
            grid.values[node] = 0;
    float largest = 0;
    for (int node = 0; node < e3_grid_count(&grid); node++)
        largest = (float)e3_max(largest, grid.values[node]);
    /* The sums of floats that made the grid are no more exact than this. */
    if (!(largest > e3_max(1e-5 * fabsf(found->background[0]), 1e-30)))
        return e3_fail(task->error, E3SYM_ERROR_SHAPE, "all of its values are equal");
    int rim_count = copy_rim(&grid, 0, rim);
    /* Eight medians are 5.4 deviations of Gaussian noise. */
    double noise = e3_min(8 * e3_quantile(rim, rim_count, 0.5), 0.3 * largest);
    for (int node = 0; node < e3_grid_count(&grid); node++) {
        double value = grid.values[node] > noise ? grid.values[node] : 0;
        sum += value;
        squares += value * value;
    }
    found->contrast = squares / sum;
    double faint = e3_max(0.06 * found->contrast, noise);
    found->isolated = e3_quantile(rim, rim_count, 0.6) <= 0.06 * found->contrast;
    found->plain = e3_quantile(rim, rim_count, 0.98) <=
                   (raster->dimensions == 2 ? 0.06 * found->contrast : faint);
    e3_affine to_world = e3_raster_to_world(raster), to_raster = e3_affine_inverse(&to_world);
    measure_subject(&grid, &to_raster, faint, found);
    found->radius = e3_max(found->radius, longest_step(&grid));
    return E3SYM_OK;
}

/* The subject with a margin, and the share of the raster that this is. */
static double crop_to(const subject *found, const e3sym_raster *raster, e3_index_box *box) {
    e3_affine to_world = e3_raster_to_world(raster);
    const double low[3] = {found->low.x, found->low.y, found->low.z};
    const double high[3] = {found->high.x, found->high.y, found->high.z};
    double share = 1;
    for (int axis = 0; axis < 3 && axis < raster->dimensions; axis++) {
        double margin = 2 + 0.15 * found->radius / e3_affine_step(&to_world, axis);
        box->low[axis] = (int)e3_max(low[axis] - margin, 0);
        box->high[axis] = (int)e3_min(high[axis] + margin + 1, raster->extent[axis]);
        share *= (double)(box->high[axis] - box->low[axis]) / raster->extent[axis];
    }
    return share;
}

static e3sym_status read_subject(const e3sym_raster *raster, e3_grid *grid, subject *found,
                                 e3_task *task) {
    double most = raster->dimensions == 2 ? pow(PICTURE_SIDE, 2) : pow(VOLUME_SIDE, 3);
    e3_index_box box = {{0}, {raster->extent[0], raster->extent[1], raster->extent[2]}};
    e3_arena mark = task->scratch;
    E3_TRY(e3_grid_reduce(raster, box, most, grid, &task->scratch, task));
    E3_TRY(find_subject(raster, grid, found, task));
    if (!found->plain || crop_to(found, raster, &box) > 0.5)
        return E3SYM_OK;
    e3_arena_rewind(&task->scratch, mark);
    E3_TRY(e3_task_progress(task, "prepare", 0.3));
    E3_TRY(e3_grid_reduce(raster, box, most, grid, &task->scratch, task));
    E3_TRY(find_subject(raster, grid, found, task));
    found->plain = true;
    return E3SYM_OK;
}

/* Into the cloud's frame, with a background of 0 and a contrast of 1. Colours become lightness and
 * two opponent hues, and what is clear counts as middle grey. */
static void normalize(e3_grid *grid, const subject *found, const e3_frame *frame) {
    int channels = grid->channels;
    float gain = (float)(1 / found->contrast);
    for (float *v = grid->values; v < grid->values + e3_grid_count(grid) * channels;
         v += channels) {
        for (int k = 0; k < channels; k++)
            v[k] = (v[k] - found->background[k]) * gain;
        if (channels > 2) {
            float red = v[0], green = v[1], blue = v[2];
            v[0] = (red + green + blue) / 3;
            v[1] = (red - green) / 2;
            v[2] = (red + green) / 4 - blue / 2;
        }
        if (channels % 2 == 0)
            v[0] -= v[channels - 1] / 2;
    }
    grid->to_space = (e3_affine){mat3_scale(grid->to_space.linear, 1 / frame->diameter),
                                 e3_frame_inward(frame, grid->to_space.shift)};
    grid->to_index = e3_affine_inverse(&grid->to_space);
    grid->zero_outside = found->plain;
}

/* ---- Levels ---- */

/* The deviation of white noise, from the median second difference along x. */
static double noise_of(const e3_grid *grid) {
    float differences[NOISE_SAMPLES];
    e3_random random = {1};
    int channels = grid->channels, count = e3_grid_count(grid);
    for (int i = 0; i < NOISE_SAMPLES; i++) {
        const float *at = grid->values + e3_random_below(&random, (uint32_t)count - 2) * channels;
        differences[i] = fabsf(at[0] - 2 * at[channels] + at[2 * channels]);
    }
    return e3_quantile(differences, NOISE_SAMPLES, 0.5) / (0.6745 * sqrt(6));
}

static void set_gradients(const e3_grid *smooth, e3_level *level) {
    const int *extent = smooth->extent, channels = smooth->channels;
    const ptrdiff_t strides[3] = {channels, channels * extent[0], channels * extent[0] * extent[1]};
    e3_float4 rises[3];
    for (int axis = 0; axis < 3; axis++) {
        vec3f row = vec3_narrow(vec3_scale(smooth->to_index.linear.row[axis], level->length));
        rises[axis] = (e3_float4){row.x, row.y, row.z, 0};
    }
    const float *value = smooth->values;
    e3_jet *jet = (e3_jet *)(void *)level->jets.values;
    for (int z = 0; z < extent[2]; z++)
        for (int y = 0; y < extent[1]; y++) {
            ptrdiff_t up = y ? strides[1] : 0, down = y + 1 < extent[1] ? strides[1] : 0;
            ptrdiff_t front = z ? strides[2] : 0, back = z + 1 < extent[2] ? strides[2] : 0;
            e3_float4 by_y = rises[1] * (up && down ? 0.5F : 1);
            e3_float4 by_z = rises[2] * (front && back ? 0.5F : 1);
            for (int x = 0; x < extent[0]; x++) {
                ptrdiff_t left = x ? channels : 0, right = x + 1 < extent[0] ? channels : 0;
                e3_float4 by_x = rises[0] * (left && right ? 0.5F : 1);
                for (int k = 0; k < channels; k++, value++)
                    *jet++ = by_x * (value[right] - value[-left]) +
                             by_y * (value[down] - value[-up]) +
                             by_z * (value[back] - value[-front]);
            }
        }
}

/* Noise alone seldom reaches three times its mean square. It keeps a little weight, so that there
 * are always probes. */
static float probe_weight(const e3_level *level, e3_jet jet) {
    float square = jet[0] * jet[0] + jet[1] * jet[1] + jet[2] * jet[2];
    float clear = square - 3 * level->noise, faint = 1e-4F * square;
    return square > 0 ? sqrtf(clear > faint ? clear : faint) : 0;
}

static void add_probe(e3_level *level, int jet, e3_random *random) {
    const e3_grid *grid = &level->jets;
    int channels = grid->channels / 4;
    vec3 index = e3_grid_index(grid, jet / channels);
    /* Off the nodes, a probe is blurred by interpolation as much as the place where it lands. */
    index.x += e3_random_uniform(random) - 0.5;
    index.y += e3_random_uniform(random) - 0.5;
    index.z += grid->extent[2] > 1 ? e3_random_uniform(random) - 0.5 : 0;
    e3_jet_probe probe = {.place = vec3_narrow(e3_move(&grid->to_space, index)),
                          .channel = jet % channels};
    if (!e3_jet_at(level, (e3_float4){(float)index.x, (float)index.y, (float)index.z},
                   probe.channel, &probe.jet))
        return;
    uint32_t place = e3_random_below(random, (uint32_t)level->probe_count + 1);
    level->probes[level->probe_count++] = level->probes[place];
    level->probes[place] = probe;
}

/* Systematic sampling. `weights` has room for a float for each jet. */
static e3sym_status draw_probes(e3_level *level, int wanted, float *weights, e3_arena *arena,
                                e3_task *task) {
    const e3_jet *jets = (const e3_jet *)(void *)level->jets.values;
    int count = e3_grid_count(&level->jets) * level->jets.channels / 4;
    level->probes = E3_ZEROED(arena, e3_jet_probe, wanted);
    float *squares = E3_ZEROED(&task->scratch, float, wanted);
    if (!level->probes || !squares)
        return e3_out_of_memory(task->error);
    double total = 0, sum = 0;
    for (int i = 0; i < count; i++)
        total += weights[i] = probe_weight(level, jets[i]);
    e3_random random = {1};
    for (int i = 0, drawn = 0; i < count; i++)
        for (sum += weights[i]; drawn < wanted && (drawn + 0.5) * total < sum * wanted; drawn++)
            add_probe(level, i, &random);
    for (int i = 0; i < level->probe_count; i++)
        squares[i] = e3_float4_sum(level->probes[i].jet * level->probes[i].jet);
    level->typical =
        (float)e3_max(e3_quantile(squares, e3_max_int(level->probe_count, 1), 0.5), 1e-12);
    return E3SYM_OK;
}

/* It spends `smooth`. */
static e3sym_status fill_level(e3sym_cloud *cloud, e3_level *level, e3_grid *smooth, int probes,
                               e3_task *task) {
    e3_arena *arena = &cloud->arena;
    int count = e3_grid_count(smooth) * smooth->channels;
    level->jets = *smooth;
    level->jets.channels *= 4;
    level->jets.values = E3_NEW(arena, float, 4 * count);
    if (!level->jets.values)
        return e3_out_of_memory(task->error);
    set_gradients(smooth, level);
    E3_TRY(e3_grid_remove_mean(smooth, mean_blur * level->step, task));
    for (int i = 0; i < count; i++)
        level->jets.values[4 * i + 3] = smooth->values[i];
    for (int i = 0; task->options.region_count && i < count; i++) {
        vec3 place = e3_frame_outward(&cloud->frame, e3_grid_place(smooth, i / smooth->channels));
        if (is_left_out(&task->options, cloud->raster->dimensions, place,
                        level->length * cloud->frame.diameter))
            ((e3_jet *)(void *)level->jets.values)[i] *= NAN;
    }
    return draw_probes(level, probes, smooth->values, arena, task);
}

static e3sym_status build_levels(e3sym_cloud *cloud, const e3_grid *source, double stair,
                                 e3_task *task) {
    e3_raster *raster = cloud->raster;
    int dimensions = raster->dimensions;
    /* Finer steps would show the stairs of a hard edge. Thick slices have no fine detail across
     * them, so none is kept along them. */
    double least = e3_max(e3_max(shortest_step(source), 0.6 * longest_step(source)), stair);
    double finest = dimensions == 2 ? least : 1.0 / VOLUME_STEPS;
    double variance = e3_square(noise_of(source)) * fabs(mat3_determinant(source->to_space.linear));
    e3_grid smooth[E3_LEVELS];
    for (int k = 0; k < E3_LEVELS; k++) {
        e3_level *level = &raster->levels[k];
        double before = k ? level[-1].step : 0;
        const e3_grid *finer = k ? &smooth[k - 1] : source;
        level->step = e3_max(finest * (1 << k), e3_max(least, 1.25 * before));
        level->length = jet_length * level->step;
        smooth[k] = e3_grid_coarser(finer, level->step);
        E3_TRY(e3_grid_blur(finer, blur * sqrt(e3_square(level->step) - e3_square(before)),
                            &smooth[k], &task->scratch, task));
        /* White noise under a Gaussian, with its central differences along each axis. */
        double rise = (1 - exp(-1 / e3_square(blur))) / 2 * e3_square(jet_length);
        level->noise = (float)(variance / pow(2 * sqrt(E3_PI) * blur * level->step, dimensions) *
                               (1 + dimensions * rise) /
                               (dimensions == 2 ? e3_affine_step(&source->to_space, 2) : 1));
    }
    E3_TRY(e3_task_progress(task, "prepare", 0.7));
    for (int k = 0; k < E3_LEVELS; k++)
        E3_TRY(fill_level(cloud, &raster->levels[k], &smooth[k], k ? COARSE_PROBES : FINE_PROBES,
                          task));
    /* Where noise is all there is, allowing for it would make anything match. */
    for (int k = 0; k < E3_LEVELS; k++) {
        e3_level *level = &raster->levels[k];
        float most = level->typical / least_signal;
        if (raster->clear == k)
            raster->drowned = level->noise > 2 * most;
        raster->clear += k == raster->clear && k < E3_LEVELS - 1 && level->noise > most &&
                         level[1].step < coarsest_step;
        level->noise = fminf(level->noise, most);
    }
    return E3SYM_OK;
}

/* The gradients of any noise are Gaussian once it is blurred. In the plane, the mean of their
 * squares is then 1.27 times the square of their mean length. The edges in a photograph make it 1.7
 * or more. */
static bool is_featureless(const e3_level *level) {
    const e3_jet *jets = (const e3_jet *)(void *)level->jets.values;
    double count = 0, sum = 0, squares = 0;
    for (int i = 0; i < e3_grid_count(&level->jets); i++, jets += level->jets.channels / 4) {
        float square = (*jets)[0] * (*jets)[0] + (*jets)[1] * (*jets)[1];
        if (isnan(square))
            continue;
        count++;
        sum += sqrtf(square);
        squares += square;
    }
    return count < 200 || count * squares < 1.4 * sum * sum;
}

static e3sym_status prepare(e3sym_cloud *cloud, const e3sym_raster *theirs, e3_task *task) {
    e3sym_raster given;
    e3_grid grid;
    subject found;
    E3_TRY(e3_raster_read(theirs, &given, task->error));
    E3_TRY(e3_task_progress(task, "prepare", 0));
    if (e3_raster_has_labels(&given))
        given.content = E3SYM_CONTENT_LABELS;
    E3_TRY(read_subject(&given, &grid, &found, task));
    e3_raster *raster = cloud->raster = E3_ZEROED(&cloud->arena, e3_raster, 1);
    if (!raster)
        return e3_out_of_memory(task->error);
    *raster = (e3_raster){.dimensions = given.dimensions,
                          .channels = given.channels,
                          .colored = given.channels > 2,
                          .isolated = found.isolated,
                          .handed = given.content == E3SYM_CONTENT_DENSITY,
                          .axes = e3_eigen3_of(e3_moments_covariance(&found.moments)).vectors};
    vec3 center = vec3_add(found.middle, e3_moments_mean(&found.moments));
    cloud->frame = (e3_frame){{center.x, center.y, center.z}, 2 * found.radius, mat3_identity()};
    normalize(&grid, &found, &cloud->frame);
    e3_grid voxels = {.extent = {1, 1, given.extent[2]}, .to_space = e3_raster_to_world(&given)};
    double stair = e3_max(1.35 * shortest_step(&voxels), 0.85 * longest_step(&voxels));
    E3_TRY(build_levels(cloud, &grid, stair / cloud->frame.diameter, task));
    raster->featureless = given.dimensions == 2 && is_featureless(&raster->levels[0]);
    cloud->tolerance = exact_miss * raster->levels[raster->clear].length;
    cloud->info =
        (e3sym_cloud_info){.dimensions = given.dimensions,
                           .kind = given.dimensions == 2 ? E3SYM_KIND_PICTURE : E3SYM_KIND_VOLUME,
                           .points = e3_raster_count(&given),
                           .diameter = cloud->frame.diameter,
                           .spacing = raster->levels[0].step * cloud->frame.diameter};
    return e3_task_progress(task, "prepare", 1);
}

static e3sym_status create(const e3sym_raster *raster, e3sym_cloud **cloud, e3_task *task) {
    e3sym_cloud *made = calloc(1, sizeof *made);
    e3sym_status status = made ? prepare(made, raster, task) : e3_out_of_memory(task->error);
    if (status == E3SYM_OK)
        *cloud = made;
    else
        e3sym_cloud_free(made);
    return status;
}

e3sym_status e3sym_raster_cloud(const e3sym_raster *raster, const e3sym_options *options,
                                e3sym_cloud **cloud, e3sym_error *error) {
    if (!cloud)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the place for the cloud is NULL");
    *cloud = NULL;
    E3_RUN_TASK(options, error, create(raster, cloud, &task));
}
