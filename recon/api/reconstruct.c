/* The library's reconstructions: of files, and of arrays. */
#include "recon/api/handle.h"
#include "recon/job/job.h"

static sartre_status execute(sartre_job *job, struct options *options, void *writer)
{
    TRY(options_resume(options, &job->error));
    json_t *report;
    TRY(job_execute(options, writer, &report, &job->error));
    job->used = json_incref(json_object_get(report, "settings"));
    return handle_report(job, report);
}

static sartre_status execute_on_arrays(sartre_job *job, struct options *options, void *context)
{
    struct callers_arrays *arrays = context;
    struct page_writer writer = writer_over(&arrays->volume);
    TRY(arrays_take_shapes(options, arrays, &job->error));
    TRY(arrays_check(arrays, &job->error));
    return execute(job, options, &writer);
}

static sartre_status execute_into_new(sartre_job *job, struct options *options, void *volume)
{
    struct page_writer writer = new_array_writer(volume);
    TRY(arrays_check_scan(options, &job->error));
    return execute(job, options, &writer);
}

/* Even a call that is refused at once leaves nothing of the last reconstruction. */
static sartre_status run_afresh(sartre_job *job, const struct image *projections, handle_task *task,
                                void *context)
{
    handle_clear_report(job);
    if (job) {
        json_decref(job->used);
        job->used = NULL;
    }
    return handle_run(job, projections, task, context);
}

sartre_status sartre_reconstruct(sartre_job *job, const float *projections, sartre_shape scan,
                                 float *volume, sartre_shape grid)
{
    struct callers_arrays arrays = arrays_of(projections, scan, volume, grid);
    return run_afresh(job, &arrays.projections, execute_on_arrays, &arrays);
}

sartre_status sartre_reconstruct_new(sartre_job *job, const float *projections, sartre_shape scan,
                                     sartre_allocator *allocator, void *context)
{
    const struct image views = image_over(projections, scan);
    return run_afresh(job, projections ? &views : NULL, execute_into_new,
                      &(struct new_array){.allocator = allocator, context});
}

sartre_status sartre_reconstruct_files(sartre_job *job)
{
    return run_afresh(job, NULL, execute, NULL);
}
