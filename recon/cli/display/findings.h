/* What `compare` found, and its four forms. In each, measured and modelled times stand apart. */
#ifndef RECON_CLI_DISPLAY_FINDINGS_H
#define RECON_CLI_DISPLAY_FINDINGS_H

#include "exchange/calibration.h"
#include "recon/job/job.h"
#include "recon/study/comparison.h"
#include "recon/study/predict.h"

#include <stdio.h>

struct findings {
    struct job job;
    struct comparison comparison;
    struct prediction prediction; /* of no GPUs, unless it was asked for */
    struct calibration calibration;
    bool calibrated;
};

/* Whether some workers took turns on one device, so that their times show no scaling. */
static inline bool findings_share_a_device(const struct findings *findings)
{
    const struct device_list *devices = &findings->job.hardware.devices;
    for (int i = 0; i < devices->count; i++)
        for (int j = 0; j < i; j++)
            if (is_same_device(&devices->entries[i], &devices->entries[j]) ||
                (devices->entries[i].is_cpu && devices->entries[j].is_cpu))
                return true;
    return false;
}

void findings_print(FILE *file, const struct findings *findings);
text_writer findings_csv, findings_chart;
json_t *findings_report(const struct findings *findings);

#endif
