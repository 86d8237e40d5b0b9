#include "data/io/scan.h"

#include <stdlib.h>

static sartre_status check_values(const struct scan_source *source, struct error *error)
{
    const bool has_open_beam = source->flats.count > 0 || source->white > 0;
    if (source->flats.count > 0 && source->white > 0)
        return REFUSE(error, "give only one of --flats and --white");
    if (has_open_beam && source->values != VALUES_UNSTATED && source->values != VALUES_COUNTS)
        return REFUSE(error, "--flats and --white are for counts; leave them out, or --values");
    if (!has_open_beam && (source->values == VALUES_COUNTS || source->darks.count > 0))
        return REFUSE(error, "counts need the open beam's level; add --flats or --white");
    return SARTRE_OK;
}

/* A shell turns --flats flat_*.tif into one flat and some more views. Flats may still be numbered
 * in one series with all the views. */
static sartre_status check_strays(const struct paths *views, const struct stack *references,
                                  const char *option, struct error *error)
{
    const char *stray = NULL;
    int alike = 0;
    for (int i = 0; i < views->count && references->files.count > 0; i++)
        if (same_series(views->list[i], references->files.list[0]))
            stray = views->list[i], alike++;
    if (stray && alike < views->count)
        return REFUSE(error,
                      "%s: is named like the %s but given as a view; put the pattern after "
                      "--%s in quotes",
                      stray, option, option);
    return SARTRE_OK;
}

static sartre_status open_views(struct scan *scan, const struct scan_source *source,
                                struct paths *references, const struct notes *notes,
                                struct error *error)
{
    TRY(stack_open(&scan->flats, &source->flats, references, notes, error));
    TRY(stack_open(&scan->darks, &source->darks, references, notes, error));
    for (int i = 0; i < scan->flats.files.count; i++)
        TRY(paths_add(references, error, "%s", scan->flats.files.list[i]));
    for (int i = 0; i < scan->darks.files.count; i++)
        TRY(paths_add(references, error, "%s", scan->darks.files.list[i]));
    TRY(stack_open(&scan->views, &source->inputs, references, notes, error));
    TRY(check_strays(&scan->views.files, &scan->flats, "flats", error));
    return check_strays(&scan->views.files, &scan->darks, "darks", error);
}

static sartre_status choose_layout(struct scan *scan, const struct scan_setup *setup,
                                   struct error *error)
{
    const struct pages *pages = &scan->views.pages;
    struct view_counts possible = {{pages->count, pages->height}, 2};
    if (scan->layout == LAYOUT_UNKNOWN && pages->count == 1)
        scan->layout = LAYOUT_SINOGRAMS;
    if (scan->layout != LAYOUT_UNKNOWN)
        possible = (struct view_counts){{stack_views(&scan->views, scan->layout)}, 1};
    TRY(views_read(setup, possible, &scan->table, error));

    const int views = scan->table.lines > 0 ? scan->table.lines : setup->view_count;
    const int flat_rows = scan->flats.pages.height;
    if (scan->layout == LAYOUT_UNKNOWN && pages->count != pages->height) {
        if (views > 0 ? views == pages->count : flat_rows == pages->height)
            scan->layout = LAYOUT_PROJECTIONS;
        else if (views > 0 ? views == pages->height : flat_rows == pages->count)
            scan->layout = LAYOUT_SINOGRAMS;
    }
    const char *name = scan->views.files.list[0];
    if (scan->layout == LAYOUT_UNKNOWN)
        return REFUSE(error,
                      "%s: cannot tell whether its %d pages of %d x %d are views or detector "
                      "rows; add --layout projections or --layout sinograms",
                      name, pages->count, pages->width, pages->height);
    if (setup->view_count > 0 && setup->view_count != stack_views(&scan->views, scan->layout))
        return REFUSE(error, "%s: has %d views, not %d; leave out --views", name,
                      stack_views(&scan->views, scan->layout), setup->view_count);
    return SARTRE_OK;
}

sartre_status scan_open(struct scan *scan, const struct scan_source *source,
                        const struct scan_setup *setup, const struct notes *notes,
                        struct error *error)
{
    TRY(check_values(source, error));
    struct paths references = {0};
    const sartre_status status = open_views(scan, source, &references, notes, error);
    paths_free(&references);
    TRY(status);
    scan->layout = source->layout;
    TRY(choose_layout(scan, setup, error));

    const int rows = stack_rows(&scan->views, scan->layout);
    scan->rows = span_count(source->rows) > 0 ? source->rows : (struct span){0, rows};
    if (scan->rows.end > rows)
        return REFUSE(error, "--rows %d:%d goes past the detector; stay within 0:%d",
                      scan->rows.first, scan->rows.end, rows);

    /* The grid is centred on the selected rows, so the orbit is of a detector with no others. */
    struct scan_setup selected = *setup;
    if (!setup->vectors && isnan(selected.orbit.center_row))
        selected.orbit.center_row = (rows - 1) / 2.0;
    selected.orbit.center_row -= scan->rows.first;
    TRY(views_to_geometry(&selected, &scan->table, scan->views.pages.width,
                          setup->vectors ? rows : span_count(scan->rows),
                          stack_views(&scan->views, scan->layout), &scan->geometry, &scan->orbit,
                          error));
    scan->orbit.center_row += scan->rows.first;
    if (setup->vectors)
        geometry_crop(&scan->geometry, (struct span){0, scan->geometry.columns}, scan->rows);
    return SARTRE_OK;
}

void scan_close(struct scan *scan)
{
    stack_close(&scan->views);
    stack_close(&scan->flats);
    stack_close(&scan->darks);
    table_free(&scan->table);
    geometry_free(&scan->geometry);
    image_free(&scan->levels.flat);
    image_free(&scan->levels.dark);
    image_free(&scan->sinograms);
    free(scan->dropped);
}
