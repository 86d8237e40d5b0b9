/* The standard checks of some devices, on scans small enough for a CPU. */
#ifndef RECON_CLI_STUDY_VALIDATION_H
#define RECON_CLI_STUDY_VALIDATION_H

#include "recon/cli/study/checks.h"

/* Each device's projectors, each algorithm on all devices, and many slabs against one by the stated
 * exchange strategy or else by each. What fails on the devices is a failed check, not an error. */
sartre_status validate(const struct hardware *hardware, struct checks *checks, struct error *error);

#endif
