#include "fuzz/reader.h"

FUZZ_READER("input.glb")
