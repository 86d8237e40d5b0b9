/* Finds a circular scan's centre and direction of rotation from its data. The ray at view angle t
 * and fan angle g is measured again as its conjugate, (t + 180 - 2g, -g). See docs/center.md. */
#ifndef DATA_PREP_CONSISTENCY_CENTER_H
#define DATA_PREP_CONSISTENCY_CENTER_H

#include "data/prep/consistency/bands.h"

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

/* Whether the data cannot tell this column from the centre that was found. */
bool center_agrees(const struct centering *found, double column);

#endif
