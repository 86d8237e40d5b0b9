/* A job spread over devices: the plan, a worker for each device, and the exchange between them.
 * Solvers see a worker's slabs and overlaps, and never a strategy or a kernel variant. */
#ifndef RECON_TEAM_H
#define RECON_TEAM_H

#include "exchange/overlap.h"
#include "partition/device/ranks.h"
#include "projectors/projector.h"

/* What to run on, and how. */
struct hardware {
    struct ranks ranks;
    struct device_list devices;  /* of all ranks */
    double weights[MAX_WORKERS]; /* each device's part of the work; 0 counts as 1 */
    struct exchange_settings exchange;
    enum sync sync;
    enum kernels kernels;
    int64_t device_memory; /* the most for each entry, or 0 for all that it has */
    int64_t host_memory;   /* the same for each rank */
};

static inline double hardware_weight(const struct hardware *hardware, int device)
{
    return hardware->weights[device] > 0 ? hardware->weights[device] : 1;
}

/* One local device of `from`, this many times over, at equal weights and for this rank alone. */
void hardware_repeat(struct hardware *to, const struct hardware *from, int device, int count);

struct worker {
    int index;
    struct projector *slabs;
    int slab_count;
    struct overlap *rows, *slices; /* sum what the plan shares, which is at most one of them */
};

struct team {
    const struct hardware *hardware;
    struct view_matrices matrices;
    struct schedule schedule;
    struct plan plan;
    struct traffic largest_round;
    struct span local_workers, local_slabs; /* of this rank; only they are opened */
    struct worker workers[MAX_WORKERS];
    struct layout *layouts; /* [slab] */
    struct store *stores;   /* [worker] */
    struct projector *slabs;
    struct exchange *exchange;
};

/* What a job took. */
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
    int64_t host_bytes;            /* see host_need */
    int chunk_count, chunk_height; /* the devices' slices count within a chunk */
};

/* Plans the job, without touching a device. */
sartre_status team_plan(struct team **planned, const struct hardware *hardware,
                        const struct geometry *geometry, const struct grid *grid,
                        struct needs needs, struct error *error);

/* Takes the devices. See projector_open for `largest`. */
sartre_status team_start(struct team *team, double largest, struct error *error);
void team_free(struct team *team);

/* From the first slice that this rank holds to the last. */
struct span team_local_slices(const struct team *team);

/* See exchange_run. */
typedef sartre_status worker_task(struct team *team, struct worker *worker, void *context,
                                  struct error *error);
sartre_status team_run(struct team *team, worker_task *task, void *context, struct error *error);

/* Leaves the whole volume's projection of a subset on the bands of the worker's slabs. Shared rows
 * go first, and travel while the others are computed. */
sartre_status worker_project(struct worker *worker, int subset, struct error *error);

/* The same, once each slab has projected its shared rows. */
sartre_status worker_complete_projection(struct worker *worker, int subset, struct error *error);

sartre_status worker_blend(struct worker *worker, enum blend step, struct update update,
                           struct error *error);

/* See projector_take_misfit. */
sartre_status team_take_misfit(struct team *team, double *misfit, struct error *error);

/* Of a team that has not started, only what was planned. */
struct usage team_usage(const struct team *team);

/* The same, with what the other ranks have measured. */
struct usage team_pool_usage(const struct team *team);

#endif
