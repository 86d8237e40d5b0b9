/* What the program says while it works, on standard error, and how it takes an interrupt. */
#ifndef RECON_CLI_CONSOLE_H
#define RECON_CLI_CONSOLE_H

#include "recon/job/options.h"

struct console {
    const struct options *options;
    double seconds, last_line; /* of the iterations */
};

/* It lasts as long as `console`. Warnings are printed even with --quiet, but nothing is on ranks
 * that would only repeat the first. */
struct observer console_observer(struct console *console);

void console_error(const struct error *error);

#endif
