/* The conditions of Helgason and Ludwig, which the line integrals of any object meet: the moment of
 * order k of a parallel view has no harmonic above k as the view turns. Hardening breaks them,
 * unless the object is round. */
#ifndef DATA_PREP_HARDENING_MOMENTS_H
#define DATA_PREP_HARDENING_MOMENTS_H

#include "data/prep/hardening/slices.h"

/* By how much a blend's line integrals break the conditions, and how much of that means nothing. */
struct inconsistency {
    struct squares whole, noise;
    double least; /* the sum of squares that the sums' own errors may reach */
};

struct inconsistency inconsistency_of(const struct slices *slices, struct responses levels);

/* The blend whose line integrals meet the conditions best. */
struct estimate most_consistent(const struct inconsistency *sums);

/* Whether this blend clearly breaks the conditions more than no correction does. */
bool is_inconsistent(const struct inconsistency *sums, struct blend blend);

#endif
