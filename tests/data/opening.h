/* What the tests of scan files share: a tiny scan to save, and checks of what is read back. */
#ifndef TESTS_DATA_OPENING_H
#define TESTS_DATA_OPENING_H

#include "data/io/scan/scan.h"
#include "tests/support.h"

enum { VIEWS = 6, ROWS = 5, COLUMNS = 8, DARK = 100, FLAT = 4000 };

/* Check forks, so each test has its own. */
extern struct image counts; /* random whole numbers, for the test to save */
extern struct scan_source source;
extern struct scan_setup setup;
extern struct scan scan;
extern char said[4096];
extern const struct notes hearing; /* appends to `said` */

/* As new_case, with `counts` and `setup` made ready. */
TCase *new_scan_case(Suite **suite, const char *name);

/* From `source` and `setup`, into `scan` and `said`. */
sartre_status open_scan(const char *path);

/* A flat of 0 is for values that stay as they are. */
void expect_integrals(double flat, double dark);

/* The same for a flat that changes evenly, from half a view before the first to half a view after
 * the last. */
void expect_drift(double first_flat, double last_flat, double dark);

void expect_angles(double first, double step);
void expect_cone(double sod, double sdd, double pixel);
void fill_page(const struct image *image, int page, float level);

/* Saves views as TIFFs in the folder "s". Beyond the last view, the first comes again. */
void save_series(const char *prefix, int first, int count);

/* Saves one even frame as a TIFF. */
void save_level(const char *path, float level);

#endif
