/* An image sequence: the pages of one file or of many, such as a scan's views or a volume's slices.
 * Whatever the format, the pixels are read through a page_reader. */
#ifndef DATA_IO_SEQUENCE_H
#define DATA_IO_SEQUENCE_H

#include "data/io/files/paths.h"
#include "data/io/images/raw_layout.h"
#include "data/stream.h"

/* A page is either one view, or one detector row through all views (a sinogram). */
enum page_layout { LAYOUT_UNKNOWN, LAYOUT_PROJECTIONS, LAYOUT_SINOGRAMS };

/* What the pages will be taken for, so that a format can refuse files with other axes. */
enum page_use { PAGES_ANY, PAGES_VIEWS, PAGES_SINOGRAMS };

/* Zeros are an empty sequence. */
struct sequence {
    struct paths files;          /* all that it depends on, so that no output replaces one */
    int image_files;             /* how many of `files`, from the first, were opened as images */
    const struct format *format; /* of those files, or NULL if there are none */
    struct raw_layout raw;       /* if set before opening, files of no known format are raw */

    /* The format fills in the rest, except `columns`. */
    struct page_reader stored;    /* the pages as the files hold them */
    void (*close)(void *context); /* optional: frees stored.context */
    /* Set only if pages are compressed together, so that reading them singly would unpack each many
     * times. It gives what stored.read would give for each of the pages in turn. */
    sartre_status (*read_together)(const void *context, struct span pages, struct span rows,
                                   float *values, struct error *error);
    double voxel, voxel_pixels; /* a volume's voxel, in mm or else in detector pixels; or 0 */
    const int *frames; /* if the pages are chosen from a dataset: [page], the frame that it is */
    int frame_count;   /* of that dataset */
    bool rows_flipped, columns_flipped; /* views are stored flipped, and are read upright */
    bool is_transposed;                 /* `stored` gives the files' columns as its rows */
    struct span columns;                /* the upright columns to read; empty for all */
};

/* Opens the files that the inputs stand for (see inputs_expand), but reads no pixels. */
sartre_status sequence_open(struct sequence *sequence, const struct paths *inputs,
                            const struct paths *excluded, const struct notes *notes,
                            struct error *error);

/* Opens the files that the caller has listed in sequence->files, in the first one's format. */
sartre_status sequence_open_listed(struct sequence *sequence, enum page_use use,
                                   const struct notes *notes, struct error *error);

/* Like sequence_open, unless there is an array. That then stands in for the inputs under this name,
 * and must outlive the sequence. */
sartre_status sequence_open_or_borrow(struct sequence *sequence, const struct paths *inputs,
                                      const struct image *array, const char *name,
                                      const struct notes *notes, struct error *error);
void sequence_close(struct sequence *sequence);

/* For a format that opens files of integers. Start with zeros, but for `use`. */
struct depth_check {
    enum page_use use;
    const char *path; /* the first such file, and its bits */
    int bits;
};

/* Refuses a page of a scan whose integers have another depth than the earlier pages' have. */
sartre_status sequence_check_depth(struct depth_check *check, const char *path, int bits,
                                   struct error *error);

/* Moves an open sequence to the end of `whole`, which starts empty and is filled only in this way.
 */
sartre_status sequence_append(struct sequence *whole, struct sequence *part, struct error *error);

/* Exchanges the rows and the columns of an open sequence's pages. Any row then costs a whole page.
 */
sartre_status sequence_transpose(struct sequence *sequence, struct error *error);

/* How many views, and how many detector rows, the pages hold in this layout. */
int sequence_views(const struct sequence *sequence, enum page_layout layout);
int sequence_rows(const struct sequence *sequence, enum page_layout layout);

/* Reads the pages upright, and cut to `columns`. The sequence must outlive the reader. */
struct page_reader sequence_reader(const struct sequence *sequence);

/* Creates the image of these detector rows, with one page a view whatever the layout. */
sartre_status sequence_read(const struct sequence *sequence, enum page_layout layout,
                            struct span rows, struct image *image, struct error *error);

#endif
