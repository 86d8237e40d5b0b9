/* The optional corrections of a scan's line integrals. Each wraps a page_reader in another. A ray's
 * value does not depend on the rows asked for. A NaN stays NaN, and spoils no other ray. */
#ifndef DATA_PREP_CORRECTIONS_H
#define DATA_PREP_CORRECTIONS_H

#include "data/prep/air.h"
#include "data/prep/hardening.h"
#include "data/prep/paganin.h"
#include "data/prep/spots.h"
#include "data/prep/stripes/stripes.h"

/* The settings. Zeros turn all corrections off. */
struct corrections {
    bool spots, stripes;
    int stripe_width;                      /* the widest, in pixels; 0 for DEFAULT_STRIPE_WIDTH */
    double spot_threshold;                 /* 0 for DEFAULT_SPOT_THRESHOLD */
    struct span air[2];                    /* columns; empty if not given */
    double hardening[MAX_HARDENING_TERMS]; /* p becomes C1 p + C2 p^2 + ... */
    int hardening_count;
    double delta_beta, energy, distance; /* as in struct propagation */
    struct span rows;                    /* the only rows that will be read; empty for all */
};

/* The state of the corrections. It starts as zeros, and must not move. */
struct corrector {
    struct spots spots;
    struct air air;
    struct stripes stripes;
    struct paganin paganin;
    struct hardening hardening;
};

/* Refuses settings that contradict each other or this detector. It reads no pixels. */
sartre_status corrections_check(const struct corrections *settings, const struct geometry *geometry,
                                struct error *error);

/* Checks the settings, reads the samples that the corrections need, and wraps the reader in them.
 * The corrector must outlive the reader, but the settings and the geometry need not. */
sartre_status corrector_open(struct corrector *corrector, const struct corrections *settings,
                             const struct geometry *geometry, struct page_reader *projections,
                             struct error *error);
void corrector_close(struct corrector *corrector);

#endif
