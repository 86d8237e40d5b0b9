#include "projectors/variant.h"

extern const struct variant stack_halves, stack_floats, upright_halves, portable_floats;

const struct variant *const variants[] = {&stack_halves, &stack_floats, &upright_halves,
                                          &portable_floats, NULL};

const struct variant *variant_choose(struct request request, const struct variant *only,
                                     struct tuning *tuning)
{
    const struct schedule *schedule = request.plan->schedule;
    request.depth = span_count(request.plan->slabs[request.slab].slices);
    request.for_gpu = !request.device->is_cpu || request.kernels >= KERNELS_NO_PTX;
    request.few_views = schedule->view_count <= 4 * schedule->subset_count;
    only = request.kernels == KERNELS_PORTABLE ? &portable_floats : only;
    for (const struct variant *const *variant = variants;; variant++) {
        const bool allowed = !only || *variant == only || *variant == &portable_floats;
        if (allowed && (!request.exact || (*variant)->transpose) &&
            (*variant)->tune(tuning, request))
            return *variant;
    }
}

int power_covering(int count, int limit)
{
    int power = 1;
    while (power < count && power < limit)
        power *= 2;
    return power;
}

struct tuning tuning_with_groups(struct tuning tuning, struct request request, int group)
{
    tuning.group = tuning.forward_group =
        request.for_gpu && request.device->max_group >= group ? group : 64;
    tuning.chunks_first = request.for_gpu && request.few_views;
    for (tuning.tile = 1; tuning.tile * tuning.tile < tuning.group / tuning.back.lanes;)
        tuning.tile *= 2;
    return tuning;
}
