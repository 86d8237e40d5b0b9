/* What a circular scan's data tells of its geometry. See docs/center.md. */
#ifndef DATA_PREP_CONSISTENCY_CONSISTENCY_H
#define DATA_PREP_CONSISTENCY_CONSISTENCY_H

#include "data/geometry/trajectory.h"
#include "data/prep/consistency/bands.h"

/* The centre and the direction of rotation. The ray at view angle t and fan angle g is measured
 * again as its conjugate, (t + 180 - 2g, -g). */
struct centering {
    enum data_verdict verdict; /* what the data says of the centre that was assumed */
    double center;      /* the best guess at orbit.center, in the direction that fits better */
    double uncertainty; /* its standard error in columns, which may be infinite */
    const char *doubt;  /* why the centre is unsure, or NULL */
    double tilt;        /* the orbit's tilt, or a better one that was found */

    bool reversed;        /* fan and cone: the data clearly fits negated angles better */
    bool direction_known; /* the data clearly fits one of the two directions better */
};

enum tilt_knowledge {
    TILT_KNOWN,
    TILT_SIZE_KNOWN, /* the search tries both signs */
    TILT_UNKNOWN     /* the search looks for a tilt if rows disagree on the axis's column */
};

/* The verdict judges the assumed centre, orbit.center. The search does not depend on it. */
sartre_status center_find(const struct turning *scan, const struct bands *bands,
                          enum tilt_knowledge tilt, struct centering *found, struct error *error);

/* The same for a helix, by the middle of its travel. `geometry` is that of the scan's reader, whose
 * views still have their `shifts`. */
sartre_status center_of_helix(const struct turning *scan, const struct geometry *geometry,
                              double pitch, const double *shifts, struct centering *found,
                              struct error *error);

/* Whether the data cannot tell this column from the centre that was found. */
bool center_agrees(const struct centering *found, double column);

/* The range of evenly spaced views whose angles are not known. */
struct ranging {
    enum data_verdict verdict; /* on the default: 180 degrees if parallel, and else 360 */
    double turn;               /* 180 or 360 degrees */
    bool repeats;              /* the last view is at that angle, and not one step before it */
    double estimate;           /* if neither turn fits, the range that does; or NaN */
};

/* Does not use scan->angles. */
sartre_status range_find(const struct turning *scan, const struct bands *bands,
                         struct ranging *found, struct error *error);

/* The excluded end of the range, which is one step past the last view. */
double ranging_end(const struct ranging *found, int views);

/* How many views at the scan's end do not continue it, but jump back to earlier angles; or 0. Does
 * not use scan->angles. */
sartre_status returns_find(const struct turning *scan, const struct bands *bands, int *count,
                           struct error *error);

/* How well the data supports one interpretation of it: a layout of its pages, and angles. */
struct backing {
    double misfit;      /* 0 if the views change just as they should, up to 1 for no evidence */
    double mirror;      /* the misfit of opposite views alone; low for any round object */
    double mass_change; /* the views' relative change in mass; NaN if the object is cut off */
    double noise;       /* the misfit of neighbouring views, over that of unrelated ones */
};

/* If the scan has no angles, this tries a half and a full turn, and takes the better. */
sartre_status backing_of(const struct turning *scan, const struct bands *bands,
                         struct backing *backing, struct error *error);

/* Whether the first is good evidence, and far better than the second. */
bool backing_prefers(const struct backing *first, const struct backing *second);

/* The degrees that the scan's angles cover, with one mean step beyond the last. */
double turning_span(const struct turning *scan);

/* What range_find gives, if that clearly contradicts the scan's angles; otherwise the verdict is
 * DATA_SILENT. `stated` is the backing of those angles, and no view is read unless it is poor. */
sartre_status range_rival(const struct turning *scan, const struct bands *bands,
                          const struct backing *stated, struct ranging *shown, struct error *error);

/* Whether the views move from row to row as the trajectory says (1), or the opposite way (-1). The
 * sign is 0 if the data does not tell. */
sartre_status motion_judge(const struct turning *scan, struct trajectory trajectory, int *sign,
                           struct error *error);

/* Whether the axis clearly runs along the rows. The scan need have no angles. */
sartre_status views_lie_sideways(const struct turning *scan, bool *sideways, struct error *error);

#endif
