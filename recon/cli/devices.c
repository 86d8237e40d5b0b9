#include "recon/cli/command.h"

#include <stdio.h>

static sartre_status run(const struct options *options, struct error *error)
{
    struct device_list all, chosen;
    TRY(devices_discover(&all, &options->observer.notes, error));
    const sartre_status status = devices_select(&all, NULL, DEVICES_DEFAULT, &chosen, NULL, error);
    puts("index  default  type   units      memory  name (platform)");
    for (int i = 0; i < all.count; i++) {
        const struct device_info *info = &all.entries[i];
        const struct device_note note = device_note(info);
        printf("%5d  %-7s  %-5s  %5d  %10s  %s (%s)%s%s\n", i,
               devices_include(&chosen, i) ? "yes" : "no", device_type_name(info),
               info->compute_units, size_text(info->memory).text, info->name, info->platform_name,
               note.text[0] ? ": " : "", note.text);
    }
    return status;
}

const struct command devices_command = {
    .name = "devices",
    .flag = FOR_DEVICES,
    .usage = "",
    .summary = "the OpenCL devices, with the indices that --devices takes",
    .description =
        "Lists the OpenCL devices of all platforms, and marks those used by default. It says why\n"
        "a device cannot be used, and which devices are one card under two drivers.",
    .examples = "  sartre devices",
    .run = run,
};
