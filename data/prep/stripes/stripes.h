/* Removes stripes from the sinograms, and so rings from the slices. Each pixel's response is learnt
 * once, from a sample of the views, and then undone in every view. */
#ifndef DATA_PREP_STRIPES_STRIPES_H
#define DATA_PREP_STRIPES_STRIPES_H

#include "data/geometry/geometry.h"
#include "data/stream.h"

enum {
    DEFAULT_STRIPE_WIDTH = 20,
    MAX_STRIPE_WIDTH = 250,
    LEAST_FOR_STRIPES = 16 /* the fewest views, and the fewest columns */
};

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

struct stripes {
    struct page_reader from;
    struct response *responses; /* [row][column]; the owner of the structure frees them */
};

/* A span of rows, and a list of single ones that may lie in it or not. */
struct wanted_rows {
    struct span span;
    const int *others;
    int other_count;
};

/* Learns the responses in these rows, and wraps the reader in the correction, which `job` must
 * outlive. Other rows keep their stripes. */
sartre_status stripes_open(struct stripes *job, int width, struct wanted_rows rows,
                           const struct geometry *geometry, struct page_reader *projections,
                           struct error *error);

/* The view that a row of a sinogram is taken from. */
static inline int sampled_view(int sample, int samples, int views)
{
    return (int)((int64_t)sample * views / samples);
}

/* The column that the axis projects onto in a row. It is not finite if the row runs along it. */
double axis_column(const struct geometry *geometry, int row);

/* Learns how each pixel of a detector row differs from its neighbours. The sinogram is one page
 * with a row for each view, and its gaps are filled in. `axis` is the column that the axis projects
 * onto, and `width` is the width of the widest stripe. */
sartre_status responses_learn(const struct image *sinogram, double axis, int width,
                              struct response *responses, struct error *error);

/* Sets `defective` for the sinogram's dead and erratic columns, and fills them with NaN. Up to
 * `width` dead pixels may lie side by side. */
sartre_status defects_leave_out(const struct image *sinogram, double axis, int width,
                                bool *defective, struct error *error);

#endif
