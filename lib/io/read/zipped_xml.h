/* The XML parts of a ZIP archive, as a stream of tags. */
#pragma once

#include "io/source.h"

/* `name` has no namespace prefix. `attributes` is NULL for an end tag. */
typedef e3sym_status e3_tag_fn(void *context, const char *part, const char *name,
                               const char **attributes);

/* Reads each part whose name ends in one of the `extensions`, which have spaces between them. The
 * name of a part is in the arena. An archive that would expand hugely is refused. */
e3sym_status e3_read_zipped_xml(e3_source *source, const char *extensions, e3_arena *arena,
                                e3_tag_fn *on_tag, void *context);

/* The value of the attribute with this name after any prefix, or NULL. */
const char *e3_xml_attribute(const char **attributes, const char *name);
