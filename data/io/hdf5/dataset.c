/* FILE::/PATH, which names one dataset of an HDF5 file, as images or as angles. */
#include "data/io/format.h"

#ifdef HAVE_HDF5
#include "data/io/hdf5/file.h"

#include <string.h>

/* An entry that is a group is left to the formats of whole scans. */
static bool recognises(const char *path)
{
    const char *name;
    const struct long_path file = format_file_of(path, &name);
    struct hdf5_group root;
    struct error ignored;
    if (!name || hdf5_open(&root, file.text, &ignored) != SARTRE_OK)
        return false;
    const hid_t object = H5Oopen(root.id, name, H5P_DEFAULT);
    const bool found =
        object >= 0 ? H5Iget_type(object) == H5I_DATASET : strchr(name + !!*name, '/') != NULL;
    H5Oclose(object);
    hdf5_close(&root);
    return found;
}

static sartre_status open_frames(const char *path, struct sequence *sequence, struct error *error)
{
    const char *name;
    const struct long_path file = format_file_of(path, &name);
    struct hdf5_group root;
    TRY(hdf5_open(&root, file.text, error));
    sartre_status status;
    ATTEMPT(name ? hdf5_sequence_open(sequence, &root, name, NULL, 0, error) : SARTRE_OK);
    if (sequence->stored.pages == 0)
        ATTEMPT(hdf5_refuse_offering(&root, name ? name : "", HDF5_IMAGES, error));
    status = hdf5_linked_files(file.text, &sequence->files, error);
clean_up:
    hdf5_close(&root);
    return status;
}

static sartre_status open_images(struct sequence *sequence, enum page_use use,
                                 const struct notes *notes, struct error *error)
{
    (void)use, (void)notes;
    return open_frames(sequence->files.list[0], sequence, error);
}

static sartre_status open_scan(struct scan *scan, const struct notes *notes, struct error *error)
{
    (void)notes;
    return open_frames(scan->path, &scan->views, error);
}

const struct format dataset_format = {
    .name = "HDF5 dataset",
    .suffixes = hdf5_suffixes,
    .recognises = recognises,
    .open_scan = open_scan,
    .open_images = open_images,
};

sartre_status angle_dataset_read(const char *path, struct view_counts possible, bool as_stored,
                                 struct table *table, struct error *error)
{
    const char *name;
    const struct long_path file = format_file_of(path, &name);
    struct hdf5_group root;
    enum angle_unit unit = UNIT_DEGREES;
    TRY(hdf5_open(&root, file.text, error));
    sartre_status status;
    ATTEMPT(name ? hdf5_numbers(&root, name, table, error) : SARTRE_OK);
    if (table->count == 0)
        ATTEMPT(hdf5_refuse_offering(&root, name ? name : "", HDF5_NUMBERS, error));
    ATTEMPT(as_stored ? SARTRE_OK : hdf5_angle_unit(&root, name, &unit, error));
    const struct sequence *views = possible.views;
    const bool by_frame = views && views->frames && table->count == views->frame_count;
    if (by_frame)
        table->count = table->lines = views->stored.pages;
    for (int i = 0; i < table->count; i++) {
        const int index = by_frame ? views->frames[i] : i;
        table->values[i] = table->values[index] / (unit == UNIT_RADIANS ? DEGREE : 1);
        if (!isfinite(table->values[i]))
            ATTEMPT(REFUSE(error, "%s: its angle %d is not a number; give other --angles", path,
                           index + 1));
    }
clean_up:
    hdf5_close(&root);
    return status;
}
#else
sartre_status angle_dataset_read(const char *path, struct view_counts possible, bool as_stored,
                                 struct table *table, struct error *error)
{
    (void)possible, (void)as_stored, (void)table;
    return format_check_built(&(struct format){"HDF5", .lacks = "libhdf5-dev"}, path, error);
}
#endif
