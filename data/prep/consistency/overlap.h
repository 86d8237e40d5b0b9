/* Compares two connected scans in the rows where both see the same part of the object. */
#ifndef DATA_PREP_CONSISTENCY_OVERLAP_H
#define DATA_PREP_CONSISTENCY_OVERLAP_H

#include "data/stream.h"

/* How unlike row r + `rows` of the first scan is to row r of the second, in a sample of their
 * views: 0 if they are equal but for a constant, and 1 if they have nothing in common or do not
 * overlap. */
sartre_status overlap_misfit(const struct page_reader *first, const struct page_reader *second,
                             int rows, double *misfit, struct error *error);

#endif
