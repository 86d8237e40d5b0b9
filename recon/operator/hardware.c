#include "recon/operator/hardware.h"

void hardware_release(struct hardware *hardware)
{
    for (int i = 0; i < hardware->devices.count; i++)
        if (hardware->devices.entries[i].context)
            clReleaseContext(hardware->devices.entries[i].context);
}

void hardware_fall_back(struct hardware *hardware, const char *reason)
{
    bool had_ptx = false;
    for (int i = 0; i < hardware->devices.count; i++) {
        had_ptx |= ptx_for(&hardware->devices.entries[i], hardware->kernels) > 0;
        hardware->devices.entries[i].compute_capability = 0;
    }
    if (!had_ptx)
        hardware->kernels = KERNELS_PORTABLE;
    else if (hardware->kernels == KERNELS_GPU)
        hardware->kernels = KERNELS_NO_PTX;
    warn(&hardware->notes, "warning: going on with the slower --kernels %s, because of this: %s",
         had_ptx ? "no-ptx" : "portable", reason);
}
