/* Undoes beam hardening with a polynomial: p becomes C1 p + C2 p^2 + ... */
#include "data/prep/corrections.h"

#include <float.h>
#include <math.h>

static sartre_status read_linearised(const void *context, int view, struct span rows, float *values,
                                     struct error *error)
{
    const struct corrector *job = context;
    TRY(job->hardened.read(job->hardened.context, view, rows, values, error));
    for (int64_t i = 0; i < (int64_t)span_count(rows) * job->hardened.columns; i++) {
        double sum = 0;
        for (int term = job->settings.hardening_count - 1; term >= 0; term--)
            sum = (sum + job->settings.hardening[term]) * values[i];
        values[i] = fabs(sum) <= FLT_MAX ? (float)sum : NAN;
    }
    return SARTRE_OK;
}

void hardening_open(struct corrector *job, struct page_reader *projections)
{
    job->hardened = *projections;
    projections->read = read_linearised;
    projections->context = job;
}
