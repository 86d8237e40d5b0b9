#include "data/io/scan/levels.h"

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

sartre_status white_level_check(struct scan *scan, int64_t room, const struct notes *notes,
                                struct error *error)
{
    struct page_reader views = sequence_reader(&scan->views);
    views.memory.room = room;
    struct image sample = {0};
    double brightest = NAN;
    sartre_status status = sample_glance(&views, &sample, error);
    if (status == SARTRE_OK)
        status = open_beam_level(&sample, &brightest, error);
    if (status == SARTRE_OK)
        choose_white(scan, brightest, plateau_level(&sample), notes);
    image_free(&sample);
    return status;
}
