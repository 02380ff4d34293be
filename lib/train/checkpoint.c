#include "train/checkpoint.h"

#include "base/error.h"
#include "base/os.h"
#include "propose/e3sym/sealed_file.h"

#include <string.h>

static bool is_sound(const void *state) {
    return e3_model_is_sound(&((const e3_checkpoint *)state)->model);
}

static const e3_sealed_kind checkpoint_file = {{'E', '3', 'S', 'Y', 'M', 'R', 'U', 'N'},
                                               "checkpoint",
                                               1,
                                               sizeof(e3_checkpoint) / sizeof(uint32_t),
                                               is_sound};

e3sym_status e3_checkpoint_save(const e3_checkpoint *state, const char *path, e3sym_error *error) {
    return e3_sealed_save(&checkpoint_file, state, path, error);
}

e3sym_status e3_checkpoint_resume(e3_checkpoint *state, const char *path, bool *found,
                                  e3sym_error *error) {
    *found = e3_stat(path).kind != E3_PATH_NONE;
    if (!*found)
        return E3SYM_OK;
    e3_checkpoint saved;
    E3_TRY(e3_sealed_load(&checkpoint_file, path, &saved, error));
    if (memcmp(saved.run, state->run, sizeof saved.run) != 0)
        return e3_fail(error, E3SYM_ERROR_ARGUMENT,
                       "%s: the checkpoint is from a run with other shapes or settings; repeat "
                       "those, or remove it",
                       path);
    *state = saved;
    return E3SYM_OK;
}
