#include "recon/chunks.h"

#include "recon/host.h"
#include "recon/solve.h"

/* Kernels take slices this many at a time, and a thinner chunk would leave them idle. */
enum { RUN = 32 };

static sartre_status read_start(const void *context, int slice, struct span rows, float *values,
                                struct error *error)
{
    const struct chunk *chunk = context;
    const struct page_reader *whole = &chunk->whole_start;
    return whole->read(whole->context, chunk->solved.first + slice, rows, values, error);
}

sartre_status chunk_create(struct chunk *chunk, const struct problem *whole,
                           const struct method *method, int first, int height, struct error *error)
{
    const struct span all = {0, whole->grid.nz};
    const struct span own = span_intersect((struct span){first, first + height}, all);
    const int overlap = method->tv != 0 ? TV_OVERLAP : 0;
    *chunk = (struct chunk){
        own, span_intersect((struct span){own.first - overlap, own.end + overlap}, all), *whole,
        .whole_start = whole->start};
    struct problem *problem = &chunk->problem;
    problem->geometry = &chunk->geometry;
    problem->grid.nz = problem->start.pages = span_count(chunk->solved);
    problem->start.read = read_start;
    problem->start.context = chunk;
    return geometry_for_slices(&chunk->geometry, whole->geometry, &whole->grid, chunk->solved,
                               error);
}

void chunk_free(struct chunk *chunk)
{
    geometry_free(&chunk->geometry);
}

sartre_status chunks_plan(const struct problem *problem, const struct method *method,
                          const struct hardware *hardware, int height, struct usage *usage,
                          struct error *refusal, struct error *error)
{
    struct chunk middle;
    sartre_status status =
        chunk_create(&middle, problem, method, (problem->grid.nz - height) / 2, height, error);
    if (status == SARTRE_OK)
        status = solve_plan(&middle.problem, method, hardware, usage, refusal, error);
    chunk_free(&middle);
    usage->chunk_count = divide_up(problem->grid.nz, height);
    usage->chunk_height = height;
    return status;
}

struct search {
    const struct problem *problem;
    const struct method *method;
    const struct hardware *hardware;
    enum streaming most; /* that a chunk may need */
};

static sartre_status try_height(const struct search *search, int height, bool *fits,
                                struct error *error)
{
    const struct hardware *hardware = search->hardware;
    struct usage usage = {0};
    struct error refusal;
    TRY(chunks_plan(search->problem, search->method, hardware, height, &usage, &refusal, error));
    /* With no cap, others on the machine keep a quarter. */
    *fits = !refusal.message[0] &&
            (hardware->host_memory > 0 || usage.host_bytes <= host_limit(hardware) / 4 * 3);
    for (int i = 0; i < hardware->devices.count; i++)
        *fits &= usage.devices[i].streaming <= search->most;
    return SARTRE_OK;
}

/* 0 if none fits. */
static sartre_status find_tallest(const struct search *search, int *height, struct error *error)
{
    *height = 0;
    for (int next = search->problem->grid.nz, beyond = next + 1; next > *height;
         next = (*height + beyond) / 2) {
        bool fits;
        TRY(try_height(search, next, &fits, error));
        *(fits ? height : &beyond) = next;
    }
    return SARTRE_OK;
}

/* Whether all is as it would be in one piece: nothing then depends on the other chunks. */
static bool changes_nothing(const struct problem *problem, const struct method *method)
{
    return method->tv == 0 && method->momentum != MOMENTUM_ON && method->tolerance == 0 &&
           !problem->needs_range;
}

/* Chunks that stay on the devices are faster than streaming. */
static sartre_status choose_alone(struct search search, int *height, struct error *error)
{
    const int all = search.problem->grid.nz;
    int streamed, resident;
    search.most = STREAM_TIGHTLY;
    TRY(find_tallest(&search, &streamed, error));
    *height = MAX(streamed, 1);
    if (streamed == all && !changes_nothing(search.problem, search.method))
        return SARTRE_OK;
    search.most = STREAM_NOTHING;
    TRY(find_tallest(&search, &resident, error));
    if (resident >= RUN)
        *height = resident;
    return SARTRE_OK;
}

sartre_status chunks_choose(const struct problem *problem, const struct method *method,
                            const struct hardware *hardware, int *height, struct error *error)
{
    const int all = problem->grid.nz;
    TRY(choose_alone((struct search){problem, method, .hardware = hardware}, height, error));
    double negated = -*height;
    ranks_combine(&hardware->ranks, MAX_DOUBLES, &negated, 1);
    const int most = (int)-negated, run = RUN * hardware->devices.count;
    *height = most == all || most < 2 * run ? most : most / run * run;
    return SARTRE_OK;
}
