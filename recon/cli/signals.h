/* Interrupts, put off until the program can end in good order. */
#ifndef RECON_CLI_SIGNALS_H
#define RECON_CLI_SIGNALS_H

#include <stdbool.h>

/* From now on SIGINT, SIGTERM and SIGHUP are only noted, and a file too large is a failed write. */
void signals_defer(void);
bool signals_caught(void);

#endif
