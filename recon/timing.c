#include "recon/timing.h"

#include "data/summary.h"
#include "partition/cache.h"

#include <stdlib.h>

enum phase { PHASE_SHARED, PHASE_ALONE, PHASE_CORRECT, PHASE_COUNT };

static sartre_status time_phase(struct projector *slab, int subset, enum phase phase,
                                double *seconds, struct error *error)
{
    const double start = seconds_now();
    if (phase == PHASE_CORRECT)
        TRY(projector_correct(slab, subset, (struct update){1, 0, INFINITY}, error));
    else
        TRY(projector_forward(slab, subset, phase == PHASE_SHARED ? ROWS_SHARED : ROWS_ALONE,
                              error));
    TRY(device_finish(slab->device, error));
    *seconds = seconds_now() - start;
    return SARTRE_OK;
}

/* Adds the medians over a few subsets, after one that warms up. */
static sartre_status time_slab(struct team *team, int index, struct device *device,
                               struct kernel_times *times, struct error *error)
{
    enum { RUNS = 4 };
    struct projector *slab = &team->slabs[index];
    const int subsets = team->schedule.subset_count;
    double seconds[PHASE_COUNT][RUNS], median[PHASE_COUNT];
    TRY(projector_open(slab, device, &team->plan, index, 1, error));
    TRY(device_fill(device, slab->buffers[BUFFER_MEASURED], slab->layout.bytes[BUFFER_MEASURED],
                    1234.5F, error));
    TRY(device_fill(device, slab->buffers[BUFFER_WEIGHTS], slab->layout.bytes[BUFFER_WEIGHTS], 1,
                    error));
    for (int run = 0; run < RUNS; run++)
        for (int phase = 0; phase < PHASE_COUNT; phase++)
            TRY(time_phase(slab, run % subsets, (enum phase)phase, &seconds[phase][run], error));
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        median[phase] = summarize(seconds[phase] + 1, RUNS - 1).median;
    if (team->plan.sync == SYNC_ITERATION) {
        times->before += subsets * (median[PHASE_ALONE] + median[PHASE_CORRECT]);
        return SARTRE_OK;
    }
    times->before += median[PHASE_SHARED];
    times->during += median[PHASE_ALONE];
    times->after += median[PHASE_CORRECT];
    return SARTRE_OK;
}

sartre_status time_workers(struct team **team, const struct hardware *hardware,
                           const struct geometry *geometry, const struct grid *grid, int subsets,
                           struct kernel_times *times, struct error *error)
{
    TRY(team_plan(team, hardware, geometry, grid, subsets, error));
    const struct plan *plan = &(*team)->plan;
    for (int worker = 0; worker < plan->worker_count; worker++)
        times[worker] = (struct kernel_times){0};
    struct device device;
    sartre_status status = device_open(&device, hardware->devices.entries, 0, NULL, false, error);
    for (int i = 0; i < plan->slab_count && status == SARTRE_OK; i++) {
        status = time_slab(*team, i, &device, &times[plan->slabs[i].worker], error);
        projector_close(&(*team)->slabs[i]);
    }
    device_close(&device);
    return status;
}

double slowest_worker(const struct team *team, const struct kernel_times *times)
{
    double round = 0;
    for (int i = 0; i < team->plan.worker_count; i++)
        round = fmax(round, times[i].before + times[i].during + times[i].after);
    return round * team->plan.sharing.round_count;
}

void hardware_repeat(struct hardware *to, const struct hardware *from, int device, int count)
{
    *to = *from;
    to->devices.count = count;
    for (int i = 0; i < count; i++) {
        to->devices.entries[i] = from->devices.entries[device];
        to->weights[i] = 1;
    }
}

enum { TRIAL_VIEWS = 24 };

static sartre_status time_standard_job(const struct hardware *alone, enum beam beam, int size,
                                       double *seconds, struct error *error)
{
    struct geometry geometry = {0};
    struct team *team = NULL;
    struct kernel_times times = {0};
    sartre_status status = geometry_standard(&geometry, beam, size, TRIAL_VIEWS, error);
    if (status == SARTRE_OK)
        status = time_workers(&team, alone, &geometry, &(struct grid){size, size, size, 1, 1}, 1,
                              &times, error);
    *seconds = times.before + times.during + times.after;
    team_free(team);
    geometry_free(&geometry);
    return status;
}

/* Updates a second, on the smallest job that keeps the device busy for a while. */
static sartre_status measure_speed(const struct hardware *alone, enum beam beam, double *speed,
                                   struct error *error)
{
    double seconds = 0;
    for (int size = 32; size <= 512 && seconds < 0.02; size *= 2) {
        const double voxels = pow(size, 3);
        if (size > 32 && 8 * voxels > (double)alone->devices.entries->max_buffer)
            break;
        TRY(time_standard_job(alone, beam, size, &seconds, error));
        *speed = voxels * TRIAL_VIEWS / seconds;
    }
    return SARTRE_OK;
}

static uint64_t speed_key(const struct hardware *hardware, int device, enum beam beam)
{
    const char *const texts[] = {"speed", beam_names[beam],
                                 hardware->kernels == KERNELS_PORTABLE ? "portable" : "tuned"};
    return cache_key(&hardware->devices.entries[device], texts, COUNT(texts));
}

static sartre_status find_speed(const struct hardware *hardware, int device, enum beam beam,
                                const struct notes *notes, double *speed, struct error *error)
{
    const uint64_t key = speed_key(hardware, device, beam);
    size_t size = 0;
    double *cached = cache_load(key, &size);
    *speed = cached && size == sizeof *speed ? *cached : 0;
    free(cached);
    if (*speed > 0)
        return SARTRE_OK;
    note(notes, "measuring the speed of %s, once; --weights overrides it",
         hardware->devices.entries[device].name);
    struct hardware alone;
    hardware_repeat(&alone, hardware, device, 1);
    alone.sync = SYNC_SUBSET;
    TRY(measure_speed(&alone, beam, speed, error));
    cache_store(key, speed, sizeof *speed);
    return SARTRE_OK;
}

sartre_status weigh_devices(struct hardware *hardware, enum beam beam, const struct notes *notes,
                            struct error *error)
{
    const struct device_list *devices = &hardware->devices;
    bool alike = true;
    for (int i = 1; i < devices->count; i++)
        alike &= speed_key(hardware, i, beam) == speed_key(hardware, 0, beam);
    for (int i = 0; i < devices->count && !alike; i++) {
        TRY(find_speed(hardware, i, beam, notes, &hardware->weights[i], error));
        int workers = 0; /* that divide this device among them */
        for (int j = 0; j < devices->count; j++)
            workers += devices->entries[j].index == devices->entries[i].index;
        hardware->weights[i] /= 1e9 * workers;
    }
    return SARTRE_OK;
}
