#include "tests/data/opening.h"

#include "tests/files.h"

#include <stdio.h>
#include <sys/stat.h>

struct image counts;
struct scan scan;
struct scan_source source;
struct scan_setup setup;
char said[4096];

static void make_counts(void)
{
    OK(image_create(&counts, COLUMNS, ROWS, VIEWS, ERROR));
    random_fill(&counts, 1, 500, 3000);
    for (int64_t i = 0; i < image_count(&counts); i++)
        counts.values[i] = floorf(counts.values[i]);
    setup = scan_setup_default();
}

static void free_all(void)
{
    scan_close(&scan);
    image_free(&counts);
}

TCase *new_scan_case(Suite **suite, const char *name)
{
    TCase *tests = new_case(suite, name);
    tcase_add_checked_fixture(tests, make_counts, free_all);
    return tests;
}

static void hear(void *context, sartre_message_kind kind, const char *line)
{
    (void)context, (void)kind;
    snprintf(said + strlen(said), sizeof said - strlen(said), "%s\n", line);
}

const struct notes hearing = {hear, NULL};

sartre_status open_scan(const char *path)
{
    struct scan_source with_input = source;
    with_input.inputs = (struct paths){(char *[]){(char *)path}, 1};
    scan_close(&scan);
    said[0] = 0;
    return scan_open(&scan, &with_input, &setup, &hearing, ERROR);
}

void expect_integrals(double flat, double dark)
{
    expect_drift(flat, flat, dark);
}

void expect_drift(double first_flat, double last_flat, double dark)
{
    struct page_reader reader;
    struct image got = {0};
    OK(scan_read(&scan, &source, &reader, &hearing, ERROR));
    OK(reader_load(&reader, &got, ERROR));
    ck_assert(got.pages == VIEWS && got.rows == span_count(scan.rows) && got.columns == COLUMNS);
    for (int view = 0; view < VIEWS; view++)
        for (int i = 0; i < got.rows * COLUMNS; i++) {
            const double flat = first_flat + (last_flat - first_flat) * (view + 0.5) / VIEWS;
            const double value = image_row(&counts, view, source.crop.rows.first)[i];
            ck_assert_double_eq_tol(image_row(&got, view, 0)[i],
                                    flat > 0 ? -log((value - dark) / (flat - dark)) : value, 1e-5);
        }
    image_free(&got);
}

void expect_angles(double first, double step)
{
    for (int view = 0; view < VIEWS; view++)
        ck_assert_double_eq_tol(scan.angles[view], first + view * step, 1e-9);
}

void expect_cone(double sod, double sdd, double pixel)
{
    ck_assert_int_eq(scan.geometry.beam, BEAM_CONE);
    ck_assert_double_eq_tol(scan.orbit.sod, sod, 1e-4);
    ck_assert_double_eq_tol(scan.orbit.sdd, sdd, 1e-4);
    ck_assert_double_eq_tol(scan.orbit.pixel, pixel, 1e-7);
}

void fill_page(const struct image *image, int page, float level)
{
    for (int i = 0; i < image->rows * image->columns; i++)
        image_row(image, page, 0)[i] = level;
}

void save_series(const char *prefix, int first, int count)
{
    mkdir("s", 0777);
    for (int i = 0; i < count; i++) {
        char name[64];
        snprintf(name, sizeof name, "s/%s%04d.tif", prefix, first + i);
        save_page(name, &counts, i % VIEWS);
    }
}

void save_level(const char *path, float level)
{
    const struct image frame = {COLUMNS, ROWS, 1, (float[ROWS * COLUMNS]){0}};
    fill_page(&frame, 0, level);
    save_tiff(path, &frame);
}
