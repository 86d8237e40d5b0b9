#include "recon/fit.h"

#include "exchange/halo.h"

#include <stdlib.h>

void fit_free(struct team *team)
{
    for (int i = 0; team->layouts && i < team->plan.slab_count; i++)
        layout_free(&team->layouts[i]);
    free(team->layouts);
    team->layouts = NULL;
    plan_free(&team->plan);
}

/* The plan knows which slices are shared, and only the layouts know where they lie. */
static void place_slices(struct team *team)
{
    for (int slab = 0; slab < team->plan.slab_count; slab++) {
        const struct shape *shape = &team->layouts[slab].shape;
        for (int y = 0; y < shape->ny; y++) {
            struct holding *holding = sharing_holding(&team->plan.sharing, slab, y);
            holding->offset = shape->origin + (int64_t)y * shape->y_stride;
            holding->pitch = shape->x_stride;
        }
    }
}

static sartre_status make_plan(struct team *team, struct needs needs, const struct share *shares,
                               struct error *error)
{
    const struct hardware *hardware = team->hardware;
    struct plan *plan = &team->plan;
    fit_free(team);
    TRY(plan_create(plan, &team->matrices, &team->schedule, hardware->sync, needs, shares,
                    hardware->devices.count, error));
    TRY(ALLOCATE(team->layouts, plan->slab_count, error));
    for (int slab = 0; slab < plan->slab_count; slab++)
        TRY(layout_create(&team->layouts[slab], plan, slab,
                          &hardware->devices.entries[plan->slabs[slab].worker], hardware->kernels,
                          error));
    if (plan->sync == SYNC_ITERATION)
        place_slices(team);
    team->largest_round = (struct traffic){0};
    traffic_reserve(&team->largest_round, &plan->sharing);
    if (needs.smoothing_steps > 0)
        halo_reserve(&team->largest_round, plan);
    return SARTRE_OK;
}

struct footprint fit_footprint(const struct team *team, int worker)
{
    const struct plan *plan = &team->plan;
    struct footprint footprint = store_footprint(plan, plan->worker_slabs[worker], team->layouts);
    footprint.device += exchange_footprint(&team->largest_round, worker) +
                        overlap_footprint(&plan->sharing, worker);
    return footprint;
}

/* Workers on one device divide its memory, of which the driver and the staging need some. */
static int64_t budget_of(const struct team *team, int worker)
{
    const struct hardware *hardware = team->hardware;
    const struct device_info *devices = hardware->devices.entries;
    double weights = 0;
    for (int i = 0; i < team->plan.worker_count; i++)
        weights += is_same_device(&devices[i], &devices[worker]) ? hardware_weight(hardware, i) : 0;
    const double memory = (double)devices[worker].memory;
    const int64_t own = (int64_t)((memory - fmin(memory / 8, 2.0 * (1 << 30))) *
                                  hardware_weight(hardware, worker) / weights);
    return hardware->device_memory > 0 ? MIN(own, hardware->device_memory) : own;
}

/* The exchange then averages them in place, so they cannot be streamed. */
static bool slabs_overlap(const struct plan *plan)
{
    return plan->sync == SYNC_ITERATION && plan->matrices->alignment != ALIGNMENT_STACK;
}

/* The next way to hold a share that did not fit; false if there is none. More slabs shrink each
 * buffer, but they share more rows. */
static bool try_next(struct share *share, const struct plan *plan, bool too_much)
{
    const int most = MIN(plan->matrices->grid.nz, MAX_SLABS_A_WORKER);
    if ((!too_much || share->streaming >= STREAM_SLABS) && share->slabs < most) {
        share->slabs = MIN(share->slabs + 1 + share->slabs / 8, most);
        return true;
    }
    if (share->streaming == (slabs_overlap(plan) ? STREAM_RAYS : STREAM_TIGHTLY))
        return false;
    share->streaming++;
    share->slabs = 1;
    return true;
}

static double fullness_of(const struct team *team, int worker)
{
    return (double)fit_footprint(team, worker).device / (double)budget_of(team, worker);
}

/* It fits if this is at most 1. */
static double need_of(const struct team *team, int worker)
{
    return fmax(fullness_of(team, worker),
                (double)fit_footprint(team, worker).largest_buffer /
                    (double)team->hardware->devices.entries[worker].max_buffer);
}

static bool all_fit(const struct team *team)
{
    for (int i = 0; i < team->plan.worker_count; i++)
        if (need_of(team, i) > 1)
            return false;
    return true;
}

static sartre_status find_shares(struct team *team, struct needs needs, struct share *shares,
                                 struct error *error)
{
    struct share best[MAX_WORKERS] = {0};
    double least[MAX_WORKERS] = {0};
    bool settled[MAX_WORKERS] = {0};
    for (int i = 0; i < team->hardware->devices.count; i++) {
        shares[i] = best[i] = (struct share){hardware_weight(team->hardware, i), .slabs = 1};
        least[i] = INFINITY;
    }
    for (bool again = true; again;) {
        TRY(make_plan(team, needs, shares, error));
        again = false;
        for (int i = 0; i < team->plan.worker_count; i++) {
            const double need = need_of(team, i);
            if (need <= 1 || settled[i])
                continue;
            if (need < least[i])
                least[i] = need, best[i] = shares[i];
            settled[i] = !try_next(&shares[i], &team->plan, fullness_of(team, i) > 1);
            shares[i] = settled[i] ? best[i] : shares[i];
            again = true;
        }
    }
    return SARTRE_OK;
}

/* What is left of a device's memory keeps more of its slabs there. */
static void add_slots(struct team *team, int worker)
{
    const struct span slabs = team->plan.worker_slabs[worker];
    int64_t largest = 1;
    FOR_SPAN (i, slabs)
        largest = MAX(largest, team->layouts[i].bytes[BUFFER_VOLUME]);
    const int64_t left = budget_of(team, worker) - fit_footprint(team, worker).device;
    FOR_SPAN (i, slabs)
        team->plan.slabs[i].spare_slots = (int)MIN(MAX(left, 0) / largest, span_count(slabs));
}

/* A slab's copies hide behind the work on others only if several are on the device. So slabs that
 * are streamed are cut a third thinner than would just fit. */
sartre_status fit_plan(struct team *team, struct needs needs, struct error *error)
{
    struct share shares[MAX_WORKERS] = {0}, thinner[MAX_WORKERS] = {0};
    TRY(find_shares(team, needs, shares, error));
    bool streams = false;
    for (int i = 0; i < team->hardware->devices.count; i++) {
        thinner[i] = shares[i];
        if (shares[i].streaming == STREAM_SLABS && !needs.one_pass) {
            thinner[i].slabs = MIN(divide_up(3 * shares[i].slabs, 2), MAX_SLABS_A_WORKER);
            streams = true;
        }
    }
    if (!streams)
        return SARTRE_OK;
    TRY(make_plan(team, needs, thinner, error));
    if (!all_fit(team))
        TRY(make_plan(team, needs, shares, error));
    for (int i = 0; i < team->plan.worker_count; i++)
        add_slots(team, i);
    return SARTRE_OK;
}

static sartre_status check_device(const struct team *team, int worker, struct error *error)
{
    const struct hardware *hardware = team->hardware;
    const struct device_info *device = &hardware->devices.entries[worker];
    const struct footprint footprint = fit_footprint(team, worker);
    const int64_t budget = budget_of(team, worker);
    if (footprint.device > budget && slabs_overlap(&team->plan))
        return REFUSE(error,
                      "with --sync iteration slabs overlap and cannot be streamed, and the job "
                      "needs %s on %s, "
                      "where it may use %s; use --sync subset",
                      size_text(footprint.device).text, device->name, size_text(budget).text);
    const char *remedies =
        team->plan.needs.one_pass
            ? "add --devices, or make fbp's job smaller with --rows, --bin or --size"
            : "add --devices, use os-sart with more --subsets, or make it smaller with --rows, "
              "--bin or --size";
    if (footprint.device > budget)
        return REFUSE(error, "the job needs %s on %s even when streamed, and may use %s; %s%s",
                      size_text(footprint.device).text, device->name, size_text(budget).text,
                      budget == hardware->device_memory ? "raise --device-memory, " : "", remedies);
    if (footprint.largest_buffer > device->max_buffer)
        return REFUSE(error, "the job needs a buffer of %s on %s, whose limit is %s; %s",
                      size_text(footprint.largest_buffer).text, device->name,
                      size_text(device->max_buffer).text, remedies);
    return SARTRE_OK;
}

sartre_status fit_check(const struct team *team, struct error *error)
{
    for (int i = 0; i < team->plan.worker_count; i++)
        TRY(check_device(team, i, error));
    return SARTRE_OK;
}
