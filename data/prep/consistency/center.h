/* The centre and the direction of rotation of a circular scan, found from its data: the ray (t, g)
 * is measured again as (t + 180 - 2g, -g). See docs/center.md. */
#ifndef DATA_PREP_CONSISTENCY_CENTER_H
#define DATA_PREP_CONSISTENCY_CENTER_H

#include "data/prep/consistency/bands.h"

struct centering {
    enum data_verdict verdict; /* on the centre that was assumed */
    double center;      /* the best guess at orbit.center, in the direction that fits better */
    double uncertainty; /* its standard error in columns, which may be infinite */
    const char *doubt;  /* NULL, or why it is unsure */
    double tilt;        /* the orbit's, or a better one */

    bool reversed;        /* fan and cone: the data clearly fits negated angles better */
    bool direction_known; /* it clearly fits one of the two better */
};

enum tilt_knowledge {
    TILT_KNOWN,
    TILT_SIZE_KNOWN, /* the search tries both signs */
    TILT_UNKNOWN     /* it looks for one if detector rows show the axis in different columns */
};

/* orbit.center is the centre that is assumed; the search does not depend on it. */
sartre_status center_find(const struct turning *scan, const struct bands *bands,
                          enum tilt_knowledge tilt, struct centering *found, struct error *error);

/* Whether the data cannot tell this column from the centre that was found. */
bool center_agrees(const struct centering *found, double column);

#endif
