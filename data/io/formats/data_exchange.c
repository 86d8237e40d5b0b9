/* Data Exchange: views, flats and darks are three datasets of an HDF5 file. */
#include "data/io/formats/format.h"

#ifdef HAVE_HDF5
#include "data/io/formats/hdf5_stack.h"
#include "data/io/formats/hdf5_units.h"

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

static sartre_status read_root(const struct hdf5_group *root, struct scan *scan,
                               const struct notes *notes, struct error *error)
{
    TRY(hdf5_stack_open(&scan->views, root, VIEWS, NULL, 0, error));
    if (scan->views.pages.count == 0)
        return REFUSE(error, "%s: has no views in %s; check the file", root->path, VIEWS);
    if (scan->layout == LAYOUT_UNKNOWN && scan->views.pages.count > 1)
        scan->layout = strncmp(hdf5_text(root, VIEWS, "axes").text, "y:", 2) == 0
                           ? LAYOUT_SINOGRAMS
                           : LAYOUT_PROJECTIONS;
    if (format_gives_open_beam(scan))
        TRY(hdf5_stack_open(&scan->flats, root, "exchange/data_white", NULL, 0, error));
    if (format_gives_darks(scan))
        TRY(hdf5_stack_open(&scan->darks, root, "exchange/data_dark", NULL, 0, error));
    struct scan_setup *setup = &scan->setup;
    if (!setup->vectors && isnan(setup->orbit.pixel))
        TRY(hdf5_length(root, "measurement/instrument/detector/actual_pixel_size_x",
                        &setup->orbit.pixel, notes, error));
    if (setup_states_views(setup))
        return SARTRE_OK;
    return hdf5_angles(root, "exchange/theta", NULL, 0, scan, notes, error);
}

static sartre_status open_data_exchange(struct scan *scan, const struct notes *notes,
                                        struct error *error)
{
    struct hdf5_group root;
    TRY(hdf5_open(&root, scan->path, error));
    const sartre_status status = read_root(&root, scan, notes, error);
    hdf5_close(&root);
    return status;
}

const struct scan_format data_exchange_format = {
    .name = "Data Exchange",
    .suffixes = hdf5_suffixes,
    .recognises = recognises,
    .open = open_data_exchange,
};
#endif
