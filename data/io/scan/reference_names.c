/* Tells flats and darks from views, by their files' names. */
#include "data/io/scan/references.h"

#include "data/io/files/file_set.h"
#include "data/io/format.h"
#include "data/io/inputs.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *const role_options[ROLE_COUNT] = {NULL, "flats", "darks"};

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define EARLY "before", "pre", "start", "begin", "initial"
#define LATE "after", "post", "end", "final"

/* A run of letters, in a text that stops at `end`. */
struct word {
    const char *start, *end;
    size_t length;
};

/* The words of a path's last name, without its suffix. Call next_word for the first. */
static struct word words_of(const char *path)
{
    const char *name = base_name(path), *suffix = strrchr(name, '.');
    return (struct word){name, suffix ? suffix : name + strlen(name), 0};
}

static bool next_word(struct word *word)
{
    for (word->start += word->length; word->start < word->end; word->start++)
        if (isalpha((unsigned char)*word->start))
            break;
    for (word->length = 0; word->start + word->length < word->end; word->length++)
        if (!isalpha((unsigned char)word->start[word->length]))
            break;
    return word->length > 0;
}

static bool is_among(struct word word, const char *const *words)
{
    for (; *words; words++)
        if (strlen(*words) == word.length && strncasecmp(word.start, *words, word.length) == 0)
            return true;
    return false;
}

/* Judges a name by its last word, so that oak_flat_2.tif is a flat and white_oak_2.tif a view. The
 * abbreviations of neutron imaging, which are no ordinary words, count as a first word too. */
static enum role role_of(const char *path)
{
    struct word word = words_of(path);
    enum role role = ROLE_VIEW, opening = ROLE_VIEW;
    for (int index = 0; next_word(&word); index++) {
        if (is_among(word, WORDS("field", "fields", "beam", "current", EARLY, LATE)))
            continue;
        role = is_among(word, WORDS("flat", "flats", "flatfield", "white", "whites", "ff", "ob",
                                    "openbeam"))
                   ? ROLE_FLAT
               : is_among(word, WORDS("dark", "darks", "darkfield", "darkcurrent", "df", "dc"))
                   ? ROLE_DARK
                   : ROLE_VIEW;
        if (is_among(word, WORDS("open")) && word.start + 5 < word.end &&
            strncasecmp(word.start + 5, "beam", 4) == 0)
            role = ROLE_FLAT;
        if (index == 0 && is_among(word, WORDS("io", "di")) &&
            word.start + 2 + strspn(word.start + 2, "0123456789") == word.end)
            role = is_among(word, WORDS("io")) ? ROLE_FLAT : ROLE_DARK; /* Tescan's */
        if (index == 0 && is_among(word, WORDS("ob", "dc")))
            opening = role;
    }
    return role == ROLE_VIEW ? opening : role;
}

static double moment_in(const char *path)
{
    double moment = NAN;
    for (struct word word = words_of(path); next_word(&word);)
        moment = is_among(word, WORDS(EARLY))  ? BEFORE_SCAN
                 : is_among(word, WORDS(LATE)) ? AFTER_SCAN
                                               : moment;
    return moment;
}

double moment_by_name(const char *path)
{
    const double own = moment_in(path);
    return isnan(own) ? moment_in(folder_of(path).text) : own;
}

/* A shell pattern for the series of this file. */
static struct long_path pattern_of(const char *example)
{
    struct long_path pattern;
    const char *suffix = strrchr(example, '.'), *number = suffix;
    while (number > example && isdigit((unsigned char)number[-1]))
        number--;
    snprintf(pattern.text, sizeof pattern.text, "%.*s%s%s", (int)(number - example), example,
             number < suffix ? "*" : "", suffix);
    return pattern;
}

/* Whether the files are one series, or one from before the scan and one from after it. */
static bool are_one_set(const struct paths *files)
{
    const char *members[3] = {NULL};
    for (int i = 0; i < files->count; i++) {
        const double moment = moment_in(files->list[i]);
        const char **member = &members[(moment == BEFORE_SCAN) + 2 * (moment == AFTER_SCAN)];
        *member = *member ? *member : files->list[i];
        if (!same_series(*member, files->list[i]))
            return false;
    }
    return !(members[0] && members[1] && members[2]);
}

/* Whether the views hold a second series of several files, which could be another scan. */
static bool have_rival(const struct paths *views)
{
    const char *series = NULL;
    for (int i = 1; i < views->count; i++) {
        if (!same_series(views->list[i - 1], views->list[i]))
            continue;
        if (series && same_image_format(series, views->list[i]) &&
            !same_series(series, views->list[i]))
            return true;
        series = series ? series : views->list[i];
    }
    return false;
}

/* Sorts the images that an input holds or matches by their roles. */
static sartre_status sort_input(const char *typed, const struct file_set *given,
                                struct paths by_role[ROLE_COUNT], struct error *error)
{
    const struct long_path whole = path_from_home(typed);
    const char *input = whole.text;
    struct paths entries = {0};
    sartre_status status;
    ATTEMPT(is_folder(input)           ? paths_list_folder(&entries, input, error)
            : access(input, F_OK) == 0 ? paths_add(&entries, error, "%s", input)
                                       : inputs_match(&entries, typed, error));
    for (int i = 0; i < entries.count; i++) {
        const char *path = entries.list[i];
        if (has_image_suffix(path) && !is_folder(path) && !file_set_holds(given, path))
            ATTEMPT(paths_add(&by_role[role_of(path)], error, "%s", path));
    }
clean_up:
    paths_free(&entries);
    return status;
}

static bool is_picture(const char *path)
{
    return format_for(path, TO_OPEN_IMAGES)->is_for_pictures;
}

/* Forgets the pictures, unless the scan itself is made of them. */
static sartre_status drop_pictures(struct paths *files, const struct paths *views,
                                   struct error *error)
{
    const char *members[2] = {"", ""};
    int counts[2] = {0};
    for (int i = 0; i < views->count; i++) {
        const bool picture = is_picture(views->list[i]);
        members[picture] = views->list[i], counts[picture]++;
    }
    if (series_merit(members[1], counts[1]) > series_merit(members[0], counts[0]))
        return SARTRE_OK;
    struct paths kept = {0};
    sartre_status status = SARTRE_OK;
    for (int i = 0; i < files->count && status == SARTRE_OK; i++)
        if (!is_picture(files->list[i]))
            status = paths_add(&kept, error, "%s", files->list[i]);
    paths_free(files);
    *files = kept;
    return status;
}

/* Flats that are not used stay in a list or a pattern, for references_check to refuse. If they far
 * outnumber the other files, they may be the views of a sample such as an egg_white or a dc_motor.
 */
static sartre_status settle(struct scan *scan, enum role role, const struct paths *files,
                            int other_files, bool in_doubt, struct paths *excluded,
                            const struct notes *notes, struct error *error)
{
    const bool has_open_beam = scan->flats.stored.pages > 0 || scan->levels.white != 0;
    const bool used = !in_doubt && are_one_set(files) &&
                      (role == ROLE_FLAT ? format_gives_open_beam(scan)
                                         : format_gives_darks(scan) && has_open_beam);
    if (files->count == 0 || !(used || is_folder(path_from_home(scan->inputs.list[0]).text)))
        return SARTRE_OK;
    for (int i = 0; i < files->count; i++)
        TRY(paths_add(excluded, error, "%s", files->list[i]));
    const char *option = role_options[role], *plural = files->count == 1 ? "" : "s";
    if (!used && files->count > other_files + 50)
        return REFUSE(error,
                      "%s: cannot tell whether the %d files like it are the views or %s; name the "
                      "views, or give their pattern in quotes",
                      files->list[0], files->count, option);
    if (!used) {
        warn(notes, "left out %d file%s named like %s; to use them, add --%s '%s'", files->count,
             plural, option, option, pattern_of(files->list[0]).text);
        return SARTRE_OK;
    }
    tell(notes, SARTRE_REMARK, "using the %d file%s like %s as %s", files->count, plural,
         files->list[0], option);
    scan->flats_by_name |= role == ROLE_FLAT;
    return references_open(scan, role, files, notes, error);
}

sartre_status references_find(struct scan *scan, struct paths *excluded, const struct notes *notes,
                              struct error *error)
{
    struct file_set given = {0};
    struct paths by_role[ROLE_COUNT] = {0};
    const struct paths *views = &by_role[ROLE_VIEW];
    sartre_status status;
    ATTEMPT(file_set_add(&given, excluded, error));
    for (int i = 0; i < scan->inputs.count; i++)
        ATTEMPT(sort_input(scan->inputs.list[i], &given, by_role, error));
    const bool in_doubt = scan->ignores_names || have_rival(views);
    for (enum role role = ROLE_FLAT; views->count > 0 && role < ROLE_COUNT; role++) {
        ATTEMPT(drop_pictures(&by_role[role], views, error));
        ATTEMPT(settle(scan, role, &by_role[role], views->count, in_doubt, excluded, notes, error));
    }
clean_up:
    file_set_free(&given);
    for (int role = 0; role < ROLE_COUNT; role++)
        paths_free(&by_role[role]);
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
