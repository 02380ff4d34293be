#include "base/os.h"
#include "e3sym.h"
#include "in_order.h"
#include "output.h"
#include "progress.h"
#include "verbs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int print_epoch(void *user, const e3sym_epoch *epoch) {
    (void)user;
    clear_progress();
    if (settings.json) {
        print_json(stdout,
                   json_pack("{si si so so sb}", "epoch", epoch->epoch, "epochs", epoch->epochs,
                             "loss", json_number(epoch->epoch ? epoch->loss : NAN), "validation",
                             json_number(epoch->validation), "resumed", epoch->resumed));
    } else {
        printf("epoch %d of %d: ", epoch->epoch, epoch->epochs);
        if (epoch->epoch)
            printf("loss %.4f, ", epoch->loss);
        printf("validation %.4f%s\n", epoch->validation,
               epoch->resumed ? " (resumed from the checkpoint)" : "");
    }
    fflush(stdout);
    return 0;
}

static int failure(const e3sym_error *error) {
    clear_progress();
    print_error(error->message);
    return EXIT_FAILURE;
}

static e3sym_status add_to_corpus(void *corpus, subject_file *subject, batch_job *job) {
    return e3sym_corpus_add(corpus, subject->shape, &job->error);
}

static void check_output(const char *out, const file_list *files) {
    if (e3_stat(out).kind == E3_PATH_FOLDER)
        usage_error(&train_verb, "--out names a folder, and must name a file");
    for (size_t i = 0; i < files->count; i++)
        if (same_file(out, files->paths[i]))
            usage_error(&train_verb, "--out names one of the shapes to train on");
}

static int train_and_save(const e3sym_corpus *corpus, const e3sym_training *training,
                          const char *out) {
    e3sym_options options = settings.options;
    options.progress = show_progress;
    e3sym_model *model;
    e3sym_error error;
    if (e3sym_train(corpus, training, &options, &model, &error) != E3SYM_OK)
        return failure(&error);
    clear_progress();
    e3sym_status status = e3sym_model_save(model, out, &error);
    e3sym_model_free(model);
    if (status != E3SYM_OK)
        return failure(&error);
    if (!same_file(training->checkpoint, out))
        e3_remove(training->checkpoint);
    return EXIT_SUCCESS;
}

static int train_on_files(const file_list *files, const e3sym_training *training, const char *out) {
    e3sym_corpus *corpus;
    e3sym_error error;
    if (e3sym_corpus_create(&corpus, &error) != E3SYM_OK)
        return failure(&error);
    gathering work = {.gather = add_to_corpus, .context = corpus, .failure_note = "skipped"};
    size_t skipped = gather_in_order(&work, files);
    if (!settings.json)
        printf("%zu shapes read, %zu skipped\n", files->count - skipped, skipped);
    int status = train_and_save(corpus, training, out);
    e3sym_corpus_free(corpus);
    return status;
}

static int run(int argc, char **argv) {
    e3sym_training training;
    e3sym_training_init(&training, sizeof training);
    const char *out = NULL;
    int seed = 0, recipe = 0;
    const option own[] = {
        {"out", "FILE", "the model file to write", .text = &out, .letter = 'o'},
        {"epochs", "N", "0 writes the initial weights (default: the recipe's)",
         .integer = &training.epochs},
        {"seed", "S", "of the initial weights and all else (default: 0)", .integer = &seed},
        {"recipe", "matching|paper", "what the encoders learn from", .choice = &recipe},
        {"epoch-size", "N", "shapes in an epoch (default: all, and at least 1024)",
         .integer = &training.epoch_size},
        {"batch-size", "N", "shapes in a step (default: the recipe's)",
         .integer = &training.batch_size},
        {"learning-rate", "R", "Adam's (default: the recipe's)", .number = &training.learning_rate},
        {"top-k-draws", "N", "of the paper's perturbed top-k (default: 1)",
         .integer = &training.top_k_draws},
        {"top-k-sigma", "S", "the deviation of its noise (default: 1e-4)",
         .number = &training.top_k_sigma},
        {"checkpoint", "FILE", "where the run's state is kept (default: beside the model)",
         .text = &training.checkpoint},
        {"json", NULL, "print one line of JSON for each epoch", .flag = &settings.json},
        {0}};
    const option_group groups[] = {{"Options", own},
                                   {NULL, thread_options},
                                   {"The E3Sym paper's parameters", paper_options},
                                   {0}};
    operand_list operands = parse_settings(&train_verb, groups, argc, argv);
    if (!out || !*out)
        usage_error(&train_verb, "train needs --out FILE");
    training.seed = (uint64_t)seed;
    training.recipe = (e3sym_recipe)recipe;
    training.on_epoch = print_epoch;
    e3sym_error error;
    if (e3sym_training_check(&training, &error) != E3SYM_OK)
        usage_error(&train_verb, "%s", error.message);

    file_list files = list_files(operands);
    check_output(out, &files);
    char *beside = needed(malloc(strlen(out) + sizeof ".checkpoint"));
    sprintf(beside, "%s.checkpoint", out);
    training.checkpoint = training.checkpoint ? training.checkpoint : beside;
    int status = files.failed     ? EXIT_FAILURE
                 : operands.count ? train_on_files(&files, &training, out)
                                  : train_and_save(NULL, &training, out);
    free(beside);
    free_files(&files);
    return status;
}

const verb train_verb = {
    "train", "[DIR]...", "train the E3Sym encoder, without labels",
    "Trains on the shapes in and below each folder, or on generated shapes if none is given, and\n"
    "writes a model for 'detect --model'. Files that cannot be read are named and skipped. If a "
    "run\n"
    "is stopped, the same command resumes it and ends with the same weights.",
    run};
