#include "recon/guess.h"

#include "recon/solve.h"

static sartre_status read_slice(const void *context, int slice, struct span rows, float *values,
                                struct error *error)
{
    const struct guess *guess = context;
    const struct page_reader part = reader_of(&guess->record.volume);
    return part.read(part.context, slice - guess->slices.first, rows, values, error);
}

/* This rank's part of the team's hardware. */
static struct hardware local_hardware(const struct team *team)
{
    struct hardware local = *team->hardware;
    local.ranks = (struct ranks){.node = local.ranks.node};
    local.devices.count = span_count(team->local_workers);
    FOR_SPAN (i, team->local_workers) {
        local.devices.entries[i - team->local_workers.first] = local.devices.entries[i];
        local.weights[i - team->local_workers.first] = local.weights[i];
    }
    return local;
}

/* The job that gives this rank's slices. */
struct errand {
    struct problem problem;
    struct method method;
    struct hardware hardware;
};

static sartre_status describe(struct guess *guess, const struct team *team,
                              const struct problem *problem, enum window window,
                              struct errand *errand, struct error *error)
{
    const struct grid *grid = &team->matrices.grid;
    guess->slices = team_local_slices(team);
    *errand = (struct errand){{&guess->geometry, problem->projections, .grid = *grid},
                              {ALGORITHM_FBP, .window = window, .low = -INFINITY, .high = INFINITY},
                              local_hardware(team)};
    errand->problem.grid.nz = span_count(guess->slices);
    return geometry_for_slices(&guess->geometry, problem->geometry, grid, guess->slices, error);
}

sartre_status guess_create(struct guess *guess, const struct team *team,
                           const struct problem *problem, enum window window, struct error *error)
{
    const struct grid *grid = &team->matrices.grid;
    guess->reader =
        (struct page_reader){grid->nx, grid->ny, grid->nz, read_slice, .context = guess};
    if (span_count(team->local_slabs) == 0)
        return SARTRE_OK;
    struct errand errand;
    TRY(describe(guess, team, problem, window, &errand, error));
    return solve(&errand.problem, &errand.method, &errand.hardware, NULL, &guess->record, error);
}

sartre_status guess_plan(struct guess *guess, const struct team *team,
                         const struct problem *problem, struct error *refusal, struct error *error)
{
    if (span_count(team->local_slabs) == 0)
        return SARTRE_OK;
    struct errand errand;
    struct usage usage;
    TRY(describe(guess, team, problem, WINDOW_RAMP, &errand, error));
    TRY(solve_plan(&errand.problem, &errand.method, &errand.hardware, &usage, refusal, error));
    if (refusal->message[0])
        error_set(refusal, "%s; or start from --init zero", refusal->message);
    return SARTRE_OK;
}

void guess_free(struct guess *guess)
{
    record_free(&guess->record);
    geometry_free(&guess->geometry);
}
