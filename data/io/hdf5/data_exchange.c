/* Data Exchange: views, flats and darks are three datasets of an HDF5 file. */
#include "data/io/format.h"

#ifdef HAVE_HDF5
#include "data/io/hdf5/file.h"

#include <string.h>

static const char VIEWS[] = "exchange/data";

static bool recognises(const char *path)
{
    struct hdf5_group root;
    struct error ignored;
    if (hdf5_open(&root, path, &ignored) != SARTRE_OK)
        return false;
    const bool found = H5Lexists(root.id, "exchange", H5P_DEFAULT) > 0;
    hdf5_close(&root);
    return found;
}

static sartre_status read_layout(const struct hdf5_group *root, struct scan *scan,
                                 struct error *error)
{
    const struct hdf5_text axes = hdf5_text(root, VIEWS, "axes");
    const char *last = strrchr(axes.text, ':');
    if (last && (strcmp(last, ":y") == 0 || strcmp(last, ":theta") == 0))
        return REFUSE(error,
                      "%s: the 'axes' of %s are %s, but x must be last; transpose it, or give "
                      "--layout if they are mislabelled",
                      root->path, VIEWS, axes.text);
    scan->layout = strncmp(axes.text, "y:", 2) == 0 ? LAYOUT_SINOGRAMS : LAYOUT_PROJECTIONS;
    return SARTRE_OK;
}

/* The format's reference says that a length with no unit is in metres. But writers also forget the
 * unit of microns, so metres are assumed only if that gives a pixel that a detector could have. */
static sartre_status read_pitch(const struct hdf5_group *root, const char *name, double *pitch,
                                struct error *error)
{
    const double largest_metres = 0.005;
    TRY(hdf5_number(root, name, pitch, error));
    if (hdf5_text(root, name, "units").text[0] || !(fabs(*pitch) <= largest_metres))
        return hdf5_length(root, name, pitch, error);
    *pitch = fabs(*pitch) * 1000;
    return SARTRE_OK;
}

/* Reads the pixel's size at the sample. The key pixel_size is not used: it is the camera's, behind
 * optics of unknown magnification. */
static sartre_status read_pixel(const struct hdf5_group *root, double *pixel, struct error *error)
{
    static const char *const resolutions[] = {
        "measurement/instrument/detection_system/objective/resolution",
        "measurement/instrument/objective/resolution"};
    for (int i = 0; i < COUNT(resolutions) && isnan(*pixel); i++)
        TRY(read_pitch(root, resolutions[i], pixel, error));
    if (!isnan(*pixel))
        return SARTRE_OK;
    double height;
    TRY(read_pitch(root, "measurement/instrument/detector/actual_pixel_size_x", pixel, error));
    TRY(read_pitch(root, "measurement/instrument/detector/actual_pixel_size_y", &height, error));
    return format_check_pixel(root->path, *pixel, height, error);
}

/* The APS writes theta only when a scan is over. Until then, the file has only planned angles. */
static sartre_status read_planned_angles(const struct hdf5_group *root, struct scan *scan,
                                         struct error *error)
{
    static const char STEP[] = "process/acquisition/rotation/rotation_step";
    double first, step, count;
    TRY(hdf5_number(root, "process/acquisition/rotation/rotation_start", &first, error));
    TRY(hdf5_number(root, STEP, &step, error));
    TRY(hdf5_number(root, "process/acquisition/rotation/num_angles", &count, error));
    if (isnan(step) || count != sequence_views(&scan->views, scan->layout))
        return SARTRE_OK;
    tell(root->notes, SARTRE_REMARK, "%s has no exchange/theta, so the angles are by %s",
         root->path, STEP);
    TRY(table_of_steps(&scan->table, isnan(first) ? 0 : first, step, (int)count, error));
    return scan->setup.unit == UNIT_UNSTATED ? hdf5_angle_unit(root, STEP, &scan->setup.unit, error)
                                             : SARTRE_OK;
}

static sartre_status open_data_exchange(struct scan *scan, const struct notes *notes,
                                        struct error *error)
{
    struct hdf5_group root;
    TRY(hdf5_open(&root, scan->path, error));
    root.notes = notes;
    sartre_status status;
    ATTEMPT(hdf5_sequence_open(&scan->views, &root, VIEWS, NULL, 0, error));
    if (scan->views.stored.pages == 0 && !scan->only_frames)
        ATTEMPT(REFUSE(error, "%s: has no views in %s; check the file", root.path, VIEWS));
    if (scan->layout == LAYOUT_UNKNOWN && scan->views.stored.pages > 1)
        ATTEMPT(read_layout(&root, scan, error));
    if (format_gives_open_beam(scan))
        ATTEMPT(hdf5_sequence_open(&scan->flats, &root, "exchange/data_white", NULL, 0, error));
    if (format_gives_darks(scan))
        ATTEMPT(hdf5_sequence_open(&scan->darks, &root, "exchange/data_dark", NULL, 0, error));
    struct scan_setup *setup = &scan->setup;
    if (!setup->vectors && isnan(setup->orbit.pixel))
        ATTEMPT(read_pixel(&root, &setup->orbit.pixel, error));
    if (!setup_states_views(setup))
        ATTEMPT(hdf5_angles(&root, "exchange/theta", NULL, 0, scan, error));
    if (!setup_states_views(setup) && scan->table.lines == 0)
        ATTEMPT(read_planned_angles(&root, scan, error));
    status = hdf5_linked_files(root.path, &scan->views.files, error);
clean_up:
    hdf5_close(&root);
    return status;
}

const struct format data_exchange_format = {
    .name = "Data Exchange",
    .suffixes = hdf5_suffixes,
    .recognises = recognises,
    .open_scan = open_data_exchange,
};
#endif
