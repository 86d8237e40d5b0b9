/* Where a scan's last view meets its first: directly in a full turn, and as its mirror image in a
 * parallel half turn. */
#ifndef DATA_PREP_CONSISTENCY_SEAM_H
#define DATA_PREP_CONSISTENCY_SEAM_H

#include "data/prep/consistency/bands.h"

/* Creates the views at both ends of the scan, as pairs: the first and the last, and then those
 * 1, 2, 4, 8, ... views further in. */
sartre_status seam_read(const struct turning *scan, const struct bands *bands, struct image *ends,
                        struct error *error);

struct seam {
    double repeat; /* the standard errors by which the last view is more like the first again than
                      like the view one step before it */
    bool open;     /* the two are clearly further apart than a step, or past each other */
    bool shut;     /* they clearly belong together */
    bool tight;    /* and they match as well as neighbouring views do */
};

/* Views are `step` degrees apart. `axis` is the rough column about which to mirror the last view,
 * or NaN for a full turn. */
sartre_status seam_judge(const struct image *ends, double step, double axis, struct seam *seam,
                         struct error *error);

struct repetition {
    double repeat; /* as in struct seam */
    double misfit; /* of the pairs */
};

/* In a full turn all pairs of opposite views can tell the same as seam.repeat. They must have been
 * made for the range halfway between the two, and be `step` degrees apart. */
sartre_status seam_repeat_by_pairs(const struct image *pairs, double step, double axis,
                                   struct repetition *found, struct error *error);

#endif
