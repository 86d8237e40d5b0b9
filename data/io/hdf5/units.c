#ifdef HAVE_HDF5
#include "data/io/hdf5/file.h"

#include <string.h>

sartre_status hdf5_numbers(const struct hdf5_group *group, const char *name, struct table *table,
                           struct error *error)
{
    hid_t dataset;
    TRY(hdf5_open_dataset(group, name, &dataset, error));
    if (dataset < 0)
        return SARTRE_OK;
    sartre_status status;
    ATTEMPT(hdf5_parts_check(group, name, dataset, &(bool){false}, error));
    const hid_t space = H5Dget_space(dataset), type = H5Dget_type(dataset);
    const hssize_t count =
        H5Tget_class(type) == H5T_STRING ? 0 : H5Sget_simple_extent_npoints(space);
    H5Tclose(type);
    H5Sclose(space);
    if (count > MAX_DIMENSION)
        ATTEMPT(REFUSE(error, "%s: %s has more than %d numbers; check the file", group->path, name,
                       MAX_DIMENSION));
    if (count <= 0)
        goto clean_up;
    *table = (struct table){.count = (int)count, .lines = (int)count, .columns = 1};
    ATTEMPT(ALLOCATE(table->values, count, error));
    if (H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, table->values) < 0)
        ATTEMPT(hdf5_failed(group->path, name, error));
clean_up:
    H5Dclose(dataset);
    return status;
}

sartre_status hdf5_angle_unit(const struct hdf5_group *group, const char *name,
                              enum angle_unit *unit, struct error *error)
{
    const struct hdf5_text units = hdf5_text(group, name, "units");
    if (strncasecmp(units.text, "deg", 3) == 0 || strcmp(units.text, "\u00B0") == 0)
        *unit = UNIT_DEGREES;
    else if (strncasecmp(units.text, "rad", 3) == 0)
        *unit = UNIT_RADIANS;
    else if (units.text[0])
        return REFUSE(error, "%s: %s is in '%s', not degrees or radians; give --angle-unit",
                      group->path, name, units.text);
    return SARTRE_OK;
}

sartre_status hdf5_angles(const struct hdf5_group *group, const char *name,
                          const struct table *keys, int key, struct scan *scan, struct error *error)
{
    struct table *table = &scan->table;
    TRY(hdf5_numbers(group, name, table, error));
    if (table->count == 0)
        return SARTRE_OK;
    if (keys && table->count != keys->count)
        return REFUSE(error, "%s: has %d angles, but %d frames; give --angles or --range",
                      group->path, table->count, keys->count);
    int kept = 0;
    for (int i = 0; i < table->count; i++) {
        if (keys && keys->values[i] != key)
            continue;
        if (!isfinite(table->values[i]))
            return REFUSE(error, "%s: %s[%d] is not a number; give --angles or --range",
                          group->path, name, i);
        table->values[kept++] = table->values[i];
    }
    table->count = table->lines = kept;
    if (scan->setup.unit != UNIT_UNSTATED)
        return SARTRE_OK;
    return hdf5_angle_unit(group, name, &scan->setup.unit, error);
}

double hdf5_millimetres(const struct hdf5_group *group, const char *name)
{
    static const struct {
        const char *name;
        double size;
    } units[] = {
        {"m", 1e3},           {"meter", 1e3},       {"metre", 1e3},    {"cm", 10},
        {"centimeter", 10},   {"centimetre", 10},   {"mm", 1},         {"millimeter", 1},
        {"millimetre", 1},    {"um", 1e-3},         {"\u00B5m", 1e-3}, {"\u03BCm", 1e-3},
        {"micrometer", 1e-3}, {"micrometre", 1e-3}, {"micron", 1e-3},  {"nm", 1e-6},
        {"nanometer", 1e-6},  {"nanometre", 1e-6},
    };
    const struct hdf5_text text = hdf5_text(group, name, "units");
    const char *unit = text.text;
    for (int i = 0; i < COUNT(units); i++) {
        const size_t length = strlen(units[i].name);
        if (strncasecmp(unit, units[i].name, length) == 0 &&
            (!unit[length] || (length > 3 && strcmp(unit + length, "s") == 0)))
            return units[i].size;
    }
    return NAN;
}

sartre_status hdf5_number(const struct hdf5_group *group, const char *name, double *number,
                          struct error *error)
{
    struct table table = {0};
    const sartre_status status = hdf5_numbers(group, name, &table, error);
    *number =
        status == SARTRE_OK && table.count > 0 && isnormal(table.values[0]) ? table.values[0] : NAN;
    table_free(&table);
    return status;
}

sartre_status hdf5_length(const struct hdf5_group *group, const char *name, double *length,
                          struct error *error)
{
    double number;
    TRY(hdf5_number(group, name, &number, error));
    *length = fabs(number) * hdf5_millimetres(group, name);
    if (isnan(*length) && !isnan(number))
        warn(group->notes, "warning: %s: %s is not used, because its unit '%s' is no known length",
             group->path, name, hdf5_text(group, name, "units").text);
    return SARTRE_OK;
}
#endif
