#include "partition/plan.h"

#include "partition/bands.h"

#include <stdlib.h>

const char *const sync_names[] = {"subset", "iteration"};

/* A slice costs about half as much again where the detector sees it. The ends of a cone or
 * a helix are seen less often, so their slabs can be thicker. */
static double slice_work(const struct frames *frames, const struct schedule *schedule, int slice)
{
    enum { VIEWS = 64, SIDE = 6 };
    const struct grid *grid = &frames->grid;
    const int views = MIN(VIEWS, frames->count);
    int seen = 0;
    for (int i = 0; i < views; i++) {
        const int view = schedule->views[(int64_t)i * frames->count / views];
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++) {
                const vec3 point = {(x + 0.5) * grid->nx / SIDE, (y + 0.5) * grid->ny / SIDE,
                                    slice};
                const double row = frame_row(frames, view, point);
                seen += row > -1 && row < frames->rows;
            }
    }
    return 2 + (double)seen / (views * SIDE * SIDE);
}

/* Gives each slab its worker's part of the work, and at least one slice. */
static sartre_status cut_slices(struct plan *plan, const struct share *shares, struct error *error)
{
    const int nz = plan->frames->grid.nz;
    double *below; /* [slice]: the work of all slices before it */
    TRY(ALLOCATE(below, nz + 1, error));
    for (int slice = 0; slice < nz; slice++)
        below[slice + 1] = below[slice] + slice_work(plan->frames, plan->schedule, slice);
    double total = 0, taken = 0;
    for (int worker = 0; worker < plan->worker_count; worker++)
        total += shares[worker].weight;

    int first = 0;
    for (int i = 0; i < plan->slab_count; i++) {
        struct slab *slab = &plan->slabs[i];
        taken += shares[slab->worker].weight / span_count(plan->worker_slabs[slab->worker]);
        const int last_end = nz - (plan->slab_count - 1 - i);
        int end = first + 1;
        while (end < last_end && (below[end] + below[end + 1]) / 2 < below[nz] * taken / total)
            end++;
        /* Kernels take slices 32 at a time, so a cut moves a little to spare a nearly empty run. */
        const int rounded = first + (end - first + 16) / 32 * 32;
        if (end < last_end && rounded <= last_end && 20 * abs(rounded - end) <= end - first)
            end = rounded;
        slab->slices = slab->own = (struct span){first, end};
        first = end;
    }
    free(below);
    return SARTRE_OK;
}

static sartre_status create_sharing(struct plan *plan, int lines, const struct span *rounds,
                                    int round_count, struct error *error)
{
    struct sharing *sharing = &plan->sharing;
    *sharing = (struct sharing){.slab_count = plan->slab_count,
                                .worker_count = plan->worker_count,
                                .worker_slabs = plan->worker_slabs,
                                .sheet_count = rounds[round_count - 1].end,
                                .lines = lines,
                                .round_count = round_count,
                                .rounds = rounds};
    return ALLOCATE(sharing->holdings, (int64_t)plan->slab_count * sharing->sheet_count, error);
}

static sartre_status share_slices(struct plan *plan, struct error *error)
{
    plan->all_sheets = (struct span){0, plan->frames->grid.ny};
    TRY(create_sharing(plan, plan->frames->grid.nx, &plan->all_sheets, 1, error));
    for (int i = 0; i < plan->slab_count; i++)
        FOR_SPAN (y, plan->all_sheets)
            sharing_holding(&plan->sharing, i, y)->span = plan->slabs[i].slices;
    return SARTRE_OK;
}

/* A subset's partial projections lie view after view, each stored [column][row of the band]. */
static sartre_status share_rows(struct plan *plan, struct error *error)
{
    const struct schedule *schedule = plan->schedule;
    struct sharing *sharing = &plan->sharing;
    TRY(create_sharing(plan, plan->frames->columns, schedule->subsets, schedule->subset_count,
                       error));
    for (int i = 0; i < plan->slab_count; i++)
        for (int subset = 0; subset < schedule->subset_count; subset++) {
            int64_t offset = 0;
            FOR_SPAN (step, schedule->subsets[subset]) {
                const struct span rows = plan->slabs[i].bands[step].rows;
                *sharing_holding(sharing, i, step) =
                    (struct holding){rows, offset, span_count(rows)};
                offset += (int64_t)span_count(rows) * sharing->lines;
            }
        }
    return SARTRE_OK;
}

sartre_status plan_create(struct plan *plan, const struct frames *frames,
                          const struct schedule *schedule, enum sync sync,
                          const struct share *shares, int worker_count, struct error *error)
{
    const int nz = frames->grid.nz;
    *plan = (struct plan){.frames = frames,
                          .schedule = schedule,
                          .sync = sync,
                          .worker_count = MIN(worker_count, nz)};
    int slab_count = 0;
    for (int worker = 0; worker < plan->worker_count; worker++) {
        const int last_end = nz - (plan->worker_count - 1 - worker);
        const int end = MIN(slab_count + shares[worker].slabs, last_end);
        plan->worker_slabs[worker] = (struct span){slab_count, end};
        slab_count = end;
    }
    TRY(ALLOCATE(plan->slabs, slab_count, error));
    plan->slab_count = slab_count;
    for (int worker = 0; worker < plan->worker_count; worker++)
        FOR_SPAN (i, plan->worker_slabs[worker])
            plan->slabs[i].worker = worker;
    TRY(cut_slices(plan, shares, error));
    for (int i = 0; i < slab_count; i++)
        TRY(ALLOCATE(plan->slabs[i].bands, schedule->view_count, error));
    (sync == SYNC_ITERATION ? bands_cut_rows : bands_follow_slabs)(plan);
    for (struct slab *slab = plan->slabs; slab < plan->slabs + slab_count; slab++)
        for (int step = 0; step < schedule->view_count; step++)
            slab->tallest_band =
                MAX(slab->tallest_band, MAX(span_count(slab->bands[step].rows), 1));
    return (sync == SYNC_ITERATION ? share_slices : share_rows)(plan, error);
}

void plan_free(struct plan *plan)
{
    for (int i = 0; i < plan->slab_count; i++)
        free(plan->slabs[i].bands);
    free(plan->slabs);
    free(plan->sharing.holdings);
    *plan = (struct plan){0};
}
