/* The installation that `make stage` puts beside the test runner. */
#ifndef TESTS_MANUAL_STAGE_H
#define TESTS_MANUAL_STAGE_H

#include "tests/cli/shell.h"

/* Starts a shell line in which $stage is its prefix, and $manual has its copy of the docs. */
#define ON_STAGE                                                                                   \
    "stage=$(dirname \"$(command -v run-tests)\")/stage; manual=$stage/share/doc/sartre; "         \
    "export PATH=\"$stage/bin:$PATH\" PKG_CONFIG_PATH=\"$stage/lib/pkgconfig\"; "

#endif
