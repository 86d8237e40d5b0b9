/* The comparison as tables: for the terminal, and as CSV. */
#include "recon/cli/display/comparison.h"

static void print_trial(const struct trial *trial)
{
    printf("%9.4g %8.2g %9.4g %9.3g %9.3g %10s %9.4g %10.2g\n", trial->times.seconds.median,
           trial->times.seconds.high - trial->times.seconds.low, trial->times.compute,
           trial->times.exchange, trial->times.wait, size_text(trial->bytes).text, trial->residual,
           trial->difference);
}

static void print_job(const struct job *job, int devices)
{
    const struct geometry *geometry = job->problem.geometry;
    const struct grid grid = grid_extend(job->problem.grid, job->problem.margins);
    printf("%d x %d x %d voxels, %d %s-beam views, %s", grid.nx, grid.ny, grid.nz,
           geometry->view_count, beam_names[geometry->beam],
           algorithm_names[job->method.algorithm]);
    if (method_iterates(&job->method))
        printf(", %d subsets, %d iterations", job->method.subsets, job->method.iterations);
    puts(", on");
    for (int i = 0; i < devices; i++)
        printf("  device %d: %s\n", job->hardware.devices.entries[i].index,
               job->hardware.devices.entries[i].name);
}

static void print_measured(const struct comparison *comparison)
{
    if (comparison_share_a_device(comparison))
        puts("Slabs take turns on one device: these are the paths' costs, not multi-GPU scaling.");

    puts("\nMEASURED, for one iteration (times in seconds; the spread is slowest - fastest)\n"
         "strategy sync      contexts      median   spread   compute  exchange      wait      bytes"
         "  residual difference");
    printf("%-29s ", "one device");
    print_trial(&comparison->trials.reference);
    for (int i = 0; i < comparison->trials.count; i++) {
        const struct trial *trial = &comparison->trials.list[i];
        printf("%-8s %-9s %-10s ", strategy_name(trial->strategy), sync_names[trial->sync],
               contexts_names[trial->contexts]);
        if (trial->usable)
            print_trial(trial);
        else
            printf(" unusable: %s\n", trial->reason.message);
    }
    puts("gsm's times are the emulator's, not a GSM's. Whether the driver stages a copy is "
         "unknown.");
}

static void print_channels(const struct trial *trial)
{
    const struct gsm_statistics *gsm = &trial->record.usage.exchange.gsm;
    const double iterations = trial->record.iteration_count;
    printf("\nMODELLED: the GSM's virtual clock with sync %s takes %.4g s an iteration\n"
           "channel   chunks  mean fill  peak fill   stalls  stalled (s)  at arbiter (s)\n",
           sync_names[trial->sync], gsm->seconds / iterations);
    for (int i = 0; i < gsm->channel_count; i++) {
        const struct channel_statistics *channel = &gsm->channels[i];
        printf("%7d %8.0f %9.1f%% %9.1f%% %8.0f %12.3g %15.3g\n", i,
               (double)channel->chunks / iterations, 100 * channel_occupancy(gsm, i),
               100 * (double)channel->peak_bytes / (double)channel->capacity,
               (double)channel->stalls / iterations, channel->stall_seconds / iterations,
               channel->arbiter_seconds / iterations);
    }
}

static void print_calibration(const struct calibration *calibration)
{
    puts("\nThe link model against these devices, for one round of messages between neighbours\n"
         "path      message  measured (s)  modelled (s)    error");
    for (int path = PATH_HOST; path <= PATH_PINNED; path++)
        for (int i = 0; i < CALIBRATION_SIZES; i++) {
            const struct calibration_point *point = &calibration->points[path][i];
            printf("%-6s %10s %13.3g %13.3g %+7.0f%%%s\n", path_names[path],
                   size_text(point->bytes).text, point->measured, point->modelled,
                   100 * (point->modelled / point->measured - 1),
                   point->fitted ? "  (fitted)" : "");
        }
}

static void print_prediction(const struct prediction *prediction, int index)
{
    const struct link *link = &prediction->links[index];
    printf("\nMODELLED seconds an iteration on %s (%.3g GB/s pinned, %.3g pageable, %.3g peer, "
           "GPUs a bridge: %d)",
           link->name, link->pinned.bandwidth / 1e9, link->pageable.bandwidth / 1e9,
           link->peer.bandwidth / 1e9, link->gpus_a_bridge);
    if (prediction->slowdown != 1)
        printf(", kernels %g times slower", prediction->slowdown);
    printf("\nGPUs %10s %11s", "bytes", "no exchange");
    for (int path = 0; path < PATH_COUNT; path++)
        printf(" %9s", path_names[path]);
    printf("  efficiency with pinned");
    for (int i = 0; i < prediction->count; i++) {
        const struct scaling *scaling = &prediction->scaling[i];
        printf("\n%4d %10s %11.4g", scaling->gpus, size_text(scaling->bytes).text,
               prediction->slowdown * scaling->kernel_seconds);
        for (int path = 0; path < PATH_COUNT; path++)
            printf(" %9.4g", scaling->seconds[index][path]);
        printf(" %10.1f%%", 100 * iteration_efficiency(prediction, i, index));
    }
    putchar('\n');
}

static void print_whole_job(const struct prediction *prediction, int link)
{
    printf("\nMODELLED seconds of the whole job on %s", prediction->links[link].name);
    if (prediction->iterations > 0)
        printf(", with pinned and --iterations %d", prediction->iterations);
    printf(", but for writing files\nGPUs");
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        printf(" %10s", stage_names[stage]);
    puts("      total  efficiency");
    for (int i = 0; i < prediction->count; i++) {
        const struct whole_job *job = &prediction->scaling[i].jobs[link];
        printf("%4d", prediction->scaling[i].gpus);
        for (int stage = 0; stage < STAGE_COUNT; stage++)
            printf(" %10.3g", job->stages[stage]);
        printf(" %10.4g %10.1f%%\n", job->seconds, 100 * job_efficiency(prediction, i, link));
    }
}

void comparison_print(const struct comparison *comparison)
{
    const struct prediction *prediction = &comparison->prediction;
    const bool measured = comparison->trials.count > 0;
    print_job(&comparison->job, measured ? comparison->job.hardware.devices.count : 1);
    if (measured)
        print_measured(comparison);
    bool printed[SYNC_ITERATION + 1] = {false}; /* the contexts make no difference to the clock */
    for (int i = 0; i < comparison->trials.count; i++) {
        const struct trial *trial = &comparison->trials.list[i];
        if (trial->record.usage.exchange.gsm.seconds > 0 && !printed[trial->sync]) {
            print_channels(trial);
            printed[trial->sync] = true;
        }
    }
    if (comparison->calibration.link.name)
        print_calibration(&comparison->calibration);
    if (prediction->count > 0 && prediction->iterations > 0)
        printf("\nThe prediction is for sync %s. Its gsm puts all the GPUs on one board, whatever "
               "the link.\n",
               sync_names[comparison->job.hardware.sync]);
    for (int i = 0; i < prediction->link_count; i++) {
        if (prediction->iterations > 0)
            print_prediction(prediction, i);
        print_whole_job(prediction, i);
    }
}

static void csv_trial(FILE *file, const char *name, int slabs, const struct trial *trial)
{
    fprintf(file, "%s,%s,%s,%s,%d,",
            !trial->usable                          ? "unusable"
            : trial->record.usage.exchange.emulated ? "emulated"
                                                    : "measured",
            name, sync_names[trial->sync], contexts_names[trial->contexts], slabs);
    if (trial->usable)
        fprintf(file, "%lld,%g,%g,%g,%g,%g,%g,%g,%g,,,\n", (long long)trial->bytes,
                trial->times.seconds.median, trial->times.seconds.low, trial->times.seconds.high,
                trial->times.compute, trial->times.exchange, trial->times.wait, trial->residual,
                trial->difference);
    else
        fputs(",,,,,,,,,,,\n", file);
}

static void csv_model(FILE *file, const struct comparison *comparison, const char *kind, int link,
                      enum path path, const struct scaling *scaling, double seconds)
{
    fprintf(file, "%s,%s,%s,,%d,%lld,,,,,,,,,%s,%g,%g\n", kind, path_names[path],
            sync_names[comparison->job.hardware.sync], scaling->gpus, (long long)scaling->bytes,
            comparison->prediction.links[link].name, seconds, comparison->prediction.slowdown);
}

/* Every cell is a number or one of our own names, so none needs quotes. */
void comparison_csv(FILE *file, const void *subject)
{
    const struct comparison *comparison = subject;
    const struct trials *trials = &comparison->trials;
    const struct prediction *prediction = &comparison->prediction;
    fputs("kind,strategy,sync,contexts,slabs,bytes,measured_median,measured_min,measured_max,"
          "measured_compute,measured_exchange,measured_wait,residual,difference,link,"
          "modelled_seconds,slowdown\n",
          file);
    if (trials->count > 0)
        csv_trial(file, "none", 1, &trials->reference);
    for (int i = 0; i < trials->count; i++)
        csv_trial(file, strategy_name(trials->list[i].strategy),
                  comparison->job.hardware.devices.count, &trials->list[i]);
    const struct scaling *first = prediction->scaling, *end = first + prediction->count;
    for (int link = 0; link < prediction->link_count && prediction->iterations > 0; link++)
        for (enum path path = 0; path < PATH_COUNT; path++)
            for (const struct scaling *at = first; at < end; at++)
                csv_model(file, comparison, "modelled", link, path, at, at->seconds[link][path]);
    for (int link = 0; link < prediction->link_count; link++)
        for (const struct scaling *at = first; at < end; at++)
            csv_model(file, comparison, "modelled_job", link, PATH_PINNED, at,
                      at->jobs[link].seconds);
}
