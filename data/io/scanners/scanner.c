#include "data/io/scanners/scanner.h"

#include <stdlib.h>

/* Prefers the header's distance to the user's, since the header's pixel may depend on it. */
static sartre_status read_distance(const struct header *header, const char *key, const char *option,
                                   double stated, double *distance, struct error *error)
{
    const sartre_status status = header_positive(header, key, option, distance, error);
    if (status != SARTRE_BAD_INPUT || isnan(stated))
        return status;
    *distance = stated;
    return SARTRE_OK;
}

static sartre_status read_orbit(const struct scanner *scanner, const struct header *header,
                                struct scan *scan, struct orbit *orbit, const struct notes *notes,
                                struct error *error)
{
    const struct scanner_keys *keys = &scanner->keys;
    const struct orbit *stated = &scan->setup.orbit;
    TRY(read_distance(header, keys->sod, "--sod", stated->sod, &orbit->sod, error));
    TRY(read_distance(header, keys->sdd, "--sdd", stated->sdd, &orbit->sdd, error));
    if (orbit->sdd < orbit->sod && isnan(stated->sod) && isnan(stated->sdd))
        return REFUSE(error, "%s: '%s' is less than '%s'; correct them, or give --sod and --sdd",
                      header->path, keys->sdd, keys->sod);
    orbit->pixel = stated->pixel;
    return scanner->detector(header, scan, orbit, notes, error);
}

bool scanner_gives_center_row(const struct scan *scan)
{
    const struct scan_setup *setup = &scan->setup;
    return isnan(setup->orbit.center_row) && (!setup->beam_stated || setup->beam == BEAM_CONE);
}

sartre_status scanner_fit_images(const struct header *header, const struct scanner_size size[2],
                                 const struct scan *scan, struct orbit *orbit,
                                 const struct notes *notes, struct error *error)
{
    const int width = scan->views.stored.columns, height = scan->views.stored.rows;
    const double across = size[0].count / width, down = size[1].count / height;
    const bool other_width = !isnan(across) && across != 1;
    if (other_width && isnan(scan->setup.orbit.pixel) && down != 1)
        return REFUSE(error,
                      "%s: '%s' is %g, but the images have %d columns; give --pixel %g if they "
                      "were binned, or --pixel %g if they were cropped",
                      header->path, size[0].key, size[0].count, width, orbit->pixel * across,
                      orbit->pixel);
    if (other_width && isnan(scan->setup.orbit.pixel))
        warn(notes,
             "%s: '%s' is %g, and the images have %d columns but all the rows, so the pixel stays",
             header->path, size[0].key, size[0].count, width);
    if (isnan(down) || down == 1 || !scanner_gives_center_row(scan))
        return SARTRE_OK;
    if (!(fabs(height * across - size[1].count) < across)) /* binning may leave a few rows over */
        return REFUSE(error,
                      "%s: '%s' is %g, but the images have %d rows; give --center-row, the row of "
                      "the images that is level with the source",
                      header->path, size[1].key, size[1].count, height);
    orbit->center_row = (orbit->center_row + 0.5) / down - 0.5;
    return SARTRE_OK;
}

static sartre_status read_steps(const struct scanner_keys *keys, const struct header *header,
                                struct scan *scan, struct error *error)
{
    double first = 0, step = 0;
    if (keys->first_angle)
        TRY(header_number(header, keys->first_angle, NULL, &first, error));
    TRY(header_number(header, keys->step, "--range", &step, error));
    if (step == 0)
        return REFUSE(error, "%s: '%s' is 0; give --angles or --range", header->path, keys->step);
    return table_of_steps(&scan->table, first, step, scan->views.stored.pages, error);
}

static sartre_status open_with(const struct scanner *scanner, const struct header *header,
                               struct scan *scan, const struct notes *notes, struct error *error)
{
    struct scan_setup *setup = &scan->setup;
    struct orbit orbit = scan_setup_default().orbit;
    TRY(scanner_open_images(scanner, header, scan, notes, error));
    if (!setup->vectors)
        TRY(read_orbit(scanner, header, scan, &orbit, notes, error));
    if (format_gives_open_beam(scan))
        TRY(scanner->white(header, scan, error));
    setup_complete(setup, BEAM_CONE, orbit);
    TRY(scanner->angles(header, scan, notes, error));
    if (setup_states_views(setup))
        return SARTRE_OK;
    setup->unit = UNIT_DEGREES;
    return scan->table.lines > 0 ? SARTRE_OK : read_steps(&scanner->keys, header, scan, error);
}

sartre_status scanner_open(const struct scanner *scanner, struct scan *scan,
                           const struct notes *notes, struct error *error)
{
    struct header header;
    sartre_status status = header_read(&header, scan->path, scanner->keys.section, error);
    if (status == SARTRE_OK)
        status = open_with(scanner, &header, scan, notes, error);
    free(header.text);
    return status;
}
