#include "tests/cli/shell.h"

#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <sys/wait.h>

const char *shell(int status, const char *format, ...)
{
    static char printed[16384];
    char line[2048], script[PATH_MAX + 2200], runner[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    ck_assert_ptr_nonnull(realpath("/proc/self/exe", runner));
    snprintf(script, sizeof script, "PATH='%s':$PATH; exec 2>&1; %s", dirname(runner), line);
    FILE *pipe = popen(script, "r"); // NOLINT(cert-env33-c): users have a shell too
    ck_assert_ptr_nonnull(pipe);
    printed[fread(printed, 1, sizeof printed - 1, pipe)] = 0;
    const int ended = pclose(pipe);
    ck_assert_msg(WIFEXITED(ended) && WEXITSTATUS(ended) == status, "'%s' ended with %d: %.1500s",
                  line, WEXITSTATUS(ended), printed);
    return printed;
}

double file_error(const char *a, const char *b)
{
    struct image first = load_tiff(a), second = load_tiff(b);
    const double error = relative_error(&first, &second);
    image_free(&first);
    image_free(&second);
    return error;
}

double report_number(const char *file, const char *path)
{
    char steps[128], *rest = steps;
    snprintf(steps, sizeof steps, "%s", path);
    json_t *root = json_load_file(file, 0, NULL), *value = root;
    for (const char *step; (step = strsep(&rest, "/"));)
        value = json_is_array(value) ? json_array_get(value, strtoul(step, NULL, 10))
                                     : json_object_get(value, step);
    ck_assert_msg(json_is_number(value) || json_is_array(value), "%s has no %s", file, path);
    const double number =
        json_is_array(value) ? (double)json_array_size(value) : json_number_value(value);
    json_decref(root);
    return number;
}

const char *cap_for(const char *report, double part)
{
    static char option[64];
    snprintf(option, sizeof option, "--host-memory %.0f",
             part * report_number(report, "host_planned_bytes"));
    return option;
}

void save_scene(const struct scene *scene)
{
    save_tiff("views.tif", &scene->projections);
    save_tiff("truth.tif", &scene->truth);
    FILE *file = fopen("vectors.txt", "w");
    ck_assert_ptr_nonnull(file);
    for (int i = 0; i < scene->geometry.view_count; i++) {
        const struct view *view = &scene->geometry.views[i];
        const vec3 vectors[] = {view->source, view->detector, view->u, view->v};
        for (int j = 0; j < COUNT(vectors); j++)
            fprintf(file, "%.17g %.17g %.17g%c", vectors[j].x, vectors[j].y, vectors[j].z,
                    j < 3 ? ' ' : '\n');
    }
    fclose(file);
}

void expect_words(const char *said, const char *words)
{
    ck_assert_msg(strstr(said, words), "no '%s' in: %.900s", words, said);
}
