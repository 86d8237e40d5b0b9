/* The lines of the summary that tell what a job is. */
#include "recon/job/job.h"
#include "recon/solvers/settings.h"

/* The algorithm, and its active settings as options. */
static void print_method(FILE *file, const void *context)
{
    const struct method *method = context;
    json_t *values = settings_values(method, SETTINGS_ACTIVE), *value;
    const char *name;
    json_object_del(values, "algorithm");
    fputs(algorithm_names[method->algorithm], file);
    json_object_foreach (values, name, value) {
        json_t *text = setting_text(value, 3 + 4 * json_is_integer(value));
        fprintf(file, " --%s %s", name, text ? json_string_value(text) : "");
        json_decref(text);
    }
    json_decref(values);
}

void job_tell(const struct job *job, const struct notes *notes)
{
    const struct geometry *geometry = job->problem.geometry;
    const struct grid *grid = &job->problem.grid, solved = grid_extend(*grid, job->problem.margins);
    char margins[64] = "";
    if (solved.nx > grid->nx || solved.nz > grid->nz)
        snprintf(margins, sizeof margins, ", solved as %d x %d x %d", solved.nx, solved.ny,
                 solved.nz);
    units_tell(notes, &job->scan.setup, job->in_pixels);
    tell(notes, SARTRE_SUMMARY, "scan    %s beam, %d views of %d x %d pixels",
         beam_names[geometry->beam], geometry->view_count, geometry->columns, geometry->rows);
    tell(notes, SARTRE_SUMMARY, "grid    %d x %d x %d voxels of %s%s", grid->nx, grid->ny, grid->nz,
         length_text(grid->voxel, 4, job->in_pixels).text, margins);
    char *method = text_of(print_method, &job->method);
    tell(notes, SARTRE_SUMMARY, "method  %s", method ? method : "");
    free(method);
}
