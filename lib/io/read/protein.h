/* Macromolecules in the formats of the Protein Data Bank, as their first biological assembly. */
#pragma once

#include "io/read/reader.h"

e3_read_fn e3_read_pdb, e3_read_mmcif;
