#include "data/io/stack.h"

#include "data/threads.h"

sartre_status stack_open(struct stack *stack, const struct paths *inputs,
                         const struct paths *excluded, const struct notes *notes,
                         struct error *error)
{
    TRY(paths_expand(&stack->files, inputs, excluded, notes, error));
    for (int i = 0; i < stack->files.count; i++)
        TRY(tiff_index(stack->files.list[i], &stack->pages, error));
    return SARTRE_OK;
}

void stack_close(struct stack *stack)
{
    pages_free(&stack->pages);
    paths_free(&stack->files);
}

int stack_views(const struct stack *stack, enum page_layout layout)
{
    return layout == LAYOUT_SINOGRAMS ? stack->pages.height : stack->pages.count;
}

int stack_rows(const struct stack *stack, enum page_layout layout)
{
    return layout == LAYOUT_SINOGRAMS ? stack->pages.count : stack->pages.height;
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
    struct reading reading = {stack->pages.list, rows, image};
    if (layout == LAYOUT_SINOGRAMS)
        return threads_try(image->rows, read_sinogram, &reading, error);
    return threads_try(image->pages, read_projection, &reading, error);
}
