/* The search for metal: a rough volume of the whole scan gives the threshold, and a sharp one of
 * the slices that are needed gives the voxels. */
#include "data/prep/metal/census.h"
#include "recon/job/steps.h"

#include <stdlib.h>
#include <string.h>

/* The guide is binned until it has no more rays and voxels than these, which the host holds. */
#define MOST_RAYS 0x1p26
#define MOST_VOXELS 0x1p24

/* More columns than these add only time to the guide, and noise to the census. */
enum { GUIDE_COLUMNS = 512, CENSUS_COLUMNS = 256 };

static sartre_status whole_grid(const struct geometry *geometry, struct grid *grid,
                                struct error *error)
{
    *grid = grid_default(geometry, 0);
    grid->nz = slices_for_travel(*grid, geometry);
    return widen_for_offset(grid, geometry, error);
}

static int guide_bin(const struct geometry *geometry, struct grid grid)
{
    int bin = divide_up(geometry->columns, GUIDE_COLUMNS);
    while ((double)divide_up(geometry->columns, bin) * divide_up(geometry->rows, bin) *
                   geometry->view_count >
               MOST_RAYS ||
           (double)divide_up(grid.nx, bin) * divide_up(grid.ny, bin) * divide_up(grid.nz, bin) >
               MOST_VOXELS)
        bin++;
    return bin;
}

/* The whole scan, binned. It starts as zeros, and must not move. */
struct overview {
    struct rough_scan scan;
    struct problem problem;
    struct image volume; /* zeros in the slices of other ranks */
};

static void overview_free(struct overview *overview)
{
    geometry_free(&overview->scan.geometry);
    image_free(&overview->volume);
}

/* Sets the metal's threshold and its other measures from an overview of these rays. */
static sartre_status survey(struct metal *metal, struct overview *overview, const struct job *job,
                            const struct page_reader *projections, double threshold,
                            struct error *error)
{
    const struct geometry *geometry = &job->scan.geometry;
    struct problem *problem = &overview->problem;
    struct census census = {0};
    struct grid grid;
    TRY(whole_grid(geometry, &grid, error));
    const int bin = guide_bin(geometry, grid);
    metal->coarse_size = bin * grid.voxel;
    metal->field = job->body.count > 0 ? job->body.field : 0;
    TRY(rough_scan_create(&overview->scan, projections, geometry, (struct span){0, geometry->rows},
                          MAX(bin, divide_up(geometry->columns, CENSUS_COLUMNS)), error));
    *problem =
        (struct problem){&overview->scan.geometry, .projections = overview->scan.projections};
    TRY(whole_grid(problem->geometry, &problem->grid, error));
    struct writers both = {{census_writer(&census), writer_into(&overview->volume)}, 2};
    TRY(rough_reconstruct(problem, WINDOW_HANN, &job->hardware, writer_to_all(&both), error));
    for (int sign = 0; sign < 2; sign++)
        ranks_combine(&job->hardware.ranks, SUM_DOUBLES, census.counts[sign], CENSUS_BINS);
    metal->voxels.threshold = threshold == METAL_AUTO ? census_threshold(&census) : threshold;
    metal->level = census_level(&census, metal->voxels.threshold);
    return SARTRE_OK;
}

/* Gives every rank the voxels of all. */
static sartre_status pool_voxels(struct metal_voxels *voxels, const struct ranks *ranks,
                                 struct error *error)
{
    double counts[MAX_WORKERS] = {0};
    int64_t before = 0, count = 0;
    counts[ranks->rank] = (double)voxels->count;
    ranks_combine(ranks, SUM_DOUBLES, counts, ranks->others + 1);
    for (int rank = 0; rank <= ranks->others; rank++) {
        before = rank == ranks->rank ? count : before;
        count += (int64_t)counts[rank];
    }
    if (count == 0)
        return SARTRE_OK;
    struct metal_voxel *all;
    TRY(ALLOCATE(all, count, error));
    if (voxels->list)
        memcpy(all + before, voxels->list, (size_t)voxels->count * sizeof *all);
    ranks_combine(ranks, MAX_UNSIGNED, all, count * (int64_t)(sizeof *all / sizeof(unsigned)));
    free(voxels->list);
    voxels->list = all;
    voxels->count = voxels->capacity = count;
    metal_voxels_sort(voxels);
    return SARTRE_OK;
}

/* Traces the overview's metal on the unbinned detector. Its slices are repeated, since a fan needs
 * one for each row. */
static sartre_status trace_roughly(struct metal *metal, const struct overview *overview,
                                   const struct job *job, struct error *error)
{
    const struct grid *coarse = &overview->problem.grid;
    struct grid grid;
    TRY(whole_grid(&job->scan.geometry, &grid, error));
    grid = (struct grid){coarse->nx, coarse->ny, grid.nz, coarse->voxel, grid.spacing};
    struct metal_voxels voxels = {metal->voxels.threshold,
                                  .shape = {grid.nx, grid.ny, grid.nz, NULL}};
    const struct page_writer writer = metal_voxels_writer(&voxels);
    sartre_status status;
    for (int z = 0; z < grid.nz && overview->volume.values; z++) {
        const double height = (z + 0.5 - grid.nz / 2.0) * grid.spacing / coarse->spacing;
        const int page = MIN(MAX((int)(height + coarse->nz / 2.0), 0), coarse->nz - 1);
        const struct image slice = {grid.nx, grid.ny, 1, image_row(&overview->volume, page, 0)};
        ATTEMPT(writer.put(writer.context, z, &slice, error));
    }
    ATTEMPT(pool_voxels(&voxels, &job->hardware.ranks, error));
    if (voxels.count > 0)
        status =
            metal_trace_create(&metal->rough_trace, &voxels, &job->scan.geometry, &grid, error);
clean_up:
    free(voxels.list);
    return status;
}

sartre_status metal_survey(struct job *job, const struct options *options, struct error *error)
{
    if (options->metal == 0 || options->only_plan || options->centers.count > 0)
        return SARTRE_OK;
    struct overview overview = {0};
    sartre_status status =
        survey(&job->metal, &overview, job, &job->problem.projections, options->metal, error);
    if (status == SARTRE_OK && job->metal.level > 0 && method_iterates(&job->method))
        status = trace_roughly(&job->metal, &overview, job, error);
    overview_free(&overview);
    if (status == SARTRE_OK && job->metal.level == 0)
        warn(&options->observer.notes,
             "warning: the scan shows no matter lighter than metal, so --metal does nothing");
    return status;
}

/* If there is metal, the problem's rays lose it. */
static sartre_status find_and_inpaint(struct metal *metal, struct problem *problem, int context,
                                      const struct hardware *hardware, struct error *error)
{
    struct metal_voxels *voxels = &metal->voxels;
    struct problem searched = *problem;
    if (metal->level == 0)
        return SARTRE_OK;
    TRY(rough_margins(problem, context, &metal->margins, error));
    searched.grid = grid_extend(problem->grid, metal->margins);
    TRY(rough_reconstruct(&searched, WINDOW_RAMP, hardware, metal_voxels_writer(voxels), error));
    TRY(pool_voxels(voxels, &hardware->ranks, error));
    if (voxels->count == 0)
        return SARTRE_OK;
    TRY(metal_trace_create(&metal->trace, voxels, searched.geometry, &searched.grid, error));
    metal->inpainting = (struct inpainting){searched.projections, .trace = &metal->trace};
    TRY(metal_make_guide(metal, &searched, hardware, error));
    problem->projections = inpainting_reader(&metal->inpainting);
    problem->projections.memory.held += 2 * voxels->count * (int64_t)sizeof *voxels->list;
    return SARTRE_OK;
}

sartre_status metal_remove(struct job *job, const struct notes *notes, struct error *error)
{
    struct metal *metal = &job->metal;
    const struct metal_voxels *voxels = &metal->voxels;
    const char *unit = job->in_pixels ? "pixel" : "mm";
    TRY(find_and_inpaint(metal, &job->problem, framing_context(&job->framing), &job->hardware,
                         error));
    if (voxels->count > 0)
        tell(notes, SARTRE_REMARK, "found %lld voxels of metal above %g/%s, in matter of %.3g/%s",
             (long long)voxels->count, voxels->threshold, unit, metal->level, unit);
    else if (metal->level > 0)
        tell(notes, SARTRE_REMARK, "found no metal above %g/%s", voxels->threshold, unit);
    return SARTRE_OK;
}

sartre_status metal_refit_hardening(struct job *job, double threshold, struct error *error)
{
    struct corrector *corrector = &job->corrector;
    struct overview overview = {0};
    struct metal metal = {0};
    sartre_status status;
    ATTEMPT(survey(&metal, &overview, job, &corrector->linearising.from, threshold, error));
    ATTEMPT(find_and_inpaint(&metal, &overview.problem, 0, &job->hardware, error));
    if (metal.voxels.count > 0)
        status = corrector_fit_hardening(corrector, &overview.problem.projections,
                                         overview.problem.geometry, error);
clean_up:
    metal_free(&metal);
    overview_free(&overview);
    return status;
}

void metal_free(struct metal *metal)
{
    free(metal->voxels.list);
    metal_trace_free(&metal->trace);
    metal_trace_free(&metal->rough_trace);
    image_free(&metal->inpainting.guide);
}
