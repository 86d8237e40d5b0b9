#include "projectors/variant.h"

#include "data/geometry/facing_filters.h"

extern const struct variant stack_tensors, stack_halves, stack_floats, planes_halves, planes_floats;

const struct variant *const variants[] = {&stack_tensors, &stack_halves,  &stack_floats,
                                          &planes_halves, &planes_floats, NULL};

const struct variant *variant_choose(struct request request, const struct variant *only,
                                     struct tuning *tuning)
{
    const struct schedule *schedule = request.plan->schedule;
    request.depth = span_count(request.plan->slabs[request.slab].slices);
    request.few_views = schedule->view_count <= FEW_VIEWS * schedule->subset_count;
    bool allowed = !only;
    for (const struct variant *const *variant = variants;; variant++) {
        allowed |= *variant == only;
        if (!*variant || (allowed && (*variant)->tune(tuning, request) &&
                          (request.kernels != KERNELS_PORTABLE || !tuning->halves)))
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
