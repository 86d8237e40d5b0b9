#include "data/io/scan/references.h"

#include "data/io/format.h"
#include "data/io/inputs.h"

#include <stdlib.h>
#include <string.h>

/* A scan file gives its frames of this role. If it has only views, it was taken for that role. */
static sartre_status open_scan_file(const struct format *format, char *path, enum role role,
                                    struct sequence *frames, const struct notes *notes,
                                    struct error *error)
{
    TRY(format_check_built(format, path, error));
    struct scan other = {
        .inputs = {&path, 1}, .path = path, .setup = scan_setup_default(), .only_frames = true};
    other.setup.vectors = path; /* so that the format reads no geometry */
    struct sequence *found = role == ROLE_FLAT ? &other.flats : &other.darks;
    sartre_status status;
    ATTEMPT(format->open_scan(&other, notes, error));
    if (other.flats.stored.pages == 0 && other.darks.stored.pages == 0)
        found = &other.views;
    if (found->stored.pages == 0)
        ATTEMPT(REFUSE(error, "%s: has no %s; give another file, or name a dataset as FILE::/PATH",
                       path, role == ROLE_FLAT ? "flats" : "darks"));
    for (int i = 0; found != &other.views && i < other.views.files.count; i++)
        ATTEMPT(paths_add(&found->files, error, "%s", other.views.files.list[i]));
    *frames = *found;
    *found = (struct sequence){0};
clean_up:
    other.path = NULL;
    scan_close(&other);
    return status;
}

/* A folder with flats from both before and after the scan stands for them all. */
static sartre_status expand(struct paths *files, char *input, const struct notes *notes,
                            struct error *error)
{
    struct paths entries = {0}, timed = {0};
    bool before = false, after = false;
    sartre_status status;
    const struct long_path folder = path_from_home(input);
    ATTEMPT(is_folder(folder.text) ? paths_list_folder(&entries, folder.text, error) : SARTRE_OK);
    for (int i = 0; i < entries.count; i++) {
        const double moment = moment_by_name(entries.list[i]);
        if (isnan(moment) || !has_image_suffix(entries.list[i]))
            continue;
        before |= moment == BEFORE_SCAN, after |= moment == AFTER_SCAN;
        ATTEMPT(paths_add(&timed, error, "%s", entries.list[i]));
    }
    status = inputs_expand(files, before && after ? &timed : &(struct paths){&input, 1},
                           &(struct paths){0}, &(struct numbering){0}, notes, error);
clean_up:
    paths_free(&entries);
    paths_free(&timed);
    return status;
}

static bool is_scan_file(const char *path)
{
    return !format_or_default(path, TO_OPEN_SCAN)->in_series;
}

/* Whether two neighbours in the list can be opened as one sequence. */
static bool go_together(const char *a, const char *b)
{
    const double first = moment_by_name(a), second = moment_by_name(b);
    return !is_scan_file(a) && format_for(a, TO_OPEN_IMAGES) == format_for(b, TO_OPEN_IMAGES) &&
           (first == second || (isnan(first) && isnan(second)));
}

static sartre_status open_part(struct sequence *part, const struct paths *files, enum role role,
                               const struct notes *notes, struct error *error)
{
    char *first = files->list[0];
    if (is_scan_file(first))
        return open_scan_file(format_for(first, TO_OPEN_SCAN), first, role, part, notes, error);
    for (int i = 0; i < files->count; i++)
        TRY(paths_add(&part->files, error, "%s", files->list[i]));
    return sequence_open_listed(part, PAGES_ANY, notes, error);
}

static sartre_status add_moments(struct scan *scan, int first, double moment, struct error *error)
{
    const int count = scan->flats.stored.pages;
    double *moments = realloc(scan->flat_moments, (size_t)count * sizeof *moments);
    if (!moments)
        return FAIL(error, "out of host memory for a list of flats");
    for (int i = first; i < count; i++)
        moments[i] = moment;
    scan->flat_moments = moments;
    return SARTRE_OK;
}

sartre_status references_open(struct scan *scan, enum role role, const struct paths *inputs,
                              const struct notes *notes, struct error *error)
{
    struct sequence *whole = role == ROLE_FLAT ? &scan->flats : &scan->darks, part = {0};
    struct paths files = {0};
    sartre_status status = SARTRE_OK;
    for (int i = 0; i < inputs->count; i++)
        ATTEMPT(is_scan_file(inputs->list[i]) && !strpbrk(inputs->list[i], "*?")
                    ? paths_add(&files, error, "%s", path_from_home(inputs->list[i]).text)
                    : expand(&files, inputs->list[i], notes, error));
    /* Sinograms of flats must be in order. */
    ATTEMPT(inputs_sort(&files, 0, &(struct numbering){0}, error));
    for (int first = 0, end = 0; first < files.count; first = end) {
        while (++end < files.count && go_together(files.list[first], files.list[end]))
            continue;
        const int earlier = whole->stored.pages;
        part.raw = scan->views.raw;
        ATTEMPT(
            open_part(&part, &(struct paths){files.list + first, end - first}, role, notes, error));
        ATTEMPT(sequence_append(whole, &part, error));
        if (role == ROLE_FLAT)
            ATTEMPT(add_moments(scan, earlier, moment_by_name(files.list[first]), error));
    }
clean_up:
    sequence_close(&part);
    paths_free(&files);
    return status;
}

void references_place_by_numbers(struct scan *scan, const struct numbering *numbering)
{
    const struct sequence *views = &scan->views, *flats = &scan->flats;
    if (!scan->flat_moments || flats->image_files != flats->stored.pages ||
        views->image_files != views->stored.pages)
        return;
    for (int i = 0; i < flats->image_files; i++) {
        if (!same_series(flats->files.list[i], views->files.list[0]) ||
            !same_file(folder_of(flats->files.list[i]).text, folder_of(views->files.list[0]).text))
            continue;
        int low = 0;
        for (int high = views->image_files; low < high;) {
            const int middle = (low + high) / 2;
            if (numbering_compare(numbering, views->files.list[middle], flats->files.list[i]) < 0)
                low = middle + 1;
            else
                high = middle;
        }
        scan->flat_moments[i] = low - 0.5;
    }
}

sartre_status references_place_by_frames(struct scan *scan, struct error *error)
{
    const struct sequence *views = &scan->views, *flats = &scan->flats;
    TRY(ALLOCATE(scan->flat_moments, flats->stored.pages + 1, error));
    for (int flat = 0, view = 0; flat < flats->stored.pages; flat++) {
        while (view < views->stored.pages && views->frames[view] < flats->frames[flat])
            view++;
        scan->flat_moments[flat] = view - 0.5;
    }
    return SARTRE_OK;
}
