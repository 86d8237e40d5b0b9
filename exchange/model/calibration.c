#include "exchange/model/link_model.h"

static const int64_t sizes[CALIBRATION_SIZES] = {64 << 10, 256 << 10, 1 << 20, 2 << 20,
                                                 4 << 20,  8 << 20,   16 << 20};
enum { SMALL = 1, LARGE = 5 }; /* the indices of the two sizes that the model is fitted to */

static sartre_status time_sizes(struct exchange *exchange, int workers,
                                struct calibration_point *points, struct error *error)
{
    struct traffic traffic;
    for (int i = 0; i < CALIBRATION_SIZES; i++) {
        points[i] =
            (struct calibration_point){.bytes = sizes[i], .fitted = i == SMALL || i == LARGE};
        traffic_chain(&traffic, workers, sizes[i]);
        TRY(exchange_probe(exchange, &traffic, PROBE_COPIES, 41, &points[i].measured, error));
    }
    return SARTRE_OK;
}

static sartre_status measure(const struct device_list *devices, enum contexts contexts,
                             enum path path, struct calibration_point *points, struct error *error)
{
    const struct exchange_settings settings = {.strategy = strategy_named(path_names[path]),
                                               .contexts = contexts};
    struct traffic largest;
    traffic_chain(&largest, devices->count, sizes[CALIBRATION_SIZES - 1]);
    struct rig rig = {0};
    sartre_status status = rig_open(&rig, settings, devices, &largest, error);
    if (status == SARTRE_OK)
        status = time_sizes(rig.exchange, devices->count, points, error);
    rig_close(&rig);
    return status;
}

static sartre_status model_point(const struct link *link, enum path path, int workers,
                                 struct calibration_point *point, struct error *error)
{
    struct traffic traffic;
    struct link_model model;
    traffic_chain(&traffic, workers, point->bytes);
    const sartre_status status = link_model_create(&model, link, path, NULL, workers, error);
    if (status == SARTRE_OK)
        point->modelled = link_model_round(&model, &traffic, NULL);
    link_model_free(&model);
    return status;
}

/* A small message's time is mostly latency, and a large one's mostly bandwidth. So the fit
 * converges if it corrects the latency by the small one, and the bandwidth by the large one. */
static sartre_status fit(struct calibration *calibration, enum path path, int workers,
                         struct error *error)
{
    struct link *link = &calibration->link;
    struct port_figures *figures = path == PATH_HOST ? &link->pageable : &link->pinned;
    struct calibration_point *points = calibration->points[path];
    for (int step = 0; step < 100; step++) {
        TRY(model_point(link, path, workers, &points[LARGE], error));
        figures->bandwidth *= points[LARGE].modelled / points[LARGE].measured;
        figures->bandwidth = fmin(figures->bandwidth, 1e13);
        TRY(model_point(link, path, workers, &points[SMALL], error));
        figures->latency *= points[SMALL].measured / points[SMALL].modelled;
    }
    for (int i = 0; i < CALIBRATION_SIZES; i++)
        TRY(model_point(link, path, workers, &points[i], error));
    return SARTRE_OK;
}

sartre_status calibrate(const struct device_list *devices, enum contexts contexts,
                        struct calibration *calibration, struct error *error)
{
    /* Workers on one device share its one link. */
    bool one_device = true;
    for (int i = 1; i < devices->count; i++)
        one_device &= is_same_device(&devices->entries[i], devices->entries);
    struct link *link = &calibration->link;
    *link = *link_preset(0);
    link->name = "measured";
    link->gpus_a_bridge = one_device ? devices->count : 1;
    /* Separate contexts on one device take turns, and that would be timed instead of the link. */
    if (one_device && contexts == CONTEXTS_AUTO)
        contexts = CONTEXTS_SHARED;
    for (int path = PATH_PINNED; path >= PATH_HOST; path--) {
        TRY(measure(devices, contexts, (enum path)path, calibration->points[path], error));
        TRY(fit(calibration, (enum path)path, devices->count, error));
    }
    /* For predictions: separate GPUs, and a peer copy assumed to be as fast as a pinned one. */
    link->gpus_a_bridge = 1;
    link->peer = link->pinned;
    return SARTRE_OK;
}
