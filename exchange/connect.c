/* The strategies, and the choice of one and of its contexts. */
#include "exchange/probe.h"
#include "exchange/strategy.h"

#include <string.h>

static const struct strategy *const strategies[] = {
    &host_strategy, &pinned_strategy, &mapped_strategy, &peer_strategy, &gsm_strategy};
_Static_assert(COUNT(strategies) <= MAX_STRATEGIES, "each has a trial");

const char *const contexts_names[] = {"auto", "per-device", "shared"};

const struct strategy *strategy_at(int index)
{
    return index < COUNT(strategies) ? strategies[index] : NULL;
}

const struct strategy *strategy_named(const char *name)
{
    int index = 0;
    while (strategy_at(index) && strcasecmp(strategy_at(index)->name, name) != 0)
        index++;
    return strategy_at(index);
}

const char *strategy_name(const struct strategy *strategy)
{
    return strategy->name;
}

static sartre_status choose_contexts(struct exchange_settings *settings,
                                     const struct device_info *devices, int count,
                                     struct error *error)
{
    const struct strategy *strategy = settings->strategy;
    const struct device_info *needy = NULL, *stranger = NULL;
    for (int i = 0; i < count; i++) {
        if (count > 1 && strategy->needs_one_context && strategy->needs_one_context(&devices[i]))
            needy = &devices[i];
        if (devices[i].platform != devices[0].platform)
            stranger = &devices[i];
    }
    if (needy && stranger)
        return REFUSE(error,
                      "--exchange %s needs one context, which the platforms %s and %s cannot "
                      "share; use host, pinned or gsm",
                      strategy->name, devices[0].platform_name, stranger->platform_name);
    if (needy && settings->contexts == CONTEXTS_PER_DEVICE)
        return REFUSE(error, "--exchange %s needs one context on %s; use --contexts shared or auto",
                      strategy->name, needy->platform_name);
    if (stranger && settings->contexts == CONTEXTS_SHARED)
        return REFUSE(error,
                      "--contexts shared: the platforms %s and %s cannot share a context; use "
                      "per-device or auto",
                      devices[0].platform_name, stranger->platform_name);
    if (settings->contexts == CONTEXTS_AUTO)
        settings->contexts = needy ? CONTEXTS_SHARED : CONTEXTS_PER_DEVICE;
    return SARTRE_OK;
}

sartre_status exchange_possible(struct exchange_settings settings,
                                const struct device_list *devices, struct error *error)
{
    return choose_contexts(&settings, devices->entries, devices->count, error);
}

struct request {
    const struct device_list *devices;
    const struct traffic *largest;
};

static sartre_status open_checked(struct exchange **opened, struct exchange_settings settings,
                                  struct request request, int rounds, double *seconds,
                                  struct error *error)
{
    TRY(choose_contexts(&settings, request.devices->entries, request.largest->workers, error));
    TRY(exchange_open(opened, &settings, request.devices, request.largest, error));
    if (traffic_total(request.largest) == 0)
        return SARTRE_OK;
    return probe_pattern(*opened, request.largest, rounds, seconds, error);
}

/* A strategy that fails its trial is passed over. If all do, the baseline will say why. */
static const struct strategy *find_fastest(struct exchange_settings settings,
                                           struct request request, double *trials)
{
    int best = 0;
    for (int i = 0; i < COUNT(strategies); i++) {
        struct exchange *exchange = NULL;
        struct error ignored;
        settings.strategy = strategies[i];
        if (strategies[i]->emulated ||
            open_checked(&exchange, settings, request, 5, &trials[i], &ignored) != SARTRE_OK)
            trials[i] = 0;
        exchange_close(exchange);
        if (trials[i] > 0 && (trials[best] == 0 || trials[i] < trials[best]))
            best = i;
    }
    return strategies[best];
}

sartre_status exchange_connect(struct exchange **connected,
                               const struct exchange_settings *settings,
                               const struct device_list *devices, const struct traffic *largest,
                               struct error *error)
{
    const struct request request = {devices, largest};
    struct exchange_settings chosen = *settings;
    double trials[MAX_STRATEGIES] = {0}, seconds;
    if (span_count(devices_local(devices, devices->count)) < devices->count) {
        chosen.strategy = &mpi_strategy;
        chosen.contexts = CONTEXTS_PER_DEVICE;
    }
    if (!chosen.strategy)
        chosen.strategy =
            traffic_total(largest) > 0 ? find_fastest(chosen, request, trials) : &host_strategy;
    TRY(open_checked(connected, chosen, request, 1, &seconds, error));
    memcpy((*connected)->trials, trials, sizeof trials);
    return SARTRE_OK;
}
