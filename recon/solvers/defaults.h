/* The settings that SART and its kin get where the user states none. */
#ifndef RECON_SOLVERS_DEFAULTS_H
#define RECON_SOLVERS_DEFAULTS_H

#include "recon/solvers/method.h"

void sart_fill_defaults(struct method *method, const struct geometry *geometry,
                        const struct grid *grid);

#endif
