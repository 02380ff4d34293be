/* VTK's XML formats. An array is text, or bytes that may be deflated and in base64, inside its tag
 * or appended after all of them. */
#include "io/base64.h"
#include "io/read/vtk.h"
#include "io/read/xml.h"

#include <math.h>
#include <zlib.h>

enum {
    DEFLATE_BEST_RATIO = 1032
};

/* A DataArray, which is decoded once the start of the appended data is known. */
typedef struct {
    e3_vtk_array values;
    int piece, cell_list; /* the latter is -1 for an array of the points */
    bool is_text, is_appended;
    e3_text data;
    int64_t offset;
} listed_array;

typedef struct {
    e3_vtk_piece *in;
    e3_xml xml;
    e3_text bytes, appended;
    bool is_big_endian, is_compressed, is_raw;
    e3_type header_type;
    E3_ARRAY(listed_array) arrays;

    int piece, cell_list;
    bool is_in_points, is_in_point_data, is_in_array;
    const char *normals, *texture_coordinates; /* the names of those arrays */
} document;

/* Bytes as they are, or in base64, where the header and the data may each have their padding. */
typedef struct {
    e3_base64 text;
    bool is_raw;
} byte_stream;

static bool take_bytes(byte_stream *stream, char *to, size_t count) {
    if (!stream->is_raw)
        return e3_base64_take(&stream->text, to, count) == count;
    if (count > e3_length(stream->text.rest))
        return false;
    memcpy(to, stream->text.rest.at, count);
    stream->text.rest.at += count;
    return true;
}

/* SIZE_MAX if the data ends. */
static size_t take_size(const document *file, byte_stream *stream) {
    char bytes[sizeof(uint64_t)] = {0};
    double size = take_bytes(stream, bytes, e3_type_size(file->header_type))
                      ? e3_value_at(bytes, file->header_type, file->is_big_endian)
                      : INFINITY;
    return size < (double)(SIZE_MAX / 2) ? (size_t)size : SIZE_MAX;
}

static e3sym_status damaged_array(const document *file, const listed_array *listed) {
    return e3_damaged(file->in->reader->source, "its array \"%.40s\" is damaged or cut short",
                      listed->values.name);
}

/* The header has the number of blocks, their size, the last one's if it is smaller, and then each
 * one's packed size. */
static e3sym_status add_blocks(const document *file, const listed_array *listed,
                               byte_stream sizes) {
    e3_vtk_piece *in = file->in;
    size_t count = take_size(file, &sizes), whole = take_size(file, &sizes);
    size_t last = take_size(file, &sizes);
    byte_stream data = sizes;
    for (size_t block = 0; block < count; block++)
        if (take_size(file, &data) == SIZE_MAX)
            return damaged_array(file, listed);
    for (size_t block = 0; block < count; block++) {
        size_t packed = take_size(file, &sizes), size = last && block + 1 == count ? last : whole;
        if (packed > e3_length(data.text.rest) || size / DEFLATE_BEST_RATIO > packed ||
            size > INT32_MAX)
            return damaged_array(file, listed);
        char *to = e3_vtk_add_bytes(in, size + packed);
        if (!to)
            return in->reader->source->status;
        in->bytes.count -= packed;
        uLongf unpacked = (uLongf)size;
        int state = take_bytes(&data, to + size, packed)
                        ? uncompress((Bytef *)to, &unpacked, (Bytef *)to + size, (uLong)packed)
                        : Z_DATA_ERROR;
        if (state != Z_OK || unpacked != size)
            return state == Z_MEM_ERROR ? e3_no_memory(in->reader->source)
                                        : damaged_array(file, listed);
    }
    return E3SYM_OK;
}

static e3sym_status add_binary(const document *file, const listed_array *listed) {
    byte_stream stream = {.text.rest = listed->data};
    if (listed->is_appended && (uint64_t)listed->offset > e3_length(file->appended))
        return damaged_array(file, listed);
    if (listed->is_appended)
        stream =
            (byte_stream){.text.rest = {file->appended.at + listed->offset, file->appended.end},
                          .is_raw = file->is_raw};
    if (file->is_compressed)
        return add_blocks(file, listed, stream);
    size_t size = take_size(file, &stream);
    char *to = size <= e3_length(stream.text.rest) ? e3_vtk_add_bytes(file->in, size) : NULL;
    return to && take_bytes(&stream, to, size) ? E3SYM_OK : damaged_array(file, listed);
}

static e3sym_status add_array(const document *file, const listed_array *listed) {
    e3_vtk_piece *in = file->in;
    e3_vtk_array values = listed->values;
    values.offset = in->bytes.count;
    E3_TRY(listed->is_text ? e3_vtk_add_text(in, listed->data) : add_binary(file, listed));
    E3_TRY(in->reader->source->status);
    e3_vtk_end_array(in, &values, listed->is_text, file->is_big_endian);
    if (listed->cell_list < 0)
        return e3_vtk_keep_point_array(in, values);
    e3_vtk_cells *list = &in->cells[listed->cell_list];
    e3_text name = e3_text_of(values.name);
    if (e3_is_among(name, "connectivity offsets types"))
        *(e3_is(name, "offsets") ? &list->ends
          : e3_is(name, "types") ? &list->kinds
                                 : &list->corners) = values;
    return E3SYM_OK;
}

/* What follows the present tag, up to the next. */
static e3_text text_after_tag(const document *file, char end) {
    e3_text rest = {file->bytes.at + e3_xml_tag_end(&file->xml), file->bytes.end};
    return e3_before(rest, end);
}

static e3sym_status list_array(document *file, const char **attributes) {
    e3_reader *reader = file->in->reader;
    e3_text name = e3_xml_text(attributes, "Name"), format = e3_xml_text(attributes, "format");
    listed_array listed = {.values.type = e3_vtk_find_type(e3_xml_text(attributes, "type")),
                           .piece = file->piece,
                           .cell_list = file->cell_list,
                           .is_text = e3_is(format, "ascii"),
                           .is_appended = e3_is(format, "appended")};
    bool is_geometry = file->is_in_points || file->cell_list >= 0;
    if (!is_geometry && (!file->is_in_point_data || !e3_vtk_wants_point_data(reader) ||
                         listed.values.type == E3_TYPE_COUNT)) {
        reader->file->unread |= E3_OTHER_DATA;
        return E3SYM_OK;
    }
    int64_t width = 1;
    e3_text components = e3_xml_text(attributes, "NumberOfComponents");
    if (listed.values.type == E3_TYPE_COUNT ||
        (e3_length(components) && !e3_is_count(components, &width)) || width > E3SYM_MAX_COLUMNS ||
        (listed.is_appended && !e3_is_count(e3_xml_text(attributes, "offset"), &listed.offset)))
        return e3_damaged(reader->source, "a DataArray has no type, width or offset");
    listed.data = text_after_tag(file, '<');
    listed.values.width = (int)width;
    listed.values.name = e3_copy_text(&reader->scratch, name);
    listed.values.meaning = file->is_in_points                       ? E3_VTK_POINTS
                            : !e3_length(name)                       ? E3_VTK_PLAIN
                            : e3_is(name, file->normals)             ? E3_VTK_NORMALS
                            : e3_is(name, file->texture_coordinates) ? E3_VTK_TEXTURE_COORDINATES
                                                                     : E3_VTK_PLAIN;
    file->is_in_array = listed.values.name && E3_PUSH(&file->arrays, &reader->scratch, listed);
    return e3_check_memory(reader->source, file->is_in_array);
}

static e3sym_status begin_document(document *file, const char **attributes) {
    e3_source *source = file->in->reader->source;
    e3_text kind = e3_xml_text(attributes, "type"), packer = e3_xml_text(attributes, "compressor");
    file->is_big_endian = e3_is(e3_xml_text(attributes, "byte_order"), "BigEndian");
    file->header_type =
        e3_is(e3_xml_text(attributes, "header_type"), "UInt64") ? E3_UINT64 : E3_UINT32;
    file->is_compressed = e3_length(packer);
    if (!e3_is_among(kind, "PolyData UnstructuredGrid"))
        return e3_expected(source, kind, "PolyData or UnstructuredGrid");
    if (file->is_compressed && !e3_is(packer, "vtkZLibDataCompressor"))
        return e3_damaged(source, "%.*s is not supported: save it with ZLib", E3_QUOTED(packer));
    return E3SYM_OK;
}

static e3sym_status on_tag(void *context, const char *name, const char **attributes) {
    document *file = context;
    e3_arena *arena = &file->in->reader->scratch;
    e3_text tag = e3_text_of(name);
    if (e3_is(tag, "DataArray")) {
        file->is_in_array = false;
        return attributes ? list_array(file, attributes) : E3SYM_OK;
    }
    if (e3_is_among(tag, "InformationKey Value Array")) { /* these may come before the data */
        e3_text *data = file->is_in_array ? &file->arrays.items[file->arrays.count - 1].data : NULL;
        if (data && !attributes && e3_is(tag, "InformationKey") && !e3_length(e3_trimmed(*data)))
            *data = text_after_tag(file, '<');
        return E3SYM_OK;
    }
    file->is_in_points = attributes && e3_is(tag, "Points");
    file->is_in_point_data = attributes && e3_is(tag, "PointData");
    file->cell_list = attributes ? e3_vtk_find_cell_list(tag) : -1;
    if (!attributes)
        return E3SYM_OK;
    file->piece += e3_is(tag, "Piece");
    if (file->is_in_point_data) {
        file->normals = e3_copy_text(arena, e3_xml_text(attributes, "Normals"));
        file->texture_coordinates = e3_copy_text(arena, e3_xml_text(attributes, "TCoords"));
        if (!file->normals || !file->texture_coordinates)
            return e3_no_memory(file->in->reader->source);
    }
    if (e3_is(tag, "AppendedData")) { /* raw bytes are no XML */
        const char *mark = text_after_tag(file, '_').end;
        file->appended = (e3_text){mark + (mark < file->bytes.end), file->bytes.end};
        file->is_raw = e3_is(e3_xml_text(attributes, "encoding"), "raw");
        file->xml.is_stopped = true;
    }
    return e3_is(tag, "VTKFile") ? begin_document(file, attributes) : E3SYM_OK;
}

e3sym_status e3_vtk_read_xml(e3_vtk_piece *in) {
    e3_source *source = in->reader->source;
    e3_text bytes;
    E3_TRY(e3_take_all(source, &bytes));
    document file = {
        .in = in,
        .xml = {.source = source, .title = "its XML", .on_tag = on_tag, .context = &file},
        .bytes = bytes,
        .appended = {bytes.at, bytes.at},
        .header_type = E3_UINT32,
        .cell_list = -1,
        .normals = "",
        .texture_coordinates = ""};
    E3_TRY(e3_xml_end(&file.xml, e3_xml_feed(&file.xml, file.bytes)));
    for (size_t i = 0; i < file.arrays.count; i++) {
        E3_TRY(add_array(&file, &file.arrays.items[i]));
        if (i + 1 == file.arrays.count ||
            file.arrays.items[i + 1].piece != file.arrays.items[i].piece)
            E3_TRY(e3_vtk_end_piece(in));
    }
    return E3SYM_OK;
}
