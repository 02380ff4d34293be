#include "detection.h"

void Detection::addParameters(RichParameterList &list, bool withChoice) {
    list.addParam(RichFloat("tolerance", 0, "Tolerance (%)",
                            "How far a symmetry may be off, as a percentage of the diameter. "
                            "0 measures it from the mesh."));
    list.addParam(RichBool("partial", false, "Partial", "Part of the shape is missing."));
    if (withChoice)
        list.addParam(RichEnum("symmetry", 0, {"Whole group", "Best mirror", "Main axis"},
                               "Symmetry", "Which of the symmetries to use."));
}

void Detection::readMesh(CMeshO &mesh) {
    if (mesh.vn == 0)
        throw std::runtime_error("the layer has no vertices");
    vcg::tri::Allocator<CMeshO>::CompactEveryVector(mesh);
    triangles.reserve(3 * mesh.face.size());
    for (const CFaceO &face : mesh.face)
        for (int corner = 0; corner < 3; corner++)
            triangles.push_back(uint32_t(vcg::tri::Index(mesh, face.cV(corner))));

    e3sym_shape_init(&shape, sizeof shape);
    shape.points = mesh.vert[0].P().V();
    shape.point_count = mesh.vert.size();
    shape.point_stride = sizeof(CVertexO);
    shape.scalar = sizeof(Scalarm) == sizeof(float) ? E3SYM_FLOAT32 : E3SYM_FLOAT64;
    points.resize(3 * mesh.vert.size());
    call(e3sym_transform, &shape, vcg::Matrix44d::Construct(mesh.Tr).V(), &options, points.data());

    shape.points = points.data();
    shape.point_stride = 0;
    shape.scalar = E3SYM_FLOAT64;
    shape.triangles = triangles.empty() ? nullptr : triangles.data();
    shape.triangle_count = mesh.face.size();
}

Detection::Detection(CMeshO &mesh, const RichParameterList &parameters, vcg::CallBackPos *report)
    : progress(report) {
    e3sym_options_init(&options, sizeof options);
    options.tolerance = parameters.getFloat("tolerance") / 100.0;
    options.partial = parameters.getBool("partial");
    options.progress_user = this;
    options.progress = [](void *self, const char *stage, double done) {
        if (vcg::CallBackPos *show = static_cast<Detection *>(self)->progress)
            show(int(100 * done), stage);
        return 0;
    };
    readMesh(mesh);
    result = make(e3sym_result_free, e3sym_detect_shape, &shape, &options);

    e3sym_symmetry_init(&symmetry, sizeof symmetry);
    symmetry.result = result.get();
    if (parameters.hasParameter("symmetry")) {
        const std::vector<e3sym_choice> choices = {E3SYM_CHOOSE_BEST, E3SYM_CHOOSE_PLANE,
                                                   E3SYM_CHOOSE_AXIS};
        symmetry.choice = choices.at(size_t(parameters.getEnum("symmetry")));
    }
}
