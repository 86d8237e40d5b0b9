/* Removes the source's drift, by making the air beside the object read zero in each view. All rows
 * share one correction, since correcting each alone would turn noise into streaks. */
#include "data/prep/corrections.h"

#include "data/prep/air_level.h"
#include "data/threads.h"

#include <math.h>
#include <stdlib.h>

/* A tall detector is sampled in a few bands, each of which is one read. */
enum { BANDS = 4, BAND_ROWS = 16 };

/* What a view reads in air: level + slope * column. */
struct baseline {
    float level, slope;
};

static float middle_of(struct span columns)
{
    return (float)(columns.first + columns.end - 1) / 2;
}

static struct baseline baseline_of(const struct image *sample, const struct span columns[2],
                                   float *room)
{
    const float one = air_level_in(sample, columns[0], room);
    const float other = air_level_in(sample, columns[1], room);
    if (isnan(one) || isnan(other))
        return (struct baseline){isnan(one) ? other : one, 0};
    const float slope = (other - one) / (middle_of(columns[1]) - middle_of(columns[0]));
    return (struct baseline){one - slope * middle_of(columns[0]), slope};
}

static sartre_status measure_view(void *context, int view, struct error *error)
{
    const struct corrector *job = context;
    const struct page_reader *from = &job->drifting;
    struct image sample = {0};
    float *room = NULL;
    sartre_status status;
    ATTEMPT(image_create(&sample, from->columns, MIN(from->rows, BANDS * BAND_ROWS), 1, error));
    const int bands = sample.rows < from->rows ? BANDS : 1, height = sample.rows / bands;
    for (int band = 0; band < bands; band++) {
        const int first = (2 * band + 1) * from->rows / (2 * bands) - height / 2;
        ATTEMPT(from->read(from->context, view, (struct span){first, first + height},
                           image_row(&sample, 0, band * height), error));
    }
    ATTEMPT(ALLOCATE(room, image_count(&sample), error));
    job->baselines[view] = job->settings.bright_air
                               ? (struct baseline){air_level_below_zero(&sample, room), 0}
                               : baseline_of(&sample, job->settings.air, room);
clean_up:
    free(room);
    image_free(&sample);
    return status;
}

/* A view with no usable air gets the baseline of the view before, or else of the first with any. */
static sartre_status lend_baselines(const struct corrector *job, struct error *error)
{
    int lender = 0;
    while (lender < job->drifting.pages && isnan(job->baselines[lender].level))
        lender++;
    if (lender == job->drifting.pages)
        return REFUSE(error, "--air-columns holds no usable ray in any view; choose columns that "
                             "the beam reaches");
    for (int view = 0; view < job->drifting.pages; view++) {
        if (isnan(job->baselines[view].level))
            job->baselines[view] = job->baselines[lender];
        lender = view;
    }
    return SARTRE_OK;
}

static sartre_status read_levelled(const void *context, int view, struct span rows, float *values,
                                   struct error *error)
{
    const struct corrector *job = context;
    const struct baseline baseline = job->baselines[view];
    TRY(job->drifting.read(job->drifting.context, view, rows, values, error));
    FOR_SPAN (row, rows)
        for (int column = 0; column < job->drifting.columns; column++)
            *values++ -= baseline.level + baseline.slope * (float)column;
    return SARTRE_OK;
}

sartre_status air_open(struct corrector *job, struct page_reader *projections, struct error *error)
{
    job->drifting = *projections;
    TRY(ALLOCATE(job->baselines, projections->pages, error));
    TRY(threads_try(projections->pages, measure_view, job, error));
    reader_rest(projections);
    TRY(lend_baselines(job, error));
    projections->read = read_levelled;
    projections->context = job;
    projections->memory.held +=
        MIN(projections->rows, BANDS * BAND_ROWS) * projections->memory.row_bytes;
    return SARTRE_OK;
}
