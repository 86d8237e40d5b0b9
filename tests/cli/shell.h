/* Running the program as a user does. */
#ifndef TESTS_CLI_SHELL_H
#define TESTS_CLI_SHELL_H

#include "tests/files.h"

#include <jansson.h>

/* MPI libraries keep memory that LeakSanitizer would blame on the program. */
#define MPIRUN                                                                                     \
    "ASAN_OPTIONS=detect_leaks=0 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "       \
    "OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe "    \
    "timeout 200 mpirun "

/* Runs a shell line in which `sartre` is the program beside the test runner, and expects this exit
 * status. Returns all that it printed, which lasts until the next call. */
PRINTF_LIKE(2) const char *shell(int status, const char *format, ...);

void expect_words(const char *said, const char *words);

/* |a - b| / |b| of two float32 TIFFs. */
double file_error(const char *a, const char *b);

/* A number in a JSON file, by a path such as "devices/0/peak_bytes". An array gives its length. */
double report_number(const char *file, const char *path);

/* The option for a cap of this part of the host memory that a report's job planned for. */
const char *cap_for(const char *report, double part);

/* Writes the scene's projections as views.tif, its truth as truth.tif, and vectors.txt. */
void save_scene(const struct scene *scene);

#endif
