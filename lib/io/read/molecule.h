/* Chemistry's XYZ, which shares its extension with tables, and the elements. */
#pragma once

#include "io/read/reader.h"

bool e3_holds_molecule(e3_source *source);
e3_read_fn e3_read_molecule;

/* Whether a word is an element's symbol and nothing more. */
bool e3_is_element(e3_text word);

/* The symbol that a word such as "CL", "C12" or "17" stands for; otherwise the word itself. */
e3_text e3_element_of(e3_text word);
