/* Fitting an operator into its devices' memory. What does not fit is streamed: first the rays, then
 * the slabs too. */
#ifndef RECON_OPERATOR_MEMORY_PLAN_H
#define RECON_OPERATOR_MEMORY_PLAN_H

#include "recon/operator/operator.h"

/* Cuts and lays out the slabs, with each worker streaming as little as it can. If nothing fits, it
 * is the plan that comes closest. */
sartre_status memory_plan_make(struct linear_operator *op, struct error *error);
void memory_plan_free(struct linear_operator *op);

struct footprint memory_plan_footprint(const struct linear_operator *op, int worker);

/* About how many times as long an iteration takes as it would if nothing were streamed. */
double memory_plan_slowdown(const struct linear_operator *op);

/* Refuses a plan that does not fit, with its need, the limit and the options that would help. */
sartre_status memory_plan_check(const struct linear_operator *op, struct error *error);

#endif
