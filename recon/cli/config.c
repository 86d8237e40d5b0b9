#include "recon/cli/config.h"

#include "data/io/ini.h"
#include "recon/cli/values.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

struct reading {
    struct options *options;
    struct options typed; /* as the command line left them */
    int command;
};

static bool was_typed(const struct reading *reading, const char *name)
{
    const struct option *option = option_named(name, reading->command);
    return option && reading->typed.given[option - option_table];
}

/* The command line wins, also where it says the same thing in another way. */
static bool is_overridden(const struct reading *reading, const char *name)
{
    static const char *const rivals[][3] = {{"angles", "range", "vectors"},
                                            {"flats", "white", "white"}};
    for (int group = 0; group < COUNT(rivals); group++)
        for (int i = 0; i < 3 * 3; i++)
            if (strcmp(name, rivals[group][i / 3]) == 0 && was_typed(reading, rivals[group][i % 3]))
                return true;
    return was_typed(reading, name);
}

/* Keeps a copy for as long as the options last. */
static sartre_status keep(struct options *options, bool is_path, const char **text,
                          struct error *error)
{
    const int folder =
        is_path && !strchr("/~", **text) ? (int)(base_name(options->config) - options->config) : 0;
    TRY(paths_add(&options->kept, error, "%.*s%s", folder, options->config, *text));
    *text = options->kept.list[options->kept.count - 1];
    return SARTRE_OK;
}

static sartre_status set_switch(struct options *options, const struct option *option,
                                const char *text, struct error *error)
{
    static const char *const answers[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (int i = 0; i < COUNT(answers); i++)
        if (strcasecmp(text, answers[i]) == 0)
            return i % 2 ? option_set(options, option, NULL, error) : SARTRE_OK;
    return REFUSE(error, "%s = %s: expected true or false", option->name, text);
}

static sartre_status set(struct reading *reading, const char *name, const char *text,
                         struct error *error)
{
    struct options *options = reading->options;
    if (strcmp(name, "input") == 0 && *text) {
        if (reading->typed.source.inputs.count > 0 || !option_named("layout", reading->command))
            return SARTRE_OK;
        TRY(keep(options, true, &text, error));
        return paths_add(&options->source.inputs, error, "%s", text);
    }
    if (!option_named(name, ~0) || strcmp(name, "config") == 0)
        return REFUSE(error,
                      "'%s' is not an option that a file can set; see 'sartre reconstruct --help'",
                      name);
    const struct option *option = option_named(name, reading->command);
    if (!option || is_overridden(reading, name))
        return SARTRE_OK;
    if (!option->value)
        return set_switch(options, option, text, error);
    TRY(keep(options, option_takes_path(option, text), &text, error));
    const char *earlier = options->given[option - option_table];
    if (earlier && option->parse && strcmp(earlier, text) != 0)
        return REFUSE(error, "%s is set twice, to %s and to %s; keep one", name, earlier, text);
    return option_set(options, option, text, error);
}

/* People also write Center_Row, or --center-row. */
static sartre_status take_entry(void *reading, struct ini_entry entry, struct error *error)
{
    char name[64];
    snprintf(name, sizeof name, "%s", entry.name + strspn(entry.name, "-"));
    for (char *letter = name; *letter; letter++)
        *letter = (char)(strchr("_ ", *letter) ? '-' : tolower((unsigned char)*letter));
    return set(reading, name, entry.value, error);
}

static sartre_status take_settings(struct reading *reading, json_t *settings, struct error *error)
{
    const char *name;
    json_t *value;
    if (!json_is_object(settings))
        return REFUSE(error, "records no settings; give the report of 'sartre reconstruct'");
    json_object_foreach(settings, name,
                        value) for (size_t i = 0;
                                    i < (json_is_array(value) ? json_array_size(value) : 1); i++)
    {
        const char *text =
            json_string_value(json_is_array(value) ? json_array_get(value, i) : value);
        TRY(text ? set(reading, name, text, error)
                 : REFUSE(error, "the setting %s is not text; put it in quotes", name));
    }
    return SARTRE_OK;
}

static sartre_status read_record(struct reading *reading, const char *path, struct error *error)
{
    const bool tiff = has_tiff_suffix(path);
    char *text = NULL;
    sartre_status status = (tiff ? tiff_read_settings : text_read)(path, &text, error);
    json_error_t flaw;
    json_t *root = status == SARTRE_OK ? json_loads(text, 0, &flaw) : NULL;
    free(text);
    TRY(status);
    struct error cause;
    status = root ? take_settings(reading, tiff ? root : json_object_get(root, "settings"), &cause)
                  : REFUSE(&cause, "is not JSON, in line %d: %s", flaw.line, flaw.text);
    json_decref(root);
    if (status != SARTRE_OK)
        error_set(error, "%s: %s", path, cause.message);
    return status;
}

sartre_status config_read(struct options *options, int command, struct error *error)
{
    struct reading reading = {options, *options, command};
    const char *path = options->config, *suffix = strrchr(path, '.');
    if (has_tiff_suffix(path) || (suffix && strcasecmp(suffix, ".json") == 0))
        return read_record(&reading, path, error);
    return ini_read(path, take_entry, &reading, error);
}
