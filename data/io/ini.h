/* The entries of an INI file, in order. */
#ifndef DATA_IO_INI_H
#define DATA_IO_INI_H

#include "data/error.h"

#include <stdbool.h>

/* As inih understands it, which sees only the start of a long line. */
struct ini_line {
    const char *section, *name, *value;
    int number;       /* from 1 */
    ptrdiff_t offset; /* in the text, after the indent */
};

/* Returns whether to go on. */
typedef bool ini_visitor(void *context, const struct ini_line *line);

/* Passes over lines that are not INI, and returns the number of the first, or 0. */
int ini_visit(const char *text, ini_visitor *visit, void *context);

/* The value is whole, but has lost its quotes and its comment. */
struct ini_entry {
    const char *name, *value;
};

typedef sartre_status ini_taker(void *context, struct ini_entry entry, struct error *error);

/* For a file that a person has typed, whatever its sections. The first failure ends it, and its
 * message gains the path and the line. */
sartre_status ini_read(const char *path, ini_taker *take, void *context, struct error *error);

#endif
