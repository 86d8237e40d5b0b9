/* Reads a scan's pixels as line integrals. */
#include "data/io/scan/scan.h"

#include "data/prep/air_level.h"
#include "data/prep/counts.h"
#include "data/prep/flat_faults.h"
#include "data/sample.h"

/* The rows that a cache unpacks at once from views compressed together, unless it takes all. */
enum { INTERLEAVED_ROWS = 16 };

/* The brightest that air may be, over the flats. More is another exposure, and not drift. */
static const double BRIGHTEST_AIR = 1.5;

/* Counts have some pixel that is brighter than this, over the flats. */
static const double DIMMEST_VIEW = 0.02;

/* The gaps between a detector's modules may read as saturated, and take up to this share of it. */
static const double MOST_MASKED = 0.1;

static sartre_status load_rows(const void *context, struct span rows, struct image *image,
                               struct error *error)
{
    const struct scan *scan = context;
    const int skipped = scan->rows.first;
    return sequence_read(&scan->views, scan->layout,
                         (struct span){skipped + rows.first, skipped + rows.end}, image, error);
}

static sartre_status read_raw(const void *context, int view, struct span rows, float *values,
                              struct error *error)
{
    const struct scan *scan = context;
    const int skipped = scan->rows.first;
    if (scan->cache)
        return row_cache_read(scan->cache, view, rows, values, error);
    const struct page_reader views = sequence_reader(&scan->views);
    return views.read(views.context, view, (struct span){skipped + rows.first, skipped + rows.end},
                      values, error);
}

static sartre_status read_converted(const void *context, int view, struct span rows, float *values,
                                    struct error *error)
{
    const struct scan *scan = context;
    const int columns = span_count(scan->columns);
    TRY(read_raw(scan, view, rows, values, error));
    FOR_SPAN (row, rows)
        attenuation_of_row(values + (int64_t)(row - rows.first) * columns, columns, view, row,
                           &scan->levels);
    return SARTRE_OK;
}

static sartre_status read_view(const void *context, int view, struct span rows, float *values,
                               struct error *error)
{
    const struct scan *scan = context;
    const int columns = span_count(scan->columns);
    TRY(read_raw(scan, view, rows, values, error));
    FOR_SPAN (row, rows) {
        const int dropped = attenuation_of_row(values, columns, view, row, &scan->levels);
        bool is_blank;
        TRY(blank_views_spoil(&scan->blanks, view, row, values, &is_blank, error));
        for (int i = 0; is_blank && i < columns; i++)
            values[i] = NAN;
        atomic_store_explicit(&scan->dropped[(int64_t)view * span_count(scan->rows) + row],
                              is_blank ? columns : dropped, memory_order_relaxed);
        values += columns;
    }
    return SARTRE_OK;
}

static sartre_status check_sample(const struct scan *scan, const struct image *sample,
                                  const struct scan_source *source, struct error *error)
{
    const bool unstated = source->values == VALUES_UNSTATED && !levels_given(&scan->levels);
    const bool is_array = source->array != NULL;
    const struct statistics statistics = image_statistics(sample);
    if (scan->flats_by_name && source->values == VALUES_UNSTATED &&
        (statistics.finite == 0 || expf(-statistics.low) < DIMMEST_VIEW))
        return REFUSE(
            error,
            "%s: is far too dark for the flats that lie beside it, so it may be corrected "
            "already; say what it is with --values",
            scan->views.files.list[0]);
    if (statistics.finite == 0)
        return REFUSE(error, "%s: no ray has a usable value; check --flats, --darks and --values",
                      scan->views.files.list[0]);
    if (scan->flat_count > 0 && !source->any_level && exp(-brighter_side(sample)) > BRIGHTEST_AIR)
        return REFUSE(error,
                      "%s: the air in the views is %.2g times as bright as these flats; give "
                      "--flats of the same exposure, or add --air-columns",
                      scan->flats.files.list[0], exp(-brighter_side(sample)));
    enum appearance appearance = LIKE_ATTENUATION;
    if (unstated)
        TRY(appearance_of(sample, &appearance, error));
    /* The library asks for line integrals, so an array is refused only if it is clearly counts. */
    if (appearance == LIKE_COUNTS || (appearance == PERHAPS_COUNTS && !is_array))
        return REFUSE(error,
                      "%s: it has no air at 0, as line integrals would, so it looks like counts; "
                      "add --flats, --white auto or --white N, or say what it is with --values",
                      scan->views.files.list[0]);
    if (appearance == LIKE_NEGATIVE && !is_array)
        return REFUSE(error,
                      "%s: its object is below 0, as in a logarithm without its minus; negate "
                      "it, or add --values attenuation --min none",
                      scan->views.files.list[0]);
    if (appearance == LIKE_TRANSMISSION && !is_array)
        return REFUSE(error,
                      "%s: it is brightest at an edge, where air is expected, so it looks like "
                      "counts or transmission; add --white auto, or say what it is with --values",
                      scan->views.files.list[0]);
    return SARTRE_OK;
}

struct page_reader scan_reader(const struct scan *scan, const struct scan_source *source)
{
    struct page_reader reader = {span_count(scan->columns),
                                 span_count(scan->rows),
                                 sequence_views(&scan->views, scan->layout),
                                 read_view,
                                 scan,
                                 .memory = {.room = source->room, .peers = source->peers}};
    const int references =
        (scan->flat_count > 0) + reference_flat_sets(scan) + (scan->dark_count > 0);
    reader.memory.held = INT64_C(4) * reader.rows * (references * reader.columns + reader.pages);
    if (scan->layout == LAYOUT_SINOGRAMS || scan->views.read_together)
        reader.memory.row_bytes = INT64_C(4) * scan->views.stored.columns * reader.pages;
    return reader;
}

static sartre_status open_cache(struct scan *scan, bool few_rows, struct page_reader *reader,
                                struct error *error)
{
    const int fitting = reader_band(reader, 1);
    const int block_rows = !scan->views.read_together             ? 1
                           : fitting == reader->rows && !few_rows ? fitting
                                                                  : MIN(fitting, INTERLEAVED_ROWS);
    TRY(row_cache_create(&scan->cache, reader->rows, block_rows, load_rows, scan, error));
    reader->memory.cache = scan->cache;
    return SARTRE_OK;
}

static sartre_status find_faults(struct scan *scan, struct page_reader reader,
                                 const struct image *sample, struct error *error)
{
    if (scan->flat_count > 0)
        TRY(air_is_bright(sample, &scan->air_is_bright, error));
    reader.read = read_converted;
    return blank_views_open(&scan->blanks, reader, sample,
                            scan_is_circle(scan) && !scan->shifts.values, error);
}

sartre_status scan_read(struct scan *scan, const struct scan_source *source,
                        struct page_reader *reader, const struct notes *notes, struct error *error)
{
    *reader = scan_reader(scan, source);
    /* A header's level is checked on the whole detector, so any choice of rows gets the same. */
    struct page_reader raw = sequence_reader(&scan->views);
    raw.memory.room = source->room;
    if (scan->white_inferred)
        TRY(white_level_find(scan, raw, notes, error));
    TRY(reference_frames_read(scan, reader, notes, error));
    const double saturated = flat_saturated_share(&scan->levels);
    if (saturated > MOST_MASKED)
        warn(notes,
             "warning: %.0f%% of the flats' pixels are at the detector's largest count. If they "
             "are saturated, the volume will have rings, and values that are too low",
             100 * saturated);
    if (!source->keeps_faults)
        TRY(flat_drop_dead_pixels(&scan->levels, error));
    TRY(ALLOCATE(scan->dropped, (int64_t)reader->pages * reader->rows, error));
    if (reader->memory.row_bytes > 0)
        TRY(open_cache(scan, source->few_rows, reader, error));
    raw = *reader;
    raw.read = read_raw;
    if (scan->levels.white == WHITE_AUTO)
        TRY(white_level_find(scan, raw, notes, error));

    struct image sample = {0};
    sartre_status status = sample_glance(reader, &sample, error);
    if (status == SARTRE_OK) {
        scan->levels.absurd = attenuation_find_absurd(&sample);
        status = check_sample(scan, &sample, source, error);
    }
    if (status == SARTRE_OK && !source->keeps_faults && levels_given(&scan->levels))
        status = find_faults(scan, *reader, &sample, error);
    image_free(&sample);
    return status;
}

int64_t scan_dropped_rays(const struct scan *scan)
{
    int64_t sum = 0;
    for (int64_t i = 0;
         scan->dropped && i < (int64_t)scan->geometry.view_count * span_count(scan->rows); i++)
        sum += scan->dropped[i];
    return sum;
}
