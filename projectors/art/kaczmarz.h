/* ART on one slab, a class of rays at a time. A round is one class of one view, counted through the
 * whole schedule. */
#ifndef PROJECTORS_ART_KACZMARZ_H
#define PROJECTORS_ART_KACZMARZ_H

#include "projectors/projector.h"

/* Leaves the slab's part of the sums along the round's rays in WORK_PARTIAL. */
sartre_status art_gather(struct projector *projector, int round, struct operand volume,
                         struct error *error);

/* The weights of a subset's rays, and a volume of factors for the corrections. Zeros for none. */
struct art_weighting {
    struct operand weights, pace;
};

/* Takes WORK_PARTIAL as the whole sums, and corrects the volume towards the measured rays, which
 * are those of the round's subset. */
sartre_status art_scatter(struct projector *projector, int round, struct operand measured,
                          struct art_weighting weighting, struct operand volume,
                          struct update update, double largest, struct error *error);

#endif
