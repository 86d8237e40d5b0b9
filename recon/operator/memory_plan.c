#include "recon/operator/memory_plan.h"

#include "data/threads.h"
#include "exchange/halo.h"
#include "recon/operator/average.h"
#include "recon/operator/ramp.h"

#include <stdlib.h>

static void free_slabs(struct pair *pair)
{
    for (int i = 0; pair->projectors && i < pair->plan.slab_count; i++) {
        layout_free(&pair->layouts[i]);
        projector_free(&pair->projectors[i]);
    }
    free(pair->layouts);
    free(pair->projectors);
    pair->layouts = NULL;
    pair->projectors = NULL;
    plan_free(&pair->plan);
}

void memory_plan_free(struct linear_operator *op)
{
    free_slabs(&op->pair);
    free_slabs(&op->second);
}

struct laying_out {
    struct linear_operator *op;
    struct pair *pair;
};

/* The second scan borrows the first one's scratch buffer and staging. */
static sartre_status lay_out_slab(void *context, int slab, struct error *error)
{
    struct linear_operator *op = ((struct laying_out *)context)->op;
    struct pair *pair = ((struct laying_out *)context)->pair;
    const struct plan *plan = &pair->plan;
    const bool is_second = pair == &op->second;
    const struct request request = {plan, slab,
                                    &op->hardware.devices.entries[plan->slabs[slab].worker],
                                    .kernels = op->hardware.kernels};
    struct layout *own = &pair->layouts[slab], *first = &op->pair.layouts[slab];
    TRY(projector_plan(&pair->projectors[slab], own, request,
                       is_second ? &op->pair.projectors[slab] : NULL, error));
    if (op->demands.filtering && (is_second || !op->demands.second_scan))
        ramp_reserve(ramp_plan(op->demands.filtering, request.device, request.kernels), own);
    if (op->demands.passes_rays)
        own->transit_bytes = MIN(own->subset_bytes, own->staging_bytes);
    first->scratch_bytes = MAX(first->scratch_bytes, own->scratch_bytes);
    first->staging_bytes = MAX(first->staging_bytes, own->staging_bytes);
    return SARTRE_OK;
}

static sartre_status lay_out_slabs(struct linear_operator *op, struct pair *pair,
                                   struct error *error)
{
    TRY(ALLOCATE(pair->layouts, pair->plan.slab_count, error));
    TRY(ALLOCATE(pair->projectors, pair->plan.slab_count, error));
    return threads_try(pair->plan.slab_count, lay_out_slab, &(struct laying_out){op, pair}, error);
}

/* In a sweep the summed rays only make residuals. If all slabs go on to round those to halves, the
 * rays can travel between workers in 16 bits. */
static bool narrows(const struct linear_operator *op)
{
    const struct plan *plan = &op->pair.plan;
    bool halves = true;
    for (int slab = 0; slab < plan->slab_count; slab++)
        halves &= op->pair.projectors[slab].tuning.halves;
    return halves && op->demands.sweeps && plan->sync == SYNC_SUBSET && plan->worker_count > 1;
}

static sartre_status make_plan(struct linear_operator *op, const struct share *shares,
                               struct error *error)
{
    struct pair *pair = &op->pair, *second = &op->second;
    struct plan *plan = &pair->plan;
    memory_plan_free(op);
    TRY(plan_create(plan, &pair->matrices, &pair->schedule, op->hardware.sync, op->demands.rounds,
                    shares, op->hardware.devices.count, error));
    TRY(lay_out_slabs(op, pair, error));
    if (op->demands.second_scan) {
        TRY(plan_follow(&second->plan, &second->matrices, &second->schedule, plan, error));
        TRY(lay_out_slabs(op, second, error));
    }
    for (int worker = 0; worker < plan->worker_count; worker++) {
        const struct span slabs = plan->worker_slabs[worker];
        op->stores[worker] = (struct store){&op->demands.arrays, pair->layouts, .slabs = slabs};
        if (shares[worker].streaming >= STREAM_SLABS)
            projectors_share(pair->projectors + slabs.first, span_count(slabs));
    }
    average_place_slices(pair);
    plan->sharing.narrow = narrows(op);
    op->largest_round = (struct traffic){0};
    traffic_reserve(&op->largest_round, &plan->sharing);
    if (op->demands.halo_rounds > 0)
        halo_reserve(&op->largest_round, plan);
    return SARTRE_OK;
}

/* Returns the bytes of the projector's own buffers, and raises `largest` to the largest of them. */
static int64_t work_bytes(const struct projector *projector, int64_t *largest)
{
    int64_t total = 0;
    for (enum work_buffer work = 0; work < WORK_COUNT; work++) {
        total += projector->bytes[work];
        *largest = MAX(*largest, projector->bytes[work]);
    }
    return total;
}

/* Only one projector of the second scan is open at a time. */
struct footprint memory_plan_footprint(const struct linear_operator *op, int worker)
{
    struct footprint footprint = store_footprint(&op->stores[worker]);
    int64_t second = 0, *largest = &footprint.largest_buffer;
    FOR_SPAN (slab, op->stores[worker].slabs) {
        footprint.device += work_bytes(&op->pair.projectors[slab], largest);
        if (op->second.projectors)
            second = MAX(second, work_bytes(&op->second.projectors[slab], largest));
    }
    if (op->demands.filtering)
        footprint.device += ramp_table_bytes(op->demands.filtering);
    int64_t outbox = 0;
    for (int peer = 0; peer < op->largest_round.workers; peer++)
        outbox += op->largest_round.bytes[worker][peer];
    *largest = MAX(*largest, outbox);
    footprint.device += second + exchange_footprint(&op->largest_round, worker) +
                        overlap_footprint(&op->pair.plan.sharing, worker);
    return footprint;
}

/* Workers on one device divide its memory, of which the driver and the staging need some. */
static int64_t budget_of(const struct linear_operator *op, int worker)
{
    const struct hardware *hardware = &op->hardware;
    const struct device_info *devices = hardware->devices.entries;
    double weights = 0;
    for (int i = 0; i < op->pair.plan.worker_count; i++)
        weights += is_same_device(&devices[i], &devices[worker]) ? hardware_weight(hardware, i) : 0;
    const double memory = (double)devices[worker].memory;
    const int64_t own = (int64_t)((memory - fmin(memory / 8, 2.0 * (1 << 30))) *
                                  hardware_weight(hardware, worker) / weights);
    return hardware->device_memory > 0 ? MIN(own, hardware->device_memory) : own;
}

static double fullness_of(const struct linear_operator *op, int worker)
{
    return (double)memory_plan_footprint(op, worker).device / (double)budget_of(op, worker);
}

/* The worker's share fits if this is at most 1. */
static double need_of(const struct linear_operator *op, int worker)
{
    return fmax(fullness_of(op, worker),
                (double)memory_plan_footprint(op, worker).largest_buffer /
                    (double)op->hardware.devices.entries[worker].max_buffer);
}

/* The next way to hold a share that did not fit; false if there is none. More slabs shrink each
 * buffer, but they share more rows. Plans take time to make, so a count of slabs is passed over if
 * it would not nearly fit even with a need that fell in proportion. */
static bool try_next(struct share *share, const struct linear_operator *op, int worker)
{
    const struct plan *plan = &op->pair.plan;
    const int most = MIN(span_count(plan->matrices->held), MAX_SLABS_A_WORKER);
    if ((fullness_of(op, worker) <= 1 || share->streaming >= STREAM_SLABS) && share->slabs < most) {
        const double fewest = fmin(0.9 * share->slabs * need_of(op, worker), most);
        do
            share->slabs = MIN(share->slabs + 1 + share->slabs / 8, most);
        while (share->slabs < fewest);
        return true;
    }
    if (op->demands.resident ||
        share->streaming ==
            (slabs_overlap(plan->sync, plan->matrices) ? STREAM_RAYS : STREAM_TIGHTLY))
        return false;
    share->streaming++;
    share->slabs = 1;
    return true;
}

static bool all_fit(const struct linear_operator *op)
{
    for (int i = 0; i < op->pair.plan.worker_count; i++)
        if (need_of(op, i) > 1)
            return false;
    return true;
}

static sartre_status find_shares(struct linear_operator *op, struct share *shares,
                                 struct error *error)
{
    struct share best[MAX_WORKERS] = {0};
    double least[MAX_WORKERS] = {0};
    bool settled[MAX_WORKERS] = {0};
    for (int i = 0; i < op->hardware.devices.count; i++) {
        shares[i] = best[i] = (struct share){hardware_weight(&op->hardware, i), .slabs = 1};
        least[i] = INFINITY;
    }
    for (bool again = true; again;) {
        TRY(make_plan(op, shares, error));
        again = false;
        for (int i = 0; i < op->pair.plan.worker_count; i++) {
            const double need = need_of(op, i);
            if (need <= 1 || settled[i])
                continue;
            if (need < least[i])
                least[i] = need, best[i] = shares[i];
            settled[i] = !try_next(&shares[i], op, i);
            shares[i] = settled[i] ? best[i] : shares[i];
            again = true;
        }
    }
    return SARTRE_OK;
}

/* What is left of a device's memory keeps more of its slabs there. */
static void add_slots(struct linear_operator *op, int worker)
{
    const struct span slabs = op->pair.plan.worker_slabs[worker];
    int64_t largest = 1;
    FOR_SPAN (i, slabs)
        largest = MAX(largest, layout_volume_bytes(&op->pair.layouts[i], &volume_array));
    const int64_t left = budget_of(op, worker) - memory_plan_footprint(op, worker).device;
    FOR_SPAN (i, slabs)
        op->pair.plan.slabs[i].spare_slots = (int)MIN(MAX(left, 0) / largest, span_count(slabs));
}

/* A slab's copies hide behind the work on others only if several are on the device. So slabs that
 * are streamed are cut a third thinner than would just fit. */
sartre_status memory_plan_make(struct linear_operator *op, struct error *error)
{
    struct share shares[MAX_WORKERS] = {0}, thinner[MAX_WORKERS] = {0};
    TRY(find_shares(op, shares, error));
    bool streams = false;
    for (int i = 0; i < op->hardware.devices.count; i++) {
        thinner[i] = shares[i];
        if (shares[i].streaming == STREAM_SLABS && op->demands.rounds != ROUNDS_NONE) {
            thinner[i].slabs = MIN(divide_up(3 * shares[i].slabs, 2), MAX_SLABS_A_WORKER);
            streams = true;
        }
    }
    if (!streams)
        return SARTRE_OK;
    TRY(make_plan(op, thinner, error));
    if (!all_fit(op))
        TRY(make_plan(op, shares, error));
    for (int i = 0; i < op->pair.plan.worker_count; i++)
        add_slots(op, i);
    return SARTRE_OK;
}

/* From `sartre bench` on an H100, with and without --device-memory. The unit of the first two is
 * the time that the kernels take for one view of the same voxels. */
static const double SUBSET_COST = 5.2;    /* of reading and writing the voxels in device memory */
static const double PASSAGE_COST = 300;   /* of copying them in and out at once */
static const double LEAST_SLOWDOWN = 1.2; /* of pinning the host's memory, and of thinner slabs */

/* In every subset, the slabs that have no slot of their own pass through the device. A CPU's
 * kernels are so slow that its copies do not count. */
static double slowdown_of(const struct linear_operator *op, int worker)
{
    const struct plan *plan = &op->pair.plan;
    const struct span slabs = plan->worker_slabs[worker];
    const enum streaming streaming = plan->slabs[slabs.first].streaming;
    if (streaming == STREAM_NOTHING)
        return 1;
    if (streaming == STREAM_RAYS || op->hardware.devices.entries[worker].is_cpu)
        return LEAST_SLOWDOWN;
    const double passing = 1 - (double)store_volume_slots(&op->stores[worker]) / span_count(slabs);
    const double views = (double)plan->schedule->view_count / plan->schedule->subset_count;
    const double copies = passing * PASSAGE_COST / (views + SUBSET_COST);
    return fmax(LEAST_SLOWDOWN, streaming == STREAM_TIGHTLY ? 1 + 2 * copies : copies);
}

double memory_plan_slowdown(const struct linear_operator *op)
{
    double slowdown = 1;
    for (int i = 0; i < op->pair.plan.worker_count; i++)
        slowdown = fmax(slowdown, slowdown_of(op, i));
    return slowdown;
}

static sartre_status check_device(const struct linear_operator *op, int worker, struct error *error)
{
    const struct hardware *hardware = &op->hardware;
    const struct device_info *device = &hardware->devices.entries[worker];
    const struct footprint footprint = memory_plan_footprint(op, worker);
    const int64_t budget = budget_of(op, worker);
    if (footprint.device > budget && slabs_overlap(op->pair.plan.sync, &op->pair.matrices))
        return REFUSE(error,
                      "with --sync iteration slabs overlap and cannot be streamed, and the job "
                      "needs %s on %s, "
                      "where it may use %s; use --sync subset",
                      need_text(footprint.device).text, device->name, size_text(budget).text);
    const char *remedies =
        op->demands.rounds == ROUNDS_NONE
            ? "add --devices, or make fbp's job smaller with --rows, --bin or --size"
        : op->demands.second_scan
            ? "add --devices, start from --init zero, or make it smaller with --rows, --bin or "
              "--size"
            : "add --devices, use os-sart with more --subsets, or make it smaller with --rows, "
              "--bin or --size";
    if (footprint.device > budget)
        return REFUSE(error, "the job needs %s on %s even when streamed, and may use %s; %s%s",
                      need_text(footprint.device).text, device->name, size_text(budget).text,
                      budget == hardware->device_memory ? "raise --device-memory, " : "", remedies);
    if (footprint.largest_buffer > device->max_buffer)
        return REFUSE(error, "the job needs a buffer of %s on %s, whose limit is %s; %s",
                      size_text(footprint.largest_buffer).text, device->name,
                      size_text(device->max_buffer).text, remedies);
    return SARTRE_OK;
}

sartre_status memory_plan_check(const struct linear_operator *op, struct error *error)
{
    for (int i = 0; i < op->pair.plan.worker_count; i++)
        TRY(check_device(op, i, error));
    return SARTRE_OK;
}
