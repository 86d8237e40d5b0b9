/* Predicts the time of rounds of computing and exchange on GPUs that need not exist, event by
 * event. Each path follows the order in which its strategy really works. */
#ifndef EXCHANGE_MODEL_LINK_MODEL_H
#define EXCHANGE_MODEL_LINK_MODEL_H

#include "exchange/exchange.h"

enum path { PATH_HOST, PATH_PINNED, PATH_MAPPED, PATH_PEER, PATH_GSM, PATH_COUNT };

extern const char *const path_names[PATH_COUNT];

/* How GPUs connect to the host and to each other. Each direction carries one copy at a time. */
struct link {
    const char *name;
    struct port_figures pinned, pageable, peer;
    int gpus_a_bridge; /* how many GPUs share one way to the host, which is as fast as `pinned` */
};

/* The built-in link of this index, or NULL past the last. */
const struct link *link_preset(int index);

/* One worker's kernels in one round, in seconds: before its messages are ready, while they travel,
 * and after they have arrived. */
struct kernel_times {
    double before, during, after;
};

/* Starts with the first three members. */
struct link_model {
    struct link link;
    enum path path;
    struct gsm_model *gsm; /* a fresh one for PATH_GSM, and otherwise unused */
    int workers;
    struct message messages[MAX_WORKERS * MAX_WORKERS];
    double clocks[MAX_WORKERS]; /* when each worker has finished its last round */
    double taken[MAX_WORKERS];  /* when its last messages arrived, and it may write new ones */
    double out_free[MAX_WORKERS], in_free[MAX_WORKERS];
    double up_free[MAX_WORKERS], down_free[MAX_WORKERS]; /* [bridge] */
};

/* Adds a round, and returns the time at which it ends. `times` is [worker], or NULL for none. */
double link_model_round(struct link_model *model, const struct traffic *traffic,
                        const struct kernel_times *times);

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

/* Fits the model to the devices at hand, of which there must be two or more, and tests it on sizes
 * that it was not fitted to. */
sartre_status calibrate(const struct device_list *devices, enum contexts contexts,
                        struct calibration *calibration, struct error *error);

#endif
