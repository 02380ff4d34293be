/* The axis about which a scene's samples fall on the thinnest profile.
 *
 * A sherd is often nearly a piece of a sphere, and only faint differences fix its axis. Noisy
 * normals hide those from ICP. A profile pools each ring of samples, so its normals are clean. */
#pragma once

#include "fit/partial/scene.h"

typedef struct {
    e3_group axis;
    double thickness;   /* the geometric mean of the profile's standard deviations */
    double uncertainty; /* the standard deviation of the axis's direction, in radians */
} e3_profile_fit;

/* Takes up to `steps` Gauss-Newton steps from a rough axis, on the scene's first `count` samples.
 */
e3sym_status e3_fit_profile(const e3_scene *scene, const e3_group *axis, int count, int steps,
                            e3_profile_fit *fit, e3_task *task);
