/* What a job can do: reconstruct files, and project, backproject or reconstruct arrays. */
#include "recon/api/handle.h"
#include "recon/job/run.h"
#include "recon/job/setup.h"
#include "recon/project.h"

#include <string.h>

/* The caller's arrays. Only one of them is written. */
struct arrays {
    struct image projections, volume;
    bool backwards;
};

static struct image image_of(const float *values, sartre_shape shape)
{
    return (struct image){shape.columns, shape.rows, shape.pages, (float *)values};
}

/* `names` ends with NULL. */
static sartre_status refuse_given(const struct options *options, const char *const *names,
                                  const char *reason, struct error *error)
{
    for (; *names; names++)
        if (options->given[option_named(*names, FOR_RECONSTRUCT) - option_table])
            return REFUSE(error, "--%s %s; set it to NULL", *names, reason);
    return SARTRE_OK;
}

static bool overlap(const struct image *a, const struct image *b)
{
    const uintptr_t first = (uintptr_t)a->values, second = (uintptr_t)b->values;
    return first <= second ? second - first < sizeof(float) * (uint64_t)image_count(a)
                           : first - second < sizeof(float) * (uint64_t)image_count(b);
}

static sartre_status take_arrays(struct options *options, const struct arrays *arrays,
                                 struct error *error)
{
    const struct image *volume = &arrays->volume;
    if (!arrays->projections.values || !volume->values)
        return REFUSE(error, "the %s NULL; give an array",
                      volume->values ? "projections are" : "volume is");
    TRY(image_check_shape(&arrays->projections, error));
    TRY(image_check_shape(volume, error));
    if (overlap(&arrays->projections, volume))
        return REFUSE(
            error,
            "the projections and the volume overlap in memory; give each an array of its own");
    if (options->source.inputs.count > 0)
        return REFUSE(error, "input is for files, not arrays; set it to NULL");
    TRY(refuse_given(options, (const char *[]){"size", "center-sweep", NULL},
                     "is for files, not arrays", error));
    memcpy(options->size, (int[]){volume->columns, volume->rows, volume->pages},
           sizeof options->size);
    return SARTRE_OK;
}

static sartre_status run_and_record(sartre_job *job, const struct options *options,
                                    const struct page_writer *writer)
{
    json_decref(job->used);
    job->used = NULL;
    return job_run(options, writer, &job->used, &job->error);
}

static sartre_status reconstruct_arrays(sartre_job *job, struct options *options, void *context)
{
    struct arrays *arrays = context;
    const struct page_writer writer = writer_over(&arrays->volume);
    TRY(take_arrays(options, arrays, &job->error));
    return run_and_record(job, options, &writer);
}

sartre_status sartre_reconstruct(sartre_job *job, const float *projections, sartre_shape scan,
                                 float *volume, sartre_shape grid)
{
    struct arrays arrays = {image_of(projections, scan), .volume = image_of(volume, grid)};
    return handle_run(job, &arrays.projections, reconstruct_arrays, &arrays);
}

static sartre_status reconstruct_files(sartre_job *job, struct options *options, void *context)
{
    (void)context;
    if (options->source.inputs.count == 0)
        return REFUSE(&job->error, "no input given; set \"input\" to the scan's file or folder");
    if (!options->output)
        return REFUSE(&job->error, "no output given; add -o VOLUME.tif or -o FOLDER/");
    return run_and_record(job, options, NULL);
}

sartre_status sartre_reconstruct_files(sartre_job *job)
{
    return handle_run(job, NULL, reconstruct_files, NULL);
}

static bool has_infinity(const struct image *image)
{
    for (int64_t i = 0; i < image_count(image); i++)
        if (isinf(image->values[i]))
            return true;
    return false;
}

static sartre_status apply_with(struct options *options, struct arrays *arrays,
                                struct geometry *geometry, struct error *error)
{
    static const char *const unused[] = {"rows", "crop", "bin", "layout", "direction", NULL};
    TRY(take_arrays(options, arrays, error));
    TRY(refuse_given(options, unused, "is only for reconstructing", error));
    if (options->setup.center_auto)
        return REFUSE(error, "--center auto is only for reconstructing; give the column, which "
                             "sartre_get_used tells");
    if (options->setup.view_count > 0 && options->setup.view_count != arrays->projections.pages)
        return REFUSE(error, "the projections have %d views, not %d; leave out --views",
                      arrays->projections.pages, options->setup.view_count);
    if (arrays->backwards && has_infinity(&arrays->projections))
        return REFUSE(error, "the projections have infinite values; NaN leaves a ray out");
    options->detector[0] = arrays->projections.columns;
    options->detector[1] = arrays->projections.rows;
    options->setup.view_count = arrays->projections.pages;
    struct orbit orbit;
    struct grid grid;
    struct hardware hardware;
    TRY(setup_simulation(options, options->size, geometry, &orbit, &grid, error));
    TRY(setup_hardware(options, geometry->beam, &hardware, error));
    if (!arrays->backwards)
        return project_into(&arrays->volume, &grid, geometry, &hardware, &arrays->projections,
                            &(struct usage){0}, error);
    const struct page_writer writer = writer_over(&arrays->volume);
    const bool exact = options->method.algorithm == ALGORITHM_ART;
    return backproject(&arrays->projections, geometry, &grid,
                       exact ? TRANSPOSE_EXACT : TRANSPOSE_INTERPOLATED, &hardware, &writer, error);
}

static sartre_status apply_projector(sartre_job *job, struct options *options, void *arrays)
{
    struct geometry geometry = {0};
    const sartre_status status = apply_with(options, arrays, &geometry, &job->error);
    geometry_free(&geometry);
    return status;
}

sartre_status sartre_project(sartre_job *job, const float *volume, sartre_shape grid,
                             float *projections, sartre_shape scan)
{
    struct arrays arrays = {image_of(projections, scan), image_of(volume, grid), false};
    return handle_run(job, &arrays.projections, apply_projector, &arrays);
}

sartre_status sartre_backproject(sartre_job *job, const float *projections, sartre_shape scan,
                                 float *volume, sartre_shape grid)
{
    struct arrays arrays = {image_of(projections, scan), image_of(volume, grid), true};
    return handle_run(job, &arrays.projections, apply_projector, &arrays);
}
