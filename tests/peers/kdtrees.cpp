#include "peers/kdtrees.h"

#include <array>
#include <cstdint>
#include <iterator>
#include <kdtree++/kdtree.hpp>
#include <nanoflann.hpp>
#include <vector>

namespace {

struct Points {
    const float *xyz;
    size_t count;
    size_t kdtree_get_point_count() const { return count; }
    float kdtree_get_pt(size_t index, size_t axis) const { return xyz[3 * index + axis]; }
    template <class Box> bool kdtree_get_bbox(Box &) const { return false; }
};

struct Nanoflann {
    Points points;
    nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, Points>, Points, 3>
        index;
#if NANOFLANN_VERSION < 0x150
    std::vector<std::pair<uint32_t, float>> found;
#else
    std::vector<nanoflann::ResultItem<uint32_t, float>> found;
#endif

    Nanoflann(const float *xyz, int count) : points{xyz, size_t(count)}, index(3, points) {}

    float kth_nearest(const float *query, int k) const {
        uint32_t indices[PEER_MOST_NEIGHBOURS];
        float squares[PEER_MOST_NEIGHBOURS];
        return squares[index.knnSearch(query, size_t(k), indices, squares) - 1];
    }
    float nearest(const float *query) const {
        return kth_nearest(query, 1);
    }
    int count_within(const float *query, float radius) {
        nanoflann::RadiusResultSet<float, uint32_t> unsorted(radius * radius, found);
        index.findNeighbors(unsorted, query, {});
        return int(found.size());
    }
};

struct Libkdtree {
    using Point = std::array<float, 3>;
    KDTree::KDTree<3, Point> index;
    std::vector<Point> found;

    Libkdtree(const float *xyz, int count) {
        for (int i = 0; i < count; i++, xyz += 3)
            found.push_back({xyz[0], xyz[1], xyz[2]});
        index.efficient_replace_and_optimise(found);
    }

    float nearest(const float *query) const {
        float distance = index.find_nearest(Point{query[0], query[1], query[2]}).second;
        return distance * distance;
    }
    // Its range is a box, so the corners are taken off here.
    int count_within(const float *query, float radius) {
        found.clear();
        index.find_within_range(Point{query[0], query[1], query[2]}, radius,
                                std::back_inserter(found));
        int count = 0;
        for (const Point &point : found) {
            float x = point[0] - query[0], y = point[1] - query[1], z = point[2] - query[2];
            count += x * x + y * y + z * z < radius * radius;
        }
        return count;
    }
};

template <class Tree>
constexpr peer_kdtree wrap(const char *name, float (*kth_nearest)(void *, const float *, int)) {
    return {name,
            [](const float *points, int count) -> void * { return new Tree(points, count); },
            [](void *tree) { delete static_cast<Tree *>(tree); },
            [](void *tree, const float *at) { return static_cast<Tree *>(tree)->nearest(at); },
            kth_nearest,
            [](void *tree, const float *at, float radius) {
                return static_cast<Tree *>(tree)->count_within(at, radius);
            }};
}

float nanoflann_kth_nearest(void *tree, const float *query, int k) {
    return static_cast<Nanoflann *>(tree)->kth_nearest(query, k);
}

} // namespace

const peer_kdtree peer_kdtrees[PEER_KDTREES] = {wrap<Nanoflann>("nanoflann", nanoflann_kth_nearest),
                                                wrap<Libkdtree>("libkdtree++", nullptr)};
