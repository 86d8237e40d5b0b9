/* Reads the finest level of an OME-Zarr that is stored as Sartre stores it. */
#ifdef HAVE_BLOSC
#include "data/io/zarr/zarr.h"

#include "data/io/text/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_CHUNK_VOXELS = 1 << 26 };

struct array {
    struct long_path folder;
    int size[ZARR_RANK], chunk[ZARR_RANK];
    int pixel_bytes;
    char separator;      /* between the numbers in a chunk's name */
    double offset, step; /* a stored number stands for offset + step * number */
    bool is_sparse;      /* a missing chunk holds `fill`. Sartre itself writes every chunk */
    float fill;
};

static sartre_status read_json(const char *folder, const char *name, json_t **value,
                               struct error *error)
{
    const struct long_path path = path_join(folder, name);
    char *text = NULL;
    json_error_t flaw;
    const sartre_status status = text_read(path.text, &text, error);
    *value = status == SARTRE_OK ? json_loads(text, 0, &flaw) : NULL;
    free(text);
    TRY(status);
    return *value
               ? SARTRE_OK
               : REFUSE(error, "%s: is not JSON, in line %d: %s", path.text, flaw.line, flaw.text);
}

static sartre_status read_attributes(const char *path, json_t **root, struct error *error)
{
    if (access(path, F_OK) != 0)
        return REFUSE(error, "%s: %s; check the path", path, strerror(errno));
    if (access(path_join(path, "zarr.json").text, F_OK) == 0)
        return REFUSE(error, "%s: is of Zarr's version 3; save it as OME-Zarr 0.4, or as TIFF",
                      path);
    return read_json(path, ".zattrs", root, error);
}

/* Viewers keep users' labels in the image's folder, and replacing the image would lose them. */
bool zarr_is_own(const char *path)
{
    struct error ignored;
    struct paths entries = {0};
    json_t *root = NULL;
    bool own = paths_list_folder(&entries, path, &ignored) == SARTRE_OK &&
               read_attributes(path, &root, &ignored) == SARTRE_OK &&
               json_object_get(root, "sartre");
    for (int i = 0; i < entries.count; i++)
        own &= isdigit((unsigned char)base_name(entries.list[i])[0]) &&
               access(path_join(entries.list[i], ".zarray").text, F_OK) == 0;
    json_decref(root);
    paths_free(&entries);
    return own;
}

sartre_status zarr_read_settings(const char *path, char **settings, struct error *error)
{
    json_t *root;
    TRY(read_attributes(path, &root, error));
    const json_t *found = json_object_get(json_object_get(root, "sartre"), "settings");
    const bool has_any = json_is_object(found);
    *settings = has_any ? json_dumps(found, JSON_COMPACT | JSON_ENSURE_ASCII) : NULL;
    json_decref(root);
    return settings_check_read(path, has_any, *settings, error);
}

/* Unpacks `count` stored numbers of a chunk, from the `first` on. The file is mapped, because that
 * takes only a small part of it. */
static sartre_status unpack(const struct array *array, const char *path, int file, int first,
                            int count, void *numbers, struct error *error)
{
    struct stat status;
    const size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    void *packed = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (packed == MAP_FAILED && errno == ENOMEM)
        return FAIL(error, "%s: out of host memory to read it", path);
    const int *chunk = array->chunk;
    size_t bytes, pixel;
    int flags;
    bool sound = packed != MAP_FAILED && blosc_cbuffer_validate(packed, size, &bytes) == 0 &&
                 bytes == (size_t)array->pixel_bytes * (size_t)(chunk[0] * chunk[1] * chunk[2]);
    if (sound) {
        blosc_cbuffer_metainfo(packed, &pixel, &flags);
        sound = pixel == (size_t)array->pixel_bytes &&
                (!(flags & BLOSC_MEMCPYED) || size == bytes + BLOSC_MAX_OVERHEAD) &&
                blosc_getitem(packed, first, count, numbers) == count * array->pixel_bytes;
    }
    if (packed != MAP_FAILED)
        munmap(packed, size);
    return sound ? SARTRE_OK : REFUSE(error, "%s: is damaged or cut short; copy it again", path);
}

/* Reads some rows and columns of a page, which lie in one chunk. `values` is the first one's place.
 */
static sartre_status read_tile(const struct array *array, int page, struct span rows,
                               struct span columns, void *numbers, float *values,
                               struct error *error)
{
    const int *chunk = array->chunk;
    struct long_path path;
    snprintf(path.text, sizeof path.text, "%.*s/%d%c%d%c%d", PATH_MAX, array->folder.text,
             page / chunk[ZARR_Z], array->separator, rows.first / chunk[ZARR_Y], array->separator,
             columns.first / chunk[ZARR_X]);
    const int file = open(path.text, O_RDONLY | O_CLOEXEC);
    if (file < 0 && !(errno == ENOENT && array->is_sparse))
        return REFUSE(error, "%s: %s; copy the whole volume again", path.text, strerror(errno));
    if (file >= 0) {
        const int line = page % chunk[ZARR_Z] * chunk[ZARR_Y] + rows.first % chunk[ZARR_Y];
        const sartre_status status = unpack(array, path.text, file, line * chunk[ZARR_X],
                                            span_count(rows) * chunk[ZARR_X], numbers, error);
        close(file);
        TRY(status);
    }
    for (int64_t y = 0; y < span_count(rows); y++, values += array->size[ZARR_X])
        for (int64_t x = 0, i = y * chunk[ZARR_X]; x < span_count(columns); x++, i++) {
            const float number = file < 0                  ? array->fill
                                 : array->pixel_bytes == 2 ? (float)((uint16_t *)numbers)[i]
                                                           : ((float *)numbers)[i];
            values[x] = (float)(array->offset + array->step * number);
        }
    return SARTRE_OK;
}

static sartre_status read_page(const void *context, int page, struct span rows, float *values,
                               struct error *error)
{
    const struct array *array = context;
    const int height = array->chunk[ZARR_Y], side = array->chunk[ZARR_X],
              width = array->size[ZARR_X];
    void *numbers = allocate((int64_t)MIN(height, span_count(rows)) * side, sizeof(float), error);
    sartre_status status = numbers ? SARTRE_OK : SARTRE_FAILED;
    for (int y = rows.first, end; y < rows.end && status == SARTRE_OK; y = end) {
        end = MIN(y - y % height + height, rows.end);
        for (int x = 0; x < width && status == SARTRE_OK; x += side)
            status = read_tile(array, page, (struct span){y, end},
                               (struct span){x, MIN(x + side, width)}, numbers,
                               values + (int64_t)(y - rows.first) * width + x, error);
    }
    free(numbers);
    return status;
}

static bool take_sides(json_t *list, int *sides)
{
    json_int_t found[ZARR_RANK];
    if (json_unpack(list, "[III!]", &found[0], &found[1], &found[2]) != 0)
        return false;
    for (int axis = 0; axis < ZARR_RANK; axis++)
        if ((sides[axis] = (int)MAX(MIN(found[axis], MAX_DIMENSION), 1)) != found[axis])
            return false;
    return true;
}

static sartre_status take_storage(struct array *array, json_t *storage, struct error *error)
{
    const char *path = array->folder.text, *type, *order, *codec, *separator = ".";
    if (!take_sides(json_object_get(storage, "shape"), array->size) ||
        !take_sides(json_object_get(storage, "chunks"), array->chunk) ||
        (int64_t)array->chunk[0] * array->chunk[1] * array->chunk[2] > MOST_CHUNK_VOXELS)
        return REFUSE(error,
                      "%s: must have three sides of 1 to %d voxels, and chunks of at most %d; "
                      "save it so, or as TIFF",
                      path, MAX_DIMENSION, MOST_CHUNK_VOXELS);
    if (json_unpack(storage, "{ss ss s{ss} s?s}", "dtype", &type, "order", &order, "compressor",
                    "id", &codec, "dimension_separator", &separator) != 0 ||
        (strcmp(type, "<f4") != 0 && strcmp(type, "<u2") != 0) || strcmp(order, "C") != 0 ||
        strcmp(codec, "blosc") != 0 || json_array_size(json_object_get(storage, "filters")) > 0)
        return REFUSE(error,
                      "%s: is not float32 or uint16, in C order and compressed by Blosc alone; "
                      "save it so, or as TIFF",
                      path);
    array->pixel_bytes = strcmp(type, "<u2") == 0 ? 2 : 4;
    array->separator = separator[0] == '/' ? '/' : '.';
    const json_t *fill = json_object_get(storage, "fill_value");
    array->fill = json_is_number(fill) ? (float)json_number_value(fill) : NAN;
    return SARTRE_OK;
}

/* The scale along x among an owner's transformations, or 1. */
static double scale_of(json_t *owner)
{
    double scale[ZARR_RANK] = {1, 1, 1};
    json_unpack(owner, "{s[{s[FFF]}]}", "coordinateTransformations", "scale", &scale[0], &scale[1],
                &scale[2]);
    return scale[ZARR_X];
}

static sartre_status take_image(struct sequence *sequence, struct array *array, json_t *root,
                                struct error *error)
{
    const char *path = sequence->files.list[0], *z, *y, *x, *unit = "", *value_unit = "", *folder;
    json_t *image = json_array_get(json_object_get(root, "multiscales"), 0);
    json_t *finest = json_array_get(json_object_get(image, "datasets"), 0);
    if (json_unpack(image, "{s[{ss} {ss} {ss s?s}!]}", "axes", "name", &z, "name", &y, "name", &x,
                    "unit", &unit) != 0 ||
        strcmp(z, "z") != 0 || strcmp(y, "y") != 0 || strcmp(x, "x") != 0 ||
        json_unpack(finest, "{ss}", "path", &folder) != 0)
        return REFUSE(error,
                      "%s: is not an OME-Zarr 0.4 with just the axes z, y and x; save it so, "
                      "or as TIFF",
                      path);
    array->folder = path_join(path, folder);
    array->step = 1;
    array->is_sparse = json_unpack(root, "{s{s?s s?F s?F}}", "sartre", "value_unit", &value_unit,
                                   "value_offset", &array->offset, "value_step", &array->step) != 0;
    const double millimetres = strcmp(unit, "millimeter") == 0   ? 1
                               : strcmp(unit, "micrometer") == 0 ? 1e-3
                               : strcmp(unit, "nanometer") == 0  ? 1e-6
                                                                 : 0;
    const double scale = scale_of(image) * scale_of(finest);
    if (isnormal(scale) && scale > 0) {
        sequence->voxel = scale * millimetres;
        sequence->voxel_pixels = !unit[0] && strcmp(value_unit, "1/pixel") == 0 ? scale : 0;
    }
    return SARTRE_OK;
}

sartre_status zarr_open_images(struct sequence *sequence, enum page_use use,
                               const struct notes *notes, struct error *error)
{
    (void)use, (void)notes;
    struct array *array;
    TRY(ALLOCATE(array, 1, error));
    sequence->stored.context = array;
    sequence->close = free;
    json_t *root = NULL, *storage = NULL;
    sartre_status status;
    ATTEMPT(read_attributes(sequence->files.list[0], &root, error));
    ATTEMPT(take_image(sequence, array, root, error));
    ATTEMPT(read_json(array->folder.text, ".zarray", &storage, error));
    ATTEMPT(take_storage(array, storage, error));
    sequence->stored = (struct page_reader){array->size[ZARR_X], array->size[ZARR_Y],
                                            array->size[ZARR_Z], read_page, .context = array};
clean_up:
    json_decref(root);
    json_decref(storage);
    return status;
}
#endif
