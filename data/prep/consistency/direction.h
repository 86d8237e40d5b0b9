/* One search for the axis: what some sinograms say for each direction of rotation. */
#ifndef DATA_PREP_CONSISTENCY_DIRECTION_H
#define DATA_PREP_CONSISTENCY_DIRECTION_H

#include "data/prep/consistency/fit.h"
#include "data/prep/consistency/moments.h"

enum { AS_GIVEN, NEGATED, UNDECIDED };

struct evidence {
    struct rough_fit rough;
    struct close_fit close;
    struct moments_fit moments;
};

/* The misfit of mirror images with as much noise as signal. */
#define MOSTLY_NOISE 0.5

/* Whether opposite views match at all, and whether they do so about two different centres. */
bool evidence_is_mirrored(const struct evidence *evidence);
bool evidence_is_ambiguous(const struct evidence *evidence);

/* The direction whose conjugate rays agree clearly better, or UNDECIDED. */
int direction_by_rays(const struct evidence both[2], const struct arc *arc);

/* The same by the moments, which a short scan still has in plenty. */
int direction_by_moments(const struct evidence both[2]);

#endif
