#include "recon/pace.h"

double pace_length(const struct pace *pace, const struct method *method)
{
    return 1 / (1 + method->decay * pace->done);
}

/* Nesterov's sequence: 0, 0, 1/4, 2/5, 3/6... */
double pace_momentum(const struct pace *pace)
{
    const int steps = pace->done - pace->restart;
    return fmax(steps - 1, 0) / (steps + 2);
}

sartre_status pace_record(struct pace *pace, const struct method *method, double residual,
                          struct error *error)
{
    if (pace->done++ == 0) {
        pace->first = residual;
    } else {
        /* Less than this could be rounding, and so depend on how the volume is cut. */
        const bool rose = residual > 1.001 * pace->last;
        const bool stalled = fabs(residual - pace->last) <= method->tolerance * pace->last;
        pace->rises = rose ? pace->rises + 1 : 0;
        pace->stalls = stalled ? pace->stalls + 1 : 0;
        pace->restart = rose ? pace->done : pace->restart;
    }
    pace->last = residual;
    /* An empty volume has a residual of 1. */
    if (!isfinite(residual) || (pace->rises >= 2 && residual > 2 * fmax(pace->first, 1)))
        return FAIL(error,
                    "the iteration diverged, to a residual of %.3g in iteration %d; lower --relax, "
                    "try --momentum off, and check the geometry",
                    residual, pace->done);
    return SARTRE_OK;
}

/* One stall alone may be the turn of a swing that momentum has caused. */
bool pace_finished(const struct pace *pace, const struct method *method)
{
    return pace->done >= method->iterations || (method->tolerance > 0 && pace->stalls >= 2);
}
