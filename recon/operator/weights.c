/* How much of the work each device takes. */
#include "recon/operator/timing.h"

#include "partition/device/cache.h"

#include <stdlib.h>

enum { TRIAL_VIEWS = 24 };

static sartre_status time_standard_job(const struct hardware *alone, enum beam beam, int size,
                                       double *seconds, struct error *error)
{
    struct geometry geometry = {0};
    struct timing timing = {0};
    sartre_status status = geometry_standard(&geometry, beam, size, TRIAL_VIEWS, error);
    if (status == SARTRE_OK)
        status = time_workers(&timing, alone, &geometry, &(struct grid){size, size, size, 1, 1}, 1,
                              error);
    if (status == SARTRE_OK)
        *seconds = slowest_worker(&timing);
    timing_free(&timing);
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
    static const char *const kernels[] = {"tuned", "portable", "no-ptx", "gpu"};
    const char *const texts[] = {"speed", beam_names[beam], kernels[hardware->kernels]};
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
    tell(notes, SARTRE_REMARK, "measuring the speed of %s, once; --weights overrides it",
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
    if (alike)
        return SARTRE_OK;
    FOR_SPAN (i, devices_local(devices, devices->count)) {
        TRY(find_speed(hardware, i, beam, notes, &hardware->weights[i], error));
        int workers = 0; /* that divide this device among them */
        for (int j = 0; j < devices->count; j++)
            workers += is_same_device(&devices->entries[j], &devices->entries[i]);
        hardware->weights[i] /= 1e9 * workers;
    }
    ranks_combine(&hardware->ranks, SUM_DOUBLES, hardware->weights, devices->count);
    return SARTRE_OK;
}
