/* The evidence that range_find weighs, and its rules. */
#ifndef DATA_PREP_CONSISTENCY_RANGE_H
#define DATA_PREP_CONSISTENCY_RANGE_H

#include "data/prep/consistency/sketch.h"

/* The seam is where a scan's last view meets its first: directly in a full turn, and as its mirror
 * image in a parallel half turn. */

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

/* The rules by which a scan with no angles is taken for a half turn, a full one or neither. Their
 * thresholds were fitted to the phantoms of tests/data/turnings.c, and checked on real scans. */

/* No shorter range is tried, in degrees: the moments' harmonics would fit anything. */
#define LEAST_RANGE 80.0

/* How well the data fits if the views are spread over `range` degrees. */
struct trial {
    double range;
    struct agreement agreement;
};

/* The two tests of a range: conjugate rays, and the Helgason-Ludwig moments. */
enum witness { BY_RAYS, BY_MOMENTS };

static inline double misfit_of(const struct trial *trial, enum witness witness)
{
    return witness == BY_RAYS ? trial->agreement.moving : trial->agreement.moments.misfit;
}

/* A half or a full turn, and all that speaks for it or against it. */
struct candidate {
    double turn;
    double misfits[2];          /* [witness]: the least misfit of the four ranges below */
    double least, most;         /* the ranges that count as this turn */
    struct trial without, with; /* the trials without a view at the turn's end, and with one */
    struct seam seam;
};

/* All the evidence on a scan's range. */
struct hearing {
    enum beam beam;
    struct candidate half, full;
    struct trial best[2]; /* [witness]: the range that fits best */
    double variety;       /* the misfit of unrelated views */
    double noise;         /* the misfit of neighbouring views, over `variety` */
    double recurrence;    /* that of unmirrored views half the scan apart, over `variety` */
    bool flat;            /* see bands_are_flat */
    bool offset; /* in a full turn, the axis would be outside the detector's middle third */
};

/* Whether the first half of the scan is the mirror image of the second. */
bool halves_mirror(const struct hearing *hearing);

/* The turn that the data shows, or NULL. */
const struct candidate *turn_shown(const struct hearing *hearing);

/* Whether nothing speaks against a half turn of a parallel beam, or a full turn of another. */
bool plain_turn_fits(const struct hearing *hearing);

/* The range that fits where neither turn does, or NaN. */
double estimate_range(const struct hearing *hearing);

#endif
