#include "io/read/xml.h"

#include <expat.h>

enum {
    PIECE_BYTES = 256 << 10,
    LONGEST_TAG = 8 << 20, /* expat scans an unfinished one again with each piece */
    MOST_DEPTH = 256
};

static const char *without_prefix(const char *name) {
    for (const char *at = name; *at; at++)
        if (*at == ':')
            return at + 1;
    return name;
}

const char *e3_xml_attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2) {
        const char *given = without_prefix(attributes[0]);
        if (*given == *name && !strcmp(given, name))
            return attributes[1];
    }
    return NULL;
}

size_t e3_xml_tag_end(const e3_xml *xml) {
    return (size_t)XML_GetCurrentByteIndex(xml->parser) +
           (size_t)XML_GetCurrentByteCount(xml->parser);
}

static void pass_tag(void *context, const char *name, const char **attributes) {
    e3_xml *xml = context;
    xml->source->line = XML_GetCurrentLineNumber(xml->parser);
    xml->depth += attributes ? 1 : -1;
    if (xml->depth > MOST_DEPTH)
        e3_source_report(xml->source, E3SYM_ERROR_LIMIT, "its XML is nested past %d deep",
                         MOST_DEPTH);
    if (xml->source->status || xml->on_tag(xml->context, without_prefix(name), attributes) ||
        xml->is_stopped)
        XML_StopParser(xml->parser, XML_FALSE);
}

static void pass_end_tag(void *context, const char *name) {
    pass_tag(context, name, NULL);
}

/* Its entities could expand without bound. */
static void refuse_doctype(void *context) {
    e3_xml *xml = context;
    e3_source_report(xml->source, E3SYM_ERROR_FORMAT,
                     "its XML has a DOCTYPE, which is not allowed");
    XML_StopParser(xml->parser, XML_FALSE);
}

static e3sym_status parse(e3_xml *xml, const char *bytes, size_t count) {
    if (!xml->parser) {
        xml->parser = XML_ParserCreate(NULL);
        if (!xml->parser)
            return e3_no_memory(xml->source);
        XML_SetUserData(xml->parser, xml);
        XML_SetElementHandler(xml->parser, pass_tag, pass_end_tag);
        XML_SetEndDoctypeDeclHandler(xml->parser, refuse_doctype);
    }
    if (xml->is_stopped || XML_Parse(xml->parser, bytes, (int)count, !count) == XML_STATUS_OK ||
        xml->is_stopped || xml->source->status)
        return xml->source->status;
    enum XML_Error fault = XML_GetErrorCode(xml->parser);
    xml->source->line = XML_GetCurrentLineNumber(xml->parser);
    return fault == XML_ERROR_NO_MEMORY ? e3_no_memory(xml->source)
                                        : e3_damaged(xml->source, "%.100s is damaged: %s",
                                                     xml->title, XML_ErrorString(fault));
}

e3sym_status e3_xml_feed(void *xml, e3_text bytes) {
    e3_xml *in = xml;
    for (size_t count; e3_length(bytes) && !in->is_stopped; bytes.at += count) {
        count = e3_length(bytes) < PIECE_BYTES ? e3_length(bytes) : PIECE_BYTES;
        E3_TRY(parse(in, bytes.at, count));
        in->fed += (int64_t)count;
        /* Where long has 32 bits, so has expat's count. */
        if ((uint32_t)(in->fed - XML_GetCurrentByteIndex(in->parser)) > LONGEST_TAG)
            return e3_too_large(in->source, "a tag is past the limit of %d bytes", LONGEST_TAG);
    }
    return E3SYM_OK;
}

e3sym_status e3_xml_end(e3_xml *xml, e3sym_status status) {
    status = status ? status : parse(xml, "", 0);
    XML_ParserFree(xml->parser);
    xml->source->line = 0;
    return status;
}
