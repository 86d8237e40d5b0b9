/* A scan's pixels, as line integrals. */
#include "data/io/scan.h"

/* Flats and darks are frames of the whole detector or, beside sinograms, may be laid out so too. */
static sartre_status reference_layout(const struct scan *scan, const struct stack *frames,
                                      enum page_layout *layout, struct error *error)
{
    const struct pages *pages = &frames->pages;
    const int columns = scan->views.pages.width, rows = stack_rows(&scan->views, scan->layout);
    if (scan->layout == LAYOUT_SINOGRAMS && rows > 1 && pages->height == rows &&
        pages->count == rows)
        return REFUSE(error,
                      "%s: with as many frames as detector rows, its pages could be either; "
                      "leave out a frame, or give their mean",
                      frames->files.list[0]);
    *layout = pages->height == rows ? LAYOUT_PROJECTIONS : scan->layout;
    if (pages->count > 0 && (pages->width != columns || stack_rows(frames, *layout) != rows))
        return REFUSE(error,
                      "%s: is %d x %d pixels, but the detector is %d x %d; flats and darks "
                      "must match it",
                      frames->files.list[0], pages->width, pages->height, columns, rows);
    return SARTRE_OK;
}

static sartre_status read_reference(const struct scan *scan, const struct stack *stack,
                                    struct image *mean, struct error *error)
{
    if (stack->pages.count == 0)
        return SARTRE_OK;
    enum page_layout layout;
    TRY(reference_layout(scan, stack, &layout, error));
    struct image frames = {0};
    sartre_status status = stack_read(stack, layout, scan->rows, &frames, error);
    if (status == SARTRE_OK)
        status = average_frames(&frames, mean, error);
    image_free(&frames);
    return status;
}

static sartre_status read_view(const void *context, int view, struct span rows, float *values,
                               struct error *error)
{
    const struct scan *scan = context;
    const int columns = scan->views.pages.width, skipped = scan->rows.first;
    if (scan->sinograms.values)
        TRY(reader_of(&scan->sinograms).read(&scan->sinograms, view, rows, values, error));
    else
        TRY(tiff_read_page(&scan->views.pages.list[view],
                           (struct span){skipped + rows.first, skipped + rows.end}, columns, values,
                           columns, error));
    FOR_SPAN (row, rows) {
        const int dropped = attenuation_of_row(values + (int64_t)(row - rows.first) * columns,
                                               columns, row, &scan->levels);
        atomic_store_explicit(&scan->dropped[(int64_t)view * span_count(scan->rows) + row], dropped,
                              memory_order_relaxed);
    }
    return SARTRE_OK;
}

static sartre_status check_sample(const struct scan *scan, const struct image *sample,
                                  bool unstated, struct error *error)
{
    if (image_statistics(sample).finite == 0)
        return REFUSE(error, "%s: no ray has a usable value; check --flats, --darks and --values",
                      scan->views.files.list[0]);
    if (unstated && looks_like_counts(sample))
        return REFUSE(error,
                      "%s: its edges are brighter than its middle, so it looks like counts; "
                      "add --flats or --white, or say what it is with --values",
                      scan->views.files.list[0]);
    return SARTRE_OK;
}

sartre_status scan_read(struct scan *scan, const struct scan_source *source,
                        struct page_reader *reader, struct error *error)
{
    *reader = (struct page_reader){scan->views.pages.width, span_count(scan->rows),
                                   stack_views(&scan->views, scan->layout), read_view, scan};
    scan->levels.white = source->values == VALUES_TRANSMISSION ? 1 : source->white;
    TRY(read_reference(scan, &scan->flats, &scan->levels.flat, error));
    TRY(read_reference(scan, &scan->darks, &scan->levels.dark, error));
    TRY(ALLOCATE(scan->dropped, (int64_t)reader->pages * reader->rows, error));
    if (scan->layout == LAYOUT_SINOGRAMS)
        TRY(stack_read(&scan->views, scan->layout, scan->rows, &scan->sinograms, error));

    const bool unstated = source->values == VALUES_UNSTATED && !levels_given(&scan->levels);
    struct image sample = {0};
    sartre_status status = reader_sample(reader, 0, divide_up(reader->pages, 16), &sample, error);
    if (status == SARTRE_OK)
        status = check_sample(scan, &sample, unstated, error);
    image_free(&sample);
    return status;
}

int64_t scan_dropped_rays(const struct scan *scan)
{
    int64_t sum = 0;
    for (int64_t i = 0;
         scan->dropped && i < (int64_t)scan->geometry.view_count * span_count(scan->rows); i++)
        sum += scan->dropped[i];
    return sum;
}
