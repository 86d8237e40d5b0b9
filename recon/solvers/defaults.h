/* The settings that SART and its kin get where the user states none. docs/defaults.md has the
 * trials that the rules were fitted to. */
#ifndef RECON_SOLVERS_DEFAULTS_H
#define RECON_SOLVERS_DEFAULTS_H

#include "recon/solvers/method.h"

/* From the sizes of the scan and the grid alone. */
void sart_fill_defaults(struct method *method, const struct geometry *geometry,
                        const struct grid *grid);

/* What the whole scan can show. */
struct promise {
    double detail;    /* the frequency of struct detail, in cycles a pixel that is solved */
    double views;     /* see effective_views */
    bool is_blurred;  /* see struct detail */
    bool is_complete; /* it is a circle, and lacks neither angles nor many rays */
    bool is_wide; /* the object leaves the field, so the rays that are solved are not as measured */
    struct noise_law noise; /* see struct detail */
};

/* Which of the settings that have no value for "unstated" the user has left open. */
struct left_open {
    bool start, filter, taper;
};

/* Whether sart_suit_scan has anything to choose: it is for OS-SART with no prior. */
bool sart_suits_scan(const struct method *method, struct left_open open);

/* Chooses the start and its filter, and how far to iterate. No choice depends on a stated number of
 * iterations, so that a longer run is the continuation of a shorter one. */
void sart_suit_scan(struct method *method, struct left_open open, struct promise promise,
                    const struct geometry *geometry, const struct grid *grid);

/* Makes a complete method start from an FBP that is too smooth to bring in noise or streaks. */
void start_coarsely(struct method *method, struct left_open open, struct promise promise,
                    int columns);

#endif
