#include "data/io/scan/weight_file.h"

#include "data/threads.h"

#include <stdlib.h>

/* Means of variances up to this stay within float32. */
static const double LARGEST_VARIANCE = 1e30;

static bool fits(const struct weight_file *file, const struct scan *scan)
{
    return file->pages.stored.columns == scan->views.stored.columns &&
           sequence_rows(&file->pages, file->layout) == scan->detector_rows &&
           sequence_views(&file->pages, file->layout) == scan->geometry.view_count;
}

sartre_status weight_file_open(struct weight_file *file, const char *path,
                               const struct image *array, const struct scan *scan,
                               const struct notes *notes, struct error *error)
{
    struct sequence *pages = &file->pages;
    TRY(sequence_open_or_borrow(pages, &(struct paths){(char **)&path, 1}, array, path, notes,
                                error));
    if (scan->views.is_transposed)
        TRY(sequence_transpose(pages, error));
    pages->rows_flipped = scan->views.rows_flipped;
    pages->columns_flipped = scan->views.columns_flipped;
    pages->columns = scan->columns;
    file->rows = scan->rows;
    file->layout = scan->layout;
    if (!fits(file, scan))
        file->layout = scan->layout == LAYOUT_SINOGRAMS ? LAYOUT_PROJECTIONS : LAYOUT_SINOGRAMS;
    if (!fits(file, scan))
        return REFUSE(error,
                      "%s: has %d pages of %d x %d, but the scan has %d views of %d x %d pixels; "
                      "give --ray-weights a weight for each, before --crop, --rows and --bin",
                      path, pages->stored.pages, pages->stored.columns, pages->stored.rows,
                      scan->geometry.view_count, scan->views.stored.columns, scan->detector_rows);
    return SARTRE_OK;
}

struct survey {
    const struct sequence *pages;
    struct page_survey {
        double largest, sum;
        bool has_zeros;
    } * found;
};

static sartre_status survey_page(void *context, int index, struct error *error)
{
    const struct survey *survey = context;
    const struct page_reader *stored = &survey->pages->stored;
    struct page_survey found = {0};
    struct image page;
    TRY(image_create(&page, stored->columns, stored->rows, 1, error));
    sartre_status status;
    ATTEMPT(stored->read(stored->context, index, (struct span){0, page.rows}, page.values, error));
    for (int64_t i = 0; i < image_count(&page); i++) {
        const float weight = page.values[i];
        if (!(weight >= 0 && isfinite(weight)))
            ATTEMPT(REFUSE(error,
                           "%s: has a weight of %g in page %d, row %d, column %d; --ray-weights "
                           "must be finite and not negative, and 0 leaves a ray out",
                           survey->pages->files.list[0], weight, index, (int)(i / page.columns),
                           (int)(i % page.columns)));
        found.largest = MAX(found.largest, weight);
        found.sum += weight;
        found.has_zeros |= weight == 0;
    }
    survey->found[index] = found;
clean_up:
    image_free(&page);
    return status;
}

static sartre_status survey_file(struct weight_file *file, struct error *error)
{
    const struct page_reader *stored = &file->pages.stored;
    struct survey survey = {&file->pages, NULL};
    TRY(ALLOCATE(survey.found, stored->pages, error));
    const sartre_status status = threads_try(stored->pages, survey_page, &survey, error);
    for (int i = 0; i < stored->pages; i++) {
        file->largest = fmax(file->largest, survey.found[i].largest);
        file->mean += survey.found[i].sum / stored->pages / stored->rows / stored->columns;
        file->has_zeros |= survey.found[i].has_zeros;
    }
    free(survey.found);
    if (status == SARTRE_OK && file->largest == 0)
        return REFUSE(error, "%s: all its weights are 0; give --ray-weights some rays to use",
                      file->pages.files.list[0]);
    return status;
}

static struct span on_detector(const struct weight_file *file, struct span rows)
{
    return (struct span){file->rows.first + rows.first, file->rows.first + rows.end};
}

static sartre_status load_rows(const void *context, struct span rows, struct image *image,
                               struct error *error)
{
    const struct weight_file *file = context;
    return sequence_read(&file->pages, file->layout, on_detector(file, rows), image, error);
}

static sartre_status read_variances(const void *context, int view, struct span rows, float *values,
                                    struct error *error)
{
    const struct weight_file *file = context;
    const struct page_reader views = sequence_reader(&file->pages);
    TRY(file->cache ? row_cache_read(file->cache, view, rows, values, error)
                    : views.read(views.context, view, on_detector(file, rows), values, error));
    for (int64_t i = 0; i < (int64_t)span_count(rows) * views.columns; i++)
        values[i] = values[i] > 0 ? (float)MIN(file->largest / values[i], LARGEST_VARIANCE) : NAN;
    return SARTRE_OK;
}

sartre_status weight_file_read(struct weight_file *file, struct page_reader *scan,
                               struct page_reader *variances, struct error *error)
{
    TRY(survey_file(file, error));
    if (file->layout == LAYOUT_SINOGRAMS) {
        TRY(row_cache_create(&file->cache, scan->rows, 1, load_rows, file, error));
        *(scan->memory.cache ? &scan->memory.second_cache : &scan->memory.cache) = file->cache;
        scan->memory.row_bytes += INT64_C(4) * file->pages.stored.columns * scan->pages;
    }
    *variances = *scan;
    variances->read = read_variances;
    variances->context = file;
    return SARTRE_OK;
}

void weight_file_close(struct weight_file *file)
{
    row_cache_free(file->cache);
    sequence_close(&file->pages);
}
