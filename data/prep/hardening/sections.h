/* The sinograms of a few level sections through the object, which the hardening is fitted to. */
#ifndef DATA_PREP_HARDENING_SECTIONS_H
#define DATA_PREP_HARDENING_SECTIONS_H

#include "data/prep/redundancy.h"
#include "data/stream.h"

enum { MAX_LEVEL_SECTIONS = 3 };

/* It starts as zeros, and must not move. */
struct level_sections {
    struct geometry geometry; /* the scan's, with only the views that were read */
    struct redundancy redundancy;
    double *spacings;       /* [view]: see redundancy_find */
    struct image sinograms; /* [section][view][column], with no NaN, and with air at 0 */
    double thickest;        /* the largest line integral, spikes apart */
    struct span shadow;     /* the columns that see the object in some view */
};

/* If no section is whole and completely measured, `obstacle` says why. Otherwise it is NULL. */
sartre_status level_sections_read(struct level_sections *sections,
                                  const struct page_reader *projections,
                                  const struct geometry *geometry, const char **obstacle,
                                  struct error *error);
void level_sections_free(struct level_sections *sections);

#endif
