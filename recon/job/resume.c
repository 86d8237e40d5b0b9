/* A run that resumes takes over what the saved one found from the data or left to a default,
 * whatever this version would find or choose. What the scan's files say is always read anew, so
 * that the fingerprint notices a change there. */
#include "recon/job/job.h"
#include "recon/solvers/settings.h"

#include <string.h>

/* The options that may change when a run resumes. */
static bool is_adjustable(const char *name)
{
    return choice_index("iterations|tolerance|kernels|sync|bits|window", name) >= 0;
}

/* Whether the user states what the saved run was given. Files may have moved. */
static bool states_the_same(const json_t *now, const json_t *then)
{
    FOR_OPTIONS (option) {
        if (!(option->commands & FOR_RECORD) || is_adjustable(option->name))
            continue;
        const json_t *a = json_object_get(now, option->name),
                     *b = json_object_get(then, option->name);
        const bool moved =
            a && b && (json_is_array(a) || option_takes_path(option, json_string_value(a)));
        if ((a || b) && !moved && !json_equal(a, b))
            return false;
    }
    return true;
}

/* Whether the saved run's value of this option is to be used. settle_axis takes those of the
 * centre, the central row, the direction and the tilt. */
static bool is_recalled(const struct option *option, const json_t *now, const json_t *then)
{
    const char *name = option->name, *stated = json_string_value(json_object_get(then, name));
    if (strcmp(name, "iterations") == 0 &&
        (json_object_get(now, "tolerance") || json_object_get(then, "tolerance")))
        return false;
    if (is_adjustable(name) && json_object_get(now, name))
        return false;
    if (stated && strcasecmp(stated, "auto") == 0)
        return option->kind == VALUE_WHITE || option->kind == VALUE_WEIGHT ||
               option->kind == VALUE_HARDENING || option->kind == VALUE_METAL;
    bool may_differ =
        choice_index("layout|range|angle-unit|size|flat-field|find-flats|mend", name) >= 0;
    for (const struct option *setting = method_settings; setting->help; setting++)
        may_differ |= option == setting;
    return may_differ && !stated;
}

sartre_status options_resume(struct options *options, struct error *error)
{
    json_t *saved = options->stated ? NULL : checkpoint_recall_settings(&options->checkpointing);
    json_t *now = saved ? settings_given(options) : NULL;
    const json_t *then = json_object_get(saved, "stated");
    sartre_status status = SARTRE_OK;
    if (!now || !states_the_same(now, then))
        goto clean_up;
    settings_upgrade(saved);
    options->stated = json_incref(now);
    options->resumed = json_incref(saved);
    /* A range that was found is recorded in degrees, whatever unit is stated. */
    if (json_object_get(saved, "range") && !json_object_get(then, "range"))
        options->setup.unit = UNIT_UNSTATED;
    if (options->source.array)
        json_object_del(saved, "size");
    FOR_OPTIONS (option) {
        const char *text = option->commands & FOR_RECORD
                               ? json_string_value(json_object_get(saved, option->name))
                               : NULL;
        if (text && is_recalled(option, now, then))
            ATTEMPT(option_set(options, option, text, error));
    }
clean_up:
    json_decref(saved);
    json_decref(now);
    return status;
}
