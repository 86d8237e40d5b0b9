/* Everything that shapes a job's volume, in the words of the options, so that --config can repeat
 * it. What was left to a default or found from the data is spelt out. */
#ifndef RECON_JOB_SETTINGS_H
#define RECON_JOB_SETTINGS_H

#include "recon/job/job.h"

/* An object of strings, and of lists of them for paths that may be repeated. Paths are absolute.
 * Its member "stated" is the same for only what the user gave. */
json_t *settings_of(const struct job *job, const struct options *options);

/* Only the options that were given, without the inputs. */
json_t *settings_given(const struct options *options);

#endif
