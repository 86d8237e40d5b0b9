#include "data/prep/blank_views.h"

#include "data/prep/order.h"

#include <math.h>
#include <stdlib.h>

/* Among fewer views, no change from one to the next is sudden. A small object may also cross the
 * field's edge at one step, so empty views need more. */
enum { LEAST_VIEWS = 16, LEAST_FOR_EMPTY = 60 };

/* Of the sampled views. Flats at both ends and in the middle of a scan may be among them. */
enum { MOST_ABSENT = 3 };

/* A row that is being read is judged by about this many columns, so that it costs no time. */
enum { MEASURED_COLUMNS = 64 };

/* A dark row lets a tenth of the usual light through, and an empty one has a fifth of the usual
 * line integrals. A row is as usual if it is within a factor of two in both. */
static const float DARK = 2.3F, EMPTY = 0.2F, USUAL_LIGHT = 0.7F, USUAL_SIZE = 0.5F;

static struct row_size size_of(const float *values, int columns, int stride)
{
    float sum = 0, squares = 0, count = 0, lost = 0;
    for (int i = stride / 2; i < columns; i += stride)
        if (isnan(values[i]))
            lost++;
        else
            sum += values[i], squares += values[i] * values[i], count++;
    return (struct row_size){sum / count, sqrtf(squares / count), lost / (lost + count)};
}

/* An opaque object loses rays too, so `lost` is the least of any view. */
static struct row_size usual_size(const struct image *sample, int row)
{
    float means[SAMPLED_VIEWS], sizes[SAMPLED_VIEWS], lost = 1;
    for (int view = 0; view < sample->pages; view++) {
        const struct row_size size = size_of(image_row(sample, view, row), sample->columns, 1);
        means[view] = size.mean, sizes[view] = size.rms, lost = fminf(lost, size.lost);
    }
    const struct span all = {0, sample->pages};
    return (struct row_size){order_median_in(means, all.end, all),
                             order_median_in(sizes, all.end, all), lost};
}

static bool stays_in_view(const struct blank_views *blanks, const struct image *sample)
{
    int absent = 0;
    for (int view = 0; view < sample->pages; view++)
        absent += size_of(image_row(sample, view, blanks->witness), sample->columns, 1).rms <
                  USUAL_SIZE * blanks->usual[blanks->witness].rms;
    return absent <= MOST_ABSENT;
}

/* The witness has much of the object, but enough light to be told from a dark row. */
static float merit_as_witness(struct row_size usual)
{
    return isnan(usual.mean) ? -INFINITY : usual.mean < DARK ? usual.rms : -usual.mean;
}

sartre_status blank_views_open(struct blank_views *blanks, struct page_reader from,
                               const struct image *sample, bool seeks_empty, struct error *error)
{
    if (from.pages < LEAST_VIEWS)
        return SARTRE_OK;
    *blanks = (struct blank_views){from, .count = sample->rows};
    for (int row = 0; row < sample->rows; row++) {
        blanks->usual[row] = usual_size(sample, row);
        if (merit_as_witness(blanks->usual[row]) > merit_as_witness(blanks->usual[blanks->witness]))
            blanks->witness = row;
    }
    blanks->seeks_empty =
        seeks_empty && from.pages >= LEAST_FOR_EMPTY && stays_in_view(blanks, sample);
    return ALLOCATE(blanks->states, from.pages, error);
}

void blank_views_close(struct blank_views *blanks)
{
    free(blanks->states);
    *blanks = (struct blank_views){0};
}

static enum view_state state_of(const struct blank_views *blanks, struct row_size size,
                                struct row_size usual)
{
    if (!isnan(usual.mean) && !(size.mean < usual.mean + DARK))
        return VIEW_DARK;
    return blanks->seeks_empty && size.rms < EMPTY * usual.rms && size.lost <= usual.lost
               ? VIEW_EMPTY
               : VIEW_SOUND;
}

static sartre_status measure_witness(const struct blank_views *blanks, int view,
                                     struct row_size *size, struct error *error)
{
    const struct page_reader *from = &blanks->from;
    struct image row;
    TRY(image_create(&row, from->columns, 1, 1, error));
    const int first = sample_glanced_row(from->rows, blanks->witness);
    const sartre_status status =
        from->read(from->context, view, (struct span){first, first + 1}, row.values, error);
    *size = size_of(row.values, row.columns, 1);
    image_free(&row);
    return status;
}

/* Moves `last` in steps of 1 or -1 to the end of its run of views that look like `state`. An object
 * that turns edge-on, or leaves the field, does so gradually. So the run is blank only if it ends
 * with the scan or with a usual view, perhaps after one that was caught in part. */
static sartre_status follow_run(const struct blank_views *blanks, enum view_state state, int step,
                                int *last, bool *is_sudden, struct error *error)
{
    const struct row_size usual = blanks->usual[blanks->witness];
    for (int view = *last + step; abs(view - *last) <= 2; view += step) {
        if (view < 0 || view >= blanks->from.pages)
            return SARTRE_OK;
        struct row_size size;
        TRY(measure_witness(blanks, view, &size, error));
        if (size.mean < usual.mean + USUAL_LIGHT && size.rms > USUAL_SIZE * usual.rms)
            return SARTRE_OK;
        const enum view_state own = state_of(blanks, size, usual);
        if (own != state && own != VIEW_SOUND)
            return SARTRE_OK; /* darks beside flats */
        if (own == state && view == *last + step)
            *last = view;
    }
    *is_sudden = false;
    return SARTRE_OK;
}

static sartre_status examine(const struct blank_views *blanks, int view, enum view_state *state,
                             struct error *error)
{
    *state = blanks->states ? blanks->states[view] : VIEW_SOUND;
    if (*state != VIEW_UNEXAMINED)
        return SARTRE_OK;
    struct row_size size;
    TRY(measure_witness(blanks, view, &size, error));
    *state = state_of(blanks, size, blanks->usual[blanks->witness]);
    int first = view, last = view;
    bool is_sudden = true;
    if (*state != VIEW_SOUND) {
        TRY(follow_run(blanks, *state, -1, &first, &is_sudden, error));
        TRY(follow_run(blanks, *state, 1, &last, &is_sudden, error));
    }
    *state = is_sudden ? *state : VIEW_SOUND;
    for (int i = first; i <= last; i++)
        blanks->states[i] = (unsigned char)*state;
    return SARTRE_OK;
}

/* Judged by the glanced rows on both sides. */
static bool is_suspect(const struct blank_views *blanks, int row, const float *values)
{
    const int rows = blanks->from.rows;
    const int above = (int)((int64_t)row * (blanks->count - 1) / MAX(rows - 1, 1));
    const struct row_size a = blanks->usual[above];
    const struct row_size b = blanks->usual[above + (sample_glanced_row(rows, above) < row)];
    const int columns = blanks->from.columns;
    const struct row_size size = size_of(values, columns, divide_up(columns, MEASURED_COLUMNS));
    const float mean = fmaxf(a.mean, b.mean), rms = fminf(a.rms, b.rms);
    return (!isnan(mean) && !(size.mean < mean + DARK / 2)) ||
           (blanks->seeks_empty && size.rms < USUAL_SIZE * rms);
}

sartre_status blank_views_spoil(const struct blank_views *blanks, int view, int row,
                                const float *values, bool *spoilt, struct error *error)
{
    enum view_state state = VIEW_SOUND;
    if (blanks->states && is_suspect(blanks, row, values))
        TRY(examine(blanks, view, &state, error));
    *spoilt = state != VIEW_SOUND;
    return SARTRE_OK;
}

sartre_status blank_views_trim(const struct blank_views *blanks, struct span *views,
                               struct error *error)
{
    enum view_state first = VIEW_DARK, last = VIEW_DARK;
    while (span_count(*views) > 2 && (first != VIEW_SOUND || last != VIEW_SOUND)) {
        TRY(examine(blanks, views->first, &first, error));
        TRY(examine(blanks, views->end - 1, &last, error));
        views->first += first != VIEW_SOUND;
        views->end -= last != VIEW_SOUND;
    }
    return SARTRE_OK;
}

bool view_is_blank(const struct blank_views *blanks, int view)
{
    return blanks->states && blanks->states[view] > VIEW_SOUND;
}
