#include "recon/solvers/convergence.h"

double convergence_step_length(const struct convergence *state, const struct method *method)
{
    return 1 / (1 + method->decay * state->done);
}

/* Nesterov's sequence: 0, 0, 1/4, 2/5, 3/6... A relaxation r above 1 overshoots by r - 1, and
 * momentum m makes that (r - 1)(1 + 2m), which must stay well below 1. */
double convergence_momentum(const struct convergence *state, const struct method *method)
{
    const int steps = state->done - state->restart;
    const double overshoot = fmax(method->relax * convergence_step_length(state, method) - 1, 1e-9);
    return fmax(fmin((steps - 1.0) / (steps + 2), (0.8 / overshoot - 1) / 2), 0);
}

sartre_status convergence_record(struct convergence *state, const struct method *method,
                                 double residual, struct error *error)
{
    /* Less than this could be rounding, and so depend on how the volume is cut. */
    const bool rose = state->done > 0 && residual > 1.001 * state->last;
    const bool stalled =
        state->done > 0 && fabs(residual - state->last) <= method->tolerance * state->last;
    state->done++;
    state->stalls = stalled ? state->stalls + 1 : 0;
    state->restart = rose ? state->done : state->restart;
    state->early = state->done <= 2 ? fmax(state->early, residual) : state->early;
    state->last = residual;
    /* An empty volume has a residual of 1, but limits or a start can force more. */
    if (!isfinite(residual) || residual > 1.5 * fmax(state->early, 1))
        return FAIL(
            error,
            "the iteration diverged, to a residual of %.3g in iteration %d; %scheck the geometry%s",
            residual, state->done,
            method->relax > 0 ? "lower --relax, try --momentum off, and " : "",
            method_weights_rays(method) ? " and the ray weights" : "");
    return SARTRE_OK;
}

/* One stall alone may be the turn of a swing that momentum has caused. */
bool convergence_finished(const struct convergence *state, const struct method *method)
{
    return state->done >= method->iterations || (method->tolerance > 0 && state->stalls >= 2);
}
