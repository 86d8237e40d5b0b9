/* The two ways to give a plan's slabs their detector rows. Private to the plan. */
#ifndef PARTITION_PLAN_BANDS_H
#define PARTITION_PLAN_BANDS_H

#include "partition/plan/plan.h"

/* Each slab gets all the rows that it shadows. */
void bands_follow_slabs(struct plan *plan);

/* Each row goes to one slab, which grows to hold all the slices that its rows' rays touch. */
void bands_cut_rows(struct plan *plan);

#endif
