/* A job spread over devices: the plan, a worker for each device, and the exchange between them.
 * Solvers see a worker's slabs and `overlap`, and never a strategy or a kernel variant. */
#ifndef RECON_TEAM_H
#define RECON_TEAM_H

#include "exchange/overlap.h"
#include "projectors/projector.h"

/* What to run on, and how. Zeros are the defaults, but for the devices. */
struct hardware {
    struct device_list devices;
    double weights[MAX_WORKERS]; /* each device's part of the work; 0 counts as 1 */
    const struct strategy *strategy;
    enum kernels kernels;
};

struct worker {
    int index;
    struct projector *slabs;
    int slab_count;
    struct overlap *overlap; /* sums the partial projections */
};

struct team {
    const struct hardware *hardware;
    struct frames frames;
    struct schedule schedule;
    struct plan plan;
    struct capacities capacities;
    struct device devices[MAX_WORKERS];
    struct worker workers[MAX_WORKERS];
    struct projector *slabs;
    struct exchange *exchange;
};

/* What a job took. */
struct usage {
    struct device_usage {
        int64_t peak_bytes;
        struct span slices;
        const char *kernels; /* NULL if the device got no slice */
    } devices[MAX_WORKERS];
    const char *strategy;
    int64_t exchanged_bytes;
};

/* Plans the job and refuses one that does not fit, without touching a device. */
sartre_status team_plan(struct team **planned, const struct hardware *hardware,
                        const struct geometry *geometry, const struct grid *grid, int subset_count,
                        struct error *error);

/* Takes the devices. See projector_open for `largest`. */
sartre_status team_start(struct team *team, double largest, struct error *error);
void team_free(struct team *team);

/* Runs the task for every worker at once, each in its own thread, and waits for them all.
 * The first failure is returned, and ends the others' waits. */
typedef sartre_status worker_task(struct team *team, struct worker *worker, void *context,
                                  struct error *error);
sartre_status team_run(struct team *team, worker_task *task, void *context, struct error *error);

/* Leaves the whole volume's projection of a subset on the bands of the worker's slabs. */
sartre_status worker_project(struct worker *worker, int subset, struct error *error);

struct usage team_usage(const struct team *team);

#endif
