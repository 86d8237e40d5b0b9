#include "partition/memory/arithmetic.h"

/* One launch's part of a slab: all of a volume, or one view's rays. */
struct part {
    struct box box;
    struct span counted; /* the z that this slab answers for */
    struct operand x, y, weights;
};

struct operands {
    const struct array *x, *y; /* one may be NULL */
    enum use x_use, y_use;
    const struct array *weights; /* or NULL */
    float y_scale;               /* as for store_take_as */
};

typedef sartre_status part_task(struct store *store, const struct part *part, const void *context,
                                struct error *error);

static sartre_status for_parts(struct store *store, int slab, struct operands arrays,
                               part_task *task, const void *context, struct error *error)
{
    const struct layout *layout = &store->layouts[slab];
    const struct schedule *schedule = layout->plan->schedule;
    const struct array *either = arrays.x ? arrays.x : arrays.y;
    struct part part = {layout_volume(layout, either), .counted = layout->slab->own};
    for (int subset = 0; subset < schedule->subset_count; subset++) {
        if (arrays.x)
            TRY(store_take(store, slab, arrays.x, subset, arrays.x_use, &part.x, error));
        if (arrays.y)
            TRY(store_take_as(store, slab, arrays.y, subset, arrays.y_use, arrays.y_scale, &part.y,
                              error));
        if (arrays.weights)
            TRY(store_take(store, slab, arrays.weights, subset, USE_READ, &part.weights, error));
        if (either->kind == ARRAY_VOLUME)
            return task(store, &part, context, error);
        FOR_SPAN (step, schedule->subsets[subset]) {
            part.box = layout_band(layout, subset, step);
            part.counted = layout->slab->bands[step].counted;
            TRY(task(store, &part, context, error));
        }
    }
    return SARTRE_OK;
}

struct combination_task {
    struct formula formula;
    struct span z;
};

static sartre_status combine_part(struct store *store, const struct part *part, const void *context,
                                  struct error *error)
{
    const struct combination_task *task = context;
    const struct box box = box_cut(part->box, task->z);
    return kernel_launch(store->device, &store->kernels[STORE_COMBINE],
                         (struct launch){{(int64_t)box.nx * box.depth, box.ny, 1}, STORE_GROUP},
                         ARGUMENTS(ARGUMENT(box), ARGUMENT(task->formula), BUFFER(part->x.buffer),
                                   ARGUMENT(part->x.start), BUFFER(part->y.buffer),
                                   ARGUMENT(part->y.start), ARGUMENT(part->y.scale),
                                   BUFFER(part->weights.buffer), ARGUMENT(part->weights.start)),
                         error);
}

sartre_status slab_combine(struct store *store, int slab, struct formula formula,
                           const struct array *x, const struct array *y, struct span z,
                           struct error *error)
{
    const enum use x_use = formula.operation == OPERATION_EXTRAPOLATE ? USE_CHANGE : USE_READ;
    return for_parts(store, slab, (struct operands){x, y, x_use, USE_CHANGE, NULL, 0}, combine_part,
                     &(struct combination_task){formula, z}, error);
}

sartre_status slab_combine_weighted(struct store *store, int slab, struct formula formula,
                                    const struct array *weights, const struct array *x,
                                    const struct array *y, float y_scale, struct error *error)
{
    return for_parts(store, slab, (struct operands){x, y, USE_READ, USE_CHANGE, weights, y_scale},
                     combine_part, &(struct combination_task){formula, {0, INT32_MAX}}, error);
}

sartre_status slab_multiply_rays(struct store *store, int slab, int subset, struct operand weights,
                                 struct operand rays, struct operand product, struct error *error)
{
    const struct layout *layout = &store->layouts[slab];
    const struct combination_task copy = {{OPERATION_AXPBY, 1, 0, -INFINITY, INFINITY},
                                          {0, INT32_MAX}};
    FOR_SPAN (step, layout->plan->schedule->subsets[subset]) {
        const struct part part = {layout_band(layout, subset, step), .x = rays, product, weights};
        TRY(combine_part(store, &part, &copy, error));
    }
    return SARTRE_OK;
}

struct box box_window(struct box box, int nz, const struct grid *window)
{
    const int below = (nz - window->nz) / 2;
    box.origin += (int64_t)(box.nx - window->nx) / 2 * box.x_stride +
                  (int64_t)(box.ny - window->ny) / 2 * box.y_stride;
    box.nx = window->nx;
    box.ny = window->ny;
    return box_cut(box, (struct span){below, below + window->nz});
}

struct reduction {
    const struct array *weights;
    const struct grid *window;
    float scale;
    int skips_nan, items;
    const float *totals; /* two for each work-item, once they have been read */
};

static sartre_status reduce_part(struct store *store, const struct part *part, const void *context,
                                 struct error *error)
{
    const struct reduction *task = context;
    struct box box = box_cut(part->box, part->counted);
    if (task->window)
        box = box_window(box, store->layouts->plan->matrices->grid.nz, task->window);
    const int64_t items = MIN((int64_t)box.nx * box.depth, task->items);
    return kernel_launch(
        store->device, &store->kernels[STORE_REDUCE], (struct launch){{items, 1, 1}, STORE_GROUP},
        ARGUMENTS(ARGUMENT(box), ARGUMENT(task->skips_nan), ARGUMENT(task->scale),
                  BUFFER(part->x.buffer), ARGUMENT(part->x.start), BUFFER(part->y.buffer),
                  ARGUMENT(part->y.start), BUFFER(part->weights.buffer),
                  ARGUMENT(part->weights.start), BUFFER(store->scratch)),
        error);
}

/* The totals pass through the scratch buffer and the staging. 65,536 work-items fill a GPU. */
static sartre_status reduce(struct store *store, int slab, const struct array *x,
                            const struct array *y, struct reduction *task, struct error *error)
{
    const struct layout *layout = &store->layouts[slab];
    const int64_t room = MIN(layout->scratch_bytes, layout->staging_bytes) / 8;
    task->items = (int)MIN(room / STORE_GROUP * STORE_GROUP, 65536);
    task->skips_nan = x->kind == ARRAY_RAYS;
    task->totals = store->staging.halves[0].memory;
    const int64_t bytes = INT64_C(8) * task->items;
    TRY(device_fill(store->device, store->scratch, bytes, y ? 0 : -INFINITY, error));
    TRY(for_parts(store, slab, (struct operands){x, y, USE_READ, USE_READ, task->weights, 0},
                  reduce_part, task, error));
    return device_read(store->device, store->scratch, 0, bytes, store->staging.halves[0].memory,
                       error);
}

sartre_status slab_dot(struct store *store, int slab, const struct array *weights,
                       const struct array *x, const struct array *y, double scale, double *dot,
                       struct error *error)
{
    struct reduction task = {weights, .scale = (float)scale};
    TRY(reduce(store, slab, x, y, &task, error));
    *dot = 0;
    for (int i = 0; i < 2 * task.items; i++)
        *dot += task.totals[i] / (scale * scale);
    return SARTRE_OK;
}

sartre_status slab_extremes(struct store *store, int slab, const struct array *x,
                            const struct grid *window, double extremes[2], struct error *error)
{
    struct reduction task = {.window = window};
    TRY(reduce(store, slab, x, NULL, &task, error));
    for (int i = 0; i < 2 * task.items; i++)
        extremes[i % 2] = fmax(extremes[i % 2], task.totals[i]);
    return SARTRE_OK;
}
