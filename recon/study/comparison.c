#include "recon/study/comparison.h"

#include <stdlib.h>

static sartre_status run_trial(struct trial *trial, const struct problem *problem,
                               const struct method *method, struct hardware *hardware,
                               struct error *error)
{
    hardware->exchange.strategy = trial->strategy;
    hardware->exchange.contexts = trial->contexts;
    hardware->exchange.profiled = true;
    hardware->sync = trial->sync;
    struct outcome *outcome = &trial->outcome;
    TRY(reconstruct(problem, method, hardware, NULL, outcome, error));
    trial->usable = true;
    trial->bytes = outcome->usage.exchange.bytes / outcome->iteration_count;
    trial->residual = outcome->iterations[outcome->iteration_count - 1].residual;
    return outcome_times(outcome, &trial->times, error);
}

static void list_trials(struct comparison *comparison, const struct hardware *hardware,
                        struct restriction restriction)
{
    for (enum sync sync = SYNC_SUBSET; sync <= SYNC_ITERATION; sync++)
        for (int i = 0; strategy_at(i); i++)
            for (enum contexts contexts = CONTEXTS_PER_DEVICE; contexts <= CONTEXTS_SHARED;
                 contexts++)
                if ((!restriction.sync || sync == hardware->sync) &&
                    (!restriction.strategy || strategy_at(i) == hardware->exchange.strategy) &&
                    (!restriction.contexts || contexts == hardware->exchange.contexts))
                    comparison->trials[comparison->trial_count++] = (struct trial){
                        .strategy = strategy_at(i), .sync = sync, .contexts = contexts};
}

sartre_status compare(const struct problem *problem, const struct method *method,
                      const struct hardware *hardware, struct restriction restriction,
                      const struct notes *progress, struct comparison *comparison,
                      struct error *error)
{
    TRY(gsm_design_check(&hardware->exchange.gsm, error));
    TRY(ALLOCATE(comparison->trials, INT64_C(4) * MAX_STRATEGIES, error));
    list_trials(comparison, hardware, restriction);
    struct hardware varied;
    hardware_repeat(&varied, hardware, 0, 1);
    tell(progress, SARTRE_REMARK, "running on one device");
    TRY(run_trial(&comparison->reference, problem, method, &varied, error));

    varied = *hardware;
    bool any_usable = false;
    for (int i = 0; i < comparison->trial_count; i++) {
        struct trial *trial = &comparison->trials[i];
        tell(progress, SARTRE_REMARK, "running %d of %d: %s, sync %s, contexts %s", i + 1,
             comparison->trial_count, strategy_name(trial->strategy), sync_names[trial->sync],
             contexts_names[trial->contexts]);
        if (run_trial(trial, problem, method, &varied, &trial->reason) == SARTRE_FAILED)
            return FAIL(error, "%s: %s", strategy_name(trial->strategy), trial->reason.message);
        if (trial->usable)
            trial->difference =
                image_difference(&trial->outcome.volume, &comparison->reference.outcome.volume);
        any_usable |= trial->usable;
        image_free(&trial->outcome.volume);
    }
    return any_usable ? SARTRE_OK : REFUSE(error, "%s", comparison->trials->reason.message);
}

void comparison_free(struct comparison *comparison)
{
    outcome_free(&comparison->reference.outcome);
    for (int i = 0; i < comparison->trial_count; i++)
        outcome_free(&comparison->trials[i].outcome);
    free(comparison->trials);
}
