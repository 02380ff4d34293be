/* Each verb is defined in the file of its name. */
#pragma once

#include "arguments.h"

extern const verb detect_verb;
extern const verb view_verb;
extern const verb align_verb;
extern const verb deviation_verb;
extern const verb symmetrize_verb;
extern const verb complete_verb;
extern const verb sector_verb;
extern const verb pairs_verb;
extern const verb check_verb;
extern const verb parts_verb;
extern const verb compare_verb;
extern const verb bop_verb;
extern const verb info_verb;
extern const verb sample_verb;
extern const verb train_verb;
extern const verb eval_verb;
extern const verb features_verb;
