#include "recon/api/handle.h"

#include <stdlib.h>
#include <string.h>

const char *sartre_version(void)
{
    return SARTRE_VERSION;
}

sartre_job *sartre_create(void)
{
    return calloc(1, sizeof(sartre_job));
}

void sartre_destroy(sartre_job *job)
{
    if (!job)
        return;
    paths_free(&job->words);
    paths_free(&job->inputs);
    table_free(&job->views);
    json_decref(job->used);
    free(job->report);
    free(job);
}

const char *sartre_error(const sartre_job *job)
{
    return job ? job->error.message : "there is no job, since memory ran out";
}

const char *sartre_report(const sartre_job *job)
{
    return job && job->report ? job->report : "";
}

void handle_clear_report(sartre_job *job)
{
    if (!job)
        return;
    free(job->report);
    job->report = NULL;
}

sartre_status handle_report(sartre_job *job, json_t *report)
{
    handle_clear_report(job);
    job->report = json_dumps(report, JSON_COMPACT);
    json_decref(report);
    return job->report ? SARTRE_OK : FAIL(&job->error, "out of host memory");
}

void sartre_cancel(sartre_job *job)
{
    if (job)
        job->cancelled = true;
}

void sartre_on_progress(sartre_job *job, sartre_progress_handler *handler, void *context)
{
    if (job)
        job->observer = (struct observer){job->observer.notes, handler, .context = context};
}

void sartre_on_message(sartre_job *job, sartre_message_handler *handler, void *context)
{
    if (job)
        job->observer.notes = (struct notes){handler, context};
}

/* Until `leave`, a call runs in the C locale, since the caller's may write a decimal comma. */
static sartre_status enter(sartre_job *job)
{
    if (!job)
        return SARTRE_FAILED;
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return FAIL(&job->error, "out of host memory");
    job->callers = uselocale(plain);
    return SARTRE_OK;
}

static sartre_status leave(sartre_job *job, sartre_status status)
{
    freelocale(uselocale(job->callers));
    if (status == SARTRE_OK)
        job->error.message[0] = 0;
    return status;
}

/* NULL if there is no such setting. */
static const struct option *setting_named(const char *name)
{
    const struct option *option = option_named(name, FOR_RECONSTRUCT);
    if (!option)
        option = option_named(name, FOR_PHANTOM);
    return option && choice_index("help|quiet|projections", option->name) < 0 ? option : NULL;
}

static int loan_named(const char *name)
{
    return choice_index("flats|darks|init|ray-weights", name);
}

static sartre_status check_value(const struct option *option, const char *value,
                                 struct error *error)
{
    struct options trial = options_default();
    const sartre_status status = option_set(&trial, option, value, error);
    options_free(&trial);
    return status;
}

static void forget(struct paths *words, int count, const struct option *option)
{
    int kept = 0;
    for (int i = 0; i < words->count; i++)
        if (i < count && setting_named(words->list[i]) == option)
            free(words->list[i]);
        else
            words->list[kept++] = words->list[i];
    words->count = kept;
}

static sartre_status set(sartre_job *job, const char *name, const char *value)
{
    struct error *error = &job->error;
    if (strcmp(name, "input") == 0) {
        if (!value)
            paths_free(&job->inputs);
        return value ? paths_add(&job->inputs, error, "%s", value) : SARTRE_OK;
    }
    const struct option *option = setting_named(name);
    if (!option || strchr(name, '='))
        return REFUSE(error,
                      "'%s' is not a setting; they are the options of 'sartre reconstruct', "
                      "without their dashes",
                      name);
    const int earlier = job->words.count;
    if (value) {
        TRY(check_value(option, value, error));
        TRY(paths_add(&job->words, error, "%s=%s", name, value));
    }
    struct image *loan = loan_named(name) < 0 ? &(struct image){0} : &job->loans[loan_named(name)];
    if (option->kind != VALUE_PATHS || !value || loan->values)
        forget(&job->words, earlier, option);
    *loan = (struct image){0};
    return SARTRE_OK;
}

sartre_status sartre_set(sartre_job *job, const char *name, const char *value)
{
    TRY(enter(job));
    return leave(job, set(job, name ? name : "", value));
}

sartre_status sartre_set_number(sartre_job *job, const char *name, double value)
{
    TRY(enter(job));
    char digits[32];
    snprintf(digits, sizeof digits, "%.17g", value);
    return leave(job, set(job, name ? name : "", digits));
}

static sartre_status lend(sartre_job *job, const char *name, struct image array)
{
    if (loan_named(name) < 0 || !array.values)
        return REFUSE(&job->error, "give an array for flats, darks, init or ray-weights");
    TRY(image_check_shape(&array, &job->error));
    TRY(set(job, name, NULL));
    TRY(set(job, name, IN_MEMORY));
    job->loans[loan_named(name)] = array;
    return SARTRE_OK;
}

sartre_status sartre_set_array(sartre_job *job, const char *name, const float *values,
                               sartre_shape shape)
{
    TRY(enter(job));
    return leave(job, lend(job, name ? name : "", image_over(values, shape)));
}

static const struct image *loan_of(const sartre_job *job, enum loan loan)
{
    return job->loans[loan].values ? &job->loans[loan] : NULL;
}

static sartre_status look_up(sartre_job *job, const char *name, double *answer)
{
    if (!job->used)
        return REFUSE(&job->error, "there is no '%s' until a reconstruction has succeeded", name);
    const char *text = json_string_value(json_object_get(job->used, name));
    char *end = NULL;
    const double number = text ? strtod(text, &end) : 0;
    if (!text || *end || !answer)
        return REFUSE(&job->error, "the last reconstruction used no number for '%s'", name);
    *answer = number;
    return SARTRE_OK;
}

sartre_status sartre_get_used(sartre_job *job, const char *name, double *value)
{
    TRY(enter(job));
    return leave(job, look_up(job, name ? name : "", value));
}

static sartre_status set_views(sartre_job *job, const double *numbers, int views, int width)
{
    if (!job)
        return SARTRE_FAILED;
    struct error *error = &job->error;
    struct table table = {0};
    error->message[0] = 0;
    if (numbers && (views < 1 || views > MAX_DIMENSION))
        return REFUSE(error, "%d views are outside the limit of 1 to %d", views, MAX_DIMENSION);
    for (int i = 0; numbers && i < views * width; i++)
        if (!isfinite(numbers[i]))
            return REFUSE(error,
                          "the array of views, view %d: has a number that is NaN or infinite",
                          i / width + 1);
    if (numbers)
        TRY(table_create(&table, numbers, views, width, error));
    table_free(&job->views);
    job->views = table;
    return SARTRE_OK;
}

sartre_status sartre_set_angles(sartre_job *job, const double *degrees, int views)
{
    return set_views(job, degrees, views, 1);
}

sartre_status sartre_set_vectors(sartre_job *job, const double *vectors, int views)
{
    return set_views(job, vectors, views, VECTOR_NUMBERS);
}

/* These two give the caller's handlers the caller's locale. */
static void pass_message(void *context, sartre_message_kind kind, const char *line)
{
    const sartre_job *job = context;
    const locale_t ours = uselocale(job->callers);
    tell(&job->observer.notes, kind, "%s", line);
    uselocale(ours);
}

static int pass_progress(void *context, const sartre_progress *progress)
{
    const sartre_job *job = context;
    const locale_t ours = uselocale(job->callers);
    const bool cancels = observer_cancels(&job->observer, *progress);
    uselocale(ours);
    return cancels;
}

sartre_status handle_run(sartre_job *job, const struct image *projections, handle_task *task,
                         void *context)
{
    TRY(enter(job));
    struct error *error = &job->error;
    struct options options = options_default();
    options.source.array = projections;
    options.observer = (struct observer){{pass_message, job}, pass_progress, job, &job->cancelled};
    options.source.flat_array = loan_of(job, LOAN_FLATS);
    options.source.dark_array = loan_of(job, LOAN_DARKS);
    options.start_array = loan_of(job, LOAN_START);
    options.weight_array = loan_of(job, LOAN_WEIGHTS);
    sartre_status status;
    for (int i = 0; i < job->inputs.count; i++)
        ATTEMPT(paths_add(&options.source.inputs, error, "%s", job->inputs.list[i]));
    for (int i = 0; i < job->words.count; i++) {
        const char *word = job->words.list[i];
        ATTEMPT(option_set(&options, setting_named(word), strchr(word, '=') + 1, error));
    }
    if (job->views.values)
        ATTEMPT(setup_list_views(&options.setup, &job->views, error));
    if (options.config)
        ATTEMPT(config_read(&options, FOR_RECONSTRUCT, error));
    status = task(job, &options, context);
clean_up:
    job->cancelled = false;
    options_free(&options);
    return leave(job, status);
}
