#include "tests/suites.h"

Suite *scanners_suite(void)
{
    Suite *suite;
    new_case(&suite, "scanners");
    return suite;
}
