/* The one description of struct method. The parser, the help, the summary, the report, the recorded
 * settings and the checkpoint's fingerprint all come from it. */
#ifndef RECON_SOLVERS_SETTINGS_H
#define RECON_SOLVERS_SETTINGS_H

#include "recon/settings/values.h"
#include "recon/solvers/method.h"

#include <jansson.h>

extern const struct option method_settings[];

enum selection_of_settings {
    SETTINGS_ALL,
    SETTINGS_TAKEN, /* by the method's solver */
    SETTINGS_ACTIVE /* the algorithm, and those that are not off, 0, none or their first choice */
};

/* An object, by the options' names. A value is a number, a word, a boolean, or null for none. */
json_t *settings_values(const struct method *method, enum selection_of_settings which);

/* Such a value as a user would type it, with at most so many digits. Release it. */
json_t *setting_text(const json_t *value, int digits);

/* Refuses a setting that is active, but that the solver does not take. */
sartre_status settings_check(const struct method *method, struct error *error);

#endif
