#include "io/read/zipped_xml.h"

#include "io/read/formats.h"

#include <expat.h>
#include <unzip.h>

enum {
    BASE_EXPANSION = 16 << 20,
    CHUNK_BYTES = 256 << 10,
    LONGEST_TAG = 8 << 20, /* expat scans an unfinished one again with each chunk */
    MOST_DEPTH = 256,
    NAME_BYTES = 1024
};

typedef struct {
    e3_source *source;
    unzFile archive;
    e3_tag_fn *on_tag;
    void *context;
    const char *part;
    XML_Parser parser;
    int depth;
} walk;

static const char *without_prefix(const char *name) {
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

const char *e3_xml_attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (!strcmp(without_prefix(attributes[0]), name))
            return attributes[1];
    return NULL;
}

static void pass_tag(void *context, const char *name, const char **attributes) {
    walk *in = context;
    in->source->line = XML_GetCurrentLineNumber(in->parser);
    in->depth += attributes ? 1 : -1;
    if (in->depth > MOST_DEPTH)
        e3_source_report(in->source, E3SYM_ERROR_LIMIT, "its XML is nested past %d deep",
                         MOST_DEPTH);
    if (in->source->status || in->on_tag(in->context, in->part, without_prefix(name), attributes))
        XML_StopParser(in->parser, XML_FALSE);
}

static void pass_end_tag(void *context, const char *name) {
    pass_tag(context, name, NULL);
}

/* Its entities could expand without bound. */
static void refuse_doctype(void *context) {
    walk *in = context;
    e3_source_report(in->source, E3SYM_ERROR_FORMAT, "its XML has a DOCTYPE, which is not allowed");
    XML_StopParser(in->parser, XML_FALSE);
}

static e3sym_status parse_chunks(walk *in) {
    XML_SetUserData(in->parser, in);
    XML_SetElementHandler(in->parser, pass_tag, pass_end_tag);
    XML_SetEndDoctypeDeclHandler(in->parser, refuse_doctype);
    int64_t fed = 0;
    for (int size = 1; size;) {
        void *chunk = XML_GetBuffer(in->parser, CHUNK_BYTES);
        if (!chunk)
            return e3_no_memory(in->source);
        size = unzReadCurrentFile(in->archive, chunk, CHUNK_BYTES);
        if (size < 0)
            return e3_damaged(in->source, "%s cannot be unpacked", in->part);
        if (XML_ParseBuffer(in->parser, size, !size) != XML_STATUS_OK) {
            enum XML_Error fault = XML_GetErrorCode(in->parser);
            in->source->line = XML_GetCurrentLineNumber(in->parser);
            return fault == XML_ERROR_NO_MEMORY ? e3_no_memory(in->source)
                                                : e3_damaged(in->source, "%s is damaged: %s",
                                                             in->part, XML_ErrorString(fault));
        }
        fed += size;
        if (fed - XML_GetCurrentByteIndex(in->parser) > LONGEST_TAG)
            return e3_too_large(in->source, "a tag is past the limit of %d bytes", LONGEST_TAG);
    }
    return E3SYM_OK;
}

static e3sym_status read_part(walk *in) {
    if (unzOpenCurrentFile(in->archive) != UNZ_OK)
        return e3_damaged(in->source, "%s cannot be unpacked", in->part);
    in->parser = XML_ParserCreate(NULL);
    e3sym_status status = in->parser ? parse_chunks(in) : e3_no_memory(in->source);
    XML_ParserFree(in->parser);
    in->source->line = 0;
    if (unzCloseCurrentFile(in->archive) != UNZ_OK && !status)
        return e3_damaged(in->source, "%s fails its checksum", in->part);
    return status;
}

/* minizip unpacks no more than the size that an entry states. */
static e3sym_status read_parts(walk *in, const char *extensions, e3_arena *arena) {
    uint64_t room = BASE_EXPANSION + E3_MOST_EXPANSION * in->source->size;
    int found = unzGoToFirstFile(in->archive);
    for (; found == UNZ_OK; found = unzGoToNextFile(in->archive)) {
        char name[NAME_BYTES] = "";
        unz_file_info64 about;
        if (unzGetCurrentFileInfo64(in->archive, &about, name, sizeof name - 1, NULL, 0, NULL, 0))
            break;
        if (!e3_is_among(e3_extension(name, NULL), extensions) || strstr(name, "__MACOSX/"))
            continue;
        if (about.uncompressed_size > room)
            return e3_too_large(in->source, "it expands past the limit for its size");
        room -= about.uncompressed_size;
        in->part = e3_copy_text(arena, e3_text_of(name));
        E3_TRY(in->part ? read_part(in) : e3_no_memory(in->source));
    }
    return found == UNZ_END_OF_LIST_OF_FILE
               ? E3SYM_OK
               : e3_damaged(in->source, "its list of parts is damaged");
}

static void *open_bytes(void *context, const void *name, int mode) {
    const e3_text *bytes = context;
    (void)name;
    (void)mode;
    return fmemopen((void *)bytes->at, e3_length(*bytes), "rb");
}

e3sym_status e3_read_zipped_xml(e3_source *source, const char *extensions, e3_arena *arena,
                                e3_tag_fn *on_tag, void *context) {
    const char *start = e3_source_take(source, source->size);
    if (!start)
        return source->status;
    zlib_filefunc64_def access;
    fill_fopen64_filefunc(&access);
    access.zopen64_file = open_bytes;
    access.opaque = &(e3_text){start, start + source->size};
    walk in = {.source = source,
               .archive = unzOpen2_64("", &access),
               .on_tag = on_tag,
               .context = context};
    if (!in.archive)
        return e3_damaged(source, "it is not a whole ZIP archive");
    e3sym_status status = read_parts(&in, extensions, arena);
    unzClose(in.archive);
    return status;
}
