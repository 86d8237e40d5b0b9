/* A scan's sinograms, so small that many guesses at its angles can be tried on them. */
#ifndef DATA_PREP_CONSISTENCY_SKETCH_H
#define DATA_PREP_CONSISTENCY_SKETCH_H

#include "data/prep/consistency/bands.h"
#include "data/prep/consistency/moments.h"

enum { SKETCHED_VIEWS = 181 };

struct sketch {
    struct image sinograms;    /* [band][view][column] */
    struct image lines;        /* the same in binned columns */
    int views[SKETCHED_VIEWS]; /* of the scan, rising, from its first to its last */
    int bin;
    double spread, center; /* of struct fan, in binned columns */
};

/* Reads at most so many views. */
sartre_status sketch_read(struct sketch *sketch, const struct turning *scan,
                          const struct bands *bands, int views, struct error *error);
void sketch_free(struct sketch *sketch);

/* Gives its views their angles in degrees, were the scan's spread evenly over this range, its end
 * excluded. */
void sketch_spread_views(const struct sketch *sketch, double range, double angles[SKETCHED_VIEWS]);

/* How well the data agrees with some angles, at the best centre and in the better direction.
 * Misfits run from 0, for perfect agreement, to about 1 for none or no evidence. */
struct agreement {
    double moving;  /* the misfit of conjugate rays, without what stands still */
    double whole;   /* the same with it, which a half turn's two ends can give as well */
    struct fan fan; /* that fits best with it, in the scan's columns */
    struct moments_fit moments;
};

sartre_status sketch_try(const struct sketch *sketch, const double *angles,
                         struct agreement *agreement, struct error *error);

/* The misfit of lines [band][view][column] that are `lag` views apart, each less its mean. */
double lines_misfit(const struct image *lines, int lag);

/* The largest such misfit, which is that of unrelated views. */
double lines_variety(const struct image *lines);

#endif
