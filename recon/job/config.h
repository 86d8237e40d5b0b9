/* Options from a file: an INI file with their long names, or the settings that a TIFF or a report
 * has recorded. */
#ifndef RECON_JOB_CONFIG_H
#define RECON_JOB_CONFIG_H

#include "recon/job/options.h"

/* Adds the options of `options->config`, if it is set, that the command takes and that have not
 * been given. Relative paths start at the file's folder. A run that resumes then takes the settings
 * that its checkpoint has recorded. */
sartre_status config_read(struct options *options, int command, struct error *error);

#endif
