/* --rotate and --flip, for the images and for what a header says of their rows and columns. */
#include "data/io/scan/scan.h"

/* Any turn and flip is these, in this order. */
struct change {
    bool transposes, flips_rows, flips_columns;
};

static struct change change_of(const struct scan_source *source)
{
    const enum rotation by = source->rotation;
    return (struct change){by == ROTATE_90 || by == ROTATE_270,
                           (by == ROTATE_180 || by == ROTATE_270) != (source->flip == FLIP_ROWS),
                           (by == ROTATE_180 || by == ROTATE_90) != (source->flip == FLIP_COLUMNS)};
}

static void turn_shifts(const struct table *shifts, struct change change)
{
    for (int i = 0; i < shifts->count; i += SHIFT_NUMBERS) {
        double *shift = shifts->values + i;
        const double columns = shift[change.transposes], rows = shift[!change.transposes];
        shift[0] = change.flips_columns ? -columns : columns;
        shift[1] = change.flips_rows ? -rows : rows;
    }
}

sartre_status scan_turn_upright(struct scan *scan, const struct scan_source *source,
                                const struct scan_setup *stated, struct error *error)
{
    const struct change change = change_of(source);
    if (change.transposes && (scan->layout == LAYOUT_SINOGRAMS || scan->views.stored.pages == 1))
        return REFUSE(error, "--rotate turns views, and not sinograms; leave it out");
    if (change.transposes)
        scan->layout = LAYOUT_PROJECTIONS;
    struct sequence *sequences[] = {&scan->views, &scan->flats, &scan->darks};
    for (int i = 0; i < COUNT(sequences); i++) {
        if (change.transposes && sequences[i]->stored.pages > 0)
            TRY(sequence_transpose(sequences[i], error));
        sequences[i]->rows_flipped ^= change.flips_rows;
        sequences[i]->columns_flipped ^= change.flips_columns;
    }
    scan->center_row_may_mirror &= !change.transposes;
    turn_shifts(&scan->shifts, change);
    double *row = &scan->setup.orbit.center_row;
    if (isnan(stated->orbit.center_row) && (change.transposes || change.flips_rows))
        *row = change.transposes ? NAN : scan->views.stored.rows - 1 - *row;
    return SARTRE_OK;
}
