/* Weighted sums of whole views at several resolutions, for searches that go from coarse to fine. */
#ifndef DATA_PREP_CONSISTENCY_PYRAMID_H
#define DATA_PREP_CONSISTENCY_PYRAMID_H

#include "data/stream.h"

enum { MAX_LEVELS = 8 };

/* The reach of the binomial filter that smooths a level. It distorts so many pixels at each edge.
 */
enum { SMOOTHED = 3 };

/* Starts as zeros. Level 0 is the finest, and each next one has half its columns and rows. */
struct pyramid {
    struct image levels[MAX_LEVELS];
    int count;
    int bin; /* the reader's pixels along each side of one in level 0 */
};

/* A view's part in a page. */
struct term {
    int page, view;
    float weight;
};

/* The least bin that leaves a view about so many pixels or fewer. It is 0 if that leaves too few
 * rows to search, or if the rows of a view can be had only by loading a very large scan whole. */
int pyramid_bin(const struct page_reader *reader, int pixels, int least);

/* Creates level 0. The terms are in the order of their pages. The reader's peers share the rows. */
sartre_status pyramid_read(struct pyramid *pyramid, const struct page_reader *reader, int bin,
                           const struct term *terms, int count, struct error *error);

/* Adds the coarser levels, down to about 50 pixels a side, and smooths all of them. */
sartre_status pyramid_build(struct pyramid *pyramid, struct error *error);
void pyramid_free(struct pyramid *pyramid);

/* Converts a column or a row of the reader to one of a level with this bin. */
static inline double binned_place(double place, int bin)
{
    return (place + 0.5) / bin - 0.5;
}

#endif
