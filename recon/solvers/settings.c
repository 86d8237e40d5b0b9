#include "recon/solvers/settings.h"

#include "recon/solvers/solver.h"

#include <stdlib.h>
#include <string.h>

#define FIELD(member) offsetof(struct method, member)
#define BAR_AND_NAME(tag, name, solver) "|" name
#define BAR_AND_PRIOR(tag, prior, option, help) "|" option
#define PRIOR_ROW(tag, prior, option, help)                                                        \
    {option, "WEIGHT|auto", FOR_SOLVING, VALUE_WEIGHT, FIELD(weights[PRIOR_##tag]), help},

// clang-format off
const struct option method_settings[] = {
    {.help = "Algorithm"},
    {"algorithm", &SOLVERS(BAR_AND_NAME)[1], FOR_SOLVING, VALUE_CHOICE, FIELD(algorithm),
     "os-sart by default; on a cone, fbp is FDK"},
    {"iterations", "N", FOR_COMPARE, VALUE_COUNT, FIELD(iterations),
     "passes over all views, of which the first is not timed; 6 by default"},
    {"iterations", "N", FOR_VOLUME | FOR_VALIDATE, VALUE_COUNT, FIELD(iterations),
     "passes over all views; by default as many as the scan's noise makes worthwhile"},
    {"subsets", "N", FOR_SOLVING, VALUE_COUNT, FIELD(subsets),
     "for os-sart, by default about a fifth of the grid's width, and at least 16; for fista, the root of the views"},
    {"relax", "FACTOR", FOR_SOLVING, VALUE_RELAX, FIELD(relax),
     "a constant size for the corrections; by default it starts at up to 1, and falls"},
    {"relax-decay", "RATE", FOR_SOLVING, VALUE_DECAY, FIELD(decay),
     "divide it by 1 + RATE x the iterations done; 0.1 by default, and 0 with --relax"},
    {"relax-taper", "FRACTION", FOR_SOLVING, VALUE_FRACTION, FIELD(taper),
     "lower it towards 0 over this last part of each iteration; by default 0.4 after fbp, and 0 with --relax"},
    {"momentum", "on|off", FOR_SOLVING, VALUE_STATED, FIELD(momentum),
     "start each iteration from beyond the last; by default only in sirt with no --iterations"},
    {"tolerance", "FRACTION", FOR_SOLVING, VALUE_FRACTION, FIELD(tolerance),
     "stop once the residual changes by less than this twice running, such as 0.01"},
    {"init", "zero|fbp|FILE", FOR_SOLVING, VALUE_OR_FILE, FIELD(start),
     "what to start from, such as a volume or a checkpoint; by default fbp on a complete scan, for os-sart or an object that overflows it, or else zero"},
    {"filter", "ramp|shepp-logan|cosine|hamming|hann", FOR_SOLVING, VALUE_CHOICE, FIELD(window),
     "for fbp, from the sharpest to the smoothest; ramp by default, but a start suits the noise"},
    {"cutoff", "FRACTION", FOR_SOLVING, VALUE_PART, FIELD(cutoff),
     "end the filter at this part of the highest frequency, to smooth more; 1 by default"},
    {"adaptive-filter", "on|off", FOR_SOLVING, VALUE_STATED, FIELD(adaptive),
     "make the filter smoother for dark rays and sharper for bright ones; by default only in a start that suits the noise"},
    {"ray-weights", "none|counts|FILE", FOR_SOLVING, VALUE_OR_FILE, FIELD(ray_weights),
     "trust each ray as its counts, or as images of the scan's shape say; 0 leaves a ray out"},
    {"prior", "none" PRIORS(BAR_AND_PRIOR), FOR_SOLVING, VALUE_STATED, FIELD(prior),
     "how to smooth, with the weight auto unless it is given; tv for fista, or else none"},
    PRIORS(PRIOR_ROW)
    {"huber-edge", "STEP|auto", FOR_SOLVING, VALUE_WEIGHT, FIELD(edge),
     "the least step from voxel to voxel, in 1/mm, that huber keeps as an edge; auto by default"},
    {"quadratic", "WEIGHT|auto", FOR_SOLVING, VALUE_WEIGHT, FIELD(quadratic),
     "add a quadratic term to the prior, so that edges do not overshoot; auto for fista, or else 0"},
    {"min", "VALUE|none", FOR_SOLVING, VALUE_LOW, FIELD(limits.low),
     "the least a voxel may be, in 1/mm; by default 0, but none for fbp and cgls"},
    {"max", "VALUE|none", FOR_SOLVING, VALUE_HIGH, FIELD(limits.high),
     "the most a voxel may be, in 1/mm; none by default"},
    {0},
};
// clang-format on

#define ALGORITHM_ROW (&method_settings[1])

static bool is_taken(const struct method *method, const struct option *option)
{
    const struct solver *solver = solver_of(method);
    for (const char *const *name = solver->settings; *name; name++)
        if (strcmp(*name, option->name) == 0)
            return true;
    const bool of_priors = option->kind == VALUE_WEIGHT || option->field == FIELD(prior);
    return option == ALGORITHM_ROW || (of_priors && solver->prior_use != PRIOR_REFUSED);
}

static json_t *word_at(const char *choices, int index)
{
    while (index-- > 0)
        choices = strchr(choices, '|') + 1;
    return strcmp(choices, "FILE") == 0 ? json_string("file")
                                        : json_stringn(choices, strcspn(choices, "|"));
}

static json_t *value_of(const struct method *method, const struct option *option, bool *is_active)
{
    const void *field = (const char *)method + option->field;
    const int whole = *(const int *)field;
    *is_active = option->kind == VALUE_STATED ? whole == 1 : whole != 0 || option == ALGORITHM_ROW;
    if (option->field == FIELD(prior)) {
        *is_active = false; /* the prior's weight says as much */
        return word_at(option->value, MAX(whole - PRIOR_NONE, 0));
    }
    if (option->kind == VALUE_COUNT)
        return json_integer(whole);
    if (option->kind == VALUE_STATED)
        return json_boolean(*is_active);
    if (option->kind == VALUE_CHOICE || option->kind == VALUE_OR_FILE)
        return word_at(option->value, whole);
    const double number = *(const double *)field;
    if (option->kind == VALUE_PART) {
        *is_active = number > 0 && number < 1;
        return json_real(*is_active ? number : 1);
    }
    *is_active = isfinite(number) &&
                 (number != 0 || option->kind == VALUE_LOW || option->kind == VALUE_HIGH);
    return isfinite(number) ? json_real(number) : json_null();
}

json_t *settings_values(const struct method *method, enum selection_of_settings which)
{
    json_t *values = json_object();
    for (const struct option *option = method_settings; option->help; option++) {
        if (!(option->commands & FOR_RECORD))
            continue;
        bool is_active;
        json_t *value = value_of(method, option, &is_active);
        if (which == SETTINGS_ALL ||
            (which == SETTINGS_TAKEN ? is_taken(method, option) : is_active))
            json_object_set(values, option->name, value);
        json_decref(value);
    }
    return values;
}

/* A number gets 15 digits where those give it back. */
json_t *setting_text(const json_t *value, int digits)
{
    if (!json_is_number(value))
        return json_string(json_is_string(value)  ? json_string_value(value)
                           : json_is_true(value)  ? "on"
                           : json_is_false(value) ? "off"
                                                  : "none");
    char text[32];
    const double number = json_number_value(value);
    snprintf(text, sizeof text, "%.15g", number);
    return digits > 15 && strtod(text, NULL) == number ? json_string(text)
                                                       : json_sprintf("%.*g", digits, number);
}

sartre_status settings_check(const struct method *method, struct error *error)
{
    for (const struct option *option = method_settings + 1; option->help; option++) {
        bool is_active;
        json_decref(value_of(method, option, &is_active));
        if (is_active && !is_taken(method, option))
            return REFUSE(error, "%s %s, so leave out --%s", algorithm_names[method->algorithm],
                          method_iterates(method) ? "has no such setting" : "does not iterate",
                          option->name);
    }
    return SARTRE_OK;
}
