/* Volumes as NeXus files. The pixels are one plain run of bytes, so that they are written without
 * the library, from all cores and by any process. */
#include "data/io/format.h"

#ifdef HAVE_HDF5
#include "data/io/files/bytes.h"
#include "data/io/hdf5/file.h"
#include "data/io/output/pixels.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PLOT "entry/data"
#define PROCESS "entry/reconstruction"
static const char VALUES[] = PLOT "/data", OFFSET[] = PLOT "/data_offset",
                  FACTOR[] = PLOT "/data_scaling_factor", PROGRAM[] = PROCESS "/program",
                  SETTINGS[] = PROCESS "/settings/data";
static const char *const AXES[] = {PLOT "/z", PLOT "/y", PLOT "/x"};

/* The library's calls fail on the invalid result of an earlier one, so only `failed` is checked. */
struct writer {
    hid_t file, text;
    hid_t dataset_options; /* with no time stamps, so that a run repeats bit for bit */
    bool failed;
};

/* A `count` of 0 is a scalar. */
static hid_t space_of(int count)
{
    return count ? H5Screate_simple(1, &(hsize_t){(hsize_t)count}, NULL) : H5Screate(H5S_SCALAR);
}

static void put_attribute(struct writer *out, const char *owner, const char *name, hid_t type,
                          int count, const void *values)
{
    const hid_t space = space_of(count);
    const hid_t id = H5Acreate_by_name(out->file, owner, name, type, space, H5P_DEFAULT,
                                       H5P_DEFAULT, H5P_DEFAULT);
    out->failed |= H5Awrite(id, type, values) < 0;
    H5Aclose(id);
    H5Sclose(space);
}

static void put_label(struct writer *out, const char *owner, const char *name, const char *text)
{
    put_attribute(out, owner, name, out->text, 0, &text);
}

static void put_field(struct writer *out, const char *name, hid_t type, int count,
                      const void *values)
{
    const hid_t space = space_of(count);
    const hid_t id =
        H5Dcreate2(out->file, name, type, space, H5P_DEFAULT, out->dataset_options, H5P_DEFAULT);
    out->failed |= H5Dwrite(id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0;
    out->failed |= H5Dclose(id) < 0;
    H5Sclose(space);
}

static void put_text(struct writer *out, const char *name, const char *text)
{
    put_field(out, name, out->text, 0, &text);
}

static void put_group(struct writer *out, const char *name, const char *class)
{
    H5Gclose(H5Gcreate2(out->file, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    put_label(out, name, "NX_class", class);
}

/* Reserves the pixels' bytes, and writes none. */
static void put_values(struct writer *out, const struct volume_file *file)
{
    const struct metadata *metadata = &file->metadata;
    const struct image *shape = &file->shape;
    const hsize_t size[] = {(hsize_t)shape->pages, (hsize_t)shape->rows, (hsize_t)shape->columns};
    const hid_t space = H5Screate_simple(COUNT(size), size, NULL);
    const hid_t options = H5Pcopy(out->dataset_options);
    H5Pset_alloc_time(options, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(options, H5D_FILL_TIME_NEVER);
    H5Dclose(H5Dcreate2(out->file, VALUES,
                        metadata->sixteen_bits ? H5T_NATIVE_UINT16 : H5T_NATIVE_FLOAT, space,
                        H5P_DEFAULT, options, H5P_DEFAULT));
    H5Pclose(options);
    H5Sclose(space);
    put_label(out, VALUES, "long_name", metadata->value_unit ? "attenuation" : "line integral");
    if (metadata->value_unit)
        put_label(out, VALUES, "units", metadata->value_unit);
    if (metadata->sixteen_bits) { /* in NeXus a value is (level + offset) * factor */
        const double factor = level_step(metadata), offset = metadata->low / factor;
        put_field(out, FACTOR, H5T_NATIVE_DOUBLE, 0, &factor);
        put_field(out, OFFSET, H5T_NATIVE_DOUBLE, 0, &offset);
    }
}

/* The voxels' centres, from the whole volume's middle. `positions` has room for the longest axis.
 */
static void put_axes(struct writer *out, const struct volume_file *file, double *positions)
{
    const struct metadata *metadata = &file->metadata;
    const int counts[] = {file->shape.pages, file->shape.rows, file->shape.columns};
    const double sizes[] = {metadata->spacing, metadata->pixel, metadata->pixel};
    const double middles[] = {metadata->middle.z, metadata->middle.y, metadata->middle.x};
    const char *const names[] = {"z", "y", "x"};
    const char *const indices[] = {"z_indices", "y_indices", "x_indices"};
    double micrometres[COUNT(AXES)];
    for (int axis = 0; axis < COUNT(AXES); axis++) {
        for (int i = 0; i < counts[axis]; i++) /* row 0 has the largest y */
            positions[axis == 1 ? counts[axis] - 1 - i : i] =
                middles[axis] + (i - (counts[axis] - 1) / 2.0) * sizes[axis];
        put_field(out, AXES[axis], H5T_NATIVE_DOUBLE, counts[axis], positions);
        put_label(out, AXES[axis], "units", metadata->in_pixels ? "pixel" : "mm");
        put_attribute(out, PLOT, indices[axis], H5T_NATIVE_INT, 0, &axis);
        micrometres[axis] = 1000 * sizes[axis];
    }
    put_attribute(out, PLOT, "axes", out->text, COUNT(names), names);
    put_attribute(out, VALUES, "voxel_size", H5T_NATIVE_DOUBLE, COUNT(sizes), sizes);
    if (!metadata->in_pixels) /* for Fiji's HDF5 plugin */
        put_attribute(out, VALUES, "element_size_um", H5T_NATIVE_DOUBLE, COUNT(sizes), micrometres);
}

static void put_entry(struct writer *out, const struct volume_file *file, double *positions)
{
    put_label(out, ".", "NX_class", "NXroot");
    put_label(out, ".", "default", "entry");
    put_group(out, "entry", "NXentry");
    put_label(out, "entry", "default", "data");
    put_group(out, PROCESS, "NXprocess");
    put_text(out, PROGRAM, "Sartre");
    put_text(out, PROCESS "/version", SARTRE_VERSION);
    if (file->metadata.settings) {
        put_group(out, PROCESS "/settings", "NXnote");
        put_text(out, PROCESS "/settings/type", "application/json");
        put_text(out, SETTINGS, file->metadata.settings);
    }
    put_group(out, PLOT, "NXdata");
    put_label(out, PLOT, "signal", "data");
    put_values(out, file);
    if (file->metadata.pixel > 0)
        put_axes(out, file, positions);
}

/* The library cannot close a file that it has failed to write, and then crashes as the program
 * ends. So the disk is tried first, with more than the library will write. */
static bool has_room(const struct volume_file *file)
{
    static const char zeros[1 << 15]; /* twice what the groups and attributes take */
    const struct image *shape = &file->shape;
    const int64_t settings = file->metadata.settings ? (int64_t)strlen(file->metadata.settings) : 0;
    const int64_t varying =
        2 * settings + INT64_C(8) * (shape->pages + shape->rows + shape->columns);
    const int trial = open(file->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    int64_t done = 0;
    bool written = trial >= 0;
    for (; written && done < varying + COUNT(zeros); done += COUNT(zeros))
        written = write_fully(trial, zeros, COUNT(zeros), done);
    const int64_t pixels = shape->pages * page_bytes(shape, &file->metadata);
    return close_written(trial, written && ftruncate(trial, done + pixels) == 0);
}

/* Some parallel file systems have no locks, and a draft needs none. */
static hid_t open_draft(const struct volume_file *file, bool is_new)
{
    hdf5_silence();
    errno = 0;
    const hid_t options = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(options, false, true);
    const hid_t id = is_new ? H5Fcreate(file->path, H5F_ACC_TRUNC, H5P_DEFAULT, options)
                            : H5Fopen(file->path, H5F_ACC_RDONLY, options);
    H5Pclose(options);
    return id;
}

static sartre_status create(const struct volume_file *file, struct error *error)
{
    if (!has_room(file))
        return writing_failed(file, "", error);
    double *positions;
    TRY(ALLOCATE(positions, MAX(file->shape.pages, MAX(file->shape.rows, file->shape.columns)),
                 error));
    struct writer out = {.file = open_draft(file, true)};
    out.text = H5Tcopy(H5T_C_S1);
    H5Tset_size(out.text, H5T_VARIABLE);
    H5Tset_cset(out.text, H5T_CSET_UTF8);
    out.dataset_options = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_obj_track_times(out.dataset_options, false);
    put_entry(&out, file, positions);
    H5Pclose(out.dataset_options);
    H5Tclose(out.text);
    free(positions);
    return H5Fclose(out.file) < 0 || out.failed ? writing_failed(file, "in HDF5", error)
                                                : SARTRE_OK;
}

static sartre_status write_pages(const struct volume_file *file, int first,
                                 const struct image *pages, struct error *error)
{
    const hid_t id = open_draft(file, false), values = H5Dopen2(id, VALUES, H5P_DEFAULT);
    const haddr_t start = H5Dget_offset(values);
    H5Dclose(values);
    H5Fclose(id);
    return start == HADDR_UNDEF ? writing_failed(file, "in HDF5", error)
                                : pixels_write(file, (int64_t)start, first, pages, error);
}

static bool recognises(const char *path)
{
    struct hdf5_group root;
    struct error ignored;
    if (hdf5_open(&root, path, &ignored) != SARTRE_OK)
        return false;
    const bool found = strcmp(hdf5_text(&root, PROGRAM, NULL).text, "Sartre") == 0;
    hdf5_close(&root);
    return found;
}

struct volume {
    struct sequence stored;
    double offset, factor; /* NaN if the stored numbers are the values */
};

static sartre_status read_page(const void *context, int page, struct span rows, float *values,
                               struct error *error)
{
    const struct volume *volume = context;
    const struct page_reader *stored = &volume->stored.stored;
    TRY(stored->read(stored->context, page, rows, values, error));
    const double offset = isnan(volume->offset) ? 0 : volume->offset;
    const double factor = isnan(volume->factor) ? 1 : volume->factor;
    for (int64_t i = 0; i < (int64_t)span_count(rows) * stored->columns; i++)
        values[i] = (float)((values[i] + offset) * factor);
    return SARTRE_OK;
}

static void close_volume(void *context)
{
    struct volume *volume = context;
    sequence_close(&volume->stored);
    free(volume);
}

static sartre_status read_volume(struct sequence *sequence, const struct hdf5_group *root,
                                 struct error *error)
{
    struct volume *volume;
    TRY(ALLOCATE(volume, 1, error));
    sequence->stored.context = volume;
    sequence->close = close_volume;
    TRY(hdf5_sequence_open(&volume->stored, root, VALUES, NULL, 0, error));
    const struct page_reader *stored = &volume->stored.stored;
    if (stored->pages == 0)
        return REFUSE(error, "%s: has no volume in %s; check the file", root->path, VALUES);
    sequence->stored = (struct page_reader){stored->columns, stored->rows, stored->pages, read_page,
                                            .context = volume};
    double sizes[COUNT(AXES)];
    if (hdf5_attribute(root, VALUES, "voxel_size", sizes, COUNT(sizes)) && isnormal(sizes[2])) {
        sequence->voxel = fmax(sizes[2] * hdf5_millimetres(root, AXES[2]), 0);
        if (strcmp(hdf5_text(root, AXES[2], "units").text, "pixel") == 0)
            sequence->voxel_pixels = fmax(sizes[2], 0);
    }
    TRY(hdf5_number(root, OFFSET, &volume->offset, error));
    return hdf5_number(root, FACTOR, &volume->factor, error);
}

static sartre_status open_images(struct sequence *sequence, enum page_use use,
                                 const struct notes *notes, struct error *error)
{
    (void)use, (void)notes;
    struct hdf5_group root;
    TRY(hdf5_open(&root, sequence->files.list[0], error));
    const sartre_status status = read_volume(sequence, &root, error);
    hdf5_close(&root);
    return status;
}

static sartre_status read_settings(const char *path, char **settings, struct error *error)
{
    struct hdf5_group root;
    TRY(hdf5_open(&root, path, error));
    const hid_t id = H5Dopen2(root.id, SETTINGS, H5P_DEFAULT);
    const hid_t type = H5Dget_type(id), space = H5Dget_space(id);
    char *text = NULL;
    if (H5Tis_variable_str(type) > 0 && H5Sget_simple_extent_npoints(space) == 1)
        H5Dread(id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, &text);
    const bool has_any = text != NULL;
    *settings = text ? strdup(text) : NULL;
    H5free_memory(text);
    H5Sclose(space);
    H5Tclose(type);
    H5Dclose(id);
    hdf5_close(&root);
    return settings_check_read(path, has_any, *settings, error);
}
#endif

const struct format nexus_volume_format = {
    .suffixes = hdf5_suffixes,
#ifdef HAVE_HDF5
    .name = "NeXus",
    .recognises = recognises,
    .open_scan = scan_open_plain,
    .open_images = open_images,
    .read_settings = read_settings,
    .create = create,
    .write_pages = write_pages,
    .writes_in_place = true,
#else
    .name = "HDF5",
    .lacks = "libhdf5-dev",
#endif
};
