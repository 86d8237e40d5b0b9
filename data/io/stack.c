#include "data/io/stack.h"

#include "data/io/inputs.h"
#include "data/threads.h"

#include <string.h>

sartre_status stack_open(struct stack *stack, const struct paths *inputs,
                         const struct paths *excluded, const struct notes *notes,
                         struct error *error)
{
    TRY(inputs_expand(&stack->files, inputs, excluded, notes, error));
    return stack_index(stack, notes, error);
}

sartre_status stack_index(struct stack *stack, const struct notes *notes, struct error *error)
{
    for (int i = 0; i < stack->files.count; i++)
        TRY(tiff_index(stack->files.list[i], &stack->pages, error));
    if (stack->pages.inverted)
        warn(notes, "%s is MinIsWhite, so its values are counted down from the largest",
             stack->pages.inverted);
    return pages_check_channels(&stack->pages, error);
}

static sartre_status read_image(void *context, struct span pages, struct span rows, float *values,
                                struct error *error)
{
    const struct page_reader reader = reader_of(context);
    FOR_SPAN (page, pages)
        TRY(reader.read(context, page, rows,
                        values + (int64_t)(page - pages.first) * span_count(rows) * reader.columns,
                        error));
    return SARTRE_OK;
}

sartre_status stack_of_image(struct stack *stack, const struct image *image, const char *name,
                             struct error *error)
{
    stack->pages =
        (struct pages){.count = image->pages, .width = image->columns, .height = image->rows};
    stack->store = (struct page_store){read_image, .context = (void *)image};
    return paths_add(&stack->files, error, "%s", name);
}

void stack_close(struct stack *stack)
{
    if (stack->store.close)
        stack->store.close(stack->store.context);
    stack->store = (struct page_store){0};
    pages_free(&stack->pages);
    paths_free(&stack->files);
}

int stack_columns(const struct stack *stack)
{
    return span_count(stack->columns) > 0 ? span_count(stack->columns) : stack->pages.width;
}

/* Packs the stack's columns of whole lines. The values may be the image's own. */
static void keep_columns(const struct stack *stack, const struct image *whole, float *values)
{
    const int64_t kept = stack_columns(stack);
    for (int64_t line = 0; line < (int64_t)whole->pages * whole->rows; line++)
        memmove(values + line * kept, whole->values + line * whole->columns + stack->columns.first,
                sizeof *values * (size_t)kept);
}

int stack_views(const struct stack *stack, enum page_layout layout)
{
    return layout == LAYOUT_SINOGRAMS ? stack->pages.height : stack->pages.count;
}

int stack_rows(const struct stack *stack, enum page_layout layout)
{
    return layout == LAYOUT_SINOGRAMS ? stack->pages.count : stack->pages.height;
}

static void swap_values(float *a, float *b)
{
    const float value = *a;
    *a = *b;
    *b = value;
}

static void undo_flips(const struct stack *stack, const struct image *views)
{
    const int rows = views->rows, columns = views->columns;
    for (int view = 0; view < views->pages; view++) {
        for (int row = 0; stack->rows_flipped && row < rows / 2; row++)
            for (int i = 0; i < columns; i++)
                swap_values(image_row(views, view, row) + i,
                            image_row(views, view, rows - 1 - row) + i);
        for (int row = 0; stack->columns_flipped && row < rows; row++)
            for (int i = 0; i < columns / 2; i++)
                swap_values(image_row(views, view, row) + i,
                            image_row(views, view, row) + columns - 1 - i);
    }
}

static sartre_status read_whole_lines(const struct stack *stack, int page, struct span rows,
                                      float *values, struct error *error)
{
    const struct page_store *store = &stack->store;
    const int width = stack->pages.width;
    rows = stack->rows_flipped ? span_mirror(rows, stack->pages.height) : rows;
    TRY(store->read
            ? store->read(store->context, (struct span){page, page + 1}, rows, values, error)
            : tiff_read_page(&stack->pages.list[page], rows, width, values, width, error));
    undo_flips(stack, &(struct image){width, span_count(rows), 1, values});
    return SARTRE_OK;
}

sartre_status stack_read_page(const struct stack *stack, int page, struct span rows, float *values,
                              struct error *error)
{
    if (stack_columns(stack) == stack->pages.width)
        return read_whole_lines(stack, page, rows, values, error);
    struct image whole;
    TRY(image_create(&whole, stack->pages.width, span_count(rows), 1, error));
    const sartre_status status = read_whole_lines(stack, page, rows, whole.values, error);
    keep_columns(stack, &whole, values);
    image_free(&whole);
    return status;
}

static sartre_status read_page(const void *stack, int page, struct span rows, float *values,
                               struct error *error)
{
    return stack_read_page(stack, page, rows, values, error);
}

struct page_reader stack_reader(const struct stack *stack)
{
    const struct pages *pages = &stack->pages;
    return (struct page_reader){stack_columns(stack), pages->height, pages->count, read_page,
                                .context = stack};
}

/* In one request, so that nothing is unpacked twice. */
static sartre_status read_store(const struct page_store *store, enum page_layout layout,
                                struct span rows, const struct image *image, struct error *error)
{
    const struct span views = {0, image->pages};
    if (layout != LAYOUT_SINOGRAMS)
        return store->read(store->context, views, rows, image->values, error);
    struct image sinograms;
    TRY(image_create(&sinograms, image->columns, image->pages, image->rows, error));
    const sartre_status status = store->read(store->context, rows, views, sinograms.values, error);
    FOR_SPAN (view, views)
        for (int row = 0; row < image->rows; row++)
            memcpy(image_row(image, view, row), image_row(&sinograms, row, view),
                   sizeof(float) * (size_t)image->columns);
    image_free(&sinograms);
    return status;
}

struct reading {
    const struct page *pages;
    struct span rows;
    const struct image *image;
};

static sartre_status read_projection(void *context, int view, struct error *error)
{
    const struct reading *reading = context;
    const struct image *image = reading->image;
    return tiff_read_page(&reading->pages[view], reading->rows, image->columns,
                          image_row(image, view, 0), image->columns, error);
}

static sartre_status read_sinogram(void *context, int row, struct error *error)
{
    const struct reading *reading = context;
    const struct image *image = reading->image;
    return tiff_read_page(&reading->pages[reading->rows.first + row],
                          (struct span){0, image->pages}, image->columns, image_row(image, 0, row),
                          (int64_t)image->rows * image->columns, error);
}

sartre_status stack_read(const struct stack *stack, enum page_layout layout, struct span rows,
                         struct image *image, struct error *error)
{
    TRY(image_create(image, stack->pages.width, span_count(rows), stack_views(stack, layout),
                     error));
    rows = stack->rows_flipped ? span_mirror(rows, stack_rows(stack, layout)) : rows;
    struct reading reading = {stack->pages.list, rows, image};
    if (stack->store.read)
        TRY(read_store(&stack->store, layout, rows, image, error));
    else if (layout == LAYOUT_SINOGRAMS)
        TRY(threads_try(image->rows, read_sinogram, &reading, error));
    else
        TRY(threads_try(image->pages, read_projection, &reading, error));
    undo_flips(stack, image);
    if (stack_columns(stack) < image->columns)
        keep_columns(stack, image, image->values);
    image->columns = stack_columns(stack);
    return SARTRE_OK;
}
