/* What the stack variants share. In a stack each detector row sees exactly one slice, so all slices
 * have the same 2D projector. vectors.c serves every such scan on any device, and tensors.c is
 * faster where it suits. */
#ifndef PROJECTORS_STACK_STACK_H
#define PROJECTORS_STACK_STACK_H

#include "projectors/projector.h"

enum {
    KERNEL_STAGE = KERNEL_OWN,
    KERNEL_SURVEY,
    KERNEL_SETTLE,
    KERNEL_PACK_SLICES,
    KERNEL_TRANSPOSE,
    KERNEL_WEIGH, /* only tensors.cl has these two */
    KERNEL_CLEAR
};

#define STACK_KERNELS "stage", "survey", "settle", "pack_slices", "transpose"

/* The rays of a subset in a buffer: x is the column, y the view and z the slice. */
struct box stack_rays(const struct projector *projector, int subset, offset_t start);

/* Of a subset's staged rays, which lie at the start of the scratch buffer. */
int64_t stack_staged_bytes(const struct projector *projector, int subset);

/* See struct variant. */
void stack_reserve(struct projector *projector, struct layout *layout);

/* Brings the packed copy up to date with the volume. */
sartre_status stack_pack(struct projector *projector, struct operand volume, struct error *error);

/* Stages the rays for a backprojection. Sets `packs` if that must rewrite the packed copy. */
sartre_status stack_stage(struct projector *projector, int subset, struct operand rays,
                          struct operand volume, struct update update, int *packs,
                          struct error *error);

#endif
