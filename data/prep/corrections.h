/* The optional corrections of a scan's line integrals. Each wraps a page_reader in another. A ray's
 * value does not depend on the rows asked for. A NaN stays NaN, and spoils no other ray. */
#ifndef DATA_PREP_CORRECTIONS_H
#define DATA_PREP_CORRECTIONS_H

#include "data/fourier.h"
#include "data/prep/hardening/hardening.h"
#include "data/prep/stripes/stripes.h"

#define DEFAULT_SPOT_THRESHOLD 5.0

/* The settings. Zeros turn all corrections off. */
struct corrections {
    bool spots, stripes;
    bool bright_air;       /* scale down views whose air is below 0; ignored if `air` is given */
    bool for_detail;       /* beside `rows`, those of view_runs_rows will be read */
    int stripe_width;      /* the widest, in pixels; 0 for DEFAULT_STRIPE_WIDTH */
    double spot_threshold; /* in deviations of the local noise; 0 for DEFAULT_SPOT_THRESHOLD */
    struct span air[2];    /* columns, or empty; one range alone gives no slope */
    struct hardening hardening;
    double delta_beta, energy; /* for phase retrieval; the energy is in keV */
    double distance;  /* mm from the sample to the detector; 0 takes it from a fan or a cone */
    struct span rows; /* the only rows that will be read; empty for all */
};

/* The state of Paganin's phase retrieval. */
struct paganin {
    struct page_reader from;
    int tile_rows, row_margin, column_margin;
    struct fourier fourier; /* of a tile and its margins */
    float *response;        /* [row][frequency] */
};

/* The state of the corrections. It starts as zeros, and must not move. */
struct corrector {
    struct corrections settings;             /* with the defaults filled in */
    struct page_reader with_spots, drifting; /* what spots and air wrap */
    struct baseline *baselines;              /* [view]: what it reads in air */
    struct stripes stripes;
    struct paganin paganin;
    struct linearising linearising;
    struct hardening_fit fit; /* zeros, unless the hardening was fitted */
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

/* For a corrector whose hardening is auto: takes its curve from these rays instead. */
sartre_status corrector_fit_hardening(struct corrector *corrector,
                                      const struct page_reader *projections,
                                      const struct geometry *geometry, struct error *error);

/* The steps of corrector_open. Each wraps the reader in the correction that its file describes. */
void spots_open(struct corrector *job, struct page_reader *projections);
sartre_status air_open(struct corrector *job, struct page_reader *projections, struct error *error);
sartre_status paganin_open(struct paganin *job, const struct corrections *settings,
                           const struct geometry *geometry, struct page_reader *projections,
                           struct error *error);

#endif
