/* One iteration. SART, OS-SART and SIRT are one method, with one view, some views or all views in a
 * subset. ART's subsets are classes of rays. */
#ifndef RECON_SWEEP_H
#define RECON_SWEEP_H

#include "recon/team.h"

/* Of the last two, the plan's needs say whether they are used. */
struct stride {
    struct update update;
    double momentum; /* first, the volume moves on by this much of its last change */
    double tv;       /* last, it is smoothed with this weight */
};

/* `misfit` is the sum of (measured - projected)^2, each ray taken just before its own correction.
 */
sartre_status sweep(struct team *team, struct stride stride, double *misfit, struct error *error);

#endif
