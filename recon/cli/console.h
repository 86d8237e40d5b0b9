/* What the program says while it works, on standard error. */
#ifndef RECON_CLI_CONSOLE_H
#define RECON_CLI_CONSOLE_H

#include "recon/reconstruct.h"

#include <stdio.h>

void console_error(const struct error *error);

/* Silences all but console_error: for ranks that would only repeat the first. */
void console_mute(void);

/* Notes are printed even with --quiet: they tell of input that was not used as it came. */
extern const struct notes console_notes;

/* The scan, the grid, the method, and each device's part. */
void print_plan(FILE *file, const struct problem *problem, const struct method *method,
                const struct hardware *hardware, const struct usage *usage);

struct progress {
    const struct problem *problem;
    const struct method *method;
    const struct hardware *hardware;
    int chunk_count;
    double seconds, last_line;
};

/* Prints the job, then a line with the residual and the time left. */
struct monitor progress_monitor(struct progress *progress);

#endif
