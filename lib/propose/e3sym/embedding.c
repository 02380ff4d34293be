#include "propose/e3sym/embedding.h"

#include <omp.h>

typedef struct {
    e3_hidden_space hidden;
    e3_ball patches[E3_BLOCK];
    int16_t along[3][E3_MAX_PATCH_SIZE];
    e3_neighbour found[E3_MAX_SAMPLE_COUNT + E3_LEAF_SIZE];
} workspace;

typedef struct {
    e3_encoder encoder;
    float radius;
    e3_kdtree tree; /* empty where a scan is faster */
} tools;

static const e3_ball_frame unturned = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {0}};

static void embed_block(const e3_embedding_job *job, const tools *with, int first, workspace *space,
                        const e3_embedding *embedding, const e3_task *task) {
    const e3sym_options *options = &task->options;
    e3_ball_scan_fn *scan = E3_KERNEL(task->simd, e3_ball_scan);
    int count = e3_min_int(E3_BLOCK, job->count - first);
    for (int i = 0; i < count; i++) {
        vec3f center = job->centers ? job->centers[first + i] : e3_sample(job->samples, first + i);
        if (with->tree.count)
            e3_ball_search(job->samples, &with->tree, center, with->radius, space->found,
                           &space->patches[i]);
        else
            scan(job->samples, center, with->radius, &space->patches[i]);
    }
    E3_KERNEL(task->simd, e3_ball_frames)(space->patches, count, embedding->frames + first);
    for (int i = first; i < first + count; i++) {
        const e3_ball *patch = &space->patches[i - first];
        const e3_ball_frame *frame = options->frame_averaging ? &embedding->frames[i] : &unturned;
        e3_aligned_ball passing = {0, {space->along[0], space->along[1], space->along[2]}};
        e3_aligned_ball *aligned = job->for_training ? &embedding->patches[i] : &passing;
        /* Max-pooling ignores repeats, so a small patch needs no padding. */
        aligned->count = e3_min_int(patch->count, options->patch_size);
        E3_KERNEL(task->simd, e3_align_ball)(patch, frame, aligned);
        e3_encode_patch(&with->encoder, aligned, task->simd, &space->hidden, embedding->values[i],
                        job->for_training ? &embedding->winners[i] : NULL);
        embedding->usable[i] = !options->frame_averaging || e3_frame_is_determined(frame);
    }
}

static bool allocate_for_training(e3_embedding *embedding, int patch_size, e3_arena *arena) {
    size_t room = (size_t)e3_padded(patch_size);
    int16_t *along = E3_NEW(arena, int16_t, 3 * room * (size_t)embedding->count);
    embedding->patches = E3_NEW(arena, e3_aligned_ball, embedding->count);
    embedding->winners = E3_NEW(arena, e3_winners, embedding->count);
    if (!along || !embedding->patches || !embedding->winners)
        return false;
    for (int i = 0; i < embedding->count; i++, along += 3 * room)
        embedding->patches[i] = (e3_aligned_ball){0, {along, along + room, along + 2 * room}};
    return true;
}

e3sym_status e3_embed(const e3_embedding_job *job, e3_embedding *embedding, e3_task *task) {
    e3_arena *arena = &task->scratch;
    *embedding = (e3_embedding){.count = job->count};
    embedding->values = e3_arena_alloc(arena, (size_t)job->count, sizeof *embedding->values);
    embedding->frames = E3_NEW(arena, e3_ball_frame, job->count);
    embedding->usable = E3_NEW(arena, bool, job->count);
    if (!embedding->values || !embedding->frames || !embedding->usable ||
        (job->for_training && !allocate_for_training(embedding, task->options.patch_size, arena)))
        return e3_out_of_memory(task->error);

    e3_arena mark = *arena;
    int threads = e3_min_int(task->threads, job->count / E3_BLOCK + 1);
    workspace *spaces = E3_NEW(arena, workspace, threads);
    if (!spaces)
        return e3_out_of_memory(task->error);
    tools with = {.radius = (float)task->options.patch_radius[job->encoder]};
    if (e3_ball_wants_tree(job->samples->count, with.radius))
        E3_TRY(e3_samples_tree(job->samples, &with.tree, task));
    e3_encoder_prepare(&with.encoder, &job->model->layers[job->encoder],
                       task->options.frame_averaging);
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int first = 0; first < job->count; first += E3_BLOCK)
        embed_block(job, &with, first, &spaces[omp_get_thread_num()], embedding, task);
    e3_arena_rewind(arena, mark);
    return E3SYM_OK;
}
