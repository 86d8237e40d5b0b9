/* Pairs of parallel projections from opposite sides, which are mirror images about the axis. They
 * are kept as an image [band][2 * pair + side][column], with NaN where the scan has no ray. */
#ifndef DATA_PREP_CONSISTENCY_PAIRS_H
#define DATA_PREP_CONSISTENCY_PAIRS_H

#include "data/prep/consistency/arc.h"
#include "data/span.h"

/* A column's ray leaves the central one at atan((column - center) * spread). */
struct fan {
    double center;
    double spread; /* pixel/SDD; 0 for a parallel beam, and negative for negated angles */
};

/* A column's fan angle g, in degrees. Its ray in view t is parallel to the central ray at t - g. */
double fan_angle(struct fan fan, double column);

/* How pairs are made. */
struct pairing {
    struct fan fan; /* with the centre that is assumed, or that is being refined */
    int pairs;      /* about the most pairs to make */
    /* Subtract from each column of each side its mean over the pairs. That removes whatever stands
     * still: an uneven beam, stripes, and any part of the object that is round about the axis. */
    bool moving;
};

/* Interpolates between views but never between columns, which would smooth the noise more at some
 * centres than at others. An error in fan.center does little harm, since it turns both sides nearly
 * alike. */
sartre_status pairs_create(struct image *pairs, const struct image *sinograms,
                           const struct arc *arc, struct pairing pairing, struct error *error);

/* Creates a copy of the pairs, or of any other image, with every `bin` columns averaged. */
sartre_status pairs_bin(const struct image *pairs, int bin, struct image *binned,
                        struct error *error);

/* Creates pairs of slopes, smoothed by a Gaussian. The second side's are negated, so that they too
 * are mirror images. */
sartre_status pairs_slopes(const struct image *pairs, double sigma, struct image *slopes,
                           struct error *error);

/* A comparison of two lines a and b, as sums over the rays that both have. */
struct match {
    double difference; /* the sum of (a - b)^2 */
    double energy;     /* the sum of a^2 + b^2 */
    double rays;
};

static inline struct match match_add(struct match a, struct match b)
{
    return (struct match){a.difference + b.difference, a.energy + b.energy, a.rays + b.rays};
}

/* Compares two lines without mirroring, each less its mean. */
struct match match_alike(const float *first, const float *second, int columns);

/* Compares column i of each pair's first side with column `fold` - i of its second, which tests a
 * centre of fold / 2. With `level`, each line is taken less its mean over those columns. */
struct match pairs_match(const struct image *pairs, struct span bands, int fold, bool level);

/* 0 for mirror images, about 1 for unrelated lines, and 1 for blank ones. */
static inline double match_misfit(struct match match)
{
    return match.energy > 0 ? match.difference / match.energy : 1;
}

/* The median of the single pairs' misfits, which a few bad rays cannot move. */
sartre_status pairs_median(const struct image *pairs, int fold, double *median,
                           struct error *error);

#endif
