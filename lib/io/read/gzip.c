#include "io/read/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

enum {
    /* A mask of 512 cubed doubles is this large, and packs as tightly as deflate can. */
    BASE_INFLATED_BYTES = 1 << 30,
    STEP_BYTES = 256 << 10
};

bool e3_at_gzip(e3_source *source) {
    return e3_source_load(source, 3) && !memcmp(source->window.at, "\x1f\x8b\x08", 3);
}

static e3sym_status inflate_member(e3_source *source, z_stream *stream, e3_list *inflated) {
    uint64_t most = BASE_INFLATED_BYTES + E3_MOST_EXPANSION * source->size;
    for (int state = inflateReset(stream); state != Z_STREAM_END;) {
        if (!e3_list_reserve(inflated, STEP_BYTES, 1))
            return e3_no_memory(source);
        const char *packed = "";
        stream->avail_in = (uInt)e3_source_take_records(source, 1, STEP_BYTES, &packed);
        stream->next_in = (const Bytef *)packed;
        stream->avail_out = STEP_BYTES;
        stream->next_out = (Bytef *)inflated->items + inflated->count;
        state = inflate(stream, Z_NO_FLUSH);
        source->window.at -= stream->avail_in;
        inflated->count += STEP_BYTES - stream->avail_out;
        if (state == Z_MEM_ERROR)
            return e3_no_memory(source);
        if (state == Z_BUF_ERROR)
            return e3_damaged(source, "the file ends inside its gzip stream");
        if (state != Z_OK && state != Z_STREAM_END)
            return e3_damaged(source, "its gzip stream is damaged: %s", stream->msg);
        if (inflated->count > most)
            return e3_too_large(source, "it inflates past the limit of %llu bytes for its size",
                                (unsigned long long)most);
    }
    return E3SYM_OK;
}

e3sym_status e3_gunzip(e3_source *source) {
    z_stream stream = {0};
    e3_list inflated = {0};
    if (inflateInit2(&stream, E3_GZIP_WINDOW) != Z_OK)
        return e3_no_memory(source);
    /* bgzip and `cat` make several members. What follows the last is padding. */
    while (!inflate_member(source, &stream, &inflated) && e3_at_gzip(source))
        continue;
    inflateEnd(&stream);
    e3_list_free(&source->buffer);
    source->buffer = inflated;
    e3_source_borrow(source, inflated.items ? inflated.items : "", inflated.count);
    return source->status;
}
