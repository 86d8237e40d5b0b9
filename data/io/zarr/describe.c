/* Creates an OME-Zarr's folders, and the JSON files that describe its arrays. */
#ifdef HAVE_BLOSC
#include "data/io/zarr/zarr.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Takes the value over, which is NULL if memory ran out. */
static sartre_status write_json(const struct volume_file *file, const char *folder,
                                const char *name, json_t *value, struct error *error)
{
    char *text = json_dumps(value, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    json_decref(value);
    if (!text)
        return FAIL(error, "%s: out of host memory for its attributes", file->name);
    const bool written =
        zarr_write_file(path_join(folder, name).text, text, (int64_t)strlen(text), 0);
    const sartre_status status = written ? SARTRE_OK : writing_failed(file, "", error);
    free(text);
    return status;
}

static json_t *array_of(const struct zarr_level *level, const struct metadata *metadata)
{
    const int *size = level->size, *chunk = level->chunk;
    return json_pack("{si s[iii] s[iii] ss s{ss ss si si si} si ss sn ss}", "zarr_format", 2,
                     "shape", size[0], size[1], size[2], "chunks", chunk[0], chunk[1], chunk[2],
                     "dtype", metadata->sixteen_bits ? "<u2" : "<f4", "compressor", "id", "blosc",
                     "cname", ZARR_CODEC, "clevel", ZARR_EFFORT, "shuffle", BLOSC_SHUFFLE,
                     "blocksize", 0, "fill_value", 0, "order", "C", "filters",
                     "dimension_separator", "/");
}

/* Positions are those of voxels' centres, so a coarser level starts further in. They count from the
 * whole volume's middle, so that a viewer lays a region on it. A scale cannot be negative, so this
 * y grows with the rows. */
static json_t *dataset_of(const struct zarr_level *level, const struct volume_file *file)
{
    const struct metadata *metadata = &file->metadata;
    const double middles[] = {metadata->middle.z, -metadata->middle.y, metadata->middle.x};
    const int counts[] = {file->shape.pages, file->shape.rows, file->shape.columns};
    double scale[ZARR_RANK], start[ZARR_RANK];
    for (int axis = 0; axis < ZARR_RANK; axis++) {
        const double known = axis == ZARR_Z ? metadata->spacing : metadata->pixel;
        const double step = known > 0 ? known : 1;
        scale[axis] = step * level->factor[axis];
        start[axis] = middles[axis] + (scale[axis] - counts[axis] * step) / 2;
    }
    return json_pack("{so s[{ss s[fff]} {ss s[fff]}]}", "path", json_sprintf("%d", level->index),
                     "coordinateTransformations", "type", "scale", "scale", scale[0], scale[1],
                     scale[2], "type", "translation", "translation", start[0], start[1], start[2]);
}

/* OME-Zarr has no unit for a detector's pixel, so such axes have none. */
static json_t *axis_of(const char *name, const struct metadata *metadata)
{
    return json_pack("{ss ss ss*}", "name", name, "type", "space", "unit",
                     metadata->pixel > 0 && !metadata->in_pixels ? "millimeter" : NULL);
}

/* The range that viewers show at first. */
static json_t *display_of(const struct metadata *metadata)
{
    const double low = metadata->sixteen_bits ? 0 : metadata->low;
    const double high = metadata->sixteen_bits ? UINT16_MAX : metadata->high;
    return json_pack("{s[{ss sb ss s{sf sf sf sf}}] s{ss}}", "channels", "label", "attenuation",
                     "active", true, "color", "FFFFFF", "window", "min", low, "max", high, "start",
                     low, "end", high, "rdefs", "model", "greyscale");
}

/* What OME-Zarr has no place for. */
static json_t *record_of(const struct metadata *metadata)
{
    json_t *record =
        json_pack("{ss ss*}", "version", SARTRE_VERSION, "value_unit", metadata->value_unit);
    const bool failed =
        (metadata->sixteen_bits &&
         json_object_update_new(record, json_pack("{sf sf}", "value_offset", metadata->low,
                                                  "value_step", level_step(metadata)))) ||
        (metadata->settings &&
         json_object_set_new(record, "settings", json_loads(metadata->settings, 0, NULL)));
    if (failed)
        json_decref(record);
    return failed ? NULL : record;
}

static json_t *attributes_of(const struct volume_file *file)
{
    const struct metadata *metadata = &file->metadata;
    json_t *datasets = json_array();
    struct zarr_level level = {0};
    bool failed = false;
    for (int i = 0; !level.is_last; i++) {
        level = zarr_level_of(&file->shape, i);
        failed |= json_array_append_new(datasets, dataset_of(&level, file)) != 0;
    }
    json_t *root =
        json_pack("{s[{ss ss s[ooo] so ss s{ss}}] so}", "multiscales", "version", "0.4", "name",
                  "attenuation", "axes", axis_of("z", metadata), axis_of("y", metadata),
                  axis_of("x", metadata), "datasets", datasets, "type", "mean", "metadata",
                  "description", "Each voxel is the mean of up to 2 x 2 x 2 of the level before",
                  "sartre", record_of(metadata));
    if (!isnan(metadata->low))
        failed |= json_object_set_new(root, "omero", display_of(metadata)) != 0;
    if (failed)
        json_decref(root);
    return failed ? NULL : root;
}

sartre_status zarr_create(const struct volume_file *file, struct error *error)
{
    if (mkdir(file->path, 0777) != 0)
        return writing_failed(file, "", error);
    struct zarr_level level = {0};
    for (int i = 0; !level.is_last; i++) {
        level = zarr_level_of(&file->shape, i);
        struct long_path folder;
        snprintf(folder.text, sizeof folder.text, "%s/%d", file->path, i);
        if (mkdir(folder.text, 0777) != 0)
            return writing_failed(file, "", error);
        TRY(write_json(file, folder.text, ".zarray", array_of(&level, &file->metadata), error));
    }
    TRY(write_json(file, file->path, ".zgroup", json_pack("{si}", "zarr_format", 2), error));
    return write_json(file, file->path, ".zattrs", attributes_of(file), error);
}
#endif
