#include "data/io/text/table.h"

#include "data/span.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline size_t starts_with(const char *text, const char *prefix)
{
    size_t length = 0;
    while (prefix[length] && text[length] == prefix[length])
        length++;
    return prefix[length] ? 0 : length;
}

/* The length of the separator at `text`, or 0. Every byte of a file passes through this function
 * and the next two, so each settles ordinary bytes without a further call. */
static inline size_t separator_at(const char *text, enum comma comma)
{
    static const char *const wide[] = {"\uFEFF", "\u00A0", "\u202F", "\u00B0"};
    static const bool narrow[UCHAR_MAX + 1] = {
        [' '] = 1, ['\t'] = 1, ['\f'] = 1, ['\x1A'] = 1, [';'] = 1,
        ['|'] = 1, ['"'] = 1,  ['\''] = 1, ['['] = 1,    [']'] = 1};
    if (narrow[(unsigned char)*text])
        return 1;
    if (*text == ',')
        return comma == COMMA_SEPARATES || text[1] < '0' || text[1] > '9';
    for (int i = 0; (unsigned char)*text > SCHAR_MAX && i < COUNT(wide); i++)
        if (starts_with(text, wide[i]))
            return strlen(wide[i]);
    return 0;
}

/* A spreadsheet's error, such as #N/A, is no comment: the rest of its line would vanish unseen. */
static bool starts_comment(const char *text)
{
    static const char *const failures[] = {"#DIV/0!", "#N/A",  "#NAME?", "#NULL!",
                                           "#NUM!",   "#REF!", "#VALUE!"};
    for (int i = 0; *text == '#' && text[1] >= 'D' && i < COUNT(failures); i++)
        if (starts_with(text, failures[i]))
            return false;
    return *text == '#' || starts_with(text, "//");
}

static inline bool ends_line(const char *text)
{
    return !*text || *text == '\r' || *text == '\n' ||
           ((*text == '#' || *text == '/') && starts_comment(text));
}

bool table_parse_number(const char *word, size_t length, double *value)
{
    char plain[64], *end;
    const size_t minus = starts_with(word, "\u2212");
    if (length >= sizeof plain || length < minus)
        return false;
    plain[0] = '-';
    *(char *)mempcpy(plain + (minus > 0), word + minus, length - minus) = 0;
    for (char *c = plain; (c = strchr(c, ',')); c++)
        *c = '.';
    *value = strtod(plain, &end);
    return end > plain && (!*end || strcmp(end, "deg") == 0);
}

struct parser {
    const char *at, *path;
    enum comma comma;
    int line;
    int words_left; /* how many more words or numbers are allowed; below 0, too many */
    struct table *table;
    struct table_line *lines; /* or NULL */
};

/* The words of a line that are not numbers. */
struct words {
    const char *first;
    int first_length, count;
    bool numeric; /* one of them is NaN or infinite */
    int indent;   /* empty cells before the first word or number */
    bool gap;     /* an empty cell, between numbers */
};

/* Spreadsheets that separate with commas put quotes round a number with a decimal comma. */
static bool is_quoted_decimal(const char *word)
{
    const char *comma = word + strspn(word, "+-0123456789");
    return *comma == ',' && comma[1 + strspn(comma + 1, "+-0123456789eE")] == '"' &&
           comma[1] != '"';
}

/* Moves to the next word, and returns how many commas and semicolons it passed. */
static int skip_separators(struct parser *parser)
{
    int cells = 0;
    for (size_t length; (length = separator_at(parser->at, parser->comma)); parser->at += length)
        cells += *parser->at == ',' || *parser->at == ';';
    return cells;
}

static struct words read_line(struct parser *parser)
{
    struct table *table = parser->table;
    struct words words = {0};
    const char *start = parser->at;
    for (bool after_number = false;;) {
        const char *before = parser->at;
        const int cells = skip_separators(parser);
        const char *word = parser->at;
        if (ends_line(word) || --parser->words_left < 0)
            return words;
        words.indent = before == start ? cells : words.indent;
        words.gap |= after_number && cells > 1;
        const bool quoted = word > before && word[-1] == '"' && is_quoted_decimal(word);
        const enum comma comma = quoted ? COMMA_IS_DECIMAL : parser->comma;
        while (!ends_line(parser->at) && !separator_at(parser->at, comma))
            parser->at++;
        const size_t length = (size_t)(parser->at - word);
        const bool unit = after_number && length == 3 && starts_with(word, "deg");
        const bool number = table_parse_number(word, length, &table->values[table->count]);
        after_number = number && isfinite(table->values[table->count]);
        table->count += after_number;
        words.numeric |= number && !after_number;
        if (!after_number && !unit && words.count++ == 0) {
            words.first = word;
            words.first_length = (int)MIN(length, 40);
        }
    }
}

/* Words may stand only above the first numbers, in lines that do not look like mistyped data. */
static sartre_status parse_line(struct parser *parser, struct error *error)
{
    struct table *table = parser->table;
    const int first = table->count;
    const struct words words = read_line(parser);
    const int count = table->count - first;
    if (words.count == 0 && count > 0 && parser->lines)
        parser->lines[table->lines] =
            (struct table_line){parser->line, count, words.indent, words.gap};
    if (words.count == 0 && count > 0)
        table->columns = table->lines++ == 0 || table->columns == count ? count : 0;
    if (words.count == 0)
        return SARTRE_OK;
    const bool mistyped = words.numeric || count > words.count ||
                          (words.count + count == 1 && strchr("0123456789", *words.first));
    if (table->lines > 0 || mistyped)
        return REFUSE(error, "%s, line %d: '%.*s' is not a number; correct it, or put # before it",
                      parser->path, parser->line, words.first_length, words.first);
    table->count = first;
    table->heading_end = parser->line;
    return SARTRE_OK;
}

static sartre_status parse_text(struct parser *parser, struct error *error)
{
    struct table *table = parser->table;
    const int most = parser->words_left;
    *table = (struct table){0};
    TRY(ALLOCATE(table->values, MIN((int64_t)strlen(parser->at) / 2, most) + 2, error));
    for (parser->line = 1; *parser->at; parser->line++) {
        if (!ends_line(parser->at))
            TRY(parse_line(parser, error));
        if (parser->words_left < 0)
            return REFUSE(error,
                          "%s: has over %d numbers or words, far more than the views need; check "
                          "that it is the right file",
                          parser->path, most);
        while (*parser->at && *parser->at != '\r' && *parser->at != '\n')
            parser->at++;
        parser->at += parser->at[0] == '\r' && parser->at[1] == '\n' ? 2 : *parser->at != 0;
    }
    if (table->count == 0)
        return REFUSE(error, "%s: has no line of numbers only; remove any other columns",
                      parser->path);
    return SARTRE_OK;
}

sartre_status table_parse(const char *text, enum comma comma, const char *path, struct table *table,
                          struct table_line *lines, struct error *error)
{
    return parse_text(&(struct parser){text, path, comma, 0, INT_MAX, table, lines}, error);
}

sartre_status table_parse_views(const char *text, enum comma comma, const char *path, int numbers,
                                struct table *table, struct error *error)
{
    /* Allow 3 words a number, since a decimal comma can split it and a unit may follow. The extra
     * is for headings, and lets a caller count a table that is only somewhat too long. */
    const int most = 3 * numbers + 100000;
    return parse_text(&(struct parser){text, path, comma, 0, most, table, NULL}, error);
}

sartre_status table_create(struct table *table, const double *values, int lines, int columns,
                           struct error *error)
{
    *table = (struct table){NULL, lines * columns, lines, columns, 0};
    TRY(ALLOCATE(table->values, table->count, error));
    memcpy(table->values, values, (size_t)table->count * sizeof *values);
    return SARTRE_OK;
}

sartre_status table_of_steps(struct table *table, double first, double step, int lines,
                             struct error *error)
{
    *table = (struct table){NULL, lines, lines, 1, 0};
    TRY(ALLOCATE(table->values, lines, error));
    for (int i = 0; i < lines; i++)
        table->values[i] = first + i * step;
    return SARTRE_OK;
}

void table_free(struct table *table)
{
    free(table->values);
    *table = (struct table){0};
}

bool table_repeats(const struct table *table, int period)
{
    for (int i = period; i < table->count; i++)
        if (table->values[i] != table->values[i % period])
            return false;
    return true;
}

bool table_drop_index(struct table *table)
{
    const int columns = table->columns;
    if (columns < 2 || table->lines < 2 || (table->values[0] != 0 && table->values[0] != 1))
        return false;
    for (int64_t line = 0; line < table->lines; line++)
        if (table->values[line * columns] != table->values[0] + (double)line)
            return false;
    int kept = 0;
    for (int i = 0; i < table->count; i++)
        if (i % columns != 0)
            table->values[kept++] = table->values[i];
    table->count = kept;
    table->columns--;
    return true;
}
