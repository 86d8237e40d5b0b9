/* The geometry in an NXtomo entry: the detector's flips and tilt, the pixel and the distances. */
#ifdef HAVE_HDF5
#include "data/io/hdf5/file.h"

#include <stdlib.h>
#include <string.h>

/* What the detector's transformations add up to. */
struct attitude {
    bool rows_flipped, columns_flipped;
    double tilt;
    bool z_up; /* x runs along the beam, instead of NeXus's z, and y runs sideways */
};

enum axis { SIDEWAYS, UPWARDS, ALONG_BEAM, OBLIQUE };

static enum axis axis_of(const struct hdf5_group *entry, const char *name, bool z_up)
{
    const char *last = base_name(name);
    double vector[] = {strcmp(last, "rx") == 0, strcmp(last, "ry") == 0, strcmp(last, "rz") == 0};
    hdf5_attribute(entry, name, "vector", vector, COUNT(vector));
    for (int i = 0; i < 3; i++)
        if (vector[i] != 0 && vector[(i + 1) % 3] == 0 && vector[(i + 2) % 3] == 0)
            return (enum axis)(z_up ? (i + 2) % 3 : i);
    return OBLIQUE;
}

static sartre_status add_transformation(const struct hdf5_group *entry, const char *name,
                                        const struct scan *scan, struct attitude *attitude,
                                        struct error *error)
{
    const struct hdf5_text kind = hdf5_text(entry, name, "transformation_type");
    const enum axis axis = axis_of(entry, name, attitude->z_up);
    const bool moves = strcmp(kind.text, "translation") == 0;
    const bool turns =
        strcmp(kind.text, "rotation") == 0 || (!kind.text[0] && *base_name(name) == 'r');
    double value = NAN;
    if (moves || turns)
        TRY(hdf5_number(entry, name, &value, error));
    const struct scan_setup *setup = &scan->setup;
    if (moves && axis == UPWARDS && setup->beam == BEAM_CONE && isnan(setup->orbit.center_row) &&
        !setup->center_row_auto && fabs(value) * hdf5_millimetres(entry, name) > setup->orbit.pixel)
        return REFUSE(error, "%s: %s moves the detector up or down by %g; give --center-row",
                      entry->path, name, value);
    if (!turns || isnan(value))
        return SARTRE_OK;
    enum angle_unit unit = UNIT_DEGREES;
    TRY(hdf5_angle_unit(entry, name, &unit, error));
    const double degrees = unit == UNIT_RADIANS ? value / DEGREE : value;
    const double rest = remainder(degrees, 180);
    /* About an axis across the beam, 1 degree shortens the images by under a pixel in 6,000. */
    if (axis == OBLIQUE || fabs(rest) >= (axis == ALONG_BEAM ? 45 : 1))
        return REFUSE(error,
                      "%s: %s turns the detector by %g degrees; describe the scan with --vectors",
                      entry->path, name, degrees);
    const bool over = fabs(remainder(degrees, 360)) > 90;
    attitude->rows_flipped ^= over && axis != UPWARDS;
    attitude->columns_flipped ^= over && axis != SIDEWAYS;
    attitude->tilt += axis == ALONG_BEAM ? rest : 0;
    return SARTRE_OK;
}

/* Before its version 2, the ESRF's writer had z upwards, and wrote flips as ry and rz. */
static bool has_z_up(const struct hdf5_group *entry, const struct paths *names)
{
    double version = INFINITY;
    hdf5_attribute(entry, ".", "version", &version, 1);
    bool z_up = version < 2 && !hdf5_text(entry, ".", "NeXus_Coordinate_System").text[0];
    for (int i = 0; i < names->count; i++)
        z_up &= strcmp(base_name(names->list[i]), "rx") != 0;
    return z_up;
}

/* Older files have x_flipped and y_flipped instead of transformations, and some have both. */
static sartre_status read_flip(const struct hdf5_group *entry, const char *name, bool *flipped,
                               struct error *error)
{
    double number;
    TRY(hdf5_number(entry, name, &number, error));
    *flipped |= !isnan(number) || strcasecmp(hdf5_text(entry, name, NULL).text, "true") == 0;
    return SARTRE_OK;
}

static sartre_status take_attitude(const struct hdf5_group *entry, const char *detector,
                                   struct scan *scan, struct error *error)
{
    const struct long_path transformations = path_join(detector, "transformations");
    struct attitude attitude = {0};
    struct paths names = {0};
    sartre_status status = hdf5_list(entry, transformations.text, &names, error);
    attitude.z_up = has_z_up(entry, &names);
    for (int i = 0; i < names.count && status == SARTRE_OK; i++)
        status = add_transformation(entry, names.list[i], scan, &attitude, error);
    paths_free(&names);
    TRY(status);
    TRY(read_flip(entry, path_join(detector, "x_flipped").text, &attitude.columns_flipped, error));
    TRY(read_flip(entry, path_join(detector, "y_flipped").text, &attitude.rows_flipped, error));

    struct sequence *sequences[] = {&scan->views, &scan->flats, &scan->darks};
    for (int i = 0; i < COUNT(sequences); i++) {
        sequences[i]->rows_flipped = attitude.rows_flipped;
        sequences[i]->columns_flipped = attitude.columns_flipped;
    }
    if (attitude.rows_flipped || attitude.columns_flipped)
        tell(entry->notes, SARTRE_REMARK, "%s: its frames are flipped %s, and are read upright",
             entry->path,
             !attitude.columns_flipped ? "top to bottom"
             : !attitude.rows_flipped  ? "left to right"
                                       : "both ways");
    return scan->setup.tilt_stated
               ? SARTRE_OK
               : format_take_tilt(scan, transformations.text, attitude.tilt, entry->notes, error);
}

static const char SOURCE[] = "instrument/source/distance";

/* Reads the pixel's size at the sample if the file has that, and otherwise at the detector. */
static sartre_status read_pixel(const struct hdf5_group *entry, const char *detector, double *pixel,
                                bool *at_sample, struct error *error)
{
    static const char *const names[][2] = {{"x_pixel_size", "y_pixel_size"},
                                           {"x_magnified_pixel_size", "y_magnified_pixel_size"},
                                           {"x_pixel_size", "y_pixel_size"}};
    for (int i = 0; i < COUNT(names); i++) {
        const char *group = i == 0 ? "sample" : detector;
        double height;
        TRY(hdf5_length(entry, path_join(group, names[i][0]).text, pixel, error));
        if (isnan(*pixel))
            continue;
        *at_sample = i < COUNT(names) - 1;
        TRY(hdf5_length(entry, path_join(group, names[i][1]).text, &height, error));
        return format_check_pixel(entry->path, *pixel, height, error);
    }
    return SARTRE_OK;
}

/* A synchrotron's file has a source distance too. So the beam counts as a cone only if its
 * outermost ray strays from a parallel one by over half a pixel within the object. */
static bool is_cone(int columns, double pixel, double distance)
{
    const double half = columns / 2.0;
    return half * half * pixel / distance > 0.5;
}

/* When a length or a unit is missing, refuses a scan whose other numbers show a cone beam. */
static sartre_status check_parallel(const struct hdf5_group *entry, const char *detector,
                                    const struct orbit *orbit, int columns, struct error *error)
{
    const struct long_path distance = path_join(detector, "distance");
    double source, behind;
    TRY(hdf5_number(entry, SOURCE, &source, error));
    TRY(hdf5_number(entry, distance.text, &behind, error));
    const double magnification =
        isnan(orbit->sdd) ? 1 + fabs(behind / source) : orbit->sdd / orbit->sod;
    const double longest_laboratory = 10000; /* mm */
    if (isnan(behind) && orbit->sod <= longest_laboratory &&
        is_cone(columns, orbit->pixel, orbit->sod))
        return REFUSE(
            error,
            "%s: %s is that of a cone beam, but %s is 0 or missing; give --sdd, or --beam parallel",
            entry->path, SOURCE, distance.text);
    if (!(magnification > 1.05) || orbit->sod > longest_laboratory)
        return SARTRE_OK;
    return REFUSE(error,
                  "%s: %s and %s are those of a cone beam, but %s; give %s, or --beam parallel",
                  entry->path, SOURCE, distance.text,
                  isnan(orbit->sdd) ? "lack their units" : "it has no pixel size",
                  isnan(orbit->sdd) ? "--beam cone with --sod and --sdd" : "--pixel");
}

static sartre_status read_orbit(const struct hdf5_group *entry, const char *detector,
                                struct scan *scan, struct error *error)
{
    struct scan_setup *setup = &scan->setup;
    struct orbit orbit = setup->orbit;
    double behind = NAN;
    bool at_sample = false;
    if (isnan(orbit.pixel))
        TRY(read_pixel(entry, detector, &orbit.pixel, &at_sample, error));
    if (isnan(orbit.sod))
        TRY(hdf5_length(entry, SOURCE, &orbit.sod, error));
    if (isnan(orbit.sdd) && !isnan(orbit.sod)) {
        TRY(hdf5_length(entry, path_join(detector, "distance").text, &behind, error));
        orbit.sdd = orbit.sod + behind;
    }
    const double magnification = isnan(orbit.sdd / orbit.sod) ? 1 : orbit.sdd / orbit.sod;
    const double pixel_at_sample = at_sample ? orbit.pixel : orbit.pixel / magnification;
    orbit.pixel *= at_sample ? magnification : 1;

    const int columns = scan->views.stored.columns;
    if (isnan(orbit.pixel / orbit.sdd) && !setup->beam_stated)
        TRY(check_parallel(entry, detector, &orbit, columns, error));
    const bool diverges = is_cone(columns, orbit.pixel, orbit.sdd);
    if (!diverges && setup->beam == BEAM_PARALLEL)
        orbit.pixel = pixel_at_sample;
    setup_complete(setup, diverges ? BEAM_CONE : BEAM_PARALLEL, orbit);
    return SARTRE_OK;
}

/* How far a translation stage moves over the views. */
struct travel {
    double length;
    bool steady; /* it goes the same way from each view to the next, as jitter never does */
};

/* `places` may hold a position for each frame, or only for each view. */
static struct travel travel_of(const struct table *places, const struct table *keys, int views)
{
    const bool by_frame = places->count == keys->count;
    double low = INFINITY, high = -INFINITY, last = NAN;
    int rises = 0;
    for (int i = 0; (by_frame || places->count == views) && i < places->count; i++) {
        const double place = places->values[i];
        if (by_frame && keys->values[i] != KEY_VIEW)
            continue;
        rises += (place > last) - (place < last);
        low = fmin(low, place), high = fmax(high, place), last = place;
    }
    return (struct travel){high - low, views > 4 && abs(rises) == views - 1};
}

/* Refuses a sample that moves between views, which no orbit describes. It may move for flats. */
static sartre_status check_translation(const struct hdf5_group *entry, const char *name,
                                       const struct table *keys, int views, double pixel,
                                       struct error *error)
{
    struct table places = {0};
    const sartre_status status = hdf5_numbers(entry, name, &places, error);
    const struct travel travel =
        status == SARTRE_OK ? travel_of(&places, keys, views) : (struct travel){0};
    table_free(&places);
    const double moved = travel.length * hdf5_millimetres(entry, name);
    if (moved > 2 * pixel) /* a pixel to either side of its place is an encoder's jitter */
        return REFUSE(error,
                      "%s: %s moves by %.3g mm between the views, as in a helix; describe the scan "
                      "with --vectors",
                      entry->path, name, moved);
    if (travel.steady && isnan(moved / pixel))
        return REFUSE(
            error,
            "%s: %s moves on with every view, as in a helix; describe the scan with --vectors%s",
            entry->path, name,
            isnan(moved) ? "" : ", or give --pixel if the move is below 2 pixels");
    return status == SARTRE_FAILED ? status : SARTRE_OK; /* a broken dataset is ignored */
}

sartre_status nxtomo_geometry(const struct hdf5_group *entry, const char *detector,
                              const struct table *keys, struct scan *scan, struct error *error)
{
    static const char *const moves[] = {"sample/x_translation", "sample/y_translation",
                                        "sample/z_translation"};
    const struct orbit *orbit = &scan->setup.orbit;
    TRY(read_orbit(entry, detector, scan, error));
    const double reduction = scan->setup.beam == BEAM_PARALLEL ? 1 : orbit->sod / orbit->sdd;
    for (int i = 0; i < COUNT(moves); i++)
        TRY(check_translation(entry, moves[i], keys, scan->views.stored.pages,
                              orbit->pixel * reduction, error));
    return take_attitude(entry, detector, scan, error);
}
#endif
