#ifndef RECON_CLI_MANUAL_KEYWORDS_H
#define RECON_CLI_MANUAL_KEYWORDS_H

/* Prints the module sartre._keywords of the Python package. */
void print_keywords(void);

#endif
