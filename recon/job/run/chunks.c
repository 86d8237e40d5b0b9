#include "recon/job/run/chunks.h"

#include "recon/job/run/host_memory.h"
#include "recon/operator/memory_plan.h"

/* Kernels take slices this many at a time, and a thinner chunk would leave them idle. */
enum { RUN = 32 };

static sartre_status read_start(const void *context, int slice, struct span rows, float *values,
                                struct error *error)
{
    const struct chunk *chunk = context;
    const struct page_reader *whole = &chunk->whole_start;
    return whole->read(whole->context, chunk->solved.first + slice, rows, values, error);
}

static sartre_status cut_problem(struct chunk *chunk, const struct problem *whole,
                                 struct error *error)
{
    struct problem *problem = &chunk->problem;
    *problem = *whole;
    if (span_count(chunk->own) == whole->grid.nz)
        return SARTRE_OK;
    chunk->whole_start = whole->start;
    problem->geometry = &chunk->geometry;
    problem->grid.nz = problem->start.pages = span_count(chunk->solved);
    problem->start.read = read_start;
    problem->start.context = chunk;
    return geometry_for_slices(&chunk->geometry, whole->geometry, &whole->grid, chunk->solved,
                               error);
}

/* Filtered rows reach beyond the detector, so they are a scan of their own. */
static sartre_status plan_operator(struct chunk *chunk, const struct run *run, struct error *error)
{
    const struct problem *problem = &chunk->problem;
    const struct grid solved = grid_extend(problem->grid, problem->margins);
    const struct geometry *filtered = &chunk->filtering.geometry;
    const bool iterates = method_iterates(run->method);
    struct demands demands = method_demands(run->method);
    if (run->method->start == START_FBP)
        demands.second_scan = filtered;
    if (demands.second_scan || !iterates)
        demands.filtering = &chunk->filtering;
    const struct page_reader *rays =
        problem->trusted.read ? &problem->trusted : &problem->projections;
    if (demands.filtering)
        TRY(filtering_create(&chunk->filtering, rays, problem->geometry, &solved,
                             run->method->window, problem->outside, error));
    chunk->filtering.cutoff = run->method->cutoff;
    return operator_plan(&chunk->op, run->hardware, iterates ? problem->geometry : filtered,
                         &solved, demands, error);
}

sartre_status chunk_plan(struct chunk *chunk, const struct run *run, int first, int height,
                         struct error *error)
{
    const struct span all = {0, run->problem->grid.nz};
    const struct span own = span_intersect((struct span){first, first + height}, all);
    const int reach = method_prior(run->method) ? method_prior(run->method)->reach : 0;
    chunk_free(chunk);
    *chunk = (struct chunk){
        own, .solved = span_intersect((struct span){own.first - reach, own.end + reach}, all)};
    TRY(cut_problem(chunk, run->problem, error));
    TRY(plan_operator(chunk, run, error));
    struct usage *usage = &chunk->usage;
    *usage = operator_usage(chunk->op);
    usage->host_bytes = host_need(chunk->op, &chunk->problem.projections);
    usage->chunk_count = divide_up(all.end, height);
    usage->chunk_height = height;
    if (memory_plan_check(chunk->op, &chunk->refusal) == SARTRE_OK)
        host_check(run->hardware, usage->host_bytes, &chunk->refusal);
    return SARTRE_OK;
}

void chunk_free(struct chunk *chunk)
{
    operator_free(chunk->op);
    filtering_free(&chunk->filtering);
    geometry_free(&chunk->geometry);
}

/* `most` is the streaming that a chunk may need. */
static sartre_status try_height(const struct run *run, enum streaming most, int height, bool *fits,
                                struct error *error)
{
    const struct hardware *hardware = run->hardware;
    struct chunk middle = {0};
    const sartre_status status =
        chunk_plan(&middle, run, (run->problem->grid.nz - height) / 2, height, error);
    /* With no cap, others on the machine keep a quarter. */
    *fits = !middle.refusal.message[0] &&
            (hardware->host_memory > 0 || middle.usage.host_bytes <= host_limit(hardware) / 4 * 3);
    for (int i = 0; i < hardware->devices.count; i++)
        *fits &= middle.usage.devices[i].streaming <= most;
    chunk_free(&middle);
    return status;
}

/* 0 if none fits. */
static sartre_status find_tallest(const struct run *run, enum streaming most, int *height,
                                  struct error *error)
{
    *height = 0;
    for (int next = run->problem->grid.nz, beyond = next + 1; next > *height;
         next = (*height + beyond) / 2) {
        bool fits;
        TRY(try_height(run, most, next, &fits, error));
        *(fits ? height : &beyond) = next;
    }
    return SARTRE_OK;
}

/* Chunks that stay on the devices are faster than streaming. But a job that chunks would change is
 * left whole if it can be. */
static sartre_status choose_alone(const struct run *run, int *height, struct error *error)
{
    int streamed, resident;
    TRY(find_tallest(run, STREAM_TIGHTLY, &streamed, error));
    *height = MAX(streamed, 1);
    if (streamed == run->problem->grid.nz &&
        (method_couples_slices(run->method) || run->problem->needs_range))
        return SARTRE_OK;
    TRY(find_tallest(run, STREAM_NOTHING, &resident, error));
    if (resident >= RUN)
        *height = resident;
    return SARTRE_OK;
}

sartre_status chunks_choose(const struct run *run, int *height, struct error *error)
{
    TRY(choose_alone(run, height, error));
    double negated = -*height;
    ranks_combine(&run->hardware->ranks, MAX_DOUBLES, &negated, 1);
    const int most = (int)-negated, multiple = RUN * run->hardware->devices.count;
    *height =
        most == run->problem->grid.nz || most < 2 * multiple ? most : most / multiple * multiple;
    return SARTRE_OK;
}
