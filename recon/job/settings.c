/* Everything that shapes a job's volume, in the words of the options, so that --config can repeat
 * it. What was left to a default or found from the data is spelt out. */
#include "recon/job/job.h"

#include "recon/solvers/settings.h"

#include <string.h>
#include <unistd.h>

/* JSON cannot hold a name that is not UTF-8. */
static json_t *path_text(const char *path)
{
    char folder[PATH_MAX];
    json_t *text =
        strchr("/~", path[0]) || strcmp(path, IN_MEMORY) == 0 || !getcwd(folder, sizeof folder)
            ? json_string(path)
            : json_sprintf("%s/%s", folder, path);
    return text ? text : json_string("(a path that is not UTF-8)");
}

static json_t *path_list(const struct paths *paths)
{
    json_t *list = json_array();
    for (int i = 0; i < paths->count; i++)
        json_array_append_new(list, path_text(paths->list[i]));
    return list;
}

static void set_word(json_t *settings, const char *name, const char *word)
{
    json_object_set_new(settings, name, json_string(word));
}

/* Takes the value over. */
static void set_value(json_t *settings, const char *name, json_t *value)
{
    json_object_set_new(settings, name, setting_text(value, 17));
    json_decref(value);
}

static void set_number(json_t *settings, const char *name, double value)
{
    if (!isnan(value))
        set_value(settings, name, json_real(value));
}

json_t *settings_given(const struct options *options)
{
    json_t *settings = json_object();
    if (options->setup.listed) /* or a repeat would take the default angles */
        set_word(settings, options->setup.vectors ? "vectors" : "angles", IN_MEMORY);
    FOR_OPTIONS (option) {
        const char *text = option_text(options, option);
        if (!text || !(option->commands & FOR_RECORD))
            continue;
        json_object_set_new(settings, option->name,
                            option->kind == VALUE_PATHS
                                ? path_list((const void *)((const char *)options + option->field))
                            : option_takes_path(option, text) ? path_text(text)
                                                              : json_string(text));
    }
    return settings;
}

static void add_scan(json_t *settings, const struct job *job)
{
    const struct scan *scan = &job->scan;
    const struct grid *grid = &job->framing.region.grid;
    const struct span rows = job->framing.rows;
    set_word(settings, "beam", beam_names[scan->geometry.beam]);
    json_object_set_new(settings, "rows", json_sprintf("%d:%d", rows.first, rows.end));
    json_object_set_new(settings, "crop",
                        json_sprintf("%d:%d,%d:%d", scan->rows.first, scan->rows.end,
                                     scan->columns.first, scan->columns.end));
    if (job->source.layout != LAYOUT_UNKNOWN)
        set_word(settings, "layout",
                 scan->layout == LAYOUT_SINOGRAMS ? "sinograms" : "projections");
    if (job->found_range)
        json_object_set_new(settings, "range", json_sprintf("0:%.17g", scan->setup.range[1]));
    if (json_object_get(settings, "range") &&
        !json_object_get(json_object_get(settings, "stated"), "range"))
        json_object_del(settings, "angle-unit"); /* a range that was found is in degrees */
    if (job->found_unit != UNIT_UNSTATED)
        set_word(settings, "angle-unit", job->found_unit == UNIT_RADIANS ? "rad" : "deg");
    if (scan->levels.white > 0 && scan->values == VALUES_COUNTS)
        set_number(settings, "white", scan->levels.white);
    set_word(settings, "flat-field",
             job->source.flat_field == FLAT_FIELD_MEAN ? "mean" : "interpolated");
    set_word(settings, "find-flats", job->source.ignores_names ? "off" : "on");
    set_word(settings, "mend", job->source.keeps_faults ? "off" : "on");
    if (scan->angles) {
        set_number(settings, "sod", scan->orbit.sod);
        set_number(settings, "sdd", scan->orbit.sdd);
        set_number(settings, "pixel", scan->orbit.pixel);
        set_number(settings, "center", scan->orbit.center);
        set_number(settings, "center-row", scan->orbit.center_row);
        if (scan->orbit.tilt != 0 || scan->setup.tilt_auto)
            set_number(settings, "tilt", scan->orbit.tilt);
        set_word(settings, "direction", job->reversed ? "reversed" : "given");
    }
    json_object_set_new(settings, "size", json_sprintf("%dx%dx%d", grid->nx, grid->ny, grid->nz));
    set_number(settings, "voxel", grid->voxel);
}

/* A start or weights from a file keep the path that was given. */
static void add_method(json_t *settings, const struct method *method)
{
    json_t *values = settings_values(method, SETTINGS_TAKEN), *value;
    const char *name;
    if (method->start == START_GIVEN)
        json_object_del(values, "init");
    if (method->ray_weights == RAY_WEIGHTS_FILE)
        json_object_del(values, "ray-weights");
    json_object_foreach (values, name, value)
        set_value(settings, name, json_incref(value));
    json_decref(values);
}

json_t *settings_of(const struct job *job, const struct options *options)
{
    json_t *settings = settings_given(options);
    json_t *stated = json_deep_copy(options->stated ? options->stated : settings);
    /* A folder stands for its scanner's file only while no beam is stated. */
    char *path = job->scan.path;
    json_t *input = path_list(path ? &(struct paths){&path, 1} : &options->source.inputs);
    json_object_set(stated, "input", input);
    json_object_set_new(settings, "input", input);
    json_object_set_new(settings, "stated", stated);
    if (!json_object_get(settings, "extend"))
        set_word(settings, "extend", "auto");
    if (!json_object_get(settings, "object-width"))
        set_word(settings, "object-width", job->sought_body ? "auto" : "none");
    if (options->corrections.hardening.is_auto)
        set_word(settings, "hardening", hardening_text(&job->corrector.fit.curve).text);
    if (job->metal.voxels.threshold > 0)
        set_number(settings, "metal", job->metal.voxels.threshold);
    add_scan(settings, job);
    add_method(settings, &job->method);
    return settings;
}
