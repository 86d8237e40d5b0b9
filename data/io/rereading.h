/* Whether an output would be among the inputs when the same command runs again. */
#ifndef DATA_IO_REREADING_H
#define DATA_IO_REREADING_H

#include "data/io/output.h"
#include "data/io/stack.h"

/* Refuses an output that has been claimed, if so. `inputs` are the files, folders and patterns as
 * they were given, and `stacks`, ending with NULL, are what they stood for. */
sartre_status rereading_check(const struct output *output, const struct paths *inputs,
                              const struct stack *const *stacks, struct error *error);

#endif
