/* Runs of neighbouring views. The object all but cancels from a high difference over a run, at
 * least in the lower frequencies of a row, and so that difference shows the noise. */
#ifndef DATA_PREP_VIEW_RUNS_H
#define DATA_PREP_VIEW_RUNS_H

#include "data/geometry/geometry.h"
#include "data/stream.h"

/* The views of a run, the most rows that are read, and the most runs times rows. */
enum { RUN = 7, RUN_ROWS = 8, RUN_SAMPLES = 64 };

/* Lists the rows that are read on a detector of this height, and returns their number. */
int view_runs_rows(int height, int rows[RUN_ROWS]);

/* Creates an image with RUN pages for each run. The reader must have at least RUN pages. `geometry`
 * gives only the order of the views. */
sartre_status view_runs_sample(const struct page_reader *reader, const struct geometry *geometry,
                               struct image *sample, struct error *error);

/* Fills a row with the sixth difference over one run, scaled to keep the variance of noise. */
void view_runs_change(const struct image *sample, int first_page, int row, float *changes);

#endif
