/* Sixteen times the pages or files may take sixteen times the processor's time, and with a square
 * in it would take 256 times. The limit lies between the two. */
#include "data/io/output/output.h"
#include "tests/files.h"
#include "tests/suites.h"

#include <sys/resource.h>

enum { FEW = 500, MANY = 16 * FEW, LIMIT = 48 };

static double processor_seconds(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

/* Page k has the value k. Pages come one at a time, so the file is reopened for each. */
static double seconds_to_write(const char *path, int pages, const struct paths *inputs)
{
    const double start = processor_seconds();
    struct file_set read = {0}, written = {0};
    struct output output;
    output_name(&output, path, "slice_", true);
    OK(file_set_add(&read, inputs, ERROR));
    OK(output_claim(&output, &read, &written, ERROR));
    const struct page_writer writer = output_writer(&output, (struct metadata){.pixel = 0.3});
    sartre_status status = writer.begin(writer.context, (struct image){1, 1, pages, NULL},
                                        (struct statistics){0, 1, pages}, ERROR);
    for (int page = 0; page < pages && status == SARTRE_OK; page++)
        status = writer.put(writer.context, page, &(struct image){1, 1, 1, &(float){(float)page}},
                            ERROR);
    OK(status);
    OK(output_commit(&output, ERROR));
    output_discard(&output);
    file_set_free(&read);
    file_set_free(&written);
    return processor_seconds() - start;
}

START_TEST(time_is_linear_in_the_pages_of_a_tiff)
{
    const double few = seconds_to_write("few.tif", FEW, &(struct paths){0});
    BELOW(seconds_to_write("many.tif", MANY, &(struct paths){0}) / few, LIMIT);
    struct image image = load_tiff("many.tif");
    int right = 0;
    for (int page = 0; page < image.pages; page++)
        right += image.values[page] == (float)page;
    ck_assert_int_eq(right, MANY);
    image_free(&image);
}
END_TEST

static double seconds_to_replace(const char *views, const char *slices, int count)
{
    struct paths inputs = {0};
    seconds_to_write(views, count, &inputs);
    seconds_to_write(slices, count, &inputs);
    OK(paths_list_folder(&inputs, views, ERROR));
    const double seconds = seconds_to_write(slices, count, &inputs);
    paths_free(&inputs);
    ck_assert_int_eq(count_entries(slices), count);
    return seconds;
}

START_TEST(time_is_linear_in_replaced_files_and_inputs)
{
    const double few = seconds_to_replace("a/", "b/", FEW / 2);
    BELOW(seconds_to_replace("c/", "d/", MANY / 2) / few, LIMIT);
}
END_TEST

Suite *growth_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "growth");
    tcase_add_test(tests, time_is_linear_in_the_pages_of_a_tiff);
    tcase_add_test(tests, time_is_linear_in_replaced_files_and_inputs);
    return suite;
}
