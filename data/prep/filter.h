/* The host's part in the first half of filtered backprojection, and of Feldkamp's method on a cone.
 * It gives the measured rows, their weights and the ramp filter's response, and the devices apply
 * them (recon/operator/ramp.h). A voxel is then the sum over the views of the filtered value where
 * it lands, times its magnification squared. */
#ifndef DATA_PREP_FILTER_H
#define DATA_PREP_FILTER_H

#include "data/prep/adaptive_filter.h"
#include "data/prep/body/body.h"
#include "data/prep/redundancy.h"

/* Windows for the ramp filter, from the sharpest to the smoothest. */
enum window { WINDOW_RAMP, WINDOW_SHEPP_LOGAN, WINDOW_COSINE, WINDOW_HAMMING, WINDOW_HANN };

/* The names, in the order of enum window, and then NULL. */
extern const char *const window_names[];

/* The windowed ramp as a function of the distance in pixels. */
double window_tap(enum window window, double lag);

struct filtering {
    /* Filtered rows reach beyond the detector, so it is enlarged to cover the grid. */
    struct geometry geometry;
    struct span columns, rows; /* the enlarged detector, in the real one's indices */

    struct page_reader from;
    enum window window;
    /* A row that ended in a cliff would give a bright rim, so it is continued for `fade` columns on
     * each side. It gets the body's tails or, with no body, a quarter of a cosine. */
    struct body_rows outside;
    int fade;
    int length; /* a power of two: a row padded to this is filtered without wrapping round */
    struct redundancy redundancy;
    double *spacings; /* [view]: see redundancy_find */
    double cutoff; /* the caller may set it: the window ends at this part of half a cycle a pixel */
    struct noise_law noise; /* the caller may set it, to suit the window to each ray */
};

/* The geometry must have no orbit_defect, and must outlive `job`. */
sartre_status filtering_create(struct filtering *job, const struct page_reader *projections,
                               const struct geometry *geometry, const struct grid *grid,
                               enum window window, struct body_rows outside, struct error *error);
void filtering_free(struct filtering *job);

/* Replaces the scan's geometry by a copy that was moved along the axis, and must outlive `job`. */
sartre_status filtering_move(struct filtering *job, const struct geometry *geometry,
                             struct error *error);

/* The real rows that some rows of the enlarged detector are made from. Beyond the detector's first
 * and last row, the object is taken to go on unchanged. */
struct span filtering_sources(const struct filtering *job, struct span rows);

/* Reads real rows, fills their gaps, and adapts them to their noise. `largest` gets the largest
 * size of their values. */
sartre_status filtering_read(const struct filtering *job, int view, struct span rows, float *values,
                             float *largest, struct error *error);

/* Gives the weights of a view's middle row, from column -fade to as far beyond the last. Other rows
 * have them shifted by redundancy_slant. A ray's whole weight is that times the cosine of its angle
 * to the level line from the axis to the source. */
void filtering_weigh(const struct filtering *job, int view, float *weights);

/* Gives the filter's response to i / (2 length) cycles a pixel, for i from 0 to `length`. The
 * filter never makes a row's largest value more than half as large. */
sartre_status filtering_response(const struct filtering *job, float *response, struct error *error);

#endif
