/* The three slices through the middle of a volume, turned as they are to be looked at. */
#ifndef DATA_METRICS_SECTIONS_H
#define DATA_METRICS_SECTIONS_H

#include "data/stream.h"

/* In each plane, the first axis of its name runs to the right, and the second upwards. */
enum { PLANE_XY, PLANE_XZ, PLANE_YZ, PLANE_COUNT };

struct sections {
    struct image planes[PLANE_COUNT]; /* of one page each */
    int count;                        /* 1 for a volume of one page, which has no side views */
};

/* A writer that cuts the sections from the pages it gets. The sections must start as zeros. */
struct page_writer sections_writer(struct sections *sections);

void sections_free(struct sections *sections);

/* A grey window that outliers do not spoil: from the 0.5th percentile of the finite values to the
 * 99.5th, or where these are equal, from the least to the largest. */
sartre_status sections_window(const struct sections *sections, float *low, float *high,
                              struct error *error);

#endif
