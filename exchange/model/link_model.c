#include "exchange/model/link_model.h"

const char *const path_names[PATH_COUNT] = {"host", "pinned", "mapped", "peer", "gsm"};

/* PCIe 5 is as measured on an H100. The rest are assumed, at about 80% of their nominal rates. */
const struct link *link_preset(int index)
{
    static const struct link presets[] = {
        {"pcie2-dual", {6e9, 10e-6}, {3e9, 15e-6}, {6e9, 10e-6}, 2},
        {"pcie3", {12e9, 10e-6}, {6e9, 15e-6}, {12e9, 10e-6}, 1},
        {"pcie4", {25e9, 10e-6}, {9e9, 15e-6}, {25e9, 10e-6}, 1},
        {"pcie5", {55e9, 9e-6}, {11e9, 15e-6}, {55e9, 9e-6}, 1},
        {"nvlink", {55e9, 9e-6}, {11e9, 15e-6}, {360e9, 9e-6}, 1},
    };
    return index < COUNT(presets) ? &presets[index] : NULL;
}

/* A copy runs from a GPU out to the host, from the host in to a GPU, or from GPU to GPU. */
enum leg { LEG_OUT = 1, LEG_IN = 2, LEG_DIRECT = LEG_OUT | LEG_IN };

/* What a copy occupies: GPUs' own ports until it ends, and bridges while its bytes cross. */
struct route {
    double *ports[2], *bridges[2];
};

static struct route route_of(struct link_model *model, const struct message *message, enum leg leg)
{
    const int per_bridge = model->link.gpus_a_bridge;
    const int from = message->from / per_bridge, to = message->to / per_bridge;
    const bool bridged = per_bridge > 1 && (leg != LEG_DIRECT || from != to);
    return (struct route){{leg & LEG_OUT ? &model->out_free[message->from] : NULL,
                           leg & LEG_IN ? &model->in_free[message->to] : NULL},
                          {bridged && (leg & LEG_OUT) ? &model->up_free[from] : NULL,
                           bridged && (leg & LEG_IN) ? &model->down_free[to] : NULL}};
}

static double start_time(struct route route, double ready)
{
    for (int i = 0; i < 2; i++)
        ready = fmax(ready, fmax(route.ports[i] ? *route.ports[i] : 0,
                                 route.bridges[i] ? *route.bridges[i] : 0));
    return ready;
}

/* A worker queues its copies in the order of this. `pinned` goes by the shift from sender to
 * receiver, round all workers, and the others by the peer. */
static int turn_of(const struct link_model *model, const struct message *message, enum leg leg)
{
    if (model->path == PATH_PINNED)
        return (message->to - message->from + model->workers) % model->workers;
    return leg == LEG_OUT ? message->to : message->from;
}

/* The copy that can start first. */
static struct message *next_copy(struct link_model *model, int count, enum leg leg, double *start)
{
    struct message *heads[MAX_WORKERS] = {NULL}, *next = NULL;
    for (struct message *message = model->messages; message < model->messages + count; message++) {
        struct message **head = &heads[leg == LEG_OUT ? message->from : message->to];
        if (isnan(message->done) &&
            (!*head || turn_of(model, message, leg) < turn_of(model, *head, leg)))
            *head = message;
    }
    for (int owner = 0; owner < MAX_WORKERS; owner++) {
        if (!heads[owner])
            continue;
        const double time = start_time(route_of(model, heads[owner], leg), heads[owner]->ready);
        if (!next || time < *start)
            next = heads[owner], *start = time;
    }
    return next;
}

static void copy_all(struct link_model *model, int count, enum leg leg, struct port_figures figures)
{
    for (int i = 0; i < count; i++)
        model->messages[i].done = NAN;
    double start = 0;
    for (struct message *message; (message = next_copy(model, count, leg, &start));) {
        const struct route route = route_of(model, message, leg);
        const double bytes = (double)message->bytes,
                     crossing =
                         bytes / fmax(model->link.pinned.bandwidth, model->link.pageable.bandwidth);
        const bool bridged = route.bridges[0] || route.bridges[1];
        message->done =
            start + figures.latency + fmax(bytes / figures.bandwidth, bridged ? crossing : 0);
        for (int i = 0; i < 2; i++) {
            if (route.ports[i])
                *route.ports[i] = message->done;
            if (route.bridges[i])
                *route.bridges[i] = start + crossing;
        }
    }
}

/* With `pinned`, a worker takes a message once it has handed over its own of up to the same shift.
 */
static double when_taken(const struct link_model *model, int count, const struct message *message)
{
    double time = model->clocks[message->to];
    for (const struct message *own = model->messages; own < model->messages + count; own++)
        if (own->from == message->to &&
            turn_of(model, own, LEG_OUT) <= turn_of(model, message, LEG_IN))
            time = fmax(time, own->done);
    return time;
}

/* Models copies out to the host and in again. Only `pinned` lets the kernels run meanwhile: `host`
 * blocks their queue, and in `mapped` the kernels themselves do the moving. */
static void pass_through_host(struct link_model *model, int count, int workers,
                              const struct kernel_times *times)
{
    const bool pinned = model->path == PATH_PINNED;
    const struct port_figures figures =
        model->path == PATH_HOST ? model->link.pageable : model->link.pinned;
    copy_all(model, count, LEG_OUT, figures);
    for (int i = 0; i < workers && !pinned; i++)
        model->clocks[i] = fmax(model->clocks[i], model->out_free[i]) + times[i].during;
    for (struct message *message = model->messages; message < model->messages + count; message++)
        message->ready = fmax(message->done, pinned ? when_taken(model, count, message)
                                                    : model->clocks[message->to]);
    for (int i = 0; i < workers && pinned; i++)
        model->clocks[i] += times[i].during;
    copy_all(model, count, LEG_IN, figures);
}

static void pass_directly(struct link_model *model, int count, int workers,
                          const struct kernel_times *times)
{
    /* An inbox is free once its worker has packed, and so has summed the round before. */
    for (struct message *message = model->messages; message < model->messages + count; message++)
        message->ready = fmax(message->ready, model->clocks[message->to]);
    struct error unused; /* only an observer can fail */
    if (model->path == PATH_GSM)
        gsm_model_run(model->gsm, model->messages, count, NULL, &unused);
    else
        copy_all(model, count, LEG_DIRECT, model->link.peer);
    for (int i = 0; i < workers; i++)
        model->clocks[i] += times[i].during;
}

double link_model_round(struct link_model *model, const struct traffic *traffic,
                        const struct kernel_times *times)
{
    static const struct kernel_times none[MAX_WORKERS];
    times = times ? times : none;
    const int workers = model->workers = traffic->workers,
              count = traffic_list(traffic, model->messages);
    for (int i = 0; i < workers; i++)
        model->clocks[i] = fmax(model->clocks[i] + times[i].before, model->taken[i]);
    for (int i = 0; i < count; i++)
        model->messages[i].ready = model->clocks[model->messages[i].from];

    if (model->path == PATH_PEER || model->path == PATH_GSM)
        pass_directly(model, count, workers, times);
    else
        pass_through_host(model, count, workers, times);

    for (const struct message *message = model->messages; message < model->messages + count;
         message++) {
        model->clocks[message->to] = fmax(model->clocks[message->to], message->done);
        model->taken[message->from] = fmax(model->taken[message->from], message->done);
    }
    double last = 0;
    for (int i = 0; i < workers; i++) {
        model->clocks[i] += times[i].after;
        last = fmax(last, model->clocks[i]);
    }
    return last;
}
