#include "tests/suites.h"

Suite *formats_suite(void)
{
    Suite *suite;
    new_case(&suite, "formats");
    return suite;
}
