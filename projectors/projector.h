/* One slab on its device, and the steps of an iteration on it. The steps only queue their work.
 *
 * On the device, lengths are in voxels and values are multiplied by a power of two that keeps them
 * in the range of halves. Callers see neither: they pass and get 1/mm and line integrals. */
#ifndef PROJECTORS_PROJECTOR_H
#define PROJECTORS_PROJECTOR_H

#include "data/stream.h"
#include "partition/device/program.h"
#include "projectors/store.h"

enum {
    KERNEL_FORWARD,
    KERNEL_RESIDUAL,
    KERNEL_STAGE,
    KERNEL_BACK,
    KERNEL_COLLECT,
    KERNEL_TURN_RAYS,
    KERNEL_TURN_SLICES,
    KERNEL_BLEND,
    KERNEL_GATHER,
    KERNEL_SCATTER,
    KERNEL_EXPORT_SLICE,
    KERNEL_STEEPEN_FLOW,
    KERNEL_APPLY_FLOW,
    KERNEL_COUNT
};

struct projector {
    const struct layout *layout;
    struct store *store;
    int index; /* in the plan */
    struct device *device;
    const struct plan *plan;
    const struct slab *slab;
    double scale;
    struct kernel kernels[KERNEL_COUNT];
    cl_mem buffers[BUFFER_COUNT]; /* those that are streamed, only after projector_hold */
    float *per_column;            /* host room for a value a detector column */
};

/* The slab starts as zeros. `largest` is about the most, in 1/mm, that a voxel could reach. */
sartre_status projector_open(struct projector *projector, struct store *store, int slab,
                             const struct layout *layout, double largest, struct error *error);
void projector_close(struct projector *projector);

/* Leaves the slab's projection onto a subset's bands in BUFFER_PARTIAL. A slab that is streamed
 * does all its rows with the shared ones, to spare a second visit. */
sartre_status projector_forward(struct projector *projector, int subset, enum rows part,
                                struct error *error);

/* Takes BUFFER_PARTIAL as the whole volume's projection, and corrects the slab towards the
 * measured one. The limits are in 1/mm. */
sartre_status projector_correct(struct projector *projector, int subset, struct update update,
                                struct error *error);

/* The same two steps for ART, on one class of rays. */
sartre_status projector_gather(struct projector *projector, int round, struct error *error);
sartre_status projector_scatter(struct projector *projector, int round, struct update update,
                                struct error *error);

/* The steps of total variation (see smooth.cl). A place with no buffer is the volume's end. */
sartre_status projector_export_slice(struct projector *projector, enum side side, struct place to,
                                     struct error *error);
sartre_status projector_steepen_flow(struct projector *projector, double weight, struct place below,
                                     struct place above, struct error *error);
sartre_status projector_apply_flow(struct projector *projector, struct update limits,
                                   struct error *error);

/* Adds to each voxel the part of its weight in this subset that comes from the slab's own band. */
sartre_status projector_add_weight(struct projector *projector, int subset, struct error *error);

sartre_status projector_blend(struct projector *projector, enum blend step, struct update update,
                              struct error *error);

/* The sum of (measured - projected)^2 over the counted rows of all corrections since the last
 * call. Waits for the device. */
sartre_status projector_take_misfit(struct projector *projector, double *misfit,
                                    struct error *error);

/* The images below are whole, and each slab takes or fills its own part. */

/* The bytes in each half of the host memory that they pass through. */
int64_t projector_ray_staging(const struct layout *layout);
int64_t projector_slice_staging(const struct layout *layout);

/* Threads read some views while the device takes in those before.
 * `largest` is raised to the largest ray's size. */
sartre_status projector_load_rays(struct projector *projector,
                                  const struct page_reader *projections, double *largest,
                                  struct error *error);

/* For a plan of one pass: adds `factor` times the backprojection of each subset as it arrives. */
sartre_status projector_add_rays(struct projector *projector, const struct page_reader *projections,
                                 enum rule rule, double factor, struct error *error);

/* Replaces the `largest` of projector_open, while the slab is still zeros. The misfit is then that
 * of this empty volume. */
sartre_status projector_rescale(struct projector *projector, double largest, struct error *error);

/* Copies the counted rows of BUFFER_PARTIAL out. It overwrites the measured rays. */
sartre_status projector_save_rays(struct projector *projector, int subset,
                                  struct image *projections, struct error *error);

/* The array is the volume, the last iterate or a flow. One smaller than the grid is its middle. */
sartre_status projector_load_slices(struct projector *projector, enum buffer array,
                                    const struct page_reader *volume, struct error *error);

/* Both take the slab's own slices of a volume of this shape. The survey is merged into `values`. */
sartre_status projector_survey(struct projector *projector, const struct image *shape,
                               struct statistics *values, struct error *error);
sartre_status projector_save_slices(struct projector *projector, enum buffer array,
                                    const struct image *shape, const struct page_writer *writer,
                                    struct error *error);

#endif
