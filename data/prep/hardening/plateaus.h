/* The parts of the slices that lie away from edges, with their noise smoothed away. */
#ifndef DATA_PREP_HARDENING_PLATEAUS_H
#define DATA_PREP_HARDENING_PLATEAUS_H

#include "data/prep/hardening/slices.h"

/* It starts as zeros. */
struct plateaus {
    struct responses levels; /* the object's mean value in the slices */
    float noise;             /* of one voxel, in units of the line's level */
    float blur;              /* an edge's width, over its width before the smoothing */
    /* [voxel]: an edge before any correction; on or beside one; an edge after the correction */
    bool *is_sharp, *is_fenced, *is_edge;
};

/* Smooths the slices if they are noisy, but not across their edges. */
sartre_status plateaus_create(struct plateaus *plateaus, struct slices *slices,
                              struct error *error);
void plateaus_free(struct plateaus *plateaus);

/* Finds the edges of the slices as this blend corrects them. */
void plateaus_mark(struct plateaus *plateaus, const struct slices *slices, struct blend blend);

/* Whether a voxel is clear of those edges. */
bool plateaus_hold(const struct plateaus *plateaus, const struct slices *slices, int voxel);

#endif
