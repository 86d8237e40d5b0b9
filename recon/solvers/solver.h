/* What a solver implements. It works through the operator, on arrays that it declares, and so runs
 * on any slabs, streamed or under MPI. Its saved arrays and its numbers must be all that it carries
 * from step to step, since they are what a checkpoint restores. */
#ifndef RECON_SOLVERS_SOLVER_H
#define RECON_SOLVERS_SOLVER_H

#include "recon/operator/passes.h"
#include "recon/solvers/convergence.h"

enum { MAX_NUMBERS = 8 };

/* A solver at work. */
struct solving {
    const struct method *method;
    struct linear_operator *op;
    struct convergence convergence;
    double numbers[MAX_NUMBERS];
};

struct solver {
    const char *settings[16]; /* the options of settings.c that it takes */
    enum prior_use prior_use;
    const char *numbers[MAX_NUMBERS]; /* the names of those in struct solving that it uses */
    sartre_status (*complete)(struct method *method, const struct geometry *geometry,
                              const struct grid *grid, struct error *error);
    void (*declare)(const struct method *method, struct demands *demands);
    /* Fills the arrays that follow from the rays alone, in a resumed run too. It comes before the
     * volume is loaded, and only a solver with a step has it. */
    sartre_status (*prepare)(struct solving *solving, struct error *error);
    /* Follows the loading of the first volume, unless the run resumes. */
    sartre_status (*start)(struct solving *solving, struct error *error);
    /* One iteration. `misfit` is |measured - A volume|^2, or an estimate. A solver with no step
     * gets no measured rays, and always starts from FBP. */
    sartre_status (*step)(struct solving *solving, double *misfit, struct error *error);
};

const struct solver *solver_of(const struct method *method);

/* The `prepare` of solvers that use the pace of recon/operator/weighting.h. */
sartre_status solving_find_pace(struct solving *solving, struct error *error);

/* The proximal map of the method's prior on the volume, in as many rounds as were demanded. */
struct proximal solving_proximal(const struct solving *solving);

/* That map with `strength` times the prior's weight. It does nothing if the method has no prior. */
sartre_status solving_apply_prior(struct solving *solving, double strength, struct error *error);

#endif
