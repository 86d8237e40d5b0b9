#include "recon/job/run/record.h"

#include <stdlib.h>

void record_free(struct run_record *record)
{
    image_free(&record->volume);
    free(record->iterations);
    for (int i = 0; i < MAX_WORKERS; i++)
        timeline_free(&record->timelines[i]);
    *record = (struct run_record){0};
}

/* One that stopped sooner stays where it was, and takes no more time. */
static struct iteration iteration_at(const struct run_record *record, int index)
{
    const int count = record->iteration_count;
    return index < count ? record->iterations[index]
                         : (struct iteration){
                               .residual = count > 0 ? record->iterations[count - 1].residual : 0};
}

double record_residual_with(const struct run_record *whole, int index, double residual,
                            double energy)
{
    const double misfit =
        whole->energy * pow(iteration_at(whole, index).residual, 2) + energy * pow(residual, 2);
    return misfit > 0 ? sqrt(misfit / (whole->energy + energy)) : 0;
}

static sartre_status add_iterations(struct run_record *whole, const struct run_record *chunk,
                                    struct error *error)
{
    const int count = MAX(whole->iteration_count, chunk->iteration_count);
    struct iteration *sums;
    TRY(ALLOCATE(sums, count, error));
    for (int i = 0; i < count; i++) {
        const struct iteration a = iteration_at(whole, i), b = iteration_at(chunk, i);

        sums[i] = (struct iteration){record_residual_with(whole, i, b.residual, chunk->energy),
                                     a.seconds + b.seconds,
                                     .workload = {a.workload.compute + b.workload.compute,
                                                  a.workload.exchange + b.workload.exchange,
                                                  a.workload.busy + b.workload.busy}};
    }
    free(whole->iterations);
    whole->iterations = sums;
    whole->iteration_count = count;
    whole->energy += chunk->energy;
    return SARTRE_OK;
}

/* Memory is the most that any chunk took, and traffic is summed. The rest is the first chunk's. */
static void add_usage(struct usage *whole, const struct usage *chunk)
{
    if (whole->chunk_count == 0) {
        *whole = *chunk;
        return;
    }
    whole->host_bytes = MAX(whole->host_bytes, chunk->host_bytes);
    whole->solved_slices += chunk->solved_slices;
    whole->planned_bytes += chunk->planned_bytes;
    whole->exchange.bytes += chunk->exchange.bytes;
    for (int i = 0; i < MAX_WORKERS; i++) {
        struct device_usage *use = &whole->devices[i];
        use->planned_bytes = MAX(use->planned_bytes, chunk->devices[i].planned_bytes);
        use->peak_bytes = MAX(use->peak_bytes, chunk->devices[i].peak_bytes);
    }
}

sartre_status record_add(struct run_record *whole, const struct run_record *chunk,
                         struct error *error)
{
    add_usage(&whole->usage, &chunk->usage);
    for (int i = 0; i < MAX_WORKERS; i++)
        TRY(timeline_append(&whole->timelines[i], &chunk->timelines[i], error));
    return add_iterations(whole, chunk, error);
}

sartre_status record_times(const struct run_record *record, struct iteration_times *times,
                           struct error *error)
{
    const int64_t count = MAX(record->iteration_count - 1, 1);
    double *seconds;
    TRY(ALLOCATE(seconds, 4 * count, error));
    double *compute = seconds + count, *exchange = compute + count, *wait = exchange + count;
    for (int i = 0; i < count; i++) {
        const struct iteration *iteration = &record->iterations[record->iteration_count - 1 - i];
        seconds[i] = iteration->seconds;
        compute[i] = iteration->workload.compute;
        exchange[i] = iteration->workload.exchange;
        wait[i] = fmax(0, iteration->seconds - iteration->workload.busy);
    }
    times->seconds = summarize(seconds, (int)count);
    times->compute = summarize(compute, (int)count).median;
    times->exchange = summarize(exchange, (int)count).median;
    times->wait = summarize(wait, (int)count).median;
    free(seconds);
    return SARTRE_OK;
}
