/* What the formats' `open_scan` functions share. */
#include "data/io/format.h"
#include "data/io/inputs.h"
#include "data/io/scan/references.h"

/* Refuses a gap in the files' numbers, unless the user has said where the views are. */
static sartre_status check_gap(const struct scan *scan, int gap, const struct paths *references,
                               struct error *error)
{
    if (gap == 0 || scan->is_repeat || setup_states_views(&scan->setup) ||
        scan->setup.view_count > 0)
        return SARTRE_OK;
    for (int i = 0; i < references->count; i++)
        if (same_series(scan->views.files.list[0], references->list[i]))
            return SARTRE_OK; /* flats that were taken between the views have the missing numbers */
    return REFUSE(error,
                  "%s: a gap in the numbers before it, so the views may not be evenly spaced; "
                  "restore the files, or give --angles, or --range if they are evenly spaced",
                  scan->views.files.list[gap]);
}

/* Whether the user has shown that several series are the parts of one scan. A range of one turn
 * would suit each of them as well, and a shell's *.tif names files that nobody has chosen. */
static bool joins_series(const struct scan *scan)
{
    const struct scan_setup *setup = &scan->setup;
    const struct paths *files = &scan->views.files;
    const double turn = setup->unit == UNIT_RADIANS ? 2 * M_PI : 360;
    return scan->is_repeat || setup->angles || setup->vectors ||
           setup->view_count == scan->views.stored.pages ||
           fabs(setup->range[1] - setup->range[0]) >= 1.5 * turn ||
           (scan->inputs.count > 1 && scan->inputs.count < files->count / 2) ||
           !same_file(folder_of(files->list[0]).text,
                      folder_of(files->list[files->count - 1]).text);
}

static sartre_status check_series(const struct scan *scan, const struct name_list *starts,
                                  const struct notes *notes, struct error *error)
{
    if (starts->count == 0)
        return SARTRE_OK;
    if (scan->layout != LAYOUT_SINOGRAMS && !joins_series(scan))
        return REFUSE(
            error,
            "%s: its numbers repeat, so it holds %d series (%s); give the pattern of one, "
            "in quotes, or if they are all one scan, add --angles or --views %d",
            folder_of(scan->views.files.list[0]).text, starts->count, starts->text,
            scan->views.stored.pages);
    tell(notes, SARTRE_REMARK, "taking %d series of files as one scan: %s", starts->count,
         starts->text);
    return SARTRE_OK;
}

sartre_status scan_open_plain(struct scan *scan, const struct notes *notes, struct error *error)
{
    struct paths references = {0};
    struct numbering numbering;
    const bool sinograms = scan->layout == LAYOUT_SINOGRAMS;
    sartre_status status;
    for (int i = 0; i < scan->flats.files.count; i++)
        ATTEMPT(paths_add(&references, error, "%s", scan->flats.files.list[i]));
    for (int i = 0; i < scan->darks.files.count; i++)
        ATTEMPT(paths_add(&references, error, "%s", scan->darks.files.list[i]));
    ATTEMPT(references_find(scan, &references, notes, error));
    ATTEMPT(
        inputs_expand(&scan->views.files, &scan->inputs, &references, &numbering, notes, error));
    ATTEMPT(sequence_open_listed(&scan->views, sinograms ? PAGES_SINOGRAMS : PAGES_VIEWS, notes,
                                 error));
    ATTEMPT(check_series(scan, &numbering.starts, notes, error));
    ATTEMPT(sinograms ? SARTRE_OK : check_gap(scan, numbering.gap, &references, error));
    references_place_by_numbers(scan, &numbering);
    status = references_check(&scan->views.files, &scan->flats.files, &scan->darks.files, error);
clean_up:
    paths_free(&references);
    scan->format = scan->views.format ? scan->views.format->name : scan->format;
    return status;
}

static bool may_be_counts(const struct scan *scan)
{
    return scan->values == VALUES_UNSTATED || scan->values == VALUES_COUNTS;
}

bool format_gives_open_beam(const struct scan *scan)
{
    return may_be_counts(scan) && scan->flats.stored.pages == 0 && scan->levels.white == 0;
}

bool format_gives_darks(const struct scan *scan)
{
    return may_be_counts(scan) && scan->darks.stored.pages == 0;
}

sartre_status format_check_pixel(const char *path, double width, double height, struct error *error)
{
    if (fabs(height / width - 1) > SQUARE_WITHIN)
        return REFUSE(error,
                      "%s: its pixels are %g x %g mm, not square; give --vectors, or --pixel to "
                      "take them for square",
                      path, width, height);
    return SARTRE_OK;
}

sartre_status format_take_tilt(struct scan *scan, const char *key, double degrees,
                               const struct notes *notes, struct error *error)
{
    /* A tilt that moves no pixel by a tenth of one is not worth the slower kernels. */
    const struct page_reader *views = &scan->views.stored;
    if (MAX(views->columns, views->rows) / 2.0 * fabs(degrees) * DEGREE < 0.1)
        return SARTRE_OK;
    if (fabs(degrees) >= 45 || scan->setup.beam == BEAM_FAN)
        return REFUSE(error, "%s: by '%s' the axis is tilted by %.3g degrees, which %s", scan->path,
                      key, fabs(degrees),
                      fabs(degrees) >= 45
                          ? "is too much; describe the scan with --vectors"
                          : "a fan beam cannot be; leave out --beam, or add --tilt 0");
    scan->setup.orbit.tilt = degrees;
    scan->tilt_sign_unknown = true;
    tell(notes, SARTRE_REMARK, "by '%s' the axis is tilted by %.3g degrees", key, fabs(degrees));
    return SARTRE_OK;
}
