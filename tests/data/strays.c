/* Frames that do not belong among the flats or the darks. */
#include "data/phantom/noise.h"
#include "tests/data/opening.h"
#include "tests/files.h"
#include "tests/suites.h"

enum { WIDE = 96, HIGH = 24, OPEN = 2000 };

/* The share of the open beam that reaches a pixel in each kind of frame. */
static double light(char kind, int row, int column)
{
    const double x = (column - 40) / 20.0, chord = sqrt(fmax(1 - x * x, 0));
    const double beam = 1 - 0.3 * pow(row / (double)HIGH - 0.5, 2);
    switch (kind) {
    case 'd':
        return 0;
    case 'g':
        return 0.01; /* afterglow */
    case 'l':
        return column < 24 ? 0.2 : 0; /* a leak */
    case 'v':
        return beam * exp(-chord); /* a view */
    case 'w':
        return beam * exp(-0.2 * chord); /* a faint view */
    case 'e':
        return 0.85 * beam; /* the source has drifted */
    case 'm':
        return beam * (1 + 0.2 * sin(row / 2.0)); /* the beam has moved */
    case 'h':
        return 0.4 * beam; /* the shutter was half open */
    case 'c':
        return row < 19 ? beam : 0.1 * beam; /* a holder covers the last rows */
    case 'x':
        return 3 * beam; /* overexposed */
    default:
        return beam;
    }
}

/* With Poisson noise and a hot pixel. Also gives the mean of those that `strays` does not list. */
static void save_frames_of(const char *path, const char *kinds, const char *strays, double *mean)
{
    struct image frames;
    OK(image_create(&frames, WIDE, HIGH, (int)strlen(kinds), ERROR));
    for (int64_t i = 0; i < image_count(&frames); i++)
        frames.values[i] = (float)-log(
            (DARK + OPEN * light(kinds[i / WIDE / HIGH], (int)(i / WIDE % HIGH), (int)(i % WIDE))) /
            OPEN);
    OK(noise_add(&frames, OPEN, *path, ERROR));
    int kept = 0;
    for (const char *kind = kinds; *kind; kind++)
        kept += !strchr(strays, *kind);
    for (int64_t i = 0; i < image_count(&frames); i++) {
        frames.values[i] = i % 499 == 0 ? 65535 : OPEN * expf(-frames.values[i]);
        if (!strchr(strays, kinds[i / WIDE / HIGH]))
            mean[i % ((int64_t)WIDE * HIGH)] += (double)frames.values[i] / kept;
    }
    save_tiff(path, &frames);
    image_free(&frames);
}

static double flat[HIGH * WIDE], dark[HIGH * WIDE];

static sartre_status read_scan(void)
{
    static double unused[HIGH * WIDE];
    save_frames_of("views.tif", "vvvv", "", unused);
    source.layout = LAYOUT_PROJECTIONS;
    source.keeps_faults = true; /* or the pixel that is stuck would have no mean */
    OK(open_scan("views.tif"));
    struct page_reader reader;
    return scan_read(&scan, &source, &reader, &hearing, ERROR);
}

static void expect_mean(const struct image *got, const double *mean)
{
    for (int i = 0; i < got->rows * WIDE; i++)
        ck_assert_double_eq_tol(got->values[i], mean[scan.rows.first * WIDE + i], 0.01);
}

static char *flats_path[] = {"flats.tif"}, *darks_path[] = {"darks.tif"};

static const struct {
    const char *flats, *stray_flats, *darks, *stray_darks, *words;
} cases[] = {
    {"fff", "", "fdddddd", "f", "darks.tif: left out dark 1 of 7"},
    {"fff", "", "dv", "v", "dark 2 of 2"},
    {"fff", "", "ffd", "f", "darks 1, 2 of 3"},
    {"fff", "", "dddl", "l", "dark 4 of 4"},
    {"ffdf", "d", "dd", "", "flats.tif: left out flat 3 of 4"},
    {"ddf", "d", "dd", "", "flats 1, 2 of 3"},
    {"fv", "v", "dd", "", "flat 2 of 2"},
    {"vvf", "v", "dd", "", "flats 1, 2 of 3"},
    {"ffffw", "w", "dd", "", "flat 5 of 5"},
    {"hfffeee", "h", "dd", "", "flat 1 of 7"},
    {"ffffc", "c", "dd", "", "flat 5 of 5"},
    {"cf", "c", "dd", "", "flat 1 of 2"},
    {"ffx", "x", "dd", "", "flat 3 of 3"},
    {"ffffffffff", "", "dddddddddd", "", NULL},
    {"fffffffe", "", "gddddd", "", NULL},
    {"fffmmm", "", "d", "", NULL},
    {"ffffffm", "", "d", "", NULL},
    {"fe", "", "dg", "", NULL},
};

START_TEST(only_strays_are_left_out_whatever_rows_are_selected)
{
    save_frames_of("flats.tif", cases[_i].flats, cases[_i].stray_flats, flat);
    save_frames_of("darks.tif", cases[_i].darks, cases[_i].stray_darks, dark);
    source = (struct scan_source){.flats = {flats_path, 1}, .darks = {darks_path, 1}};
    for (int selected = 0; selected < 2; selected++) {
        source.crop.rows = selected ? (struct span){5, 6} : (struct span){0, HIGH};
        OK(read_scan());
        ck_assert_msg(cases[_i].words ? strstr(said, cases[_i].words) != NULL
                                      : !strstr(said, "left out"),
                      "said: %s", said);
        expect_mean(&scan.levels.flat, flat);
        expect_mean(&scan.levels.dark, dark);
    }
}
END_TEST

START_TEST(a_lit_dark_is_found_without_flats)
{
    save_frames_of("darks.tif", "dfd", "f", dark);
    source = (struct scan_source){.white = _i ? WHITE_AUTO : OPEN, .darks = {darks_path, 1}};
    OK(read_scan());
    expect_mean(&scan.levels.dark, dark);
}
END_TEST

START_TEST(frames_that_cannot_be_sorted_out_are_refused)
{
    source = (struct scan_source){.flats = {flats_path, 1}, .darks = {darks_path, 1}};
    save_frames_of("flats.tif", "ffhh", "", flat);
    save_frames_of("darks.tif", "dd", "", dark);
    REFUSED(read_scan(), "none are the majority");
    save_frames_of("flats.tif", "dd", "", flat);
    save_frames_of("darks.tif", "ff", "", dark);
    REFUSED(read_scan(), "no brighter than the darks");
}
END_TEST

Suite *strays_suite(void)
{
    Suite *suite;
    TCase *tests = new_scan_case(&suite, "strays");
    tcase_add_loop_test(tests, only_strays_are_left_out_whatever_rows_are_selected, 0,
                        COUNT(cases));
    tcase_add_loop_test(tests, a_lit_dark_is_found_without_flats, 0, 2);
    tcase_add_test(tests, frames_that_cannot_be_sorted_out_are_refused);
    return suite;
}
