/* What a label for pose estimation keeps beside its public fields. */
#pragma once

#include "group/group.h"

/* In the input's coordinates. Cinfv, Dinfh and Kh stand for their rotations. */
e3_group e3_bop_group(const e3sym_bop *bop);
