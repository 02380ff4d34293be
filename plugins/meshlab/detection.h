// A layer's symmetries, found where its matrix places it.
#pragma once

#include <common/interfaces.h>
#include <e3sym.h>

#include <memory>
#include <stdexcept>
#include <vector>

template <typename T> using Owned = std::unique_ptr<T, void (*)(T *)>;

// Calls a function of libe3sym, all but whose last argument are given, and throws its message.
template <typename Function, typename... Arguments>
void call(Function function, Arguments... arguments) {
    e3sym_error error;
    if (function(arguments..., &error) != E3SYM_OK)
        throw std::runtime_error(error.message);
}

// The same for one that makes a handle.
template <typename T, typename Function, typename... Arguments>
Owned<T> make(void (*release)(T *), Function function, Arguments... arguments) {
    T *made = nullptr;
    call(function, arguments..., &made);
    return Owned<T>(made, release);
}

class Detection {
  public:
    static void addParameters(RichParameterList &list, bool withChoice);

    Detection(CMeshO &mesh, const RichParameterList &parameters, vcg::CallBackPos *progress);
    Detection(const Detection &) = delete;

    e3sym_shape shape; // in world coordinates
    e3sym_options options;
    e3sym_symmetry symmetry; // the result, and the part of it that the user chose

  private:
    void readMesh(CMeshO &mesh);

    vcg::CallBackPos *progress;
    std::vector<double> points;
    std::vector<uint32_t> triangles;
    Owned<e3sym_result> result{nullptr, e3sym_result_free};
};
