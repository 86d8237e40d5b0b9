#include "recon/cli/command.h"
#include "recon/job/report.h"
#include "recon/job/setup.h"

static void print_files(const char *label, const struct sequence *sequence, int frames)
{
    const struct paths *files = &sequence->files;
    if (files->count == 0 && frames == 0)
        return;
    printf("%-7s %d", label, frames);
    if (sequence->image_files > 1)
        printf(", from %s to %s", files->list[0],
               base_name(files->list[sequence->image_files - 1]));
    else if (files->count > 0)
        printf(", in %s", files->list[0]);
    putchar('\n');
}

static void print_images(const struct job *job)
{
    const struct scan *scan = &job->scan;
    printf("format  %s, each image %s\n", scan->format,
           scan->layout == LAYOUT_SINOGRAMS ? "a sinogram" : "a view");
    print_files("views", &scan->views, scan->geometry.view_count);
    print_files("flats", &scan->flats, scan->flat_count);
    print_files("darks", &scan->darks, scan->dark_count);
    printf("pixels  %d columns x %d rows", scan->views.stored.columns, scan->detector_rows);
    if (span_count(scan->columns) < scan->views.stored.columns ||
        span_count(scan->rows) < scan->detector_rows)
        printf(", cropped to %d:%d,%d:%d", scan->rows.first, scan->rows.end, scan->columns.first,
               scan->columns.end);
    printf(", for the slices of rows %d:%d\n", job->framing.rows.first, job->framing.rows.end);
    if (scan->values == VALUES_COUNTS && scan->flat_count == 0)
        printf("values  counts, with the open beam at %g\n", scan->levels.white);
    else
        printf("values  %s\n", scan->values == VALUES_COUNTS         ? "counts"
                               : scan->values == VALUES_TRANSMISSION ? "transmission"
                                                                     : "attenuation");
}

static void print_orbit(const struct job *job)
{
    const struct scan *scan = &job->scan;
    const struct orbit *orbit = &scan->orbit;
    const int last = scan->geometry.view_count - 1;
    double least = INFINITY, most = -INFINITY;
    for (int i = 0; i < last; i++) {
        least = fmin(least, scan->angles[i + 1] - scan->angles[i]);
        most = fmax(most, scan->angles[i + 1] - scan->angles[i]);
    }
    printf("angles  %g to %g degrees", scan->angles[0] + 0, scan->angles[last] + 0);
    if (last > 0)
        printf(most - least < 1e-3 ? ", in steps of %.4g" : ", in steps of %.4g to %.4g", least,
               most);
    printf("%s\norbit   pixel ", job->reversed ? " (reversed)" : "");
    if (job->in_pixels)
        printf("of unknown size, so lengths are in pixels");
    else
        printf("%g mm", orbit->pixel);
    if (scan->geometry.beam != BEAM_PARALLEL)
        printf(", SOD %s, SDD %s", length_text(orbit->sod, 6, job->in_pixels).text,
               length_text(orbit->sdd, 6, job->in_pixels).text);
    if (orbit->tilt != 0)
        printf(", tilt %g degrees", orbit->tilt);
    if (scan->setup.trajectory.laminography != 0)
        printf(", laminography at %g degrees", scan->setup.trajectory.laminography);
    if (scan->setup.trajectory.pitch != 0)
        printf(", pitch %s", length_text(scan->setup.trajectory.pitch, 6, job->in_pixels).text);
    if (scan->shifts.values)
        printf(", with single views shifted");
    const struct centering *found = &job->centering;
    const bool untold = found->verdict == DATA_SILENT ||
                        (found->verdict == DATA_CONTRADICTS && !scan->setup.center_auto);
    printf("\ncentre  column %g", orbit->center);
    if (untold)
        printf("; the data does not tell it: %s", found->doubt);
    else if (isnan(scan->setup.orbit.center))
        printf(", found from the data");
    else
        printf("; the data suggests %g", found->center);
    if (found->doubt && !untold)
        printf(", but is unsure: %s", found->doubt);
    putchar('\n');
}

static void print_line(void *context, sartre_message_kind kind, const char *line)
{
    (void)context, (void)kind;
    puts(line);
}

static sartre_status run(const struct options *given, struct error *error)
{
    struct job job = {0};
    struct options options = *given;
    options.only_plan = true;
    const char *paths[OUT_COUNT] = {[OUT_REPORT] = options.report};
    sartre_status status;
    ATTEMPT(job_open(&job, &options, paths, error));
    print_images(&job);
    if (job.scan.angles)
        print_orbit(&job);
    else
        printf("vectors from %s\n", options.setup.vectors);

    struct usage usage;
    struct error too_large;
    const struct run planned = job_as_run(&job, (struct observer){.notes = {print_line, NULL}});
    ATTEMPT(reconstruct_plan(planned, &usage, &too_large, error));
    units_tell(&planned.observer.notes, &job.scan.setup, job.in_pixels);
    run_tell_summary(&planned, &usage);
    if (too_large.message[0])
        printf("memory  %s\n", too_large.message);
    fflush(stdout);
    const struct contents contents = {
        .texts[OUT_REPORT] = json_text(
            report_merge(report_plan(&job, &usage), report_settings(&job, &options)), true)};
    status = outputs_deliver(&job.outputs, contents, error);
clean_up:
    job_close(&job);
    return status;
}

const struct command info_command = {
    .name = "info",
    .flag = FOR_INFO,
    .min_inputs = 1,
    .max_inputs = MAX_DIMENSION,
    .usage = "INPUT... [options]",
    .summary = "the scan as understood, the centre found, the memory plan",
    .description = "Shows what 'sartre reconstruct' would make of these inputs and options, and\n"
                   "reconstructs nothing.",
    .examples = "  sartre info scan.h5\n"
                "  sartre info views/ --flats flats/ --angles angles.txt --bin 2 --devices 0,1",
    .run = run,
};
