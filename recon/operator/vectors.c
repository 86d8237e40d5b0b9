#include "recon/operator/vectors.h"

#include "partition/memory/arithmetic.h"
#include "recon/operator/weighting.h"

struct operands {
    const struct array *x, *y, *weights;
    struct formula formula;
    const struct grid *window;
    double (*extremes)[2]; /* [worker] */
};

static sartre_status combine_slab(struct linear_operator *op, struct store *store, int slab,
                                  const void *context, struct error *error)
{
    (void)op;
    const struct operands *job = context;
    return slab_combine(store, slab, job->formula, job->x, job->y, (struct span){0, INT32_MAX},
                        error);
}

sartre_status array_combine(struct linear_operator *op, struct formula formula,
                            const struct array *x, const struct array *y, struct error *error)
{
    return operator_each_slab(op, combine_slab, &(struct operands){x, y, .formula = formula},
                              error);
}

sartre_status array_axpby(struct linear_operator *op, double a, const struct array *x, double b,
                          const struct array *y, struct error *error)
{
    return array_combine(op,
                         (struct formula){OPERATION_AXPBY, (float)a, (float)b, -INFINITY, INFINITY},
                         a != 0 ? x : NULL, y, error);
}

sartre_status array_multiply(struct linear_operator *op, const struct array *x,
                             const struct array *y, struct error *error)
{
    return array_combine(op, (struct formula){OPERATION_MULTIPLY, 1, 1, -INFINITY, INFINITY}, x, y,
                         error);
}

sartre_status array_clamp(struct linear_operator *op, const struct array *y, struct limits limits,
                          struct error *error)
{
    if (isinf(limits.low) && isinf(limits.high))
        return SARTRE_OK;
    return array_combine(
        op, (struct formula){OPERATION_AXPBY, 0, 1, (float)limits.low, (float)limits.high}, NULL, y,
        error);
}

struct measuring {
    slab_measure *task;
    const void *context;
    double *parts; /* [slab] */
};

static sartre_status measure_slab(struct linear_operator *op, struct store *store, int slab,
                                  const void *context, struct error *error)
{
    const struct measuring *job = context;
    return job->task(op, store, slab, job->context, &job->parts[slab], error);
}

sartre_status operator_sum_slabs(struct linear_operator *op, slab_measure *task,
                                 const void *context, double *sum, struct error *error)
{
    double parts[MAX_WORKERS * MAX_SLABS_A_WORKER] = {0};
    TRY(operator_each_slab(op, measure_slab, &(struct measuring){task, context, parts}, error));
    ranks_combine(&op->hardware.ranks, SUM_DOUBLES, parts, op->pair.plan.slab_count);
    *sum = 0;
    for (int i = 0; i < op->pair.plan.slab_count; i++)
        *sum += parts[i];
    return SARTRE_OK;
}

static sartre_status dot_slab(struct linear_operator *op, struct store *store, int slab,
                              const void *context, double *part, struct error *error)
{
    const struct operands *job = context;
    return slab_dot(store, slab, job->weights, job->x, job->y, scale_to_one(op->largest), part,
                    error);
}

sartre_status array_weighted_dot(struct linear_operator *op, const struct array *weights,
                                 const struct array *x, const struct array *y, double *dot,
                                 struct error *error)
{
    return operator_sum_slabs(op, dot_slab, &(struct operands){x, y, .weights = weights}, dot,
                              error);
}

sartre_status array_dot(struct linear_operator *op, const struct array *x, const struct array *y,
                        double *dot, struct error *error)
{
    const bool weighted = x->kind == ARRAY_RAYS && op->demands.weighted;
    return array_weighted_dot(op, weighted ? &weights_array : NULL, x, y, dot, error);
}

static sartre_status survey_slab(struct linear_operator *op, struct store *store, int slab,
                                 const void *context, struct error *error)
{
    const struct operands *job = context;
    return slab_extremes(store, slab, job->x, job->window,
                         job->extremes[op->pair.plan.slabs[slab].worker], error);
}

sartre_status array_range(struct linear_operator *op, const struct array *x,
                          const struct grid *window, struct limits *range, struct error *error)
{
    double extremes[MAX_WORKERS][2], all[] = {-INFINITY, -INFINITY};
    for (int i = 0; i < 2 * MAX_WORKERS; i++)
        extremes[i / 2][i % 2] = -INFINITY;
    TRY(operator_each_slab(op, survey_slab,
                           &(struct operands){x, .window = window, .extremes = extremes}, error));
    for (int i = 0; i < 2 * MAX_WORKERS; i++)
        all[i % 2] = fmax(all[i % 2], extremes[i / 2][i % 2]);
    ranks_combine(&op->hardware.ranks, MAX_DOUBLES, all, 2);
    *range = (struct limits){-all[1], all[0]};
    return SARTRE_OK;
}

sartre_status array_bound(struct linear_operator *op, const struct array *x, double *largest,
                          struct error *error)
{
    struct limits range;
    TRY(array_range(op, x, NULL, &range, error));
    *largest = fmax(*largest, fmax(-range.low, range.high));
    return SARTRE_OK;
}
