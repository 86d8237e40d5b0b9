/* The shifts of single views, from --shifts or from a scan's header. */
#include "data/io/scan/views.h"

#include <strings.h>

static sartre_status check_shifts(const char *name, const struct table *shifts,
                                  const struct geometry *geometry, struct error *error)
{
    if (shifts->lines != geometry->view_count)
        return REFUSE(error, "%s: has the shifts of %d views, but there are %d; give --shifts",
                      name, shifts->lines, geometry->view_count);
    for (int view = 0; view < shifts->lines; view++) {
        const double *shift = shifts->values + (int64_t)SHIFT_NUMBERS * view;
        if (!(fabs(shift[0]) < geometry->columns && fabs(shift[1]) < geometry->rows))
            return REFUSE(error,
                          "%s, view %d: a shift of %g columns and %g rows leaves the detector; "
                          "give --shifts in pixels",
                          name, view + 1, shift[0], shift[1]);
        if (geometry->beam == BEAM_FAN && shift[1] != 0)
            return REFUSE(error,
                          "%s, view %d: a fan beam's rows are separate slices, so they cannot "
                          "shift; use --beam cone",
                          name, view + 1);
    }
    return SARTRE_OK;
}

sartre_status views_shift(const struct scan_setup *setup, struct table *shifts,
                          struct geometry *geometry, struct error *error)
{
    const char *path = setup->shifts;
    if (path)
        table_free(shifts);
    if (path && strcasecmp(path, "none") != 0) {
        TRY(view_file_read(path, SHIFT_NUMBERS,
                           (struct view_counts){{geometry->view_count}, .count = 1}, shifts,
                           error));
        if (shifts->lines > 2 && table_drop_index(shifts))
            return REFUSE(error,
                          "%s: its first column only counts the views; give a shift in columns "
                          "and one in rows, which may be 0",
                          path);
    }
    bool moves = false;
    for (int i = 0; i < shifts->count; i++)
        moves |= shifts->values[i] != 0;
    if (!moves) {
        table_free(shifts);
        return SARTRE_OK;
    }
    TRY(check_shifts(path ? path : "the input", shifts, geometry, error));
    geometry_shift_views(geometry, shifts->values);
    return SARTRE_OK;
}
