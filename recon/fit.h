/* Fitting a job into its devices' memory. What does not fit is streamed: first the measured rays,
 * then the slabs too. */
#ifndef RECON_FIT_H
#define RECON_FIT_H

#include "recon/team.h"

/* Makes the team's plan and layouts, each worker streaming as little as it can. If nothing fits, it
 * is the plan that comes closest. */
sartre_status fit_plan(struct team *team, struct needs needs, struct error *error);
void fit_free(struct team *team);

struct footprint fit_footprint(const struct team *team, int worker);

/* Refuses a plan that does not fit, with its need, the limit and the options that would help. */
sartre_status fit_check(const struct team *team, struct error *error);

#endif
