#include "recon/pace.h"

double pace_length(const struct pace *pace, const struct method *method)
{
    return 1 / (1 + method->decay * pace->done);
}

/* Nesterov's sequence: 0, 0, 1/4, 2/5, 3/6... A relaxation r above 1 overshoots by r - 1, and
 * momentum m makes that (r - 1)(1 + 2m), which must stay well below 1. */
double pace_momentum(const struct pace *pace, const struct method *method)
{
    const int steps = pace->done - pace->restart;
    const double overshoot = fmax(method->relax * pace_length(pace, method) - 1, 1e-9);
    return fmax(fmin((steps - 1.0) / (steps + 2), (0.8 / overshoot - 1) / 2), 0);
}

sartre_status pace_record(struct pace *pace, const struct method *method, double residual,
                          struct error *error)
{
    /* Less than this could be rounding, and so depend on how the volume is cut. */
    const bool rose = pace->done > 0 && residual > 1.001 * pace->last;
    const bool stalled =
        pace->done > 0 && fabs(residual - pace->last) <= method->tolerance * pace->last;
    pace->done++;
    pace->stalls = stalled ? pace->stalls + 1 : 0;
    pace->restart = rose ? pace->done : pace->restart;
    pace->early = pace->done <= 2 ? fmax(pace->early, residual) : pace->early;
    pace->last = residual;
    /* An empty volume has a residual of 1, but limits or a start can force more. */
    if (!isfinite(residual) || residual > 1.5 * fmax(pace->early, 1))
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
