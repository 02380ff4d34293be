/* docs/training.md describes the format. */
#include "base/error.h"
#include "propose/e3sym/model.h"
#include "propose/e3sym/sealed_file.h"

static bool is_sound(const void *model) {
    return e3_model_is_sound(model);
}

static const e3_sealed_kind model_file = {
    {'E', '3', 'S', 'Y', 'M', 'N', 'E', 'T'}, "model file", 1, E3_WEIGHTS, is_sound};

e3sym_status e3sym_model_from_bytes(const void *bytes, size_t size, e3sym_model **model,
                                    e3sym_error *error) {
    if (model)
        *model = NULL;
    if (!bytes)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the bytes are NULL");
    e3sym_model read;
    E3_TRY(e3_sealed_parse(&model_file, bytes, size, &read, error));
    return e3_model_copy(&read, model, error);
}

e3sym_status e3sym_model_load(const char *path, e3sym_model **model, e3sym_error *error) {
    if (model)
        *model = NULL;
    if (!path)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the path is NULL");
    e3sym_model read;
    E3_TRY(e3_sealed_load(&model_file, path, &read, error));
    return e3_model_copy(&read, model, error);
}

e3sym_status e3sym_model_save(const e3sym_model *model, const char *path, e3sym_error *error) {
    if (!model || !path)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT, "the model or the path is NULL");
    return e3_sealed_save(&model_file, model, path, error);
}
