/* Scores as the user sees them: printed, in a report, and held against the limits given. */
#ifndef RECON_CLI_DISPLAY_SCORECARD_H
#define RECON_CLI_DISPLAY_SCORECARD_H

#include "data/metrics/scores.h"
#include "recon/job/outputs.h"

struct scorecard {
    struct scores scores;
    struct shells shells;
    double range; /* of PSNR and SSIM */
    double voxel; /* mm, or 0 if unknown */
};

/* Prints the scores on standard output. */
void scorecard_print(const struct scorecard *card);

/* In both of these, a value that is infinite or unknown becomes null. */
json_t *scores_json(const struct scores *scores);
json_t *scorecard_json(const struct scorecard *card);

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
