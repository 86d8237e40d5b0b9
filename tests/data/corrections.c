#include "tests/suites.h"

Suite *corrections_suite(void)
{
    Suite *suite;
    new_case(&suite, "corrections");
    return suite;
}
