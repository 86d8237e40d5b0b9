/* SART, OS-SART and SIRT: one method, with one view, some views or all views in a subset. */
#ifndef RECON_SART_H
#define RECON_SART_H

#include "recon/team.h"

/* One pass over all views. `misfit` is the sum of (measured - projected)^2, each view taken just
 * before its own correction. */
sartre_status sart_iterate(struct team *team, struct update update, double *misfit,
                           struct error *error);

#endif
