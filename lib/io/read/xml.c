/* A mesh is a million empty elements such as <vertex x="1" y="2" z="3"/>, on which expat spends
 * five times as long as inflating them takes. Where expat stands between two tags, those that are
 * written just so are read here and kept from it. It gets all else, and the rest is XML without
 * them.
 */
#include "io/read/xml.h"

#include <expat.h>

enum {
    PIECE_BYTES = 256 << 10,
    LONGEST_TAG = 8 << 20, /* expat scans an unfinished one again with each piece */
    MOST_DEPTH = 256,
    LONGEST_PLAIN_TAG = 256,
    MOST_PLAIN_ATTRIBUTES = 8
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
        if (*given == *name && given[1] == name[1] && (!name[1] || !strcmp(given, name)))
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
    xml->source->line = XML_GetCurrentLineNumber(xml->parser) + xml->bypassed_lines;
    xml->depth += attributes ? 1 : -1;
    xml->is_between_tags = xml->depth && (uint32_t)e3_xml_tag_end(xml) == (uint32_t)xml->fed;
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
    xml->source->line = XML_GetCurrentLineNumber(xml->parser) + xml->bypassed_lines;
    return fault == XML_ERROR_NO_MEMORY ? e3_no_memory(xml->source)
                                        : e3_damaged(xml->source, "%.100s is damaged: %s",
                                                     xml->title, XML_ErrorString(fault));
}

static char *pass_name(char *at) {
    while (e3_is_letter(*at) || e3_is_digit(*at))
        at++;
    return at;
}

/* Cuts the inside of a tag into its name and attributes, if it is plain. */
static bool split_plain_tag(char *at, const char **attributes) {
    at = pass_name(at);
    for (int count = 0; count < MOST_PLAIN_ATTRIBUTES && *at == ' ' && e3_is_letter(at[1]);
         count++) {
        *at++ = '\0';
        *attributes++ = at;
        at = pass_name(at);
        if (at[0] != '=' || at[1] != '"')
            return false;
        *at = '\0';
        *attributes++ = at += 2;
        while (*at > '&' && *at != '<')
            at++;
        if (*at != '"')
            return false;
        *at++ = '\0';
    }
    *attributes = NULL;
    bool is_empty_element = !memcmp(at + (*at == ' '), "/", 2);
    *at = '\0';
    return is_empty_element;
}

static e3sym_status take_plain_tags(e3_xml *xml, e3_text *bytes) {
    char tag[LONGEST_PLAIN_TAG + 3] = "";
    const char *attributes[2 * MOST_PLAIN_ATTRIBUTES + 1];
    for (e3_text rest = *bytes;; bytes->at = rest.at) {
        size_t lines = 0;
        for (; rest.at < rest.end && e3_is_blank(*rest.at); rest.at++)
            lines += *rest.at == '\n';
        e3_text inside = e3_before(rest, '>');
        if (inside.end == rest.end || e3_length(inside) > LONGEST_PLAIN_TAG || *rest.at != '<' ||
            !e3_is_letter(rest.at[1]) || inside.end[-1] != '/')
            return E3SYM_OK;
        memcpy(tag, inside.at, e3_length(inside));
        tag[e3_length(inside)] = '\0';
        if (!split_plain_tag(tag + 1, attributes))
            return E3SYM_OK;
        xml->bypassed_lines += lines;
        xml->source->line += lines;
        E3_TRY(xml->on_tag(xml->context, tag + 1, attributes));
        E3_TRY(xml->on_tag(xml->context, tag + 1, NULL));
        rest.at = inside.end + 1;
    }
}

/* expat is fed a tag at a time, unless that keeps leaving it inside something longer. */
e3sym_status e3_xml_feed(void *xml, e3_text bytes) {
    enum {
        MOST_MISSES = 4
    };
    e3_xml *in = xml;
    for (int misses = in->is_bulky ? 0 : MOST_MISSES; !in->is_stopped; misses++) {
        if (in->is_bulky && in->is_between_tags) {
            E3_TRY(take_plain_tags(in, &bytes));
            misses = 0;
        }
        size_t count = e3_length(bytes) < PIECE_BYTES ? e3_length(bytes) : PIECE_BYTES;
        size_t to_tag_end = misses < MOST_MISSES ? e3_length(e3_before(bytes, '>')) + 1 : count;
        count = to_tag_end < count ? to_tag_end : count;
        if (!count)
            break;
        in->is_between_tags = false;
        in->fed += (int64_t)count;
        E3_TRY(parse(in, bytes.at, count));
        bytes.at += count;
        /* Where long has 32 bits, so has expat's count. */
        if (!in->is_between_tags && !in->is_stopped &&
            (uint32_t)(in->fed - XML_GetCurrentByteIndex(in->parser)) > LONGEST_TAG)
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
