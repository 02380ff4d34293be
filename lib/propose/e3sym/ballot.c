#include "propose/e3sym/ballot.h"

#include <string.h>

static const float far_offset = 1e6F;

e3sym_status e3_ballot_open(e3_ballot *ballot, int most, e3_task *task) {
    size_t room = (size_t)e3_set_words(most) * E3_SET_BITS;
    float *numbers = E3_ZEROED(&task->scratch, float, 4 * room);
    if (!numbers)
        return e3_out_of_memory(task->error);
    *ballot = (e3_ballot){0, numbers, numbers + room, numbers + 2 * room, numbers + 3 * room};
    for (size_t i = 0; i < room; i++)
        ballot->offset[i] = far_offset;
    return E3SYM_OK;
}

void e3_ballot_cast(e3_ballot *ballot, e3_plane plane) {
    int index = ballot->count++;
    ballot->x[index] = (float)plane.normal.x;
    ballot->y[index] = (float)plane.normal.y;
    ballot->z[index] = (float)plane.normal.z;
    ballot->offset[index] = (float)plane.offset;
}

e3sym_status e3_nearby_make(e3_nearby *nearby, const e3_ballot *ballot, e3_task *task) {
    *nearby = (e3_nearby){.set = E3_NEW(&task->scratch, uint64_t, e3_set_words(ballot->count))};
    return nearby->set ? E3SYM_OK : e3_out_of_memory(task->error);
}

void e3_find_nearby_reference(const e3_ballot *ballot, e3_plane plane, float distance,
                              e3_nearby *nearby) {
    memset(nearby->set, 0, (size_t)e3_set_words(ballot->count) * sizeof *nearby->set);
    nearby->count = 0;
    nearby->weight = 0;
    for (int i = 0; i < ballot->count; i++) {
        double between = e3_plane_distance(plane, e3_ballot_vote(ballot, i));
        if (between < distance) {
            e3_set_add(nearby->set, i);
            nearby->count++;
            nearby->weight += (float)(1 - between);
        }
    }
}

e3_plane e3_ballot_mean(const e3_ballot *ballot, e3_plane plane, float distance, e3_simd simd,
                        e3_nearby *nearby) {
    E3_KERNEL(simd, e3_find_nearby)(ballot, plane, distance, nearby);
    e3_plane sum = {0};
    for (int word = 0; word < e3_set_words(ballot->count); word++)
        for (uint64_t bits = nearby->set[word]; bits; bits &= bits - 1) {
            e3_plane vote = e3_ballot_vote(ballot, e3_set_lowest(word, bits));
            double sign = copysign(1, e3_plane_dot(vote, plane));
            sum = (e3_plane){vec3_step(sum.normal, sign, vote.normal),
                             sum.offset + sign * vote.offset};
        }
    double length = vec3_length(sum.normal);
    return length > 0 ? (e3_plane){vec3_unit(sum.normal), sum.offset / length} : plane;
}
