/* One search for the axis and the direction of rotation, in one choice of bands. */
#ifndef DATA_PREP_CONSISTENCY_SEARCH_H
#define DATA_PREP_CONSISTENCY_SEARCH_H

#include "data/prep/consistency/consistency.h"
#include "data/prep/consistency/fit.h"

struct finding {
    struct centering centering;
    double misfit; /* the misfit of conjugate rays' slopes, at the finest scale */
    bool rows_disagree;
    double lean; /* degrees to add to the tilt, by the line through the bands' own centres */
};

/* Reads at most about `views` views. */
sartre_status search_axis(const struct turning *scan, const struct bands *bands, int views,
                          struct finding *finding, struct error *error);

enum { AS_GIVEN, NEGATED, UNDECIDED };

struct evidence {
    struct rough_fit rough;
    struct close_fit close;
    struct moments_fit moments;
};

/* The misfit of true mirror images that hold as much noise as signal. */
#define MOSTLY_NOISE 0.5

/* Whether opposite views match at all, and whether they match about two different centres. */
bool evidence_is_mirrored(const struct evidence *evidence);
bool evidence_is_ambiguous(const struct evidence *evidence);

/* The direction whose conjugate rays agree clearly better, or UNDECIDED. */
int direction_by_rays(const struct evidence both[2], const struct arc *arc);

/* The direction whose moments fit clearly better, or UNDECIDED. It also works on short scans. */
int direction_by_moments(const struct evidence both[2]);

#endif
