/* Reads the angles from a table that has other columns too, such as file names or times. */
#include "data/io/scan/views.h"

#include "data/io/sequence.h"
#include "data/io/text/cells.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct column {
    char name[64];
    int numbers;      /* how many of its cells are numbers */
    double low, high; /* of those */
    double last;
    struct angle_scale unit;
    bool counts; /* each number is one more than the one before */
};

struct survey {
    const char *path, *text;
    struct cell_reader body; /* at the first line below the heading */
    int lines, width;
    bool has_words;   /* below the heading */
    bool has_heading; /* with no blank after its first separator, as a program would write it */
    struct column columns[MOST_CELLS];
};

static int count_numbers(const struct cells *cells)
{
    int numbers = 0;
    for (int i = 0; i < cells->count; i++)
        numbers += !isnan(cells_number(cells, i));
    return numbers;
}

static void take_heading(struct survey *survey, const struct cells *cells, struct cell_reader below)
{
    memset(survey->columns, 0, sizeof *survey->columns * (size_t)survey->width);
    survey->body = below, survey->lines = 0, survey->width = cells->count;
    survey->has_words = false;
    survey->has_heading = cells->count > 1 && cells->list[1].text[-1] != ' ';
    for (int i = 0; i < cells->count; i++) {
        snprintf(survey->columns[i].name, sizeof survey->columns[i].name, "%.*s",
                 cells->list[i].length, cells->list[i].text);
        survey->columns[i].unit = heading_cell_unit(cells->list[i].text, cells->list[i].length);
    }
}

/* A line of words below the heading may give the columns' units. */
static void take_units(struct survey *survey, const struct cells *cells, struct cell_reader below)
{
    survey->body = below;
    for (int i = 0; cells->count == survey->width && !cells->comment && i < cells->count; i++) {
        const struct angle_scale unit =
            heading_cell_unit(cells->list[i].text, cells->list[i].length);
        if (unit.prefix > 0)
            survey->columns[i].unit = unit;
    }
}

static void take_line(struct survey *survey, const struct cells *cells)
{
    survey->lines++;
    survey->width = MAX(survey->width, cells->count);
    for (int i = 0; i < cells->count; i++) {
        struct column *column = &survey->columns[i];
        const double value = cells_number(cells, i);
        survey->has_words |= isnan(value);
        if (isnan(value))
            continue;
        const bool first = column->numbers++ == 0;
        column->counts =
            first ? value == floor(value) : column->counts && value == column->last + 1;
        column->low = first ? value : fmin(column->low, value);
        column->high = first ? value : fmax(column->high, value);
        column->last = value;
    }
}

static bool names_any_angle(const struct cells *cells)
{
    for (int i = 0; cells->count > 1 && i < cells->count; i++) {
        char name[64];
        snprintf(name, sizeof name, "%.*s", cells->list[i].length, cells->list[i].text);
        if (names_an_angle(name))
            return true;
    }
    return false;
}

/* If blanks separate, a heading of another length cannot be matched with the columns. Nor
 * does a lone name belong to a column that numbers the lines. */
static void check_heading(struct survey *survey, int width)
{
    int names = 0;
    while (names < survey->width && survey->columns[names].name[0])
        names++;
    const bool doubtful =
        survey->body.separator == ' ' || (names == 1 && survey->columns[0].counts);
    for (int i = 0; doubtful && names != width && i < names; i++)
        survey->columns[i].name[0] = 0, survey->columns[i].unit.prefix = 0;
    survey->width = width;
}

/* The heading is the last line of only words above the table. One that names an angle may also
 * follow a few lines with numbers, such as a title with a date. Returns false past the limit. */
static bool survey_text(struct survey *survey, const char *text, int64_t most_cells)
{
    enum { MOST_ABOVE = 20 };
    struct cell_reader reader = survey->body = cells_begin(text);
    int width = 0;
    bool named = false;
    for (struct cells cells; cells_next(&reader, &cells);) {
        if ((most_cells -= cells.count) < 0)
            return false;
        const bool words = survey->lines <= MOST_ABOVE && count_numbers(&cells) == 0;
        const bool naming = words && names_any_angle(&cells);
        if (words && named && survey->lines == 0 && !naming)
            take_units(survey, &cells, reader);
        else if (survey->lines == 0 ? words
                                    : naming && !cells.comment && (!named || survey->lines < 3))
            take_heading(survey, &cells, reader), named = naming, width = 0;
        else if (!cells.comment)
            take_line(survey, &cells), width = MAX(width, cells.count);
    }
    check_heading(survey, width);
    return true;
}

/* Two whole numbers a line could be one with a decimal comma, and twelve could be vectors. */
static bool is_table(const struct survey *survey)
{
    const bool plain = !survey->has_words && !survey->has_heading;
    if (plain && survey->width == 2 && survey->body.separator == ',' &&
        !strchr(survey->body.rest, '.'))
        return false;
    return survey->width > 1 && survey->lines > 1 && !(plain && survey->width == VECTOR_NUMBERS);
}

static bool moves(const struct survey *survey, const struct column *column)
{
    const double jitter = 0.05; /* of a motor that stands still */
    return 2 * column->numbers > survey->lines && column->high - column->low > jitter &&
           !names_another_quantity(column->name);
}

/* Whether the numbers span a half or a full turn, in degrees or radians, to within a step. */
static bool spans_turn(const struct column *column)
{
    const double turns[] = {180, 360, M_PI, 2 * M_PI}, span = column->high - column->low;
    for (int i = 0; i < (column->counts ? 2 : COUNT(turns)); i++)
        if (fabs(span / turns[i] - 1) < 1.01 / MAX(column->numbers, 4) && fabs(column->low) < 1e4)
            return true;
    return false;
}

/* The tests for the column of angles, from the surest. The first that any column passes decides. */
enum sign { NAMED, ALONE, TURNS, SIGN_COUNT };

static bool shows(const struct survey *survey, int index, enum sign sign)
{
    const struct column *column = &survey->columns[index];
    if (!moves(survey, column))
        return false;
    int others = 0;
    for (int i = 0; sign == ALONE && i < survey->width; i++)
        others += i != index && moves(survey, &survey->columns[i]);
    return sign == NAMED   ? names_an_angle(column->name)
           : sign == ALONE ? others == 0 && (!column->counts || spans_turn(column))
                           : spans_turn(column);
}

static sartre_status refuse_doubt(const struct survey *survey, struct error *error)
{
    struct name_list numeric = {0};
    for (int i = 0; i < survey->width; i++) {
        const struct column *column = &survey->columns[i];
        char label[128];
        snprintf(label, sizeof label, "%d (%s%s%g to %g)", i + 1, column->name,
                 column->name[0] ? ", " : "", column->low, column->high);
        if (column->numbers > 0)
            name_list_add(&numeric, label);
    }
    return REFUSE(error,
                  "%s: cannot tell which column has the angles; give its number or its heading, as "
                  "in --angles '%s::2'. The columns of numbers are: %s",
                  survey->path, survey->path, numeric.count > 0 ? numeric.text : "none");
}

static int find_column(const struct survey *survey, const char *wanted, enum sign weakest)
{
    for (int i = 0; wanted && i < survey->width; i++) {
        char number[16];
        snprintf(number, sizeof number, "%d", i + 1);
        if (strcmp(wanted, number) == 0 ||
            (*wanted && strcasecmp(wanted, survey->columns[i].name) == 0))
            return i;
    }
    for (enum sign sign = NAMED; !wanted && sign <= weakest; sign++) {
        int found = -1, count = 0;
        for (int i = 0; i < survey->width; i++)
            if (shows(survey, i, sign))
                found = i, count++;
        if (count > 0)
            return count == 1 ? found : -1;
    }
    return -1;
}

/* A view's file, by its name without the folder and the suffix. */
struct stem {
    const char *text;
    int length, view;
};

static struct stem stem_of(const char *path, int length, int view)
{
    const char *name = path + length, *end = name;
    while (name > path && name[-1] != '/' && name[-1] != '\\')
        name--;
    const char *dot = memrchr(name, '.', (size_t)(end - name));
    return (struct stem){name, (int)((dot && isalpha((unsigned char)dot[1]) ? dot : end) - name),
                         view};
}

static int compare_stems(const void *left, const void *right)
{
    const struct stem *a = left, *b = right;
    return a->length != b->length ? a->length - b->length
                                  : strncasecmp(a->text, b->text, (size_t)a->length);
}

/* The view whose file a cell of words names, or -1. */
static int view_named(const struct cells *cells, const struct stem *stems, int count)
{
    for (int i = 0; count > 0 && i < cells->count; i++) {
        const struct stem stem = stem_of(cells->list[i].text, cells->list[i].length, 0);
        const struct stem *found = bsearch(&stem, stems, (size_t)count, sizeof stem, compare_stems);
        if (found && isnan(cells_number(cells, i)))
            return found->view;
    }
    return -1;
}

/* With stems, each line's angle goes to the view that it names, and other lines are skipped. */
static sartre_status read_column(const struct survey *survey, int column, const struct stem *stems,
                                 struct table *table, struct error *error)
{
    struct cell_reader reader =
        stems ? (struct cell_reader){survey->text, survey->body.separator, 0} : survey->body;
    int next = 0;
    for (struct cells cells; cells_next(&reader, &cells);) {
        const int view = cells.comment ? -1
                         : stems       ? view_named(&cells, stems, table->count)
                                       : next++;
        if (view < 0)
            continue;
        const double angle = cells_number(&cells, column);
        if (isnan(angle))
            return REFUSE(
                error,
                "%s, line %d: has '%.*s' and no angle in column %d; correct it, or put # before it",
                survey->path, reader.line,
                column < cells.count ? MIN(cells.list[column].length, 40) : 0,
                column < cells.count ? cells.list[column].text : "", column + 1);
        if (!isnan(table->values[view]) && table->values[view] != angle)
            return REFUSE(error, "%s, line %d: gives its file a second angle; remove one",
                          survey->path, reader.line);
        table->values[view] = angle;
    }
    return SARTRE_OK;
}

/* Leaves the table empty unless the lines name the views' files. */
static sartre_status read_by_names(const struct survey *survey, int column,
                                   const struct sequence *views, struct table *table,
                                   struct error *error)
{
    const int count = views->image_files;
    struct stem *stems;
    TRY(ALLOCATE(stems, count, error));
    for (int i = 0; i < count; i++)
        stems[i] = stem_of(views->files.list[i], (int)strlen(views->files.list[i]), i);
    qsort(stems, (size_t)count, sizeof *stems, compare_stems);
    bool distinct = true;
    for (int i = 1; i < count; i++)
        distinct &= compare_stems(&stems[i - 1], &stems[i]) != 0;
    sartre_status status;
    ATTEMPT(table_of_steps(table, NAN, 0, count, error));
    ATTEMPT(distinct ? read_column(survey, column, stems, table, error) : SARTRE_OK);
    int missing = 0, example = 0;
    for (int i = count - 1; i >= 0; i--)
        if (isnan(table->values[i]))
            missing++, example = i;
    if (missing == count)
        table_free(table);
    else if (missing > 0)
        status = REFUSE(error, "%s: names some views, but not %s; add its line, or leave it out",
                        survey->path, views->files.list[example]);
clean_up:
    free(stems);
    return status;
}

static sartre_status read_angles(const struct survey *survey, int column,
                                 const struct angle_request *request, struct table *table,
                                 struct error *error)
{
    const struct sequence *views = request->views;
    if (survey->lines > MAX_DIMENSION)
        return REFUSE(error, "%s: has more than %d views; check the file", survey->path,
                      MAX_DIMENSION);
    if (views && views->image_files > 1 && views->image_files == views->stored.pages)
        TRY(read_by_names(survey, column, views, table, error));
    if (table->count == 0) {
        TRY(table_of_steps(table, NAN, 0, survey->lines, error));
        TRY(read_column(survey, column, NULL, table, error));
    }
    angles_rescale(table->values, table->count, survey->columns[column].unit, request->as_stored);
    return SARTRE_OK;
}

sartre_status angle_column_read(const char *text, const struct angle_request *request,
                                struct table *table, struct error *error)
{
    struct survey *survey;
    TRY(ALLOCATE(survey, 1, error));
    survey->path = request->path, survey->text = text;
    /* A table may list flats and darks too, and have many columns. */
    const int64_t most_cells = INT64_C(100) * request->most_views + 100000;
    sartre_status status = SARTRE_OK;
    if (survey_text(survey, text, most_cells) && (request->column || is_table(survey))) {
        const int column =
            find_column(survey, request->column, request->only_named ? NAMED : TURNS);
        status = column < 0 ? refuse_doubt(survey, error)
                            : read_angles(survey, column, request, table, error);
    } else if (request->column) {
        status = REFUSE(error,
                        "%s: has over %lld cells, far more than the views need; check that it is "
                        "the right file",
                        request->path, (long long)most_cells);
    }
    free(survey);
    return status;
}
