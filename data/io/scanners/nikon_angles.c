/* The files of angles that a Nikon scanner leaves beside its header. */
#include "data/io/scanners/scanner.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { HEADING_LINES = 6 }; /* the scanner writes up to 3, and a person may add some */

/* Blanks the headings and colons, leaving columns of numbers on their own lines. In _ctdata.txt a
 * line of numbers between two headings is blanked too. Returns the columns' heading. */
static struct header_value blank_all_but_columns(char *text)
{
    struct header_value names = {0};
    char *at = text, *end = text;
    for (int line = 0; line < HEADING_LINES; line++) {
        at += strspn(at, "\r\n \t\",;\uFEFF");
        const bool heading = isalpha((unsigned char)*at);
        const int length = (int)strcspn(at, "\r\n");
        if (heading)
            snprintf(names.text, sizeof names.text, "%.*s", length, at);
        at += length;
        end = heading ? at : end;
    }
    for (at = text; *at; at++)
        if (at < end ? *at != '\r' && *at != '\n' : *at == ':')
            *at = ' ';
    return names;
}

/* A line has the view's number, its angle in degrees, and perhaps more. */
static sartre_status read_lines(const char *path, int views, struct table *lines,
                                struct error *error)
{
    char *text = NULL;
    sartre_status status;
    ATTEMPT(text_read(path, &text, error));
    const struct header_value names = blank_all_but_columns(text);
    const bool spaced = strpbrk(text + strcspn(text, "0123456789"), " \t;") != NULL;
    const enum comma comma = spaced && !strchr(text, '.') ? COMMA_IS_DECIMAL : COMMA_SEPARATES;
    ATTEMPT(table_parse_views(text, comma, path, 6 * views, lines, error));
    /* A column of times must come after the angles, or it would be taken for them. */
    const char *times = strcasestr(names.text, "time");
    if (lines->columns < (times ? 3 : 2) || (times && strcasestr(times, "angle")))
        status =
            REFUSE(error,
                   "%s: needs a view's number and then its angle on every line; correct it, or "
                   "give --angles or --range",
                   path);
clean_up:
    free(text);
    return status;
}

static double angle_on(const struct table *lines, int line)
{
    return lines->values[(int64_t)line * lines->columns + 1];
}

static double views_before(const struct table *lines, int line)
{
    return lines->values[(int64_t)line * lines->columns] - lines->values[0];
}

/* Whether the lines are all at the header's even steps, in one direction or the other. */
static bool keeps_step(const struct table *lines, double step)
{
    bool forwards = true, backwards = true;
    for (int i = 1; i < lines->lines; i++) {
        const double turned = angle_on(lines, i) - angle_on(lines, 0);
        const double due = views_before(lines, i) * step;
        forwards &= fabs(remainder(turned - due, 360)) < fabs(step) / 4;
        backwards &= fabs(remainder(turned + due, 360)) < fabs(step) / 4;
    }
    return forwards || backwards;
}

static sartre_status take_angles(const struct header *header, const char *path,
                                 const struct table *lines, struct scan *scan, struct error *error)
{
    const int views = scan->views.stored.pages;
    int listed = 0;
    while (listed < MIN(lines->lines, views) && views_before(lines, listed) == listed)
        listed++;
    if (listed < views || lines->values[0] > 1) {
        double step = 0;
        TRY(header_number(header, "AngularStep", NULL, &step, error));
        if (keeps_step(lines, step))
            return SARTRE_OK;
        return REFUSE(error,
                      "%s: has no angle for view %d, and does not follow 'AngularStep'; complete "
                      "it, or give --angles or --range",
                      path, lines->values[0] > 1 ? 1 : listed + 1);
    }
    TRY(table_create(&scan->table, lines->values, views, 1, error));
    for (int view = 0; view < views; view++)
        scan->table.values[view] = angle_on(lines, view);
    tell(header->notes, SARTRE_REMARK, "using the angles in %s", path);
    return SARTRE_OK;
}

sartre_status nikon_angles(const struct header *header, struct scan *scan, struct error *error)
{
    static const char *const suffixes[] = {".ang", "_ctdata.txt"};
    const struct header_value names[] = {header_stem(header), header_text(header, "InputName"),
                                         header_text(header, "Name")};
    struct paths *files = &scan->views.files;
    const int first = files->count;
    for (int i = 0; i < COUNT(suffixes) * COUNT(names); i++) {
        const char *name = names[i % COUNT(names)].text;
        const struct long_path path = header_beside(header, name, suffixes[i / COUNT(names)]);
        if (name[0] && access(path.text, F_OK) == 0)
            TRY(paths_add(files, error, "%s", path.text));
    }
    if (files->count == first || setup_states_views(&scan->setup))
        return SARTRE_OK;
    const char *path = files->list[first];
    if (header_says(&(struct header){header->path, .text = header->text}, "AngleFile_Use",
                    "False")) {
        tell(header->notes, SARTRE_REMARK,
             "'AngleFile_Use' is False, so the angles in %s are not used", path);
        return SARTRE_OK;
    }
    struct table lines = {0};
    sartre_status status = read_lines(path, scan->views.stored.pages, &lines, error);
    if (status == SARTRE_OK)
        status = take_angles(header, path, &lines, scan, error);
    table_free(&lines);
    return status;
}
