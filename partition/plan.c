#include "partition/plan.h"

#include <stdlib.h>

/* A slice costs its update, and its projection where the detector sees it. The ends of a cone or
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
    return 0.6 + (double)seen / (views * SIDE * SIDE);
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
        slab->slices = (struct span){first, end};
        first = end;
    }
    free(below);
    return SARTRE_OK;
}

/* Taken in the order of their first rows, each band counts what those before it left uncovered,
 * and is alone from there until the next one begins. That holds for any tilt of the detector. */
static void divide_rows(struct plan *plan, int index, int step)
{
    struct band *band = &plan->slabs[index].bands[step];
    struct span free_rows = band->rows;
    for (int i = 0; i < plan->slab_count; i++) {
        const struct span other = plan->slabs[i].bands[step].rows;
        if (i == index || span_count(other) == 0)
            continue;
        if (other.first < band->rows.first || (other.first == band->rows.first && i < index))
            free_rows.first = MIN(band->rows.end, MAX(free_rows.first, other.end));
        else
            free_rows.end = MIN(free_rows.end, other.first);
    }
    band->counted = (struct span){free_rows.first, band->rows.end};
    band->alone = span_intersect(free_rows, band->rows);
}

static sartre_status find_bands(struct plan *plan, struct error *error)
{
    const struct schedule *schedule = plan->schedule;
    for (int i = 0; i < plan->slab_count; i++) {
        struct slab *slab = &plan->slabs[i];
        TRY(ALLOCATE(slab->bands, schedule->view_count, error));
        for (int step = 0; step < schedule->view_count; step++)
            slab->bands[step].rows =
                frames_shadow(plan->frames, schedule->views[step], slab->slices);
    }
    for (int i = 0; i < plan->slab_count; i++)
        for (int step = 0; step < schedule->view_count; step++)
            divide_rows(plan, i, step);
    return SARTRE_OK;
}

/* A subset's partial projections lie view after view, each stored [column][row of the band]. */
static sartre_status share_rows(struct plan *plan, struct error *error)
{
    const struct schedule *schedule = plan->schedule;
    struct sharing *sharing = &plan->sharing;
    *sharing = (struct sharing){.slab_count = plan->slab_count,
                                .worker_count = plan->worker_count,
                                .worker_slabs = plan->worker_slabs,
                                .sheet_count = schedule->view_count,
                                .lines = plan->frames->columns,
                                .round_count = schedule->subset_count,
                                .rounds = schedule->subsets};
    TRY(ALLOCATE(sharing->holdings, (int64_t)plan->slab_count * sharing->sheet_count, error));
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
                          const struct schedule *schedule, const struct share *shares,
                          int worker_count, struct error *error)
{
    const int nz = frames->grid.nz;
    *plan = (struct plan){
        .frames = frames, .schedule = schedule, .worker_count = MIN(worker_count, nz)};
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
    TRY(find_bands(plan, error));
    return share_rows(plan, error);
}

void plan_free(struct plan *plan)
{
    for (int i = 0; i < plan->slab_count; i++)
        free(plan->slabs[i].bands);
    free(plan->slabs);
    free(plan->sharing.holdings);
    *plan = (struct plan){0};
}
