#include "fuzz/reader.h"

FUZZ_READER("input.cif")
