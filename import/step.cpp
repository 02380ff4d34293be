// STEP (ISO 10303-21), faceted by OpenCASCADE. Lengths come out in millimetres.
#include "readers.h"

#include <BRepBndLib.hxx>
#include <BRepGProp.hxx>
#include <BRepMesh_IncrementalMesh.hxx>
#include <BRep_Tool.hxx>
#include <Bnd_Box.hxx>
#include <GProp_GProps.hxx>
#include <Message.hxx>
#include <Message_Messenger.hxx>
#include <Poly_Triangulation.hxx>
#include <STEPControl_Reader.hxx>
#include <Standard_OutOfMemory.hxx>
#include <TopExp_Explorer.hxx>
#include <TopoDS.hxx>
#include <cstdio>
#include <sstream>
#include <string_view>
#include <vector>

namespace {

// OpenCASCADE steps by half of this along an edge: 7.5 degrees, and a little more so that rounding
// adds no step. A circle then has 48 sides whether it is one edge, two or four, which is twice what
// detection takes for round.
const double angle = 2.001 * M_PI / 24;

// As a share of the box's diagonal. It binds only on free-form faces and the largest arcs.
const double deflection = 5e-4;

// A face that cannot be faceted may have this share of the squared diagonal: it is a sliver.
const double negligible_area = 1e-7;

struct placed_face {
    Handle(Poly_Triangulation) mesh;
    gp_Trsf place;
    bool is_reversed;
};

TopoDS_Shape parse(const char *bytes, size_t size) {
    std::string_view text(bytes, size);
    if (text.find("ISO-10303-21") == std::string_view::npos)
        refuse(E3_IMPORT_DAMAGED, "it does not start with \"ISO-10303-21\", as STEP does", nullptr);
    if (text.rfind("END-ISO-10303-21") == std::string_view::npos)
        refuse(E3_IMPORT_DAMAGED, "the file ends before \"END-ISO-10303-21\"", nullptr);
    Message::DefaultMessenger()->ChangePrinters().Clear();
    std::istringstream stream{std::string(text.substr(text.find("ISO-10303-21")))};
    STEPControl_Reader reader;
    if (reader.ReadStream("", stream) != IFSelect_RetDone)
        refuse(E3_IMPORT_DAMAGED, "its STEP text is damaged", nullptr);
    reader.TransferRoots();
    return reader.OneShape();
}

std::vector<placed_face> facet(const TopoDS_Shape &shape) {
    if (shape.IsNull() || !TopExp_Explorer(shape, TopAbs_FACE).More())
        refuse(E3_IMPORT_DAMAGED, "it holds no faces that OpenCASCADE can read", nullptr);
    Bnd_Box box;
    BRepBndLib::Add(shape, box);
    const BRepMesh_IncrementalMesh mesher(shape, deflection * std::sqrt(box.SquareExtent()), false,
                                          angle, false);
    std::vector<placed_face> faces;
    for (TopExp_Explorer at(shape, TopAbs_FACE); at.More(); at.Next()) {
        TopLoc_Location place;
        Handle(Poly_Triangulation) mesh =
            BRep_Tool::Triangulation(TopoDS::Face(at.Current()), place);
        if (!mesh.IsNull()) {
            bool is_reversed = at.Current().Orientation() == TopAbs_REVERSED;
            faces.push_back({mesh, place, is_reversed != place.Transformation().IsNegative()});
            continue;
        }
        GProp_GProps measures;
        BRepGProp::SurfaceProperties(at.Current(), measures);
        if (std::abs(measures.Mass()) > negligible_area * box.SquareExtent())
            refuse(E3_IMPORT_DAMAGED, "one of its faces is damaged, and cannot be faceted",
                   nullptr);
    }
    return faces;
}

void put_ply(const std::vector<placed_face> &faces) {
    unsigned long long points = 0, triangles = 0;
    for (const placed_face &face : faces) {
        points += face.mesh->NbNodes();
        triangles += face.mesh->NbTriangles();
    }
    if (points * sizeof(gp_XYZ) + triangles * 3 * sizeof(uint32_t) > most_mesh_bytes)
        refuse(E3_IMPORT_TOO_LARGE, PAST_MEMORY, nullptr);
    begin_result();
    std::printf("ply\nformat binary_little_endian 1.0\nelement vertex %llu\n"
                "property double x\nproperty double y\nproperty double z\n"
                "element face %llu\nproperty list uchar int vertex_indices\nend_header\n",
                points, triangles);
    for (const placed_face &face : faces)
        for (int node = 1; node <= face.mesh->NbNodes(); node++)
            (void)std::fwrite(face.mesh->Node(node).Transformed(face.place).XYZ().GetData(),
                              sizeof(double), 3, stdout);
    int before = -1; // nodes count from 1
    for (const placed_face &face : faces) {
        for (int triangle = 1; triangle <= face.mesh->NbTriangles(); triangle++) {
            const Poly_Triangle &nodes = face.mesh->Triangle(triangle);
            const int32_t corners[] = {before + nodes(1), before + nodes(2 + face.is_reversed),
                                       before + nodes(3 - face.is_reversed)};
            std::putchar(3);
            (void)std::fwrite(corners, sizeof corners, 1, stdout);
        }
        before += face.mesh->NbNodes();
    }
}

} // namespace

void read_step(const char *bytes, size_t size) try {
    put_ply(facet(parse(bytes, size)));
} catch (const Standard_OutOfMemory &) {
    refuse(E3_IMPORT_TOO_LARGE, PAST_MEMORY, nullptr);
} catch (const std::bad_alloc &) {
    refuse(E3_IMPORT_TOO_LARGE, PAST_MEMORY, nullptr);
} catch (const Standard_Failure &failure) {
    refuse(E3_IMPORT_DAMAGED, "it is damaged or unsupported", failure.GetMessageString());
}
