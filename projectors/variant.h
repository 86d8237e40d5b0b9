/* A kernel variant: one way to compute the projector pair, for the scans and devices that it suits.
 * Each has a folder with its kernels and its table of functions. */
#ifndef PROJECTORS_VARIANT_H
#define PROJECTORS_VARIANT_H

#include "partition/memory/store.h"
#include "projectors/planes/screens.h"
#include "projectors/planes/tuning.h"
#include "projectors/records.h"
#include "projectors/stack/tuning.h"

enum kernels {
    KERNELS_AUTO,
    KERNELS_PORTABLE,
    /* These two hold on any device, so that a CPU can test the logic of a GPU's kernels. */
    KERNELS_NO_PTX, /* what a GPU runs if it is not NVIDIA's */
    KERNELS_GPU     /* what a GPU runs, with as much PTX as the device knows */
};

static inline int ptx_for(const struct device_info *device, enum kernels kernels)
{
    return kernels == KERNELS_AUTO || kernels == KERNELS_GPU ? device->compute_capability : 0;
}

/* The slab that needs a projector. */
struct request {
    const struct plan *plan;
    int slab;
    const struct device_info *device;
    enum kernels kernels;

    /* projector_plan and variant_choose set the rest. */
    int ptx; /* the compute capability whose PTX the kernels may use, such as 90, or 0 for none */
    int depth;
    const struct screens *screens; /* NULL for a stack */
    bool for_gpu, few_views;       /* the latter: a subset has at most 4 */
};

/* How a variant lays out its work on one slab. */
struct tuning {
    bool by_slice;     /* it indexes rows by their slice */
    bool unpadded;     /* it needs no zeros between the columns of voxels */
    bool halves;       /* it projects halves, */
    bool splits;       /* and takes them from the volume's split form, not from a packed copy */
    int alignment;     /* of a column of voxels, at least */
    int cell_bytes;    /* of a staged residual */
    int group;         /* work-items a group, unless a kernel has its own number */
    char defines[384]; /* for the variant's own kernels */
    struct stack_tuning stack;
    struct planes_tuning planes;
};

struct projector;

/* Leaves the slab's projection in one wave of a subset in WORK_PARTIAL. A stack has one wave. The
 * volume is in the form that projector_form gives. */
typedef sartre_status variant_forward(struct projector *projector, int subset, int wave,
                                      struct operand volume, struct error *error);

/* Updates the volume by the backprojection of a subset's rays. One that is NaN counts as 0. */
typedef sartre_status variant_back(struct projector *projector, int subset, struct operand rays,
                                   struct operand volume, struct update update, double largest,
                                   struct error *error);

/* Begins a backprojection with the rays of the projector's first views `ahead`, which it then
 * spares variant_back. Nothing else may use the scratch buffer between the two. */
typedef sartre_status variant_stage(struct projector *projector, int subset, struct operand rays,
                                    struct update update, double largest, struct error *error);

struct variant {
    const char *name, *source;
    bool (*tune)(struct tuning *tuning, struct request request); /* false if it does not suit */
    variant_forward *forward;
    variant_back *back;
    const char *const *own_kernels; /* the names of those from KERNEL_OWN on, and then NULL */
    /* Sets the bytes of the work buffers that only it uses, and raises `scratch_bytes`. */
    void (*reserve)(struct projector *projector, struct layout *layout);
    variant_stage *stage; /* NULL if its subsets have one wave */
};

/* From the fastest to the most general, and then NULL. */
extern const struct variant *const variants[];

/* The first that suits. If `only` is set, no faster one is tried. */
const struct variant *variant_choose(struct request request, const struct variant *only,
                                     struct tuning *tuning);

/* For `tune`: the least power of two that covers `count`, up to `limit`. */
int power_covering(int count, int limit);

#endif
