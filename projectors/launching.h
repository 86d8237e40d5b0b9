/* What the launchers of a projector's kernels share. Private to projectors/. */
#ifndef PROJECTORS_LAUNCHING_H
#define PROJECTORS_LAUNCHING_H

#include "projectors/projector.h"

/* Brings an array, or a subset's measured rays, to the device if they are streamed. */
sartre_status projector_hold(struct projector *projector, enum buffer buffer, enum use use,
                             struct error *error);
sartre_status projector_hold_rays(struct projector *projector, int subset, enum use use,
                                  struct error *error);

/* From 1/mm to the device's values: the factor that suits such voxels, and an update's limits. */
double projector_scale_for(double largest);
struct update projector_scaled(const struct projector *projector, struct update update);

/* On x by y work-items, in the variant's groups. */
sartre_status projector_launch(struct projector *projector, int kernel, int64_t x, int64_t y,
                               const struct argument *arguments, struct error *error);

/* The two halves of projector_correct. */
sartre_status projector_find_residuals(struct projector *projector, int subset,
                                       struct error *error);
sartre_status projector_backproject(struct projector *projector, int subset, struct update update,
                                    struct error *error);

#endif
