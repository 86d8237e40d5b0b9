/* What the libFuzzer targets share. Each runs in an empty folder, with its inputs in corpus/. */
#ifndef TESTS_FUZZ_HARNESS_H
#define TESTS_FUZZ_HARNESS_H

#include "data/error.h"

#include <stdbool.h>

/* A target defines these two. The first also makes any files that the second needs. */
void fuzz_prepare(void);
void fuzz_one(const uint8_t *bytes, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_abort(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_abort(const char *condition, const char *file, int line);

/* The last argument of the call inside accepted(), which requires a failure to have a message. */
extern struct error fuzz_error;
#define ERROR (&fuzz_error)
bool accepted(sartre_status status);

void write_file(const char *path, const void *bytes, size_t size);

/* Each adds to the corpus. A file is moved there. */
void seed_text(const char *text);
void seed_file(const char *path);

#endif
