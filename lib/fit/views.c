/* A turn is a symmetry for pose estimation when no view can tell it (Hodan, Matas and Obdrzalek,
 * "On evaluation of 6D object pose estimation", 2016).
 *
 * The mesh is drawn from 26 directions, and again after the turn. Each pair of pictures is compared
 * in four ways, of which each sees what the others miss:
 * - the outline, for a handle, a through hole or the head of a nail;
 * - the area whose depth differs, for a pocket or a slanted face;
 * - the edges, for a keyway or a flat, which are shallow but plain on a smooth part;
 * - the colour, for print.
 * A pixel has changed if nothing like it lies within a small reach in the other picture, so
 * threads, knurls and grain change nothing. Pixels are sized by the silhouette and not by the
 * diameter, so that a long thin part is seen as sharply as a squat one. */
#include "fit/views.h"

#include "base/parallel.h"
#include "base/random.h"
#include "base/table.h"
#include "index/adjacency.h"
#include "index/depth_buffer.h"
#include "shape/marks.h"

enum {
    VIEWS = 26,
    SURVEY_SIDE = 96,       /* of the pictures that find the visible surface */
    SILHOUETTE_SIDE = 80,   /* the mean silhouette has this many pixels, squared */
    MOST_PIXELS = 40000,    /* in the mean view of a wire or a frame, whose box is mostly empty */
    MOST_ACROSS = 1024,     /* pixels to the diameter */
    MOST_TRIANGLES = 12000, /* more are merged to the size of a pixel */
    MOST_REACH = 12,
    MARGIN = 16
};

typedef enum {
    OUTLINE,
    AREA,
    EDGES,
    COLOR,
    MEASURES
} measure;

/* The largest share of a view that a symmetry may change. On the parts of bench/pose_parts.py,
 * details change up to 0.02, 0.12, 0.26 and 0.02. A feature that one measure must see alone changes
 * at least 0.34 of the area (a window), 0.2 to 0.45 of the edges (a notch, a bolt's hexagon, a
 * keyway) or 0.11 of the colour (a logo). Where that leaves a gap the limit is lenient, as
 * published labels are. */
static const double limits[MEASURES] = {0.075, 1.0 / 3, 0.25, 0.08};

/* A hole or a notch in a plate may change no more than a latch does, but nearly every view shows
 * it. Over all the views such features change at least 0.11 of the edges, and details up to 0.08;
 * only the clips of a socket lie between. */
static const double mean_edge_limit = 0.1;

static const double usual_reach = 2; /* pixels */

/* The tangents of 35 and 20 degrees. An edge that sharp must have one that blunt beside it in the
 * other picture, so that none is lost by being near one threshold. */
static const float sharp_bend = 0.7F, blunt_bend = 0.36F;

/* The outline has a measure of its own, and must not drown the few edges of a plain shaft. */
static const double rim_weight = 0.3;

/* Shading that is baked into a scan's texture dims it by up to 40%, and leaves its hue. */
static const float brightness_slack = 0.5F, hue_slack = 0.12F;

enum {
    SMOOTH,
    BLUNT,
    SHARP,
    RIM
};

typedef struct {
    e3_lens lens;
    e3_fragment *fragments;
    uint8_t *edges;
    vec3f *colors; /* NULL without any */
} picture;

struct e3_views {
    vec3f *points;
    int triangle_count;
    uint32_t (*triangles)[3];
    uint32_t *sources; /* each triangle's index in the shape */
    e3_colors colors;
    bool solid;   /* no view sees the back of a triangle, so those need no drawing */
    double reach; /* in pixels */
    double area;  /* of the mean silhouette, in pixels */
    picture still[VIEWS], turned[VIEWS];
};

/* Towards the faces, corners and edges of a box. Those that most often show a change come first. */
static mat3 frame_of_view(int view) {
    static const vec3 ways[VIEWS / 2] = {{0, 0, 1},  {0, 1, 0},  {1, 0, 0}, {1, 1, 1},  {1, -1, 1},
                                         {1, 1, -1}, {-1, 1, 1}, {0, 1, 1}, {0, 1, -1}, {1, 0, 1},
                                         {1, 0, -1}, {1, 1, 0},  {1, -1, 0}};
    int pair = view / 2;
    vec3 eye = vec3_scale(ways[pair], view % 2 ? -1 : 1);
    return mat3_frame(eye, eye.y || eye.z ? (vec3){1, 0, 0} : (vec3){0, 1, 0});
}

static ptrdiff_t pixel_count(const e3_lens *lens) {
    return (ptrdiff_t)lens->width * lens->height;
}

/* ---- The visible surface ---- */

typedef struct {
    const e3_body *body;
    e3_lens lenses[VIEWS];
    e3_fragment (*fragments)[SURVEY_SIDE * SURVEY_SIDE];
    bool *seen;
} sighting;

static void draw_sightings(const void *context, int view, int count) {
    const sighting *s = context;
    for (int end = view + count; view < end; view++) {
        e3_depth_clear(&s->lenses[view], s->fragments[view]);
        e3_depth_draw_mesh(&s->lenses[view], s->body->points, s->body->triangles[0],
                           s->body->triangle_count, s->fragments[view]);
    }
}

/* Most triangles of a fine mesh cover no pixel, so their middles are tested too. */
static void sight_middles(const void *context, int first, int count) {
    const sighting *s = context;
    for (int t = first; t < first + count; t++) {
        vec3 middle = {0, 0, 0};
        for (int k = 0; k < 3; k++)
            middle = vec3_step(middle, 1.0 / 3, e3_body_corner(s->body, t, k));
        for (int view = 0; view < VIEWS && !s->seen[t]; view++) {
            vec3 p = e3_lens_project(&s->lenses[view], middle);
            int x = (int)e3_clamp(p.x, 0, SURVEY_SIDE - 1),
                y = (int)e3_clamp(p.y, 0, SURVEY_SIDE - 1);
            s->seen[t] = p.z + 1 >= s->fragments[view][y * SURVEY_SIDE + x].depth;
        }
    }
}

e3sym_status e3_visible_surface(const e3_body *body, e3sym_shape *visible, double *area,
                                e3_task *task) {
    uint32_t *corners = E3_NEW(&task->scratch, uint32_t, 3 * (size_t)body->triangle_count);
    e3_arena mark = task->scratch;
    sighting s = {.body = body,
                  .fragments = e3_arena_alloc(&task->scratch, VIEWS, sizeof *s.fragments),
                  .seen = E3_ZEROED(&task->scratch, bool, body->triangle_count)};
    if (!corners || !s.fragments || !s.seen)
        return e3_out_of_memory(task->error);
    /* Along its own length, a wire that lay on the pixels' grid would cover all of a row or none.
     */
    mat3 askew = mat3_rotation(vec3_unit((vec3){1, 2, 3}), 1);
    for (int view = 0; view < VIEWS; view++)
        s.lenses[view] = (e3_lens){mat3_multiply(frame_of_view(view), askew),
                                   {0, 0, 0},
                                   SURVEY_SIDE,
                                   SURVEY_SIDE,
                                   SURVEY_SIDE};
    e3_parallel(draw_sightings, &s, VIEWS, 1, task->threads);
    int covered = 0;
    for (int view = 0; view < VIEWS; view++)
        for (int i = 0; i < SURVEY_SIDE * SURVEY_SIDE; i++)
            if (s.fragments[view][i].owner >= 0) {
                s.seen[s.fragments[view][i].owner] = true;
                covered++;
            }
    if (!covered)
        return e3_fail(task->error, E3SYM_ERROR_SHAPE, "the mesh is too thin to be seen");
    *area = e3_square(body->size / SURVEY_SIDE) * covered / VIEWS;
    e3_parallel(sight_middles, &s, body->triangle_count, 4 * E3_BLOCK_SIZE, task->threads);
    *visible = body->shape;
    visible->triangles = corners;
    visible->triangle_count = 0;
    visible->labels = NULL;
    for (int t = 0; t < body->triangle_count; t++)
        if (s.seen[t])
            memcpy(corners + 3 * visible->triangle_count++,
                   body->shape.triangles + 3 * (size_t)body->triangle_sources[t],
                   3 * sizeof *corners);
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}

/* ---- One picture ---- */

static bool is_covered(const picture *p, ptrdiff_t pixel) {
    return p->fragments[pixel].owner >= 0;
}

/* How sharply the surface bends about a pixel, from the slopes before, across and after it. A
 * crease bends one of the three pairs by its whole angle, wherever it falls. Each slope spans two
 * pixels, so that a step no deeper than lettering is not sharp. */
static uint8_t bend_at(const e3_fragment *here, ptrdiff_t step) {
    if (here[step].owner < 0 || here[-step].owner < 0)
        return RIM;
    float slopes[3];
    for (ptrdiff_t i = 0; i < 3; i++)
        slopes[i] = (here[(2 * i - 1) * step].depth - here[(2 * i - 3) * step].depth) / 2;
    uint8_t bend = SMOOTH;
    for (int i = 0; i < 3; i++) {
        float a = slopes[i], b = slopes[(i + 1) % 3], sine = fabsf(a - b), cosine = 1 + a * b;
        uint8_t own = (uint8_t)((sine > blunt_bend * cosine) + (sine > sharp_bend * cosine));
        bend = isfinite(sine) && own > bend ? own : bend;
    }
    return bend;
}

static void find_edges(const picture *p) {
    ptrdiff_t width = p->lens.width, count = pixel_count(&p->lens);
    memset(p->edges, SMOOTH, (size_t)count);
    for (ptrdiff_t i = 3 * width; i < count - 3 * width; i++)
        if (is_covered(p, i))
            p->edges[i] =
                (uint8_t)e3_max_int(bend_at(p->fragments + i, 1), bend_at(p->fragments + i, width));
}

static vec3 point_at(const picture *p, ptrdiff_t pixel) {
    ptrdiff_t row = pixel / p->lens.width, column = pixel % p->lens.width;
    return e3_lens_unproject(
        &p->lens, (vec3){(double)column + 0.5, (double)row + 0.5, p->fragments[pixel].depth});
}

/* Brightness, as a logarithm, and two shares that say the hue. Shading scales all three channels
 * alike, so it moves only the first, and as much on a dark surface as on a light one. */
static vec3f perceived(vec3 rgb) {
    static const double black = 30; /* of 255, below which a camera sees mostly noise */
    double sum = rgb.x + rgb.y + rgb.z + 3 * black;
    return vec3_narrow((vec3){log(sum), (rgb.x - rgb.y) / sum, (rgb.y - rgb.z) / sum});
}

static void find_colors(const e3_views *views, const picture *p) {
    for (ptrdiff_t i = 0; i < pixel_count(&p->lens); i++) {
        int triangle = p->fragments[i].owner;
        if (triangle < 0)
            continue;
        double weights[3];
        e3_triangle_weights(views->points, views->triangles[triangle], point_at(p, i), weights);
        vec3 rgb = {UINT8_MAX, UINT8_MAX, UINT8_MAX};
        e3_color_at(&views->colors, views->sources[triangle], weights, &rgb);
        p->colors[i] = perceived(rgb);
    }
}

static void draw(const e3_views *views, const picture *p) {
    e3_depth_clear(&p->lens, p->fragments);
    (views->solid ? e3_depth_draw_fronts : e3_depth_draw_mesh)(
        &p->lens, views->points, views->triangles[0], views->triangle_count, p->fragments);
    find_edges(p);
    if (p->colors)
        find_colors(views, p);
}

/* ---- Two pictures ---- */

typedef struct {
    double changed[MEASURES];
    double covered, edges;
} tally;

static bool same_color(vec3f a, vec3f b) {
    return fabsf(a.x - b.x) < brightness_slack && fabsf(a.y - b.y) < hue_slack &&
           fabsf(a.z - b.z) < hue_slack;
}

/* The measures, as bits, by which pixel `j` of `b` is like pixel `i` of `a`. */
static unsigned likeness(const picture *a, ptrdiff_t i, const picture *b, ptrdiff_t j,
                         double reach) {
    if (!is_covered(b, j))
        return 0;
    bool level = fabsf(a->fragments[i].depth - b->fragments[j].depth) <= 1.5 * reach;
    return 1U << OUTLINE | (unsigned)level << AREA |
           (unsigned)(a->edges[i] < SHARP || b->edges[j] != SMOOTH) << EDGES |
           (unsigned)(!a->colors || same_color(a->colors[i], b->colors[j])) << COLOR;
}

static unsigned likeness_within(const picture *a, int x, int y, const picture *b, double reach) {
    static const unsigned all = (1U << MEASURES) - 1;
    ptrdiff_t width = a->lens.width, i = y * width + x;
    unsigned like = likeness(a, i, b, i, reach);
    int most = (int)reach;
    for (int down = -most; down <= most && like != all; down++)
        for (int right = -most; right <= most; right++)
            if (down * down + right * right <= reach * (reach + 0.5) && x + right >= 0 &&
                x + right < width && y + down >= 0 && y + down < a->lens.height)
                like |= likeness(a, i, b, i + down * width + right, reach);
    return like;
}

/* Whether the two depths part by more than the reach near a pixel. They do beside a keyway's edge,
 * and not beside that of a letter. */
static bool parts_near(const picture *a, const picture *b, ptrdiff_t pixel, double reach) {
    const ptrdiff_t steps[2] = {1, a->lens.width};
    for (int way = 0; way < 2; way++)
        for (ptrdiff_t along = -4; along <= 4; along++) {
            ptrdiff_t i = pixel + along * steps[way];
            if (i >= 0 && i < pixel_count(&a->lens) &&
                fabsf(a->fragments[i].depth - b->fragments[i].depth) > reach)
                return true;
        }
    return false;
}

static void tally_changes(const picture *a, const picture *b, double reach, tally *sum) {
    for (int y = 0; y < a->lens.height; y++)
        for (int x = 0; x < a->lens.width; x++) {
            ptrdiff_t i = (ptrdiff_t)y * a->lens.width + x;
            if (!is_covered(a, i))
                continue;
            sum->covered++;
            double edge = a->edges[i] == RIM ? rim_weight : a->edges[i] == SHARP;
            sum->edges += edge;
            unsigned like = likeness_within(a, x, y, b, reach);
            if (!(like >> EDGES & 1) && !parts_near(a, b, i, reach))
                like |= 1U << EDGES;
            for (int m = 0; m < MEASURES; m++)
                sum->changed[m] += like >> m & 1 ? 0 : m == EDGES ? edge : 1;
        }
}

typedef struct {
    const e3_views *views;
    const e3_isometry *turn;
    int first;
    double (*shares)[MEASURES];
} comparison;

static picture draw_turned(const e3_views *views, int view, const e3_isometry *turn) {
    const e3_lens *still = &views->still[view].lens;
    picture turned = views->turned[view];
    turned.lens.frame = mat3_multiply(still->frame, turn->linear);
    turned.lens.target = mat3_apply_transposed(turn->linear, vec3_sub(still->target, turn->shift));
    draw(views, &turned);
    return turned;
}

static void compare_views(const void *context, int first, int count) {
    const comparison *c = context;
    for (int view = c->first + first; count-- > 0; view++) {
        const picture *still = &c->views->still[view];
        picture turned = draw_turned(c->views, view, c->turn);
        tally sum = {0};
        tally_changes(still, &turned, c->views->reach, &sum);
        tally_changes(&turned, still, c->views->reach, &sum);
        /* A plate's rim, seen edge on, is too little of a picture to count as the whole of one. */
        double area = e3_max(sum.covered, c->views->area);
        double edges = e3_max(sum.edges, 8 * rim_weight * sqrt(c->views->area));
        for (int m = 0; m < MEASURES; m++)
            c->shares[view][m] = sum.changed[m] / (m == EDGES ? edges : area);
    }
}

double e3_views_change(const e3_views *views, const e3_isometry *turn, double effort, double enough,
                       int threads) {
    double shares[VIEWS][MEASURES], mean_edges = 0, worst = 0;
    comparison c = {views, turn, 0, shares};
    int end = (int)ceil(VIEWS * e3_min(effort, 1));
    while (c.first < end && worst <= enough) {
        int count = e3_min_int(c.first / 2 + 2, end - c.first);
        e3_parallel(compare_views, &c, count, 1, threads);
        for (; count-- > 0; c.first++) {
            mean_edges += shares[c.first][EDGES] / VIEWS;
            worst = e3_max(worst, mean_edges / mean_edge_limit);
            for (int m = 0; m < MEASURES; m++)
                worst = e3_max(worst, shares[c.first][m] / limits[m]);
        }
    }
    return worst;
}

double e3_views_outline_change(const e3_views *views, const e3_isometry *turn) {
    double worst = 0;
    for (int view = 0; view < 6; view += 2) {
        picture turned = draw_turned(views, view, turn);
        tally sum = {0};
        tally_changes(&views->still[view], &turned, 0, &sum);
        worst = e3_max(worst, sum.changed[OUTLINE] / e3_max(sum.covered, views->area / 4));
    }
    return worst;
}

e3_moments e3_views_moments(const e3_views *views) {
    e3_moments sum = {0};
    for (const picture *p = views->still; p < views->still + VIEWS; p++)
        for (ptrdiff_t i = 0; i < pixel_count(&p->lens); i++)
            if (is_covered(p, i))
                e3_moments_add(
                    &sum, point_at(p, i),
                    p->colors ? exp(p->colors[i].x + 2.0 * p->colors[i].y + p->colors[i].z) : 1);
    return sum;
}

/* ---- Setting up ---- */

/* Vertex clustering (Rossignac and Borrel, 1993). Each cube keeps its first vertex. */
static e3sym_status merge_triangles(e3_views *views, int point_count, double side, e3_task *task) {
    uint32_t(*triangles)[3] =
        e3_arena_alloc(&task->scratch, (size_t)views->triangle_count, sizeof *triangles);
    uint32_t *sources = E3_NEW(&task->scratch, uint32_t, views->triangle_count);
    e3_arena mark = task->scratch;
    vec3f *cells = E3_NEW(&task->scratch, vec3f, point_count);
    uint32_t *kept = E3_NEW(&task->scratch, uint32_t, point_count);
    e3_table table;
    if (!triangles || !sources || !cells || !kept ||
        !e3_table_new(&table, (size_t)point_count, &task->scratch))
        return e3_out_of_memory(task->error);
    for (int i = 0; i < point_count; i++) {
        vec3 p = vec3_scale(vec3_widen(views->points[i]), 1 / side);
        cells[i] = vec3_narrow((vec3){floor(p.x), floor(p.y), floor(p.z)});
        kept[i] = e3_first_at_place(&table, cells, (uint32_t)i);
    }
    int count = 0;
    for (int t = 0; t < views->triangle_count; t++) {
        uint32_t *corners = triangles[count];
        for (int k = 0; k < 3; k++)
            corners[k] = kept[views->triangles[t][k]];
        sources[count] = views->sources[t];
        count += corners[0] != corners[1] && corners[1] != corners[2] && corners[2] != corners[0];
    }
    views->triangles = triangles;
    views->sources = sources;
    views->triangle_count = count;
    e3_arena_rewind(&task->scratch, mark);
    return E3SYM_OK;
}

/* Aims each lens at the middle of the mesh, and returns the mean area of the boxes round it. */
static double aim_lenses(e3_views *views, int point_count, double extents[VIEWS][2]) {
    double area = 0;
    for (int view = 0; view < VIEWS; view++) {
        e3_lens *lens = &views->still[view].lens;
        *lens = (e3_lens){.frame = frame_of_view(view)};
        for (int side = 0; side < 2; side++) {
            double low = INFINITY, high = -INFINITY;
            for (int i = 0; i < point_count; i += point_count / MOST_PIXELS + 1) {
                double along = vec3_dot(lens->frame.row[side], vec3_widen(views->points[i]));
                low = e3_min(low, along);
                high = e3_max(high, along);
            }
            lens->target = vec3_step(lens->target, (low + high) / 2, lens->frame.row[side]);
            extents[view][side] = high - low;
        }
        area += extents[view][0] * extents[view][1] / VIEWS;
    }
    return area;
}

static bool reserve(picture *p, e3_lens lens, bool colored, e3_arena *arena) {
    ptrdiff_t count = pixel_count(&lens);
    *p = (picture){lens, E3_NEW(arena, e3_fragment, count), E3_NEW(arena, uint8_t, count),
                   colored ? E3_NEW(arena, vec3f, count) : NULL};
    return p->fragments && p->edges && (p->colors || !colored);
}

static void draw_still_views(const void *context, int first, int count) {
    const e3_views *views = context;
    for (int view = first; view < first + count; view++)
        draw(views, &views->still[view]);
}

/* Merged triangles fold over here and there, so a few backs are allowed. */
static bool shows_only_fronts(const e3_views *views) {
    double backs = 0;
    for (const picture *p = views->still; p < views->still + VIEWS; p++)
        for (ptrdiff_t i = 0; i < pixel_count(&p->lens); i++) {
            if (!is_covered(p, i))
                continue;
            const uint32_t *corners = views->triangles[p->fragments[i].owner];
            vec3 a = vec3_widen(views->points[corners[0]]);
            vec3 normal = vec3_cross(vec3_sub(vec3_widen(views->points[corners[1]]), a),
                                     vec3_sub(vec3_widen(views->points[corners[2]]), a));
            backs += vec3_dot(normal, p->lens.frame.row[2]) < 0;
        }
    return backs < 0.02 * views->area;
}

e3sym_status e3_views_create(e3_views **made, const e3_body *body, const e3_frame *frame,
                             double area, double reach, e3_task *task) {
    e3_views *views = *made = E3_NEW(&task->scratch, e3_views, 1);
    vec3f *points = E3_NEW(&task->scratch, vec3f, body->count);
    if (!views || !points)
        return e3_out_of_memory(task->error);
    *views = (e3_views){.points = points,
                        .triangle_count = body->triangle_count,
                        .triangles = body->triangles,
                        .sources = body->triangle_sources};
    E3_TRY(e3_colors_read(&views->colors, &body->shape, task));
    for (int i = 0; i < body->count; i++)
        points[i] =
            vec3_narrow(e3_frame_inward(frame, e3_shape_point(&body->shape, body->sources[i])));
    area /= e3_square(frame->diameter);
    reach /= frame->diameter;
    double extents[VIEWS][2], box = aim_lenses(views, body->count, extents);
    double zoom =
        e3_min(SILHOUETTE_SIDE / sqrt(area), e3_min(sqrt(MOST_PIXELS / box), MOST_ACROSS));
    zoom = reach > 0 ? e3_min(zoom, MOST_REACH / reach) : zoom;
    views->reach = reach > 0 ? reach * zoom : usual_reach;
    views->area = area * zoom * zoom;
    if (views->triangle_count > MOST_TRIANGLES)
        E3_TRY(merge_triangles(views, body->count, 1 / zoom, task));
    for (int view = 0; view < VIEWS; view++) {
        e3_lens lens = views->still[view].lens;
        lens.zoom = zoom;
        lens.width = (int)(e3_min(extents[view][0], 2) * zoom) + 2 * MARGIN;
        lens.height = (int)(e3_min(extents[view][1], 2) * zoom) + 2 * MARGIN;
        bool colored = e3_has_colors(&views->colors);
        if (!reserve(&views->still[view], lens, colored, &task->scratch) ||
            !reserve(&views->turned[view], lens, colored, &task->scratch))
            return e3_out_of_memory(task->error);
    }
    e3_parallel(draw_still_views, views, VIEWS, 1, task->threads);
    views->solid = shows_only_fronts(views);
    return E3SYM_OK;
}
