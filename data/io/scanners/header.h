/* The INI files that scanners write beside their images. Keys match in any letter case. */
#ifndef DATA_IO_SCANNERS_HEADER_H
#define DATA_IO_SCANNERS_HEADER_H

#include "data/io/files/paths.h"

struct header {
    const char *path;
    const char *section; /* where keys are sought; NULL for the first section that has the key */
    char *text;
};

/* Reads the file. The caller frees header->text, also after a failure. */
sartre_status header_read(struct header *header, const char *path, const char *section,
                          struct error *error);

struct header_value {
    char text[256]; /* empty if the key is missing */
    bool found;
    bool contradicted; /* its section has the key again, with another value */
};

struct header_value header_text(const struct header *header, const char *key);

/* Whether the key's value starts with this word, in any letter case. */
bool header_says(const struct header *header, const char *key, const char *word);

/* The path of NAME + SUFFIX in the header's folder. */
struct long_path header_beside(const struct header *header, const char *name, const char *suffix);

/* The header's own name, without its folder and its suffix. */
struct header_value header_stem(const struct header *header);

/* Reads a number with a decimal point or comma. With an `option`, the key is required, and a
 * refusal names that option as the remedy. With NULL, a missing or empty key is no error. */
sartre_status header_number(const struct header *header, const char *key, const char *option,
                            double *number, struct error *error);
sartre_status header_positive(const struct header *header, const char *key, const char *option,
                              double *number, struct error *error);

#endif
