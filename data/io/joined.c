/* A sequence whose pages are those of several others in turn, whatever their formats. */
#include "data/io/sequence.h"

#include <stdlib.h>

struct joined {
    struct sequence *parts;
    int count;
};

static sartre_status read_page(const void *context, int page, struct span rows, float *values,
                               struct error *error)
{
    const struct sequence *part = ((const struct joined *)context)->parts;
    while (page >= part->stored.pages)
        page -= part++->stored.pages;
    return part->stored.read(part->stored.context, page, rows, values, error);
}

static void close_joined(void *context)
{
    struct joined *joined = context;
    for (int i = 0; i < joined->count; i++)
        sequence_close(&joined->parts[i]);
    free(joined->parts);
    free(joined);
}

static sartre_status make_room(struct sequence *whole, struct error *error)
{
    struct joined *joined = (struct joined *)whole->stored.context;
    if (!joined)
        TRY(ALLOCATE(joined, 1, error));
    whole->stored.context = joined;
    whole->close = close_joined;
    struct sequence *parts = realloc(joined->parts, (size_t)(joined->count + 1) * sizeof *parts);
    if (!parts)
        return FAIL(error, "out of host memory for a list of files");
    joined->parts = parts;
    return SARTRE_OK;
}

sartre_status sequence_append(struct sequence *whole, struct sequence *part, struct error *error)
{
    struct page_reader *all = &whole->stored;
    const struct page_reader added = part->stored;
    if (all->pages > 0 && (added.columns != all->columns || added.rows != all->rows))
        return REFUSE(error, "%s: is %d x %d pixels, but %s is %d x %d; all must match",
                      part->files.list[0], added.columns, added.rows, whole->files.list[0],
                      all->columns, all->rows);
    if (all->pages + added.pages > MAX_DIMENSION)
        return REFUSE(error, "%s: more than %d pages; split the input", part->files.list[0],
                      MAX_DIMENSION);
    if (whole->image_files == whole->files.count)
        whole->image_files += part->image_files;
    for (int i = 0; i < part->files.count; i++)
        TRY(paths_add(&whole->files, error, "%s", part->files.list[i]));
    TRY(make_room(whole, error));
    struct joined *joined = (struct joined *)all->context;
    joined->parts[joined->count++] = *part;
    *part = (struct sequence){0};
    *all = (struct page_reader){added.columns, added.rows, all->pages + added.pages, read_page,
                                .context = joined};
    return SARTRE_OK;
}
