#include "data/io/output/pixels.h"

#include "data/io/files/bytes.h"
#include "data/io/files/ram_disk.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A constant image is all level 0. */
double level_step(const struct metadata *metadata)
{
    return metadata->high > metadata->low ? (metadata->high - metadata->low) / UINT16_MAX : 1;
}

void to_levels(const float *values, int64_t count, const struct metadata *metadata,
               uint16_t *levels)
{
    const double step = level_step(metadata);
    for (int64_t i = 0; i < count; i++)
        levels[i] = (uint16_t)lrint(fmin(fmax((values[i] - metadata->low) / step, 0), UINT16_MAX));
}

sartre_status writing_failed(const struct volume_file *file, const char *complaint,
                             struct error *error)
{
    return FAIL(error, "%s: writing failed (%s); free some space, or write elsewhere", file->name,
                errno ? strerror(errno) : complaint);
}

sartre_status pixels_write(const struct volume_file *file, int64_t start, int first,
                           const struct image *pages, struct error *error)
{
    const int64_t count = (int64_t)pages->rows * pages->columns;
    const int64_t bytes = page_bytes(pages, &file->metadata);
    uint16_t *levels = NULL;
    if (file->metadata.sixteen_bits)
        TRY(ALLOCATE(levels, count, error));
    const int target = open(file->path, O_RDWR | O_CLOEXEC);
    bool written = target >= 0;
    /* Files of one page are written side by side already. */
    const bool mapped = written && file->shape.pages > 1 && ram_disk_is_faster(target);
    const int at_once = levels ? 1 : pages->pages;
    for (int page = 0; page < pages->pages && written; page += at_once) {
        float *values = image_row(pages, page, 0);
        if (levels)
            to_levels(values, count, &file->metadata, levels);
        written = (mapped ? ram_disk_write : write_fully)(target, levels ? (void *)levels : values,
                                                          at_once * bytes,
                                                          start + (first + page) * bytes);
    }
    const sartre_status status =
        close_written(target, written) ? SARTRE_OK : writing_failed(file, "", error);
    free(levels);
    return status;
}
