/* The strategies, and the choice of one and of its contexts. */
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

sartre_status rig_open(struct rig *rig, struct exchange_settings settings,
                       const struct device_list *devices, const struct traffic *largest,
                       struct error *error)
{
    TRY(choose_contexts(&settings, devices->entries, largest->workers, error));
    TRY(workers_open(&rig->workers, devices, largest->workers, settings.contexts == CONTEXTS_SHARED,
                     false, error));
    return exchange_open(&rig->exchange, &rig->workers, &settings, largest, error);
}

void rig_close(struct rig *rig)
{
    exchange_close(rig->exchange);
    workers_close(&rig->workers);
}

/* What the strategies are timed on. */
struct contest {
    struct traffic traffic;
    bool needs_load; /* it is still to be found; all zeros is none */
    int load[MAX_WORKERS];
};

/* Longer messages would only make the trials slower. */
static void shorten_messages(struct traffic *traffic)
{
    for (int from = 0; from < traffic->workers; from++)
        for (int to = 0; to < traffic->workers; to++)
            traffic->bytes[from][to] = MIN(traffic->bytes[from][to], 16 << 20);
}

/* All strategies get the same kernels, each about as long as the first strategy's copies. So there
 * is time to hide the copies in, and devices that take turns lose more than any copy can gain. */
static sartre_status time_rounds(struct rig *rig, struct contest *contest, double *seconds,
                                 struct error *error)
{
    struct probing probing = {.patterned = true, .rounds = 5};
    if (contest->needs_load) {
        double copying;
        TRY(exchange_probe(rig->exchange, &contest->traffic, probing, &copying, error));
        TRY(probe_find_load(&rig->workers, fmin(fmax(copying, 0.002), 0.05), contest->load, error));
        contest->needs_load = false;
    }
    probing.load = contest->load;
    return exchange_probe(rig->exchange, &contest->traffic, probing, seconds, error);
}

/* Skips strategies that fail their trial. If all fail, the first is taken, and fails to open. */
static void choose_fastest(struct exchange_settings *settings, const struct device_list *devices,
                           const struct traffic *largest)
{
    /* Workers on one device take turns in any case, and do so faster in one context. Separate
     * devices risk that by sharing one, so it must gain them more than the timing's noise. */
    const bool one_device = devices_are_one(devices, largest->workers);
    if (settings->contexts == CONTEXTS_AUTO && one_device)
        settings->contexts = CONTEXTS_SHARED;
    const double shared_handicap = 1.1;
    struct contest contest = {*largest, .needs_load = !one_device};
    shorten_messages(&contest.traffic);
    const struct strategy *best = strategies[0];
    double least = INFINITY;
    for (int i = 0; i < COUNT(strategies); i++) {
        struct rig rig = {0};
        struct error ignored;
        double seconds;
        settings->strategy = strategies[i];
        if (!strategies[i]->emulated && !strategies[i]->unspecified &&
            rig_open(&rig, *settings, devices, largest, &ignored) == SARTRE_OK &&
            time_rounds(&rig, &contest, &seconds, &ignored) == SARTRE_OK) {
            settings->trials[i] = seconds;
            seconds *= rig.exchange->settings.contexts == CONTEXTS_SHARED ? shared_handicap : 1;
            best = seconds < least ? strategies[i] : best;
            least = fmin(least, seconds);
        }
        rig_close(&rig);
    }
    settings->strategy = best;
}

sartre_status exchange_choose(struct exchange_settings *settings, const struct device_list *devices,
                              const struct traffic *largest, struct error *error)
{
    if (settings->rehearsal)
        *settings = (struct exchange_settings){&rehearsal_strategy, CONTEXTS_PER_DEVICE,
                                               .rehearsal = settings->rehearsal};
    else if (span_count(devices_local(devices, devices->count)) < devices->count)
        *settings = (struct exchange_settings){&mpi_strategy, .contexts = CONTEXTS_PER_DEVICE};
    else if (!settings->strategy && traffic_total(largest) == 0)
        settings->strategy = &host_strategy;
    else if (!settings->strategy)
        choose_fastest(settings, devices, largest);
    return choose_contexts(settings, devices->entries, largest->workers, error);
}
