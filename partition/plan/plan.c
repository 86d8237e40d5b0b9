#include "partition/plan/plan.h"

#include <stdlib.h>

const char *const sync_names[] = {"subset", "iteration"};
const char *const streaming_names[] = {"nothing", "rays", "slabs", "slabs, without overlap"};

/* A slice costs about half as much again where the detector sees it. The ends of a cone or
 * a helix are seen less often, so their slabs can be thicker. */
static double slice_work(const struct view_matrices *matrices, const struct schedule *schedule,
                         int slice)
{
    enum { VIEWS = 64, SIDE = 6 };
    const struct grid *grid = &matrices->grid;
    const int views = MIN(VIEWS, matrices->count);
    int seen = 0;
    for (int i = 0; i < views; i++) {
        const int view = schedule->views[(int64_t)i * matrices->count / views];
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++) {
                const vec3 point = {(x + 0.5) * grid->nx / SIDE, (y + 0.5) * grid->ny / SIDE,
                                    slice};
                const double row = matrix_row(matrices, view, point);
                seen += row > -1 && row < matrices->rows;
            }
    }
    return 2 + (double)seen / (views * SIDE * SIDE);
}

/* Gives each slab its worker's part of the work, and at least one slice. */
static sartre_status cut_slices(struct plan *plan, const struct share *shares, struct error *error)
{
    const int start = plan->matrices->held.first, nz = span_count(plan->matrices->held);
    double *below; /* [slice]: the work of all slices before it */
    TRY(ALLOCATE(below, nz + 1, error));
    for (int slice = 0; slice < nz; slice++)
        below[slice + 1] = below[slice] + slice_work(plan->matrices, plan->schedule, start + slice);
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
        /* Kernels take slices 64 at a time, and write them 32 at a time. So a cut moves a little to
         * spare a nearly empty run: by up to a tenth of the slab for the first, or a twentieth. */
        for (int run = 32; run <= 64 && end < last_end; run *= 2) {
            const int rounded = first + (end - first + run / 2) / run * run;
            if (rounded <= last_end && 640 / run * abs(rounded - end) <= end - first)
                end = rounded;
        }
        slab->slices = slab->own = (struct span){start + first, start + end};
        first = end;
    }
    free(below);
    /* A slab may still end in a nearly empty run, above all the last one, which has what was left.
     * It gives that many slices to the slab below, if they fit into that one's last run. */
    for (struct slab *slab = plan->slabs + plan->slab_count - 1; slab > plan->slabs; slab--) {
        const int size = span_count(slab->slices), excess = size % 64;
        const int lower = span_count(slab[-1].slices);
        if (10 * excess <= size && 10 * excess <= lower && lower + excess <= round_up(lower, 64)) {
            slab[-1].slices.end = slab->slices.first += excess;
            slab[-1].own.end = slab->own.first += excess;
        }
    }
    return SARTRE_OK;
}

static sartre_status create_sharing(struct plan *plan, int sheets, int lines, int rounds,
                                    struct error *error)
{
    struct sharing *sharing = &plan->sharing;
    *sharing = (struct sharing){.slab_count = plan->slab_count,
                                .worker_count = plan->worker_count,
                                .worker_slabs = plan->worker_slabs,
                                .sheet_count = sheets,
                                .lines = lines,
                                .round_count = rounds};
    TRY(ALLOCATE(sharing->rounds, rounds, error));
    return ALLOCATE(sharing->holdings, (int64_t)plan->slab_count * sheets, error);
}

static sartre_status share_slices(struct plan *plan, struct error *error)
{
    const struct grid *grid = &plan->matrices->grid;
    TRY(create_sharing(plan, grid->ny, grid->nx, 1, error));
    plan->sharing.rounds[0] = (struct span){0, grid->ny};
    for (int i = 0; i < plan->slab_count; i++)
        for (int y = 0; y < grid->ny; y++)
            sharing_holding(&plan->sharing, i, y)->span = plan->slabs[i].slices;
    return SARTRE_OK;
}

/* A second wave takes more launches, and leaves a GPU less to do in each. That pays if a subset has
 * four views or so, and some slab shares an eighth of its rows with the worker above it. */
static int count_waves(const struct plan *plan)
{
    const struct schedule *schedule = plan->schedule;
    if (plan->rounds != ROUNDS_BY_SUBSET || schedule->view_count <= 3 * schedule->subset_count)
        return 1;
    for (int worker = 1; worker < plan->worker_count; worker++) {
        const struct slab *upper = &plan->slabs[plan->worker_slabs[worker].first];
        int64_t held = 0, shared = 0;
        for (int step = 0; step < schedule->view_count; step++) {
            const struct span rows = upper[-1].bands[step].rows;
            held += span_count(rows);
            shared += span_count(span_intersect(rows, upper->bands[step].rows));
        }
        if (8 * shared > held)
            return 2;
    }
    return 1;
}

/* The partial projections of a subset, or of a class, lie sheet after sheet. Each is stored
 * [column][row of the band]. */
static sartre_status share_rows(struct plan *plan, struct error *error)
{
    const bool by_class = plan->rounds == ROUNDS_BY_CLASS;
    const int a_view = classes_count(plan->classes);
    struct sharing *sharing = &plan->sharing;
    const int waves = plan->waves = count_waves(plan);
    TRY(create_sharing(plan, plan->class_count,
                       divide_up(plan->matrices->columns, plan->classes.columns),
                       by_class ? plan->class_count : waves * plan->schedule->subset_count, error));
    for (int round = 0; round < sharing->round_count; round++)
        sharing->rounds[round] = by_class ? (struct span){round, round + 1}
                                          : plan_wave(plan, round / waves, round % waves);
    for (int i = 0; i < plan->slab_count; i++) {
        int64_t offset = 0;
        for (int round = 0; round < sharing->round_count; round++) {
            offset = round % waves ? offset : 0;
            FOR_SPAN (sheet, sharing->rounds[round]) {
                const struct span rows = class_rows(plan->classes, sheet % a_view,
                                                    plan->slabs[i].bands[sheet / a_view].rows);
                *sharing_holding(sharing, i, sheet) =
                    (struct holding){rows, offset, span_count(rows)};
                offset += (int64_t)span_count(rows) * sharing->lines;
            }
        }
    }
    return SARTRE_OK;
}

static sartre_status find_bands(struct plan *plan, struct error *error)
{
    const int steps = plan->schedule->view_count;
    for (int i = 0; i < plan->slab_count; i++)
        TRY(ALLOCATE(plan->slabs[i].bands, steps, error));
    (plan->sync == SYNC_ITERATION ? bands_cut_rows : bands_follow_slabs)(plan);
    for (struct slab *slab = plan->slabs; slab < plan->slabs + plan->slab_count; slab++)
        for (int step = 0; step < steps; step++)
            slab->tallest_band =
                MAX(slab->tallest_band, MAX(span_count(slab->bands[step].rows), 1));
    return SARTRE_OK;
}

sartre_status plan_create(struct plan *plan, const struct view_matrices *matrices,
                          const struct schedule *schedule, enum sync sync, enum rounds rounds,
                          const struct share *shares, int worker_count, struct error *error)
{
    const int nz = span_count(matrices->held);
    *plan = (struct plan){.matrices = matrices,
                          .schedule = schedule,
                          .sync = rounds == ROUNDS_NONE ? SYNC_SUBSET : sync,
                          .rounds = rounds,
                          .classes = {1, 1},
                          .worker_count = MIN(worker_count, nz),
                          .waves = 1};
    if (rounds == ROUNDS_BY_CLASS)
        TRY(classes_for(matrices, &plan->classes, error));
    plan->class_count = classes_count(plan->classes) * matrices->count;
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
            plan->slabs[i] = (struct slab){worker, .streaming = shares[worker].streaming};
    TRY(cut_slices(plan, shares, error));
    TRY(find_bands(plan, error));
    if (rounds == ROUNDS_NONE)
        return create_sharing(plan, 0, 0, 0, error);
    return (sync == SYNC_ITERATION ? share_slices : share_rows)(plan, error);
}

sartre_status plan_follow(struct plan *plan, const struct view_matrices *matrices,
                          const struct schedule *schedule, const struct plan *other,
                          struct error *error)
{
    *plan = (struct plan){matrices, schedule, SYNC_SUBSET, .rounds = ROUNDS_NONE, .waves = 1};
    TRY(ALLOCATE(plan->slabs, other->slab_count, error));
    plan->slab_count = other->slab_count;
    for (int i = 0; i < plan->slab_count; i++)
        plan->slabs[i] = (struct slab){other->slabs[i].worker, .slices = other->slabs[i].slices,
                                       .own = other->slabs[i].slices};
    return find_bands(plan, error);
}

void plan_free(struct plan *plan)
{
    for (int i = 0; i < plan->slab_count; i++)
        free(plan->slabs[i].bands);
    free(plan->slabs);
    free(plan->sharing.rounds);
    free(plan->sharing.holdings);
    *plan = (struct plan){0};
}
