/* Reads a text file with an angle, a shift or twelve numbers for each view. */
#include "data/io/scan/views.h"

#include "data/image.h"
#include "data/io/text/text.h"
#include "data/span.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One way to interpret the file's commas and its first column. */
struct reading {
    struct table table;
    int views; /* 0 if this reading does not work */
    int merit;
};

/* What makes a reading likely. Most of all, its count of views must fit. Next, one view a line is
 * likelier than several, and commas beside semicolons are likelier to be decimal. */
enum { MERIT_PLAIN = 1, MERIT_SEMICOLONS = 2, MERIT_ONE_A_LINE = 4, MERIT_FITS = 8 };

static void judge(struct reading *reading, int width, struct view_counts possible, int merit)
{
    const struct table *table = &reading->table;
    if (width > 1 && table->columns != width)
        return;
    reading->views = table->count / width;
    reading->merit = merit | (reading->views == table->lines ? MERIT_ONE_A_LINE : 0);
    for (int i = 0; i < possible.count; i++)
        reading->merit |= reading->views == possible.counts[i] ? MERIT_FITS : 0;
}

/* Commas may separate or be decimal, and the first column may or may not number the lines. */
enum { READINGS = 4 };

/* Fills readings[comma] and, if the first column may count the lines, readings[comma + 2]. */
static sartre_status try_comma(const char *text, enum comma comma, const char *path, int width,
                               struct view_counts possible, struct reading *readings,
                               struct error *error)
{
    const int views = possible.count == 0
                          ? MAX_DIMENSION
                          : MAX(possible.counts[0], possible.counts[possible.count - 1]);
    const int merit =
        comma == COMMA_IS_DECIMAL && strchr(text, ';') ? MERIT_SEMICOLONS : MERIT_PLAIN;
    struct reading *whole = &readings[comma], *unnumbered = &readings[comma + 2];
    TRY(table_parse_views(text, comma, path, views * (width + 1), &whole->table, error));
    judge(whole, width, possible, merit);
    const struct table *all = &whole->table;
    TRY(table_create(&unnumbered->table, all->values, all->lines, all->columns, error));
    unnumbered->table.heading_end = all->heading_end;
    if (table_drop_index(&unnumbered->table) && !table_repeats(&unnumbered->table, 1))
        judge(unnumbered, width, possible, merit);
    return SARTRE_OK;
}

static sartre_status choose_reading(const char *path, int width, struct view_counts possible,
                                    struct reading *readings, struct table *table,
                                    struct error *error)
{
    struct reading *best = readings;
    for (int i = 1; i < READINGS; i++)
        if (readings[i].merit > best->merit)
            best = &readings[i];
    if (best->views == 0)
        return REFUSE(error, "%s: needs %d numbers on every line: %s", path, width,
                      width == VECTOR_NUMBERS
                          ? "source (or ray direction), detector centre, column step, row step"
                          : "the shift in columns, and that in rows");
    if (possible.count > 0 && best->merit < MERIT_FITS) {
        char heading[64] = "", other[64] = "";
        if (best->table.heading_end > 0)
            snprintf(heading, sizeof heading, " below a heading in line %d",
                     best->table.heading_end);
        if (possible.count > 1)
            snprintf(other, sizeof other, " (or %d, as sinograms)", possible.counts[1]);
        return REFUSE(error, "%s: has %d %s%s, but there are %d views%s; give one for each view",
                      path, best->views,
                      width == VECTOR_NUMBERS ? "lines of vectors"
                      : width > 1             ? "shifts"
                                              : "angles",
                      heading, possible.counts[0], other);
    }
    for (const struct reading *other = readings; other < readings + READINGS; other++)
        for (int i = 0;
             other->merit == best->merit && i < MIN(best->table.count, other->table.count); i++)
            if (other->table.values[i] != best->table.values[i])
                return REFUSE(error,
                              "%s: its commas are ambiguous: view %d could be %g or %g; write "
                              "one view a line, with decimal points",
                              path, i / width + 1, best->table.values[i], other->table.values[i]);
    if (best->views > MAX_DIMENSION)
        return REFUSE(error, "%s: has more than %d views; check the file", path, MAX_DIMENSION);
    *table = (struct table){best->table.values, best->table.count, best->views, width, 0};
    best->table.values = NULL;
    return SARTRE_OK;
}

sartre_status view_file_read(const char *path, int width, struct view_counts possible,
                             struct table *table, struct error *error)
{
    struct reading readings[READINGS] = {0};
    char *text = NULL;
    sartre_status status;
    ATTEMPT(text_read(path, &text, error));
    /* Text that fails with separating commas would fail with decimal commas too. */
    ATTEMPT(try_comma(text, COMMA_SEPARATES, path, width, possible, readings, error));
    if (strchr(text, ','))
        status = try_comma(text, COMMA_IS_DECIMAL, path, width, possible, readings, error);
    if (status != SARTRE_FAILED)
        status = choose_reading(path, width, possible, readings, table, error);
clean_up:
    free(text);
    for (int i = 0; i < READINGS; i++)
        table_free(&readings[i].table);
    return status;
}
