/* Timelines in the Trace Event format, which Perfetto and chrome://tracing open. */
#include "recon/job/report.h"

json_t *trace_create(void)
{
    return json_pack("{s:s, s:[]}", "displayTimeUnit", "ms", "traceEvents");
}

static void add_name(json_t *events, const char *kind, json_int_t process, int thread, json_t *name)
{
    json_array_append_new(events,
                          json_pack("{s:s, s:s, s:I, s:i, s:{s:o}}", "ph", "M", "name", kind, "pid",
                                    process, "tid", thread, "args", "name", name));
}

static void add_worker(json_t *events, json_t *name, const struct timeline *timeline, double origin)
{
    static const char *const lanes[LANE_COUNT] = {"kernels", "exchange kernels", "copies out",
                                                  "copies in"};
    const json_int_t process = (json_int_t)json_array_size(events) + 1; /* any unused number */
    add_name(events, "process_name", process, 0, name);
    for (int lane = 0; lane < LANE_COUNT; lane++)
        add_name(events, "thread_name", process, (int)process + 1 + lane, json_string(lanes[lane]));
    for (int i = 0; i < timeline->resolved; i++) {
        const struct activity *activity = &timeline->activities[i];
        json_array_append_new(
            events, json_pack("{s:s, s:s, s:s, s:I, s:I, s:f, s:f}", "ph", "X", "name",
                              activity->name, "cat", lanes[activity->lane], "pid", process, "tid",
                              process + 1 + activity->lane, "ts", 1e6 * (activity->start - origin),
                              "dur", 1e6 * (activity->end - activity->start)));
    }
}

void trace_add(json_t *trace, const char *label, const struct device_list *devices,
               const struct run_record *record)
{
    double origin = INFINITY;
    for (int i = 0; i < devices->count; i++)
        if (record->timelines[i].resolved > 0)
            origin = fmin(origin, record->timelines[i].activities[0].start);
    for (int i = 0; i < devices->count; i++)
        if (record->timelines[i].resolved > 0)
            add_worker(json_object_get(trace, "traceEvents"),
                       json_sprintf("%s, worker %d: %s", label, i, devices->entries[i].name),
                       &record->timelines[i], origin);
}
