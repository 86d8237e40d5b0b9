/* A text table whose cells may hold words, such as file names and times, as well as numbers. */
#ifndef DATA_IO_TEXT_CELLS_H
#define DATA_IO_TEXT_CELLS_H

#include "data/error.h"

enum { MOST_CELLS = 256 }; /* in a line */

/* One line, cut into cells that have lost their quotes and the blanks round them. */
struct cells {
    struct cell {
        const char *text;
        int length;
    } list[MOST_CELLS];
    int count;    /* up to the last that is not empty */
    bool comment; /* it began with #, which is left out. Headings often do */
};

/* Reads a text line by line. */
struct cell_reader {
    const char *rest;
    char separator; /* a space stands for any run of blanks */
    int line;       /* the number of the line last read, from 1 */
};

/* Chooses the separator that most lines near the text's end have. */
struct cell_reader cells_begin(const char *text);

/* Reads the next line that is not empty. Returns false at the text's end. */
bool cells_next(struct cell_reader *reader, struct cells *cells);

/* The number in a cell, with a decimal point or comma; NaN if there is no such cell or number. */
double cells_number(const struct cells *cells, int column);

#endif
