/* The kernel variants: which one suits a scan and a device, and how it lays out its work. */
#ifndef PROJECTORS_VARIANT_H
#define PROJECTORS_VARIANT_H

#include "partition/device/discovery.h"

enum kernels {
    KERNELS_AUTO,
    KERNELS_PORTABLE,
    KERNELS_GPU /* what a GPU would run, on any device: for testing their logic on a CPU */
};

/* Along z, `lanes` neighbouring work-items take `run` rows or slices each. */
struct tiling {
    int lanes, run;
};

struct variant {
    const char *name, *source;
    bool halves;    /* projects from a half-precision mirror of the slab */
    bool by_slice;  /* indexes rows by their slice, and needs no padding along z */
    int alignment;  /* of a column of voxels, at least */
    int cell_bytes; /* of a staged residual */
    int block;      /* the widest block of a forward pass, or 0 for the whole grid */
    /* See common.cl. */
    struct tiling forward, back;
    bool chunks_first, thin;
    int group, forward_group, tile, foot_columns, foot_rows;
};

struct variant variant_choose(const struct plan *plan, const struct slab *slab,
                              const struct device_info *device, enum kernels kernels);

#endif
