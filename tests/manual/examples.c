/* Runs the examples of the README and the docs, a page at a time, as a reader would type them.
 * docs/testing.md says how a block is marked. */
#include "tests/manual/stage.h"
#include "tests/suites.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef HAVE_HDF5
#include "tests/hdf5_files.h"
#endif

/* From a page to a script. With --help the program checks its options and does no more. */
static const char script_of_page[] =
    "function only_check() { print \"sartre() { command sartre \\\"$@\\\" --help; }\" }\n"
    "closing && /^```$/ { print closing; closing = \"\" }\n"
    "closing { sub(/^build.sartre/, \"sartre\"); print }\n"
    "/^```sh/ { print \"(\"; closing = \")\"; if ($2) only_check() }\n"
    "/^```[a-z]+ [a-z]+[.][a-z]+$/ { print \"cat >\" $2 \" <<'END'\"; closing = \"END\" }\n"
    "/^    (build.)?sartre / && !closing { print \"echo an example is not fenced; false\" }\n";

/* Small stand-ins for a reader's own scan, under the names that the manual uses. */
static void save_scan(void)
{
    enum { COLUMNS = 48, ROWS = 8, VIEWS = 60, DARK = 100, FLAT = 20000 };
    shell(0,
          "sartre phantom --size %dx%dx%d --views %d --projections integrals.tif && "
          "mkdir views flats darks && seq 0 3 179 >angles.txt",
          COLUMNS, COLUMNS, ROWS, VIEWS);
    struct image counts = load_tiff("integrals.tif"), flat, dark;
    for (int64_t i = 0; i < image_count(&counts); i++)
        counts.values[i] = DARK + (FLAT - DARK) * expf(-0.1F * counts.values[i]);
    OK(image_create(&flat, COLUMNS, ROWS, 1, ERROR));
    OK(image_create(&dark, COLUMNS, ROWS, 1, ERROR));
    random_fill(&flat, 1, FLAT, FLAT);
    random_fill(&dark, 1, DARK, DARK);
    save_tiff("flats/0.tif", &flat);
    save_tiff("darks/0.tif", &dark);
    double angles[VIEWS];
    for (int view = 0; view < VIEWS; view++) {
        char path[32];
        snprintf(path, sizeof path, "views/%d.tif", view);
        save_page(path, &counts, view);
        angles[view] = 3 * view;
    }
#ifdef HAVE_HDF5
    save_frames("scan.h5", "exchange/data", &counts, NULL, 0);
    save_frames("scan.h5", "exchange/data_white", &flat, NULL, 0);
    save_frames("scan.h5", "exchange/data_dark", &dark, NULL, 0);
    save_numbers("scan.h5", "exchange/theta", angles, VIEWS, NULL);
#else
    (void)angles;
#endif
    image_free(&counts);
    image_free(&flat);
    image_free(&dark);
}

/* What this build lacks cannot be run, and Open MPI is told to allow the tests' conditions. */
static const char preamble[] =
#if !defined HAVE_HDF5 || !defined HAVE_BLOSC
    "sartre() { case \"$*\" in *.h5* | *.zarr*) set -- \"$@\" --help; esac; command sartre \"$@\"; "
    "}\n"
#endif
#if defined HAVE_MPI && defined HAVE_HDF5
    "mpirun() { " MPIRUN "\"$@\" </dev/null; }\n";
#else
    "mpirun() { shift 2; \"$@\"; }\n";
#endif

/* No shell can take flags from pkg-config if the checkout's path has a space. */
#define BY_A_PLAIN_PATH                                                                            \
    "ln -s \"$stage\" stage; PKG_CONFIG_PATH=$PWD; sed \"1c prefix=$PWD/stage\" "                  \
    "stage/lib/pkgconfig/sartre.pc >sartre.pc; "

/* `choice` is grep's -l for the pages that run `sartre validate`, or -L for the others. */
static void run_pages(const char *choice)
{
    write_text("script.awk", script_of_page);
    write_text("preamble", preamble);
    ck_assert(mkdir("scan", 0777) == 0 && chdir("scan") == 0);
    save_scan();
    const char *commands = shell(
        0,
        ON_STAGE
        "cd ..; " BY_A_PLAIN_PATH
        "for page in $(grep %s '^ *sartre validate' $(find stage/share/doc -name '*.md')); do "
        "awk -f script.awk $page | cat preamble - >script; cp -r scan work; "
        "(cd work && bash -ex ../script) >log 2>&1 || { echo $page; tail -n 12 log; exit 1; }; "
        "rm -r work; grep '^+ ' log | cut -c -20; done",
        choice);
    expect_words(commands, "+ sartre ");
}

START_TEST(the_quick_pages_run)
{
    run_pages("-L");
}
END_TEST

START_TEST(the_slow_pages_run)
{
    run_pages("-l");
}
END_TEST

START_TEST(every_link_leads_to_a_file)
{
    const char *missing = shell(
        0, ON_STAGE
        "for page in \"$manual\"/*.md \"$manual\"/docs/*.md; do "
        "grep -o '](\\([^)#]*\\)' \"$page\" | cut -c 3- | while read link; do "
        "test -f \"$(dirname \"$page\")/${link:-${page##*/}}\" || echo $page $link; done; done");
    ck_assert_str_eq(missing, "");
}
END_TEST

Suite *examples_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "examples");
    tcase_add_test(tests, the_quick_pages_run);
    tcase_add_test(tests, every_link_leads_to_a_file);
    return suite;
}

Suite *slow_examples_suite(void)
{
    Suite *suite;
    tcase_add_test(new_case(&suite, "slow_examples"), the_slow_pages_run);
    return suite;
}
