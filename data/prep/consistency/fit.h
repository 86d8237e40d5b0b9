/* The column about which opposite projections mirror best, for one direction of rotation: first
 * roughly over the whole detector, then closely. Positions are in columns of the sinograms. */
#ifndef DATA_PREP_CONSISTENCY_FIT_H
#define DATA_PREP_CONSISTENCY_FIT_H

#include "data/prep/consistency/bands.h"
#include "data/prep/consistency/pairs.h"

/* Misfits are those of match_misfit. */
struct rough_fit {
    double center, reach; /* the true centre should be within the reach */
    double misfit;
    double rival;   /* the least misfit in any other valley */
    double assumed; /* the misfit at the centre that was assumed */
    bool at_edge;
};

/* How pairs are made and compared. */
struct pairing {
    struct fan fan; /* with the centre that is assumed, or that is being refined */
    int pairs;      /* at most */
    bool moving;    /* see pairs_keep_moving */
};

sartre_status fit_roughly(const struct image *sinograms, const struct arc *arc,
                          struct pairing pairing, struct rough_fit *fit, struct error *error);

struct close_fit {
    double center;
    double uncertainty; /* its standard error; infinite if no minimum is within reach */
    int pairs;          /* in each band */
    double misfit;
    double median;             /* of the pairs' own misfits */
    double samples;            /* about how many independent slopes were compared */
    double rms;                /* of the differences of line integrals; NaN if there are none */
    double disagreement;       /* the furthest that one band alone is clearly from the centre */
    double centers[MAX_BANDS]; /* of each band alone */
};

/* Within `reach` of the pairing's centre, with slopes `blur` times smoother than the finest of any
 * use. */
sartre_status fit_closely(const struct image *sinograms, const struct arc *arc,
                          struct pairing pairing, double reach, int blur, struct close_fit *fit,
                          struct error *error);

#endif
