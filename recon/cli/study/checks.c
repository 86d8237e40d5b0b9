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

sartre_status measure_pair(const struct specimen *specimen, const struct hardware *hardware,
                           struct agreement *agreement, double *gap, struct error *error)
{
    const struct geometry *scan = specimen->problem.geometry;
    const struct grid *grid = &specimen->problem.grid;
    struct image measured = {0}, projected = {0}, smeared = {0};
    struct linear_operator *op = NULL;
    sartre_status status;
    ATTEMPT(reader_load(&specimen->problem.projections, &measured, error));
    ATTEMPT(image_create(&projected, scan->columns, scan->rows, scan->view_count, error));
    ATTEMPT(operator_for_images(&op, hardware, scan, grid, error));
    ATTEMPT(operator_project(op, &specimen->truth, &projected, error));
    *agreement = agreement_of(&projected, &measured);
    if (!gap)
        goto clean_up;
    ATTEMPT(image_create(&smeared, grid->nx, grid->ny, grid->nz, error));
    ATTEMPT(operator_backproject(op, &measured, &smeared, error));
    *gap = fabs(image_dot(&projected, &measured) / image_dot(&specimen->truth, &smeared) - 1);
clean_up:
    operator_free(op);
    image_free(&measured);
    image_free(&projected);
    image_free(&smeared);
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
