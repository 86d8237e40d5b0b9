/* Rounds of exchange with no reconstruction round them, to check a path and to time it. */
#include "exchange/strategy.h"

#include "data/metrics/summary.h"
#include "partition/device/program.h"

#include <stdlib.h>

static const char probe_source[] = {
#include "exchange/probe.cl.inc"
    0};

enum { WRITE, CHECK, KERNEL_COUNT };

struct probe {
    struct exchange *exchange;
    const struct traffic *traffic;
    bool patterned;
    int rounds;
    double *times; /* [round] */
};

struct prober {
    const struct probe *probe;
    struct port *port;
    int worker;
    struct kernel kernels[KERNEL_COUNT];
    cl_mem wrong;
};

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
    const int worker = prober->worker;
    for (int round = 0; round < probe->rounds; round++) {
        const double start = seconds_now();
        TRY(exchange_begin(exchange, worker, probe->traffic->bytes[worker], error));
        if (probe->patterned)
            TRY(launch_on_messages(prober, WRITE, round, error));
        TRY(exchange_send(exchange, worker, error));
        TRY(exchange_receive(exchange, worker, error));
        if (probe->patterned)
            TRY(launch_on_messages(prober, CHECK, round, error));
        TRY(exchange_end(exchange, worker, error));
        TRY(device_finish(prober->port->device, error));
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
    struct prober prober = {
        probe, &probe->exchange->ports[worker], worker,
        .kernels = {[WRITE] = {.name = "write_pattern"}, [CHECK] = {.name = "check_pattern"}}};
    if (!probe->patterned)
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
                             enum probing what, int rounds, double *seconds, struct error *error)
{
    struct probe probe = {exchange, traffic, what == PROBE_PATTERN, rounds + 1, NULL};
    TRY(ALLOCATE(probe.times, probe.rounds, error));
    const sartre_status status = workers_run(exchange->workers, run_worker, &probe, error);
    *seconds = summarize(probe.times + 1, rounds).median; /* the first warms up */
    free(probe.times);
    exchange_reset(exchange);
    return status;
}
