/* Rounds of exchange with no reconstruction round them, to check a path and to time it. */
#include "exchange/strategy.h"

#include "data/metrics/summary.h"
#include "partition/device/program.h"

#include <stdlib.h>

static const char probe_source[] = {
#include "exchange/probe.cl.inc"
    0};

enum { WRITE, CHECK, KEEP_BUSY, KERNEL_COUNT };

struct probe {
    struct exchange *exchange;
    const struct traffic *traffic;
    struct probing probing;
    double *times; /* [round], with one before them that warms up */
};

struct prober {
    const struct probe *probe;
    struct port *port;
    int worker;
    struct kernel kernels[KERNEL_COUNT];
    cl_mem wrong;
};

/* With items enough to fill any device. */
static sartre_status keep_busy(struct device *device, const struct kernel *kernel, int steps,
                               cl_mem sink, struct error *error)
{
    const struct launch launch = {{INT64_C(2048) * device->info->compute_units, 1, 1}, 64};
    return steps > 0 ? kernel_launch(device, kernel, launch,
                                     ARGUMENTS(ARGUMENT(steps), BUFFER(sink)), error)
                     : SARTRE_OK;
}

static sartre_status launch_on_messages(struct prober *prober, int kernel, int round,
                                        struct error *error)
{
    const struct exchange *exchange = prober->probe->exchange;
    FOR_PEERS (peer, exchange, prober->port) {
        const int from = kernel == WRITE ? prober->worker : peer;
        const int to = kernel == WRITE ? peer : prober->worker;
        const struct place place =
            (kernel == WRITE ? exchange_target : exchange_arrival)(exchange, from, to);
        const cl_long start = place.offset / 4, count = prober->port->bytes[peer] / 4;
        const cl_uint seed =
            (cl_uint)((round * MAX_WORKERS + from) * MAX_WORKERS + to) * 40503U + 1;
        const struct argument last = kernel == CHECK ? BUFFER(prober->wrong) : (struct argument){0};
        TRY(kernel_launch(
            prober->port->device, &prober->kernels[kernel], (struct launch){{count, 1, 1}, 64},
            ARGUMENTS(BUFFER(place.buffer), ARGUMENT(start), ARGUMENT(count), ARGUMENT(seed), last),
            error));
    }
    return SARTRE_OK;
}

static sartre_status run_rounds(struct prober *prober, struct error *error)
{
    const struct probe *probe = prober->probe;
    struct exchange *exchange = probe->exchange;
    const int worker = prober->worker, load = probe->probing.load ? probe->probing.load[worker] : 0;
    struct device *device = prober->port->device;
    for (int round = 0; round <= probe->probing.rounds; round++) {
        const double start = seconds_now();
        TRY(keep_busy(device, &prober->kernels[KEEP_BUSY], load, prober->wrong, error));
        TRY(exchange_begin(exchange, worker, probe->traffic->bytes[worker], error));
        if (probe->probing.patterned)
            TRY(launch_on_messages(prober, WRITE, round, error));
        TRY(exchange_send(exchange, worker, error));
        TRY(keep_busy(device, &prober->kernels[KEEP_BUSY], load, prober->wrong, error));
        TRY(exchange_receive(exchange, worker, error));
        if (probe->probing.patterned)
            TRY(launch_on_messages(prober, CHECK, round, error));
        TRY(exchange_end(exchange, worker, error));
        TRY(device_finish(device, error));
        TRY(mailboxes_meet(&exchange->workers->mailboxes, span_count(exchange->workers->local),
                           error));
        if (worker == exchange->workers->local.first)
            probe->times[round] = seconds_now() - start;
    }
    return SARTRE_OK;
}

static sartre_status run_worker(void *context, int worker, struct error *error)
{
    const struct probe *probe = context;
    struct prober prober = {probe, &probe->exchange->ports[worker], worker,
                            .kernels = {[WRITE] = {.name = "write_pattern"},
                                        [CHECK] = {.name = "check_pattern"},
                                        [KEEP_BUSY] = {.name = "keep_busy"}}};
    if (!probe->probing.patterned)
        return run_rounds(&prober, error);
    const struct strategy *strategy = probe->exchange->settings.strategy;
    struct device *device = prober.port->device;
    cl_int wrong = 0;
    sartre_status status;
    ATTEMPT(kernels_build(device, (const char *[]){probe_source}, 1, "", prober.kernels,
                          KERNEL_COUNT, error));
    ATTEMPT(device_allocate(device, sizeof wrong, NULL, &prober.wrong, error));
    ATTEMPT(run_rounds(&prober, error));
    ATTEMPT(device_read(device, prober.wrong, 0, sizeof wrong, &wrong, error));
    if (wrong)
        status = REFUSE(error,
                        "--exchange %s does not work here (%s): a test pattern reached %s "
                        "changed; choose another",
                        strategy->name, strategy->path, device->info->name);
clean_up:
    kernels_release(prober.kernels, KERNEL_COUNT);
    device_release(device, &prober.wrong);
    return status;
}

sartre_status exchange_probe(struct exchange *exchange, const struct traffic *traffic,
                             struct probing probing, double *seconds, struct error *error)
{
    struct probe probe = {exchange, traffic, probing, NULL};
    TRY(ALLOCATE(probe.times, probing.rounds + 1, error));
    const sartre_status status = workers_run(exchange->workers, run_worker, &probe, error);
    *seconds = summarize(probe.times + 1, probing.rounds).median;
    free(probe.times);
    exchange_reset(exchange);
    return status;
}

struct load_search {
    struct workers *workers;
    double seconds;
    int *load;
};

/* The first launch may include compiling, so it is not timed. */
static sartre_status find_load(void *context, int worker, struct error *error)
{
    enum { MOST_STEPS = 1 << 26 };
    const struct load_search *search = context;
    struct device *device = &search->workers->devices[worker];
    struct kernel kernel = {.name = "keep_busy"};
    cl_mem sink = NULL;
    double seconds = 0;
    sartre_status status;
    ATTEMPT(kernels_build(device, (const char *[]){probe_source}, 1, "", &kernel, 1, error));
    ATTEMPT(device_allocate(device, 4, NULL, &sink, error));
    for (int steps = 1; seconds < search->seconds / 4 && steps <= MOST_STEPS; steps *= 4) {
        const double start = seconds_now();
        ATTEMPT(keep_busy(device, &kernel, steps, sink, error));
        ATTEMPT(device_finish(device, error));
        seconds = steps > 1 ? seconds_now() - start : 0;
        search->load[worker] = (int)ceil(steps * fmin(search->seconds / seconds, 4));
    }
clean_up:
    kernels_release(&kernel, 1);
    device_release(device, &sink);
    return status;
}

sartre_status probe_find_load(struct workers *workers, double seconds, int *load,
                              struct error *error)
{
    return workers_run(workers, find_load, &(struct load_search){workers, seconds, load}, error);
}
