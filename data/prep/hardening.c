#include "data/prep/hardening.h"

#include <float.h>
#include <math.h>
#include <string.h>

static sartre_status read_linearised(const void *context, int view, struct span rows, float *values,
                                     struct error *error)
{
    const struct hardening *job = context;
    TRY(job->from.read(job->from.context, view, rows, values, error));
    for (int64_t i = 0; i < (int64_t)span_count(rows) * job->from.columns; i++) {
        double sum = 0;
        for (int term = job->count - 1; term >= 0; term--)
            sum = (sum + job->coefficients[term]) * values[i];
        values[i] = fabs(sum) <= FLT_MAX ? (float)sum : NAN;
    }
    return SARTRE_OK;
}

void hardening_open(struct hardening *job, const double *coefficients, int count,
                    struct page_reader *projections)
{
    *job = (struct hardening){.from = *projections, .count = count};
    memcpy(job->coefficients, coefficients, sizeof *coefficients * (size_t)count);
    projections->read = read_linearised;
    projections->context = job;
}
