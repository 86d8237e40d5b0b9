#include "recon/job/run/cutout.h"

#include <stdlib.h>
#include <string.h>

/* A starting volume may lack the margins, which are then zeros. */
static sartre_status read_start(const void *context, int slice, struct span rows, float *values,
                                struct error *error)
{
    const struct cutout *cutout = context;
    const struct page_reader *start = &cutout->whole->start;
    const int page = cutout->slices.first + slice + (start->pages - cutout->whole->grid.nz) / 2;
    if (page >= 0 && page < start->pages)
        return start->read(start->context, page, rows, values, error);
    memset(values, 0, sizeof *values * (size_t)span_count(rows) * (size_t)start->columns);
    return SARTRE_OK;
}

static sartre_status read_kept(const void *context, int view, struct span rows, float *values,
                               struct error *error)
{
    const struct cutout *cutout = context;
    const struct page_reader *from = &cutout->whole->projections;
    const int64_t columns = from->columns;
    rows = (struct span){rows.first + cutout->first_row, rows.end + cutout->first_row};
    const struct span kept = span_intersect(rows, cutout->rows[view]);
    FOR_SPAN (row, rows)
        for (int column = 0; column < columns && !span_holds(kept, row); column++)
            values[(row - rows.first) * columns + column] = NAN;
    if (span_count(kept) == 0)
        return SARTRE_OK;
    return from->read(from->context, view, kept, values + (kept.first - rows.first) * columns,
                      error);
}

/* Of these rows, the ones that also see those slices. */
static struct span rows_crossing(const struct view_matrices *matrices, int view, struct span rows,
                                 struct span slices)
{
    return span_count(slices) > 0 ? span_intersect(rows, matrices_shadow(matrices, view, slices))
                                  : (struct span){0, 0};
}

static struct span slices_crossed(const struct view_matrices *matrices, struct span wanted)
{
    struct span slices = wanted;
    for (int view = 0; view < matrices->count; view++) {
        const struct span rows = matrices_shadow(matrices, view, wanted);
        while (span_count(rows_crossing(matrices, view, rows, (struct span){0, slices.first})) > 0)
            slices.first--;
        while (span_count(rows_crossing(matrices, view, rows,
                                        (struct span){slices.end, matrices->grid.nz})) > 0)
            slices.end++;
    }
    return slices;
}

/* The rows that see these slices and no others. */
static struct span rows_within(const struct view_matrices *matrices, int view, struct span slices)
{
    const struct span outside[] = {{0, slices.first}, {slices.end, matrices->grid.nz}};
    struct span rows = matrices_shadow(matrices, view, slices);
    for (int i = 0; i < COUNT(outside); i++) {
        const struct span lost = rows_crossing(matrices, view, rows, outside[i]);
        if (span_count(lost) > 0)
            rows = lost.first == rows.first ? (struct span){lost.end, rows.end}
                                            : (struct span){rows.first, lost.first};
    }
    return rows;
}

/* Grows the slices, and chooses the rows. The matrices count slices from the margin's first. */
static sartre_status hold_rays(struct cutout *cutout, struct error *error)
{
    const struct problem *whole = cutout->whole;
    const struct grid grid = grid_extend(whole->grid, whole->margins);
    const int above = whole->margins.above;
    struct view_matrices matrices;
    sartre_status status;
    ATTEMPT(matrices_create(&matrices, whole->geometry, &grid, error));
    ATTEMPT(ALLOCATE(cutout->rows, matrices.count, error));
    const struct span slices = slices_crossed(
        &matrices, (struct span){cutout->slices.first + above, cutout->slices.end + above});
    for (int view = 0; view < matrices.count; view++)
        cutout->rows[view] = rows_within(&matrices, view, slices);
    cutout->slices = (struct span){slices.first - above, slices.end - above};
clean_up:
    matrices_free(&matrices);
    return status;
}

/* Rows that no view keeps would only take memory and time. */
static sartre_status crop_detector(struct cutout *cutout, struct error *error)
{
    struct problem *problem = &cutout->problem;
    struct span used = {cutout->moved.rows, 0};
    for (int view = 0; view < cutout->moved.view_count; view++)
        if (span_count(cutout->rows[view]) > 0)
            used = span_hull(used, cutout->rows[view]);
    if (used.end == 0)
        used = (struct span){0, cutout->moved.rows};
    TRY(geometry_copy(&cutout->cropped, &cutout->moved, error));
    geometry_crop(&cutout->cropped, (struct span){0, cutout->moved.columns}, used);
    cutout->first_row = used.first;
    problem->geometry = &cutout->cropped;
    problem->projections.rows = span_count(used);
    problem->projections.read = read_kept;
    problem->projections.context = cutout;
    reader_keep_rows(&problem->weights, used, &cutout->weights);
    return SARTRE_OK;
}

sartre_status cutout_create(struct cutout *cutout, const struct problem *whole, struct span own,
                            int reach, bool holds_rays, struct error *error)
{
    const int above = whole->margins.above;
    *cutout = (struct cutout){own, *whole, .whole = whole};
    if (span_count(own) == whole->grid.nz)
        return SARTRE_OK;
    cutout->slices = span_intersect((struct span){own.first - reach, own.end + reach},
                                    (struct span){-above, whole->grid.nz + above});
    if (holds_rays)
        TRY(hold_rays(cutout, error));
    TRY(geometry_for_slices(&cutout->moved, whole->geometry, &whole->grid, cutout->slices, error));
    struct problem *problem = &cutout->problem;
    problem->geometry = &cutout->moved;
    problem->margins.above = 0;
    problem->grid.nz = problem->start.pages = span_count(cutout->slices);
    problem->start.read = read_start;
    problem->start.context = cutout;
    return holds_rays ? crop_detector(cutout, error) : SARTRE_OK;
}

void cutout_free(struct cutout *cutout)
{
    geometry_free(&cutout->moved);
    geometry_free(&cutout->cropped);
    free(cutout->rows);
}
