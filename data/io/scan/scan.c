#include "data/io/scan/scan.h"

#include "data/io/format.h"
#include "data/io/scan/references.h"

#include <stdlib.h>

static sartre_status check_source(const struct scan_source *source, struct error *error)
{
    const bool has_open_beam = source->flats.count > 0 || source->white != 0;
    if (source->flats.count > 0 && source->white != 0)
        return REFUSE(error, "give only one of --flats and --white");
    if (has_open_beam && source->values != VALUES_UNSTATED && source->values != VALUES_COUNTS)
        return REFUSE(error, "--flats and --white are for counts; leave them out, or --values");
    return SARTRE_OK;
}

static sartre_status decide_values(struct scan *scan, struct error *error)
{
    if (scan->flats.stored.pages > 0 || scan->levels.white != 0)
        scan->values = VALUES_COUNTS;
    else if (scan->values == VALUES_COUNTS || scan->darks.stored.pages > 0)
        return REFUSE(error, "counts need the open beam's level; add --flats or --white");
    else if (scan->values == VALUES_TRANSMISSION)
        scan->levels.white = 1;
    else
        scan->values = VALUES_ATTENUATION;
    return SARTRE_OK;
}

static sartre_status open_files(struct scan *scan, const struct scan_source *source,
                                const struct notes *notes, struct error *error)
{
    scan->views.raw = source->raw;
    TRY(source->flat_array ? sequence_open_or_borrow(&scan->flats, NULL, source->flat_array,
                                                     "the flats", notes, error)
                           : references_open(scan, ROLE_FLAT, &source->flats, notes, error));
    TRY(source->dark_array ? sequence_open_or_borrow(&scan->darks, NULL, source->dark_array,
                                                     "the darks", notes, error)
                           : references_open(scan, ROLE_DARK, &source->darks, notes, error));
    if (source->array) {
        scan->format = "array";
        scan->layout = scan->layout == LAYOUT_UNKNOWN ? LAYOUT_PROJECTIONS : scan->layout;
        return sequence_open_or_borrow(&scan->views, NULL, source->array, "the projections", notes,
                                       error);
    }
    const struct format *format;
    TRY(format_find(&source->inputs, !scan->setup.beam_stated, &format, &scan->path, notes, error));
    scan->format = format->name;
    return format->open_scan(scan, notes, error);
}

static sartre_status choose_layout(struct scan *scan, struct error *error)
{
    const struct scan_setup *setup = &scan->setup;
    const struct page_reader *stored = &scan->views.stored;
    struct view_counts possible = {{stored->pages, stored->rows}, .count = 2};
    if (scan->layout == LAYOUT_UNKNOWN && stored->pages == 1)
        scan->layout = LAYOUT_SINOGRAMS;
    if (scan->layout != LAYOUT_UNKNOWN)
        possible = (struct view_counts){{sequence_views(&scan->views, scan->layout)}, .count = 1};
    possible.views = scan->layout == LAYOUT_SINOGRAMS ? NULL : &scan->views;
    TRY(views_read(setup, possible, &scan->table, error));

    const int views = scan->table.lines > 0 ? scan->table.lines : setup->view_count;
    const int flat_rows = scan->flats.stored.rows;
    if (scan->layout == LAYOUT_UNKNOWN && stored->pages != stored->rows) {
        if (views > 0 ? views == stored->pages : flat_rows == stored->rows)
            scan->layout = LAYOUT_PROJECTIONS;
        else if (views > 0 ? views == stored->rows : flat_rows == stored->pages)
            scan->layout = LAYOUT_SINOGRAMS;
    }
    const char *name = scan->views.files.list[0];
    scan->layout_in_doubt = scan->layout == LAYOUT_UNKNOWN;
    if (scan->layout_in_doubt)
        return REFUSE(error,
                      "%s: cannot tell whether its %d pages of %d x %d are views or detector "
                      "rows; add --layout projections or --layout sinograms, or give --angles",
                      name, stored->pages, stored->columns, stored->rows);
    if (setup->view_count > 0 && setup->view_count != sequence_views(&scan->views, scan->layout))
        return REFUSE(error, "%s: has %d views, not %d; leave out --views", name,
                      sequence_views(&scan->views, scan->layout), setup->view_count);
    if (views > 0 && views != sequence_views(&scan->views, scan->layout))
        return REFUSE(error, "%s: has %d angles, but %d views; give --angles or --range", name,
                      views, sequence_views(&scan->views, scan->layout));
    return SARTRE_OK;
}

/* Flats and darks are whole frames or, if the views are sinograms, may be sinograms too. */
enum page_layout scan_reference_layout(const struct scan *scan, const struct sequence *frames)
{
    return frames->stored.rows == scan->detector_rows ? LAYOUT_PROJECTIONS : scan->layout;
}

static sartre_status count_references(const struct scan *scan, const struct sequence *frames,
                                      int *count, struct error *error)
{
    const struct page_reader *stored = &frames->stored;
    const int columns = scan->views.stored.columns, rows = scan->detector_rows;
    if (scan->layout == LAYOUT_SINOGRAMS && rows > 1 && stored->rows == rows &&
        stored->pages == rows)
        return REFUSE(error,
                      "%s: with as many frames as detector rows, its pages could be either; "
                      "leave out a frame, or give their mean",
                      frames->files.list[0]);
    const enum page_layout layout = scan_reference_layout(scan, frames);
    if (stored->pages > 0 && (stored->columns != columns || sequence_rows(frames, layout) != rows))
        return REFUSE(error,
                      "%s: is %d x %d pixels, but the detector is %d x %d; flats and darks "
                      "must match it",
                      frames->files.list[0], stored->columns, stored->rows, columns, rows);
    *count = sequence_views(frames, layout);
    return SARTRE_OK;
}

static sartre_status choose_crop(struct scan *scan, struct crop crop, struct error *error)
{
    const struct span sizes[] = {{0, scan->detector_rows}, {0, scan->views.stored.columns}};
    const struct span wanted[] = {crop.rows, crop.columns};
    struct span *kept[] = {&scan->rows, &scan->columns};
    for (int i = 0; i < 2; i++) {
        const bool open = span_count(wanted[i]) == 0 || wanted[i].end == MAX_DIMENSION;
        *kept[i] = (struct span){wanted[i].first, open ? sizes[i].end : wanted[i].end};
        if (kept[i]->end > sizes[i].end || kept[i]->first >= kept[i]->end)
            return REFUSE(error, "--crop goes past the detector; stay within 0:%d,0:%d",
                          sizes[0].end, sizes[1].end);
    }
    scan->views.columns = scan->flats.columns = scan->darks.columns = scan->columns;
    return SARTRE_OK;
}

static sartre_status make_geometry(struct scan *scan, struct error *error)
{
    const struct scan_setup *setup = &scan->setup;
    const struct span columns = scan->columns;
    const int views = sequence_views(&scan->views, scan->layout);
    scan->unit_guessed = views_may_be_radians(setup, &scan->table);
    scan->setup.unit = scan->unit_guessed ? UNIT_RADIANS : setup->unit;
    if (setup->trajectory.pitch != 0 && scan->table.lines == 0 && !setup_states_views(setup))
        return REFUSE(error, "--pitch needs the angles of all turns; add --angles, or a --range "
                             "such as 0:1080");
    if (!setup->vectors)
        TRY(views_check_movement(setup, &scan->table, error));
    TRY(views_to_geometry(setup, &scan->table, scan->views.stored.columns, scan->detector_rows,
                          views, &scan->geometry, &scan->orbit, error));
    TRY(views_shift(setup, &scan->shifts, &scan->geometry, error));
    if (setup->vectors && views > 1 && table_repeats(&scan->table, VECTOR_NUMBERS))
        return REFUSE(error, "%s: all its views are the same; give --vectors that move",
                      setup->vectors);
    if (setup->vectors) {
        geometry_crop(&scan->geometry, columns, scan->rows);
        return SARTRE_OK;
    }
    if (fabs(scan->orbit.center - (columns.first + columns.end - 1) / 2.0) >
        span_count(columns) / 2.0) {
        if (!isnan(setup->orbit.center))
            return REFUSE(error,
                          "--center %g is outside the columns of --crop; both count on the "
                          "whole detector",
                          scan->orbit.center);
        scan->orbit.center = (columns.first + columns.end - 1) / 2.0;
    }
    TRY(views_to_angles(setup, &scan->table, views, &scan->angles, error));
    scan_place(scan, scan->rows, &scan->geometry);
    return SARTRE_OK;
}

sartre_status scan_open(struct scan *scan, const struct scan_source *source,
                        const struct scan_setup *setup, const struct notes *notes,
                        struct error *error)
{
    *scan = (struct scan){.inputs = source->inputs,
                          .setup = *setup,
                          .layout = source->layout,
                          .values = source->values,
                          .ignores_names = source->ignores_names,
                          .is_repeat = source->is_repeat,
                          .levels.white = source->white};
    TRY(check_source(source, error));
    TRY(open_files(scan, source, notes, error));
    if (source->flat_field == FLAT_FIELD_MEAN) {
        free(scan->flat_moments);
        scan->flat_moments = NULL;
    }
    TRY(scan_turn_upright(scan, source, setup, error));
    TRY(decide_values(scan, error));
    TRY(choose_layout(scan, error));

    scan->detector_rows = sequence_rows(&scan->views, scan->layout);
    TRY(choose_crop(scan, source->crop, error));
    TRY(count_references(scan, &scan->flats, &scan->flat_count, error));
    TRY(count_references(scan, &scan->darks, &scan->dark_count, error));
    return make_geometry(scan, error);
}

/* The grid is centred on these rows, so the orbit is restated for a detector of only these rows. */
void scan_place(const struct scan *scan, struct span rows, struct geometry *geometry)
{
    struct orbit orbit = scan->orbit;
    orbit.center -= scan->columns.first;
    orbit.center_row -= rows.first;
    geometry->columns = span_count(scan->columns);
    geometry->rows = span_count(rows);
    geometry_fill_orbit(geometry, &orbit, scan->angles);
    geometry_follow(geometry, scan->setup.trajectory, scan->angles);
    geometry_shift_views(geometry, scan->shifts.values);
    geometry_stack_parts(geometry, &scan->parts);
}

void scan_close(struct scan *scan)
{
    sequence_close(&scan->views);
    sequence_close(&scan->flats);
    sequence_close(&scan->darks);
    table_free(&scan->table);
    table_free(&scan->shifts);
    geometry_free(&scan->geometry);
    image_free(&scan->levels.flat);
    image_free(&scan->levels.dark);
    row_cache_free(scan->cache);
    blank_views_close(&scan->blanks);
    image_free(&scan->levels.drift.flats);
    free(scan->flat_moments);
    free(scan->parts.list);
    free(scan->path);
    free(scan->angles);
    free(scan->dropped);
    *scan = (struct scan){0};
}
