#include "recon/guess.h"

static sartre_status read_slice(const void *context, int slice, struct span rows, float *values,
                                struct error *error)
{
    const struct guess *guess = context;
    const struct page_reader part = reader_of(&guess->outcome.volume);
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

sartre_status guess_create(struct guess *guess, const struct team *team,
                           const struct problem *problem, enum window window, struct error *error)
{
    const struct grid *grid = &team->frames.grid;
    guess->reader = (struct page_reader){grid->nx, grid->ny, grid->nz, read_slice, guess};
    if (span_count(team->local_slabs) == 0)
        return SARTRE_OK;
    struct span *slices = &guess->slices;
    *slices = (struct span){grid->nz, 0};
    FOR_SPAN (i, team->local_slabs)
        *slices = (struct span){MIN(slices->first, team->plan.slabs[i].slices.first),
                                MAX(slices->end, team->plan.slabs[i].slices.end)};

    /* A grid is centred on the origin, so the scan moves instead. */
    const double middle = (slices->first + slices->end - grid->nz) / 2.0 * grid->spacing;
    struct geometry *geometry = &guess->geometry;
    TRY(geometry_copy(geometry, problem->geometry, error));
    for (struct view *view = geometry->views; view < geometry->views + geometry->view_count;
         view++) {
        view->detector.z -= middle;
        view->source.z -= geometry->beam == BEAM_PARALLEL ? 0 : middle;
    }
    struct problem part = {geometry, problem->projections, .grid = *grid};
    part.grid.nz = span_count(*slices);
    const struct method method = {ALGORITHM_FBP, .window = window, .low = -INFINITY,
                                  .high = INFINITY};
    const struct hardware hardware = local_hardware(team);
    return reconstruct(&part, &method, &hardware, NULL, &guess->outcome, error);
}

void guess_free(struct guess *guess)
{
    outcome_free(&guess->outcome);
    geometry_free(&guess->geometry);
}
