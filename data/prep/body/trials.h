/* Small reconstructions of one band of rows, each with another guess at the object's width. A guess
 * that is too narrow brightens the field's rim, and one that is too wide darkens it. */
#ifndef DATA_PREP_BODY_TRIALS_H
#define DATA_PREP_BODY_TRIALS_H

#include "data/image.h"
#include "data/prep/body/ellipse.h"

/* TRIALS guesses are reconstructed, and the other GUESSES are interpolated between them. */
enum { TRIALS = 24, GUESSES_A_TRIAL = 6, GUESSES = (TRIALS - 1) * GUESSES_A_TRIAL + 1 };

/* Half the chord of a typical ray at the detector's side, in radii of the field. */
double guess_chord(double guess);

struct trials {
    struct geometry geometry; /* of one row */
    struct image sinogram;    /* with no NaN */
    struct ellipse sections[TRIALS];
    double costs[GUESSES]; /* see flatness.h */
};

/* Fills the sections and the costs. A ray at a far side must be above 0. */
sartre_status trials_judge(struct trials *trials, struct error *error);

struct ellipse trials_section(const struct trials *trials, double guess);

/* The part of the sum of the squared rays at the far sides that a uniform section cannot explain.
 */
sartre_status trials_misfit(const struct trials *trials, struct ellipse section, double *misfit,
                            struct error *error);

/* In place of any trial: fits a section of this mean diameter. */
sartre_status trials_fit_width(const struct trials *trials, double width, struct ellipse *section,
                               struct error *error);

#endif
