/* How a reconstruction of a phantom converges. */
#ifndef RECON_CLI_DISPLAY_CURVE_H
#define RECON_CLI_DISPLAY_CURVE_H

#include "data/metrics/scores.h"
#include "recon/job/text.h"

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
