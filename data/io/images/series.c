#include "data/io/images/series.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct series {
    const struct series_codec *codec;
    int count;
    struct member {
        struct series_file file;
        int first_page;
    } * members;
};

static int compare_page(const void *page, const void *entry)
{
    const struct member *member = entry;
    const int within = *(const int *)page - member->first_page;
    return within < 0 ? -1 : within >= member->file.shape.pages;
}

static sartre_status read_page(const void *context, int page, struct span rows, float *values,
                               struct error *error)
{
    const struct series *series = context;
    const struct member *member =
        bsearch(&page, series->members, (size_t)series->count, sizeof *member, compare_page);
    return series->codec->read(&member->file, page - member->first_page, rows, values, error);
}

static void close_series(void *context)
{
    struct series *series = context;
    free(series->members);
    free(series);
}

sartre_status series_set_shape(struct series_file *file, int64_t columns, int64_t rows,
                               int64_t pages, struct error *error)
{
    if (MIN(MIN(columns, rows), pages) < 1 || MAX(MAX(columns, rows), pages) > MAX_DIMENSION)
        return REFUSE(error, "%s: %lld pages of %lld x %lld is outside the limit of 1 to %d a side",
                      file->path, (long long)pages, (long long)columns, (long long)rows,
                      MAX_DIMENSION);
    file->shape = (struct image){(int)columns, (int)rows, (int)pages, NULL};
    return SARTRE_OK;
}

sartre_status series_open(const struct series_codec *codec, struct sequence *sequence,
                          enum page_use use, struct error *error)
{
    struct series *series;
    TRY(ALLOCATE(series, 1, error));
    *series = (struct series){codec, sequence->files.count, NULL};
    sequence->stored.context = series;
    sequence->close = close_series;
    TRY(ALLOCATE(series->members, series->count, error));
    const struct series_file *first = &series->members[0].file;
    struct depth_check depths = {.use = use};
    int pages = 0;
    for (int i = 0; i < series->count; i++) {
        series->members[i] =
            (struct member){{sequence->files.list[i], .raw = sequence->raw}, pages};
        struct series_file *file = &series->members[i].file;
        if (access(file->path, R_OK) != 0)
            return REFUSE(error, "%s: %s; check the path", file->path, strerror(errno));
        const sartre_status status = codec->measure(file, error);
        if (status == SARTRE_BAD_INPUT && sequence->raw.columns == 0)
            TRY(format_refuse_foreign(file->path, sequence->format, error));
        TRY(status);
        if (file->shape.columns != first->shape.columns || file->shape.rows != first->shape.rows)
            return REFUSE(error, "%s: is %d x %d pixels, but %s is %d x %d; all must match",
                          file->path, file->shape.columns, file->shape.rows, first->path,
                          first->shape.columns, first->shape.rows);
        if (file->bits > 0)
            TRY(sequence_check_depth(&depths, file->path, file->bits, error));
        pages += file->shape.pages;
        if (pages > MAX_DIMENSION)
            return REFUSE(error, "%s: more than %d pages; split the input", file->path,
                          MAX_DIMENSION);
    }
    sequence->stored = (struct page_reader){first->shape.columns, first->shape.rows, pages,
                                            read_page, .context = series};
    return SARTRE_OK;
}
