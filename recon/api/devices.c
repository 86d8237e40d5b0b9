/* The library's list of devices. */
#include "recon/api/handle.h"

static sartre_status list_devices(sartre_job *job, struct options *options, void *context)
{
    (void)context;
    struct device_list all, chosen;
    TRY(devices_discover(&all, &options->observer.notes, &job->error));
    struct error none_usable; /* the list says why */
    devices_select(&all, NULL, DEVICES_DEFAULT, &chosen, NULL, &none_usable);
    json_t *list = json_array();
    for (int i = 0; i < all.count; i++) {
        const struct device_info *info = &all.entries[i];
        // clang-format off
        json_array_append_new(list, json_pack("{s:i, s:b, s:s, s:i, s:I, s:s, s:s, s:s}",
            "index", i,
            "default", devices_include(&chosen, i),
            "type", device_type_name(info),
            "units", info->compute_units,
            "memory", (json_int_t)info->memory,
            "name", info->name,
            "platform", info->platform_name,
            "note", device_note(info).text));
        // clang-format on
    }
    return handle_report(job, list);
}

sartre_status sartre_list_devices(sartre_job *job)
{
    handle_clear_report(job);
    return handle_run(job, NULL, list_devices, NULL);
}
