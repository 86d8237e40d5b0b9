#include "recon/job/run/host_memory.h"

#include "data/machine.h"
#include "recon/operator/memory_plan.h"

#include <sys/resource.h>

/* The program and an OpenCL driver take up to this much before any data. So that a cap near or
 * below it still gives a run, it never counts for more than three quarters of the whole. */
enum { ALLOWANCE = 384 << 20 };

/* Readers have an eighth of what is left for data. */
enum { ROOM_PART = 8 };

int64_t host_limit(const struct hardware *hardware)
{
    return hardware->host_memory > 0 ? hardware->host_memory
                                     : machine_memory("") / (hardware->ranks.node_others + 1);
}

/* Ranks keep little of what they have only sampled. */
static int64_t most_room(const struct hardware *hardware)
{
    return hardware->ranks.others > 0 ? 256 << 20 : INT64_MAX;
}

int64_t host_room(const struct hardware *hardware)
{
    const int64_t limit = host_limit(hardware);
    return MIN(MAX(limit - ALLOWANCE, limit / 4) / ROOM_PART + 1, most_room(hardware));
}

static int64_t worker_need(const struct linear_operator *op, int worker)
{
    const struct footprint footprint = memory_plan_footprint(op, worker);
    const bool is_host = op->hardware.devices.entries[worker].is_cpu;
    return footprint.streamed + (is_host ? footprint.device : 0) + 2 * footprint.staging +
           exchange_footprint(&op->largest_round, worker);
}

/* From the first that any view gives this rank, to the last. */
static int local_rows(const struct linear_operator *op, const struct pair *pair)
{
    struct span all = {pair->matrices.rows, 0};
    FOR_SPAN (slab, op->local_slabs)
        for (int step = 0; step < pair->matrices.count; step++) {
            const struct span rows = pair->plan.slabs[slab].bands[step].rows;
            if (span_count(rows) > 0)
                all = (struct span){MIN(all.first, rows.first), MAX(all.end, rows.end)};
        }
    return MAX(span_count(all), 0);
}

int64_t host_need(const struct linear_operator *op, const struct page_reader *reader)
{
    const struct reader_memory reading = reader->memory;
    const int own = local_rows(op, &op->pair), filtered = local_rows(op, &op->second);
    const int rows = MIN(MAX(own, filtered), reader->rows);
    /* The room is for rows that linger in the cache, and for a few views' worth in each thread. */
    const int64_t passing =
        reading.row_bytes * (reader->rows - rows) + INT64_C(4) * 64 * reader->columns * rows;
    int64_t data = reading.held + reading.row_bytes * rows;
    FOR_SPAN (worker, op->local_workers)
        data += worker_need(op, worker);
    /* The room grows with the limit. A refusal must name a need that holds for a higher one too. */
    const int64_t room = reading.room > 0 ? most_room(&op->hardware) : 0;
    data += MIN(MIN(room, passing), data / (ROOM_PART - 1));
    return data + (data < ALLOWANCE / 3 ? 3 * data : ALLOWANCE);
}

sartre_status host_check(const struct hardware *hardware, int64_t need, struct error *error)
{
    if (need <= host_limit(hardware))
        return SARTRE_OK;
    return REFUSE(error,
                  "the job needs %s of host memory, and may use %s; %s, or make it smaller with "
                  "--rows, --bin or --size",
                  need_text(need).text, size_text(host_limit(hardware)).text,
                  hardware->host_memory > 0 ? "raise --host-memory"
                                            : "give it more memory, add --devices or machines");
}

int64_t host_peak(void)
{
    struct rusage resources = {0};
    getrusage(RUSAGE_SELF, &resources);
    return INT64_C(1024) * resources.ru_maxrss;
}
