/* Suits FBP's window to each ray's noise. A dark ray has few counts, so it is smoothed, and a
 * bright one is sharpened. A ray with the scan's mean variance gets the window as it is. */
#ifndef DATA_PREP_ADAPTIVE_FILTER_H
#define DATA_PREP_ADAPTIVE_FILTER_H

#include "data/image.h"

/* A ray with the line integral p has exp(exponent p - level) times the mean variance. An exponent
 * of 0 says that all rays are alike. */
struct noise_law {
    double exponent, level;
};

/* Changes rows that have no gaps, so that the window then has the right response for each ray. The
 * window ends at the part `cutoff` of half a cycle a pixel, and passes the part `middle` of the
 * signal halfway there. A row keeps its sum. */
sartre_status adapt_rows(struct noise_law law, double cutoff, double middle, struct image *rows,
                         struct error *error);

#endif
