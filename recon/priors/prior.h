/* A prior says what volumes are likely, by a penalty. Solvers use its proximal map. */
#ifndef RECON_PRIORS_PRIOR_H
#define RECON_PRIORS_PRIOR_H

#include "data/prep/contrast.h"
#include "recon/operator/vectors.h"

/* Each row has the prior's tag, its struct, its name, which is also the option that sets its
 * weight, and that option's help. */
#define PRIORS(X)                                                                                  \
    X(TV, tv_prior, "tv",                                                                          \
      "smooth by total variation, which favours uniform regions; the weight is in 1/mm")           \
    X(HUBER, huber_prior, "huber",                                                                 \
      "smooth by Huber's penalty, which also keeps gentle slopes; the weight is in 1/mm")

/* When a solver applies the map. */
enum prior_use {
    PRIOR_REFUSED,
    PRIOR_ONCE, /* so the map must converge by itself */
    PRIOR_BETWEEN_ITERATIONS,
    PRIOR_IN_EACH_STEP /* of a descent, so that the penalty is part of what is minimised */
};

/* With g = |grad x|, the penalty sums weight R(g) + quadratic g^2 / 2 over the voxels. */
struct penalty {
    double weight, edge; /* in 1/mm; the edge shapes R */
    double quadratic;
};

/* `x` becomes the y within the limits that minimises the penalty of y + the sum over the voxels of
 * (y - x)^2 / (2 step). */
struct proximal {
    const struct array *x;
    struct penalty penalty;
    struct limits limits;
    int rounds; /* of the demanded halo_rounds. Each map goes on from where the last one ended. */
    /* A voxel's step is `length` times its value in `steps`. If that is NULL, all steps are 1. */
    const struct array *steps;
    double length;
};

struct prior {
    const char *title;
    int reach; /* slices that are further apart than this hardly affect each other */
    bool has_edge;
    /* What suits such a scan, where the user leaves that to the prior. */
    struct penalty (*advise)(struct contrast contrast, enum prior_use use);
    void (*declare)(struct demands *demands, enum prior_use use);
    /* Must come before any map that has these steps. */
    sartre_status (*prepare)(struct linear_operator *op, const struct array *steps,
                             struct error *error);
    /* It overwrites the spare array. */
    sartre_status (*prox)(struct linear_operator *op, struct proximal map, struct error *error);
};

#define PRIOR_TAG(tag, prior, option, help) PRIOR_##tag,
#define PRIOR_DECLARATION(tag, object, option, help) extern const struct prior object;
enum { PRIORS(PRIOR_TAG) PRIOR_COUNT };
PRIORS(PRIOR_DECLARATION)

#endif
