/* A text file, read whole. It may be a pipe. */
#ifndef DATA_IO_TEXT_TEXT_H
#define DATA_IO_TEXT_TEXT_H

#include "data/error.h"

/* The caller frees the text. */
sartre_status text_read(const char *path, char **text, struct error *error);

#endif
