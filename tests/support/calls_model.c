#include "support/calls.h"

#include "e3sym.h"

#include <math.h>
#include <stdio.h>

enum {
    CORPUS_SIZE = 2
};

e3sym_status call_features(trial *t) {
    e3sym_cloud *cloud;
    e3sym_features *features = unset_handle();
    e3sym_status status = make_cloud(t, &cloud);
    if (status)
        return status;
    status =
        checked(e3sym_features_compute(cloud, NULL, t->model, &t->options, &features, &t->error),
                &features);
    e3sym_cloud_free(cloud);
    if (!status) {
        const e3sym_features_info *info = e3sym_features_get_info(features);
        for (size_t i = 0; i < info->count * E3SYM_FEATURE_SIZE; i++)
            t->not_finite |= !isfinite(info->values[i]);
        note_bytes(t, info->values, info->count * E3SYM_FEATURE_SIZE * sizeof *info->values);
        note_bytes(t, info->colors, 3 * info->count);
    }
    e3sym_features_free(features);
    return status;
}

static int note_epoch(void *t, const e3sym_epoch *epoch) {
    note_numbers(t, (double[]){epoch->epoch ? epoch->loss : 0, epoch->validation}, 2);
    return 0;
}

static e3sym_status train(trial *t, e3sym_recipe recipe) {
    e3sym_training training;
    e3sym_training_init(&training, sizeof training);
    training.recipe = recipe;
    training.epochs = 1;
    training.epoch_size = CORPUS_SIZE;
    training.checkpoint = t->path;
    training.on_epoch = note_epoch;
    training.on_epoch_user = t;

    e3sym_corpus *corpus = unset_handle();
    e3sym_status status = checked(e3sym_corpus_create(&corpus, &t->error), &corpus);
    for (int i = 0; i < CORPUS_SIZE && !status; i++)
        status = e3sym_corpus_add(corpus, &t->shape, &t->error);
    if (!status) {
        e3sym_model *model = unset_handle();
        status = checked(e3sym_train(corpus, &training, &t->options, &model, &t->error), &model);
        e3sym_model_free(model);
    }
    e3sym_corpus_free(corpus);
    if (t->path)
        (void)remove(t->path);
    return status;
}

e3sym_status call_train_matching(trial *t) {
    return train(t, E3SYM_RECIPE_MATCHING);
}

e3sym_status call_train_paper(trial *t) {
    return train(t, E3SYM_RECIPE_PAPER);
}
