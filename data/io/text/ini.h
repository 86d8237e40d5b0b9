/* The entries of an INI file, in order, as inih parses them. */
#ifndef DATA_IO_TEXT_INI_H
#define DATA_IO_TEXT_INI_H

#include "data/error.h"

struct ini_entry {
    const char *section, *name, *value;
};

typedef sartre_status ini_taker(void *context, struct ini_entry entry, struct error *error);

/* For text that a scanner wrote: lines that are not INI are skipped. `take` gets no `error`. */
void ini_visit(const char *text, ini_taker *take, void *context);

/* For a file that a person typed: values lose their quotes and their # comments. The first failure
 * ends the reading, and its message gains the path and the line. */
sartre_status ini_read(const char *path, ini_taker *take, void *context, struct error *error);

#endif
