/* The two ways to give a plan's slabs their detector rows. */
#include "partition/plan/plan.h"

/* Sets a band's `counted`. With the bands sorted by their first rows, each counts the rows that no
 * earlier band covers, whatever the tilt. */
static void divide_rows(struct plan *plan, int index, int step)
{
    struct band *band = &plan->slabs[index].bands[step];
    band->counted = band->rows;
    for (int i = 0; i < plan->slab_count; i++) {
        const struct span other = plan->slabs[i].bands[step].rows;
        if (i == index || span_count(other) == 0)
            continue;
        if (other.first < band->rows.first || (other.first == band->rows.first && i < index))
            band->counted.first = MIN(band->rows.end, MAX(band->counted.first, other.end));
    }
}

void bands_follow_slabs(struct plan *plan)
{
    for (int step = 0; step < plan->schedule->view_count; step++) {
        for (int i = 0; i < plan->slab_count; i++)
            plan->slabs[i].bands[step].rows =
                matrices_shadow(plan->matrices, plan->schedule->views[step], plan->slabs[i].own);
        for (int i = 0; i < plan->slab_count; i++)
            divide_rows(plan, i, step);
    }
}

/* The row that sees the underside of this slice on the axis. */
static double row_below(const struct view_matrices *matrices, int view, int slice)
{
    const struct grid *grid = &matrices->grid;
    return matrix_row(matrices, view,
                      (vec3){(grid->nx - 1) / 2.0, (grid->ny - 1) / 2.0, slice - 0.5});
}

static struct span rows_between(const struct view_matrices *matrices, int view, struct span slices)
{
    const int nz = matrices->grid.nz;
    const struct span all = matrices_shadow(matrices, view, (struct span){0, nz});
    const bool rising = row_below(matrices, view, nz) >= row_below(matrices, view, 0);
    const double beyond = rising ? INFINITY : -INFINITY;
    const double bottom = slices.first == 0 ? -beyond : row_below(matrices, view, slices.first);
    const double top = slices.end == nz ? beyond : row_below(matrices, view, slices.end);
    return (struct span){(int)fmin(fmax(ceil(fmin(bottom, top)), all.first), all.end),
                         (int)fmin(fmax(ceil(fmax(bottom, top)), all.first), all.end)};
}

static bool shadows(const struct view_matrices *matrices, int view, struct span slices,
                    struct span rows)
{
    return span_count(slices) > 0 &&
           span_count(span_intersect(matrices_shadow(matrices, view, slices), rows)) > 0;
}

void bands_cut_rows(struct plan *plan)
{
    const struct view_matrices *matrices = plan->matrices;
    for (struct slab *slab = plan->slabs; slab < plan->slabs + plan->slab_count; slab++)
        for (int step = 0; step < plan->schedule->view_count; step++) {
            const int view = plan->schedule->views[step];
            const struct span rows = rows_between(matrices, view, slab->own);
            slab->bands[step] = (struct band){rows, rows};
            while (shadows(matrices, view, (struct span){0, slab->slices.first}, rows))
                slab->slices.first--;
            while (
                shadows(matrices, view, (struct span){slab->slices.end, matrices->grid.nz}, rows))
                slab->slices.end++;
        }
}
