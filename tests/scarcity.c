#include "tests/scarcity.h"

static struct device_usage plan_first(const struct scene *scene, const struct method *method,
                                      const struct hardware *hardware)
{
    const struct problem problem = scene_problem(scene);
    struct usage usage;
    struct error refusal;
    OK(reconstruct_plan((struct run){&problem, method, .hardware = hardware}, &usage, &refusal,
                        ERROR));
    ck_assert_msg(!refusal.message[0], "the scene is too small to divide: %s", refusal.message);
    return usage.devices[0];
}

void stream_slabs(const struct scene *scene, const struct method *method, struct hardware *hardware)
{
    hardware->device_memory = plan_first(scene, method, hardware).planned_bytes;
    while (plan_first(scene, method, hardware).streaming < STREAM_SLABS)
        hardware->device_memory -= hardware->device_memory / 50;
}

void split_slabs(const struct scene *scene, const struct method *method, int slabs,
                 struct hardware *hardware)
{
    int64_t *limit = &hardware->devices.entries->max_buffer;
    while (plan_first(scene, method, hardware).slab_count < slabs)
        *limit = MIN(*limit - *limit / 50, 1 << 16);
}
