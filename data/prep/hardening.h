/* Undoes beam hardening with a polynomial: p becomes C1 p + C2 p^2 + ... */
#ifndef DATA_PREP_HARDENING_H
#define DATA_PREP_HARDENING_H

#include "data/stream.h"

enum { MAX_HARDENING_TERMS = 6 };

struct hardening {
    struct page_reader from;
    double coefficients[MAX_HARDENING_TERMS]; /* from C1 up */
    int count;
};

/* Wraps the reader in the correction. `job` must outlive it. */
void hardening_open(struct hardening *job, const double *coefficients, int count,
                    struct page_reader *projections);

#endif
