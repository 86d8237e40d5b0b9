/* Reads the numbers in the names of a series of files: in what order they put the files, and
 * where the count skips or starts again. */
#ifndef DATA_IO_NUMBERING_H
#define DATA_IO_NUMBERING_H

#include "data/io/files/paths.h"

/* One of the numbers that each path of a series has. */
struct name_field {
    int place;    /* how many characters other than digits stand before it */
    int decimals; /* if not 0, the next digits are its fraction, and its unit is 10^-decimals */
    double dawn;  /* values below this are times of the next day */
};

/* Zeros stand for the plain order of the names, with nothing amiss. */
struct numbering {
    /* The first number that varies. The plain order is wrong if it has a fraction or a dawn. */
    struct name_field key;
    int gap;                 /* the index of the first file after missing numbers, or 0 */
    struct name_list starts; /* if the count repeats: a file from each series that shares it */
};

/* Sorts files whose paths differ only in their numbers, and says how they are numbered. */
sartre_status numbering_sort(struct paths files, struct numbering *numbering, struct error *error);

/* Compares two paths of the series, as strcmp does, in the order that numbering_sort gives. */
int numbering_compare(const struct numbering *numbering, const char *a, const char *b);

#endif
