/* The screens of one slab, for all steps of the schedule. Needs no device. */
#ifndef PROJECTORS_PLANES_SCREENS_H
#define PROJECTORS_PLANES_SCREENS_H

#include "data/geometry/facing_filters.h"
#include "partition/plan/plan.h"
#include "projectors/planes/records.h"

/* `poses` and `list` end with one more entry, which holds only the totals of the regions and
 * screens. */
struct screens {
    struct pose *poses;      /* [step] */
    struct filters *filters; /* [step] */
    struct screen *list;
    int count;
    /* The most that a cell can be larger than the rays that it comes from: [matched]. */
    double gains[2];
    struct overshoots overshoots;
};

sartre_status screens_create(struct screens *screens, const struct plan *plan, int slab,
                             struct error *error);

/* Fills `filters` and `overshoots`, if there are screens. They would take half the time of a plan,
 * and most plans are only tried. */
sartre_status screens_add_filters(struct screens *screens, const struct plan *plan,
                                  struct error *error);
void screens_free(struct screens *screens);

static inline int region_size(const struct region *region, int side)
{
    return region->end[side] - region->first[side];
}

/* The cell that lies at this position of a plane. */
double screen_cell(const struct screen *screen, int side, double plane, double position);

#endif
