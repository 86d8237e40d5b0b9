/* Estimates a body's sections, from the trials of a few bands of rows. */
#include "data/prep/body/trials.h"

#include "data/prep/body/body.h"
#include "data/prep/extent.h"
#include "data/prep/gaps.h"
#include "data/prep/redundancy.h"
#include "data/prep/resample.h"
#include "data/sample.h"
#include "data/threads.h"

#include <stdlib.h>
#include <string.h>

/* A band is binned to about COLUMNS, and is at most BAND_ROWS high. */
enum { COLUMNS = 64, LEAST_COLUMNS = 16, MOST_VIEWS = 256, BAND_ROWS = 8 };

static double side_distance(const struct geometry *geometry, int view, int side)
{
    const vec3 nearest = ray_nearest_axis(
        geometry_ray(geometry, view, side * geometry->columns - 0.5, (geometry->rows - 1) / 2.0));
    return hypot(nearest.x, nearest.y);
}

bool body_side_is_far(const struct geometry *geometry, int view, int side)
{
    return side_distance(geometry, view, side) > 0.8 * side_distance(geometry, view, !side);
}

double body_field(const struct geometry *geometry)
{
    double sum = 0;
    for (int view = 0; view < geometry->view_count; view++)
        sum += fmax(side_distance(geometry, view, 0), side_distance(geometry, view, 1));
    return sum / geometry->view_count;
}

double body_usual_kept(const struct geometry *geometry, double field)
{
    return fmin(KEPT_FIELDS * field,
                fmax(CLEAR_OF_SOURCE * source_distance(geometry), 1.05 * field));
}

struct search {
    const struct page_reader *projections;
    const struct geometry *geometry;
    int count, rows[MAX_SECTIONS]; /* the bands' middles */
    bool is_cut[MAX_SECTIONS];     /* whether the object leaves the detector in that band */
    struct trials bands[MAX_SECTIONS];
};

/* One view may mislead, as by a flash or a spot, so the object must leave the detector in two. */
static sartre_status find_cuts(struct search *search, struct error *error)
{
    const int columns = search->projections->columns;
    struct image sample = {0};
    double *means = NULL;
    sartre_status status;
    ATTEMPT(sample_rows(search->projections, search->rows, search->count, &sample, error));
    ATTEMPT(ALLOCATE(means, columns, error));
    for (int band = 0; band < search->count; band++) {
        int cuts = 0;
        for (int page = 0; page < sample.pages; page++) {
            const int view = page * divide_up(search->projections->pages, SAMPLED_VIEWS);
            struct outline outline;
            for (int column = 0; column < columns; column++)
                means[column] = image_row(&sample, page, band)[column];
            ATTEMPT(outline_find((struct profile){means, columns, 1},
                                 (struct profile){means, 1, columns}, &outline, error));
            if (span_count(outline.columns) == 0) /* only air */
                continue;
            cuts += (outline.columns.first == 0 && body_side_is_far(search->geometry, view, 0)) ||
                    (outline.columns.end == columns && body_side_is_far(search->geometry, view, 1));
        }
        search->is_cut[band] = cuts >= 2;
    }
clean_up:
    image_free(&sample);
    free(means);
    return status;
}

struct reading {
    struct page_reader reader;
    int stride;
    const struct image *sinogram;
};

static sartre_status read_view(void *context, int view, struct error *error)
{
    const struct reading *reading = context;
    return reading->reader.read(reading->reader.context, view * reading->stride,
                                (struct span){0, 1}, image_row(reading->sinogram, view, 0), error);
}

/* Makes a band a small scan of one row, without the views that are blank there. */
static sartre_status read_band(struct search *search, int band, struct error *error)
{
    struct geometry *geometry = &search->bands[band].geometry;
    struct image *sinogram = &search->bands[band].sinogram;
    struct reading reading = {*search->projections,
                              divide_up(search->projections->pages, MOST_VIEWS), sinogram};
    const int bin = MAX((reading.reader.columns + COLUMNS / 2) / COLUMNS, 1);
    const int height = MIN(MIN(bin, BAND_ROWS), reading.reader.rows / search->count);
    const int first = MIN(MAX(search->rows[band] - height / 2, 0), reading.reader.rows - height);
    const struct span rows = {first, first + height};
    struct row_window window;
    struct resampling binning;
    TRY(geometry_copy(geometry, search->geometry, error));
    geometry_crop(geometry, (struct span){0, geometry->columns}, rows);
    reader_keep_rows(&reading.reader, rows, &window);
    resample_by_binning(&binning, &reading.reader, geometry, bin);
    geometry_lower(geometry, geometry_height(geometry, (geometry->columns - 1) / 2.0, 0));
    TRY(image_create(sinogram, geometry->columns, 1,
                     divide_up(geometry->view_count, reading.stride), error));
    TRY(threads_try(sinogram->pages, read_view, &reading, error));
    reader_rest(search->projections);
    int kept = 0, cuts = 0;
    for (int view = 0; view < sinogram->pages; view++) {
        float *values = image_row(sinogram, kept, 0);
        memmove(values, image_row(sinogram, view, 0), sizeof *values * (size_t)sinogram->columns);
        geometry->views[kept] = geometry->views[(int64_t)view * reading.stride];
        const bool has_rays = gaps_fill(values, sinogram->columns);
        for (int side = 0; side < 2; side++)
            cuts += body_side_is_far(geometry, kept, side) &&
                    values[side ? sinogram->columns - 1 : 0] > 0;
        kept += has_rays;
    }
    sinogram->pages = geometry->view_count = kept;
    search->is_cut[band] = cuts >= 2;
    return SARTRE_OK;
}

static sartre_status try_band(void *context, int band, struct error *error)
{
    struct search *search = context;
    return search->is_cut[band] ? trials_judge(&search->bands[band], error) : SARTRE_OK;
}

/* Before the data are seen, the logarithm of a chord is normal about that of USUAL_CHORD, an object
 * of 1.6 fields. From band to band it has Cauchy's distribution, which pools bands that agree and
 * lets a band that is sure differ. A band counts as SAMPLES independent pixels, as fitted along
 * with the weights in flatness.c. */
static const double USUAL_CHORD = 1.3, CHORD_DEVIATION = 0.8, USUAL_CHANGE = 0.02, SAMPLES = 100;

/* Multiplies the odds of each guess by those that one band gives. No section reaches the source. */
static void weigh_by_band(const struct trials *band, double odds[GUESSES])
{
    const double widest = 2 * source_distance(&band->geometry);
    double logarithms[GUESSES], best = -INFINITY;
    for (int i = 0; i < GUESSES; i++) {
        const bool is_possible = i == 0 || ellipse_width(trials_section(band, i)) < widest;
        logarithms[i] = is_possible ? log(odds[i]) - SAMPLES * band->costs[i] : -INFINITY;
        best = fmax(best, logarithms[i]);
    }
    for (int i = 0; i < GUESSES; i++)
        odds[i] = exp(logarithms[i] - best);
}

/* The odds that these bands give for the next one. */
static void pass_on(const struct search *search, int first, int end, double odds[GUESSES])
{
    const double step = log(guess_chord(1) / guess_chord(0)) / USUAL_CHANGE;
    for (int i = 0; i < GUESSES; i++)
        odds[i] = 1;
    for (int band = first; band != end; band += first < end ? 1 : -1) {
        if (!search->is_cut[band])
            continue;
        double next[GUESSES] = {0};
        weigh_by_band(&search->bands[band], odds);
        for (int i = 0; i < GUESSES; i++)
            for (int j = 0; j < GUESSES; j++)
                next[i] += odds[j] / (1 + step * step * (i - j) * (i - j));
        memcpy(odds, next, sizeof next);
    }
}

/* The mean guess, which unlike the likeliest changes smoothly with the data. */
static struct ellipse expected_section(const struct search *search, int band)
{
    double odds[GUESSES], from_above[GUESSES], sum = 0, moment = 0;
    pass_on(search, 0, band, odds);
    pass_on(search, search->count - 1, band, from_above);
    for (int i = 0; i < GUESSES; i++)
        odds[i] *=
            from_above[i] * exp(-pow(log(guess_chord(i) / USUAL_CHORD) / CHORD_DEVIATION, 2) / 2);
    weigh_by_band(&search->bands[band], odds);
    for (int i = 0; i < GUESSES; i++)
        sum += odds[i], moment += odds[i] * i;
    return trials_section(&search->bands[band], sum > 0 ? moment / sum : 0);
}

/* Simulated foams and textures have a misfit of under 0.02, and a head 0.09. A couch, a wire or a
 * second object beside the field gives 0.2 to 0.9. */
static const double IRREGULAR = 0.1;

/* A band that holds the whole object, or only air, takes the section of the nearest that does not,
 * which serves the rows in between. */
static sartre_status choose_sections(struct search *search, double width, struct body *body,
                                     struct error *error)
{
    if (width == WIDTH_AUTO)
        TRY(threads_try(search->count, try_band, search, error));
    for (int band = 0; band < search->count; band++) {
        int nearest = -MAX_SECTIONS;
        for (int i = 0; i < search->count; i++)
            nearest = search->is_cut[i] && abs(i - band) < abs(nearest - band) ? i : nearest;
        if (width == WIDTH_AUTO)
            body->sections[band] = expected_section(search, nearest);
        else
            TRY(trials_fit_width(&search->bands[nearest], width, &body->sections[band], error));
        double misfit;
        TRY(trials_misfit(&search->bands[nearest], body->sections[band], &misfit, error));
        body->is_irregular |= misfit > IRREGULAR;
    }
    return SARTRE_OK;
}

static sartre_status search_body(struct search *search, struct body *body, double width,
                                 struct error *error)
{
    const struct geometry *geometry = search->geometry;
    search->count = MIN(MAX(geometry->rows / 4, 1), MAX_SECTIONS);
    const int step = geometry->rows / search->count;
    for (int band = 0; band < search->count; band++)
        search->rows[band] = (geometry->rows - (search->count - 1) * step) / 2 + band * step;
    TRY(find_cuts(search, error));
    bool any = false;
    for (int band = 0; band < search->count; band++) {
        if (search->is_cut[band])
            TRY(read_band(search, band, error));
        any |= search->is_cut[band];
    }
    if (!any)
        return SARTRE_OK;
    const double middle = (geometry->columns - 1) / 2.0;
    body->count = search->count;
    body->field = body_field(geometry);
    body->lowest = geometry_height(geometry, middle, search->rows[0]);
    body->spacing = geometry_height(geometry, middle, search->rows[0] + step) - body->lowest;
    return choose_sections(search, width, body, error);
}

sartre_status body_find(struct body *body, const struct page_reader *projections,
                        const struct geometry *geometry, double width, struct error *error)
{
    if (geometry->columns < LEAST_COLUMNS || orbit_defect(geometry))
        return SARTRE_OK;
    struct search search = {projections, .geometry = geometry};
    const sartre_status status = search_body(&search, body, width, error);
    for (int band = 0; band < search.count; band++) {
        geometry_free(&search.bands[band].geometry);
        image_free(&search.bands[band].sinogram);
    }
    return status;
}
