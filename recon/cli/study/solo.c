#include "recon/cli/study/solo.h"

struct watch {
    struct solo *solo;
    bool iterates;
    pthread_mutex_t lock;
    int readers; /* threads that are reading now */
    double first_read, reading_since, started, saving_since;
};

struct watched_reader {
    struct page_reader from;
    struct watch *watch;
};

static void count_readers(struct watch *watch, int change, int64_t bytes)
{
    pthread_mutex_lock(&watch->lock);
    const double now = seconds_now();
    watch->first_read = fmin(watch->first_read, now);
    watch->solo->reading += watch->readers > 0 ? now - watch->reading_since : 0;
    watch->solo->bytes_read += bytes;
    watch->reading_since = now;
    watch->readers += change;
    pthread_mutex_unlock(&watch->lock);
}

static sartre_status read_watched(const void *context, int page, struct span rows, float *values,
                                  struct error *error)
{
    const struct watched_reader *reader = context;
    count_readers(reader->watch, 1, 0);
    const sartre_status status = reader->from.read(reader->from.context, page, rows, values, error);
    count_readers(reader->watch, -1, INT64_C(4) * span_count(rows) * reader->from.columns);
    return status;
}

static int follow(void *context, const sartre_progress *progress)
{
    struct watch *watch = context;
    if (progress->stage == SARTRE_STARTED && watch->iterates)
        watch->started = seconds_now();
    return progress->chunks > 1;
}

static sartre_status begin_saving(void *context, struct image shape, struct statistics values,
                                  struct error *error)
{
    (void)shape, (void)values, (void)error;
    struct watch *watch = context;
    watch->saving_since = seconds_now();
    watch->started = fmin(watch->started, watch->saving_since);
    return SARTRE_OK;
}

static sartre_status drop_slices(void *context, int first, const struct image *pages,
                                 struct error *error)
{
    (void)first, (void)error;
    struct watch *watch = context;
    watch->solo->saving = seconds_now() - watch->saving_since;
    watch->solo->bytes_saved += 4 * image_count(pages);
    return SARTRE_OK;
}

/* The others count as other machines' devices, so they take no memory and are never opened. */
static void imagine_gpus(struct hardware *imagined, const struct hardware *real, int gpus,
                         int worker, struct round_log *log)
{
    hardware_repeat(imagined, real, 0, gpus);
    imagined->profiled = true;
    imagined->exchange.rehearsal = log;
    for (int i = 0; i < gpus; i++) {
        imagined->devices.entries[i].node = i;
        imagined->devices.entries[i].remote = i != worker;
    }
}

/* Recording a kernel delays the next by some microseconds, which a thin slab feels. So the first
 * iteration is recorded, to see how its time divides, and a second runs freely to give that time.
 */
sartre_status solo_run(struct run run, int gpus, int worker, struct solo *solo,
                       struct round_log *log, struct error *error)
{
    struct hardware hardware;
    imagine_gpus(&hardware, run.hardware, gpus, worker, log);
    struct method method = *run.method;
    method.iterations = method_iterates(&method) ? 2 : 0;
    struct watch watch = {solo, method_iterates(&method), PTHREAD_MUTEX_INITIALIZER,
                          .first_read = INFINITY, .started = INFINITY};
    struct problem problem = *run.problem;
    struct page_reader *readers[] = {&problem.projections, &problem.trusted, &problem.weights};
    struct watched_reader watched[COUNT(readers)];
    for (int i = 0; i < COUNT(readers); i++) {
        watched[i] = (struct watched_reader){*readers[i], &watch};
        readers[i]->read = readers[i]->read ? read_watched : NULL;
        readers[i]->context = &watched[i];
    }
    const struct page_writer writer = {begin_saving, drop_slices, &watch};
    const struct observer observer = {.progress = follow, .context = &watch};
    struct run_record record = {0};
    const double begun = seconds_now();
    sartre_status status = reconstruct(
        (struct run){&problem, &method, &hardware, observer, .writer = &writer}, &record, error);
    if (status == SARTRE_CANCELLED)
        status = REFUSE(error,
                        "the job would go in chunks on %d GPU%s, and cannot be predicted then; use "
                        "fewer --rows",
                        gpus, gpus > 1 ? "s" : "");
    if (status == SARTRE_OK)
        status =
            round_log_close(log, &record.timelines[worker],
                            record.iteration_count > 1 ? record.iterations[1].seconds : 0, error);
    solo->opening = fmin(watch.first_read, watch.started) - begun;
    solo->start = watch.started - begun - solo->opening;
    record_free(&record);
    return status;
}
