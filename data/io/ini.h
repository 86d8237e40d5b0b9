/* The entries of an INI file that a person has typed, in order and whatever their sections. */
#ifndef DATA_IO_INI_H
#define DATA_IO_INI_H

#include "data/error.h"

/* The value has lost its quotes and its comment. */
struct ini_entry {
    const char *name, *value;
};

typedef sartre_status ini_taker(void *context, struct ini_entry entry, struct error *error);

/* The first failure ends it, and its message gains the path and the line. */
sartre_status ini_read(const char *path, ini_taker *take, void *context, struct error *error);

#endif
