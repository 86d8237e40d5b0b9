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
    KERNEL_PACK, /* these two only for halves */
    KERNEL_ADD_LAYERS
};

#define PLANES_KERNELS                                                                             \
    "rays_to_image", "image_to_rays", "image_to_halfway", "halfway_to_cells", "cells_to_halfway",  \
        "halfway_to_image"

/* For `tune`: fills in what resample.cl needs, and starts the defines. */
void planes_tune(struct tuning *tuning, struct request request);

/* As variant_forward, from `values`, which hold the volume times `scale`. */
sartre_status planes_forward(struct projector *projector, int subset, int wave, cl_mem values,
                             float scale, struct error *error);

/* The cells hold the rays times `cells`. The packed copy gets the new voxels times `packed`, unless
 * that is 0. */
struct scales {
    float cells, packed;
};

/* As variant_back. */
sartre_status planes_back(struct projector *projector, int subset, struct operand rays,
                          cl_mem volume, struct update update, struct scales scales,
                          struct error *error);

#endif
