#include "data/prep/view_runs.h"

#include "data/geometry/circle.h"
#include "data/prep/redundancy.h"
#include "data/sample.h"

#include <stdlib.h>

enum { MOST_RUNS = 32 };

int view_runs_rows(int height, int rows[RUN_ROWS])
{
    const int count = MIN(height, RUN_ROWS);
    for (int i = 0; i < count; i++)
        rows[i] = (2 * i + 1) * height / (2 * count);
    return count;
}

/* Runs are spread over the views in order of angle or, if the scan is no circle, as taken. */
sartre_status view_runs_sample(const struct page_reader *reader, const struct geometry *geometry,
                               struct image *sample, struct error *error)
{
    int rows[RUN_ROWS];
    const int count = reader->pages, row_count = view_runs_rows(reader->rows, rows);
    const int runs = MIN(MIN(RUN_SAMPLES / row_count, MOST_RUNS), count / RUN);
    const bool is_circle = !orbit_defect(geometry);
    struct station *stations;
    TRY(ALLOCATE(stations, count, error));
    for (int i = 0; i < count; i++)
        stations[i] = (struct station){is_circle ? view_angle(&geometry->views[i]) : 0, i};
    circle_sort(stations, count);
    int views[MOST_RUNS * RUN];
    for (int i = 0; i < runs * RUN; i++)
        views[i] = stations[(count - RUN) * (2 * (i / RUN) + 1) / (2 * runs) + i % RUN].view;
    free(stations);
    return sample_views(reader, views, runs * RUN, rows, row_count, sample, error);
}

void view_runs_change(const struct image *sample, int first_page, int row, float *changes)
{
    static const float sixth[RUN] = {1, -6, 15, -20, 15, -6, 1}, norm = 30.397368F;
    for (int i = 0; i < sample->columns; i++) {
        changes[i] = 0;
        for (int k = 0; k < RUN; k++)
            changes[i] += sixth[k] / norm * image_row(sample, first_page + k, row)[i];
    }
}
