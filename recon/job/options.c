#include "recon/job/options.h"

#include "data/prep/extent.h"

#include <string.h>

const struct option *option_named(const char *name, int commands)
{
    const size_t length = strcspn(name, "=");
    FOR_OPTIONS (option)
        if ((option->commands & commands) && strlen(option->name) == length &&
            strncmp(option->name, name, length) == 0)
            return option;
    return NULL;
}

static const struct option *find_option(const char *word, int command)
{
    return option_named(strcmp(word, "-o") == 0   ? "output"
                        : strcmp(word, "-h") == 0 ? "help"
                        : word[1] == '-'          ? word + 2
                                                  : "",
                        command);
}

struct options options_default(void)
{
    return (struct options){.setup = scan_setup_default(),
                            .method = method_default(),
                            .extend = EXTEND_AUTO,
                            .exchange.gsm = gsm_design_default()};
}

const char *option_text(const struct options *options, const struct option *option)
{
    for (int i = 0; i < options->given_count; i++)
        if (options->given[i].option == option)
            return options->given[i].text;
    return NULL;
}

sartre_status option_set(struct options *options, const struct option *option, const char *text,
                         struct error *error)
{
    void *field = (char *)options + option->field;
    if (option->value && (!text || !*text || strncmp(text, "--", 2) == 0))
        return REFUSE(error, "--%s needs a value: %s", option->name, option->value);
    if (text && text[0] == '~' && option->kind != VALUE_PATHS && option_takes_path(option, text)) {
        TRY(paths_add(&options->kept, error, "%s", path_from_home(text).text));
        text = options->kept.list[options->kept.count - 1];
    }
    int index = 0;
    while (index < options->given_count && options->given[index].option != option)
        index++;
    options->given[index] = (struct given){option, text ? text : "true"};
    options->given_count = MAX(options->given_count, index + 1);
    options->describes_job |= !(option->commands & FOR_BENCH);
    options->predict |= strncmp(option->name, "link", 4) == 0 ||
                        strcmp(option->name, "slowdown") == 0 || strcmp(option->name, "gpus") == 0;
    if (option->kind == VALUE_PATHS)
        return paths_add(field, error, "%s", text);
    options->setup.beam_stated |= strcmp(option->name, "beam") == 0;
    const char *expected = value_parse(option, text, field);
    if (expected)
        return REFUSE(error, "--%s %s: expected %s%s", option->name, text, expected,
                      text && option->value && strchr(text, ',') && !strpbrk(option->value, ",")
                          ? ", with a decimal point"
                          : "");
    struct scan_setup *setup = &options->setup;
    if (option->kind == VALUE_CENTER)
        setup->center_auto = isnan(setup->orbit.center);
    if (option->kind == VALUE_ROW)
        setup->center_row_auto = isnan(setup->orbit.center_row);
    if (field == &setup->orbit.tilt) {
        setup->tilt_stated = true;
        setup->tilt_auto = isnan(setup->orbit.tilt);
        setup->orbit.tilt = setup->tilt_auto ? 0 : setup->orbit.tilt;
    }
    options->has_origin |= field == options->origin;
    struct method *method = &options->method;
    if (field == &method->start)
        method->start_path = method->start == START_GIVEN ? text : NULL;
    if (field == &method->ray_weights)
        method->ray_weights_path = method->ray_weights == RAY_WEIGHTS_FILE ? text : NULL;
    return SARTRE_OK;
}

sartre_status options_parse(struct options *options, const char *command_name, int command,
                            char *const *arguments, struct error *error)
{
    *options = options_default();
    bool only_inputs = false;
    while (*arguments) {
        const char *word = *arguments++;
        if (only_inputs || word[0] != '-' || !word[1]) {
            TRY(paths_add(&options->source.inputs, error, "%s", word));
            continue;
        }
        only_inputs = strcmp(word, "--") == 0;
        if (only_inputs)
            continue;
        const struct option *option = find_option(word, command);
        if (!option)
            return REFUSE(error, "%s is not an option of %s; see 'sartre %s --help'", word,
                          command_name, command_name);
        const char *equals = strchr(word, '=');
        const char *text = equals ? equals + 1 : option->value && *arguments ? *arguments++ : NULL;
        TRY(option_set(options, option, text, error));
    }
    if (options->config && !options->help)
        TRY(config_read(options, command, error));
    return options_resume(options, error);
}

void options_free(struct options *options)
{
    paths_free(&options->source.inputs);
    paths_free(&options->source.flats);
    paths_free(&options->source.darks);
    paths_free(&options->kept);
    json_decref(options->stated);
    json_decref(options->resumed);
}
