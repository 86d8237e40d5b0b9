/* Joins connected scans, which are circles at several heights, into one scan. */
#include "data/io/scanners/scanner.h"

#include <stdlib.h>

static bool are_alike(double a, double b)
{
    return fabs(a - b) <= 1e-4 * fabs(a) || (isnan(a) && isnan(b));
}

static sartre_status check_alike(const struct scan *first, const struct scan *part,
                                 struct error *error)
{
    const struct orbit *a = &first->setup.orbit, *b = &part->setup.orbit;
    const int last = first->table.count - 1;
    const char *difference =
        part->views.stored.pages != first->views.stored.pages ? "number of views"
        : last >= 0 && !are_alike(first->table.values[last], part->table.values[last]) ? "step"
        : !are_alike(a->sod, b->sod) || !are_alike(a->sdd, b->sdd) || !are_alike(a->pixel, b->pixel)
            ? "magnification"
        : !are_alike(a->center_row, b->center_row)            ? "central row"
        : !are_alike(first->levels.white, part->levels.white) ? "white level"
                                                              : NULL;
    if (difference)
        return REFUSE(error,
                      "%s: has another %s than the first part, so they cannot be joined; give one "
                      "part's log",
                      part->path, difference);
    return SARTRE_OK;
}

/* Every part has the angles of the first, whether its header or the options state them. */
static sartre_status repeat_angles(struct scan *scan, int views, int parts, struct error *error)
{
    struct scan_setup *setup = &scan->setup;
    double *angles = NULL;
    sartre_status status;
    ATTEMPT(views_read(setup, (struct view_counts){{views}, .count = 1}, &scan->table, error));
    ATTEMPT(views_to_angles(setup, &scan->table, views, &angles, error));
    table_free(&scan->table);
    ATTEMPT(table_of_steps(&scan->table, 0, 0, views * parts, error));
    for (int i = 0; i < views * parts; i++)
        scan->table.values[i] = angles[i % views];
    setup->angles = NULL, setup->listed = NULL, setup->endpoint = false;
    setup->range[0] = setup->range[1] = NAN;
    setup->unit = UNIT_DEGREES;
clean_up:
    free(angles);
    return status;
}

/* Lists the part's views in `images`, and its other files in `others`. */
static sartre_status add_files(const struct sequence *views, struct paths *images,
                               struct paths *others, struct error *error)
{
    for (int i = 0; i < views->files.count; i++)
        TRY(paths_add(i < views->image_files ? images : others, error, "%s", views->files.list[i]));
    return SARTRE_OK;
}

static sartre_status read_height(const char *path, const char *key, double *height,
                                 struct error *error)
{
    struct header header = {.path = path};
    TRY(text_read(path, &header.text, error));
    const sartre_status status = header_number(&header, key, "one part's log", height, error);
    free(header.text);
    return status;
}

sartre_status scanner_open_connected(const struct scanner *scanner, const struct paths *headers,
                                     struct scan *scan, const struct notes *notes,
                                     struct error *error)
{
    const struct scan blank = {.setup = scan->setup,
                               .values = scan->values,
                               .flats.stored.pages = scan->flats.stored.pages,
                               .levels.white = scan->levels.white};
    struct scan part = {0};
    struct sequence all = {0};
    struct paths others = {0};
    sartre_status status;
    ATTEMPT(scanner_open(scanner, scan, notes, error));
    ATTEMPT(paths_add(&others, error, "%s", scan->path));
    ATTEMPT(ALLOCATE(scan->parts.list, headers->count, error));
    for (int i = 0; i < headers->count; i++) {
        part = blank;
        part.path = headers->list[i];
        ATTEMPT(scanner_open(scanner, &part, NULL, error));
        ATTEMPT(check_alike(scan, &part, error));
        ATTEMPT(add_files(&part.views, &all.files, &others, error));
        if (!scan->setup.vectors)
            ATTEMPT(read_height(part.path, scanner->height, &scan->parts.list[i].height, error));
        part.path = NULL;
        scan_close(&part);
    }
    const int views = scan->views.stored.pages;
    ATTEMPT(sequence_open_listed(&all, PAGES_VIEWS, NULL, error));
    for (int i = 0; i < others.count; i++)
        ATTEMPT(paths_add(&all.files, error, "%s", others.list[i]));
    sequence_close(&scan->views);
    scan->views = all;
    all = (struct sequence){0};
    scan->setup.view_count = 0;
    tell(notes, SARTRE_REMARK, "joining %d connected scans of %d views each", headers->count,
         views);
    if (scan->setup.vectors)
        goto clean_up;
    scan->parts.count = headers->count;
    status = repeat_angles(scan, views, headers->count, error);
clean_up:
    part.path = NULL;
    scan_close(&part);
    sequence_close(&all);
    paths_free(&others);
    return status;
}
