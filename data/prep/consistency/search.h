/* One search for the axis and the direction of rotation, in one choice of bands. */
#ifndef DATA_PREP_CONSISTENCY_SEARCH_H
#define DATA_PREP_CONSISTENCY_SEARCH_H

#include "data/prep/consistency/center.h"
#include "data/prep/consistency/probe.h"

struct finding {
    struct centering centering;
    double misfit; /* of conjugate rays' slopes, at the finest scale */
    bool rows_disagree;
    double lean; /* degrees to add to the tilt, by the line through the bands' own centres */
};

/* Reads about so many views at most. */
sartre_status search_axis(const struct turning *scan, const struct bands *bands, int views,
                          struct finding *finding, struct error *error);

/* Whether the first says more of the centre than the second. */
bool finding_is_better(const struct finding *first, const struct finding *second);

#endif
