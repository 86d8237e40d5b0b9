#include "recon/job/run/chunk.h"

#include "recon/job/run/host_memory.h"
#include "recon/operator/memory_plan.h"

/* Errors pass from ray to ray, so the rays of some more slices are solved too. The number was
 * chosen on Defrise's discs, which show seams ten times as strongly as other phantoms. */
static int context_for(const struct grid *grid)
{
    return 3 + MAX(grid->nx, grid->ny) / 128;
}

/* Plain FBP gives each voxel by itself, so a chunk can be some slices of the whole problem. All
 * positions are then rounded as in one piece, which matters where halves magnify the rounding. */
static bool needs_cutout(const struct method *method)
{
    return method_iterates(method) || method_prior(method);
}

sartre_status chunk_cut(struct cutout *cutout, const struct run *run, bool is_stack,
                        struct span own, struct error *error)
{
    const struct prior *prior = method_prior(run->method);
    const bool holds_rays = !is_stack && method_iterates(run->method);
    const int reach =
        MAX(prior ? prior->reach : 0, holds_rays ? context_for(&run->problem->grid) : 0);
    if (!needs_cutout(run->method))
        own = (struct span){0, run->problem->grid.nz};
    return cutout_create(cutout, run->problem, own, reach, holds_rays, error);
}

/* Every chunk filters the rows just as the whole job would. */
static sartre_status plan_filtering(struct chunk *chunk, const struct run *run, struct error *error)
{
    const struct problem *whole = run->problem;
    const struct grid solved = grid_extend(whole->grid, whole->margins);
    const struct page_reader *rays = whole->trusted.read ? &whole->trusted : &whole->projections;
    TRY(filtering_create(&chunk->filtering, rays, whole->geometry, &solved, run->method->window,
                         whole->outside, error));
    chunk->filtering.cutoff = run->method->cutoff;
    chunk->filtering.noise = run->method->noise;
    return chunk->cutout.moved.views
               ? filtering_move(&chunk->filtering, &chunk->cutout.moved, error)
               : SARTRE_OK;
}

/* Filtered rows reach beyond the detector, so they are a scan of their own. */
static sartre_status plan_operator(struct chunk *chunk, const struct run *run, bool resident,
                                   struct error *error)
{
    const struct problem *problem = &chunk->cutout.problem;
    const struct grid solved = grid_extend(problem->grid, problem->margins);
    const struct geometry *filtered = &chunk->filtering.geometry;
    const bool iterates = method_iterates(run->method);
    struct demands demands = method_demands(run->method);
    demands.resident = resident;
    if (!needs_cutout(run->method) && span_count(chunk->own) < problem->grid.nz)
        demands.slices = (struct span){chunk->own.first + problem->margins.above,
                                       chunk->own.end + problem->margins.above};
    if (run->method->start == START_FBP)
        demands.second_scan = filtered;
    if (demands.second_scan || !iterates) {
        demands.filtering = &chunk->filtering;
        TRY(plan_filtering(chunk, run, error));
    }
    return operator_plan(&chunk->op, run->hardware, iterates ? problem->geometry : filtered,
                         &solved, demands, error);
}

sartre_status chunk_plan(struct chunk *chunk, const struct run *run, bool is_stack, int first,
                         int height, bool resident, struct error *error)
{
    const struct span all = {0, run->problem->grid.nz};
    chunk_free(chunk);
    *chunk = (struct chunk){.own = span_intersect((struct span){first, first + height}, all)};
    TRY(chunk_cut(&chunk->cutout, run, is_stack, chunk->own, error));
    TRY(plan_operator(chunk, run, resident, error));
    struct usage *usage = &chunk->usage;
    *usage = operator_usage(chunk->op);
    usage->host_bytes = host_need(chunk->op, &run->problem->projections);
    usage->chunk_count = divide_up(all.end, height);
    usage->chunk_height = height;
    usage->solved_slices = span_count(chunk->op->pair.matrices.held);
    usage->work = (double)usage->solved_slices * memory_plan_slowdown(chunk->op);
    if (memory_plan_check(chunk->op, &chunk->refusal) == SARTRE_OK)
        host_check(run->hardware, usage->host_bytes, &chunk->refusal);
    return SARTRE_OK;
}

void chunk_free(struct chunk *chunk)
{
    operator_free(chunk->op);
    filtering_free(&chunk->filtering);
    cutout_free(&chunk->cutout);
}
