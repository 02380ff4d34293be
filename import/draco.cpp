// The meshes of glTF's KHR_draco_mesh_compression. Draco is called directly, since assimp would
// renumber the vertices and drop attributes that an edit must keep.
#include "readers.h"

#include <cstdio>
#include <cstring>
#include <draco/compression/decode.h>

namespace {

const char *const damaged = "a Draco mesh is damaged";

struct cursor {
    const char *at, *end;

    const char *take(size_t size) {
        if (size > static_cast<size_t>(end - at))
            refuse(E3_IMPORT_DAMAGED, damaged, nullptr);
        at += size;
        return at - size;
    }

    template <typename T> T take() {
        T value;
        std::memcpy(&value, take(sizeof value), sizeof value);
        return value;
    }
};

void put(const void *bytes, size_t size) {
    (void)std::fwrite(bytes, 1, size, stdout);
}

void put_attribute(const draco::PointCloud &points, e3_draco_attribute wanted) {
    const draco::PointAttribute *values = points.GetAttributeByUniqueId(wanted.id);
    if (!values || values->byte_stride() != wanted.size)
        refuse(E3_IMPORT_DAMAGED, "a Draco mesh differs from its accessors", nullptr);
    for (draco::PointIndex point(0); point < points.num_points(); ++point)
        put(values->GetAddressOfMappedIndex(point), wanted.size);
}

void expand(cursor &input) {
    auto request = input.take<e3_draco_request>();
    size_t list_size = request.attribute_count * sizeof(e3_draco_attribute);
    const char *list = input.take(list_size);
    draco::DecoderBuffer buffer;
    buffer.Init(input.take(request.size), request.size);
    auto kind = draco::Decoder::GetEncodedGeometryType(&buffer);
    auto decoded = draco::Decoder().DecodePointCloudFromBuffer(&buffer);
    if (!kind.ok() || !decoded.ok())
        refuse(E3_IMPORT_DAMAGED, damaged, decoded.status().error_msg());
    const draco::PointCloud &points = *decoded.value();
    const auto *mesh = kind.value() == draco::TRIANGULAR_MESH
                           ? static_cast<const draco::Mesh *>(&points)
                           : nullptr;
    e3_draco_reply reply = {points.num_points(), mesh ? mesh->num_faces() : 0};
    uint64_t size = reply.triangle_count * sizeof(draco::Mesh::Face);
    for (cursor wanted = {list, list + list_size}; wanted.at < wanted.end;)
        size += uint64_t{reply.point_count} * wanted.take<e3_draco_attribute>().size;
    if (size > most_mesh_bytes)
        refuse(E3_IMPORT_TOO_LARGE, PAST_MEMORY, nullptr);
    most_mesh_bytes -= size;
    put(&reply, sizeof reply);
    for (draco::FaceIndex face(0); face < reply.triangle_count; ++face)
        put(mesh->face(face).data(), sizeof(draco::Mesh::Face));
    for (cursor wanted = {list, list + list_size}; wanted.at < wanted.end;)
        put_attribute(points, wanted.take<e3_draco_attribute>());
}

} // namespace

void read_draco(const char *bytes, size_t size) try {
    begin_result();
    for (cursor input = {bytes, bytes + size}; input.at < input.end;)
        expand(input);
} catch (const std::bad_alloc &) {
    refuse(E3_IMPORT_TOO_LARGE, PAST_MEMORY, nullptr);
}
