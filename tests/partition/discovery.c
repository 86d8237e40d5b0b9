#include "tests/suites.h"

START_TEST(gpus_are_chosen_wherever_they_are_listed)
{
    static struct device_list all = {
        3, {{0, .is_cpu = true}, {1, .is_gpu = true}, {2, .is_gpu = true}}};
    static struct device_list chosen;
    OK(devices_select(&all, NULL, DEVICES_DEFAULT, &chosen, ERROR));
    ck_assert(chosen.count == 2 && chosen.entries[0].index == 1 && chosen.entries[1].index == 2);
    OK(devices_select(&all, (int[]){2, 0, 2}, 3, &chosen, ERROR));
    ck_assert(chosen.count == 3 && chosen.entries[1].is_cpu && chosen.entries[2].index == 2);
    REFUSED(devices_select(&all, (int[]){3}, 1, &chosen, ERROR), "no device 3");

    all.entries[1].is_gpu = all.entries[2].is_gpu = false;
    OK(devices_select(&all, NULL, DEVICES_DEFAULT, &chosen, ERROR));
    ck_assert_int_eq(chosen.count, 1);
    OK(devices_select(&all, NULL, DEVICES_ALL, &chosen, ERROR));
    ck_assert_int_eq(chosen.count, 3);
}
END_TEST

START_TEST(a_failed_build_reports_the_compilers_log)
{
    struct device device;
    struct kernel kernel = {"broken", NULL};
    OK(device_open(&device, test_hardware(1, KERNELS_AUTO)->devices.entries, 0, ERROR));
    FAILED(kernels_build(&device, (const char *[]){"kernel void broken() {\nmissing_name = 1; }"},
                         1, "", &kernel, 1, ERROR),
           "missing_name");
    ck_assert_ptr_null(strchr(test_error.message, '\n'));
    device_close(&device);
}
END_TEST

Suite *discovery_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "discovery");
    tcase_add_test(tests, gpus_are_chosen_wherever_they_are_listed);
    tcase_add_test(tests, a_failed_build_reports_the_compilers_log);
    return suite;
}
