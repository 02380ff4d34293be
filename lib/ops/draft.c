#include "ops/draft.h"

#include <stdlib.h>

enum {
    FIRST_ROOM = 1024
};

/* Gives the array with room for one more, or the same array and sets the failure. */
static void *with_room(e3_draft *draft, void *items, size_t count, size_t *room, size_t size,
                       size_t limit) {
    if (count == limit)
        draft->failure = E3SYM_ERROR_LIMIT;
    if (draft->failure || count < *room)
        return items;
    size_t larger = *room ? 2 * *room : FIRST_ROOM;
    void *grown = realloc(items, larger * size);
    if (!grown) {
        draft->failure = E3SYM_ERROR_MEMORY;
        return items;
    }
    *room = larger;
    return grown;
}

uint32_t e3_draft_add_point(e3_draft *draft, vec3 point, uint32_t source) {
    draft->points = with_room(draft, draft->points, draft->point_count, &draft->point_room,
                              sizeof *draft->points, E3SYM_MAX_POINTS);
    if (draft->failure)
        return 0;
    draft->points[draft->point_count] = (e3_draft_point){point, source};
    return (uint32_t)draft->point_count++;
}

void e3_draft_add_triangle(e3_draft *draft, uint32_t a, uint32_t b, uint32_t c, uint32_t source) {
    if (a == b || b == c || c == a)
        return;
    draft->triangles =
        with_room(draft, draft->triangles, draft->triangle_count, &draft->triangle_room,
                  sizeof *draft->triangles, E3SYM_MAX_TRIANGLES);
    if (!draft->failure)
        draft->triangles[draft->triangle_count++] = (e3_draft_triangle){{a, b, c}, source};
}

e3sym_status e3_draft_check(const e3_draft *draft, e3sym_error *error) {
    if (draft->failure == E3SYM_ERROR_LIMIT)
        return e3_fail(error, E3SYM_ERROR_LIMIT,
                       "the new shape would be past the limit of %d points and %d triangles",
                       E3SYM_MAX_POINTS, E3SYM_MAX_TRIANGLES);
    return draft->failure ? e3_out_of_memory(error) : E3SYM_OK;
}

void e3_draft_free(e3_draft *draft) {
    free(draft->points);
    free(draft->triangles);
    *draft = (e3_draft){0};
}
