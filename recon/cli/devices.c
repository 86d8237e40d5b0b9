#include "recon/cli/command.h"

#include <stdio.h>

static sartre_status run(const struct options *options, struct error *error)
{
    (void)options;
    struct device_list all, chosen;
    TRY(devices_discover(&all, error));
    TRY(devices_select(&all, NULL, DEVICES_DEFAULT, &chosen, error));
    puts("index  default  type   units      memory  name (platform)");
    for (int i = 0; i < all.count; i++) {
        const struct device_info *info = &all.entries[i];
        printf("%5d  %-7s  %-5s  %5d  %10s  %s (%s)\n", i,
               devices_include(&chosen, i) ? "yes" : "no", device_type_name(info),
               info->compute_units, size_text(info->memory).text, info->name, info->platform_name);
    }
    return SARTRE_OK;
}

const struct command devices_command = {
    .name = "devices",
    .flag = FOR_DEVICES,
    .usage = "",
    .summary = "the OpenCL devices, with the indices that --devices takes",
    .description = "Lists the OpenCL devices of all platforms, and marks those used by default.",
    .examples = "  sartre devices",
    .run = run,
};
