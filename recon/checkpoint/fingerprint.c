#include "recon/checkpoint/fingerprint.h"

#include "data/checksum.h"
#include "data/sample.h"
#include "recon/solvers/settings.h"

#include <stdlib.h>

static sartre_status read_and_note(const void *context, int view, struct span rows, float *values,
                                   struct error *error)
{
    const struct watch *watch = context;
    const struct page_reader *from = &watch->from;
    const int64_t columns = from->columns;
    TRY(from->read(from->context, view, rows, values, error));
    FOR_SPAN (row, rows)
        atomic_store_explicit(&watch->row_sums[(int64_t)view * from->rows + row],
                              checksum(0, values + (row - rows.first) * columns, 4 * columns),
                              memory_order_relaxed);
    return SARTRE_OK;
}

static void add_page(void *context, const struct image *page)
{
    uint32_t *sum = context;
    *sum = checksum(*sum, page->values, 4 * image_count(page));
}

sartre_status fingerprint_sum_start(const struct problem *problem, const struct method *method,
                                    uint32_t *sum, struct error *error)
{
    const struct span pages = {0, problem->start.pages};
    return method->start == START_GIVEN
               ? sample_each_page(&problem->start, pages, add_page, sum, error)
               : SARTRE_OK;
}

uint32_t fingerprint_of_grid(struct grid grid, struct margins margins)
{
    const double sizes[] = {grid.nx,      grid.ny,        grid.nz,      grid.voxel,
                            grid.spacing, margins.around, margins.above};
    return checksum(0, sizes, sizeof sizes);
}

sartre_status fingerprint_mark(struct fingerprint *fingerprint, const char *name, uint32_t sum,
                               struct error *error)
{
    return json_object_set_new(fingerprint->marks, name, json_real(sum)) == 0
               ? SARTRE_OK
               : FAIL(error, "out of host memory");
}

sartre_status fingerprint_begin(struct fingerprint *fingerprint, const struct problem *problem,
                                const struct method *method, struct error *error)
{
    const struct geometry *geometry = problem->geometry;
    const double detector[] = {geometry->beam, geometry->columns, geometry->rows};
    uint32_t views = checksum(checksum(0, detector, sizeof detector), geometry->views,
                              geometry->view_count * (int64_t)sizeof *geometry->views);
    if (geometry->middle[0] != 0 || geometry->middle[1] != 0)
        views = checksum(views, geometry->middle, sizeof geometry->middle);
    struct method lasting = *method;
    lasting.tolerance = lasting.iterations = 0;
    lasting.window = method->start == START_FBP ? method->window : 0;
    lasting.cutoff = method->start == START_FBP ? method->cutoff : 0;
    lasting.adaptive = method->start == START_FBP ? method->adaptive : 0;
    uint32_t start = 0;
    TRY(fingerprint_sum_start(problem, method, &start, error));
    fingerprint->marks = json_pack("{s:f, s:f, s:o}", "geometry", (double)views, "grid",
                                   (double)fingerprint_of_grid(problem->grid, problem->margins),
                                   "method", settings_values(&lasting, SETTINGS_ACTIVE));
    return fingerprint_mark(fingerprint, "starting values", start, error);
}

sartre_status fingerprint_watch(struct watch *watch, struct page_reader *reader,
                                struct error *error)
{
    watch->from = *reader;
    reader->read = read_and_note;
    reader->context = watch;
    return ALLOCATE(watch->row_sums, (int64_t)reader->pages * reader->rows, error);
}

static uint32_t sum_of(const struct watch *watch, const struct ranks *ranks)
{
    const int64_t rows = (int64_t)watch->from.pages * watch->from.rows;
    ranks_combine(ranks, MAX_UNSIGNED, watch->row_sums, rows);
    return checksum(0, watch->row_sums, 4 * rows);
}

sartre_status fingerprint_finish(struct fingerprint *fingerprint, const struct ranks *ranks,
                                 struct error *error)
{
    TRY(fingerprint_mark(fingerprint, "data", sum_of(&fingerprint->data, ranks), error));
    if (!fingerprint->weights.row_sums)
        return SARTRE_OK;
    return fingerprint_mark(fingerprint, "ray weights", sum_of(&fingerprint->weights, ranks),
                            error);
}

void fingerprint_free(struct fingerprint *fingerprint)
{
    json_decref(fingerprint->marks);
    free(fingerprint->data.row_sums);
    free(fingerprint->weights.row_sums);
}
