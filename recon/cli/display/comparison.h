/* What `compare` found, as text, CSV, a chart or JSON. Each keeps measured and modelled apart. */
#ifndef RECON_CLI_DISPLAY_COMPARISON_H
#define RECON_CLI_DISPLAY_COMPARISON_H

#include "recon/cli/study/predict.h"
#include "recon/cli/study/trials.h"
#include "recon/job/job.h"

struct comparison {
    struct job job;
    struct trials trials;           /* its count is 0 if there is only a prediction */
    struct prediction prediction;   /* its count is 0 without --predict */
    struct calibration calibration; /* its link has no name unless it was made */
};

/* Whether some workers took turns on one device, so that their times show no scaling. */
static inline bool comparison_share_a_device(const struct comparison *comparison)
{
    const struct device_list *devices = &comparison->job.hardware.devices;
    for (int i = 0; i < devices->count; i++)
        for (int j = 0; j < i; j++)
            if (is_same_device(&devices->entries[i], &devices->entries[j]) ||
                (devices->entries[i].is_cpu && devices->entries[j].is_cpu))
                return true;
    return false;
}

void comparison_print(const struct comparison *comparison);
text_writer comparison_csv, comparison_chart;
json_t *comparison_report(const struct comparison *comparison);

#endif
