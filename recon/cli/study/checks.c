#include "recon/cli/study/checks.h"

#include <stdlib.h>

const char *const verdict_names[] = {"pass", "FAIL", "skip"};

sartre_status checks_add(struct checks *checks, struct check check, struct error *error)
{
    struct check *longer = realloc(checks->list, (size_t)(checks->count + 1) * sizeof *longer);
    if (!longer)
        return FAIL(error, "out of host memory");
    if (check.verdict != VERDICT_SKIP)
        check.verdict = check.value <= check.limit ? VERDICT_PASS : VERDICT_FAIL;
    checks->list = longer;
    checks->list[checks->count++] = check;
    checks->failed += check.verdict == VERDICT_FAIL;
    if (checks->heard)
        checks->heard(&check);
    return SARTRE_OK;
}

void checks_free(struct checks *checks)
{
    free(checks->list);
}

struct images {
    struct image measured, projected, smeared;
    struct linear_operator *op;
};

static void images_free(struct images *images)
{
    operator_free(images->op);
    image_free(&images->measured);
    image_free(&images->projected);
    image_free(&images->smeared);
}

static sartre_status project_truth(const struct specimen *specimen, const struct hardware *hardware,
                                   bool exact, struct images *images, struct error *error)
{
    const struct problem *problem = &specimen->problem;
    const struct geometry *scan = problem->geometry;
    TRY(reader_load(&problem->projections, &images->measured, error));
    TRY(image_create(&images->projected, scan->columns, scan->rows, scan->view_count, error));
    TRY(operator_for_images(&images->op, hardware, scan, &problem->grid, exact, error));
    return operator_project(images->op, &specimen->truth, &images->projected, error);
}

/* Finds the shift by least squares: to first order, it adds a multiple of the rows' slope. */
static struct agreement agreement_of(const struct image *projected, const struct image *measured)
{
    double misfit = 0, size = 0, along_slope = 0, slopes = 0;
    for (int64_t i = 0; i < image_count(measured); i++) {
        const int64_t column = i % measured->columns;
        const double difference = measured->values[i] - projected->values[i];
        if (isnan(difference))
            continue;
        const double slope = column > 0 && column + 1 < measured->columns
                                 ? (projected->values[i + 1] - projected->values[i - 1]) / 2
                                 : 0;
        misfit += difference * difference;
        size += (double)measured->values[i] * measured->values[i];
        along_slope += difference * slope;
        slopes += slope * slope;
    }
    return (struct agreement){misfit > 0 ? sqrt(misfit / size) : 0,
                              slopes > 0 ? fabs(along_slope) / slopes : 0};
}

sartre_status measure_projection(const struct specimen *specimen, const struct hardware *hardware,
                                 struct agreement *agreement, struct error *error)
{
    struct images images = {0};
    const sartre_status status = project_truth(specimen, hardware, false, &images, error);
    if (status == SARTRE_OK)
        *agreement = agreement_of(&images.projected, &images.measured);
    images_free(&images);
    return status;
}

sartre_status measure_adjoint(const struct specimen *specimen, bool exact,
                              const struct hardware *hardware, double *gap, struct error *error)
{
    const struct grid *grid = &specimen->problem.grid;
    struct images images = {0};
    sartre_status status = project_truth(specimen, hardware, exact, &images, error);
    if (status == SARTRE_OK)
        status = image_create(&images.smeared, grid->nx, grid->ny, grid->nz, error);
    if (status == SARTRE_OK)
        status = operator_backproject(images.op, &images.measured, &images.smeared, error);
    if (status == SARTRE_OK)
        *gap = fabs(image_dot(&images.projected, &images.measured) /
                        image_dot(&specimen->truth, &images.smeared) -
                    1);
    images_free(&images);
    return status;
}

sartre_status measure_solution(const struct problem *problem, const struct method *method,
                               const struct hardware *hardware, const struct image *expected,
                               double *difference, struct error *error)
{
    struct run_record record = {0};
    const sartre_status status =
        reconstruct((struct run){problem, method, .hardware = hardware}, &record, error);
    if (status == SARTRE_OK)
        *difference = image_difference(&record.volume, expected);
    record_free(&record);
    return status;
}
