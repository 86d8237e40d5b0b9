/* Results as text in memory. The caller frees each, and it is NULL if memory ran out. */
#ifndef RECON_JOB_TEXT_H
#define RECON_JOB_TEXT_H

#include <jansson.h>
#include <stdbool.h>

/* Takes the value over. */
char *json_text(json_t *value, bool indented);

/* JSON has no NaN or infinity. */
json_t *number_or_null(double value);

typedef void text_writer(FILE *file, const void *subject);
char *text_of(text_writer *write, const void *subject);

#endif
