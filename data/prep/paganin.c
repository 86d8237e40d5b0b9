/* Paganin's phase retrieval, for an object of one material. The transmission exp(-p) is filtered by
 * 1 / (1 + pi wavelength distance delta/beta f^2), and turned back into a line integral.
 *
 * The detector is cut into fixed tiles of whole rows. Each is filtered with a margin, whatever part
 * of it is asked for, so a few rows cost less than a view and a ray always gets the same value. */
#include "data/prep/corrections.h"

#include "data/prep/gaps.h"

#include <float.h>
#include <string.h>

#define WAVELENGTH_AT_1_KEV 1.23984198e-6 /* mm */

/* No real ray is this much brighter than air, and one far beyond would overflow its whole tile. */
#define LEAST_LINE_INTEGRAL (-10.0F)

enum { LEAST_TILE_ROWS = 128 };

/* The filter's kernel falls by e over this many mm, at the axis. A beam that magnifies by M acts
 * there like a parallel one over 1/M of the distance. */
static double decay_length(const struct corrections *settings, const struct geometry *geometry)
{
    double distance = 0;
    for (int i = 0; i < geometry->view_count; i++) {
        const struct view *view = &geometry->views[i];
        const vec3 normal = vec3_cross(view->u, view->v);
        const double gap = settings->distance > 0
                               ? settings->distance
                               : fabs(vec3_dot(view->detector, normal)) / vec3_length(normal);
        distance += gap * view_reduction(view, geometry->beam) / geometry->view_count;
    }
    const double wavelength = WAVELENGTH_AT_1_KEV / settings->energy;
    return sqrt(settings->delta_beta * wavelength * distance / (4 * M_PI));
}

/* The margin in pixels at which the kernel is below 1e-4, but at most the detector's size. */
static int margin_for(double decay, int pixels)
{
    return pixels > 1 ? (int)fmin(ceil(10 * decay) + 8, pixels) : 0;
}

static sartre_status plan_tiles(struct paganin *job, struct pitch decay, struct error *error)
{
    const int columns = job->from.columns, rows = job->from.rows;
    job->column_margin = margin_for(decay.column, columns);
    job->row_margin = margin_for(decay.row, rows);
    const int tiles = MAX(1, rows / MAX(LEAST_TILE_ROWS, 4 * job->row_margin));
    const int height = rows > 1 ? fourier_length(divide_up(rows, tiles) + 2 * job->row_margin) : 1;
    job->tile_rows = height - 2 * job->row_margin;
    return fourier_create(&job->fourier, fourier_length(columns + 2 * job->column_margin), height,
                          1, error);
}

static sartre_status make_response(struct paganin *job, struct pitch decay, struct error *error)
{
    const struct fourier *fourier = &job->fourier;
    const double size = (double)fourier->columns * fourier->rows;
    TRY(ALLOCATE(job->response, (int64_t)fourier->rows * fourier->pitch / 2, error));
    float *response = job->response;
    for (int row = 0; row < fourier->rows; row++)
        for (int column = 0; column < fourier->pitch / 2; column++) {
            const double u = 2 * M_PI * decay.column * fourier_frequency(column, fourier->columns);
            const double v = 2 * M_PI * decay.row * fourier_frequency(row, fourier->rows);
            *response++ = (float)(1 / (1 + u * u + v * v) / size);
        }
    return SARTRE_OK;
}

struct tile {
    int top;            /* the detector row at which the padded tile starts, perhaps negative */
    struct span real;   /* the tile's rows that lie on the detector */
    struct image given; /* their line integrals */
    float *padded;      /* transmissions, laid out for the transform */
    float darkest;
};

static float *padded_row(const struct paganin *job, const struct tile *tile, int row)
{
    return tile->padded + (int64_t)(row - tile->top) * job->fourier.pitch;
}

/* Fills a padded row with transmissions. Returns false if all its rays are left out. */
static bool pad_row(const struct paganin *job, struct tile *tile, int row)
{
    const int columns = job->from.columns, margin = job->column_margin;
    const float *given = image_row(&tile->given, 0, row - tile->real.first);
    float *line = padded_row(job, tile, row), *middle = line + margin, darkest = tile->darkest;
    for (int i = 0; i < columns; i++) {
        middle[i] = expf(given[i] < LEAST_LINE_INTEGRAL ? -LEAST_LINE_INTEGRAL : -given[i]);
        darkest = middle[i] < darkest ? middle[i] : darkest;
    }
    tile->darkest = darkest;
    const bool any = gaps_fill(middle, columns);
    for (int i = 0; i < margin; i++)
        line[i] = middle[0];
    for (int i = margin + columns; i < job->fourier.columns; i++)
        line[i] = middle[columns - 1];
    return any;
}

/* Rows beyond the detector, and rows that are left out, repeat the last good one or the first. */
static void pad_tile(const struct paganin *job, struct tile *tile)
{
    const size_t bytes = sizeof(float) * (size_t)job->fourier.pitch;
    const int end = tile->top + job->fourier.rows;
    int good = end;
    tile->darkest = FLT_MAX;
    for (int row = tile->top; row < end; row++)
        if (span_holds(tile->real, row) && pad_row(job, tile, row)) {
            for (int before = tile->top; good == end && before < row; before++)
                memcpy(padded_row(job, tile, before), padded_row(job, tile, row), bytes);
            good = row;
        } else if (good < end) {
            memcpy(padded_row(job, tile, row), padded_row(job, tile, good), bytes);
        }
}

/* A true blur is never darker than its input, but ringing and rounding can be, hence the floor. */
static void take_row(const struct paganin *job, const struct tile *tile, int row, float *values)
{
    const float *given = image_row(&tile->given, 0, row - tile->real.first);
    const float *filtered = padded_row(job, tile, row) + job->column_margin;
    const float least = MAX(tile->darkest / 2, FLT_MIN);
    for (int i = 0; i < job->from.columns; i++)
        values[i] = isnan(given[i]) ? NAN : -logf(MAX(filtered[i], least));
}

static sartre_status read_retrieved(const void *context, int view, struct span rows, float *values,
                                    struct error *error)
{
    const struct paganin *job = context;
    struct tile tile = {0};
    const struct page_reader *from = &job->from;
    sartre_status status;
    ATTEMPT(image_create(&tile.given, from->columns, MIN(job->fourier.rows, from->rows), 1, error));
    ATTEMPT(fourier_allocate(&job->fourier, &tile.padded, error));
    FOR_SPAN (row, rows) {
        if (row == rows.first || row % job->tile_rows == 0) {
            tile.top = row - row % job->tile_rows - job->row_margin;
            tile.real = span_intersect((struct span){tile.top, tile.top + job->fourier.rows},
                                       (struct span){0, from->rows});
            ATTEMPT(from->read(from->context, view, tile.real, tile.given.values, error));
            pad_tile(job, &tile);
            fourier_filter(&job->fourier, job->response, tile.padded);
        }
        take_row(job, &tile, row, values + (int64_t)(row - rows.first) * from->columns);
    }
clean_up:
    image_free(&tile.given);
    fftwf_free(tile.padded);
    return status;
}

sartre_status paganin_open(struct paganin *job, const struct corrections *settings,
                           const struct geometry *geometry, struct page_reader *projections,
                           struct error *error)
{
    const double length = decay_length(settings, geometry);
    const struct pitch pitch = geometry_pitch(geometry);
    const struct pitch decay = {length / pitch.column, length / pitch.row}; /* in pixels */
    if (!isfinite(decay.column + decay.row))
        return REFUSE(error, "--paganin, --energy and --distance give an infinitely wide filter; "
                             "the energy is in keV and the distance in mm");
    *job = (struct paganin){.from = *projections};
    TRY(plan_tiles(job, decay, error));
    TRY(make_response(job, decay, error));
    projections->read = read_retrieved;
    projections->context = job;
    /* Any row brings in its tile, so a band can reach a tile further each way. */
    projections->memory.held +=
        MIN(2 * job->fourier.rows, projections->rows) * projections->memory.row_bytes;
    return SARTRE_OK;
}
