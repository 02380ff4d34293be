#include "io/zip.h"

#include "io/binary.h"
#include "io/gzip.h"

#include <stdlib.h>

enum {
    BASE_EXPANSION = 16 << 20,
    PIECE_BYTES = 256 << 10,
    ENCRYPTED = 1,
    ZIP64_FIELD = 1,
    /* The fixed parts of the records. */
    LOCAL_SIZE = 30,
    ENTRY_SIZE = 46,
    END_SIZE = 22,
    LOCATOR_SIZE = 20,
    END64_SIZE = 56
};

/* The record at an offset, or NULL unless it is whole and has the signature. */
static const char *record_at(e3_text bytes, uint64_t offset, size_t size, const char *signature) {
    bool fits = offset <= e3_length(bytes) && size <= e3_length(bytes) - offset;
    return fits && !memcmp(bytes.at + offset, signature, 4) ? bytes.at + offset : NULL;
}

/* The end record is last but for a comment. ZIP64 puts a larger one before it. */
static bool find_directory(e3_text bytes, uint64_t *offset, uint64_t *count) {
    for (size_t back = END_SIZE; back <= e3_length(bytes) && back <= END_SIZE + UINT16_MAX;
         back++) {
        uint64_t at = e3_length(bytes) - back;
        const char *end = record_at(bytes, at, END_SIZE, "PK\5\6");
        if (!end)
            continue;
        const char *locator = record_at(bytes, at - LOCATOR_SIZE, LOCATOR_SIZE, "PK\6\7");
        const char *end64 =
            locator ? record_at(bytes, e3_uint64_at(locator + 8), END64_SIZE, "PK\6\6") : NULL;
        *count = end64 ? e3_uint64_at(end64 + 32) : e3_uint16_at(end + 10);
        *offset = end64 ? e3_uint64_at(end64 + 48) : e3_uint32_at(end + 16);
        return *count <= e3_length(bytes) / ENTRY_SIZE;
    }
    return false;
}

/* The ZIP64 field holds, in this order, just those numbers that the entry gives as all ones. */
static void widen(e3_zip_entry *entry, e3_text extra) {
    uint64_t *numbers[] = {&entry->size, &entry->packed_size, &entry->offset};
    while (e3_length(extra) >= 4 && e3_uint16_at(extra.at + 2) <= e3_length(extra) - 4) {
        bool is_zip64 = e3_uint16_at(extra.at) == ZIP64_FIELD;
        e3_text field = {extra.at + 4, extra.at + 4 + e3_uint16_at(extra.at + 2)};
        for (int i = 0; is_zip64 && i < 3 && e3_length(field) >= sizeof(uint64_t); i++)
            if (*numbers[i] == UINT32_MAX) {
                *numbers[i] = e3_uint64_at(field.at);
                field.at += sizeof(uint64_t);
            }
        extra.at = field.end;
    }
}

/* Some archivers on Windows write backslashes. */
static int folded(char letter) {
    return letter == '\\' ? '/' : (uint8_t)e3_lower(letter);
}

static int by_name(const void *a, const void *b) {
    const char *left = ((const e3_zip_entry *)a)->name, *right = ((const e3_zip_entry *)b)->name;
    left += *left == '/';
    right += *right == '/';
    for (; *left && folded(*left) == folded(*right); left++)
        right++;
    return folded(*left) - folded(*right);
}

e3sym_status e3_zip_open(e3_source *source, e3_arena *arena, e3_zip *zip) {
    *zip = (e3_zip){.source = source, .room = BASE_EXPANSION + E3_MOST_EXPANSION * source->size};
    E3_TRY(e3_take_all(source, &zip->bytes));
    uint64_t offset, count;
    if (!find_directory(zip->bytes, &offset, &count))
        return e3_damaged(source, "it is not a whole ZIP archive");
    zip->entries = E3_NEW(arena, e3_zip_entry, count);
    if (!zip->entries)
        return e3_no_memory(source);
    for (; zip->count < count; zip->count++) {
        const char *at = record_at(zip->bytes, offset, ENTRY_SIZE, "PK\1\2");
        size_t name = at ? e3_uint16_at(at + 28) : 0, extra = at ? e3_uint16_at(at + 30) : 0;
        if (!at || name + extra > e3_length(zip->bytes) - offset - ENTRY_SIZE)
            return e3_damaged(source, "its list of parts is damaged");
        const char *after_name = at + ENTRY_SIZE + name;
        e3_zip_entry *entry = &zip->entries[zip->count];
        *entry = (e3_zip_entry){.name = e3_copy_text(arena, (e3_text){at + ENTRY_SIZE, after_name}),
                                .flags = e3_uint16_at(at + 8),
                                .method = e3_uint16_at(at + 10),
                                .checksum = e3_uint32_at(at + 16),
                                .packed_size = e3_uint32_at(at + 20),
                                .size = e3_uint32_at(at + 24),
                                .offset = e3_uint32_at(at + 42)};
        if (!entry->name)
            return e3_no_memory(source);
        widen(entry, (e3_text){after_name, after_name + extra});
        offset += ENTRY_SIZE + name + extra + e3_uint16_at(at + 32);
    }
    qsort(zip->entries, zip->count, sizeof *zip->entries, by_name);
    return E3SYM_OK;
}

const e3_zip_entry *e3_zip_find(const e3_zip *zip, const char *name) {
    return bsearch(&(e3_zip_entry){.name = name}, zip->entries, zip->count, sizeof *zip->entries,
                   by_name);
}

/* The next piece of an entry, which is empty at its end and where it is damaged. */
static e3sym_status next_piece(z_stream *stream, e3_text *packed, char *room, e3_text *piece) {
    size_t offered = e3_length(*packed) < UINT32_MAX ? e3_length(*packed) : UINT32_MAX;
    if (!room) {
        *piece =
            (e3_text){packed->at, packed->at + (offered < PIECE_BYTES ? offered : PIECE_BYTES)};
        packed->at = piece->end;
        return E3SYM_OK;
    }
    stream->next_in = (const Bytef *)packed->at;
    stream->avail_in = (uInt)offered;
    stream->next_out = (Bytef *)room;
    stream->avail_out = PIECE_BYTES;
    int state = inflate(stream, Z_NO_FLUSH);
    packed->at = (const char *)stream->next_in;
    *piece = (e3_text){room, state < 0 ? room : (char *)stream->next_out};
    return state == Z_MEM_ERROR ? E3SYM_ERROR_MEMORY : E3SYM_OK;
}

static e3sym_status pass_pieces(e3_source *source, const e3_zip_entry *entry, e3_text packed,
                                z_stream *stream, char *room, e3_bytes_fn *take, void *context) {
    uLong checksum = 0;
    e3_text piece;
    for (uint64_t left = entry->size; left; left -= e3_length(piece)) {
        if (next_piece(stream, &packed, room, &piece))
            return e3_no_memory(source);
        if (!e3_length(piece) || e3_length(piece) > left)
            return e3_damaged(source, "%.100s cannot be unpacked", entry->name);
        checksum = crc32_z(checksum, (const Bytef *)piece.at, e3_length(piece));
        E3_TRY(take(context, piece));
    }
    return checksum == entry->checksum
               ? E3SYM_OK
               : e3_damaged(source, "%.100s fails its checksum", entry->name);
}

e3sym_status e3_zip_unpack(e3_zip *zip, const e3_zip_entry *entry, e3_bytes_fn *take,
                           void *context) {
    e3_source *source = zip->source;
    /* Entries may share their packed bytes, so reading those counts too. */
    uint64_t work = entry->size > entry->packed_size ? entry->size : entry->packed_size;
    if (work > zip->room)
        return e3_too_large(source, "it expands past the limit for its size");
    zip->room -= work;
    if (entry->flags & ENCRYPTED || (entry->method && entry->method != Z_DEFLATED))
        return e3_damaged(source, "%.100s is encrypted, or packed other than by deflate",
                          entry->name);
    const char *local = record_at(zip->bytes, entry->offset, LOCAL_SIZE, "PK\3\4");
    size_t header = local ? LOCAL_SIZE + e3_uint16_at(local + 26) + e3_uint16_at(local + 28) : 0;
    if (!local || header + entry->packed_size > e3_length(zip->bytes) - entry->offset)
        return e3_damaged(source, "%.100s cannot be unpacked", entry->name);
    e3_text packed = {local + header, local + header + entry->packed_size};
    z_stream stream = {0};
    char *room = entry->method ? malloc(PIECE_BYTES) : NULL;
    e3sym_status status = entry->method && (!room || inflateInit2(&stream, -MAX_WBITS) != Z_OK)
                              ? e3_no_memory(source)
                              : pass_pieces(source, entry, packed, &stream, room, take, context);
    inflateEnd(&stream);
    free(room);
    return status;
}

/* ---- Writing ---- */

static bool append(e3_list *list, const void *bytes, size_t count) {
    return e3_list_append(list, bytes, count, 1);
}

static e3sym_status keep_packed(void *list, e3_text bytes) {
    return append(list, bytes.at, e3_length(bytes)) ? E3SYM_OK : E3SYM_ERROR_MEMORY;
}

/* A fixed date, the format's first day, makes equal shapes equal files. */
static bool put_part(FILE *stream, e3_zip_part part, uint32_t *offset, e3_list *packed,
                     e3_list *directory) {
    e3_packer packer;
    packed->count = 0;
    if (!e3_pack_begin(&packer, false, keep_packed, packed) || e3_pack(&packer, part.bytes, true))
        return false;
    const uint16_t version = 20, first_day = 1 << 5 | 1, name_size = (uint16_t)strlen(part.name);
    const uint16_t start[] = {version, 0, Z_DEFLATED, 0, first_day}, end[] = {name_size, 0};
    const uint32_t sizes[] = {
        (uint32_t)crc32_z(0, (const Bytef *)part.bytes.at, e3_length(part.bytes)),
        (uint32_t)packed->count, (uint32_t)e3_length(part.bytes)};
    size_t shared = directory->count + 4 + sizeof version;
    if (!append(directory, "PK\1\2", 4) || !append(directory, &version, sizeof version) ||
        !append(directory, start, sizeof start) || !append(directory, sizes, sizeof sizes) ||
        !append(directory, end, sizeof end) || !append(directory, (char[10]){0}, 10) ||
        !append(directory, offset, sizeof *offset) || !append(directory, part.name, name_size))
        return false;
    (void)fwrite("PK\3\4", 1, 4, stream);
    (void)fwrite((char *)directory->items + shared, 1, LOCAL_SIZE - 4, stream);
    (void)fwrite(part.name, 1, name_size, stream);
    (void)fwrite(packed->items, 1, packed->count, stream);
    *offset += (uint32_t)(LOCAL_SIZE + name_size + packed->count);
    return true;
}

e3sym_status e3_zip_write(FILE *stream, const e3_zip_part *parts, size_t count,
                          e3sym_error *error) {
    const uint64_t most_bytes = 4000000000; /* leaves 32 bits room for the records */
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += e3_length(parts[i].bytes);
    if (total > most_bytes)
        return e3_fail(error, E3SYM_ERROR_LIMIT, "the archive would unpack to more than 4 GB");
    e3_list packed = {0}, directory = {0};
    uint32_t offset = 0;
    bool done = true;
    for (size_t i = 0; done && i < count; i++)
        done = put_part(stream, parts[i], &offset, &packed, &directory);
    const uint16_t counts[] = {0, 0, (uint16_t)count, (uint16_t)count};
    const uint32_t place[] = {(uint32_t)directory.count, offset};
    done = done && append(&directory, "PK\5\6", 4) && append(&directory, counts, sizeof counts) &&
           append(&directory, place, sizeof place) && append(&directory, "\0", 2);
    if (done)
        (void)fwrite(directory.items, 1, directory.count, stream);
    e3_list_free(&packed);
    e3_list_free(&directory);
    return done ? E3SYM_OK : e3_out_of_memory(error);
}
