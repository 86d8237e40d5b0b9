/* Whether an output would be among the inputs when the same command runs again. */
#include "data/io/output/output.h"

#include "data/io/inputs.h"
#include "data/io/output/page_folder.h"

#include <fnmatch.h>
#include <glob.h>
#include <string.h>
#include <unistd.h>

/* The inputs' files that lie in an output's folder. */
struct neighbours {
    int most;       /* the most that any one sequence has there */
    int merit;      /* the greatest series_merit of a sequence there */
    int alike;      /* how many are in one numbered series with the output */
    bool described; /* a scanner's file among them says which are the views */
};

static struct neighbours neighbours_of(const char *folder, const char *name,
                                       const struct sequence *const *sequences)
{
    struct neighbours found = {0};
    for (; *sequences; sequences++) {
        int count = 0;
        for (int i = 0; i < (*sequences)->files.count; i++) {
            const char *path = (*sequences)->files.list[i];
            if (!same_file(folder_of(path).text, folder))
                continue;
            count++;
            found.alike += same_series(base_name(path), name);
            found.described |= !has_image_suffix(path);
        }
        found.most = MAX(found.most, count);
        if (count > 0)
            found.merit = MAX(found.merit, series_merit((*sequences)->files.list[0], count));
    }
    return found;
}

/* Whether the pattern looks for names in this folder. */
static bool searches(const char *pattern, const char *folder)
{
    glob_t matches;
    bool found = false;
    if (glob(folder_of(pattern).text, GLOB_NOSORT | GLOB_TILDE, NULL, &matches) == 0)
        for (size_t i = 0; i < matches.gl_pathc && !found; i++)
            found = same_file(matches.gl_pathv[i], folder);
    globfree(&matches);
    return found;
}

static bool matches_output(const char *pattern, const struct output *output)
{
    enum { PAGES = 10000 }; /* all that have four digits */
    const char *wanted = base_name(pattern), *place = output->place.text;
    if (fnmatch(wanted, base_name(place), FNM_PERIOD) == 0 &&
        searches(pattern, folder_of(place).text))
        return true;
    if (!output->page_prefix || !searches(pattern, place))
        return false;
    for (int page = 0; page < PAGES; page++)
        if (fnmatch(wanted, page_name(output->page_prefix, page, PAGES).text, 0) == 0)
            return true;
    return false;
}

/* Counts the files of the series that `name` would join, itself included, and the TIFFs there. */
static sartre_status count_in_folder(const char *folder, const char *name, int *length, int *tiffs,
                                     struct error *error)
{
    struct paths entries = {0};
    const sartre_status status = paths_list_folder(&entries, folder, error);
    *length = 1, *tiffs = 0;
    for (int i = 0; i < entries.count; i++) {
        const char *other = base_name(entries.list[i]);
        *length += same_series(other, name) && strcmp(other, name) != 0;
        *tiffs += same_image_format(other, name);
    }
    paths_free(&entries);
    return status;
}

static sartre_status refuse(const struct output *output, const char *input, struct error *error)
{
    return REFUSE(error,
                  "%s: would be read as a part of the input %s the next time; write elsewhere, or "
                  "under another name",
                  output->path, input);
}

sartre_status rereading_check(const struct output *output, const struct paths *inputs,
                              const struct sequence *const *sequences, struct error *error)
{
    if (!output->path)
        return SARTRE_OK;
    const struct long_path folder = output_folder(output);
    const struct page_name first = page_name(output->page_prefix ? output->page_prefix : "", 0, 1);
    const char *name = output->page_prefix ? first.text : base_name(output->place.text);
    const char *whole_folder = NULL, *named = NULL, *beside = NULL;
    for (int i = 0; i < inputs->count; i++) {
        const char *input = inputs->list[i];
        const struct long_path path = path_from_home(input);
        if (access(path.text, F_OK) != 0) {
            if (matches_output(input, output))
                return refuse(output, input, error);
        } else if (same_file(path.text, folder.text)) {
            whole_folder = input;
        } else if (!named && (!has_image_suffix(input) || same_series(base_name(input), name))) {
            named = input;
        } else if (!beside && output->page_prefix &&
                   same_file(folder_of(path.text).text, folder.text)) {
            beside = input;
        }
    }
    if (!has_image_suffix(name) || name[0] == '.' || !(whole_folder || named || beside))
        return SARTRE_OK;

    /* A scanner's header takes in a whole numbered series, and so does a shell pattern. */
    const struct neighbours neighbours = neighbours_of(folder.text, name, sequences);
    if ((whole_folder || named) && neighbours.alike > 1 && strpbrk(name, "0123456789"))
        return refuse(output, whole_folder ? whole_folder : named, error);
    if (!(whole_folder || beside) || neighbours.described)
        return SARTRE_OK;
    int length, tiffs;
    TRY(count_in_folder(folder.text, name, &length, &tiffs, error));
    if (!whole_folder) /* if the inputs are all its TIFFs, they probably came from *.tif */
        return tiffs > 1 && neighbours.most == tiffs ? refuse(output, beside, error) : SARTRE_OK;

    /* A folder stands for its longest series. */
    return output->page_prefix || series_merit(name, length) >= neighbours.merit
               ? refuse(output, whole_folder, error)
               : SARTRE_OK;
}
