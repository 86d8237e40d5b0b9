/* The projector pair of one slab, and the steps of SART and ART on it. The steps only queue work.
 *
 * On the device lengths are in voxels: a volume is in 1/mm, and a ray is its line integral divided
 * by the voxel's size. Where a function takes `largest`, that is about the largest size of a value
 * in its input. Variants that compute with halves scale by it. */
#ifndef PROJECTORS_PROJECTOR_H
#define PROJECTORS_PROJECTOR_H

#include "partition/memory/store.h"
#include "projectors/records.h"
#include "projectors/variant.h"

enum {
    KERNEL_FORWARD,
    KERNEL_BACK,
    KERNEL_RESIDUAL,
    KERNEL_COLLECT,
    KERNEL_KEEP,
    KERNEL_GATHER,
    KERNEL_SCATTER,
    KERNEL_OWN, /* the first of the variant's `own_kernels` */
    KERNEL_COUNT = KERNEL_OWN + 8
};

/* A projector's own buffers. */
enum work_buffer {
    WORK_PARTIAL, /* one subset's projections, and then its residuals */
    WORK_PACKED,  /* a stack's copy in halves of the volume that was last projected */
    WORK_NORMS,   /* of ART's rays */
    WORK_SQUARES, /* [column][row of the band]: the squared residuals so far */
    WORK_VIEWS,
    WORK_POSES, /* these three are the tables of struct screens */
    WORK_FILTERS,
    WORK_SCREENS,
    WORK_OWN, /* for whatever the variant keeps between launches */
    WORK_COUNT
};

/* Starts as zeros, and must not move. */
struct projector {
    const struct layout *layout;
    const struct variant *variant;
    struct tuning tuning;
    int ptx; /* as in struct request */
    struct shape shape;
    struct view_record *views; /* [step] */
    struct screens screens;    /* empty for a stack */
    int64_t bytes[WORK_COUNT];
    struct projector *packer; /* whose WORK_PACKED it uses: its own, unless slabs are streamed */

    struct store *store; /* lends its device and its scratch buffer */
    struct kernel kernels[KERNEL_COUNT];
    cl_mem buffers[WORK_COUNT];
    struct packed { /* what WORK_PACKED holds */
        const struct projector *slab;
        int64_t version;
    } packed;
    int64_t own_version; /* of the volume that WORK_OWN describes, or -1 */
    int ahead;           /* the views of this subset that have been staged */
};

/* Chooses the variant and lays out the slab, without touching a device. `beside` is NULL, or the
 * projector of the same slab for another scan, whose layout of the volume is then kept. */
sartre_status projector_plan(struct projector *projector, struct layout *layout,
                             struct request request, const struct projector *beside,
                             struct error *error);
void projector_free(struct projector *projector);

/* Lets the projectors of one worker take turns with a single packed copy. */
void projectors_share(struct projector *projectors, int count);

/* A projector can be opened again after it has been closed. */
sartre_status projector_open(struct projector *projector, struct store *store, struct error *error);
void projector_close(struct projector *projector);

sartre_status projector_launch(struct projector *projector, int kernel, struct launch launch,
                               const struct argument *arguments, struct error *error);

/* On x by y work-items, in the variant's groups. */
sartre_status launch_plain(struct projector *projector, int kernel, int64_t x, int64_t y,
                           const struct argument *arguments, struct error *error);

static inline struct span steps_of(const struct projector *projector, int subset)
{
    return projector->layout->plan->schedule->subsets[subset];
}

/* A power of two that brings `largest` to between 1/2 and 1. */
double scale_to_one(double largest);

/* Brings the largest value near 2^13. In SART that is a whole ray's worth in one voxel, so typical
 * voxels are a ray's length below it, and their residuals still far above the smallest halves. */
static inline float scale_for_halves(double largest)
{
    return (float)(8192 * scale_to_one(largest));
}

/* For store_take_as: the form in which a volume must be projected. SART can also update it so. */
static inline float projector_form(const struct projector *projector, double largest)
{
    return projector->tuning.splits ? scale_for_halves(largest) : 0;
}

/* WORK_PARTIAL, as the input of a backprojection. */
struct operand projector_partial(const struct projector *projector);

/* Takes these steps of WORK_PARTIAL as the whole volume's projection, and turns them into SART's
 * residuals, or with `plain` into measured - projected. These and their squares are multiplied by
 * the `weights`, unless those have no buffer. */
sartre_status projector_find_residuals(struct projector *projector, struct span steps,
                                       struct operand measured, struct operand weights, int plain,
                                       double largest, struct error *error);

/* Sets `rays` to WORK_PARTIAL or, with `subtracts`, to the measured rays less WORK_PARTIAL. A ray
 * that was not measured becomes 0. */
sartre_status projector_keep(struct projector *projector, int subset, struct operand measured,
                             int subtracts, struct operand rays, struct error *error);

/* The sum of (measured - projected)^2 over the counted rows of all corrections since the last call,
 * which must all have had this `largest`. Waits for the device. */
sartre_status projector_take_misfit(struct projector *projector, double largest, double *misfit,
                                    struct error *error);

#endif
