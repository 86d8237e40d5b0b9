#include "partition/device/launcher.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* How many tasks the launcher started, or 0 if there is none. An mpirun may run inside a step of
 * Slurm, so that comes last. SLURM_NTASKS would not do, since a batch script has it too. */
static long task_count(void)
{
    static const char *const names[] = {"PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (int i = 0; i < COUNT(names); i++) {
        const char *count = getenv(names[i]);
        if (count)
            return strtol(count, NULL, 10);
    }
    return 0;
}

bool launcher_speaks_mpi(void)
{
    const char *size = getenv(getenv("PMI_SIZE") ? "PMI_SIZE" : "OMPI_COMM_WORLD_SIZE");
    return size ? strcmp(size, "1") != 0 : getenv("PMI_RANK") || getenv("PMIX_RANK");
}

/* A core is known by the first of its hardware threads. */
static long core_of(size_t cpu)
{
    char path[96], list[32];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%zu/topology/thread_siblings_list",
             cpu);
    FILE *file = fopen(path, "r");
    if (!file)
        return (long)cpu;
    const long core = fgets(list, sizeof list, file) ? strtol(list, NULL, 10) : (long)cpu;
    fclose(file);
    return core;
}

static bool is_bound_to_one_core(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 ||
        CPU_COUNT(&allowed) >= sysconf(_SC_NPROCESSORS_ONLN))
        return false;
    long core = -1;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &allowed))
            continue;
        if (core >= 0 && core_of(cpu) != core)
            return false;
        core = core_of(cpu);
    }
    return true;
}

void launcher_check(const struct ranks *ranks, const struct notes *notes)
{
    const long tasks = task_count();
    if (tasks > 1 && ranks->others == 0)
        warn(notes,
             "warning: this is one of %ld tasks, but MPI does not know their launcher, so it runs "
             "the whole job alone. To share one job, use the mpirun of the MPI that Sartre was "
             "built with, or srun --mpi=pmix (Open MPI) or srun --mpi=pmi2 (MPICH)",
             tasks);
    double bound = (tasks > 0 || ranks->joined) && is_bound_to_one_core();
    ranks_combine(ranks, SUM_DOUBLES, &bound, 1);
    char who[64] = "this task is";
    if (ranks->others > 0)
        snprintf(who, sizeof who, "%.0f of %d ranks %s", bound, ranks->others + 1,
                 bound > 1 ? "are each" : "is");
    if (bound > 0)
        warn(notes,
             "warning: %s bound to one core, which slows reading, correcting and writing; use "
             "mpirun --bind-to none, or srun --cpus-per-task",
             who);
}
