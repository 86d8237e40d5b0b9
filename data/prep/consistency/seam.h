/* The seam is where a scan's last view meets its first: directly in a full turn, and as its mirror
 * image in a parallel half turn. */
#ifndef DATA_PREP_CONSISTENCY_SEAM_H
#define DATA_PREP_CONSISTENCY_SEAM_H

#include "data/prep/consistency/bands.h"

#define STAGE_ERROR 1.5 /* the degrees by which a stage may miss the end of its range */

/* Creates the views at both ends of the scan, as pairs: the first and the last, and then those
 * 1, 2, 4, 8, ... views further in. */
sartre_status seam_read(const struct turning *scan, const struct bands *bands, struct image *ends,
                        struct error *error);

struct seam {
    /* The evidence, in standard errors, that the last view repeats the first, and does not lie one
     * step before it. */
    double repeat;
    bool open;  /* the two views are clearly over a step apart, or past each other */
    bool shut;  /* they clearly belong together */
    bool tight; /* they are shut, and match as well as neighbouring views do */
};

/* Views are `step` degrees apart. `axis` is the rough column about which to mirror the last view,
 * or NaN for a full turn. */
sartre_status seam_judge(const struct image *ends, double step, double axis, struct seam *seam,
                         struct error *error);

struct repetition {
    double repeat; /* as in struct seam */
    double misfit; /* of the pairs */
};

/* Estimates seam.repeat from all pairs of opposite views of a full turn. The pairs must be `step`
 * degrees apart, and made for a range halfway between those with and without a repeated view. */
sartre_status seam_repeat_by_pairs(const struct image *pairs, double step, double axis,
                                   struct repetition *found, struct error *error);

#endif
