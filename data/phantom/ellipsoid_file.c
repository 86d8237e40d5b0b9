/* The user's own phantom: a text file with one ellipsoid a line, as a value, three radii, a centre
 * and perhaps an angle, in the units of struct ellipsoid. */
#include "data/phantom/phantom.h"

#include "data/io/text/table.h"
#include "data/io/text/text.h"

#include <stdlib.h>

enum { WITHOUT_ANGLE = 7, WITH_ANGLE = 8 };

/* Limits on radii and values, within which no square or quotient overflows while drawing. */
#define SMALLEST 1e-6
#define LARGEST 1e6

struct reading {
    const char *path;
    char *text;
    struct table table, decimal;
    struct table_line *lines;
};

/* Takes commas for decimal marks if the lines then still have over 4 numbers on average. */
static sartre_status parse(struct reading *reading, struct error *error)
{
    const struct table *decimal = &reading->decimal;
    TRY(text_read(reading->path, &reading->text, error));
    TRY(table_parse(reading->text, COMMA_SEPARATES, reading->path, &reading->table, NULL, error));
    const bool marks = table_parse(reading->text, COMMA_IS_DECIMAL, reading->path,
                                   &reading->decimal, NULL, error) == SARTRE_OK &&
                       decimal->lines == reading->table.lines &&
                       decimal->count > decimal->lines * (WITH_ANGLE / 2);
    if (reading->table.lines > MAX_ELLIPSOIDS)
        return REFUSE(error, "%s: has %d ellipsoids, over the limit of %d; leave some out",
                      reading->path, reading->table.lines, MAX_ELLIPSOIDS);
    TRY(ALLOCATE(reading->lines, reading->table.lines, error));
    table_free(&reading->table);
    return table_parse(reading->text, marks ? COMMA_IS_DECIMAL : COMMA_SEPARATES, reading->path,
                       &reading->table, reading->lines, error);
}

/* Eight numbers could also be a line number and an ellipsoid with no angle. Two lines with the
 * values 1 and 2 are common, so they pass unless that other reading has three radii above 0. */
static sartre_status drop_line_numbers(struct reading *reading, struct error *error)
{
    struct table *table = &reading->table;
    enum { LAST_RADIUS = 4 }; /* after a line number; otherwise it is the centre's x */
    const double *v = table->values;
    if (table->columns == WITH_ANGLE && table->lines > 1 &&
        (table->lines > 2 || v[0] == 0 || fmin(v[LAST_RADIUS], v[WITH_ANGLE + LAST_RADIUS]) > 0) &&
        table_drop_index(table))
        return REFUSE(error,
                      "%s: its first column could be values or line numbers; remove it, or if "
                      "they are values, put the lines in another order",
                      reading->path);
    if (table->columns == WITH_ANGLE + 1 && table_drop_index(table))
        for (int i = 0; i < table->lines; i++)
            reading->lines[i].count--;
    return SARTRE_OK;
}

/* A spreadsheet's table may start in any column, but a line that starts later has an empty cell. */
static void mark_leading_gaps(struct table_line *lines, int count)
{
    int least = lines[0].indent;
    for (int i = 1; i < count; i++)
        least = MIN(least, lines[i].indent);
    for (int i = 0; i < count; i++)
        lines[i].has_gap |= lines[i].indent > least;
}

static const char *ellipsoid_defect(const struct ellipsoid *e)
{
    const double across = fmax(e->radii.x, e->radii.y);
    if (fabs(e->value) > LARGEST)
        return "its value is beyond 1e6; give it in 1/mm";
    if (fmin(fmin(e->radii.x, e->radii.y), e->radii.z) < SMALLEST ||
        fmax(across, e->radii.z) > LARGEST)
        return "a radius is not between 1e-6 and 1e6; the order is value, 3 radii, 3 of the centre";
    if (fmax(fabs(e->centre.x), fabs(e->centre.y)) > 1 + across ||
        fabs(e->centre.z) > 1 + e->radii.z)
        return "it lies outside the grid; give lengths such that the grid runs from -1 to 1";
    return NULL;
}

static sartre_status convert_line(const char *path, struct table_line line, const double *v,
                                  struct ellipsoid *ellipsoid, struct error *error)
{
    if (line.has_gap)
        return REFUSE(error, "%s, line %d: has an empty cell; put a number in it", path,
                      line.number);
    if (line.count != WITHOUT_ANGLE && line.count != WITH_ANGLE)
        return REFUSE(error,
                      "%s, line %d: has %d number%s; give 7 or 8: the value, 3 radii, 3 of the "
                      "centre, and perhaps an angle",
                      path, line.number, line.count, line.count > 1 ? "s" : "");
    *ellipsoid = (struct ellipsoid){
        v[0], {v[1], v[2], v[3]}, {v[4], v[5], v[6]}, line.count == WITH_ANGLE ? v[7] : 0};
    const char *defect = ellipsoid_defect(ellipsoid);
    return defect ? REFUSE(error, "%s, line %d: %s", path, line.number, defect) : SARTRE_OK;
}

sartre_status ellipsoids_read(const char *path, struct ellipsoid *ellipsoids, int *count,
                              struct error *error)
{
    struct reading reading = {.path = path};
    sartre_status status;
    ATTEMPT(parse(&reading, error));
    ATTEMPT(drop_line_numbers(&reading, error));
    mark_leading_gaps(reading.lines, reading.table.lines);
    const double *values = reading.table.values;
    for (int i = 0; i < reading.table.lines; values += reading.lines[i++].count)
        ATTEMPT(convert_line(path, reading.lines[i], values, &ellipsoids[i], error));
clean_up:
    *count = status == SARTRE_OK ? reading.table.lines : 0;
    free(reading.text);
    free(reading.lines);
    table_free(&reading.table);
    table_free(&reading.decimal);
    return status;
}
