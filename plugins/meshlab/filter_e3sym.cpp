#include "filter_e3sym.h"

#include "detection.h"

#include <e3sym.h>
#include <vcg/complex/algorithms/update/position.h>

namespace {

using Allocator = vcg::tri::Allocator<CMeshO>;

struct Run {
    MeshDocument &document;
    MeshModel &layer;
    const RichParameterList &parameters;
    const Detection &found;
};

vcg::Point3d pointOf(const e3sym_shape &packed, size_t index) {
    return vcg::Point3d(static_cast<const double *>(packed.points) + 3 * index);
}

void append(CMeshO &mesh, const e3sym_shape &packed) {
    size_t first = mesh.vert.size();
    auto vertex = Allocator::AddVertices(mesh, packed.point_count);
    for (size_t i = 0; i < packed.point_count; i++, ++vertex)
        vertex->P().Import(pointOf(packed, i));
    auto face = Allocator::AddFaces(mesh, packed.triangle_count);
    for (size_t i = 0; i < packed.triangle_count; i++, ++face)
        for (int corner = 0; corner < 3; corner++)
            face->V(corner) = &mesh.vert[first + packed.triangles[3 * i + corner]];
}

QString describe(const e3sym_result *result) {
    const e3sym_summary *summary = e3sym_result_summary(result);
    QStringList lines = {QString("Group %1").arg(summary->group)};
    const e3sym_overall *overall = e3sym_result_overall(result);
    if (overall->exception_count || strcmp(overall->group, summary->group) != 0)
        lines << QString("Overall %1").arg(overall->group);
    const char *const kinds[] = {"feature", "extra", "ground", "missing"};
    for (size_t i = 0; const e3sym_exception *e = e3sym_result_exception(result, i); i++)
        lines << QString::asprintf(
            "Exception: %s at %.7g %.7g %.7g, radius %.4g, %.2f%% of the shape", kinds[e->kind],
            e->center[0], e->center[1], e->center[2], e->radius, 100 * e->share);
    for (size_t i = 0; const e3sym_plane *p = e3sym_result_plane(result, i); i++)
        lines << QString::asprintf("Mirror: normal %.7g %.7g %.7g, offset %.7g, RMS %.3f%%%s",
                                   p->normal[0], p->normal[1], p->normal[2], p->offset,
                                   100 * p->fit.rms,
                                   p->fit.holds          ? ""
                                   : overall->order == 1 ? " (does not hold)"
                                                         : " (overall)");
    for (size_t i = 0; const e3sym_axis *a = e3sym_result_axis(result, i); i++)
        lines << QString::asprintf(
            "Axis of order %d: direction %.7g %.7g %.7g, point %.7g %.7g %.7g", a->order,
            a->direction[0], a->direction[1], a->direction[2], a->point[0], a->point[1],
            a->point[2]);
    if (summary->incomplete)
        lines << "The shape looks incomplete: try Partial.";
    return lines.join('\n');
}

QString detect(const Run &run) {
    const e3sym_result *result = run.found.symmetry.result;
    std::vector<Owned<e3sym_glyphs>> sets;
    std::vector<const e3sym_glyph *> glyphs;
    for (auto create : {e3sym_glyphs_create, e3sym_exception_glyphs_create}) {
        sets.push_back(
            make(e3sym_glyphs_free, create, &run.found.shape, result, 0, &run.found.options));
        for (size_t i = 0; const e3sym_glyph *glyph = e3sym_glyphs_get(sets.back().get(), i); i++)
            glyphs.push_back(glyph);
    }
    if (glyphs.empty())
        return describe(result);
    MeshModel &drawn = *run.document.addNewMesh("", "Symmetry of " + run.layer.label(), false);
    drawn.updateDataMask(MeshModel::MM_VERTCOLOR);
    for (const e3sym_glyph *glyph : glyphs) {
        size_t first = drawn.cm.vert.size();
        append(drawn.cm, glyph->shape);
        const uint8_t *color = glyph->color;
        for (size_t k = first; k < drawn.cm.vert.size(); k++)
            drawn.cm.vert[k].C() = vcg::Color4b(color[0], color[1], color[2], color[3]);
    }
    drawn.UpdateBoxAndNormals();
    return describe(result);
}

QString align(const Run &run) {
    e3sym_pose pose;
    e3sym_pose_init(&pose, sizeof pose);
    pose.up = e3sym_direction(run.parameters.getEnum("up"));
    pose.nearest = !run.parameters.hasParameter("mirror");
    if (!pose.nearest)
        pose.mirror = e3sym_direction(run.parameters.getEnum("mirror"));
    pose.ground = run.parameters.getBool("ground");
    vcg::Matrix44d motion;
    call(e3sym_align, &run.found.shape, &run.found.symmetry, &pose, &run.found.options, motion.V());
    CMeshO &mesh = run.layer.cm;
    mesh.Tr.Import(motion * vcg::Matrix44d::Construct(mesh.Tr));
    if (run.parameters.getBool("freeze")) {
        vcg::tri::UpdatePosition<CMeshO>::Matrix(mesh, mesh.Tr, true);
        vcg::tri::UpdateBounding<CMeshO>::Box(mesh);
        mesh.shot.ApplyRigidTransformation(mesh.Tr);
        mesh.Tr.SetIdentity();
    }
    return "Aligned";
}

QString deviation(const Run &run) {
    CMeshO &mesh = run.layer.cm;
    std::vector<double> distances(mesh.vert.size());
    e3sym_spread spread;
    call(e3sym_deviation, &run.found.shape, &run.found.symmetry, &run.found.options,
         distances.data(), &spread);
    run.layer.updateDataMask(MeshModel::MM_VERTQUALITY);
    for (size_t i = 0; i < distances.size(); i++) // MeshLab's histograms cannot take a NaN
        mesh.vert[i].Q() = std::isnan(distances[i]) ? 0 : float(distances[i]);
    if (run.parameters.getBool("color")) {
        run.layer.updateDataMask(MeshModel::MM_VERTCOLOR);
        std::vector<uint8_t> rgb(3 * distances.size());
        e3sym_color_ramp(distances.data(), distances.size(), spread.color_limit, rgb.data());
        for (size_t i = 0; i < distances.size(); i++)
            mesh.vert[i].C() = vcg::Color4b(rgb[3 * i], rgb[3 * i + 1], rgb[3 * i + 2], 255);
    }
    return QString::asprintf("Deviation: RMS %.4g, largest %.4g", spread.rms, spread.largest);
}

void moveVertices(MeshModel &layer, const e3sym_shape &world) {
    vcg::Matrix44d toLayer = vcg::Inverse(vcg::Matrix44d::Construct(layer.cm.Tr));
    for (size_t i = 0; i < world.point_count; i++)
        layer.cm.vert[i].P().Import(toLayer * pointOf(world, i));
    if (layer.cm.fn > 0)
        layer.UpdateBoxAndNormals();
    else // a scan's normals cannot be made again from faces
        vcg::tri::UpdateBounding<CMeshO>::Box(layer.cm);
}

// A repair with new faces cannot keep textures, and MeshLab has no undo, so it gets its own layer.
void addRepairLayer(const Run &run, const e3sym_repair &repair) {
    MeshModel &made = *run.document.addNewMesh("", "Symmetric " + run.layer.label());
    append(made.cm, repair.shape);
    if (run.layer.hasDataMask(MeshModel::MM_VERTCOLOR)) {
        made.updateDataMask(MeshModel::MM_VERTCOLOR);
        for (size_t i = 0; i < repair.shape.point_count; i++)
            made.cm.vert[i].C() = run.layer.cm.vert[repair.sources[i]].cC();
    }
    made.UpdateBoxAndNormals();
}

QString symmetrize(const Run &run) {
    if (run.layer.cm.Tr.Determinant() == 0)
        throw std::runtime_error("the layer's matrix flattens it");
    vcg::Point3d side = vcg::Point3d::Construct(run.parameters.getPoint3m("side"));
    Owned<e3sym_repair> repair =
        make(e3sym_repair_free, e3sym_symmetrize, &run.found.shape, &run.found.symmetry,
             e3sym_blend(run.parameters.getEnum("blend")), side.Norm() > 0 ? side.V() : nullptr,
             &run.found.options);
    if (repair->only_moved)
        moveVertices(run.layer, repair->shape);
    else
        addRepairLayer(run, *repair);
    return QString::asprintf("Vertices moved by up to %.4g", repair->largest_move);
}

enum {
    DETECT,
    ALIGN,
    ALIGN_NEAREST, // a filter of its own, since a saved script must list every parameter
    DEVIATION,
    SYMMETRIZE
};

const int moved = MeshModel::MM_VERTCOORD | MeshModel::MM_VERTNORMAL | MeshModel::MM_FACENORMAL;

const struct {
    const char *name, *info;
    int menus, changes;
    QString (*apply)(const Run &);
} filters[] = {
    {"Symmetry: Detect",
     "Finds the mirror planes, rotation axes, point group and exceptions, and draws them in a new "
     "layer.",
     MeshFilterInterface::Measure, MeshModel::MM_NONE, detect},
    {"Symmetry: Align",
     "Moves the centre of symmetry to the origin, and turns the layer onto the world's axes.",
     MeshFilterInterface::Normal, moved | MeshModel::MM_TRANSFMATRIX, align},
    {"Symmetry: Align Nearest",
     "Moves the layer as little as puts its symmetry on the world's axes, whichever those are.",
     MeshFilterInterface::Normal, moved | MeshModel::MM_TRANSFMATRIX, align},
    {"Symmetry: Deviation",
     "Stores each vertex's distance from the symmetric copy as its quality. A dent is negative.",
     MeshFilterInterface::Quality, MeshModel::MM_VERTQUALITY | MeshModel::MM_VERTCOLOR, deviation},
    {"Symmetry: Symmetrize",
     "Makes a nearly symmetric shape exactly so. If that takes new faces, it adds a layer.",
     MeshFilterInterface::Remeshing, moved, symmetrize},
};

} // namespace

SymmetryFilters::SymmetryFilters() {
    typeList = {DETECT, ALIGN, ALIGN_NEAREST, DEVIATION, SYMMETRIZE};
    for (FilterIDType filter : typeList)
        actionList << new QAction(filters[filter].name, this);
}

QString SymmetryFilters::pluginName() const {
    return "FilterE3Sym";
}

QString SymmetryFilters::filterName(FilterIDType filter) const {
    return filters[filter].name;
}

QString SymmetryFilters::filterInfo(FilterIDType filter) const {
    return filters[filter].info;
}

MeshFilterInterface::FilterClass SymmetryFilters::getClass(QAction *action) {
    return FilterClass(filters[ID(action)].menus);
}

MeshFilterInterface::FILTER_ARITY SymmetryFilters::filterArity(QAction *) const {
    return SINGLE_MESH;
}

int SymmetryFilters::postCondition(QAction *action) const {
    return filters[ID(action)].changes;
}

void SymmetryFilters::initParameterSet(QAction *action, MeshModel &, RichParameterList &list) {
    const QStringList directions = {"X", "Y", "Z"};
    Detection::addParameters(list, ID(action) != DETECT);
    switch (ID(action)) {
    case ALIGN:
    case ALIGN_NEAREST:
        list.addParam(
            RichEnum("up", E3SYM_Z, directions, ID(action) == ALIGN ? "Main axis" : "Up"));
        if (ID(action) == ALIGN)
            list.addParam(RichEnum("mirror", E3SYM_X, directions, "Mirror normal"));
        list.addParam(RichBool("ground", false, "Rest on the ground"));
        list.addParam(RichBool("freeze", true, "Freeze matrix",
                               "Move the vertices themselves, not only the layer's matrix."));
        break;
    case DEVIATION:
        list.addParam(RichBool("color", false, "Paint the vertices",
                               "Replace their colours: red stands out, and blue is a dent."));
        break;
    case SYMMETRIZE:
        list.addParam(RichEnum("blend", E3SYM_BLEND_AVERAGE,
                               {"Average", "Keep one side", "Only move vertices"}, "Method"));
        list.addParam(RichPoint3f("side", vcg::Point3f(0, 0, 0), "Side to keep",
                                  "A direction from the centre. 0 keeps the more complete side."));
        break;
    }
}

bool SymmetryFilters::applyFilter(QAction *action, MeshDocument &document,
                                  const RichParameterList &parameters, vcg::CallBackPos *progress) {
    try {
        if (!document.mm())
            throw std::runtime_error("there is no layer");
        Detection found(document.mm()->cm, parameters, progress);
        QString report = filters[ID(action)].apply({document, *document.mm(), parameters, found});
        for (const QString &line : report.split('\n'))
            Log(line.toStdString());
        return true;
    } catch (const std::exception &failure) {
        errorMessage = failure.what();
        Log(failure.what()); // meshlabserver shows only the log
        return false;
    }
}
