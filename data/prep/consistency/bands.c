#include "data/prep/consistency/bands.h"

#include "data/prep/consistency/clean.h"
#include "data/threads.h"

#include <stdlib.h>

enum { CANDIDATES = 17, PROBED_VIEWS = 5, MAX_HEIGHT = 8 };

/* This many degrees from the source's plane, a cone's band counts half. */
#define CONE_TOLERANCE 1.0

/* A tilted detector as geometry_fill_orbit lays it out. */
struct slant {
    double cosine, sine;
    double aspect;      /* a row's height in columns */
    double middle;      /* column */
    double home, drift; /* the row that the bands are aligned with, and the columns by which the
                           axis moves from there to the row of orbit.center */
};

static struct slant slant_of(const struct turning *scan)
{
    const struct orbit *orbit = &scan->orbit;
    const double last = scan->projections.rows - 1, tilt = orbit->tilt * DEGREE;
    const bool fan = scan->beam == BEAM_FAN;
    const double pivot = fan ? last / 2 : orbit->center_row;
    const double home = scan->beam == BEAM_CONE ? fmin(fmax(pivot, 0), last) : last / 2;
    return (struct slant){.cosine = cos(tilt),
                          .sine = sin(tilt),
                          .aspect = fan ? orbit->sod / orbit->sdd : 1,
                          .middle = (scan->projections.columns - 1) / 2.0,
                          .home = home,
                          .drift = tan(tilt) * (pivot - home)};
}

double bands_to_center(const struct turning *scan, double column)
{
    const struct slant slant = slant_of(scan);
    return slant.middle + (column - slant.middle) / slant.cosine + slant.drift;
}

struct reading {
    const struct turning *scan;
    const struct arc *arc;
    struct slant slant;
    int height;
    int tops[CANDIDATES]; /* each band's first row, in the middle column */
    struct image *lines;  /* [band][view][column], of views spread evenly over the arc */
    int band;             /* that is being read */
};

/* The band's rows at a distance from the middle column. It slides along the detector's edge. */
static struct span rows_at(const struct reading *reading, int top, double along)
{
    const double row = round(top - along * reading->slant.sine / reading->slant.aspect);
    const int first = (int)fmin(fmax(row, 0), reading->scan->projections.rows - reading->height);
    return (struct span){first, first + reading->height};
}

/* The mean of a column's rows, interpolated between columns. */
static float mean_at(const float *pixels, int columns, int rows, double column)
{
    if (!(column >= 0 && column <= columns - 1))
        return NAN;
    const float *left = pixels + (int)column, fraction = (float)(column - (int)column);
    float sum = 0;
    for (int row = 0; row < rows; row++, left += columns)
        sum += fraction > 0 ? left[0] + fraction * (left[1] - left[0]) : left[0];
    return sum / (float)rows;
}

static void sample_band(const struct reading *reading, int top, const struct image *pixels,
                        int first_row, float *line)
{
    const struct slant slant = reading->slant;
    const double rise = (top + (reading->height - 1) / 2.0 - slant.home) * slant.aspect;
    const double middle = slant.middle + rise * slant.sine / slant.cosine;
    for (int i = 0; i < pixels->columns; i++) {
        const double along = i - slant.middle;
        const int row = slant.sine == 0 ? top : rows_at(reading, top, along).first;
        line[i] = mean_at(image_row(pixels, 0, row - first_row), pixels->columns, reading->height,
                          middle + along * slant.cosine);
    }
}

static sartre_status read_line(void *context, int view, struct error *error)
{
    const struct reading *reading = context;
    const struct page_reader *reader = &reading->scan->projections;
    const struct image *lines = reading->lines;
    const int band = reading->band, top = reading->tops[band];
    const int page = reading->arc->stations[view * reading->arc->count / lines->rows].view;
    const struct span left = rows_at(reading, top, -reading->slant.middle);
    const struct span right = rows_at(reading, top, reading->slant.middle);
    const struct span rows = {MIN(left.first, right.first), MAX(left.end, right.end)};

    struct image pixels = {0};
    TRY(image_create(&pixels, reader->columns, span_count(rows), 1, error));
    const sartre_status status = reader->read(reader->context, page, rows, pixels.values, error);
    if (status == SARTRE_OK) {
        for (int64_t i = 0; i < image_count(&pixels); i++)
            pixels.values[i] = isfinite(pixels.values[i]) ? pixels.values[i] : NAN;
        for (int row = 0; row < pixels.rows; row++)
            clean_line(image_row(&pixels, 0, row), pixels.columns);
        sample_band(reading, top, &pixels, rows.first, image_row(lines, band, view));
    }
    image_free(&pixels);
    return status;
}

static sartre_status read_lines(struct reading *reading, int bands, int views, struct image *lines,
                                struct error *error)
{
    TRY(image_create(lines, reading->scan->projections.columns, views, bands, error));
    reading->lines = lines;
    for (reading->band = 0; reading->band < bands; reading->band++) {
        TRY(threads_try(views, read_line, reading, error));
        reader_rest(&reading->scan->projections);
    }
    return SARTRE_OK;
}

/* Bands that share no row: spread evenly, or on a cone crowded round the source's plane. */
static int list_candidates(struct reading *reading)
{
    const int last = reading->scan->projections.rows - reading->height;
    const double home = fmin(fmax(reading->slant.home - (reading->height - 1) / 2.0, 0), last);
    int count = 0;
    for (int i = 0; i < CANDIDATES; i++) {
        const double place = (2.0 * i + 1) / CANDIDATES - 1;
        const double share = reading->scan->beam == BEAM_CONE ? place * fabs(place) : place;
        const int top = (int)lround(home + share * (share < 0 ? home : last - home));
        if (count == 0 || top >= reading->tops[count - 1] + reading->height)
            reading->tops[count++] = top;
    }
    return count;
}

/* The product of slopes that share no pixel: edges add to it, and noise and stripes do not. */
static double sharpness(const struct image *lines, int band)
{
    const int lag = MAX(4, lines->columns / 128);
    double sum = 0;
    for (int view = 0; view < lines->rows; view++) {
        const float *line = image_row(lines, band, view);
        for (int i = 0; i + lag + lag / 2 < lines->columns; i++) {
            const float *at = line + i, *next = at + lag / 2;
            const double product = (double)(at[lag] - at[0]) * (next[lag] - next[0]);
            sum += isnan(product) ? 0 : product;
        }
    }
    return fmax(sum, 0);
}

/* Away from the source's plane, conjugate rays of a cone cross different parts of the object. */
static double trust(const struct reading *reading, int top)
{
    const struct orbit *orbit = &reading->scan->orbit;
    if (reading->scan->beam != BEAM_CONE)
        return 1;
    const double rows = top + (reading->height - 1) / 2.0 - orbit->center_row;
    return 1 / (1 + pow(rows * orbit->pixel / orbit->sdd / (CONE_TOLERANCE * DEGREE), 2));
}

/* Keeps the best candidates, except those far poorer than the first, and returns their number. */
static int keep_best(struct reading *reading, const struct image *probes, int limit)
{
    const struct reading all = *reading;
    double merits[CANDIDATES] = {0}, least = 0;
    for (int i = 0; i < probes->pages; i++) {
        merits[i] = sharpness(probes, i) * trust(reading, all.tops[i]);
        least = fmax(least, merits[i] / 4);
    }
    int count = 0;
    for (; count < limit; count++) {
        int best = 0;
        for (int i = 1; i < probes->pages; i++)
            best = merits[i] > merits[best] ? i : best;
        if (merits[best] < least)
            break;
        reading->tops[count] = all.tops[best];
        merits[best] = -1;
    }
    return count;
}

sartre_status bands_read(const struct turning *scan, const struct arc *arc, int limit,
                         struct image *sinograms, struct error *error)
{
    const int height = MIN(divide_up(scan->projections.rows, 64), MAX_HEIGHT);
    struct reading reading = {scan, arc, slant_of(scan), .height = height};
    struct image probes = {0};
    const sartre_status status =
        read_lines(&reading, list_candidates(&reading), PROBED_VIEWS, &probes, error);
    const int count = status == SARTRE_OK ? keep_best(&reading, &probes, limit) : 0;
    image_free(&probes);
    TRY(status);
    TRY(read_lines(&reading, count, arc->count, sinograms, error));
    for (int band = 0; band < count; band++)
        TRY(clean_stripes(sinograms, band, error));
    return SARTRE_OK;
}
