/* Each verb is defined in the file of its name. */
#pragma once

#include "arguments.h"

extern const verb detect_verb;
extern const verb info_verb;
extern const verb sample_verb;
