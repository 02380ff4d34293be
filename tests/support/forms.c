#include "support/forms.h"

#include "base/select.h"
#include "support/require.h"

#include <string.h>

e3_solid make_shape(const char *name, uint64_t seed) {
    e3_solid solid;
    REQUIRE_OK(e3_make_named(name, seed, &solid, &error));
    return solid;
}

e3_solid copy_of(const e3_solid *solid) {
    e3_solid copy = {.group = solid->group};
    e3_solid_append(&copy, solid, mat3_identity(), (vec3){0, 0, 0});
    REQUIRE(!copy.failed);
    return copy;
}

static void replace(e3_solid *solid, e3_solid other) {
    REQUIRE(!other.failed);
    other.group = solid->group;
    e3_solid_free(solid);
    *solid = other;
}

typedef struct {
    vec3 low, extent;
} box;

static box box_of(const e3_solid *solid) {
    vec3 low = solid->points[0], high = low;
    for (size_t i = 1; i < solid->point_count; i++) {
        vec3 p = solid->points[i];
        low = (vec3){e3_min(low.x, p.x), e3_min(low.y, p.y), e3_min(low.z, p.z)};
        high = (vec3){e3_max(high.x, p.x), e3_max(high.y, p.y), e3_max(high.z, p.z)};
    }
    return (box){low, vec3_sub(high, low)};
}

double diagonal_of(const e3_solid *solid) {
    return vec3_length(box_of(solid).extent);
}

void pose_randomly(e3_solid *solid, e3_random *random) {
    mat3 turn = e3_random_rotation(random);
    double scale = pow(10, 4 * e3_random_uniform(random) - 2);
    e3_solid_place(solid, turn, scale, vec3_scale(e3_random_direction(random), 3 * scale));
}

static uint32_t *permutation(size_t count, e3_random *random) {
    uint32_t *order = calloc(count + 1, sizeof *order);
    REQUIRE(order);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = e3_random_below(random, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

void shuffle(e3_solid *solid, e3_random *random) {
    e3_solid old = copy_of(solid);
    uint32_t *point_to = permutation(old.point_count, random);
    uint32_t *triangle_to = permutation(old.triangle_count, random);
    for (size_t i = 0; i < old.point_count; i++)
        solid->points[point_to[i]] = old.points[i];
    for (size_t i = 0; i < old.triangle_count; i++)
        for (int corner = 0; corner < 3; corner++)
            solid->triangles[triangle_to[i]][corner] = point_to[old.triangles[i][corner]];
    free(point_to);
    free(triangle_to);
    e3_solid_free(&old);
}

/* One corner a row. */
static mat3 corners_of(const e3_solid *mesh, size_t triangle) {
    const uint32_t *at = mesh->triangles[triangle];
    return (mat3){{mesh->points[at[0]], mesh->points[at[1]], mesh->points[at[2]]}};
}

void subdivide(e3_solid *mesh) {
    for (size_t i = 0, count = mesh->triangle_count; i < count; i++) {
        mat3 corners = corners_of(mesh, i);
        uint32_t outer[3], middle[3];
        for (int k = 0; k < 3; k++) {
            vec3 sum = vec3_add(corners.row[k], corners.row[(k + 1) % 3]);
            outer[k] = mesh->triangles[i][k];
            middle[k] = e3_solid_add_point(mesh, vec3_scale(sum, 0.5));
        }
        memcpy(mesh->triangles[i], middle, sizeof middle);
        for (int k = 0; k < 3; k++)
            e3_solid_add_triangle(mesh, outer[k], middle[k], middle[(k + 2) % 3]);
    }
    REQUIRE(!mesh->failed);
}

static size_t first_above(const double *ascending, size_t count, double value) {
    size_t low = 0, high = count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ascending[middle] > value)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

void sample_surface(e3_solid *mesh, size_t count, e3_random *random) {
    REQUIRE(mesh->triangle_count > 0);
    double *area_so_far = calloc(mesh->triangle_count, sizeof *area_so_far), area = 0;
    REQUIRE(area_so_far);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        mat3 c = corners_of(mesh, i);
        area += vec3_length(vec3_cross(vec3_sub(c.row[1], c.row[0]), vec3_sub(c.row[2], c.row[0])));
        area_so_far[i] = area;
    }
    e3_solid cloud = {0};
    for (size_t i = 0; i < count; i++) {
        size_t t = first_above(area_so_far, mesh->triangle_count, area * e3_random_uniform(random));
        double u = sqrt(e3_random_uniform(random)), v = e3_random_uniform(random);
        vec3 weights = {1 - u, u * (1 - v), u * v};
        e3_solid_add_point(&cloud, mat3_apply_transposed(corners_of(mesh, t), weights));
    }
    free(area_so_far);
    replace(mesh, cloud);
}

/* A pinhole camera that looks along its frame's z at the square [-reach, reach]^2 of z = 1. */
typedef struct {
    mat3 frame;
    vec3 position;
    double reach;
    int pixels;       /* along a side */
    double *nearness; /* 1 / depth at each pixel, or 0 */
} camera;

static vec3 ray_through(const camera *c, int column, int row) {
    return (vec3){c->reach * ((2 * column + 1.0) / c->pixels - 1),
                  c->reach * ((2 * row + 1.0) / c->pixels - 1), 1};
}

static int pixel_at(const camera *c, double slope) {
    return (int)e3_clamp((slope / c->reach + 1) * c->pixels / 2, 0, c->pixels - 1);
}

static void draw_triangle(camera *c, mat3 corners) {
    int left = c->pixels, right = 0, bottom = c->pixels, top = 0;
    vec3 *p = corners.row;
    for (int k = 0; k < 3; k++) {
        p[k] = mat3_apply(c->frame, vec3_sub(p[k], c->position));
        int column = pixel_at(c, p[k].x / p[k].z), row = pixel_at(c, p[k].y / p[k].z);
        left = e3_min_int(left, column);
        right = e3_max_int(right, column);
        bottom = e3_min_int(bottom, row);
        top = e3_max_int(top, row);
    }
    /* A ray is a sum of the corners. It hits if no weight is negative, and they add to 1 / depth.
     */
    mat3 cofactors = {{vec3_cross(p[1], p[2]), vec3_cross(p[2], p[0]), vec3_cross(p[0], p[1])}};
    mat3 to_weights = mat3_scale(cofactors, 1 / mat3_determinant(corners));
    for (int row = bottom; row <= top; row++)
        for (int column = left; column <= right; column++) {
            vec3 w = mat3_apply(to_weights, ray_through(c, column, row));
            double *nearness = &c->nearness[row * c->pixels + column], sum = w.x + w.y + w.z;
            if (w.x >= 0 && w.y >= 0 && w.z >= 0 && isfinite(sum))
                *nearness = e3_max(*nearness, sum);
        }
}

/* The tangent of the angle between a pixel's ray and the surface's normal, by the nearer
 * neighbours. */
static double slope_at(const camera *c, int pixel) {
    double squares = 0, last = c->pixels * c->pixels - 1;
    for (int step = 1; step <= c->pixels; step *= c->pixels) {
        double before = c->nearness[(int)e3_clamp(pixel - step, 0, last)] - c->nearness[pixel];
        double after = c->nearness[(int)e3_clamp(pixel + step, 0, last)] - c->nearness[pixel];
        squares += e3_min(before * before, after * after);
    }
    return sqrt(squares) / c->nearness[pixel] * c->pixels / (2 * c->reach);
}

static vec3 view_along(e3_solid *mesh, size_t most, mat3 frame, double steepest,
                       e3_random *random) {
    box b = box_of(mesh);
    camera c = {.frame = frame, .reach = 0.26};
    c.position =
        vec3_step(vec3_step(b.low, 0.5, b.extent), -2 * vec3_length(b.extent), c.frame.row[2]);
    c.pixels = (int)(5 * sqrt((double)most));
    c.nearness = calloc((size_t)c.pixels * (size_t)c.pixels, sizeof *c.nearness);
    REQUIRE(c.nearness);
    for (size_t i = 0; i < mesh->triangle_count; i++)
        draw_triangle(&c, corners_of(mesh, i));
    e3_solid seen = {0};
    for (int pixel = 0; pixel < c.pixels * c.pixels; pixel++) {
        vec3 ray = ray_through(&c, pixel % c.pixels, pixel / c.pixels);
        if (c.nearness[pixel] > 0 &&
            (isinf(steepest) ||
             slope_at(&c, pixel) < steepest * (0.8 + 0.4 * e3_random_uniform(random))))
            e3_solid_add_point(&seen, vec3_step(c.position, 1 / c.nearness[pixel],
                                                mat3_apply_transposed(c.frame, ray)));
    }
    free(c.nearness);
    replace(mesh, seen);
    shuffle(mesh, random);
    mesh->point_count = mesh->point_count < most ? mesh->point_count : most;
    return c.position;
}

vec3 keep_one_view(e3_solid *mesh, size_t most, e3_random *random) {
    return view_along(mesh, most, e3_random_rotation(random), INFINITY, random);
}

vec3 capture_view(e3_solid *mesh, size_t most, double steepest, e3_random *random) {
    vec3 ahead = e3_random_direction(random);
    ahead.z = -0.9 * fabs(ahead.z);
    return view_along(mesh, most, mat3_frame(ahead, (vec3){0, 0, 1}), steepest, random);
}

static vec3 three_draws(double draw(e3_random *), e3_random *random) {
    double x = draw(random), y = draw(random), z = draw(random);
    return (vec3){x, y, z};
}

void add_noise(e3_solid *solid, double share, e3_random *random) {
    double deviation = share * diagonal_of(solid);
    for (size_t i = 0; i < solid->point_count; i++)
        solid->points[i] =
            vec3_step(solid->points[i], deviation, three_draws(e3_random_normal, random));
}

void add_clutter(e3_solid *cloud, double share, e3_random *random) {
    box b = box_of(cloud);
    for (size_t i = 0; i < cloud->point_count; i++) {
        vec3 at = three_draws(e3_random_uniform, random);
        if (e3_random_uniform(random) < share)
            cloud->points[i] =
                vec3_add(b.low, (vec3){at.x * b.extent.x, at.y * b.extent.y, at.z * b.extent.z});
    }
}

void cut_away(e3_solid *cloud, double share, e3_random *random) {
    size_t count = cloud->point_count;
    vec3 middle = cloud->points[e3_random_below(random, (uint32_t)count)];
    float *distances = calloc(count, sizeof *distances);
    REQUIRE(distances);
    for (size_t i = 0; i < count; i++)
        distances[i] = (float)vec3_distance(cloud->points[i], middle);
    double radius = e3_quantile(distances, (int)count, share);
    free(distances);
    cloud->point_count = 0;
    for (size_t i = 0; i < count; i++)
        if (vec3_distance(cloud->points[i], middle) > radius)
            cloud->points[cloud->point_count++] = cloud->points[i];
}
