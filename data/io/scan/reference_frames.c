/* What a scan's detector reads in the open beam and in the dark, from its flats and darks. */
#include "data/io/scan/scan.h"

#include "data/prep/strays.h"

#include <stdio.h>
#include <stdlib.h>

enum { BAND_ROWS = 4, MOST_NAMED = 8 };

/* The flats, or the darks. */
struct frames {
    const char *kind;
    const struct sequence *sequence;
    enum page_layout layout;
    struct frame_maps maps;
    int *sets; /* NULL, or [frame]: the page of the drift that it belongs to */
};

static sartre_status map_frames(struct frames *frames, struct error *error)
{
    const struct sequence *sequence = frames->sequence;
    if (sequence->stored.pages == 0)
        return SARTRE_OK;
    const int rows = sequence_rows(sequence, frames->layout), bands = MIN(rows, MAP_BANDS);
    const int height = MIN(rows / bands, BAND_ROWS);
    frames->maps.count = sequence_views(sequence, frames->layout);
    sartre_status status = ALLOCATE(frames->maps.list, frames->maps.count, error);
    for (int band = 0; band < bands && status == SARTRE_OK; band++) {
        const int first = (2 * band + 1) * rows / (2 * bands) - height / 2;
        struct image sample = {0};
        status = sequence_read(sequence, frames->layout, (struct span){first, first + height},
                               &sample, error);
        if (status == SARTRE_OK)
            status = maps_measure(&frames->maps, band, &sample, error);
        image_free(&sample);
    }
    return status;
}

/* A rough white level, good enough to tell a lit frame from a dark before --white auto is known. */
static sartre_status glimpse_white(const struct sequence *views, float *white, struct error *error)
{
    const struct page_reader reader = sequence_reader(views);
    struct frame_map map = {0};
    struct image sample;
    TRY(image_create(&sample, reader.columns, 1, 1, error));
    sartre_status status = reader_fill(&reader, 0, reader.rows / 2, &sample, error);
    if (status == SARTRE_OK)
        status = maps_measure(&(struct frame_maps){&map, 1}, 0, &sample, error);
    image_free(&sample);
    *white = map_peak(&map);
    return status;
}

static void name_strays(const struct frames *frames, const struct notes *notes)
{
    const struct sequence *sequence = frames->sequence;
    const bool own_files =
        frames->layout != LAYOUT_SINOGRAMS && sequence->image_files == frames->maps.count;
    struct name_list names = {0};
    int count = 0;
    for (int i = 0; i < frames->maps.count; i++) {
        char number[16];
        snprintf(number, sizeof number, "%d", i + 1);
        if (frames->maps.list[i].stray && ++count <= MOST_NAMED)
            name_list_add(&names, own_files ? sequence->files.list[i] : number);
    }
    const char *more = count > MOST_NAMED ? " and more" : "";
    if (count > 0 && own_files)
        warn(notes, "left out %d of the %d %ss, as unlike the others: %s%s", count,
             frames->maps.count, frames->kind, names.text, more);
    else if (count > 0)
        warn(notes, "%s: left out %s%s %s%s of %d (counting from 1), as unlike the others",
             sequence->files.list[0], frames->kind, count > 1 ? "s" : "", names.text, more,
             frames->maps.count);
}

/* A flat's moment, within the scan. */
static double moment_of(const struct scan *scan, int flat)
{
    return fmin(fmax(scan->flat_moments[flat], -0.5), scan->geometry.view_count - 0.5);
}

/* The scan's length is cut into a few parts, and the flats of each make one set. */
static int part_of(const struct scan *scan, int flat)
{
    return (int)lround((MOST_FLAT_SETS - 1) * (moment_of(scan, flat) + 0.5) /
                       scan->geometry.view_count);
}

int reference_flat_sets(const struct scan *scan)
{
    if (!scan->flat_moments || scan_reference_layout(scan, &scan->flats) == LAYOUT_SINOGRAMS)
        return 0;
    unsigned parts = 0;
    for (int flat = 0; flat < scan->flat_count; flat++) {
        if (isnan(scan->flat_moments[flat]))
            return 0;
        parts |= 1U << part_of(scan, flat);
    }
    return __builtin_popcount(parts) > 1 ? __builtin_popcount(parts) : 0;
}

/* Sorts the flats into sets, and creates the drift if more than one set has flats to use. */
static sartre_status plan_drift(struct scan *scan, struct frames *flats,
                                const struct page_reader *reader, const struct notes *notes,
                                struct error *error)
{
    if (reference_flat_sets(scan) == 0)
        return SARTRE_OK;
    struct drift *drift = &scan->levels.drift;
    TRY(ALLOCATE(flats->sets, flats->maps.count, error));
    int sets = 0;
    for (int part = 0; part < MOST_FLAT_SETS; part++) {
        double sum = 0, count = 0;
        for (int flat = 0; flat < flats->maps.count; flat++)
            if (part_of(scan, flat) == part && !flats->maps.list[flat].stray)
                flats->sets[flat] = sets, sum += moment_of(scan, flat), count++;
        if (count > 0)
            drift->moments[sets++] = sum / count;
    }
    if (sets < 2)
        return SARTRE_OK;
    tell(notes, SARTRE_REMARK, "interpolating between the flats from %d moments of the scan", sets);
    return image_create(&drift->flats, reader->columns, reader->rows, sets, error);
}

enum { ALL_SETS = -1 };

/* Averages each pixel's finite values over a set's frames that are not strays. A pixel that has
 * none takes the `fallback`, if there is one. */
static void average_rows(const struct image *rows, const struct frames *frames, int set,
                         const float *fallback, float *mean)
{
    for (int64_t i = 0; i < (int64_t)rows->rows * rows->columns; i++) {
        double sum = 0, count = 0;
        for (int frame = 0; frame < rows->pages; frame++) {
            if (frames->maps.list[frame].stray || (set != ALL_SETS && frames->sets[frame] != set))
                continue;
            const float value = image_row(rows, frame, 0)[i];
            if (isfinite(value))
                sum += value, count++;
        }
        mean[i] = count == 0 && fallback ? fallback[i] : (float)(sum / count);
    }
}

/* Creates the mean of all frames, and fills each page of `sets` with the mean of that set. */
static sartre_status average(const struct frames *frames, struct span rows,
                             const struct page_reader *reader, struct image *mean,
                             const struct image *sets, struct error *error)
{
    if (frames->maps.count == 0)
        return SARTRE_OK;
    const int band = reader_band(reader, frames->maps.count);
    sartre_status status = image_create(mean, reader->columns, reader->rows, 1, error);
    for (int first = rows.first; first < rows.end && status == SARTRE_OK; first += band) {
        struct image some = {0};
        status = sequence_read(frames->sequence, frames->layout,
                               (struct span){first, MIN(first + band, rows.end)}, &some, error);
        float *all = image_row(mean, 0, first - rows.first);
        if (status == SARTRE_OK)
            average_rows(&some, frames, ALL_SETS, NULL, all);
        for (int set = 0; set < sets->pages && status == SARTRE_OK; set++)
            average_rows(&some, frames, set, all, image_row(sets, set, first - rows.first));
        image_free(&some);
    }
    return status;
}

sartre_status reference_frames_read(struct scan *scan, const struct page_reader *reader,
                                    const struct notes *notes, struct error *error)
{
    struct frames flats = {"flat", &scan->flats, scan_reference_layout(scan, &scan->flats),
                           .sets = NULL};
    struct frames darks = {"dark", &scan->darks, scan_reference_layout(scan, &scan->darks),
                           .sets = NULL};
    float white = (float)scan->levels.white;
    enum strays_verdict verdict;
    sartre_status status;
    ATTEMPT(map_frames(&flats, error));
    ATTEMPT(map_frames(&darks, error));
    if (scan->levels.white == WHITE_AUTO && darks.maps.count > 1)
        ATTEMPT(glimpse_white(&scan->views, &white, error));
    ATTEMPT(strays_find(&flats.maps, &darks.maps, white, &verdict, error));
    if (verdict == STRAYS_NO_BEAM)
        ATTEMPT(REFUSE(error, "%s: the flats are no brighter than %s; check --flats and --darks",
                       scan->flats.files.list[0], darks.maps.count > 0 ? "the darks" : "0"));
    if (verdict == STRAYS_SPLIT)
        ATTEMPT(REFUSE(error,
                       "%s: some flats are over twice as bright as others, and none are the "
                       "majority; give those that match the views with --flats, or --white",
                       scan->flats.files.list[0]));
    name_strays(&flats, notes);
    name_strays(&darks, notes);
    ATTEMPT(plan_drift(scan, &flats, reader, notes, error));
    ATTEMPT(
        average(&flats, scan->rows, reader, &scan->levels.flat, &scan->levels.drift.flats, error));
    status = average(&darks, scan->rows, reader, &scan->levels.dark, &(struct image){0}, error);
clean_up:
    free(flats.sets);
    free(flats.maps.list);
    free(darks.maps.list);
    return status;
}
