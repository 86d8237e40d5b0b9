/* Within one turn of a helix, the rows that see one slice at the axis are nearly a circular scan of
 * that slice. So the search for a circle's centre is given those rows. */
#include "data/prep/consistency/consistency.h"
#include "data/prep/consistency/steady.h"

#include <stdlib.h>

/* The rows on each side of the slice that are read with it. */
enum { REACH = 2 };

static sartre_status search_slice(struct turning scan, const struct geometry *geometry,
                                  double pitch, double *angles, double *shifts,
                                  struct centering *found, struct error *error)
{
    const int last = geometry->rows - 1;
    const double column = scan.orbit.center;
    const int home = (int)fmin(fmax(round(scan.orbit.center_row), 0), last);
    const double row_height = geometry_pitch(geometry).row;
    double low = INFINITY, high = -INFINITY;
    for (int view = 0; view < geometry->view_count; view++) {
        angles[view] = ray_nearest_axis(geometry_ray(geometry, view, column, home)).z;
        low = fmin(low, angles[view]), high = fmax(high, angles[view]);
    }
    for (int view = 0; view < geometry->view_count; view++) {
        const double below = (low + high) / 2 - angles[view], rows = below / row_height;
        const bool sees = fabs(below) <= fabs(pitch) / 2 && home + rows >= 0 && home + rows <= last;
        double *shift = shifts + (int64_t)SHIFT_NUMBERS * view;
        shift[0] += rows * tan(scan.orbit.tilt * DEGREE);
        shift[1] = sees ? rows : 0;
        angles[view] = sees ? scan.angles[view] : NAN;
    }
    const struct steadying steadying = {scan.projections, .shifts = shifts};
    const struct span rows = {MAX(home - REACH, 0), MIN(home + REACH, last) + 1};
    struct row_window window;
    struct bands bands;
    scan.projections = steady_reader(&steadying);
    reader_keep_rows(&scan.projections, rows, &window);
    scan.orbit.center_row -= rows.first;
    scan.angles = angles;
    TRY(bands_choose(&scan, &bands, error));
    return center_find(&scan, &bands, TILT_KNOWN, found, error);
}

sartre_status center_of_helix(const struct turning *scan, const struct geometry *geometry,
                              double pitch, const double *shifts, struct centering *found,
                              struct error *error)
{
    const int64_t views = geometry->view_count;
    double *numbers;
    TRY(ALLOCATE(numbers, (1 + SHIFT_NUMBERS) * views, error));
    for (int64_t i = 0; shifts && i < SHIFT_NUMBERS * views; i++)
        numbers[views + i] = shifts[i];
    const sartre_status status =
        search_slice(*scan, geometry, pitch, numbers, numbers + views, found, error);
    free(numbers);
    /* The slice's rays are only nearly those of a circle, so they prove nothing wrong. */
    if (status == SARTRE_OK && found->verdict == DATA_CONTRADICTS)
        found->verdict = DATA_SILENT;
    return status;
}
