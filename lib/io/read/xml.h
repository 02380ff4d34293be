/* XML as a stream of tags, through expat. Names lose their namespace prefixes. */
#pragma once

#include "io/source.h"

/* `attributes` is NULL for an end tag. */
typedef e3sym_status e3_tag_fn(void *context, const char *name, const char **attributes);

/* The caller sets the first five fields, and zeroes the rest. */
typedef struct {
    e3_source *source; /* for errors, which get the tag's line */
    const char *title; /* what they call the document */
    e3_tag_fn *on_tag;
    void *context;
    bool is_bulky; /* it has long runs of empty elements, and does not ask where tags end */

    struct XML_ParserStruct *parser;
    int depth;
    int64_t fed;
    size_t bypassed_lines;
    bool is_between_tags; /* expat has used all that it was fed */
    bool is_stopped;      /* on_tag sets it to leave the rest unparsed */
} e3_xml;

/* Parses the next bytes of the document. `xml` is an e3_xml. */
e3sym_status e3_xml_feed(void *xml, e3_text bytes);

/* Ends the document, unless `status` says that it has failed, and frees the parser. */
e3sym_status e3_xml_end(e3_xml *xml, e3sym_status status);

/* In on_tag: where the tag ends, in bytes from the start of the document. */
size_t e3_xml_tag_end(const e3_xml *xml);

/* NULL if the tag has none. */
const char *e3_xml_attribute(const char **attributes, const char *name);

/* Empty if the tag has none. */
static inline e3_text e3_xml_text(const char **attributes, const char *name) {
    const char *value = e3_xml_attribute(attributes, name);
    return e3_text_of(value ? value : "");
}
