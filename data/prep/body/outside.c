/* Subtracts the far part of a body from the rays, and continues the rows of what is left. */
#include "data/prep/body/body.h"

#include "data/prep/gaps.h"
#include "data/prep/survey.h"

#include <stdlib.h>

/* A row's attenuation is measured in this part of its columns at each side, which averages away
 * stripes, and at this many places within each. */
enum { SIDE_PARTS = 32, SIDE_PLACES = 4 };

void body_free(struct body *body)
{
    geometry_free(&body->geometry);
    free(body->attenuations);
}

double body_reach(const struct body *body)
{
    double reach = 0;
    for (const struct ellipse *one = body->sections; one < body->sections + body->count; one++)
        for (int angle = 0; angle < 360; angle += 5) {
            const double c = cos(angle * DEGREE), s = sin(angle * DEGREE);
            reach = fmax(reach, hypot(one->x + one->xx * c + one->xy * s,
                                      one->y + one->xy * c + one->yy * s));
        }
    return reach;
}

void body_widths(const struct body *body, double widths[2])
{
    widths[0] = INFINITY, widths[1] = 0;
    for (int i = 0; i < body->count; i++) {
        widths[0] = fmin(widths[0], ellipse_width(body->sections[i]));
        widths[1] = fmax(widths[1], ellipse_width(body->sections[i]));
    }
}

/* A row lies this fraction of the way from one section to the next. */
struct place {
    int below, above;
    double fraction;
};

static struct place place_of(const struct body *body, int row)
{
    const double at = fmin(fmax(body->first_place + row * body->place_step, 0), body->count - 1);
    return (struct place){(int)at, MIN((int)at + 1, body->count - 1), at - floor(at)};
}

/* The chord beyond `kept` of one section, in the row that has its height. */
static double chord_at(const struct body *body, int section, double kept, int view, double column)
{
    const double row = body->count > 1 ? (section - body->first_place) / body->place_step
                                       : (body->geometry.rows - 1) / 2.0;
    return ellipse_chord(body->sections[section], kept,
                         geometry_ray(&body->geometry, view, column, row));
}

/* For sampled views and each row: the sum of the rays at the sides, and that of their chords. */
struct sides {
    const struct body *body;
    double (*sums)[2]; /* [sample][row] */
};

static void add_side(const struct sides *sides, struct sighting sighting, struct span columns)
{
    const struct body *body = sides->body;
    double chords[MAX_SECTIONS] = {0};
    for (int i = 0; i < body->count * SIDE_PLACES; i++)
        chords[i / SIDE_PLACES] +=
            chord_at(body, i / SIDE_PLACES, 0, sighting.view,
                     columns.first - 0.5 +
                         (i % SIDE_PLACES + 0.5) * span_count(columns) / SIDE_PLACES) /
            SIDE_PLACES;
    FOR_SPAN (row, sighting.rows) {
        const struct place at = place_of(body, row);
        const float *values = image_row(sighting.pixels, 0, row - sighting.rows.first);
        double *sums = sides->sums[(int64_t)sighting.sample * body->from.rows + row];
        FOR_SPAN (column, columns) {
            if (isnan(values[column]))
                continue;
            sums[0] += values[column];
            sums[1] += chords[at.below] + at.fraction * (chords[at.above] - chords[at.below]);
        }
    }
}

/* The near side of an offset detector is left out, since it sees the object's inner parts. */
static void add_sides(void *context, struct sighting sighting)
{
    const struct body *body = ((const struct sides *)context)->body;
    const int columns = body->from.columns, width = divide_up(columns, SIDE_PARTS);
    for (int side = 0; side < 2; side++)
        if (body_side_is_far(&body->geometry, sighting.view, side))
            add_side(context, sighting,
                     (struct span){side * (columns - width), side ? columns : width});
}

/* All views share a row's attenuation, so that what is subtracted is the scan of some object. */
static sartre_status measure_attenuations(struct body *body, struct error *error)
{
    const int rows = body->from.rows;
    struct survey survey = {0};
    struct sides sides = {body, NULL};
    sartre_status status;
    ATTEMPT(survey_plan(&survey, &body->from, NULL, error));
    ATTEMPT(ALLOCATE(sides.sums, (int64_t)survey.count * rows, error));
    ATTEMPT(ALLOCATE(body->attenuations, rows, error));
    ATTEMPT(survey_run(&survey, add_sides, &sides, error));
    reader_pool(&body->from, sides.sums, INT64_C(2) * survey.count * rows, true);
    for (int row = 0; row < rows; row++) {
        double values = 0, chords = 0;
        for (int64_t i = row; i < (int64_t)survey.count * rows; i += rows)
            values += sides.sums[i][0], chords += sides.sums[i][1];
        body->attenuations[row] = chords > 0 ? (float)fmax(values / chords, 0) : NAN;
    }
    gaps_fill(body->attenuations, rows); /* FBP also fills a dead row from its neighbours */
clean_up:
    survey_free(&survey);
    free(sides.sums);
    return status;
}

static sartre_status read_inner(const void *context, int view, struct span rows, float *values,
                                struct error *error)
{
    const struct body *body = context;
    const int64_t columns = body->from.columns;
    TRY(body->from.read(body->from.context, view, rows, values, error));
    float *chords; /* [section][column], filled as they are needed */
    bool is_filled[MAX_SECTIONS] = {false};
    TRY(ALLOCATE(chords, body->count * columns, error));
    FOR_SPAN (row, rows) {
        const struct place at = place_of(body, row);
        for (int i = at.below; i <= at.above; is_filled[i++] = true)
            for (int column = 0; column < columns && !is_filled[i]; column++)
                chords[i * columns + column] = (float)chord_at(body, i, body->kept, view, column);
        const float *below = chords + at.below * columns, *above = chords + at.above * columns;
        const float upper = (float)(body->attenuations[row] * at.fraction);
        const float lower = body->attenuations[row] - upper;
        for (int column = 0; column < columns; column++)
            *values++ -= lower * below[column] + upper * above[column];
    }
    free(chords);
    return SARTRE_OK;
}

sartre_status body_remove_outside(struct body *body, double kept, double rise,
                                  struct page_reader *projections, const struct geometry *geometry,
                                  struct error *error)
{
    const double middle = (geometry->columns - 1) / 2.0;
    const double first = geometry_height(geometry, middle, 0);
    body->kept = kept;
    body->from = *projections;
    if (body->count > 1) {
        body->first_place = (first + rise - body->lowest) / body->spacing;
        body->place_step = (geometry_height(geometry, middle, 1) - first) / body->spacing;
    }
    TRY(geometry_copy(&body->geometry, geometry, error));
    TRY(measure_attenuations(body, error));
    if (body_reach(body) > kept) {
        projections->read = read_inner;
        projections->context = body;
    }
    return SARTRE_OK;
}

void body_tails(struct body_rows rows, int view, int row, const float *values, struct tail tails[2])
{
    const struct body *body = rows.body;
    row += rows.first;
    const struct place at = place_of(body, row);
    const struct ellipse section =
        ellipse_between(body->sections[at.below], body->sections[at.above], at.fraction);
    const double attenuation = body->attenuations[row];
    for (int side = 0; side < 2; side++) {
        const int column = side * (body->from.columns - 1);
        const struct ray edge = geometry_ray(&body->geometry, view, column, row);
        const double inner = attenuation > 0 ? values[column] / attenuation : 0;
        tails[side] = ellipse_tail(section, body->kept, edge,
                                   geometry_ray(&body->geometry, view, column + 2 * side - 1, row),
                                   inner + ellipse_chord(section, body->kept, edge));
    }
}
