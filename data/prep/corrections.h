/* The optional corrections of a scan's line integrals. Each is a reader over a reader: it gives any
 * rows on demand, a ray's value does not depend on which were asked for, and a ray that is left out
 * stays so and spoils no other. */
#ifndef DATA_PREP_CORRECTIONS_H
#define DATA_PREP_CORRECTIONS_H

#include "data/prep/air.h"
#include "data/prep/hardening.h"
#include "data/prep/paganin.h"
#include "data/prep/spots.h"
#include "data/prep/stripes/stripes.h"

/* Zeros: all off. */
struct corrections {
    bool spots, stripes;
    int stripe_width;                      /* the widest, in pixels; 0 for DEFAULT_STRIPE_WIDTH */
    double spot_threshold;                 /* 0 for DEFAULT_SPOT_THRESHOLD */
    struct span air[2];                    /* columns; empty if not given */
    double hardening[MAX_HARDENING_TERMS]; /* p becomes C1 p + C2 p^2 + ... */
    int hardening_count;
    double delta_beta, energy, distance; /* as in struct propagation */
    struct span rows;                    /* the only ones that will be read; empty for all */
};

/* Starts as zeros, and must not move. */
struct corrector {
    struct spots spots;
    struct air air;
    struct stripes stripes;
    struct paganin paganin;
    struct hardening hardening;
};

/* Refuses settings that contradict each other or this detector, naming the options. Reads nothing.
 */
sartre_status corrections_check(const struct corrections *settings, const struct geometry *geometry,
                                struct error *error);

/* Checks the settings, reads what the corrections learn from, and replaces the reader by one that
 * lasts as long as the corrector. The settings and the geometry need not last. */
sartre_status corrector_open(struct corrector *corrector, const struct corrections *settings,
                             const struct geometry *geometry, struct page_reader *projections,
                             struct error *error);
void corrector_close(struct corrector *corrector);

#endif
