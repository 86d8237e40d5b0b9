/* The guide comes from a binned copy of the scan without the metal's rays. Each round fills those
 * by the last guide, reconstructs, and projects the flattened volume. */
#include "recon/job/metal.h"

#include "recon/operator/images.h"

/* In trials on heads with bones, the rounds left 50%, 35% and 28% of the streaks, and a fourth
 * gained little. */
enum { ROUNDS = 3 };

static sartre_status improve(struct image *guide, const struct problem *problem,
                             const struct metal *metal, struct linear_operator *op,
                             const struct hardware *hardware, struct error *error)
{
    struct image model = {0};
    sartre_status status;
    ATTEMPT(rough_reconstruct(problem, WINDOW_HANN, hardware, writer_into(&model), error));
    flatten_to_model(&model, metal->level);
    if (metal->field > 0)
        confine_model(&model, metal->level, metal->field / problem->grid.voxel);
    status = operator_project(op, &model, guide, error);
clean_up:
    image_free(&model);
    return status;
}

/* The slices of a parallel or fan beam stay on its rows. */
static struct grid coarsen(struct grid grid, int bin, const struct geometry *binned)
{
    const int slices = divide_up(grid.nz, bin);
    const bool shifts = binned->beam != BEAM_CONE && (slices + binned->rows) % 2;
    return (struct grid){MAX(grid.nx / bin, 1), MAX(grid.ny / bin, 1), slices + (shifts && bin > 1),
                         grid.voxel * bin, grid.spacing * bin};
}

/* One device does the work, so that a run can resume on any number of them with the same rays. */
static sartre_status find_guide(struct image *guide, const struct rough_scan *scan,
                                struct grid grid, const struct metal *metal,
                                const struct hardware *hardware, struct error *error)
{
    struct image holed = {0};
    const struct guided_scan guided = {&holed, guide};
    struct linear_operator *op = NULL;
    struct hardware one;
    hardware_repeat(&one, hardware, 0, 1);
    sartre_status status;
    ATTEMPT(image_create(&holed, guide->columns, guide->rows, guide->pages, error));
    ATTEMPT(reader_fill_by_bands(&scan->projections, (struct span){0, holed.rows}, &holed, error));
    const struct problem problem = {&scan->geometry, guided_reader(&guided), .grid = grid};
    ATTEMPT(operator_for_images(&op, &one, &scan->geometry, &grid, error));
    for (int round = 0; round < ROUNDS; round++)
        ATTEMPT(improve(guide, &problem, metal, op, &one, error));
clean_up:
    operator_free(op);
    image_free(&holed);
    return status;
}

sartre_status metal_make_guide(struct metal *metal, const struct problem *searched,
                               const struct hardware *hardware, struct error *error)
{
    struct inpainting *inpainting = &metal->inpainting;
    const struct page_reader holed = inpainting_reader(inpainting);
    const int bin = (int)fmax(round(metal->coarse_size / searched->grid.voxel), 1);
    struct rough_scan scan = {0};
    struct image guide = {0};
    struct span rows;
    sartre_status status;
    ATTEMPT(rows_seeing(searched->geometry, &searched->grid, NULL, &rows, error));
    ATTEMPT(rough_scan_create(&scan, &holed, searched->geometry, rows, bin, error));
    ATTEMPT(image_create(&guide, scan.geometry.columns, scan.geometry.rows, holed.pages, error));
    if (hardware->ranks.rank == 0)
        ATTEMPT(find_guide(&guide, &scan, coarsen(searched->grid, bin, &scan.geometry), metal,
                           hardware, error));
    ranks_combine(&hardware->ranks, SUM_FLOATS, guide.values, image_count(&guide));
    inpainting->columns = scan.binning.columns;
    inpainting->rows = scan.binning.rows;
    inpainting->rows.first += rows.first;
clean_up:
    inpainting->guide = guide;
    geometry_free(&scan.geometry);
    return status;
}
