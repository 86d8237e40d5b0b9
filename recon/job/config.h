/* Options from a file: an INI file with their long names, or the settings that a TIFF or a report
 * has recorded. */
#ifndef RECON_JOB_CONFIG_H
#define RECON_JOB_CONFIG_H

#include "recon/job/options.h"

/* Adds those of `options->config` that the command takes and that have not been given. Relative
 * paths start at the file's folder. */
sartre_status config_read(struct options *options, int command, struct error *error);

#endif
