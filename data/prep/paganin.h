/* Paganin's phase retrieval, for an object of one material. The transmission exp(-p) is filtered by
 * 1 / (1 + pi wavelength distance delta/beta f^2), and turned back into a line integral.
 *
 * The detector is cut into fixed tiles of whole rows. Each is filtered with a margin, whatever part
 * of it is asked for, so a few rows cost less than a view and a ray always gets the same value. */
#ifndef DATA_PREP_PAGANIN_H
#define DATA_PREP_PAGANIN_H

#include "data/fourier.h"
#include "data/geometry/geometry.h"
#include "data/stream.h"

struct propagation {
    double delta_beta;
    double energy;   /* keV */
    double distance; /* mm from the sample to the detector; 0 takes it from a fan or a cone */
};

struct paganin {
    struct page_reader from;
    int tile_rows, row_margin, column_margin;
    struct fourier fourier; /* of a tile and its margins */
    float *response;        /* [row][frequency] */
};

/* Wraps the reader in the filter. `job` must outlive it. */
sartre_status paganin_open(struct paganin *job, struct propagation propagation,
                           const struct geometry *geometry, struct page_reader *projections,
                           struct error *error);
void paganin_close(struct paganin *job);

#endif
