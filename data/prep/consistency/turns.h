/* The rules by which a scan with no angles is taken for a half turn, a full one or neither. Their
 * thresholds were fitted to the phantoms of tests/data/turnings.c, and checked on real scans. */
#ifndef DATA_PREP_CONSISTENCY_TURNS_H
#define DATA_PREP_CONSISTENCY_TURNS_H

#include "data/prep/consistency/seam.h"
#include "data/prep/consistency/sketch.h"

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
