/* Total variation: R(x) is the sum of |grad x|, with differences from voxel to voxel. tv.cl has the
 * method. Each prox goes on from the dual field that the last one left. */
#include "recon/operator/average.h"
#include "recon/operator/stencil.h"
#include "recon/priors/prior.h"

static const char source[] = {
#include "recon/priors/tv/tv.cl.inc"
    0};

enum { ASCEND, DENOISE };

static const struct stencil stencil = {source, {"ascend", "denoise"}};
static const struct array duals[] = {{"dual x", ARRAY_VOLUME, .halo = 1, .saved = true},
                                     {"dual y", ARRAY_VOLUME, .halo = 1, .saved = true},
                                     {"dual z", ARRAY_VOLUME, .halo = 1, .saved = true}};

/* The factors were fitted to phantoms, from few views and from noisy ones. */
static double weigh(struct contrast contrast)
{
    return 0.03 * contrast.typical + 0.18 * contrast.noise;
}

static void declare(struct demands *demands, bool once)
{
    arrays_add(&demands->arrays, &spare_array);
    for (int i = 0; i < COUNT(duals); i++)
        arrays_add(&demands->arrays, &duals[i]);
    demands->stencil = &stencil;
    demands->halo_rounds = once ? 60 : 10;
}

static sartre_status prox(struct linear_operator *op, double weight, struct limits limits,
                          struct error *error)
{
    const struct stencil_call ascend = {ASCEND,
                                        {{&volume_array, USE_READ},
                                         {duals, USE_CHANGE},
                                         {duals + 1, USE_CHANGE},
                                         {duals + 2, USE_CHANGE}},
                                        .exchanges = true,
                                        .parameters = {(float)weight}};
    const struct stencil_call denoise = {DENOISE,
                                         {{&volume_array, USE_CHANGE},
                                          {duals, USE_READ},
                                          {duals + 1, USE_READ},
                                          {duals + 2, USE_READ},
                                          {&spare_array, USE_READ}},
                                         .parameters = {(float)limits.low, (float)limits.high}};
    TRY(array_axpby(op, 1, &volume_array, 0, &spare_array, error));
    TRY(operator_apply(op, &denoise, error));
    for (int step = 0; step < op->demands.halo_rounds; step++) {
        TRY(operator_apply(op, &ascend, error));
        TRY(operator_apply(op, &denoise, error));
    }
    return slices_follow_owners(op, error);
}

const struct prior tv_prior = {"total variation", .reach = 16, weigh, declare, prox};
