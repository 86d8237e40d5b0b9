/* The pages of all the TIFFs that some inputs stand for, as one stack. */
#ifndef DATA_IO_STACK_H
#define DATA_IO_STACK_H

#include "data/image.h"
#include "data/io/paths.h"
#include "data/io/tiff_read.h"

/* A page is one view, or one detector row through all views. */
enum page_layout { LAYOUT_UNKNOWN, LAYOUT_PROJECTIONS, LAYOUT_SINOGRAMS };

struct stack {
    struct paths files;
    struct pages pages;
};

/* Finds and checks the pages, but reads no pixels. With no inputs the stack is empty. */
sartre_status stack_open(struct stack *stack, const struct paths *inputs,
                         const struct paths *excluded, const struct notes *notes,
                         struct error *error);
void stack_close(struct stack *stack);

int stack_views(const struct stack *stack, enum page_layout layout);
int stack_rows(const struct stack *stack, enum page_layout layout);

/* Creates the image of these detector rows, with one page a view. */
sartre_status stack_read(const struct stack *stack, enum page_layout layout, struct span rows,
                         struct image *image, struct error *error);

#endif
