/* From the residuals so far: how far the next iteration should step, and whether there is one. */
#ifndef RECON_SOLVERS_CONVERGENCE_H
#define RECON_SOLVERS_CONVERGENCE_H

#include "recon/solvers/method.h"

struct iteration {
    double residual; /* |measured - projected| / |measured| */
    double seconds;
    struct workload workload; /* the mean over the workers, if the devices are profiled */
};

/* Starts as zeros. */
struct convergence {
    int done;
    int restart;        /* the iterations that were done when momentum last began afresh */
    int stalls;         /* in a row */
    double early, last; /* residuals: the larger of the first two, and the latest */
};

/* Multiplies the relaxation, and with it the prior's weight. */
double convergence_step_length(const struct convergence *state, const struct method *method);
double convergence_momentum(const struct convergence *state, const struct method *method);

/* Fails if the iteration diverges. */
sartre_status convergence_record(struct convergence *state, const struct method *method,
                                 double residual, struct error *error);

bool convergence_finished(const struct convergence *state, const struct method *method);

#endif
