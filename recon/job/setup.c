#include "recon/job/setup.h"

#include "data/geometry/view_matrix.h"
#include "recon/operator/timing.h"

sartre_status setup_devices(const struct options *options, struct hardware *hardware,
                            struct error *error)
{
    *hardware = (struct hardware){.ranks = options->ranks,
                                  .exchange = options->exchange,
                                  .sync = (enum sync)MAX(options->sync - 1, 0),
                                  .kernels = options->kernels,
                                  .device_memory = options->device_memory,
                                  .host_memory = options->host_memory,
                                  .notes = options->observer.notes,
                                  .cancelled = options->observer.cancelled};
    hardware->profiled = options->trace != NULL;
    struct device_list all;
    int indices[MAX_WORKERS];
    for (int i = 0; i < options->devices.count; i++)
        indices[i] = (int)options->devices.values[i];
    TRY(devices_discover(&all, &hardware->notes, error));
    TRY(devices_select(&all, indices, options->devices.count, &hardware->devices, &hardware->notes,
                       error));
    if (options->devices.count <= 0)
        ranks_deal_devices(&options->ranks, &hardware->devices);
    TRY(ranks_pool_devices(&options->ranks, &hardware->devices, error));
    if (options->weights.count > 0 && options->weights.count != hardware->devices.count)
        return REFUSE(error, "--weights has %d numbers for %d devices; give one for each",
                      options->weights.count, hardware->devices.count);
    for (int i = 0; i < options->weights.count; i++)
        hardware->weights[i] = options->weights.values[i];
    return SARTRE_OK;
}

sartre_status setup_weights(const struct options *options, enum beam beam,
                            struct hardware *hardware, struct error *error)
{
    if (options->weights.count > 0)
        return SARTRE_OK;
    return weigh_devices(hardware, beam, &options->observer.notes, error);
}

sartre_status setup_hardware(const struct options *options, enum beam beam,
                             struct hardware *hardware, struct error *error)
{
    TRY(setup_devices(options, hardware, error));
    return setup_weights(options, beam, hardware, error);
}

sartre_status setup_grid(const int size[3], double voxel, const struct geometry *geometry,
                         struct grid *grid, struct error *error)
{
    *grid = grid_default(geometry, voxel);
    if (size[0] > 0) {
        grid->nx = size[0];
        grid->ny = size[1] > 0 ? size[1] : size[0];
    }
    if (size[2] > 0)
        grid->nz = size[2];
    if (geometry->beam == BEAM_FAN && grid->nz != geometry->rows)
        return REFUSE(error,
                      "a fan beam has a slice for each detector row, but there are %d rows "
                      "for %d slices; make them agree, or use --beam cone",
                      geometry->rows, grid->nz);
    return SARTRE_OK;
}

sartre_status setup_simulation(const struct options *options, const int size[3],
                               struct geometry *geometry, struct orbit *orbit, struct grid *grid,
                               struct error *error)
{
    const struct scan_setup *setup = &options->setup;
    if (setup->tilt_auto || setup->center_row_auto)
        return REFUSE(error, "--tilt auto and --center-row auto are only for reconstructing; give "
                             "the numbers, which its report tells");
    const bool stated = options->detector[0] > 0;
    const int columns = stated ? options->detector[0] : MAX(size[0], size[1]);
    const int rows = stated ? options->detector[1] : size[2] > 0 ? size[2] : size[0];
    const struct view_counts possible = {{setup->view_count}, .count = setup->view_count > 0};
    struct table table = {0};
    sartre_status status = views_read(setup, possible, &table, error);
    const int views = table.lines > 0         ? table.lines
                      : setup->view_count > 0 ? setup->view_count
                                              : MIN(divide_up(3 * columns, 2), MAX_DIMENSION);
    if (status == SARTRE_OK)
        status = views_to_geometry(setup, &table, columns, rows, views, geometry, orbit, error);
    table_free(&table);
    if (status == SARTRE_OK)
        status = views_shift(setup, &table, geometry, error);
    table_free(&table);
    geometry->middle[0] = options->origin[0];
    geometry->middle[1] = options->origin[1];
    TRY(status);
    geometry_lower(geometry, options->origin[2]);
    TRY(setup_grid(size, options->voxel, geometry, grid, error));
    if (setup->trajectory.pitch != 0 && stated && size[2] == 0)
        grid->nz = slices_for_travel(*grid, geometry);
    return SARTRE_OK;
}

sartre_status setup_phantom(const struct options *options, struct phantom *phantom,
                            struct geometry *geometry, struct grid *grid, struct error *error)
{
    TRY(exposure_check(&options->exposure, error));
    TRY(phantom_open(phantom, options->phantom, options->exposure.seed, error));
    const bool sized = options->size[0] > 0 || options->detector[0] > 0;
    struct orbit orbit;
    TRY(setup_simulation(options, sized ? options->size : (const int[3]){128}, geometry, &orbit,
                         grid, error));
    /* The matrices are made only to refuse a grid that reaches the source. */
    struct view_matrices matrices = {0};
    const sartre_status status = matrices_create(&matrices, geometry, grid, error);
    matrices_free(&matrices);
    return status;
}
