/* How fine a detail a scan shows above its noise. It is found from a small sample of the rays. */
#ifndef DATA_PREP_DETAIL_H
#define DATA_PREP_DETAIL_H

#include "data/geometry/geometry.h"
#include "data/prep/adaptive_filter.h"
#include "data/stream.h"

struct detail {
    /* In cycles a pixel: where a reconstructed slice has as much noise as signal. For a clean scan
     * it is extrapolated beyond 1/2, and it is infinite if the sample tells nothing. */
    double frequency;
    double lost; /* the part of the sampled rays that are left out */
    /* The rows' finest frequencies are no stronger than sharp edges would leave them. If they are,
     * they hold aliasing, stripes or noise, which sharpening would amplify. */
    bool is_blurred;
    struct noise_law noise; /* its mean variance is the one that `frequency` holds for */
};

/* `geometry` gives only the order of the views. `views` is their effective_views, and
 * `binned_rows` the number of rows whose mean makes one slice. */
sartre_status detail_of(const struct page_reader *projections, const struct geometry *geometry,
                        double views, double binned_rows, struct detail *detail,
                        struct error *error);

/* Only the `lost` of that. */
sartre_status detail_lost(const struct page_reader *projections, const struct geometry *geometry,
                          double *lost, struct error *error);

#endif
