/* --list and --list-all only name the suites. CK_RUN_SUITE=name runs one, and CK_VERBOSITY=verbose
 * lists the tests. */
#include "tests/suites.h"

#include <stdio.h>

#define LIST_SUITE(name) puts(#name);
#define ADD_SUITE(name) srunner_add_suite(runner, name##_suite());

int main(int argc, char **argv)
{
    if (argc > 1) {
        if (strcmp(argv[1], "--list-all") == 0) {
            SLOW_SUITES(LIST_SUITE)
        }
        SUITES(LIST_SUITE)
        return EXIT_SUCCESS;
    }
    /* Separate devices on a machine that has only a CPU. */
    setenv("POCL_DEVICES", "pthread pthread pthread", 0);
    SRunner *runner = srunner_create(NULL);
    SUITES(ADD_SUITE)
    SLOW_SUITES(ADD_SUITE)
    if (getenv("SARTRE_SCANS"))
        ADD_SUITE(scans)
    srunner_run_all(runner, CK_ENV);
    const bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
