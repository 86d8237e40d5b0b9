#include "data/prep/consistency/bands.h"

#include "data/threads.h"

/* A tilted detector as geometry_fill_orbit lays it out. */
struct slant {
    double cosine, sine;
    double aspect; /* a row's height in columns */
    double middle; /* the middle column */
    /* `home` is the row whose columns the sinograms use. `drift` is how many columns the axis moves
     * from that row to the row in which orbit.center is measured. */
    double home, drift;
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
    const struct bands *bands;
    struct slant slant;
    const struct station *stations;
    struct image *lines; /* [band][station][column] */
    struct span wanted;  /* the bands that are being read */
};

/* A band's rows at `along` columns from the middle. A tilted band stops at the detector's edge. */
static struct span rows_at(const struct reading *reading, int band, double along)
{
    const int height = reading->bands->height;
    const double row =
        round(reading->bands->tops[band] - along * reading->slant.sine / reading->slant.aspect);
    const int first = (int)fmin(fmax(row, 0), reading->scan->projections.rows - height);
    return (struct span){first, first + height};
}

static struct span rows_of(const struct reading *reading, int band)
{
    return span_hull(rows_at(reading, band, -reading->slant.middle),
                     rows_at(reading, band, reading->slant.middle));
}

/* The mean of a band's rays along a line parallel to the axis, interpolated between columns. */
static float slanting_mean(const struct reading *reading, int band, const struct image *pixels,
                           int first_row, double along)
{
    const struct slant slant = reading->slant;
    const struct span rows = rows_at(reading, band, along);
    const double at_home = slant.middle + along / slant.cosine;
    const double lean = slant.aspect * slant.sine / slant.cosine;
    float sum = 0, count = 0;
    FOR_SPAN (row, rows) {
        const double column = at_home + (row - slant.home) * lean;
        if (!(column >= 0 && column <= pixels->columns - 1))
            return NAN;
        const float *left = image_row(pixels, 0, row - first_row) + (int)column;
        const float fraction = (float)(column - (int)column);
        const float value = fraction > 0 ? left[0] + fraction * (left[1] - left[0]) : left[0];
        sum += isfinite(value) ? value : 0;
        count += isfinite(value) ? 1.0F : 0;
    }
    return count > 0 ? sum / count : NAN;
}

/* An upright band is a plain mean of rows. Tilted bands, and columns with a NaN, take more work. */
static void sample_band(const struct reading *reading, int band, const struct image *pixels,
                        int first_row, float *line)
{
    const bool upright = reading->slant.sine == 0;
    const struct span rows = rows_at(reading, band, 0);
    const float share = 1 / (float)span_count(rows);
    for (int row = rows.first; upright && row < rows.end; row++) {
        const float *values = image_row(pixels, 0, row - first_row);
        for (int i = 0; i < pixels->columns; i++)
            line[i] += share * values[i];
    }
    for (int i = 0; i < pixels->columns; i++)
        if (!upright || !isfinite(line[i]))
            line[i] = slanting_mean(reading, band, pixels, first_row, i - reading->slant.middle);
    clean_line(line, pixels->columns);
}

static sartre_status read_together(const struct reading *reading, int station, struct span bands,
                                   struct span rows, struct error *error)
{
    const struct page_reader *reader = &reading->scan->projections;
    struct image pixels = {0};
    TRY(image_create(&pixels, reader->columns, span_count(rows), 1, error));
    const sartre_status status =
        reader->read(reader->context, reading->stations[station].view, rows, pixels.values, error);
    for (int band = bands.first; band < bands.end && status == SARTRE_OK; band++)
        sample_band(reading, band, &pixels, rows.first, image_row(reading->lines, band, station));
    image_free(&pixels);
    return status;
}

/* Reads bands that nearly touch in one request, so that a compressed view is unpacked only once. */
static sartre_status read_view(void *context, int station, struct error *error)
{
    const struct reading *reading = context;
    for (struct span run = {0, reading->wanted.first}; run.end < reading->wanted.end;) {
        run = (struct span){run.end, run.end + 1};
        struct span rows = rows_of(reading, run.first);
        while (run.end < reading->wanted.end &&
               rows_of(reading, run.end).first <= rows.end + reading->bands->height)
            rows = span_hull(rows, rows_of(reading, run.end++));
        TRY(read_together(reading, station, run, rows, error));
    }
    return SARTRE_OK;
}

sartre_status bands_read(const struct turning *scan, const struct bands *bands,
                         const struct station *stations, int count, struct image *sinograms,
                         struct error *error)
{
    const struct page_reader *reader = &scan->projections;
    struct reading reading = {scan, bands, slant_of(scan), stations, .lines = sinograms};
    TRY(image_create(sinograms, reader->columns, count, bands->count, error));
    /* If rows come through a cache, read one band at a time, so that the cache holds only one. */
    const int at_once = reader->memory.cache ? 1 : bands->count;
    for (int first = 0; first < bands->count; first += at_once) {
        reading.wanted = (struct span){first, first + at_once};
        TRY(threads_try(count, read_view, &reading, error));
        reader_rest(reader);
    }
    return SARTRE_OK;
}
