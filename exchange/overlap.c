#include "exchange/overlap.h"

#include "exchange/pieces.h"
#include "exchange/strategy.h"
#include "partition/device/program.h"

#include <stdlib.h>

static const char pieces_source[] = {
#include "exchange/pieces.h.inc"
    0};
static const char overlap_source[] = {
#include "exchange/overlap.cl.inc"
    0};

enum { PACK, SUM, KERNEL_COUNT };

struct neighbour {
    int slab, worker;
    int widest; /* the most indices that it shares in any sheet */
};

/* One of the worker's slabs. Its neighbours are the slabs that share values with it, and itself. */
struct holder {
    cl_mem pieces;
    struct neighbour *neighbours;
    int neighbour_count, self;
};

struct overlap {
    const struct sharing *sharing;
    struct exchange *exchange;
    struct device *device;
    int worker;
    struct kernel kernels[KERNEL_COUNT];
    struct holder *holders;
    int holder_count;
};

/* The most indices that a slab has in common with another, or with itself, in any sheet. */
static int widest_piece(const struct sharing *sharing, int slab, int other)
{
    int widest = 0;
    for (int sheet = 0; sheet < sharing->sheet_count; sheet++) {
        const int count = span_count(other == slab ? sharing_holding(sharing, slab, sheet)->span
                                                   : sharing_common(sharing, slab, other, sheet));
        widest = MAX(widest, count);
    }
    return widest;
}

int64_t overlap_footprint(const struct sharing *sharing, int worker)
{
    int64_t neighbours = 0;
    FOR_SPAN (slab, sharing->worker_slabs[worker])
        for (int other = 0; other < sharing->slab_count; other++)
            neighbours += other == slab || widest_piece(sharing, slab, other) > 0;
    return sharing_any(sharing) ? neighbours * sharing->sheet_count * (int64_t)sizeof(struct piece)
                                : 0;
}

static sartre_status find_neighbours(struct holder *holder, const struct sharing *sharing, int slab,
                                     struct error *error)
{
    TRY(ALLOCATE(holder->neighbours, sharing->slab_count, error));
    for (int worker = 0; worker < sharing->worker_count; worker++)
        FOR_SPAN (other, sharing->worker_slabs[worker]) {
            const int widest = widest_piece(sharing, slab, other);
            if (other == slab)
                holder->self = holder->neighbour_count;
            if (other == slab || widest > 0)
                holder->neighbours[holder->neighbour_count++] =
                    (struct neighbour){other, worker, widest};
        }
    return SARTRE_OK;
}

/* A message between two workers is ordered by sending slab, receiving slab, sheet and line.
 * This is where one pair of slabs starts in it, in floats. */
static int64_t pair_start(const struct sharing *sharing, struct neighbour from, struct neighbour to,
                          int round)
{
    int64_t pitches = 0;
    FOR_SPAN (a, sharing->worker_slabs[from.worker])
        FOR_SPAN (b, sharing->worker_slabs[to.worker])
            if (a < from.slab || (a == from.slab && b < to.slab))
                FOR_SPAN (sheet, sharing->rounds[round])
                    pitches +=
                        sharing_pitch(sharing, span_count(sharing_common(sharing, a, b, sheet)));
    return pitches * sharing->lines;
}

static void list_pieces(const struct overlap *overlap, const struct holder *holder, int index,
                        int round, struct piece *pieces)
{
    const struct sharing *sharing = overlap->sharing;
    const struct neighbour self = holder->neighbours[holder->self],
                           other = holder->neighbours[index];
    int64_t sent = pair_start(sharing, self, other, round);
    int64_t received = pair_start(sharing, other, self, round) +
                       exchange_arrival(overlap->exchange, other.worker, self.worker).offset / 4;
    FOR_SPAN (sheet, sharing->rounds[round]) {
        struct piece *piece = &pieces[(int64_t)sheet * holder->neighbour_count + index];
        const struct holding *own = sharing_holding(sharing, self.slab, sheet);
        const struct span common = sharing_common(sharing, self.slab, other.slab, sheet);
        const int pitch = sharing_pitch(sharing, span_count(common));
        if (index == holder->self)
            *piece = (struct piece){own->offset, 0, own->span.first, own->span.end, own->pitch, 0};
        else
            *piece = (struct piece){sent, received, common.first, common.end, pitch, 0};
        sent += (int64_t)pitch * sharing->lines;
        received += (int64_t)pitch * sharing->lines;
    }
}

static sartre_status upload_pieces(struct overlap *overlap, struct holder *holder,
                                   struct error *error)
{
    const int64_t count = (int64_t)overlap->sharing->sheet_count * holder->neighbour_count;
    struct piece *pieces;
    TRY(ALLOCATE(pieces, count, error));
    for (int round = 0; round < overlap->sharing->round_count; round++)
        for (int i = 0; i < holder->neighbour_count; i++)
            list_pieces(overlap, holder, i, round, pieces);
    const sartre_status status = device_allocate(overlap->device, count * (int64_t)sizeof *pieces,
                                                 pieces, &holder->pieces, error);
    free(pieces);
    return status;
}

sartre_status overlap_open(struct overlap **opened, const struct sharing *sharing,
                           struct exchange *exchange, int worker, struct error *error)
{
    if (!sharing_any(sharing))
        return SARTRE_OK;

    struct device *device = exchange->ports[worker].device;
    TRY(ALLOCATE(*opened, 1, error));
    struct overlap *overlap = *opened;
    *overlap = (struct overlap){
        sharing, exchange, device, worker,
        .kernels = {[PACK] = {"pack", LANE_PACKING, NULL}, [SUM] = {"sum", LANE_PACKING, NULL}}};
    const struct span slabs = sharing->worker_slabs[worker];
    TRY(ALLOCATE(overlap->holders, span_count(slabs), error));
    overlap->holder_count = span_count(slabs);
    for (int i = 0; i < overlap->holder_count; i++) {
        TRY(find_neighbours(&overlap->holders[i], sharing, slabs.first + i, error));
        TRY(upload_pieces(overlap, &overlap->holders[i], error));
    }
    const char *sources[] = {pieces_source, overlap_source};
    return kernels_build(device, sources, COUNT(sources),
                         sharing->narrow ? "-DNARROW=1" : "-DNARROW=0", overlap->kernels,
                         KERNEL_COUNT, error);
}

void overlap_close(struct overlap *overlap)
{
    if (!overlap)
        return;
    kernels_release(overlap->kernels, KERNEL_COUNT);
    for (int i = 0; i < overlap->holder_count; i++) {
        device_release(overlap->device, &overlap->holders[i].pieces);
        free(overlap->holders[i].neighbours);
    }
    free(overlap->holders);
    free(overlap);
}

/* With a work-item for each of `widest` indices in each run of lines. */
static struct launch launch_over(const struct sharing *sharing, int widest, int run, int round)
{
    return (struct launch){
        {(int64_t)widest * divide_up(sharing->lines, run), span_count(sharing->rounds[round]), 1},
        GROUP};
}

/* The first of a holder's neighbours, from `index` on, with which it shares values in this round.
 */
static int next_sharer(const struct sharing *sharing, const struct holder *holder, int round,
                       int index)
{
    for (; index < holder->neighbour_count; index++)
        FOR_SPAN (sheet, sharing->rounds[round])
            if (span_count(sharing_common(sharing, holder->neighbours[holder->self].slab,
                                          holder->neighbours[index].slab, sheet)) > 0)
                return index;
    return index;
}

/* A launch for one neighbour would take hardly less time than one for several. */
static sartre_status pack(struct overlap *overlap, const struct holder *holder, int round,
                          cl_mem values, struct error *error)
{
    const struct sharing *sharing = overlap->sharing;
    for (int index = next_sharer(sharing, holder, round, 0); index < holder->neighbour_count;) {
        struct parcel parcels[PARCELS] = {0};
        cl_mem messages[PARCELS] = {0};
        int count = 0, widest = 0;
        for (; count < PARCELS && index < holder->neighbour_count; count++) {
            const struct neighbour *neighbour = &holder->neighbours[index];
            const struct place target =
                exchange_target(overlap->exchange, overlap->worker, neighbour->worker);
            parcels[count] = (struct parcel){target.offset / 4, .neighbour = index};
            messages[count] = target.buffer;
            widest = MAX(widest, neighbour->widest);
            index = next_sharer(sharing, holder, round, index + 1);
        }
        struct launch launch = launch_over(sharing, sharing->narrow ? GROUP : widest, 1, round);
        launch.items[2] = count;
        TRY(kernel_launch(overlap->device, &overlap->kernels[PACK], launch,
                          ARGUMENTS(BUFFER(holder->pieces), ARGUMENT(holder->neighbour_count),
                                    ARGUMENT(holder->self), ARGUMENT(sharing->rounds[round].first),
                                    ARGUMENT(sharing->lines), BUFFER(values), ARGUMENT(parcels[0]),
                                    BUFFER(messages[0]), ARGUMENT(parcels[1]), BUFFER(messages[1]),
                                    ARGUMENT(parcels[2]), BUFFER(messages[2])),
                          error));
    }
    return SARTRE_OK;
}

sartre_status overlap_send(struct overlap *overlap, int round, const cl_mem *buffers,
                           struct error *error)
{
    if (!overlap)
        return SARTRE_OK;
    int64_t bytes[MAX_WORKERS];
    for (int peer = 0; peer < overlap->sharing->worker_count; peer++)
        bytes[peer] = sharing_message_bytes(overlap->sharing, overlap->worker, peer, round);
    TRY(exchange_begin(overlap->exchange, overlap->worker, bytes, error));
    for (int i = 0; i < overlap->holder_count; i++)
        TRY(pack(overlap, &overlap->holders[i], round, buffers[i], error));
    return exchange_send(overlap->exchange, overlap->worker, error);
}

sartre_status overlap_sum(struct overlap *overlap, int round, const cl_mem *buffers,
                          struct error *error)
{
    if (!overlap)
        return SARTRE_OK;
    const struct sharing *sharing = overlap->sharing;
    TRY(exchange_receive(overlap->exchange, overlap->worker, error));
    cl_mem inbox = exchange_arrival(overlap->exchange, overlap->worker, overlap->worker).buffer;
    for (int i = 0; i < overlap->holder_count; i++) {
        const struct holder *holder = &overlap->holders[i];
        TRY(kernel_launch(
            overlap->device, &overlap->kernels[SUM],
            launch_over(sharing, holder->neighbours[holder->self].widest, SUMMED_LINES, round),
            ARGUMENTS(BUFFER(holder->pieces), ARGUMENT(holder->neighbour_count),
                      ARGUMENT(holder->self), ARGUMENT(sharing->rounds[round].first),
                      ARGUMENT(sharing->lines), BUFFER(buffers[i]), BUFFER(inbox)),
            error));
    }
    return exchange_end(overlap->exchange, overlap->worker, error);
}
