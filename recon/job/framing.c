#include "recon/job/framing.h"

#include "data/prep/redundancy.h"
#include "recon/job/setup.h"

/* The outermost rays that are solved cross slices that no other ray sees. With this many slices in
 * between, their error no longer reaches the ones that are wanted. */
enum { CONTEXT_SLICES = 6 };

int framing_context(const struct framing *framing)
{
    return framing->is_cut ? CONTEXT_SLICES : 0;
}

/* A parallel or fan beam's rows are slices of their own. A helix's rows all see every slice, so
 * that they cannot stand for any. */
static bool needs_other_rows(const struct scan *scan, const struct geometry *geometry)
{
    if (scan_is_circle(scan))
        return geometry->beam == BEAM_CONE || scan->orbit.tilt != 0 || geometry->sway > 0;
    const struct grid grid = grid_default(geometry, 0);
    return slices_for_travel(grid, geometry) == grid.nz;
}

/* Of the scan's reader. */
static struct span own_rows(const struct framing *framing, const struct scan *scan)
{
    return (struct span){framing->rows.first - scan->rows.first,
                         framing->rows.end - scan->rows.first};
}

static sartre_status choose_rows(struct framing *framing, const struct scan *scan,
                                 struct span wanted, struct geometry *geometry,
                                 struct page_reader *projections, struct error *error)
{
    const struct span all = scan->rows;
    framing->rows = span_count(wanted) > 0 ? wanted : all;
    if (framing->rows.first < all.first || framing->rows.end > all.end)
        return REFUSE(error, "--rows %d:%d goes past the %s; stay within %d:%d", wanted.first,
                      wanted.end,
                      span_count(all) < scan->detector_rows ? "rows of --crop" : "detector",
                      all.first, all.end);
    if (span_count(framing->rows) == span_count(all))
        return SARTRE_OK;
    framing->is_cut = needs_other_rows(scan, geometry);
    if (framing->is_cut)
        return SARTRE_OK;
    reader_keep_rows(projections, own_rows(framing, scan), &framing->window);
    const double middle = (geometry->columns - 1) / 2.0;
    const double height = geometry_height(geometry, middle, own_rows(framing, scan).first);
    if (scan->angles)
        scan_place(scan, framing->rows, geometry);
    else
        geometry_crop(geometry, (struct span){0, geometry->columns}, own_rows(framing, scan));
    framing->rise = height - geometry_height(geometry, middle, 0);
    return SARTRE_OK;
}

/* Keeps the slices of the whole grid whose middles lie between these heights, or else the nearest.
 */
static void cut_grid(struct framing *framing, const double heights[2], int stated_slices,
                     struct geometry *geometry, struct grid *grid)
{
    double ends[2];
    for (int i = 0; i < 2; i++)
        ends[i] =
            fmin(fmax(heights[i] / grid->spacing + grid->nz / 2.0, -MAX_DIMENSION), MAX_DIMENSION);
    const int first = (int)ceil(fmin(ends[0], ends[1]) - 0.501);
    const int end = (int)ceil(fmax(ends[0], ends[1]) - 0.501);
    const int nearest = (int)floor((ends[0] + ends[1]) / 2);
    const struct span slices =
        end > first ? (struct span){first, end} : (struct span){nearest, nearest + 1};
    framing->rise = (slices.first + slices.end - grid->nz) / 2.0 * grid->spacing;
    geometry_lower(geometry, framing->rise);
    grid->nz = stated_slices > 0 ? stated_slices : MIN(span_count(slices), MAX_DIMENSION);
}

/* Raises the grid by the z of --origin. A fan's slices must stay on its rows. */
static sartre_status raise_grid(struct framing *framing, const struct options *options,
                                struct geometry *geometry, struct grid *grid, struct error *error)
{
    const int slices = options->size[2] > 0 ? options->size[2] : grid->nz;
    const double height = options->origin[2], between = (grid->nz - slices) % 2 / 2.0;
    if (fabs(height) > grid->nz * grid->spacing / 2)
        return REFUSE(error, "the z of --origin, %g, is outside the volume; stay within %.4g of 0",
                      height, grid->nz * grid->spacing / 2);
    framing->is_cut = true;
    framing->rise = geometry->beam == BEAM_FAN
                        ? (round(height / grid->spacing - between) + between) * grid->spacing
                        : height;
    geometry_lower(geometry, framing->rise);
    grid->nz = slices;
    return SARTRE_OK;
}

sartre_status frame_scan(struct framing *framing, const struct scan *scan,
                         const struct options *options, struct geometry *geometry,
                         struct problem *problem, struct error *error)
{
    struct grid *grid = &problem->grid;
    const int *size = options->size;
    TRY(choose_rows(framing, scan, options->rows, geometry, &problem->projections, error));
    const struct span rows = own_rows(framing, scan);
    const double axis = scan->orbit.center - scan->columns.first;
    const double heights[] = {geometry_height(geometry, axis, rows.first - 0.5),
                              geometry_height(geometry, axis, rows.end - 0.5)};
    resample_by_binning(&framing->binning, &problem->projections, geometry, MAX(options->bin, 1));
    const bool has_rows = span_count(framing->rows) < span_count(scan->rows);
    const bool is_raised = options->has_origin && !has_rows;
    if (has_rows && options->origin[2] != 0)
        return REFUSE(error, "--rows and the z of --origin both choose the slices; give only one");
    TRY(setup_grid((const int[3]){size[0], size[1], framing->is_cut || is_raised ? 0 : size[2]},
                   options->voxel, geometry, grid, error));
    if (size[0] == 0)
        TRY(widen_for_offset(grid, geometry, error));
    if (framing->is_cut)
        cut_grid(framing, heights, size[2], geometry, grid);
    else if (size[2] == 0 || is_raised)
        grid->nz = slices_for_travel(*grid, geometry);
    if (is_raised && (options->origin[2] != 0 || (size[2] > 0 && size[2] != grid->nz)))
        TRY(raise_grid(framing, options, geometry, grid, error));
    framing->region = (struct grid_region){.grid = *grid};
    if (!options->has_origin)
        return SARTRE_OK;
    struct grid whole = grid_default(geometry, options->voxel);
    TRY(widen_for_offset(&whole, geometry, error));
    const bool needs_object = options->metal != 0 ||
                              (method_iterates(&options->method) && options->extend == EXTEND_AUTO);
    return region_place(&framing->region, options->origin, whole.nx, needs_object, geometry, grid,
                        error);
}

sartre_status framing_needed_rows(const struct scan *scan, const struct options *options,
                                  struct page_reader projections, struct span *rows,
                                  struct error *error)
{
    struct problem problem = {.projections = projections};
    struct geometry geometry = {0};
    struct framing framing = {0};
    sartre_status status;
    ATTEMPT(geometry_copy(&geometry, &scan->geometry, error));
    ATTEMPT(frame_scan(&framing, scan, options, &geometry, &problem, error));
    *rows = own_rows(&framing, scan);
    if (!framing.is_cut)
        goto clean_up;
    geometry_free(&geometry);
    ATTEMPT(geometry_copy(&geometry, &scan->geometry, error));
    geometry_lower(&geometry, framing.rise);
    /* Binning and resampling each reach about a slice further. */
    problem.grid.nz += 2 * (framing_context(&framing) + 3);
    status = rows_seeing(&geometry, &problem.grid, NULL, rows, error);
clean_up:
    geometry_free(&geometry);
    return status;
}
