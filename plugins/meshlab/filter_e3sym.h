// MeshLab filters that call libe3sym.
#pragma once

#include <common/interfaces.h>

class SymmetryFilters : public QObject, public MeshFilterInterface {
    Q_OBJECT
    MESHLAB_PLUGIN_IID_EXPORTER(MESH_FILTER_INTERFACE_IID)
    Q_INTERFACES(MeshFilterInterface)

  public:
    SymmetryFilters();

    QString pluginName() const override;
    QString filterName(FilterIDType filter) const override;
    QString filterInfo(FilterIDType filter) const override;
    FilterClass getClass(QAction *action) override;
    FILTER_ARITY filterArity(QAction *action) const override;
    int postCondition(QAction *action) const override;
    void initParameterSet(QAction *action, MeshModel &mesh, RichParameterList &list) override;
    bool applyFilter(QAction *action, MeshDocument &document, const RichParameterList &parameters,
                     vcg::CallBackPos *progress) override;
};
