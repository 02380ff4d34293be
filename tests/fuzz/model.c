/* Any bytes are a model that the encoder can run, or a clear error. */
#include "propose/e3sym/encoder.h"
#include "propose/e3sym/sealed_file.h"
#include "propose/e3sym/top_k.h"

#include <stdlib.h>
#include <string.h>

enum {
    POINTS = 24
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void require(bool condition) {
    if (!condition)
        abort();
}

static void run_encoders(const e3sym_model *model) {
    vec3f points[POINTS];
    for (int i = 0; i < POINTS; i++)
        points[i] = (vec3f){0.02F * (float)i, 0.01F * (float)(i * i % 7), 0.01F * (float)(i % 3)};
    e3_task task;
    e3_samples samples;
    require(e3_task_begin(&task, NULL, NULL) == E3SYM_OK);
    task.threads = 1;
    require(e3_samples_pick(&samples, points, POINTS, POINTS, 1, &task) == E3SYM_OK);
    for (int encoder = 0; encoder < E3_ENCODERS; encoder++) {
        e3_embedding embedding;
        int32_t matches[POINTS];
        e3_embedding_job job = {model, encoder, &samples, .count = POINTS};
        require(e3_embed(&job, &embedding, &task) == E3SYM_OK);
        require(e3_top_k(&samples, &embedding, 1, matches, &task) == E3SYM_OK);
        for (int i = 0; i < POINTS * E3_CHANNELS; i++)
            require(isfinite(embedding.values[i / E3_CHANNELS][i % E3_CHANNELS]));
    }
    e3_task_end(&task, E3SYM_OK);
}

static void open_model(const uint8_t *bytes, size_t size) {
    e3sym_model *model;
    e3sym_error error = {0};
    e3sym_status status = e3sym_model_from_bytes(bytes, size, &model, &error);
    require(status == E3SYM_OK ? model != NULL
                               : status == E3SYM_ERROR_FORMAT && !model && *error.message);
    if (model)
        run_encoders(model);
    e3sym_model_free(model);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    uint8_t *copy = malloc(size + 1);
    require(copy);
    memcpy(copy, bytes, size);
    open_model(copy, size);
    /* No mutation gets past the checksum by chance, so it is tried with a right one too. */
    if (size >= sizeof(uint32_t)) {
        e3_seal(copy, size);
        open_model(copy, size);
    }
    free(copy);
    return 0;
}
