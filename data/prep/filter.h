/* The first half of filtered backprojection, and of Feldkamp's method on a cone: each detector row
 * is weighted and ramp-filtered. A voxel is then the sum over the views of the filtered value where
 * it lands, times its magnification squared. */
#ifndef DATA_PREP_FILTER_H
#define DATA_PREP_FILTER_H

#include "data/fourier.h"
#include "data/prep/redundancy.h"
#include "data/stream.h"

/* Windows for the ramp filter, from the sharpest to the smoothest. */
enum window { WINDOW_RAMP, WINDOW_SHEPP_LOGAN, WINDOW_COSINE, WINDOW_HAMMING, WINDOW_HANN };

/* The names, in the order of enum window, and then NULL. */
extern const char *const window_names[];

struct filtering {
    /* The result. Filtered rows reach beyond the detector, so it is enlarged to cover the grid. */
    struct geometry geometry;
    struct page_reader reader;

    struct page_reader from;
    struct span columns, rows; /* the enlarged detector, in the real one's indices */
    int fade;                  /* columns over which a cut-off row is continued */
    struct redundancy redundancy;
    double *spacings; /* [view]: see redundancy_find */
    struct fourier fourier;
    float *response; /* [frequency] */
};

/* The geometry must have no orbit_defect, and must outlive `job`, which must not move. */
sartre_status filtering_create(struct filtering *job, const struct page_reader *projections,
                               const struct geometry *geometry, const struct grid *grid,
                               enum window window, struct error *error);
void filtering_free(struct filtering *job);

#endif
