/* Rays of one view that share no voxel, and that ART can therefore apply at once. */
#ifndef PARTITION_PLAN_CLASSES_H
#define PARTITION_PLAN_CLASSES_H

#include "data/geometry/view_matrix.h"

/* A class is every so-many-th column and row. Class k starts in column k % columns and in row
 * k / columns. */
struct classes {
    int columns, rows;
};

/* Refuses a scan whose classes would have only a few rays each. */
sartre_status classes_for(const struct view_matrices *matrices, struct classes *classes,
                          struct error *error);

static inline int classes_count(struct classes classes)
{
    return classes.columns * classes.rows;
}

/* Which of a class's own rows, counted from 0, lie among these rows of the detector. */
struct span class_rows(struct classes classes, int index, struct span rows);

#endif
