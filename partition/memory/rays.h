/* One slab's rays on their way to or from the host, where they are stored view by view. */
#ifndef PARTITION_MEMORY_RAYS_H
#define PARTITION_MEMORY_RAYS_H

#include "data/stream.h"
#include "partition/memory/store.h"

/* Where a slab's rays go. */
struct ray_target {
    const struct array *array; /* NULL puts each subset in turn at the start of `buffer` */
    cl_mem buffer;
    /* Hears of each subset once all of it is queued, and of the largest size of its rays. */
    sartre_status (*arrived)(void *context, int subset, double largest, struct error *error);
    void *context;
};

/* How bands get to the device. The host reads each as a packet of floats, which is copied to the
 * store's scratch buffer and unpacked from there. */
struct band_source {
    int64_t (*floats)(const void *context, struct span rows); /* the size of a packet */
    /* Threads call this at once. `largest` is a bound on the sizes of the unpacked rays. */
    sartre_status (*read)(const void *context, int view, struct span rows, float *packet,
                          double *largest, struct error *error);
    /* Queues the kernel that fills the band, whose origin counts from the start of `rays`. */
    sartre_status (*unpack)(const void *context, struct store *store, struct place packet,
                            struct box band, cl_mem rays, struct error *error);
    const void *context;
    bool travels_in_batches; /* then a packet may lie anywhere, and in the store's `transit` */
};

/* Loads the layout's bands of all views. Without an array, the layout may be that of another scan
 * than the store's. */
sartre_status slab_load_bands(struct store *store, const struct layout *layout,
                              struct band_source source, struct ray_target target,
                              struct error *error);

/* The same for bands that are a reader's rows, multiplied by `factor`. */
sartre_status slab_load_rays(struct store *store, const struct layout *layout,
                             const struct page_reader *projections, double factor,
                             struct ray_target target, struct error *error);

/* Takes some rows of one page. Several threads may call it at once, for different rows. */
struct row_writer {
    sartre_status (*put)(void *context, int page, struct span rows, const float *values,
                         struct error *error);
    void *context;
};

/* Where saved rays go, times `factor`. The latest views wait in the staging, so that the device has
 * its next work before the host writes them. Set only the first two fields, and drain it last. */
struct ray_outlet {
    struct row_writer writer;
    double factor;
    struct staging *staging;
    const struct layout *layout;
    struct span steps;
    int half;
};

/* Puts the slab's counted rows of one subset, multiplied by `factor`. */
sartre_status slab_save_rays(struct store *store, int slab, int subset, struct operand rays,
                             struct ray_outlet *outlet, struct error *error);
sartre_status outlet_drain(struct ray_outlet *outlet, struct error *error);

#endif
