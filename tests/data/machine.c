/* The process's part of the machine. The cgroups are files that the tests write. */
#include "data/machine.h"
#include "data/threads.h"
#include "tests/cli/shell.h"
#include "tests/suites.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

/* The files are written from within /sys/fs/cgroup. A limit of 0 stands for the whole machine. */
static const struct {
    const char *groups, *files;
    int64_t limit;
} hosts[] = {
    {"0::/job/step/task\n", "echo max > job/step/task/memory.max; echo 5000 > job/memory.max",
     5000},
    {"0::/job/step\n", "echo 9000 > job/memory.max; echo 7000 > job/step/memory.high", 7000},
    {"0::/\n", "echo 3000 > memory.max; echo 1000 > job/memory.max", 3000},
    {"0::/jobless\n", "echo 1000 > job/memory.max", 0},
    {"5:cpu,cpuacct:/\n4:memory:/job\n0::/\n", "echo 6000 > memory/job/memory.limit_in_bytes",
     6000},
    {"4:memory:/docker/unseen\n", "echo 4000 > memory/memory.limit_in_bytes", 4000},
    {"4:memory:/job\n", "echo 9223372036854771712 > memory/job/memory.limit_in_bytes", 0},
};

START_TEST(memory_is_the_lowest_limit_of_the_groups_above)
{
    const int64_t whole = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    ck_assert_int_eq(machine_memory("."), whole);
    shell(0,
          "mkdir -p proc/self sys/fs/cgroup && cd sys/fs/cgroup && "
          "mkdir -p job/step/task memory/job && %s",
          hosts[_i].files);
    write_text("proc/self/cgroup", hosts[_i].groups);
    ck_assert_int_eq(machine_memory("."), hosts[_i].limit > 0 ? hosts[_i].limit : whole);
}
END_TEST

static void note_thread(void *threads, int index)
{
    ((pthread_t *)threads)[index] = pthread_self();
    usleep(1000);
}

START_TEST(a_process_that_is_bound_to_one_core_starts_no_threads)
{
    cpu_set_t usual, one;
    ck_assert_int_eq(sched_getaffinity(0, sizeof usual, &usual), 0);
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    pthread_t threads[20];
    threads_each(COUNT(threads), note_thread, threads);
    ck_assert_int_eq(sched_setaffinity(0, sizeof usual, &usual), 0);
    for (int i = 0; i < COUNT(threads); i++)
        ck_assert(pthread_equal(threads[i], pthread_self()));
}
END_TEST

Suite *machine_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "machine");
    tcase_add_loop_test(tests, memory_is_the_lowest_limit_of_the_groups_above, 0, COUNT(hosts));
    tcase_add_test(tests, a_process_that_is_bound_to_one_core_starts_no_threads);
    return suite;
}
