/* The flips and the tilt of an NXtomo entry's detector. */
#ifdef HAVE_HDF5
#include "data/io/hdf5/datasets.h"

#include <string.h>

static const char TRANSFORMATIONS[] = "instrument/detector/transformations";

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
        fabs(value) * hdf5_millimetres(entry, name) > setup->orbit.pixel)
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

static sartre_status read_attitude(const struct hdf5_group *entry, const struct scan *scan,
                                   struct attitude *attitude, struct error *error)
{
    struct paths names = {0};
    sartre_status status = hdf5_list(entry, TRANSFORMATIONS, &names, error);
    attitude->z_up = has_z_up(entry, &names);
    for (int i = 0; i < names.count && status == SARTRE_OK; i++)
        status = add_transformation(entry, names.list[i], scan, attitude, error);
    paths_free(&names);
    TRY(status);
    TRY(read_flip(entry, "instrument/detector/x_flipped", &attitude->columns_flipped, error));
    return read_flip(entry, "instrument/detector/y_flipped", &attitude->rows_flipped, error);
}

sartre_status nxtomo_attitude(const struct hdf5_group *entry, struct scan *scan,
                              const struct notes *notes, struct error *error)
{
    struct attitude attitude = {0};
    TRY(read_attitude(entry, scan, &attitude, error));

    struct sequence *sequences[] = {&scan->views, &scan->flats, &scan->darks};
    for (int i = 0; i < COUNT(sequences); i++) {
        sequences[i]->rows_flipped = attitude.rows_flipped;
        sequences[i]->columns_flipped = attitude.columns_flipped;
    }
    if (attitude.rows_flipped || attitude.columns_flipped)
        tell(notes, SARTRE_REMARK, "%s: its frames are flipped %s, and are read upright",
             entry->path,
             !attitude.columns_flipped ? "top to bottom"
             : !attitude.rows_flipped  ? "left to right"
                                       : "both ways");
    return scan->setup.tilt_stated
               ? SARTRE_OK
               : format_take_tilt(scan, TRANSFORMATIONS, attitude.tilt, notes, error);
}
#endif
