/* The library's reconstructions: of files, and of arrays. */
#include "recon/api/handle.h"
#include "recon/job/job.h"

/* With no arrays, it is of files. */
static sartre_status execute(sartre_job *job, struct options *options, void *context)
{
    struct callers_arrays *arrays = context;
    const struct page_writer writer = writer_over(arrays ? &arrays->volume : NULL);
    if (arrays) {
        TRY(arrays_take_shapes(options, arrays, &job->error));
        TRY(arrays_check(arrays, &job->error));
    }
    TRY(options_resume(options, &job->error));
    json_decref(job->used);
    job->used = NULL;
    return job_execute(options, arrays ? &writer : NULL, &job->used, &job->error);
}

sartre_status sartre_reconstruct(sartre_job *job, const float *projections, sartre_shape scan,
                                 float *volume, sartre_shape grid)
{
    struct callers_arrays arrays = arrays_of(projections, scan, volume, grid);
    return handle_run(job, &arrays.projections, execute, &arrays);
}

sartre_status sartre_reconstruct_files(sartre_job *job)
{
    return handle_run(job, NULL, execute, NULL);
}
