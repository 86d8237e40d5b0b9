/* The standard checks of some devices, on scans small enough for a CPU. */
#include "recon/cli/study/checks.h"

#include "data/phantom/phantom.h"
#include "recon/settings/values.h"

#include <stdio.h>

enum { SIZE = 48, VIEWS = 72, LEAST_SLABS = 3 };

/* The phantom is lopsided, so that a mirrored axis shows. */
static const struct ellipsoid body[] = {
    {0.02, {0.8, 0.7, 0.72}, {0.05, -0.1, 0.03}, 20},
    {0.03, {0.2, 0.3, 0.25}, {0.35, 0.15, 0.1}, -35},
    {-0.015, {0.25, 0.15, 0.25}, {-0.3, -0.3, -0.15}, 60},
};

struct bench {
    const struct hardware *hardware;
    struct checks *checks;
    struct geometry geometry;
    struct image projections;
    struct specimen specimen;
    struct run_record one_slab;
};

static struct check check_of(const struct bench *bench, const char *who, const char *what,
                             double limit)
{
    struct check check = {.value = NAN, .limit = limit};
    snprintf(check.name, sizeof check.name, "%s, %s: %s", beam_names[bench->geometry.beam], who,
             what);
    return check;
}

static sartre_status check_projectors(struct bench *bench, int device, struct error *error)
{
    struct hardware alone;
    hardware_repeat(&alone, bench->hardware, device, 1);
    char who[32];
    snprintf(who, sizeof who, "device %d", alone.devices.entries->index);
    struct check checks[] = {check_of(bench, who, "projection against exact integrals", 0.03),
                             check_of(bench, who, "axis, in pixels", MAX_SHIFT),
                             check_of(bench, who, "adjoint in float32", 1e-5),
                             check_of(bench, who, "adjoint", 1e-3)};
    struct agreement agreement = {NAN, NAN};
    measure_pair(&bench->specimen, &alone, &agreement, &checks[3].value, &checks[3].reason);
    checks[0].value = agreement.error;
    checks[1].value = agreement.shift;
    checks[0].reason = checks[1].reason = checks[3].reason;
    alone.kernels = KERNELS_PORTABLE;
    measure_pair(&bench->specimen, &alone, &agreement, &checks[2].value, &checks[2].reason);
    for (int i = 0; i < COUNT(checks); i++)
        TRY(checks_add(bench->checks, checks[i], error));
    return SARTRE_OK;
}

/* Every algorithm, and then the first with every prior. */
static sartre_status check_algorithms(struct bench *bench, struct error *error)
{
    const struct problem *problem = &bench->specimen.problem;
    for (int i = 0; i < ALGORITHM_COUNT + PRIOR_COUNT; i++) {
        struct method method = method_default();
        if (i < ALGORITHM_COUNT)
            method.algorithm = (enum algorithm)i;
        else
            method.weights[i - ALGORITHM_COUNT] = WEIGHT_AUTO;
        TRY(method_complete(&method, problem->geometry, &problem->grid, error));
        TRY(method_weigh_prior(&method, problem, error));
        struct check check =
            check_of(bench, i < ALGORITHM_COUNT ? algorithm_names[i] : method_prior(&method)->title,
                     "error from the phantom", 0.1);
        measure_solution(problem, &method, bench->hardware, &bench->specimen.truth, &check.value,
                         &check.reason);
        TRY(checks_add(bench->checks, check, error));
    }
    return SARTRE_OK;
}

/* Compares many slabs with one. The method has a prior, so that halos travel as well as rows. */
static sartre_status check_slabs(struct bench *bench, struct error *error)
{
    const struct hardware *given = bench->hardware;
    const struct problem *problem = &bench->specimen.problem;
    const struct method method = {ALGORITHM_OS_SART, 2, 6, .relax = 1, .limits = {0, INFINITY},
                                  .weights = {1e-4}};
    struct hardware one, many = *given;
    hardware_repeat(&one, given, 0, 1);
    if (given->devices.count == 1)
        hardware_repeat(&many, given, 0, LEAST_SLABS);
    one.kernels = many.kernels = KERNELS_PORTABLE;
    many.sync = SYNC_SUBSET;
    TRY(reconstruct((struct run){problem, &method, .hardware = &one}, &bench->one_slab, error));
    const struct strategy *stated = given->exchange.strategy;
    for (int i = 0; stated ? i == 0 : strategy_at(i) != NULL; i++) {
        many.exchange.strategy = stated ? stated : strategy_at(i);
        char what[64];
        snprintf(what, sizeof what, "%d slabs against one", many.devices.count);
        struct check check = check_of(bench, strategy_name(many.exchange.strategy), what, 1e-5);
        if (!stated && exchange_possible(many.exchange, &many.devices, &check.reason) != SARTRE_OK)
            check.verdict = VERDICT_SKIP;
        else
            measure_solution(problem, &method, &many, &bench->one_slab.volume, &check.value,
                             &check.reason);
        TRY(checks_add(bench->checks, check, error));
    }
    return SARTRE_OK;
}

static bool is_repeat(const struct device_list *devices, int entry)
{
    for (int i = 0; i < entry; i++)
        if (is_same_device(&devices->entries[i], &devices->entries[entry]))
            return true;
    return false;
}

static sartre_status check_beam(const struct hardware *hardware, enum beam beam,
                                struct checks *checks, struct error *error)
{
    const struct phantom phantom = {body, .count = COUNT(body)};
    struct bench bench = {.hardware = hardware, .checks = checks};
    struct problem *problem = &bench.specimen.problem;
    *problem = (struct problem){.geometry = &bench.geometry, .grid = {SIZE, SIZE, SIZE, 1, 1}};
    sartre_status status;
    ATTEMPT(geometry_standard(&bench.geometry, beam, SIZE, VIEWS, error));
    ATTEMPT(phantom_volume(phantom, &problem->grid, &bench.specimen.truth, error));
    ATTEMPT(phantom_project(phantom, &problem->grid, &bench.geometry, &bench.projections, error));
    problem->projections = reader_of(&bench.projections);
    for (int i = 0; i < hardware->devices.count; i++)
        if (!is_repeat(&hardware->devices, i))
            ATTEMPT(check_projectors(&bench, i, error));
    ATTEMPT(check_algorithms(&bench, error));
    if (beam == BEAM_CONE)
        status = check_slabs(&bench, error);
clean_up:
    record_free(&bench.one_slab);
    image_free(&bench.specimen.truth);
    image_free(&bench.projections);
    geometry_free(&bench.geometry);
    return status;
}

sartre_status validate(const struct hardware *hardware, struct checks *checks, struct error *error)
{
    for (enum beam beam = BEAM_PARALLEL; beam <= BEAM_CONE; beam++)
        TRY(check_beam(hardware, beam, checks, error));
    return SARTRE_OK;
}
