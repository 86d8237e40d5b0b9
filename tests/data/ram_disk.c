/* Writing through mappings. A memfd is a file on a RAM disk. */
#include "data/io/files/ram_disk.h"
#include "data/io/files/bytes.h"
#include "tests/suites.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MIB = 1 << 20 };

/* The parts come out of order, and end inside a piece and at its edge. */
START_TEST(parts_join_up_and_the_file_ends_with_the_last)
{
    struct image given, found;
    OK(image_create(&given, 1001, 900, 1, ERROR));
    OK(image_create(&found, 1001, 900, 1, ERROR));
    random_fill(&given, 1, 1, 2);
    const int size = 4 * 1001 * 900, file = memfd_create("volume", 0);
    const struct span parts[] = {{2 * MIB + 77, size}, {0, 13}, {MIB, 2 * MIB + 77}, {13, MIB}};
    for (int i = 0; i < COUNT(parts); i++)
        ck_assert(ram_disk_write(file, (char *)given.values + parts[i].first, span_count(parts[i]),
                                 parts[i].first));
    ck_assert_int_eq(lseek(file, 0, SEEK_END), size);
    ck_assert(read_fully(file, (char *)found.values, size, 0));
    ck_assert_double_eq(relative_error(&found, &given), 0);
    close(file);
    image_free(&given);
    image_free(&found);
}
END_TEST

START_TEST(a_file_that_cannot_grow_gives_the_reason_and_no_signal)
{
    static const char zeros[3 * MIB];
    const int file = memfd_create("volume", MFD_ALLOW_SEALING);
    ck_assert(ftruncate(file, MIB) == 0 && fcntl(file, F_ADD_SEALS, F_SEAL_GROW) == 0);
    errno = 0;
    ck_assert(!ram_disk_write(file, zeros, sizeof zeros, 0));
    ck_assert_int_eq(errno, EPERM);
    close(file);
}
END_TEST

Suite *ram_disk_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "ram_disk");
    tcase_add_test(tests, parts_join_up_and_the_file_ends_with_the_last);
    tcase_add_test(tests, a_file_that_cannot_grow_gives_the_reason_and_no_signal);
    return suite;
}
