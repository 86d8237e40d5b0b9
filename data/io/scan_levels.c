#include "data/io/scan_levels.h"

static sartre_status read_reference(const struct scan *scan, const struct stack *stack,
                                    const struct page_reader *reader, struct image *mean,
                                    struct error *error)
{
    if (stack->pages.count == 0)
        return SARTRE_OK;
    const enum page_layout layout = scan_reference_layout(scan, stack);
    const int band = reader_band(reader, stack_views(stack, layout));
    sartre_status status = image_create(mean, reader->columns, reader->rows, 1, error);
    for (int first = scan->rows.first; first < scan->rows.end && status == SARTRE_OK;
         first += band) {
        struct image frames = {0};
        status = stack_read(stack, layout, (struct span){first, MIN(first + band, scan->rows.end)},
                            &frames, error);
        if (status == SARTRE_OK)
            average_frames(&frames, image_row(mean, 0, first - scan->rows.first));
        image_free(&frames);
    }
    return status;
}

sartre_status scan_levels_read(struct scan *scan, const struct page_reader *reader,
                               const struct notes *notes, struct error *error)
{
    (void)notes;
    TRY(read_reference(scan, &scan->flats, reader, &scan->levels.flat, error));
    return read_reference(scan, &scan->darks, reader, &scan->levels.dark, error);
}
