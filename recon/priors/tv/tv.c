/* Total variation: R(x) is the sum of g = |grad x|, with differences from voxel to voxel. Huber's
 * penalty rounds that off: it sums g^2 / (2 edge) where g is below the edge, and g - edge / 2
 * elsewhere. tv.cl has the method for both. */
#include "recon/operator/average.h"
#include "recon/operator/stencil.h"
#include "recon/priors/prior.h"

static const char source[] = {
#include "recon/priors/tv/tv.cl.inc"
    0};

enum { ASCEND, DENOISE, FIND_STRIDES };

static const struct stencil stencil = {source, {"ascend", "denoise", "find_strides"}};
static const struct array duals[] = {{"dual x", ARRAY_VOLUME, .halo = 1, .saved = true},
                                     {"dual y", ARRAY_VOLUME, .halo = 1, .saved = true},
                                     {"dual z", ARRAY_VOLUME, .halo = 1, .saved = true}};
static const struct array strides = {"dual strides", ARRAY_VOLUME, .halo = 1};

/* The factors were fitted to the phantoms of docs/priors.md, from few views and from noisy ones.
 * In a descent the noise counts more than in proportion, since more of it leaves only larger
 * features to keep. An object that is few pixels wide has thin features, which must not be lost. */
static struct penalty advise_tv(struct contrast contrast, enum prior_use use)
{
    if (use != PRIOR_IN_EACH_STEP)
        return (struct penalty){.weight = 0.03 * contrast.typical + 0.18 * contrast.noise};
    const double noise = contrast.typical > 0 ? contrast.noise / contrast.typical : 0;
    const double part = hypot(0.13, 2.7 * pow(noise, 4.0 / 3)) * fmin(contrast.width / 120.0, 1);
    return (struct penalty){part * contrast.typical, .quadratic = 0.065};
}

/* A wider edge kept more of the textured phantom's slopes, but blurred the others' faint parts. */
static struct penalty advise_huber(struct contrast contrast, enum prior_use use)
{
    struct penalty penalty = advise_tv(contrast, use);
    penalty.edge = 0.05 * contrast.typical;
    return penalty;
}

static void declare(struct demands *demands, enum prior_use use)
{
    arrays_add(&demands->arrays, &spare_array);
    for (int i = 0; i < COUNT(duals); i++)
        arrays_add(&demands->arrays, &duals[i]);
    if (use == PRIOR_IN_EACH_STEP)
        arrays_add(&demands->arrays, &strides);
    demands->stencil = &stencil;
    /* A descent changes so little from step to step that one round for each subset keeps up. */
    demands->halo_rounds = use == PRIOR_ONCE                 ? 60
                           : use == PRIOR_BETWEEN_ITERATIONS ? 10
                                                             : demands->subsets;
}

static sartre_status prepare(struct linear_operator *op, const struct array *steps,
                             struct error *error)
{
    const struct stencil_call call = {
        FIND_STRIDES, {{steps, .use = USE_READ}, {&strides, .use = USE_CHANGE}}, .exchanges = true};
    return operator_apply(op, &call, error);
}

static sartre_status prox(struct linear_operator *op, struct proximal map, struct error *error)
{
    const struct penalty penalty = map.penalty;
    const struct stencil_call ascend = {
        ASCEND,
        {{map.x, .use = USE_READ},
         {duals, .use = USE_CHANGE},
         {duals + 1, .use = USE_CHANGE},
         {duals + 2, .use = USE_CHANGE},
         {map.steps ? &strides : NULL, USE_READ, true}},
        .exchanges = true,
        .parameters = {(float)penalty.weight, (float)(penalty.edge / penalty.weight),
                       (float)map.length, (float)penalty.quadratic}};
    const struct stencil_call denoise = {
        DENOISE,
        {{map.x, .use = USE_CHANGE},
         {duals, .use = USE_READ},
         {duals + 1, .use = USE_READ},
         {duals + 2, .use = USE_READ},
         {&spare_array, .use = USE_READ},
         {map.steps, USE_READ, true}},
        .parameters = {(float)map.limits.low, (float)map.limits.high, (float)map.length}};
    TRY(array_axpby(op, 1, map.x, 0, &spare_array, error));
    TRY(operator_apply(op, &denoise, error));
    for (int round = 0; round < map.rounds; round++) {
        TRY(operator_apply(op, &ascend, error));
        TRY(operator_apply(op, &denoise, error));
    }
    return slices_follow_owners(op, map.x, error);
}

const struct prior tv_prior = {"total variation", .reach = 16, false, advise_tv,
                               declare,           prepare,     prox};
const struct prior huber_prior = {"Huber's penalty", .reach = 16, true, advise_huber,
                                  declare,           prepare,     prox};
