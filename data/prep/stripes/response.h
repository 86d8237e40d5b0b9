/* Learns how each pixel of a detector row differs from its neighbours, from the row's sinogram. */
#ifndef DATA_PREP_STRIPES_RESPONSE_H
#define DATA_PREP_STRIPES_RESPONSE_H

#include "data/image.h"
#include "data/span.h"
#include <stdbool.h>

/* A pixel that reads p is too high by offset + gain * (p - middle). The second term is held within
 * +-limit, so as not to trust the line far beyond the values that it was fitted to. */
struct response {
    float offset; /* NaN for a pixel that is left out */
    float gain, middle, limit;
};

static inline float response_undo(struct response response, float value)
{
    const float excess = response.gain * (value - response.middle);
    return value - response.offset - MIN(MAX(excess, -response.limit), response.limit);
}

/* The sinogram is one page with a row for each view, and is overwritten. `axis` is the column that
 * the axis projects onto, and `width` is the width of the widest stripe. */
sartre_status responses_learn(const struct image *sinogram, double axis, int width,
                              struct response *responses, struct error *error);

/* Sets `defective` for the sinogram's dead and erratic columns, and fills them with NaN. Up to
 * `width` dead pixels may lie side by side. */
sartre_status defects_leave_out(const struct image *sinogram, double axis, int width,
                                bool *defective, struct error *error);

#endif
