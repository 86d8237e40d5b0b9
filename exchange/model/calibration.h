/* Fits the link model to the devices at hand, and tests it on sizes that it was not fitted to. */
#ifndef EXCHANGE_MODEL_CALIBRATION_H
#define EXCHANGE_MODEL_CALIBRATION_H

#include "exchange/exchange.h"
#include "exchange/model/link_model.h"

enum { CALIBRATION_SIZES = 7 };

struct calibration {
    struct link link;
    /* Rounds in which each worker exchanges one message with the next. */
    struct calibration_point {
        int64_t bytes; /* of a message */
        bool fitted;
        double measured, modelled; /* seconds a round */
    } points[PATH_PINNED + 1][CALIBRATION_SIZES];
};

/* Needs two devices or more. */
sartre_status calibrate(const struct device_list *devices, enum contexts contexts,
                        struct calibration *calibration, struct error *error);

#endif
