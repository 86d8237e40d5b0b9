/* Whatever the rays cross must be in the grid, or its attenuation piles up in the grid's rim and
 * end slices. So the grid that is solved may be larger than the one that is written. */
#ifndef DATA_PREP_EXTENT_H
#define DATA_PREP_EXTENT_H

#include "data/geometry/view_matrix.h"
#include "data/stream.h"

/* Voxels added on each side: `around` in x and y, and `above` in z. */
struct margins {
    int around, above;
};

struct grid grid_extend(struct grid grid, struct margins margins);

enum { EXTEND_AUTO = -1 };

/* An object that leaves the detector gets margins of at most this many times the field's width.
 * They have 2.25 times the voxels, and hold the default grid's corners. */
#define KEPT_FIELDS 1.5

/* Margins end at this part of the source's distance, which keeps the grid's corners clear of it. */
#define CLEAR_OF_SOURCE 0.6

/* How near the source comes to the axis, in mm. Infinite for a parallel beam. */
double source_distance(const struct geometry *geometry);

/* The part of a scan that sees the grid. */
struct selection {
    struct row_window window;
    struct page_reader from; /* of the window's rows */
    bool *blind;             /* [view]: whether it misses the grid altogether */
};

void selection_free(struct selection *selection);

/* How far from the axis the projections show the object, in mm. */
sartre_status object_radius(const struct page_reader *projections, const struct geometry *geometry,
                            double *radius, struct error *error);

/* Whether the object shows in the detector's first or last row. */
sartre_status object_is_tall(const struct page_reader *projections, bool *is_tall,
                             struct error *error);

/* The span of rows that see the grid in any view, or all rows if none does. Unless it is NULL,
 * `blind` gets for each view whether it misses the grid. */
sartre_status rows_seeing(const struct geometry *geometry, const struct grid *grid, bool *blind,
                          struct span *seen, struct error *error);

/* Chooses margins of `voxels` or, with EXTEND_AUTO, those that hold the object in the projections.
 * If each row sees exactly one slice, there is no margin in z.
 *
 * Unless `voxels` is 0, rows and views that do not see the grid are dropped: they would cross the
 * margin only in part, and no volume could explain them. That changes the geometry and wraps the
 * reader, which `selection` must outlive.
 *
 * A grid that is cut out of a taller one has a `context` above 0. The rays that see that many
 * slices beyond its ends are kept too, and its margin in z holds all that they cross.
 *
 * An object that leaves the detector is taken to have this `radius` or, if that is 0, to be
 * KEPT_FIELDS wide. */
sartre_status extend_for_grid(int voxels, int context, double radius, struct selection *selection,
                              struct page_reader *projections, struct geometry *geometry,
                              const struct grid *grid, struct margins *margins,
                              struct error *error);

/* The mean line integral of each column of a view, or of each row. NaN where there is none. */
struct profile {
    const double *means;
    int count;
    double rays; /* how many rays each mean is of */
};

/* The spans of the columns and of the rows that show the object. They may be empty. */
struct outline {
    struct span columns, rows;
};

/* Finds the outline that the margins are measured by, in one view. */
sartre_status outline_find(struct profile columns, struct profile rows, struct outline *outline,
                           struct error *error);

#endif
