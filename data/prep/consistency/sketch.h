/* A sketch is a scan's sinograms, made so small that many guesses at the angles can be tried. */
#ifndef DATA_PREP_CONSISTENCY_SKETCH_H
#define DATA_PREP_CONSISTENCY_SKETCH_H

#include "data/prep/consistency/fit.h"

enum { SKETCHED_VIEWS = 181, SKETCHED_COLUMNS = 56 };

struct sketch {
    struct image sinograms;    /* [band][view][column] */
    struct image lines;        /* the same in binned columns */
    int views[SKETCHED_VIEWS]; /* the scan's views that it holds, from the first to the last */
    int bin;
    double spread, center; /* as in struct fan, but in binned columns */
};

/* Reads at most `views` views. */
sartre_status sketch_read(struct sketch *sketch, const struct turning *scan,
                          const struct bands *bands, int views, struct error *error);
void sketch_free(struct sketch *sketch);

/* The angles of the sketch's views if the scan covers `range` degrees evenly, its end excluded. */
void sketch_spread_views(const struct sketch *sketch, double range, double angles[SKETCHED_VIEWS]);

/* How well the data agrees with some angles, at the best centre and in the better direction.
 * Misfits run from 0, for perfect agreement, to about 1 for none or no evidence. */
struct agreement {
    double moving;  /* the misfit of conjugate rays, with pairing.moving */
    double whole;   /* their plain misfit, which even a half turn's two ends can give */
    struct fan fan; /* the fan that gave `whole`, in the scan's columns */
    struct moments_fit moments;
};

sartre_status sketch_try(const struct sketch *sketch, const double *angles,
                         struct agreement *agreement, struct error *error);

/* The misfit of lines [band][view][column] that are `lag` views apart, each less its mean. */
double lines_misfit(const struct image *lines, int lag);

/* The largest lines_misfit over all lags, which is that of unrelated views. */
double lines_variety(const struct image *lines);

/* Less variety is only rounding, as in the views of a round object. */
#define LEAST_VARIETY 1e-6

#endif
