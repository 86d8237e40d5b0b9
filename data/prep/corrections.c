#include "data/prep/corrections.h"

#include "data/prep/view_runs.h"

#include <stdlib.h>

static bool is_given(struct span columns)
{
    return columns.first != 0 || columns.end != 0;
}

static bool is_positive(double value)
{
    return value > 0 && isfinite(value);
}

static sartre_status check_spots(const struct corrections *settings, struct error *error)
{
    if (settings->spot_threshold == 0)
        return SARTRE_OK;
    if (!settings->spots)
        return REFUSE(error, "--spot-threshold does nothing by itself; add --remove-spots");
    if (!is_positive(settings->spot_threshold))
        return REFUSE(error, "--spot-threshold is %g; give a multiple of the noise, such as %g",
                      settings->spot_threshold, DEFAULT_SPOT_THRESHOLD);
    return SARTRE_OK;
}

static sartre_status check_air(const struct span air[2], int columns, struct error *error)
{
    for (int i = 0; i < 2; i++)
        if (is_given(air[i]) &&
            (air[i].first < 0 || air[i].first >= air[i].end || air[i].end > columns))
            return REFUSE(error,
                          "--air-columns %d:%d is no range of the detector's columns; give A:B "
                          "within 0:%d, B excluded",
                          air[i].first, air[i].end, columns);
    if (span_count(span_intersect(air[0], air[1])) > 0)
        return REFUSE(error,
                      "--air-columns %d:%d and %d:%d overlap; give one range, or one on each side "
                      "of the object",
                      air[0].first, air[0].end, air[1].first, air[1].end);
    return SARTRE_OK;
}

static sartre_status check_stripes(const struct corrections *settings,
                                   const struct geometry *geometry, struct error *error)
{
    const int widest = MIN(geometry->columns / 2, MAX_STRIPE_WIDTH);
    if (!settings->stripes && settings->stripe_width != 0)
        return REFUSE(error, "--stripe-width does nothing by itself; add --remove-stripes");
    if (settings->stripes && MIN(geometry->view_count, geometry->columns) < LEAST_FOR_STRIPES)
        return REFUSE(error,
                      "--remove-stripes needs at least %d views and %d columns to tell stripes "
                      "from the object, but the scan has %d and %d; leave it out",
                      LEAST_FOR_STRIPES, LEAST_FOR_STRIPES, geometry->view_count,
                      geometry->columns);
    if (settings->stripe_width < 0 || settings->stripe_width > widest)
        return REFUSE(error, "--stripe-width is %d; on this detector give 1 to %d pixels",
                      settings->stripe_width, widest);
    return SARTRE_OK;
}

static sartre_status check_paganin(const struct corrections *settings, enum beam beam,
                                   struct error *error)
{
    if (settings->delta_beta == 0 && (settings->energy != 0 || settings->distance != 0))
        return REFUSE(error, "%s does nothing by itself; add --paganin DELTA/BETA",
                      settings->energy != 0 ? "--energy" : "--distance");
    if (settings->delta_beta == 0)
        return SARTRE_OK;
    if (!is_positive(settings->delta_beta))
        return REFUSE(error, "--paganin is %g; give the material's delta/beta, above 0",
                      settings->delta_beta);
    if (!is_positive(settings->energy))
        return REFUSE(error, "--paganin needs the beam's energy; give --energy in keV, above 0");
    if (!is_positive(settings->distance) && (settings->distance != 0 || beam == BEAM_PARALLEL))
        return REFUSE(error, "--paganin needs the distance from the sample to the detector; give "
                             "--distance in mm, above 0");
    return SARTRE_OK;
}

sartre_status corrections_check(const struct corrections *settings, const struct geometry *geometry,
                                struct error *error)
{
    TRY(check_spots(settings, error));
    TRY(check_air(settings->air, geometry->columns, error));
    TRY(check_stripes(settings, geometry, error));
    TRY(hardening_check(&settings->hardening, error));
    return check_paganin(settings, geometry->beam, error);
}

/* Faults are undone from the detector back to the object. Spots and stripes must go before a filter
 * smears them, and the drift of the source before pixels are compared across views. */
sartre_status corrector_open(struct corrector *corrector, const struct corrections *settings,
                             const struct geometry *geometry, struct page_reader *projections,
                             struct error *error)
{
    TRY(corrections_check(settings, geometry, error));
    corrector->settings = *settings;
    if (settings->spot_threshold == 0)
        corrector->settings.spot_threshold = DEFAULT_SPOT_THRESHOLD;
    const int width = settings->stripe_width;
    struct page_reader reader = *projections;
    /* Phase retrieval brings in the rows round those that are read, and the hardening is fitted to
     * the same rows whichever are read. */
    const bool all =
        span_count(settings->rows) == 0 || settings->delta_beta > 0 || settings->hardening.is_auto;
    int others[RUN_ROWS];
    const struct wanted_rows rows = {all ? (struct span){0, reader.rows} : settings->rows, others,
                                     settings->for_detail ? view_runs_rows(reader.rows, others)
                                                          : 0};
    if (settings->spots)
        spots_open(corrector, &reader);
    const bool has_air = is_given(settings->air[0]) || is_given(settings->air[1]);
    corrector->settings.bright_air &= !has_air;
    if (has_air || settings->bright_air)
        TRY(air_open(corrector, &reader, error));
    if (settings->stripes)
        TRY(stripes_open(&corrector->stripes, width > 0 ? width : DEFAULT_STRIPE_WIDTH, rows,
                         geometry, &reader, error));
    if (settings->delta_beta > 0)
        TRY(paganin_open(&corrector->paganin, settings, geometry, &reader, error));
    if (settings->hardening.is_auto)
        TRY(corrector_fit_hardening(corrector, &reader, geometry, error));
    if (corrector->settings.hardening.count > 0)
        hardening_open(&corrector->linearising, &corrector->settings.hardening, &reader);
    *projections = reader;
    return SARTRE_OK;
}

sartre_status corrector_fit_hardening(struct corrector *corrector,
                                      const struct page_reader *projections,
                                      const struct geometry *geometry, struct error *error)
{
    TRY(hardening_fit(projections, geometry, &corrector->fit, error));
    corrector->linearising.curve = corrector->settings.hardening = corrector->fit.curve;
    return SARTRE_OK;
}

void corrector_close(struct corrector *corrector)
{
    free(corrector->baselines);
    free(corrector->stripes.responses);
    fourier_free(&corrector->paganin.fourier);
    free(corrector->paganin.response);
    *corrector = (struct corrector){0};
}
