#include "data/io/inputs.h"

#include "data/io/format.h"

#include <ctype.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char DIGITS[] = "0123456789";

bool same_series(const char *a, const char *b)
{
    if (!same_image_format(a, b))
        return false;
    const char *a_end = strrchr(a, '.'), *b_end = strrchr(b, '.');
    for (;; a++, b++) {
        a += strspn(a, DIGITS), b += strspn(b, DIGITS);
        if (a == a_end || b == b_end || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return a == a_end && b == b_end;
    }
}

sartre_status inputs_sort(struct paths *files, int first, struct numbering *numbering,
                          struct error *error)
{
    *numbering = (struct numbering){0};
    for (int i = first; i < files->count; i++)
        if (!same_series(files->list[first], files->list[i]))
            return SARTRE_OK;
    return files->count > first
               ? numbering_sort((struct paths){files->list + first, files->count - first},
                                numbering, error)
               : SARTRE_OK;
}

static sartre_status longest_series(const struct paths *images, const char *folder,
                                    const char **member, struct error *error)
{
    int best = 0;
    const char *rival = NULL;
    bool *counted;
    TRY(ALLOCATE(counted, images->count + 1, error));
    for (int i = 0; i < images->count; i++) {
        const char *path = images->list[i];
        if (counted[i])
            continue;
        int length = 0;
        for (int j = i; j < images->count; j++)
            if (!counted[j] && same_series(path, images->list[j]))
                counted[j] = true, length++;
        const int merit = series_merit(path, length);
        if (merit >= best)
            rival = merit == best ? *member : NULL, *member = path, best = merit;
    }
    free(counted);
    if (best == 0)
        return REFUSE(
            error,
            "%s: holds no .tif, .png, .fits or .raw file; check the folder, or convert its images",
            folder);
    if (rival)
        return REFUSE(error,
                      "%s: cannot tell whether to take files like %s or like %s; name the "
                      "files, or give a pattern in quotes",
                      folder, base_name(rival), base_name(*member));
    return SARTRE_OK;
}

static sartre_status add_series(struct paths *files, const char *folder,
                                const struct file_set *excluded, const struct notes *notes,
                                struct error *error)
{
    struct paths entries = {0}, images = {0};
    sartre_status status;
    ATTEMPT(paths_list_folder(&entries, folder, error));
    bool has_images = false;
    for (int i = 0; i < entries.count; i++) {
        const char *path = entries.list[i];
        if (!has_image_suffix(path) || is_folder(path))
            continue;
        has_images = true;
        if (!file_set_holds(excluded, path))
            ATTEMPT(paths_add(&images, error, "%s", path));
    }
    if (has_images && images.count == 0)
        goto clean_up;
    const char *member = NULL, *other = NULL;
    ATTEMPT(longest_series(&images, folder, &member, error));
    const int first = files->count;
    int others = 0;
    for (int i = 0; i < images.count; i++) {
        if (same_series(member, images.list[i]))
            ATTEMPT(paths_add(files, error, "%s", images.list[i]));
        else if (same_image_format(member, images.list[i]))
            other = images.list[i], others++;
    }
    if (other)
        warn(notes, "%s: took the %d files like %s, and left out %d other images, such as %s",
             folder, files->count - first, base_name(member), others, base_name(other));
clean_up:
    paths_free(&entries);
    paths_free(&images);
    return status;
}

sartre_status inputs_match(struct paths *files, const char *pattern, struct error *error)
{
    glob_t matches;
    const int first = files->count;
    sartre_status status = SARTRE_OK;
    if (glob(pattern, GLOB_NOSORT | GLOB_TILDE, NULL, &matches) == 0)
        for (size_t i = 0; i < matches.gl_pathc && status == SARTRE_OK; i++)
            status = paths_add(files, error, "%s", matches.gl_pathv[i]);
    globfree(&matches);
    paths_sort_from(files, first);
    return status;
}

static sartre_status add_matches(struct paths *files, const char *pattern,
                                 const struct file_set *excluded, struct error *error)
{
    struct paths matches = {0};
    sartre_status status = inputs_match(&matches, pattern, error);
    if (status == SARTRE_OK && matches.count == 0)
        status = REFUSE(error, "%s: no such file or folder; check the path", pattern);
    for (int i = 0; i < matches.count && status == SARTRE_OK; i++)
        if (!file_set_holds(excluded, matches.list[i]))
            status = paths_add(files, error, "%s", matches.list[i]);
    paths_free(&matches);
    return status;
}

static sartre_status add_input(struct paths *files, const char *typed,
                               const struct file_set *excluded, const struct notes *notes,
                               struct error *error)
{
    const struct long_path path = path_from_home(typed);
    const char *input = path.text;
    const bool whole = !format_or_default(input, TO_OPEN_IMAGES)->in_series;
    if (access(input, F_OK) != 0 && (!whole || strpbrk(input, "*?")))
        return add_matches(files, typed, excluded, error);
    if (whole || !is_folder(input))
        return file_set_holds(excluded, input) ? SARTRE_OK : paths_add(files, error, "%s", input);
    return add_series(files, input, excluded, notes, error);
}

sartre_status inputs_expand(struct paths *files, const struct paths *inputs,
                            const struct paths *excluded, struct numbering *numbering,
                            const struct notes *notes, struct error *error)
{
    const int first = files->count;
    struct file_set left_out = {0};
    sartre_status status = file_set_add(&left_out, excluded, error);
    for (int i = 0; i < inputs->count && status == SARTRE_OK; i++) {
        const int earlier = files->count;
        status = add_input(files, inputs->list[i], &left_out, notes, error);
        if (status == SARTRE_OK && inputs->count > 1)
            status = inputs_sort(files, earlier, numbering, error);
    }
    file_set_free(&left_out);
    TRY(status);
    if (inputs->count > 0 && files->count == first)
        return REFUSE(error, "%s: is given as flats or darks too; name other files as the views",
                      inputs->list[0]);

    /* A shell expands p_*.tif with p_10 before p_2. */
    TRY(inputs_sort(files, first, numbering, error));
    const int gap = first + numbering->gap;
    if (numbering->gap > 0)
        warn(notes, "warning: a gap in the numbers between %s and %s", files->list[gap - 1],
             base_name(files->list[gap]));
    return SARTRE_OK;
}
