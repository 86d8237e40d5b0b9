/* How often a circular scan measures each line. The ray at angle t and fan angle g is also the ray
 * (t + 180 - 2g, -g), if the scan goes that far and the detector reaches there. */
#ifndef DATA_PREP_REDUNDANCY_H
#define DATA_PREP_REDUNDANCY_H

#include "data/geometry/geometry.h"

struct redundancy {
    const struct geometry *geometry;
    double period;     /* 180 if opposite views are taken as one, or 360 */
    double start, arc; /* the angles covered */
    double near, far;  /* mm from the axis to the detector's two sides, with signs */
    double nearest;    /* `near` in the row of a tilted detector that overlaps the least */
    bool offset;       /* the far side sees lines that the near side does not */
};

/* Why the scan is not close to a circle round z with a level detector, or NULL. */
const char *orbit_defect(const struct geometry *geometry);

/* If `spacings` is given, it gets the angle that each view stands for, in radians. */
sartre_status redundancy_find(struct redundancy *redundancy, const struct geometry *geometry,
                              double *spacings, struct error *error);

/* Whether the axis lies outside the detector's middle third. */
bool redundancy_is_far_off(const struct redundancy *redundancy);

/* A ray's share of its line. The shares of a line sum to 1, and change smoothly from ray to ray.
 * The column is one of the middle row, and may lie beyond the detector. */
double redundancy_share(const struct redundancy *redundancy, int view, double column);

/* On a tilted detector, a ray has the share of the column that lies this much further on for each
 * row past the middle one, because that passes the axis at the same distance. */
double redundancy_slant(const struct view *view);

/* These two act only on a full turn with the axis far off centre. widen_for_offset widens a default
 * grid to the field that the far side sweeps. fade_for_offset sets the geometry's fades. */
sartre_status widen_for_offset(struct grid *grid, const struct geometry *geometry,
                               struct error *error);
sartre_status fade_for_offset(struct geometry *geometry, struct error *error);

#endif
