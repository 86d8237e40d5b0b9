/* Reads a text file with an angle, a shift or twelve numbers for each view. */
#include "data/io/scan/views.h"

#include "data/image.h"
#include "data/io/format.h"
#include "data/io/text/text.h"
#include "data/span.h"

#ifdef HAVE_HDF5
#include "data/io/hdf5/file.h"
#endif

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* One way to interpret the file's commas and its first column. */
struct reading {
    struct table table;
    int views; /* 0 if this reading does not work */
    int merit;
};

/* What makes a reading likely. Most of all, its count of views must fit. Next, one view a line is
 * likelier than several, and commas beside semicolons are likelier to be decimal. */
enum { MERIT_PLAIN = 1, MERIT_SEMICOLONS = 2, MERIT_ONE_A_LINE = 4, MERIT_FITS = 8 };

static int most_views(struct view_counts possible)
{
    return possible.count == 0 ? MAX_DIMENSION
                               : MAX(possible.counts[0], possible.counts[possible.count - 1]);
}

static bool fits(int views, struct view_counts possible)
{
    return possible.count == 0 || views == possible.counts[0] ||
           views == possible.counts[possible.count - 1];
}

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
    const int merit =
        comma == COMMA_IS_DECIMAL && strchr(text, ';') ? MERIT_SEMICOLONS : MERIT_PLAIN;
    struct reading *whole = &readings[comma], *unnumbered = &readings[comma + 2];
    TRY(table_parse_views(text, comma, path, most_views(possible) * (width + 1), &whole->table,
                          error));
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

static sartre_status parse_views(const char *text, const char *path, int width,
                                 struct view_counts possible, struct table *table,
                                 struct error *error)
{
    struct reading readings[READINGS] = {0};
    sartre_status status;
    /* Text that fails with separating commas would fail with decimal commas too. */
    ATTEMPT(try_comma(text, COMMA_SEPARATES, path, width, possible, readings, error));
    if (strchr(text, ','))
        status = try_comma(text, COMMA_IS_DECIMAL, path, width, possible, readings, error);
    if (status != SARTRE_FAILED)
        status = choose_reading(path, width, possible, readings, table, error);
clean_up:
    for (int i = 0; i < READINGS; i++)
        table_free(&readings[i].table);
    return status;
}

static sartre_status apply_shift_heading(const char *text, const char *path, struct table *shifts,
                                         struct error *error)
{
    const struct shift_heading heading = heading_of_shifts(text);
    if (heading.length_unit[0])
        return REFUSE(
            error,
            "%s: its heading says '%s', but shifts are in detector pixels; divide them by "
            "the pixel's size, and head them 'px'",
            path, heading.length_unit);
    for (int i = 0; heading.rows_first && i < shifts->count; i += SHIFT_NUMBERS) {
        const double rows = shifts->values[i];
        shifts->values[i] = shifts->values[i + 1], shifts->values[i + 1] = rows;
    }
    return SARTRE_OK;
}

sartre_status view_file_read(const char *path, int width, struct view_counts possible,
                             struct table *table, struct error *error)
{
    char *text = NULL;
    sartre_status status = text_read(path, &text, error);
    if (status == SARTRE_OK)
        status = parse_views(text, path, width, possible, table, error);
    if (status == SARTRE_OK && width == SHIFT_NUMBERS)
        status = apply_shift_heading(text, path, table, error);
    free(text);
    return status;
}

/* `part` gets what follows the colons, or NULL. */
static struct long_path angle_file_of(const char *path, const char **part)
{
    struct long_path file;
    const char *mark = access(path, F_OK) == 0 ? NULL : strstr(path, "::");
    *part = mark ? mark + strlen("::") : NULL;
    snprintf(file.text, sizeof file.text, "%.*s", mark ? (int)(mark - path) : PATH_MAX, path);
    return file;
}

sartre_status angle_file_list(const char *path, struct paths *files, struct error *error)
{
    const char *part;
    const struct long_path file = angle_file_of(path, &part);
#ifdef HAVE_HDF5
    if (has_suffix(file.text, hdf5_suffixes))
        TRY(hdf5_linked_files(file.text, files, error));
#endif
    return paths_add(files, error, "%s", file.text);
}

/* A heading that names the angles' column decides. Otherwise plain numbers come first, since they
 * may stand several to a line, and their complaint stands unless the text is a table. */
static sartre_status parse_angles(const char *text, struct angle_request request,
                                  struct view_counts possible, struct table *table,
                                  struct error *error)
{
    sartre_status status = angle_column_read(text, &request, table, error);
    if (request.column || status == SARTRE_FAILED ||
        (status == SARTRE_OK && table->count > 0 && fits(table->count, possible)))
        return status;
    table_free(table);
    status = parse_views(text, request.path, 1, possible, table, error);
    if (status == SARTRE_OK)
        angles_rescale(table->values, table->count, heading_angle_unit(text), request.as_stored);
    if (status != SARTRE_BAD_INPUT)
        return status;
    request.only_named = false;
    TRY(angle_column_read(text, &request, table, error));
    return table->count > 0 ? SARTRE_OK : status;
}

sartre_status angle_file_read(const char *path, struct view_counts possible, bool as_stored,
                              struct table *table, struct error *error)
{
    const char *part;
    const struct long_path file = angle_file_of(path, &part);
    char *text = NULL;
    sartre_status status;
    if (has_suffix(file.text, hdf5_suffixes)) {
        ATTEMPT(angle_dataset_read(path, possible, as_stored, table, error));
    } else {
        ATTEMPT(text_read(file.text, &text, error));
        ATTEMPT(parse_angles(text,
                             (struct angle_request){file.text, part, possible.views,
                                                    most_views(possible), true, as_stored},
                             possible, table, error));
    }
    if (!fits(table->lines, possible))
        status = REFUSE(error, "%s: has %d angles, but there are %d views; give one for each view",
                        path, table->lines, possible.counts[0]);
clean_up:
    free(text);
    return status;
}
