/* From the residuals so far: how far the next iteration should step, and whether there is one. */
#ifndef RECON_PACE_H
#define RECON_PACE_H

#include "recon/method.h"

/* Starts as zeros. */
struct pace {
    int done;
    int restart;        /* the iterations that were done when momentum last began afresh */
    int stalls;         /* in a row */
    double early, last; /* residuals: the larger of the first two, and the latest */
};

/* Multiplies the relaxation, and with it the weight of total variation. */
double pace_length(const struct pace *pace, const struct method *method);
double pace_momentum(const struct pace *pace, const struct method *method);

/* Fails if the iteration diverges. */
sartre_status pace_record(struct pace *pace, const struct method *method, double residual,
                          struct error *error);

bool pace_finished(const struct pace *pace, const struct method *method);

#endif
