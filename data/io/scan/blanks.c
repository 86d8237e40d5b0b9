/* What the user is told of a scan's blank views. */
#include "data/io/scan/scan.h"

#include <stdio.h>

static bool has_own_files(const struct scan *scan)
{
    return scan->layout != LAYOUT_SINOGRAMS && scan->views.image_files == scan->geometry.view_count;
}

static struct name_list blank_names(const struct scan *scan, struct span views)
{
    struct name_list names = {0};
    FOR_SPAN (view, views) {
        char number[32];
        snprintf(number, sizeof number, "view %d", view + 1);
        if (view_is_blank(&scan->blanks, view))
            name_list_add(&names,
                          has_own_files(scan) ? base_name(scan->views.files.list[view]) : number);
    }
    return names;
}

static bool holds_empty_view(const struct scan *scan, struct span views)
{
    FOR_SPAN (view, views)
        if (scan->blanks.states[view] == VIEW_EMPTY)
            return true;
    return false;
}

/* Dark views alone are usually a late shutter, and have their places among the angles. */
sartre_status scan_check_ends(const struct scan *scan, struct error *error)
{
    const int views = scan->geometry.view_count;
    struct span sound = {0, views};
    if (scan->table.lines == 0)
        TRY(blank_views_trim(&scan->blanks, &sound, error));
    const struct span ends[] = {{0, sound.first}, {sound.end, views}};
    for (int end = 0; end < 2; end++) {
        if (!holds_empty_view(scan, ends[end]))
            continue;
        const struct name_list names = blank_names(scan, ends[end]);
        const int count = names.count;
        return REFUSE(error,
                      "%s: %d image%s at the %s show%s no object (%s), and may be flats; remove "
                      "such images from the views, or give --angles with one for each image. If "
                      "the object is only out of the field, add --mend off",
                      scan->views.files.list[0], count, count > 1 ? "s" : "", end ? "end" : "start",
                      count > 1 ? "" : "s", names.text);
    }
    return SARTRE_OK;
}

void scan_name_blank_views(const struct scan *scan, const struct notes *notes)
{
    const struct name_list names = blank_names(scan, (struct span){0, scan->blanks.from.pages});
    if (names.count > 0)
        warn(notes, "left out %d blank view%s, with no beam or no object: %s", names.count,
             names.count > 1 ? "s" : "", names.text);
}
