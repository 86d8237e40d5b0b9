#ifdef HAVE_HDF5
#include "data/io/formats/nxtomo_geometry.h"

#include "data/io/formats/format.h"

static const char SOURCE[] = "instrument/source/distance";
static const char DETECTOR[] = "instrument/detector/distance";

/* The pixel at the sample if the file has it, and else at the detector. */
static sartre_status read_pixel(const struct hdf5_group *entry, double *pixel, bool *at_sample,
                                const struct notes *notes, struct error *error)
{
    static const char *const names[][2] = {
        {"sample/x_pixel_size", "sample/y_pixel_size"},
        {"instrument/detector/x_magnified_pixel_size",
         "instrument/detector/y_magnified_pixel_size"},
        {"instrument/detector/x_pixel_size", "instrument/detector/y_pixel_size"}};
    for (int i = 0; i < COUNT(names); i++) {
        double height;
        TRY(hdf5_length(entry, names[i][0], pixel, notes, error));
        if (isnan(*pixel))
            continue;
        *at_sample = i < COUNT(names) - 1;
        TRY(hdf5_length(entry, names[i][1], &height, notes, error));
        return format_check_pixel(entry->path, *pixel, height, error);
    }
    return SARTRE_OK;
}

/* With no pixel or no unit, the distances' ratio may still show that the beam is no synchrotron's.
 */
static sartre_status check_parallel(const struct hdf5_group *entry, const struct orbit *orbit,
                                    struct error *error)
{
    double source, behind;
    TRY(hdf5_number(entry, SOURCE, &source, error));
    TRY(hdf5_number(entry, DETECTOR, &behind, error));
    const double magnification =
        isnan(orbit->sdd) ? 1 + fabs(behind / source) : orbit->sdd / orbit->sod;
    const double longest_laboratory = 10000; /* mm */
    if (!(magnification > 1.05) || orbit->sod > longest_laboratory)
        return SARTRE_OK;
    return REFUSE(error,
                  "%s: %s and %s are those of a cone beam, but %s; give %s, or --beam parallel",
                  entry->path, SOURCE, DETECTOR,
                  isnan(orbit->sdd) ? "lack their units" : "it has no pixel size",
                  isnan(orbit->sdd) ? "--beam cone with --sod and --sdd" : "--pixel");
}

static sartre_status read_orbit(const struct hdf5_group *entry, struct scan *scan,
                                const struct notes *notes, struct error *error)
{
    struct scan_setup *setup = &scan->setup;
    struct orbit orbit = setup->orbit;
    double behind = NAN;
    bool at_sample = false;
    if (isnan(orbit.pixel))
        TRY(read_pixel(entry, &orbit.pixel, &at_sample, notes, error));
    if (isnan(orbit.sod))
        TRY(hdf5_length(entry, SOURCE, &orbit.sod, notes, error));
    if (isnan(orbit.sdd) && !isnan(orbit.sod)) {
        TRY(hdf5_length(entry, DETECTOR, &behind, notes, error));
        orbit.sdd = orbit.sod + behind;
    }
    const double magnification = isnan(orbit.sdd / orbit.sod) ? 1 : orbit.sdd / orbit.sod;
    const double pixel_at_sample = at_sample ? orbit.pixel : orbit.pixel / magnification;
    orbit.pixel *= at_sample ? magnification : 1;

    /* A synchrotron has a source distance too. It is a cone only if the outermost ray strays from
     * a parallel one by over half a pixel within the object. */
    const double half = scan->views.pages.width / 2.0;
    const double straying = half * half * orbit.pixel / orbit.sdd;
    if (isnan(straying) && !setup->beam_stated)
        TRY(check_parallel(entry, &orbit, error));
    const bool diverges = straying > 0.5;
    if (!diverges && setup->beam == BEAM_PARALLEL)
        orbit.pixel = pixel_at_sample;
    setup_complete(setup, diverges ? BEAM_CONE : BEAM_PARALLEL, orbit);
    return SARTRE_OK;
}

/* The sample may move aside for the flats, but an orbit has no place for moves between views. */
static sartre_status check_translation(const struct hdf5_group *entry, const char *name,
                                       const struct table *keys, double pixel, struct error *error)
{
    struct table places = {0};
    const sartre_status status = hdf5_numbers(entry, name, &places, error);
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; status == SARTRE_OK && places.count == keys->count && i < keys->count; i++)
        if (keys->values[i] == KEY_VIEW)
            low = fmin(low, places.values[i]), high = fmax(high, places.values[i]);
    table_free(&places);
    const double moved = (high - low) * hdf5_millimetres(entry, name);
    if (moved > 2 * pixel) /* a pixel to either side of its place is an encoder's jitter */
        return REFUSE(error,
                      "%s: %s moves by %.3g mm between the views, as in a helix; describe the scan "
                      "with --vectors",
                      entry->path, name, moved);
    return status == SARTRE_FAILED ? status : SARTRE_OK; /* the scan can do without a broken one */
}

sartre_status nxtomo_geometry(const struct hdf5_group *entry, const struct table *keys,
                              struct scan *scan, const struct notes *notes, struct error *error)
{
    static const char *const moves[] = {"sample/x_translation", "sample/y_translation",
                                        "sample/z_translation"};
    const struct orbit *orbit = &scan->setup.orbit;
    TRY(read_orbit(entry, scan, notes, error));
    const double reduction = scan->setup.beam == BEAM_PARALLEL ? 1 : orbit->sod / orbit->sdd;
    for (int i = 0; i < COUNT(moves); i++)
        TRY(check_translation(entry, moves[i], keys, orbit->pixel * reduction, error));
    return nxtomo_attitude(entry, scan, notes, error);
}
#endif
