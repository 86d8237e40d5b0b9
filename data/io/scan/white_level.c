/* The open beam's level, from the air in the views. */
#include "data/io/scan/scan.h"

#include "data/prep/open_beam.h"
#include "data/sample.h"

/* Flat-field correction leaves air even to about this much. */
static const double AIR_TOLERANCE = 0.01;

static void choose_white(struct scan *scan, double brightest, double plateau,
                         const struct notes *notes)
{
    /* Air is an even area as bright as any other, or else whatever outshines the stated level. */
    const double stated = scan->levels.white;
    const double air = plateau > (1 - 2 * AIR_TOLERANCE) * brightest  ? plateau
                       : brightest > (1 + 2 * AIR_TOLERANCE) * stated ? brightest
                                                                      : NAN;
    if (fabs(air / stated - 1) > AIR_TOLERANCE) {
        scan->levels.white = air > 1000 ? round(air) : air;
        warn(notes, "air is at %g in the views, so that is the white level, not the header's %g",
             scan->levels.white, stated);
    } else {
        tell(notes, SARTRE_REMARK, "the white level is the header's %g; %s", stated,
             isnan(air) ? "the views show no air to check it by" : "the air in the views agrees");
    }
}

sartre_status white_level_find(struct scan *scan, struct page_reader raw, const struct notes *notes,
                               struct error *error)
{
    struct image sample = {0};
    double brightest = NAN;
    sartre_status status = sample_glance(&raw, &sample, error);
    if (status == SARTRE_OK)
        status = open_beam_level(&sample, &brightest, error);
    if (status == SARTRE_OK && scan->white_inferred)
        choose_white(scan, brightest, plateau_level(&sample), notes);
    image_free(&sample);
    if (status != SARTRE_OK || scan->white_inferred)
        return status;
    if (brightest <= 0)
        return REFUSE(error, "%s: shows no open beam for --white auto; give --white N or --flats",
                      scan->views.files.list[0]);
    scan->levels.white = brightest;
    return SARTRE_OK;
}
