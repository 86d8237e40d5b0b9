/* --object-width: the body that stands for an object which is wider than the field. */
#include "data/prep/redundancy.h"
#include "recon/job/steps.h"

#include <stdio.h>

/* An outline is exact to a hundredth of the detector, so an object that reaches no further than
 * this many times the field's radius may well fit. */
static const double TOUCHING = 1.01;

/* Air that is dimmer than the flats passes for a faint object of over this many fields. */
static const double DIMMED = 4;

/* A run that resumes does as the saved one did. Version 0.1.0 estimated nothing, and so recorded no
 * object-width. */
static bool wants_body(const struct options *options)
{
    if (option_text(options, option_named("object-width", FOR_RECORD)))
        return options->object_width != WIDTH_NONE;
    if (!checkpoint_is_resumed(&options->checkpointing))
        return options->extend == EXTEND_AUTO;
    json_t *saved = checkpoint_recall_settings(&options->checkpointing);
    const char *width = json_string_value(json_object_get(saved, "object-width"));
    const bool did = width && choice_index("none", width) < 0;
    json_decref(saved);
    return did;
}

static sartre_status check_width(const struct job *job, double width, struct error *error)
{
    const struct geometry *geometry = &job->scan.geometry;
    if (width > 0 && orbit_defect(geometry))
        return REFUSE(error, "--object-width needs a circular scan, but %s; use --extend",
                      orbit_defect(geometry));
    if (width >= 2 * source_distance(geometry))
        return REFUSE(error, "an object of --object-width %g would reach the source; give under %s",
                      width, length_text(2 * source_distance(geometry), 6, job->in_pixels).text);
    return SARTRE_OK;
}

static void tell_body(const struct job *job, const struct options *options)
{
    const struct body *body = &job->body;
    if (body->count == 0 && options->object_width > 0)
        warn(
            &options->observer.notes,
            "warning: the scan shows air on both sides of the object, so --object-width is unused");
    if (body_reach(body) <= TOUCHING * body->field && !body->is_irregular)
        return;
    double widths[2];
    char least[32] = "";
    body_widths(body, widths);
    const int digits = MAX(3, (int)log10(fmax(widths[1], 2 * body->field)) + 1);
    if (widths[0] < 0.95 * widths[1])
        snprintf(least, sizeof least, "%.*g to ", digits, widths[0]);
    tell(&options->observer.notes, SARTRE_REMARK,
         "the object leaves the field of %s, so its values are estimates; it is taken to be %s%s "
         "wide%s",
         length_text(2 * body->field, digits, job->in_pixels).text, least,
         length_text(widths[1], digits, job->in_pixels).text,
         options->object_width != WIDTH_AUTO    ? ""
         : widths[1] < DIMMED * 2 * body->field ? ", which --object-width can correct"
                                                : ", which --object-width can correct. If instead "
                                                  "the source has dimmed, give --air-columns");
}

/* Stripes are removed only from the rows that are reconstructed, and phase retrieval is slow for a
 * few rows. The body must not depend on --rows, so it is found without those two. */
sartre_status find_body(struct job *job, const struct options *options, struct error *error)
{
    const struct corrector *corrector = &job->corrector;
    const struct corrections *settings = &corrector->settings;
    struct linearising linearising;
    struct page_reader projections = job->problem.projections;
    if (settings->stripes || settings->delta_beta > 0) {
        projections = settings->stripes ? corrector->stripes.from : corrector->paganin.from;
        if (settings->hardening.count > 0)
            hardening_open(&linearising, &settings->hardening, &projections);
    }
    TRY(check_width(job, options->object_width, error));
    job->sought_body = wants_body(options);
    if (job->sought_body)
        TRY(body_find(&job->body, &projections, &job->scan.geometry, options->object_width, error));
    tell_body(job, options);
    return SARTRE_OK;
}
