/* The pages of all the TIFFs that some inputs stand for, or of another kind of file, as one stack.
 */
#ifndef DATA_IO_STACK_H
#define DATA_IO_STACK_H

#include "data/io/paths.h"
#include "data/io/tiff/read.h"
#include "data/stream.h"

/* A page is one view, or one detector row through all views. */
enum page_layout { LAYOUT_UNKNOWN, LAYOUT_PROJECTIONS, LAYOUT_SINOGRAMS };

/* Pages that are not in TIFFs. Several threads may read at once. */
struct page_store {
    sartre_status (*read)(void *context, struct span pages, struct span rows, float *values,
                          struct error *error);
    void (*close)(void *context);
    void *context;
    bool interleaved; /* pages are compressed together, so one costs as much as many */
};

struct stack {
    struct paths files;
    struct pages pages; /* with a store, only their number and size */
    struct page_store store;
    bool rows_flipped, columns_flipped; /* the views were stored so, and are read upright */
    struct span columns;                /* that are read, of upright views; empty for all */
};

/* Finds and checks the pages, but reads no pixels. With no inputs the stack is empty. */
sartre_status stack_open(struct stack *stack, const struct paths *inputs,
                         const struct paths *excluded, const struct notes *notes,
                         struct error *error);

/* The same for a stack whose files have been listed. */
sartre_status stack_index(struct stack *stack, const struct notes *notes, struct error *error);

/* Of an image in memory, which must outlive it. Messages call it by that name. */
sartre_status stack_of_image(struct stack *stack, const struct image *image, const char *name,
                             struct error *error);
void stack_close(struct stack *stack);

int stack_columns(const struct stack *stack);
int stack_views(const struct stack *stack, enum page_layout layout);
int stack_rows(const struct stack *stack, enum page_layout layout);

sartre_status stack_read_page(const struct stack *stack, int page, struct span rows, float *values,
                              struct error *error);

/* Of its pages as they are. The stack must outlive it. */
struct page_reader stack_reader(const struct stack *stack);

/* Creates the image of these detector rows, with one page a view. */
sartre_status stack_read(const struct stack *stack, enum page_layout layout, struct span rows,
                         struct image *image, struct error *error);

#endif
