#include "samples/parts.h"

e3_loft e3_loft_begin(e3_solid *solid) {
    return (e3_loft){solid, (uint32_t)solid->point_count, (uint32_t)solid->point_count};
}

void e3_loft_end_ring(e3_loft *loft) {
    uint32_t below = loft->previous, above = loft->current;
    uint32_t end = (uint32_t)loft->solid->point_count;
    uint32_t below_count = above - below, above_count = end - above;
    *loft = (e3_loft){loft->solid, above, end};
    if (!below_count || !above_count)
        return;
    for (uint32_t i = 0; i < below_count || i < above_count; i++) {
        uint32_t below_here = below + i % below_count, below_next = below + (i + 1) % below_count;
        uint32_t above_here = above + i % above_count, above_next = above + (i + 1) % above_count;
        if (below_count > 1)
            e3_solid_add_triangle(loft->solid, below_here, below_next, above_next);
        if (above_count > 1)
            e3_solid_add_triangle(loft->solid, below_here, above_next, above_here);
    }
}

void e3_loft_tip(e3_loft *loft, vec3 point) {
    e3_solid_add_point(loft->solid, point);
    e3_loft_end_ring(loft);
}

void e3_add_box(e3_solid *solid, vec3 low, vec3 high) {
    e3_corner outline[] = {{low.x, low.y}, {high.x, low.y}, {high.x, high.y}, {low.x, high.y}};
    e3_add_prism(solid, outline, E3_COUNT_OF(outline), low.z, high.z);
}

void e3_add_lathe(e3_solid *solid, const e3_corner *profile, int count, int sides) {
    e3_loft loft = e3_loft_begin(solid);
    for (int ring = 0; ring < count; ring++) {
        e3_corner at = profile[ring];
        for (int side = 0; side < (at.x > 0 ? sides : 1); side++)
            e3_solid_add_point(solid, e3_polar(at.x, 2 * E3_PI * side / sides, at.y));
        e3_loft_end_ring(&loft);
    }
}

void e3_add_prism(e3_solid *solid, const e3_corner *outline, int count, double low, double high) {
    e3_corner mean = {0, 0};
    for (int i = 0; i < count; i++)
        mean = (e3_corner){mean.x + outline[i].x / count, mean.y + outline[i].y / count};
    e3_loft loft = e3_loft_begin(solid);
    e3_loft_tip(&loft, (vec3){mean.x, mean.y, low});
    for (int end = 0; end < 2; end++) {
        for (int i = 0; i < count; i++)
            e3_solid_add_point(solid, (vec3){outline[i].x, outline[i].y, end ? high : low});
        e3_loft_end_ring(&loft);
    }
    e3_loft_tip(&loft, (vec3){mean.x, mean.y, high});
}
