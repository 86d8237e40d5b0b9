/* A prior says what volumes are likely. A solver applies it between its steps. */
#ifndef RECON_PRIORS_PRIOR_H
#define RECON_PRIORS_PRIOR_H

#include "data/prep/contrast.h"
#include "recon/operator/vectors.h"

/* Each row has the prior's tag, its struct, the option that sets its weight, and the help. */
#define PRIORS(X)                                                                                  \
    X(TV, tv_prior, "tv", "smooth by total variation after each iteration; the weight is in 1/mm")

struct prior {
    const char *title;
    int reach; /* slices that are further apart than this hardly affect each other */
    /* The weight that suits such a scan, when the user leaves that to it. */
    double (*weigh)(struct contrast contrast);
    /* With `once`, prox will be called only once, and so must converge by itself. */
    void (*declare)(struct demands *demands, bool once);
    /* The volume becomes the x within the limits that minimises |x - volume|^2 / 2 + weight R(x).
     */
    sartre_status (*prox)(struct linear_operator *op, double weight, struct limits limits,
                          struct error *error);
};

#define PRIOR_TAG(tag, prior, option, help) PRIOR_##tag,
#define PRIOR_DECLARATION(tag, object, option, help) extern const struct prior object;
enum { PRIORS(PRIOR_TAG) PRIOR_COUNT };
PRIORS(PRIOR_DECLARATION)

#endif
