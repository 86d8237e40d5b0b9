/* The correction of beam hardening: a polynomial of the line integral, which is given or fitted. */
#ifndef DATA_PREP_HARDENING_HARDENING_H
#define DATA_PREP_HARDENING_HARDENING_H

#include "data/geometry/geometry.h"
#include "data/stream.h"

enum { MAX_HARDENING_TERMS = 6 };

/* p becomes C1 p + C2 p^2 + ... With no terms there is no correction. */
struct hardening {
    double terms[MAX_HARDENING_TERMS];
    int count;
    double limit; /* unless it is 0, the curve goes on along its tangents beyond 0 and this p */
    bool is_auto; /* the terms are to be fitted, or have been */
};

sartre_status hardening_check(const struct hardening *curve, struct error *error);
double hardening_at(const struct hardening *curve, double p);

/* The curve as --hardening takes it. */
struct hardening_text {
    char text[128];
};

struct hardening_text hardening_text(const struct hardening *curve);

struct linearising {
    struct page_reader from;
    struct hardening curve;
};

/* Wraps the reader in the correction. `job` must outlive the reader. */
void hardening_open(struct linearising *job, const struct hardening *curve,
                    struct page_reader *projections);

/* What the fit found. Where it found no hardening or could not look, the curve changes nothing. */
struct hardening_fit {
    struct hardening curve; /* hardening_text gives all its digits */
    const char *obstacle;   /* why the scan allows no fit, or NULL */
};

/* Fits the curve for which uniform parts of the object reconstruct flat. Its C1 is 1. */
sartre_status hardening_fit(const struct page_reader *projections, const struct geometry *geometry,
                            struct hardening_fit *fit, struct error *error);

#endif
