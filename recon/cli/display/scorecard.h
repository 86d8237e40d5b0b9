/* Scores as the user sees them: printed, as CSV, and held against the limits given. */
#ifndef RECON_CLI_DISPLAY_SCORECARD_H
#define RECON_CLI_DISPLAY_SCORECARD_H

#include "recon/job/outputs.h"
#include "recon/job/scoring.h"

/* Prints the scores on standard output. */
void scorecard_print(const struct scorecard *card);

/* Writes a scorecard's Fourier shells as CSV. */
text_writer scorecard_csv;

/* Fails with a message that names every limit missed, of --max-rmse and its like. */
sartre_status scores_check(const struct scores *scores, const struct options *options,
                           struct error *error);

/* How a reconstruction of a phantom converges. */
struct curve {
    struct point {
        double seconds; /* of all iterations so far */
        double residual;
        struct scores scores;
    } * points; /* [iteration] */
    int count;
};

text_writer curve_csv, curve_chart;

#endif
