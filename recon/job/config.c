/* Options from a file: an INI file with their long names, or the settings that a TIFF or a report
 * has recorded. */
#include "recon/job/options.h"

#include "data/io/format.h"
#include "data/io/text/text.h"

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
    /* A library's caller says the same with its arrays. */
    return option && (option_text(&reading->typed, option) ||
                      (reading->typed.source.array && strcmp(name, "size") == 0) ||
                      (reading->typed.setup.listed && strcmp(name, "angles") == 0));
}

/* The command line wins, also where it says the same thing in another way. */
static bool is_overridden(const struct reading *reading, const char *name)
{
    static const char *const rivals[][2] = {
        {"angles", "range"}, {"angles", "vectors"}, {"range", "vectors"}, {"flats", "white"},
        {"prior", "tv"},     {"prior", "huber"},    {"tv", "huber"}};
    for (int i = 0; i < COUNT(rivals); i++)
        for (int side = 0; side < 2; side++)
            if (strcmp(name, rivals[i][side]) == 0 && was_typed(reading, rivals[i][!side]))
                return true;
    return was_typed(reading, name) ||
           ((strcmp(name, "angle-unit") == 0 || strcmp(name, "endpoint") == 0) &&
            (was_typed(reading, "angles") || was_typed(reading, "range")));
}

/* Keeps a copy for as long as the options last. */
static sartre_status keep(struct options *options, bool is_path, const char **text,
                          struct error *error)
{
    const char *file = options->config;
    const int folder = is_path && !strchr("/~", **text) ? (int)(base_name(file) - file) : 0;
    TRY(paths_add(&options->kept, error, "%.*s%s", folder, file, *text));
    *text = options->kept.list[options->kept.count - 1];
    return SARTRE_OK;
}

static sartre_status set(struct reading *reading, const char *name, const char *text,
                         struct error *error)
{
    struct options *options = reading->options;
    if (strcmp(name, "input") == 0 && *text) {
        if (reading->typed.source.inputs.count > 0 || reading->typed.source.array ||
            !(reading->command & (FOR_RECONSTRUCT | FOR_COMPARE | FOR_INFO)))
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
    TRY(keep(options, option_takes_path(option, text), &text, error));
    const char *earlier = option_text(options, option);
    if (earlier && option->kind != VALUE_PATHS && strcmp(earlier, text) != 0)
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

static sartre_status take_setting(struct reading *reading, const char *name, const json_t *value,
                                  struct error *error)
{
    const bool list = json_is_array(value);
    for (size_t i = 0; i < (list ? json_array_size(value) : 1); i++) {
        const char *text = json_string_value(list ? json_array_get(value, i) : value);
        if (!text)
            return REFUSE(error, "the setting %s is not text; put it in quotes", name);
        TRY(set(reading, name, text, error));
    }
    return SARTRE_OK;
}

static bool changes_the_volume(const struct options *typed)
{
    FOR_OPTIONS (option)
        if ((option->commands & FOR_RECORD) && option_text(typed, option))
            return true;
    return typed->source.inputs.count > 0 || typed->source.array || typed->setup.listed;
}

/* A pitch of 1 that nobody stated is the default, or else the scan's file will give it again. A
 * recorded --paganin has used it as a length in mm. */
static bool records_default_pixel(const json_t *settings, const json_t *stated)
{
    const char *pixel = json_string_value(json_object_get(settings, "pixel"));
    return pixel && strcmp(pixel, "1") == 0 && stated && !json_object_get(stated, "pixel") &&
           !json_object_get(settings, "paganin");
}

static sartre_status take_all(struct reading *reading, json_t *settings, const json_t *stated,
                              struct error *error)
{
    if (reading->options->stated && !json_object_get(settings, "vectors"))
        reading->options->setup.tilt_stated = true; /* the record has any tilt that was used */
    if (records_default_pixel(settings, stated)) {
        json_object_del(settings, "pixel");
        reading->options->voxel_is_in_pixels =
            !json_object_get(stated, "voxel") && !was_typed(reading, "voxel");
    }
    const char *name;
    json_t *value;
    json_object_foreach (settings, name, value)
        if (strcmp(name, "stated") != 0)
            TRY(take_setting(reading, name, value, error));
    return SARTRE_OK;
}

void settings_upgrade(json_t *settings)
{
    if (!json_object_get(settings, "mend"))
        json_object_set_new(settings, "mend", json_string("off"));
    if (json_object_get(settings, "flat-field"))
        return;
    json_object_set_new(settings, "flat-field", json_string("mean"));
    json_object_set_new(settings, "find-flats", json_string("off"));
}

/* What was found or left to a default holds only for the very same job. */
static sartre_status take_settings(struct reading *reading, json_t *settings, struct error *error)
{
    if (!json_is_object(settings))
        return REFUSE(error, "records no settings; give the report of 'sartre reconstruct'");
    json_t *stated = json_object_get(settings, "stated");
    /* Version 0.1.0 recorded no crop, and its --rows was one. */
    if (stated && !json_object_get(settings, "crop"))
        json_object_set(settings, "crop", json_object_get(settings, "rows"));
    /* Nor did it estimate the width of an object that leaves the field. */
    if (stated && !json_object_get(settings, "object-width"))
        json_object_set_new(settings, "object-width", json_string("none"));
    if (stated)
        settings_upgrade(settings);
    if (stated && changes_the_volume(&reading->typed))
        return take_all(reading, stated, stated, error);
    reading->options->stated = json_incref(stated);
    return take_all(reading, settings, stated, error);
}

static sartre_status read_record(struct reading *reading, const char *path, struct error *error)
{
    const struct format *volume = format_for(path, TO_READ_SETTINGS);
    if (volume)
        TRY(format_check_built(volume, path, error));
    char *text = NULL;
    sartre_status status = (volume ? volume->read_settings : text_read)(path, &text, error);
    json_error_t flaw;
    json_t *root = status == SARTRE_OK ? json_loads(text, 0, &flaw) : NULL;
    free(text);
    TRY(status);
    status = root ? take_settings(reading, volume ? root : json_object_get(root, "settings"), error)
                  : REFUSE(error, "is not JSON, in line %d: %s", flaw.line, flaw.text);
    json_decref(root);
    if (status != SARTRE_OK)
        error_set(error, "%s: %s", path, error->message);
    return status;
}

sartre_status config_read(struct options *options, int command, struct error *error)
{
    struct reading reading = {options, *options, command};
    const char *path = options->config, *suffix = strrchr(path, '.');
    const bool is_volume = format_for(path, TO_READ_SETTINGS) != NULL;
    if (!is_volume && is_folder(path))
        return REFUSE(error, "%s: is a folder; give --config one of its slices", path);
    if (is_volume || (suffix && strcasecmp(suffix, ".json") == 0))
        return read_record(&reading, path, error);
    return ini_read(path, take_entry, &reading, error);
}
