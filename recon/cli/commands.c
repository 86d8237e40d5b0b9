#include "recon/cli/command.h"

const struct command *const commands[] = {
    &reconstruct_command, &phantom_command, &project_command, &validate_command, &compare_command,
    &metrics_command,     &info_command,    &devices_command, &bench_command,    NULL};
