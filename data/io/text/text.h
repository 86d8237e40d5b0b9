/* A text file, read whole or as the entries that inih finds in it, in order. */
#ifndef DATA_IO_TEXT_TEXT_H
#define DATA_IO_TEXT_TEXT_H

#include "data/error.h"

/* The file may be a pipe. The caller frees the text. */
sartre_status text_read(const char *path, char **text, struct error *error);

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
