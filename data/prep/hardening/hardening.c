#include "data/prep/hardening/hardening.h"

#include <float.h>
#include <stdio.h>

sartre_status hardening_check(const struct hardening *curve, struct error *error)
{
    if (curve->count < 0 || curve->count > MAX_HARDENING_TERMS)
        return REFUSE(error, "--hardening has %d coefficients; give 1 to %d", curve->count,
                      MAX_HARDENING_TERMS);
    bool erases = curve->count > 0;
    for (int i = 0; i < curve->count; i++) {
        if (!isfinite(curve->terms[i]))
            return REFUSE(error, "--hardening has %g for C%d; give finite numbers", curve->terms[i],
                          i + 1);
        erases &= curve->terms[i] == 0;
    }
    if (erases)
        return REFUSE(error, "--hardening is all zeros, which would erase the scan; the first "
                             "number multiplies p, and is usually 1");
    return SARTRE_OK;
}

double hardening_at(const struct hardening *curve, double p)
{
    const double within = curve->limit > 0 ? MIN(MAX(p, 0), curve->limit) : p;
    double sum = 0, slope = 0;
    for (int term = curve->count - 1; term >= 0; term--)
        sum = (sum + curve->terms[term]) * within;
    if (within == p)
        return sum;
    for (int term = curve->count - 1; term >= 0; term--)
        slope = slope * within + (term + 1) * curve->terms[term];
    return sum + slope * (p - within);
}

struct hardening_text hardening_text(const struct hardening *curve)
{
    struct hardening_text words = {""};
    char *end = words.text;
    for (int i = 0; i < curve->count; i++)
        end += snprintf(end, 16, "%s%.5g", i > 0 ? "," : "", curve->terms[i]);
    if (curve->limit > 0)
        snprintf(end, 16, ":%.5g", curve->limit);
    return words;
}

static sartre_status read_linearised(const void *context, int view, struct span rows, float *values,
                                     struct error *error)
{
    const struct linearising *job = context;
    TRY(job->from.read(job->from.context, view, rows, values, error));
    for (int64_t i = 0; i < (int64_t)span_count(rows) * job->from.columns; i++) {
        const double sum = hardening_at(&job->curve, values[i]);
        values[i] = fabs(sum) <= FLT_MAX ? (float)sum : NAN;
    }
    return SARTRE_OK;
}

void hardening_open(struct linearising *job, const struct hardening *curve,
                    struct page_reader *projections)
{
    *job = (struct linearising){*projections, *curve};
    projections->read = read_linearised;
    projections->context = job;
}
