#include "partition/device/timeline.h"

#include "data/span.h"
#include "data/threads.h"

#include <math.h>
#include <stdlib.h>

static sartre_status push(struct timeline *timeline, struct activity activity, struct error *error)
{
    if (timeline->count == timeline->capacity) {
        const int capacity = MIN(2 * timeline->capacity + 1024, 1 << 26);
        struct activity *more = capacity > timeline->count
                                    ? realloc(timeline->activities, (size_t)capacity * sizeof *more)
                                    : NULL;
        if (!more)
            return FAIL(error,
                        "the timeline is too long to keep in memory; use fewer --iterations");
        timeline->activities = more;
        timeline->capacity = capacity;
    }
    timeline->activities[timeline->count++] = activity;
    return SARTRE_OK;
}

sartre_status timeline_add(struct timeline *timeline, cl_event event, const char *name,
                           enum lane lane, struct error *error)
{
    TRY(push(timeline, (struct activity){name, lane, seconds_now(), 0, event}, error));
    clRetainEvent(event);
    return SARTRE_OK;
}

sartre_status timeline_append(struct timeline *timeline, const struct timeline *later,
                              struct error *error)
{
    for (int i = 0; i < later->resolved; i++, timeline->resolved++)
        TRY(push(timeline, later->activities[i], error));
    return SARTRE_OK;
}

/* Sets an activity's times, on the device's clock. The host's time was taken just after the command
 * was queued, so the least difference of the two is the best guess at the clocks' `offset`. */
static cl_int read_times(struct activity *activity, double *offset)
{
    static const cl_profiling_info moments[] = {
        CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END};
    cl_ulong times[COUNT(moments)] = {0};
    cl_int code = clWaitForEvents(1, &activity->event);
    for (int i = 0; i < COUNT(moments) && code == CL_SUCCESS; i++)
        code = clGetEventProfilingInfo(activity->event, moments[i], sizeof *times, &times[i], NULL);
    clReleaseEvent(activity->event);
    /* Some clocks count from 1970, which leaves a double too few digits. */
    const cl_ulong era = times[0] >> 52 << 52;
    *offset = fmin(*offset, activity->start - 1e-9 * (double)(times[0] - era));
    *activity = (struct activity){activity->name, activity->lane, 1e-9 * (double)(times[1] - era),
                                  1e-9 * (double)(times[2] - era), NULL};
    return code;
}

static int by_start(const void *left, const void *right)
{
    const struct activity *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

sartre_status timeline_resolve(struct timeline *timeline, const char *device_name,
                               struct workload *workload, struct error *error)
{
    const struct span fresh = {timeline->resolved, timeline->count};
    *workload = (struct workload){0};
    if (span_count(fresh) == 0)
        return SARTRE_OK;
    double offset = INFINITY, covered = -INFINITY;
    FOR_SPAN (i, fresh)
        TRY(opencl_check(read_times(&timeline->activities[i], &offset), device_name,
                         "reading a command's times", error));
    qsort(timeline->activities + fresh.first, (size_t)span_count(fresh),
          sizeof *timeline->activities, by_start);
    FOR_SPAN (i, fresh) {
        struct activity *activity = &timeline->activities[i];
        activity->start += offset;
        activity->end += offset;
        *(activity->lane == LANE_COMPUTE ? &workload->compute : &workload->exchange) +=
            activity->end - activity->start;
        workload->busy += fmax(0, activity->end - fmax(covered, activity->start));
        covered = fmax(covered, activity->end);
    }
    timeline->resolved = timeline->count;
    return SARTRE_OK;
}

void timeline_free(struct timeline *timeline)
{
    for (int i = timeline->resolved; i < timeline->count; i++)
        event_release(&timeline->activities[i].event);
    free(timeline->activities);
    *timeline = (struct timeline){0};
}
