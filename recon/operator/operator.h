/* The projection A of one scan and one grid, spread over the devices with the arrays that it works
 * on. It is planned once, with no device, and then lasts from operator_open to operator_free.
 *
 * Solvers and priors use it through passes.h, vectors.h and stencil.h. Under MPI all ranks make the
 * same calls. Rays on the devices are in the units of projectors/projector.h. */
#ifndef RECON_OPERATOR_OPERATOR_H
#define RECON_OPERATOR_OPERATOR_H

#include "exchange/overlap.h"
#include "projectors/projector.h"
#include "recon/operator/hardware.h"

/* Every operator has the first. The second is there if it is demanded, and holds NaN for a ray that
 * is left out. */
extern const struct array volume_array, measured_array;

/* A volume that any step may demand and overwrite, so that steps which take turns share one. */
extern const struct array spare_array;

/* What a job will ask of its operator. */
struct demands {
    int subsets; /* 0 for batches of views, whose only purpose is to bound the memory */
    enum rounds rounds;
    bool sweeps;       /* operator_sweep will be called */
    bool weighs_views; /* in a sweep, views count by their angular gaps, unless rays have weights */
    bool descends;     /* operator_descent will be called, up to once for each subset */
    struct arrays arrays;
    const struct stencil *stencil; /* NULL, or the kernels for operator_apply */
    int halo_rounds;               /* how many of those calls in an iteration exchange halos */
    /* NULL, or what operator_add_filtered will backproject. It must outlive the operator. */
    const struct filtering *filtering;
    /* The geometry of its filtered rows, unless that is the operator's own scan. */
    const struct geometry *second_scan;
    /* With ROUNDS_NONE and no stencil: if not empty, the only slices of the grid that are held. */
    struct span slices;
    bool passes_rays; /* rays go to and from the host in every call, and are not kept */
    bool resident;    /* the plan streams nothing, even if it then does not fit */
    bool weighted;    /* the rays have weights: see weighting.h */
};

/* One scan's projectors, for all slabs. */
struct pair {
    struct view_matrices matrices;
    struct schedule schedule;
    struct plan plan;
    struct layout *layouts;       /* [slab] */
    struct projector *projectors; /* [slab] */
};

struct linear_operator {
    struct hardware hardware;
    struct demands demands;
    struct pair pair, second; /* `second` has no slabs unless there is a second scan */
    struct traffic largest_round;
    struct span local_workers, local_slabs; /* of this rank; only they are opened */
    struct store stores[MAX_WORKERS];

    struct workers workers;
    struct exchange *exchange;
    struct overlap *overlaps[MAX_WORKERS]; /* they sum what the plan shares: rows, or else slices */
    struct kernel stencils[MAX_WORKERS][4];
    double largest;       /* about the largest size that a measured ray or a voxel has */
    bool takes_sinograms; /* as the pages of the projections in images.h */
};

/* The geometries need not outlive the call. A plan that does not fit is no failure here:
 * memory_plan_check tells. */
sartre_status operator_plan(struct linear_operator **planned, const struct hardware *hardware,
                            const struct geometry *geometry, const struct grid *grid,
                            struct demands demands, struct error *error);

/* If a driver cannot build the kernels, this falls back on simpler ones, and plans anew. */
sartre_status operator_open(struct linear_operator *op, struct error *error);
void operator_free(struct linear_operator *op);

/* Gives later operators on this hardware the open one's contexts, exchange and kernels, since
 * finding those anew can take a second. hardware_release must follow. */
void operator_hand_on(const struct linear_operator *op, struct hardware *hardware);

/* Runs the task for each of this rank's slabs: all workers at once, each on its slabs in order. */
typedef sartre_status slab_task(struct linear_operator *op, struct store *store, int slab,
                                const void *context, struct error *error);
sartre_status operator_each_slab(struct linear_operator *op, slab_task *task, const void *context,
                                 struct error *error);

/* What a job takes. */
struct usage {
    struct device_usage {
        int64_t planned_bytes, peak_bytes;
        int64_t host_bytes; /* of what is streamed */
        enum streaming streaming;
        int slab_count;
        struct span slices;
        const char *kernels; /* NULL if the device got no slice */
    } devices[MAX_WORKERS];
    struct exchange_summary exchange;
    enum sync sync;
    int64_t planned_bytes;         /* of the exchange, in one iteration */
    int64_t host_bytes;            /* this and the rest are for the caller to fill in */
    int chunk_count, chunk_height; /* the devices' slices count within a chunk */
    int64_t solved_slices;         /* by all chunks together, which may overlap */
    double work;                   /* the same, each times the slowdown of its streaming */
};

/* Before the operator is open, only what was planned. After, all ranks must call it, and it has
 * what they all have measured. */
struct usage operator_usage(const struct linear_operator *op);

#endif
