#include "ops/scraps.h"

enum {
    DEEPEST = 16,
    MOST_EXTRA_SCRAPS = 1000000
};

/* The corner at which the longest edge starts. Near ties go to the first, whatever the rounding. */
static int longest_edge(const vec3 corners[3], double *length) {
    int longest = 0;
    *length = 0;
    for (int k = 0; k < 3; k++) {
        double edge = vec3_distance(corners[k], corners[(k + 1) % 3]);
        if (edge > 1.0001 * *length) {
            *length = edge;
            longest = k;
        }
    }
    return longest;
}

static void halve(vec3 corners[3], unsigned half) {
    double length;
    int from = longest_edge(corners, &length), to = (from + 1) % 3;
    corners[half ? from : to] = vec3_scale(vec3_add(corners[from], corners[to]), 0.5);
}

void e3_scrap_corners(const e3_body *body, const e3_scrap *scrap, vec3 corners[3]) {
    for (int k = 0; k < 3; k++)
        corners[k] = e3_body_exact(body, body->triangles[scrap->owner][k]);
    for (int bit = 30 - __builtin_clz(scrap->splits); bit >= 0; bit--)
        halve(corners, scrap->splits >> bit & 1);
}

/* Appends a triangle's scraps, or only counts them if `scraps` is NULL. */
static void split(const e3_body *body, int triangle, double longest, e3_scrap *scraps,
                  int64_t *count) {
    struct {
        vec3 corners[3];
        uint32_t splits;
    } stack[DEEPEST + 2];
    stack[0].splits = 1;
    e3_scrap_corners(body, &(e3_scrap){.owner = triangle, .splits = 1}, stack[0].corners);
    for (int top = 0; top >= 0;) {
        double length;
        vec3 *c = stack[top].corners;
        longest_edge(c, &length);
        if (length > longest && stack[top].splits < 1U << DEEPEST) {
            stack[top].splits *= 2;
            stack[top + 1] = stack[top];
            stack[top + 1].splits++;
            halve(stack[top].corners, 0);
            halve(stack[++top].corners, 1);
            continue;
        }
        vec3 middle = vec3_scale(vec3_add(vec3_add(c[0], c[1]), c[2]), 1.0 / 3);
        if (scraps)
            scraps[*count] =
                (e3_scrap){vec3_narrow(middle), (float)length / 2, triangle, stack[top].splits};
        ++*count;
        top--;
    }
}

/* Lengthens `longest` until the scraps are not too many, as they would be of a mesh of slivers. */
static int count_scraps(const e3_body *body, double *longest) {
    for (;; *longest *= 2) {
        int64_t count = 0;
        int i = 0;
        for (; i < body->triangle_count && count - i <= MOST_EXTRA_SCRAPS; i++)
            split(body, i, *longest, NULL, &count);
        if (i == body->triangle_count)
            return (int)count;
    }
}

/* A discrete point claims half the way to its nearest neighbour. */
static float radius_of_site(const e3_skin *skin, int site) {
    if (skin->reaches)
        return skin->reaches[site];
    e3_neighbour found[2];
    int count = e3_kdtree_k_nearest(&skin->tree, skin->body->points[site], 2, 2, found);
    return sqrtf(found[count - 1].squared_distance) / 2;
}

e3sym_status e3_cut_scraps(const e3_skin *skin, double longest, e3_scrap **scraps, int *count,
                           e3_task *task) {
    const e3_body *body = skin->body;
    *count = skin->mesh ? count_scraps(body, &longest) : body->count;
    if (!(*scraps = E3_NEW(&task->scratch, e3_scrap, *count)))
        return e3_out_of_memory(task->error);
    int64_t filled = 0;
    for (int i = 0; skin->mesh && i < body->triangle_count; i++)
        split(body, i, longest, *scraps, &filled);
    for (int i = 0; !skin->mesh && i < body->count; i++) {
        int site = e3_skin_site(skin, i);
        (*scraps)[i] = (e3_scrap){body->points[site], radius_of_site(skin, site), site, 1};
    }
    return E3SYM_OK;
}
