/* One reconstruction of a phantom, as the options describe it, scored against the truth. */
#include "recon/cli/study/checks.h"

#include "recon/cli/display/scorecard.h"
#include "recon/job/report.h"

#include <stdlib.h>

struct scoring {
    const struct job *job;
    struct specimen specimen;
    struct run_record record;
    struct scores scores;
    struct curve curve;
    struct image snapshot;
    struct sections sections[3];
};

static sartre_status begin_snapshot(void *context, struct image shape, struct statistics values,
                                    struct error *error)
{
    (void)values;
    struct image *snapshot = &((struct scoring *)context)->snapshot;
    return snapshot->values ? SARTRE_OK
                            : image_create(snapshot, shape.columns, shape.rows, shape.pages, error);
}

static sartre_status put_snapshot(void *context, int first, const struct image *pages,
                                  struct error *error)
{
    struct scoring *scoring = context;
    TRY(writer_into(&scoring->snapshot).put(&scoring->snapshot, first, pages, error));
    if (first + pages->pages < scoring->snapshot.pages)
        return SARTRE_OK;
    return scores_of(&scoring->snapshot, &scoring->specimen.truth, 0,
                     &scoring->curve.points[scoring->curve.count++].scores, error);
}

static sartre_status solve(const struct options *options, struct scoring *scoring,
                           struct error *error)
{
    const struct job *job = scoring->job;
    const struct page_writer snapshots = {begin_snapshot, put_snapshot, scoring};
    struct run run = job_as_run(job, options->observer);
    run.snapshots = options->csv || options->chart ? &snapshots : NULL;
    TRY(ALLOCATE(scoring->curve.points, job->method.iterations, error));
    units_tell(&options->observer.notes, &job->scan.setup, job->in_pixels);
    TRY(reconstruct(run, &scoring->record, error));
    double seconds = 0;
    for (int i = 0; i < scoring->curve.count; i++) {
        scoring->curve.points[i].seconds = seconds += scoring->record.iterations[i].seconds;
        scoring->curve.points[i].residual = scoring->record.iterations[i].residual;
    }
    return scores_of(&scoring->record.volume, &scoring->specimen.truth, 0, &scoring->scores, error);
}

static sartre_status judge(const struct options *options, const struct scoring *scoring,
                           struct checks *checks, struct error *error)
{
    const struct job *job = scoring->job;
    const struct scores *scores = &scoring->scores;
    printf("RMSE %.4g/mm, PSNR %.2f dB, SSIM %.4f\n", scores->rmse, scores->psnr, scores->ssim);
    struct agreement agreement;
    TRY(measure_pair(&scoring->specimen, &job->hardware, &agreement, NULL, error));
    TRY(checks_add(checks, (struct check){"axis, in pixels", agreement.shift, .limit = MAX_SHIFT},
                   error));
    TRY(checks_add(checks,
                   (struct check){"error from the phantom (see --max-error)", scores->error,
                                  .limit = options->max_error > 0 ? options->max_error : 0.5},
                   error));
    if (job->hardware.devices.count == 1 || job->hardware.sync == SYNC_ITERATION)
        return SARTRE_OK;
    struct hardware one;
    hardware_repeat(&one, &job->hardware, 0, 1);
    struct check slabs = {"slabs against one",
                          .limit = one.kernels == KERNELS_PORTABLE ? 1e-5 : 1e-3};
    TRY(measure_solution(&job->problem, &job->method, &one, &scoring->record.volume, &slabs.value,
                         error));
    return checks_add(checks, slabs, error);
}

/* Draws the truth, the result and their difference, whose grey window is a fifth as wide. */
static sartre_status draw(struct scoring *scoring, struct picture *picture, struct error *error)
{
    struct sections *truth = scoring->sections, *result = truth + 1, *difference = truth + 2;
    struct grey_window window = {0};
    for (struct sections *each = truth; each <= difference; each++) {
        const struct page_writer writer = sections_writer(each, scoring->job->problem.geometry);
        TRY(writer_take(&writer, each == truth ? &scoring->specimen.truth : &scoring->record.volume,
                        error));
    }
    TRY(grey_window_complete(&window, truth->planes, truth->count, error));
    for (int plane = 0; plane < truth->count; plane++)
        for (int64_t i = 0; i < image_count(&truth->planes[plane]); i++)
            difference->planes[plane].values[i] -= truth->planes[plane].values[i];
    const float tenth = (window.high - window.low) / 10;
    const struct panel_row rows[MOST_PANEL_ROWS] = {
        {truth, window}, {result, window}, {difference, {-tenth, tenth}}};
    return picture_create(picture, rows, COUNT(rows), &scoring->job->problem.grid, false, error);
}

sartre_status score_job(const struct options *options, const struct job *job, struct checks *checks,
                        struct contents *contents, json_t **report, struct error *error)
{
    struct scoring scoring = {job, .specimen.problem = job->problem};
    if (!method_iterates(&job->method) && (options->csv || options->chart))
        return REFUSE(error,
                      "fbp does not iterate, so it has no curve; leave out --csv and --chart");
    sartre_status status;
    ATTEMPT(phantom_volume(job->phantom, &job->problem.grid, &scoring.specimen.truth, error));
    ATTEMPT(solve(options, &scoring, error));
    ATTEMPT(judge(options, &scoring, checks, error));
    if (options->preview)
        ATTEMPT(draw(&scoring, &contents->preview, error));
    contents->texts[OUT_CSV] = text_of(curve_csv, &scoring.curve);
    contents->texts[OUT_CHART] = options->chart ? text_of(curve_chart, &scoring.curve) : NULL;
    *report = report_merge(report_reconstruction(job, &scoring.record),
                           json_pack("{s:o}", "scores", scores_json(&scoring.scores)));
clean_up:
    for (int i = 0; i < COUNT(scoring.sections); i++)
        sections_free(&scoring.sections[i]);
    image_free(&scoring.snapshot);
    free(scoring.curve.points);
    record_free(&scoring.record);
    image_free(&scoring.specimen.truth);
    return status;
}
