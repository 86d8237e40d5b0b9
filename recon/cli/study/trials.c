#include "recon/cli/study/trials.h"

#include <stdlib.h>

static sartre_status run_trial(struct trial *trial, const struct problem *problem,
                               const struct method *method, struct hardware *hardware,
                               struct error *error)
{
    hardware->exchange.strategy = trial->strategy;
    hardware->exchange.contexts = trial->contexts;
    hardware->profiled = true;
    hardware->sync = trial->sync;
    struct run_record *record = &trial->record;
    TRY(reconstruct((struct run){problem, method, .hardware = hardware}, record, error));
    trial->usable = true;
    trial->bytes = record->usage.exchange.bytes / record->iteration_count;
    trial->residual = record->iterations[record->iteration_count - 1].residual;
    return record_times(record, &trial->times, error);
}

static void list_trials(struct trials *trials, const struct hardware *hardware, bool sync_stated)
{
    for (enum sync sync = SYNC_SUBSET; sync <= SYNC_ITERATION; sync++)
        for (int i = 0; strategy_at(i); i++)
            for (enum contexts contexts = CONTEXTS_PER_DEVICE; contexts <= CONTEXTS_SHARED;
                 contexts++)
                if ((!sync_stated || sync == hardware->sync) &&
                    (!hardware->exchange.strategy ||
                     strategy_at(i) == hardware->exchange.strategy) &&
                    (!hardware->exchange.contexts || contexts == hardware->exchange.contexts))
                    trials->list[trials->count++] = (struct trial){
                        .strategy = strategy_at(i), .sync = sync, .contexts = contexts};
}

sartre_status trials_run(const struct problem *problem, const struct method *method,
                         const struct hardware *hardware, bool sync_stated,
                         const struct notes *progress, struct trials *trials, struct error *error)
{
    TRY(gsm_design_check(&hardware->exchange.gsm, error));
    TRY(ALLOCATE(trials->list, INT64_C(4) * MAX_STRATEGIES, error));
    list_trials(trials, hardware, sync_stated);
    struct hardware varied;
    hardware_repeat(&varied, hardware, 0, 1);
    tell(progress, SARTRE_REMARK, "running on one device");
    TRY(run_trial(&trials->reference, problem, method, &varied, error));

    varied = *hardware;
    bool any_usable = false;
    for (int i = 0; i < trials->count; i++) {
        struct trial *trial = &trials->list[i];
        tell(progress, SARTRE_REMARK, "running %d of %d: %s, sync %s, contexts %s", i + 1,
             trials->count, strategy_name(trial->strategy), sync_names[trial->sync],
             contexts_names[trial->contexts]);
        if (run_trial(trial, problem, method, &varied, &trial->reason) == SARTRE_FAILED)
            return FAIL(error, "%s: %s", strategy_name(trial->strategy), trial->reason.message);
        if (trial->usable)
            trial->difference =
                image_difference(&trial->record.volume, &trials->reference.record.volume);
        any_usable |= trial->usable;
        image_free(&trial->record.volume);
    }
    return any_usable ? SARTRE_OK : REFUSE(error, "%s", trials->list->reason.message);
}

void trials_free(struct trials *trials)
{
    record_free(&trials->reference.record);
    for (int i = 0; i < trials->count; i++)
        record_free(&trials->list[i].record);
    free(trials->list);
}
