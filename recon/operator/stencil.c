#include "recon/operator/stencil.h"

#include "exchange/halo.h"
#include "partition/memory/slices.h"

static const char box_source[] = {
#include "partition/memory/box.h.inc"
    0};

sartre_status stencil_build(struct linear_operator *op, int worker, struct error *error)
{
    const struct stencil *stencil = op->demands.stencil;
    int count = 0;
    for (; stencil && count < COUNT(stencil->kernels) && stencil->kernels[count]; count++)
        op->stencils[worker][count].name = stencil->kernels[count];
    return stencil ? kernels_build(&op->workers.devices[worker],
                                   (const char *[]){box_source, stencil->source}, 2, "",
                                   op->stencils[worker], count, error)
                   : SARTRE_OK;
}

struct application {
    struct linear_operator *op;
    const struct stencil_call *call;
};

static sartre_status send_halos(struct linear_operator *op, int worker, const struct array *array,
                                struct error *error)
{
    const struct plan *plan = &op->pair.plan;
    struct store *store = &op->stores[worker];
    TRY(halo_begin(op->exchange, plan, worker, error));
    FOR_SPAN (slab, store->slabs)
        for (enum side side = SIDE_BELOW; side <= SIDE_ABOVE; side += 2) {
            const struct span own = plan->slabs[slab].own;
            const struct place target = halo_target(op->exchange, plan, slab, side);
            if (target.buffer)
                TRY(slab_export_slice(store, slab, array,
                                      side == SIDE_BELOW ? own.first : own.end - 1, target, error));
        }
    TRY(exchange_send(op->exchange, worker, error));
    return exchange_receive(op->exchange, worker, error);
}

static sartre_status launch(struct linear_operator *op, int worker, int slab,
                            const struct stencil_call *call, struct error *error)
{
    const struct plan *plan = &op->pair.plan;
    const struct grid *grid = &op->pair.matrices.grid;
    const struct span own = plan->slabs[slab].own;
    const struct place below = halo_arrival(op->exchange, plan, slab, SIDE_BELOW),
                       above = halo_arrival(op->exchange, plan, slab, SIDE_ABOVE);
    const float *given = call->parameters;
    const struct stencil_site site = {below.offset / 4, above.offset / 4,
                                      own.first,        own.end,
                                      grid->nz,         {given[0], given[1], given[2], given[3]}};
    cl_mem halos = below.buffer ? below.buffer : above.buffer;
    struct box boxes[COUNT(call->arrays)] = {0};
    struct operand operands[COUNT(call->arrays)] = {0};
    struct argument arguments[2 * COUNT(call->arrays) + 3] = {ARGUMENT(site), BUFFER(halos)};
    for (int i = 0; i < COUNT(call->arrays); i++) {
        const struct array *array = call->arrays[i].array;
        if (array) {
            boxes[i] = layout_volume(&op->pair.layouts[slab], array);
            TRY(store_take(&op->stores[worker], slab, array, 0, call->arrays[i].use, &operands[i],
                           error));
        } else if (!call->arrays[i].optional) {
            break;
        }
        arguments[2 * i + 2] = ARGUMENT(boxes[i]);
        arguments[2 * i + 3] = BUFFER(operands[i].buffer);
    }
    const struct launch items = {{(int64_t)grid->nx * (span_count(own) + 2), grid->ny, 1},
                                 op->pair.projectors[slab].tuning.group};
    return kernel_launch(&op->workers.devices[worker], &op->stencils[worker][call->kernel], items,
                         arguments, error);
}

static sartre_status apply_on_worker(void *context, int worker, struct error *error)
{
    const struct application *job = context;
    if (job->call->exchanges)
        TRY(send_halos(job->op, worker, job->call->arrays->array, error));
    FOR_SPAN (slab, job->op->stores[worker].slabs)
        TRY(launch(job->op, worker, slab, job->call, error));
    return job->call->exchanges ? exchange_end(job->op->exchange, worker, error) : SARTRE_OK;
}

sartre_status operator_apply(struct linear_operator *op, const struct stencil_call *call,
                             struct error *error)
{
    return workers_run(&op->workers, apply_on_worker, &(struct application){op, call}, error);
}
