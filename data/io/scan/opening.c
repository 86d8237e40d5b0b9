/* What the formats' `open_scan` functions share. */
#include "data/io/format.h"
#include "data/io/inputs.h"
#include "data/io/scan/references.h"

sartre_status scan_open_plain(struct scan *scan, const struct notes *notes, struct error *error)
{
    struct paths references = {0};
    const bool sinograms = scan->layout == LAYOUT_SINOGRAMS;
    sartre_status status;
    for (int i = 0; i < scan->flats.files.count; i++)
        ATTEMPT(paths_add(&references, error, "%s", scan->flats.files.list[i]));
    for (int i = 0; i < scan->darks.files.count; i++)
        ATTEMPT(paths_add(&references, error, "%s", scan->darks.files.list[i]));
    ATTEMPT(references_find(scan, &references, notes, error));
    ATTEMPT(inputs_expand(&scan->views.files, &scan->inputs, &references, notes, error));
    ATTEMPT(sequence_open_listed(&scan->views, sinograms ? PAGES_SINOGRAMS : PAGES_VIEWS, notes,
                                 error));
    if (!setup_states_views(&scan->setup) && scan->setup.view_count == 0 && !sinograms)
        ATTEMPT(inputs_check_gaps(&scan->views.files, &references, error));
    references_place_by_numbers(scan);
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
