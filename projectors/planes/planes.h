/* The launches that both variants of this folder share. records.h explains the method. */
#ifndef PROJECTORS_PLANES_PLANES_H
#define PROJECTORS_PLANES_PLANES_H

#include "projectors/planes/batches.h"

enum {
    KERNEL_RAYS_TO_IMAGE = KERNEL_OWN,
    KERNEL_IMAGE_TO_RAYS,
    KERNEL_IMAGE_TO_HALFWAY,
    KERNEL_HALFWAY_TO_CELLS,
    KERNEL_CELLS_TO_HALFWAY,
    KERNEL_HALFWAY_TO_IMAGE,
    KERNEL_ADD_LAYERS /* only for halves */
};

#define PLANES_KERNELS                                                                             \
    "rays_to_image", "image_to_rays", "image_to_halfway", "halfway_to_cells", "cells_to_halfway",  \
        "halfway_to_image"

/* For `tune`: fills in what resample.cl needs, and starts the defines. */
void planes_tune(struct tuning *tuning, struct request request);

variant_forward planes_forward;
variant_stage planes_stage;
variant_back planes_back;

#endif
