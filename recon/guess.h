/* The filtered backprojection that an iteration starts from. The filtered scan has a larger
 * detector, and so a team of its own; the result waits on the host. */
#ifndef RECON_GUESS_H
#define RECON_GUESS_H

#include "recon/reconstruct.h"

/* Starts as zeros, and must not move. */
struct guess {
    struct page_reader reader; /* of the team's grid, but only for the slices of this rank */
    struct span slices;
    struct geometry geometry;
    struct run_record record;
};

/* The team must not have started. */
sartre_status guess_create(struct guess *guess, const struct team *team,
                           const struct problem *problem, enum window window, struct error *error);

/* Instead of that, as solve_plan. */
sartre_status guess_plan(struct guess *guess, const struct team *team,
                         const struct problem *problem, struct error *refusal, struct error *error);
void guess_free(struct guess *guess);

#endif
