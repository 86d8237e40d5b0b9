/* Finds the column about which opposite projections mirror best, for one direction of rotation:
 * roughly over the whole detector, then closely. Positions are the sinograms' columns. */
#ifndef DATA_PREP_CONSISTENCY_FIT_H
#define DATA_PREP_CONSISTENCY_FIT_H

#include "data/prep/consistency/bands.h"
#include "data/prep/consistency/pairs.h"

/* The misfits of the rough and the close fit are as match_misfit defines them. */
struct rough_fit {
    double center, reach; /* the true centre should be within `reach` of `center` */
    double misfit;
    double rival;   /* the least misfit in any other valley */
    double assumed; /* the misfit at the centre that was assumed */
    bool at_edge;
};

sartre_status fit_roughly(const struct image *sinograms, const struct arc *arc,
                          struct pairing pairing, struct rough_fit *fit, struct error *error);

struct close_fit {
    double center;
    double uncertainty; /* its standard error; infinite if no minimum is within reach */
    int pairs;          /* how many pairs each band has */
    double misfit;
    double median;             /* the median of the single pairs' misfits */
    double samples;            /* about how many independent slopes were compared */
    double rms;                /* the RMS difference of line integrals; NaN if there are none */
    double disagreement;       /* how far one band's centre is from `center`, beyond its error */
    double centers[MAX_BANDS]; /* the centre that each band gives alone */
};

/* Searches within `reach` columns of the pairing's centre. A `blur` of 1 compares the finest useful
 * slopes, and a larger one smooths them that many times more. */
sartre_status fit_closely(const struct image *sinograms, const struct arc *arc,
                          struct pairing pairing, double reach, int blur, struct close_fit *fit,
                          struct error *error);

struct moments_fit {
    bool usable;        /* there is air on both sides in every view, and there are enough views */
    double misfit;      /* the share of the moments' variation that the conditions do not allow */
    double samples;     /* about how many independent values the misfit rests on */
    double mass_change; /* the standard deviation of the mass, over its mean */
    double center, uncertainty; /* the axis's column, and its standard error */
};

/* Finds the axis by the moments instead (see moments.c). The fan's centre need only be rough. */
sartre_status moments_fit(const struct image *sinograms, const struct arc *arc, struct fan fan,
                          struct moments_fit *fit, struct error *error);

#endif
