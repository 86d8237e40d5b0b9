/* Whichever allocation or write fails, a command ends with the cause and leaves no part of a file.
 * The commands run inside this process, where their calls can be made to fail. */
#include "data/io/output/output.h"
#include "recon/cli/command.h"
#include "tests/cli/shell.h"
#include "tests/faults/reuse.h"
#include "tests/faults/trial.h"
#include "tests/suites.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define SCAN "--beam cone --sod 60 --sdd 120 --pixel 2 "

static const struct {
    const struct command *command;
    const char *line;
} jobs[] = {
    {&reconstruct_command, "views --flats flat.tif --darks dark.tif --config job.ini --quiet "
                           "-o out/v.tif --report out/r.json --preview out/p.png"},
    {&phantom_command, SCAN "--size 8 --views 6 --phantom balls.txt --quiet -o out/slices/ "
                            "--projections out/p.tif"},
    {&reconstruct_command, "--config earlier.tif --bits 16 --quiet -o out/slices/"},
#if defined HAVE_HDF5 && defined HAVE_BLOSC
    {&phantom_command, "--size 4x4x70 --views 4 --quiet -o out/v.zarr --projections out/p.h5"},
#endif
};

static void make_inputs(void)
{
    struct image counts;
    OK(image_create(&counts, 9, 5, 4, ERROR));
    ck_assert(mkdir("views", 0777) == 0 && mkdir("out", 0777) == 0);
    random_fill(&counts, 1, 500, 900);
    for (int i = 0; i < counts.pages; i++) {
        char path[32];
        snprintf(path, sizeof path, "views/%d.tif", i);
        save_page(path, &counts, i);
    }
    random_fill(&counts, 2, 990, 1010);
    save_page("flat.tif", &counts, 0);
    random_fill(&counts, 3, 5, 10);
    save_page("dark.tif", &counts, 0);
    image_free(&counts);
    write_text("angles.txt", "0\n45\n90\n135\n");
    write_text("job.ini", "angles = angles.txt\niterations = 1\nkernels = portable\n");
    write_text("balls.txt", "0.02 0.8 0.7 0.6 0 0 0\n");
    shell(0, "sartre reconstruct views --white 1000 --config job.ini -o earlier.tif");
}

struct job {
    const struct command *command;
    char line[256], *words[32];
    bool has_run;
};

static sartre_status run_command(void *context, struct error *error)
{
    const struct job *job = context;
    const struct command *command = job->command;
    struct options options;
    sartre_status status = options_parse(&options, command->name, command->flag, job->words, error);
    if (status == SARTRE_OK)
        status = command->run(&options, error);
    options_free(&options);
    return status;
}

/* Outputs are renamed one by one, so a failure may leave some of them, but only whole. A report has
 * times, and so differs from run to run. */
static const char *inspect_outputs(void *context, bool succeeded)
{
    struct job *job = context;
    if (!job->has_run)
        shell(0, "cp -r out expected");
    job->has_run = true;
    const char *differences =
        shell(0, "diff -rq -x '*.json' out expected | %s; rm -r out; mkdir out",
              succeeded ? "cat" : "grep -v '^Only in expected'");
    return differences[0] ? differences : NULL;
}

static struct trial trial_of(struct job *job, int index)
{
    *job = (struct job){.command = jobs[index].command};
    snprintf(job->line, sizeof job->line, "%s", jobs[index].line);
    char *rest = job->line;
    for (int i = 0; rest; i++)
        job->words[i] = strsep(&rest, " ");
    return (struct trial){FAULT_HOST, run_command, inspect_outputs, job};
}

START_TEST(a_command_fails_cleanly)
{
    make_inputs();
    reuse_programs();
    struct job job;
    for (int i = 0; i <= _i; i++) {
        const struct trial trial = trial_of(&job, i);
        (i < _i ? trial_exclude : trial_fail_each)(&trial);
        shell(0, "rm -r expected");
    }
}
END_TEST

static sartre_status discover(void *all, struct error *error)
{
    return devices_discover(all, NULL, error);
}

static const char *inspect_devices(void *all, bool succeeded)
{
    const struct device_list *list = all;
    for (int i = 0; succeeded && i < list->count; i++)
        if (!list->entries[i].flaw[0] &&
            (!list->entries[i].name[0] || list->entries[i].memory == 0))
            return "a device that was not described is offered";
    return NULL;
}

START_TEST(finding_the_devices_fails_cleanly)
{
    static struct device_list all;
    trial_fail_each(&(struct trial){FAULT_OPENCL, discover, inspect_devices, &all});
}
END_TEST

/* Check writes to a file too, so nothing is asserted while the limit holds. */
static sartre_status write_within(rlim_t bytes, const char *path, const struct image *image)
{
    struct output output;
    struct rlimit usual;
    output_name(&output, path, has_image_suffix(path) ? "slice_" : NULL, false);
    OK(output_claim(&output, &(struct file_set){0}, &(struct file_set){0}, ERROR));
    const struct page_writer writer = output_writer(&output, (struct metadata){.pixel = 1});
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &usual), 0);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, usual.rlim_max});
    sartre_status status =
        has_image_suffix(path)
            ? writer_take(&writer, image, ERROR)
            : output_write(&output, image->values, 4 * (size_t)image_count(image), ERROR);
    if (status == SARTRE_OK)
        status = output_commit(&output, ERROR);
    output_discard(&output);
    setrlimit(RLIMIT_FSIZE, &usual);
    return status;
}

/* This reaches the writes inside libtiff and stdio, and those that succeed in part. */
START_TEST(a_disk_may_fill_at_any_byte)
{
    const char *path = _i ? "volume.tif" : "text";
    struct image image;
    struct stat whole;
    OK(image_create(&image, 5, 3, 3, ERROR));
    random_fill(&image, 1, 0, 1);
    signal(SIGXFSZ, SIG_IGN);
    OK(write_within(1 << 20, path, &image));
    ck_assert(stat(path, &whole) == 0 && unlink(path) == 0);
    for (off_t bytes = 0; bytes < whole.st_size; bytes++) {
        FAILED(write_within((rlim_t)bytes, path, &image), "File too large");
        ck_assert_int_eq(count_entries("."), 0);
    }
    image_free(&image);
}
END_TEST

Suite *mishaps_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "mishaps");
    tcase_add_loop_test(tests, a_command_fails_cleanly, 0, COUNT(jobs));
    tcase_add_test(tests, finding_the_devices_fails_cleanly);
    tcase_add_loop_test(tests, a_disk_may_fill_at_any_byte, 0, 2);
    return suite;
}
