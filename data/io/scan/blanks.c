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

/* A dark view at an end is usually a late shutter, which has its place among the angles. But darks
 * may also stand between the flats and an end, so the search goes on past them. */
sartre_status scan_check_ends(const struct scan *scan, struct error *error)
{
    const int views = scan->geometry.view_count;
    for (int end = 0; end < 2 && scan->table.lines == 0; end++) {
        enum view_state state = VIEW_DARK;
        for (int i = 0; i < views && state == VIEW_DARK; i++)
            TRY(blank_views_examine(&scan->blanks, end ? views - 1 - i : i, &state, error));
        if (state != VIEW_EMPTY)
            continue;
        const struct name_list names =
            blank_names(scan, (struct span){end * views / 2, (end + 1) * views / 2});
        const int count = names.count;
        return REFUSE(error,
                      "%s: %d image%s at the %s show%s no object (%s), and may be flats; remove "
                      "such images from the views, or give --angles with one for each image",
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
