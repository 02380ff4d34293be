#include "propose/e3sym/sealed_file.h"

#include "base/error.h"
#include "base/os.h"
#include "base/replace_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    WORD = 4,
    MAGIC = 8,
    HEADER = MAGIC + WORD
};

static size_t size_of(const e3_sealed_kind *kind) {
    return HEADER + WORD * kind->words + WORD;
}

static uint32_t get_word(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static void put_word(uint8_t *bytes, uint32_t word) {
    for (int i = 0; i < WORD; i++)
        bytes[i] = (uint8_t)(word >> 8 * i);
}

/* That of zlib and PNG. */
static uint32_t crc32_of(const uint8_t *bytes, size_t size) {
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320U : 0);
    }
    return ~crc;
}

void e3_seal(uint8_t *bytes, size_t size) {
    put_word(bytes + size - WORD, crc32_of(bytes, size - WORD));
}

e3sym_status e3_sealed_save(const e3_sealed_kind *kind, const void *payload, const char *path,
                            e3sym_error *error) {
    size_t size = size_of(kind);
    uint8_t *bytes = malloc(size);
    if (!bytes)
        return e3_out_of_memory(error);
    memcpy(bytes, kind->magic, MAGIC);
    put_word(bytes + MAGIC, kind->version);
    for (size_t i = 0; i < kind->words; i++) {
        uint32_t word;
        memcpy(&word, (const char *)payload + WORD * i, WORD);
        put_word(bytes + HEADER + WORD * i, word);
    }
    e3_seal(bytes, size);
    e3sym_status status = e3_replace_file_with(path, bytes, size, error);
    free(bytes);
    return status;
}

e3sym_status e3_sealed_parse(const e3_sealed_kind *kind, const void *bytes, size_t size,
                             void *payload, e3sym_error *error) {
    const uint8_t *start = bytes;
    const char *name = kind->name;
    if (size < MAGIC || memcmp(start, kind->magic, MAGIC) != 0)
        return e3_fail(error, E3SYM_ERROR_FORMAT,
                       size ? "this is not an e3sym %s" : "the %s is empty", name);
    if (size >= HEADER && get_word(start + MAGIC) != kind->version)
        return e3_fail(error, E3SYM_ERROR_FORMAT,
                       "the %s is damaged or from a later release: its version is %lu, not %lu",
                       name, (unsigned long)get_word(start + MAGIC), (unsigned long)kind->version);
    if (size != size_of(kind))
        return e3_fail(error, E3SYM_ERROR_FORMAT, "the %s is damaged: it is too %s", name,
                       size < size_of(kind) ? "short" : "long");
    if (get_word(start + size - WORD) != crc32_of(start, size - WORD))
        return e3_fail(error, E3SYM_ERROR_FORMAT, "the %s is damaged: its checksum is wrong", name);
    for (size_t i = 0; i < kind->words; i++) {
        uint32_t word = get_word(start + HEADER + WORD * i);
        memcpy((char *)payload + WORD * i, &word, WORD);
    }
    if (!kind->is_sound(payload))
        return e3_fail(error, E3SYM_ERROR_FORMAT,
                       "the %s is damaged: a weight is huge or not a number", name);
    return E3SYM_OK;
}

static e3sym_status cannot_read(const e3_sealed_kind *kind, e3sym_error *error) {
    return e3_fail(error, E3SYM_ERROR_FILE, "cannot read the %s: %s", kind->name, strerror(errno));
}

static e3sym_status read_stream(const e3_sealed_kind *kind, FILE *stream, void *payload,
                                e3sym_error *error) {
    size_t room = size_of(kind) + 1; /* to see that it is too long */
    uint8_t *bytes = malloc(room);
    if (!bytes)
        return e3_out_of_memory(error);
    size_t size = fread(bytes, 1, room, stream);
    e3sym_status status = ferror(stream) ? cannot_read(kind, error)
                                         : e3_sealed_parse(kind, bytes, size, payload, error);
    free(bytes);
    return status;
}

e3sym_status e3_sealed_load(const e3_sealed_kind *kind, const char *path, void *payload,
                            e3sym_error *error) {
    e3sym_error cause;
    FILE *stream = e3_open(path);
    e3sym_status status =
        stream ? read_stream(kind, stream, payload, &cause) : cannot_read(kind, &cause);
    if (stream)
        fclose(stream);
    return status == E3SYM_OK ? status : e3_fail(error, status, "%s: %s", path, cause.message);
}
