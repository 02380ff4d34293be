#include "io/gzip.h"

enum {
    /* A mask of 512 cubed doubles is this large, and packs as tightly as deflate can. */
    BASE_INFLATED_BYTES = 1 << 30,
    STEP_BYTES = 256 << 10,
    PACKED_BYTES = 16 << 10,
    GZIP_WINDOW = 16 + MAX_WBITS /* how zlib is asked for gzip */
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
    if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
        return e3_no_memory(source);
    /* bgzip and `cat` make several members. What follows the last is padding. */
    while (!inflate_member(source, &stream, &inflated) && e3_at_gzip(source))
        continue;
    inflateEnd(&stream);
    e3_source_replace(source, inflated);
    return source->status;
}

/* The fastest level is several times as quick as the default, for files about a quarter larger. */
bool e3_pack_begin(e3_packer *packer, bool is_gzip, e3_bytes_fn *take, void *context) {
    *packer = (e3_packer){.take = take, .context = context};
    return deflateInit2(&packer->state, Z_BEST_SPEED, Z_DEFLATED,
                        is_gzip ? GZIP_WINDOW : -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) == Z_OK;
}

e3sym_status e3_pack(e3_packer *packer, e3_text bytes, bool are_last) {
    z_stream *state = &packer->state;
    e3sym_status status;
    state->next_in = (const Bytef *)bytes.at;
    do {
        Bytef packed[PACKED_BYTES];
        size_t left = (size_t)(bytes.end - (const char *)state->next_in);
        state->avail_in = left < UINT32_MAX ? (uInt)left : UINT32_MAX;
        state->next_out = packed;
        state->avail_out = sizeof packed;
        (void)deflate(state, are_last && left <= UINT32_MAX ? Z_FINISH : Z_NO_FLUSH);
        status =
            packer->take(packer->context, e3_text_at(packed, sizeof packed - state->avail_out));
    } while (!status && (!state->avail_out || (const char *)state->next_in < bytes.end));
    if (status || are_last)
        deflateEnd(state);
    return status;
}

e3sym_status e3_put_in_stream(void *stream, e3_text bytes) {
    (void)fwrite(bytes.at, 1, e3_length(bytes), stream);
    return E3SYM_OK;
}
