/* What a job runs on, and how. */
#ifndef RECON_OPERATOR_HARDWARE_H
#define RECON_OPERATOR_HARDWARE_H

#include "exchange/exchange.h"
#include "partition/device/ranks.h"
#include "projectors/variant.h"

struct hardware {
    struct ranks ranks;
    struct device_list devices;  /* of all ranks */
    double weights[MAX_WORKERS]; /* each device's part of the work; 0 counts as 1 */
    struct exchange_settings exchange;
    enum sync sync;
    enum kernels kernels;
    int64_t device_memory;        /* the most for each device, or 0 for all that it has */
    int64_t host_memory;          /* the same for each rank */
    struct notes notes;           /* hears of kernels that do not build */
    const atomic_bool *cancelled; /* see struct observer */
    bool profiled;                /* the devices can keep timelines */
};

static inline double hardware_weight(const struct hardware *hardware, int device)
{
    return hardware->weights[device] > 0 ? hardware->weights[device] : 1;
}

/* One local device of `from`, this many times over, at equal weights and for this rank alone. */
static inline void hardware_repeat(struct hardware *to, const struct hardware *from, int device,
                                   int count)
{
    *to = *from;
    to->ranks = (struct ranks){0};
    to->devices.count = count;
    for (int i = 0; i < count; i++) {
        to->devices.entries[i] = from->devices.entries[device];
        to->weights[i] = 1;
    }
}

/* Lets go of the devices' lasting contexts. */
void hardware_release(struct hardware *hardware);

/* After a driver has rejected a program: switches PTX off or, if none was in use, takes the
 * portable kernels, and warns of it. */
void hardware_fall_back(struct hardware *hardware, const char *reason);

#endif
