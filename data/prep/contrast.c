#include "data/prep/contrast.h"

#include "data/metrics/summary.h"
#include "data/sample.h"

#include <stdlib.h>

enum { SAMPLED_ROWS = 32 };

struct tally {
    double *bends; /* the size of each third difference inside the object */
    int count;
    double squares, attenuation; /* the sum of squared values, and of attenuations weighted by it */
};

/* A row through a cylinder of attenuation a and radius r has the sum S1 = pi a r^2 and the sum of
 * squares S2 = 16/3 a^2 r^3, so a = (3/16 S2)^2 (pi / S1)^3. */
static void tally_row(struct tally *tally, const float *row, int columns)
{
    double sum = 0, squares = 0, largest = 0;
    for (int i = 0; i < columns; i++)
        if (row[i] > 0) {
            sum += row[i];
            squares += (double)row[i] * row[i];
            largest = fmax(largest, row[i]);
        }
    if (sum == 0)
        return;
    tally->squares += squares;
    tally->attenuation += squares * pow(3 * squares / 16, 2) * pow(M_PI / sum, 3);
    for (int i = 3; i < columns; i++) {
        const double bend = fabs(row[i] - 3.0 * row[i - 1] + 3.0 * row[i - 2] - row[i - 3]);
        if (row[i - 1] + row[i - 2] > 0.2 * largest && !isnan(bend))
            tally->bends[tally->count++] = bend;
    }
}

sartre_status contrast_of(const struct page_reader *projections, const struct geometry *geometry,
                          struct contrast *contrast, struct error *error)
{
    const int stride = divide_up(projections->rows, SAMPLED_ROWS);
    int rows[SAMPLED_ROWS], count = 0;
    for (int row = stride / 2; row < projections->rows; row += stride)
        rows[count++] = row;
    struct tally tally = {0};
    struct image sample = {0};
    sartre_status status;
    ATTEMPT(
        ALLOCATE(tally.bends, (int64_t)SAMPLED_VIEWS * SAMPLED_ROWS * projections->columns, error));
    ATTEMPT(sample_rows(projections, rows, count, &sample, error));
    for (int page = 0; page < sample.pages; page++)
        for (int row = 0; row < sample.rows; row++)
            tally_row(&tally, image_row(&sample, page, row), sample.columns);
    *contrast = (struct contrast){0, 0};
    if (tally.count == 0)
        goto clean_up;
    /* The median ignores edges. For Gaussian noise it is 0.6745 sqrt(20) standard deviations. */
    const double deviation = summarize(tally.bends, tally.count).median / 3.016;
    /* The ramp and linear interpolation pass on 0.6 of the noise, which the views average. */
    const double pitch = geometry_pitch(geometry).column;
    *contrast = (struct contrast){tally.attenuation / tally.squares / pitch,
                                  0.6 * deviation / pitch / sqrt(geometry->view_count)};
clean_up:
    image_free(&sample);
    free(tally.bends);
    return status;
}
