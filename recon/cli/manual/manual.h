/* What the build makes of the tables of commands and options. Each goes to standard output. */
#ifndef RECON_CLI_MANUAL_MANUAL_H
#define RECON_CLI_MANUAL_MANUAL_H

#include "recon/cli/command.h"

void print_man_page(void);
void print_markdown(void);
void print_completion(void);

#endif
