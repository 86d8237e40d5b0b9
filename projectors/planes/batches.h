/* Batches: the views whose values fit in the scratch buffer together. Needs no device. */
#ifndef PROJECTORS_PLANES_BATCHES_H
#define PROJECTORS_PLANES_BATCHES_H

#include "projectors/projector.h"

/* See struct variant. It also orders the screens of each batch of a projection. */
void planes_reserve(struct projector *projector, struct layout *layout);

enum way { FORWARDS, BACKWARDS };

/* As many of these steps as have room for their cells. */
struct batch batch_of(const struct projector *projector, struct span steps, enum way way);

/* A projection of the batch, of which only the layers are filled in. */
struct forward_pass layers_of(const struct projector *projector, struct batch batch);

/* The steps of a batch, from `first` on, that can be resampled together. */
struct batch piece_of(const struct projector *projector, struct batch batch, int first);

#endif
