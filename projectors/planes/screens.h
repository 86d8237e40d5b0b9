/* The screens of one slab, for all steps of the schedule. Needs no device. */
#ifndef PROJECTORS_PLANES_SCREENS_H
#define PROJECTORS_PLANES_SCREENS_H

#include "partition/plan/plan.h"
#include "projectors/planes/records.h"

/* A band's shared rows lie before and after those that its slab has alone. If they are projected
 * first, they can travel while the others are computed. */
enum band_part { PART_WHOLE, PART_BEFORE, PART_AFTER, PART_ALONE, PART_COUNT };

/* `poses` and `list` end with one more entry, which holds only the totals of the regions and
 * screens. */
struct screens {
    struct pose *poses;      /* [part][step] */
    int parts;               /* 1, or PART_COUNT */
    struct filters *filters; /* [step] */
    struct screen *list;
    int count;
    int most;  /* screens of a pose */
    int limit; /* groups with more planes than this get several screens in one place */
    /* The most that a cell can be larger than the rays that it comes from: [matched]. */
    double gains[2];
};

/* `gpu_units` is the device's compute units, or 0 for a CPU's kernels. */
sartre_status screens_create(struct screens *screens, const struct plan *plan, int slab,
                             int gpu_units, struct error *error);
void screens_free(struct screens *screens);

/* About how many tiles of 64 x 64 cells a subset has, in one screen of each view. */
int64_t screen_tiles(const struct plan *plan, int slab);

static inline int region_size(const struct region *region, int side)
{
    return region->end[side] - region->first[side];
}

/* The cell that lies at this position of a plane. */
double screen_cell(const struct screen *screen, int side, double plane, double position);

#endif
