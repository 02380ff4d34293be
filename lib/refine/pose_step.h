/* One Gauss-Newton step of ICP, for any isometry or for a whole group of them.
 *
 * A symmetry T keeps its kind and angle and changes only its pose: T -> D T D^-1, for a small rigid
 * motion D. So one step of six unknowns serves mirrors, rotations, rotoreflections and groups. */
#pragma once

#include "group/group.h"

/* The normal equations. Zero is an empty step. */
typedef struct {
    double lhs[6][6], rhs[6];
} e3_pose_step;

/* Asks that `move` take `point` to the plane through `target` with the unit `normal`. Three calls
 * with orthogonal normals ask for the target itself. */
void e3_pose_step_add(e3_pose_step *step, const e3_isometry *move, vec3 point, vec3 target,
                      vec3 normal, double weight);

void e3_pose_step_merge(e3_pose_step *step, const e3_pose_step *other);

/* Moves the group by the best D, and returns about how far its elements moved a point. In 2
 * dimensions D keeps the plane z = 0. */
double e3_pose_step_apply(const e3_pose_step *step, int dimensions, e3_group *group);
