/* Batches: the views whose values fit in the scratch buffer together. Needs no device. */
#ifndef PROJECTORS_PLANES_BATCHES_H
#define PROJECTORS_PLANES_BATCHES_H

#include "projectors/projector.h"

/* See struct variant. It also orders the screens of each batch of a projection. */
void planes_reserve(struct projector *projector, struct layout *layout);

/* As many of these steps as have room for their cells, if `each` cells take the room of a float. */
struct batch batch_of(const struct projector *projector, struct span steps, int each);

/* The steps of a batch, from `first` on, that can be resampled together. */
struct batch piece_of(const struct projector *projector, struct batch batch, int first);

#endif
