/* The library's projector pair: lasting, or opened for one call. */
#include "recon/api/handle.h"
#include "recon/job/setup.h"
#include "recon/operator/images.h"

#include <stdlib.h>

struct sartre_operator {
    struct callers_arrays arrays; /* their shapes, and the values of the latest call */
    struct geometry geometry;
    struct linear_operator *op;
    struct error error;
};

static sartre_status open_pair(sartre_job *job, struct options *options, void *context)
{
    static const char *const unused[] = {"rows", "crop",      "bin", "rotate",
                                         "flip", "direction", NULL};
    sartre_operator *pair = context;
    struct error *error = &job->error;
    const struct image *scan = &pair->arrays.projections;
    const bool sinograms = options->source.layout == LAYOUT_SINOGRAMS;
    const int views = sinograms ? scan->rows : scan->pages;
    options->observer.cancelled = NULL; /* the operator may outlive the job */
    TRY(arrays_take_shapes(options, &pair->arrays, error));
    TRY(refuse_given(options, unused, "is only for reconstructing", error));
    if (options->setup.center_auto)
        return REFUSE(error, "--center auto is only for reconstructing; give the column, which "
                             "sartre_get_used tells");
    if (options->setup.view_count > 0 && options->setup.view_count != views)
        return REFUSE(error, "the projections have %d views, not %d; leave out --views", views,
                      options->setup.view_count);
    options->detector[0] = scan->columns;
    options->detector[1] = sinograms ? scan->pages : scan->rows;
    options->setup.view_count = views;
    struct orbit orbit;
    struct grid grid;
    struct hardware hardware;
    TRY(setup_simulation(options, options->size, &pair->geometry, &orbit, &grid, error));
    TRY(setup_hardware(options, pair->geometry.beam, &hardware, error));
    TRY(operator_for_images(&pair->op, &hardware, &pair->geometry, &grid, error));
    pair->op->takes_sinograms = sinograms;
    pair->op->hardware.notes = (struct notes){0}; /* they point into the job too */
    return SARTRE_OK;
}

sartre_status sartre_operator_open(sartre_job *job, sartre_shape scan, sartre_shape grid,
                                   sartre_operator **opened)
{
    if (!opened)
        return job ? REFUSE(&job->error, "there is nowhere to put the operator") : SARTRE_FAILED;
    *opened = NULL;
    if (!job || ALLOCATE(*opened, 1, &job->error) != SARTRE_OK)
        return SARTRE_FAILED;
    (*opened)->arrays = arrays_of(NULL, scan, NULL, grid);
    const sartre_status status =
        handle_run(job, &(*opened)->arrays.projections, open_pair, *opened);
    if (status != SARTRE_OK) {
        sartre_operator_close(*opened);
        *opened = NULL;
    }
    return status;
}

void sartre_operator_close(sartre_operator *pair)
{
    if (!pair)
        return;
    operator_free(pair->op);
    geometry_free(&pair->geometry);
    free(pair);
}

const char *sartre_operator_error(const sartre_operator *pair)
{
    return pair ? pair->error.message : "there is no operator, since it did not open";
}

static sartre_status apply(sartre_operator *pair, const float *projections, const float *volume,
                           bool backwards)
{
    if (!pair)
        return SARTRE_FAILED;
    struct callers_arrays *arrays = &pair->arrays;
    arrays->projections.values = (float *)projections;
    arrays->volume.values = (float *)volume;
    pair->error.message[0] = 0;
    TRY(arrays_check(arrays, &pair->error));
    return backwards
               ? operator_backproject(pair->op, &arrays->projections, &arrays->volume, &pair->error)
               : operator_project(pair->op, &arrays->volume, &arrays->projections, &pair->error);
}

sartre_status sartre_operator_project(sartre_operator *pair, const float *volume,
                                      float *projections)
{
    return apply(pair, projections, volume, false);
}

sartre_status sartre_operator_backproject(sartre_operator *pair, const float *projections,
                                          float *volume)
{
    return apply(pair, projections, volume, true);
}

static sartre_status apply_once(sartre_job *job, const float *projections, sartre_shape scan,
                                const float *volume, sartre_shape grid, bool backwards)
{
    sartre_operator *pair;
    TRY(sartre_operator_open(job, scan, grid, &pair));
    const sartre_status status = apply(pair, projections, volume, backwards);
    job->error = pair->error;
    sartre_operator_close(pair);
    return status;
}

sartre_status sartre_project(sartre_job *job, const float *volume, sartre_shape grid,
                             float *projections, sartre_shape scan)
{
    return apply_once(job, projections, scan, volume, grid, false);
}

sartre_status sartre_backproject(sartre_job *job, const float *projections, sartre_shape scan,
                                 float *volume, sartre_shape grid)
{
    return apply_once(job, projections, scan, volume, grid, true);
}
