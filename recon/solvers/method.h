/* The algorithm and its settings. */
#ifndef RECON_SOLVERS_METHOD_H
#define RECON_SOLVERS_METHOD_H

#include "data/prep/filter.h"
#include "recon/priors/prior.h"
#include "recon/solvers/problem.h"

/* Each row has the algorithm's tag, its name and its struct solver. Checkpoints of format 1 know
 * the first five by their places. */
#define SOLVERS(X)                                                                                 \
    X(OS_SART, "os-sart", sart_solver)                                                             \
    X(SART, "sart", sart_solver)                                                                   \
    X(SIRT, "sirt", sart_solver)                                                                   \
    X(ART, "art", sart_solver)                                                                     \
    X(FBP, "fbp", fbp_solver)                                                                      \
    X(CGLS, "cgls", cgls_solver)                                                                   \
    X(FISTA, "fista", fista_solver)

#define SOLVER_TAG(tag, name, solver) ALGORITHM_##tag,
enum algorithm { SOLVERS(SOLVER_TAG) ALGORITHM_COUNT };

extern const char *const algorithm_names[];

enum momentum { MOMENTUM_UNSTATED, MOMENTUM_ON, MOMENTUM_OFF };
enum adaptive { ADAPTIVE_UNSTATED, ADAPTIVE_ON, ADAPTIVE_OFF };
enum prior_choice { PRIOR_UNSTATED, PRIOR_NONE, PRIOR_FIRST }; /* the rows of PRIORS follow */
enum start { START_ZERO, START_FBP, START_GIVEN };
enum ray_weights_source { RAY_WEIGHTS_NONE, RAY_WEIGHTS_COUNTS, RAY_WEIGHTS_FILE };

/* Zeros stand for the defaults, except where NaN does. settings.c describes each member. */
struct method {
    enum algorithm algorithm;
    int iterations, subsets;
    enum momentum momentum;
    double relax, decay;  /* after k iterations the relaxation is relax / (1 + k decay) */
    double taper;         /* the last part of each iteration, over which it falls towards 0 */
    struct limits limits; /* `low` and `decay` are NaN for the default */
    double tolerance;     /* stop when the residual changes by less than this part of itself */
    /* In 1/mm, or WEIGHT_AUTO, or NaN if not stated. Once complete, at most one is not 0. */
    double weights[PRIOR_COUNT];
    double edge;      /* of Huber's prior, in 1/mm */
    double quadratic; /* see struct penalty; WEIGHT_AUTO or NaN as for the weights */
    int prior;        /* one of enum prior_choice */
    /* Set by FISTA: about how many times steeper the misfit is for coarse features than for fine.
     */
    int condition;
    enum start start;
    enum window window;
    double cutoff; /* where the window ends, as a part of the pixels' highest frequency */
    enum adaptive adaptive;
    enum ray_weights_source ray_weights;
    struct noise_law noise; /* measured if the filter is adaptive, and otherwise zeros */
    const char *start_path, *ray_weights_path;
};

struct method method_default(void);

/* Fills in the defaults for this scan, and refuses settings that contradict it or each other. */
sartre_status method_complete(struct method *method, const struct geometry *geometry,
                              const struct grid *grid, struct error *error);

/* A step of method_complete: makes --prior and the priors' weights agree. */
sartre_status method_complete_prior(struct method *method, struct error *error);

/* Replaces WEIGHT_AUTO by a weight that suits the data. */
sartre_status method_weigh_prior(struct method *method, const struct problem *problem,
                                 struct error *error);

/* The prior that is asked for, or NULL. */
const struct prior *method_prior(const struct method *method);

bool method_iterates(const struct method *method);

/* If so, the problem must have weights. */
bool method_weights_rays(const struct method *method);

/* Whether the result in one slice depends on the others, even where no ray crosses both. */
bool method_couples_slices(const struct method *method);

/* What the solver and the prior declare. */
struct demands method_demands(const struct method *method);

#endif
