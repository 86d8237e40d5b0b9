/* Removes stripes from the sinograms, and so rings from the slices. Each pixel's response is learnt
 * once, from a sample of the views, and then undone in every view. */
#ifndef DATA_PREP_STRIPES_STRIPES_H
#define DATA_PREP_STRIPES_STRIPES_H

#include "data/geometry/geometry.h"
#include "data/prep/stripes/response.h"
#include "data/stream.h"

enum {
    DEFAULT_STRIPE_WIDTH = 20,
    MAX_STRIPE_WIDTH = 250,
    LEAST_FOR_STRIPES = 16 /* the fewest views, and the fewest columns */
};

struct stripes {
    struct page_reader from;
    struct response *responses; /* [row][column] */
};

/* Learns the responses in these rows, and wraps the reader in the correction, which `job` must
 * outlive. Other rows keep their stripes. */
sartre_status stripes_open(struct stripes *job, int width, struct span rows,
                           const struct geometry *geometry, struct page_reader *projections,
                           struct error *error);
void stripes_close(struct stripes *job);

#endif
