/* Keeps flats and darks out of the views, by their files' names. */
#include "data/io/inputs.h"

#include "data/io/files/file_set.h"
#include "data/io/format.h"

#include <ctype.h>
#include <string.h>

enum role { ROLE_VIEW, ROLE_FLAT, ROLE_DARK, ROLE_COUNT };

static const char *const role_options[ROLE_COUNT] = {NULL, "flats", "darks"};

static bool is_among(const char *word, size_t length, const char *const *words)
{
    for (; *words; words++)
        if (strlen(*words) == length && strncasecmp(word, *words, length) == 0)
            return true;
    return false;
}

/* Judges a name by its last word, so that oak_flat_2.tif is a flat and white_oak_2.tif a view. */
static enum role role_of(const char *path)
{
    static const char *const flats[] = {"flat",   "flats", "flatfield", "white",
                                        "whites", "ff",    "openbeam",  NULL};
    static const char *const darks[] = {"dark", "darks", "darkfield", "df", NULL};
    static const char *const asides[] = {"field", "fields", "before", "after", "pre",
                                         "post",  "tif",    "tiff",   NULL};
    enum role role = ROLE_VIEW;
    for (const char *word = base_name(path); *word;) {
        size_t length = 0;
        while (isalpha((unsigned char)word[length]))
            length++;
        if (length > 0 && !is_among(word, length, asides))
            role = is_among(word, length, flats)   ? ROLE_FLAT
                   : is_among(word, length, darks) ? ROLE_DARK
                                                   : ROLE_VIEW;
        word += length > 0 ? length : 1;
    }
    return role;
}

static void suggest(const char *example, int count, enum role role, const struct notes *notes)
{
    const char *option = role_options[role], *suffix = strrchr(example, '.'), *number = suffix;
    while (isdigit((unsigned char)number[-1]))
        number--;
    warn(notes, "left out %d file%s named like %s; to use them, add --%s '%.*s%s%s'", count,
         count == 1 ? "" : "s", option, option, (int)(number - example), example,
         number < suffix ? "*" : "", suffix);
}

static sartre_status set_aside(const struct paths *entries, const struct file_set *given,
                               struct paths *excluded, const struct notes *notes,
                               struct error *error)
{
    bool has_views = false;
    for (int i = 0; i < entries->count; i++)
        has_views |= has_image_suffix(entries->list[i]) && role_of(entries->list[i]) == ROLE_VIEW;
    for (enum role role = ROLE_FLAT; has_views && role < ROLE_COUNT; role++) {
        const int first = excluded->count;
        for (int i = 0; i < entries->count; i++) {
            const char *path = entries->list[i];
            if (has_image_suffix(path) && role_of(path) == role && !file_set_holds(given, path))
                TRY(paths_add(excluded, error, "%s", path));
        }
        if (excluded->count > first)
            suggest(excluded->list[first], excluded->count - first, role, notes);
    }
    return SARTRE_OK;
}

sartre_status references_set_aside(const struct paths *inputs, struct paths *excluded,
                                   const struct notes *notes, struct error *error)
{
    struct file_set given = {0};
    sartre_status status = file_set_add(&given, excluded, error);
    for (int i = 0; i < inputs->count && status == SARTRE_OK; i++) {
        struct paths entries = {0};
        if (is_folder(inputs->list[i]))
            status = paths_list_folder(&entries, inputs->list[i], error);
        if (status == SARTRE_OK)
            status = set_aside(&entries, &given, excluded, notes, error);
        paths_free(&entries);
    }
    file_set_free(&given);
    return status;
}

/* A shell turns --flats flat_*.tif into one flat and some extra views, which this refuses. But if
 * all the views look alike, the flats are just numbered in one series with them. */
static sartre_status check_strays(const struct paths *views, const struct paths *given,
                                  enum role role, struct error *error)
{
    const char *stray = NULL;
    int alike = 0;
    for (int i = 0; i < views->count; i++)
        if (role_of(views->list[i]) == role ||
            (given->count > 0 && same_series(views->list[i], given->list[0])))
            stray = views->list[i], alike++;
    if (stray && alike < views->count)
        return REFUSE(error,
                      "%s: is named like the %s but given as a view; put their pattern after "
                      "--%s, in quotes",
                      stray, role_options[role], role_options[role]);
    return SARTRE_OK;
}

sartre_status references_check(const struct paths *views, const struct paths *flats,
                               const struct paths *darks, struct error *error)
{
    TRY(check_strays(views, flats, ROLE_FLAT, error));
    return check_strays(views, darks, ROLE_DARK, error);
}
