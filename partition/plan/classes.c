#include "partition/plan/classes.h"

/* Two rays that touch one voxel are at most twice their reach apart. 0.05 allows for rounding. */
static int spacing_for(double reach, int pixels)
{
    return (int)fmin(floor(2 * reach + 0.05) + 1, pixels);
}

/* A ray touches the voxels within one step of it, in the planes that it steps through. */
sartre_status classes_for(const struct view_matrices *matrices, struct classes *classes,
                          struct error *error)
{
    static const vec3 planes[] = {{0, 1, 1}, {1, 0, 1}, {1, 1, 0}};
    double columns = 0, rows = 0;
    for (int i = 0; i < (matrices->alignment == ALIGNMENT_NONE ? 3 : 2); i++) {
        const struct stretch reach = matrices_stretch(matrices, planes[i]);
        columns = fmax(columns, reach.columns);
        rows = fmax(rows, reach.rows);
    }
    *classes = (struct classes){
        spacing_for(columns, matrices->columns),
        matrices->alignment == ALIGNMENT_STACK ? 1 : spacing_for(rows, matrices->rows)};
    if ((double)classes->columns * classes->rows * matrices->count > 1e7)
        return REFUSE(
            error,
            "the grid is so close to the source that ART's projector would take its rays almost "
            "one by one; reduce --size or --extend, or use another --algorithm");
    return SARTRE_OK;
}

struct span class_rows(struct classes classes, int index, struct span rows)
{
    const int first = index / classes.columns;
    return (struct span){divide_up(rows.first - first, classes.rows),
                         divide_up(rows.end - first, classes.rows)};
}
