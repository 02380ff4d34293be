// Detects on a program's own vertex buffer, without copying it, and frees the handles by scope.
//
//     c++ -std=c++17 detect_mesh.cpp $(pkg-config --cflags --libs e3sym) -o detect_mesh
#include <e3sym.h>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <vector>

struct Vertex {
    float position[3];
    float uv[2];
};

using Cloud = std::unique_ptr<e3sym_cloud, decltype(&e3sym_cloud_free)>;
using Result = std::unique_ptr<e3sym_result, decltype(&e3sym_result_free)>;

static Result detect(const std::vector<Vertex> &vertices, const std::vector<uint32_t> &indices) {
    e3sym_shape shape;
    e3sym_shape_init(&shape, sizeof shape);
    shape.points = vertices.data();
    shape.point_count = vertices.size();
    shape.point_stride = sizeof(Vertex);
    shape.scalar = E3SYM_FLOAT32;
    shape.triangles = indices.data();
    shape.triangle_count = indices.size() / 3;

    e3sym_error error;
    e3sym_cloud *made;
    if (e3sym_cloud_create(&shape, nullptr, &made, &error))
        throw std::runtime_error(error.message);
    Cloud cloud(made, e3sym_cloud_free);

    e3sym_result *found;
    if (e3sym_detect(cloud.get(), nullptr, nullptr, &found, &error))
        throw std::runtime_error(error.message);
    return {found, e3sym_result_free};
}

int main() try {
    std::vector<Vertex> pyramid = {{{-1, -1, 0}, {0, 0}},
                                   {{1, -1, 0}, {1, 0}},
                                   {{1, 1, 0}, {1, 1}},
                                   {{-1, 1, 0}, {0, 1}},
                                   {{0, 0, 3}, {0.5, 0.5}}};
    Result result = detect(pyramid, {0, 2, 1, 0, 3, 2, 0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4});

    const e3sym_summary *summary = e3sym_result_summary(result.get());
    std::cout << "group " << summary->group << '\n';
    for (size_t i = 0; i < summary->axis_count; i++) {
        const e3sym_axis *axis = e3sym_result_axis(result.get(), i);
        std::cout << axis->order << "-fold axis along " << axis->direction[0] << ' '
                  << axis->direction[1] << ' ' << axis->direction[2] << '\n';
    }
} catch (const std::exception &failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
