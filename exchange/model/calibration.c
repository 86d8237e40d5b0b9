#include "exchange/model/link_model.h"

static const int64_t sizes[CALIBRATION_SIZES] = {64 << 10, 256 << 10, 1 << 20, 2 << 20,
                                                 4 << 20,  8 << 20,   16 << 20};
enum { SMALL = 1, LARGE = 5 }; /* the indices of the two sizes that the model is fitted to */

static sartre_status measure(const struct device_list *devices, enum contexts contexts,
                             enum path path, struct calibration_point *points, struct error *error)
{
    const struct exchange_settings settings = {.strategy = strategy_named(path_names[path]),
                                               .contexts = contexts};
    struct traffic traffic;
    traffic_chain(&traffic, devices->count, sizes[CALIBRATION_SIZES - 1]);
    struct rig rig = {0};
    sartre_status status;
    ATTEMPT(rig_open(&rig, settings, devices, &traffic, error));
    for (int i = 0; i < CALIBRATION_SIZES; i++) {
        points[i] =
            (struct calibration_point){.bytes = sizes[i], .fitted = i == SMALL || i == LARGE};
        traffic_chain(&traffic, devices->count, sizes[i]);
        ATTEMPT(exchange_probe(rig.exchange, &traffic, (struct probing){.rounds = 41},
                               &points[i].measured, error));
    }
clean_up:
    rig_close(&rig);
    return status;
}

static void model_point(const struct link *link, enum path path, int workers,
                        struct calibration_point *point)
{
    struct traffic traffic;
    traffic_chain(&traffic, workers, point->bytes);
    point->modelled = link_model_round(&(struct link_model){*link, .path = path}, &traffic, NULL);
}

/* A small message's time is mostly latency, and a large one's mostly bandwidth. So the fit
 * converges if it corrects the latency by the small one, and the bandwidth by the large one. */
static void fit(struct calibration *calibration, enum path path, int workers)
{
    struct link *link = &calibration->link;
    struct port_figures *figures = path == PATH_HOST ? &link->pageable : &link->pinned;
    struct calibration_point *points = calibration->points[path];
    for (int step = 0; step < 100; step++) {
        model_point(link, path, workers, &points[LARGE]);
        figures->bandwidth *= points[LARGE].modelled / points[LARGE].measured;
        figures->bandwidth = fmin(figures->bandwidth, 1e13);
        model_point(link, path, workers, &points[SMALL]);
        figures->latency *= points[SMALL].measured / points[SMALL].modelled;
    }
    for (int i = 0; i < CALIBRATION_SIZES; i++)
        model_point(link, path, workers, &points[i]);
}

sartre_status calibrate(const struct device_list *devices, enum contexts contexts,
                        struct calibration *calibration, struct error *error)
{
    /* Workers on one device share its one link. */
    const bool one_device = devices_are_one(devices, devices->count);
    struct link *link = &calibration->link;
    *link = *link_preset(0);
    link->name = "measured";
    link->gpus_a_bridge = one_device ? devices->count : 1;
    /* Separate contexts on one device take turns, and that would be timed instead of the link. */
    if (one_device && contexts == CONTEXTS_AUTO)
        contexts = CONTEXTS_SHARED;
    for (int path = PATH_PINNED; path >= PATH_HOST; path--) {
        TRY(measure(devices, contexts, (enum path)path, calibration->points[path], error));
        fit(calibration, (enum path)path, devices->count);
    }
    /* For predictions: separate GPUs, and a peer copy assumed to be as fast as a pinned one. */
    link->gpus_a_bridge = 1;
    link->peer = link->pinned;
    return SARTRE_OK;
}
