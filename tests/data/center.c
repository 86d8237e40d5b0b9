#include "tests/suites.h"

Suite *center_suite(void)
{
    Suite *suite;
    new_case(&suite, "center");
    return suite;
}
