/* A text file with an angle, or twelve numbers, for each view. */
#ifndef DATA_IO_VIEW_FILE_H
#define DATA_IO_VIEW_FILE_H

#include "data/io/table.h"

/* The numbers of views that the images could hold: one for each layout still possible. */
struct view_counts {
    int counts[2];
    int count;
};

/* Into a row of `width` numbers a view. Where the file can be read in several ways, the one that
 * gives a possible count is taken. */
sartre_status view_file_read(const char *path, int width, struct view_counts possible,
                             struct table *table, struct error *error);

#endif
