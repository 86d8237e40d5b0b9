#include "data/machine.h"

#include "data/error.h"
#include "data/span.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The call fails only if the machine has more cores than the set can hold. */
int machine_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;
}

/* Version 2 of cgroups has one tree, whose line in /proc/self/cgroup names no controller. A process
 * that exceeds memory.high is not killed, but all but stopped. */
static const struct limit_file {
    const char *controller, *tree, *name;
} LIMIT_FILES[] = {{"::", "", "memory.max"},
                   {"::", "", "memory.high"},
                   {":memory:", "/memory", "memory.limit_in_bytes"}};

/* A file that is missing, or that says "max", sets no limit. */
static int64_t read_limit(const char *path)
{
    char text[32];
    FILE *file = fopen(path, "re");
    const int64_t limit = file && fgets(text, sizeof text, file) ? strtoll(text, NULL, 10) : 0;
    if (file)
        fclose(file);
    return limit > 0 ? limit : INT64_MAX;
}

/* Every group above this one limits it too. A container may see its own group as the tree's top. */
static int64_t lowest_limit(const char *root, const struct limit_file *file, const char *group)
{
    int64_t lowest = INT64_MAX;
    for (int length = (int)strcspn(group, "\n"); length >= 0; length--) {
        if (!strchr("/\n", group[length]))
            continue;
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s/sys/fs/cgroup%s%.*s/%s", root, file->tree, length, group,
                 file->name);
        const int64_t limit = read_limit(path);
        lowest = MIN(lowest, limit);
    }
    return lowest;
}

int64_t machine_memory(const char *root)
{
    int64_t memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(line, "re");
    while (groups && fgets(line, sizeof line, groups))
        for (const struct limit_file *file = LIMIT_FILES; file < LIMIT_FILES + COUNT(LIMIT_FILES);
             file++) {
            const char *found = strstr(line, file->controller);
            const int64_t limit =
                found ? lowest_limit(root, file, found + strlen(file->controller)) : memory;
            memory = MIN(memory, limit);
        }
    if (groups)
        fclose(groups);
    return memory;
}
