/* Kernels in which a voxel depends on its neighbours, such as a prior's. A kernel's arguments are
 *
 *     struct stencil_site site, global const float *halos
 *
 * and then a `struct box` and a `global float *` for each array of the call. Both structs are in
 * partition/memory/box.h. The work-items are [y][x][z], with z running fastest through the slab's
 * own slices and one more on each side. */
#ifndef RECON_OPERATOR_STENCIL_H
#define RECON_OPERATOR_STENCIL_H

#include "recon/operator/operator.h"

struct stencil {
    const char *source;
    const char *kernels[4];
};

struct stencil_call {
    int kernel;
    struct {
        const struct array *array;
        enum use use;
        bool optional; /* if the array is NULL, the kernel gets a null pointer */
    } arrays[6];
    /* The halos are first given the first array's nearest slice from each neighbouring slab. */
    bool exchanges;
    float parameters[4];
};

/* Runs a kernel of the stencil that was demanded, on every slab. Where slabs overlap, only the one
 * that owns a slice gets its new values: see slices_follow_owners. */
sartre_status operator_apply(struct linear_operator *op, const struct stencil_call *call,
                             struct error *error);

/* For operator_open. */
sartre_status stencil_build(struct linear_operator *op, int worker, struct error *error);

#endif
